"""Raw files cut into periods: a file may hold many periods, and a period many files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.errors import InputError
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.pipeline.periods import Length, period_of
from ranflow.pipeline.raw import files_in
from ranflow.pipeline.stage import Stage
from ranflow.readers.records import ORIGIN
from ranflow.readers.sources import location

SET_ASIDE_COLUMNS = ["file", "sheet", "line", "period", "reason"]
# The reporting intervals that network managers offer, in seconds.
INTERVALS_S = (60, 300, 900, 1800, 3600, 86_400, 604_800)

Check = Callable[[Path], tuple[pd.DataFrame, pd.Series]]
"""A file's rows, with `time` and `ORIGIN`, and the reason for each that is to be set aside."""


@dataclass(frozen=True)
class CheckedFile:
    path: str
    entry: Entry
    columns: list[str]
    simulated: bool
    interval_s: int | None
    """The time from one row to the next, if the file shows it."""
    first_time: str | None
    rows: dict[str, int]
    """By period, set aside or not. Rows with no time are under the empty name."""
    set_aside: dict[str, int]
    digests: dict[str, str]
    """Of each period's good rows."""

    def set_aside_rows(self) -> pd.DataFrame:
        return read_frame(self.entry.read("set_aside")).assign(file=self.path)[SET_ASIDE_COLUMNS]


def check_files(
    stage: Stage, folder: Path, check: Check, settings: object, length: Length
) -> list[CheckedFile]:
    """Reads only the files that were not checked before under these `settings`."""
    entries = {
        path.as_posix(): stage.cache.entry(
            (path, stage.cache.file_digest(path), settings, length),
            partial(_cut, path, check, length),
        )
        for path in files_in(folder)
    }
    stage.build(entries.values(), f"checked new files in {folder.name}:")
    return [CheckedFile(path, entry, **entry.json("summary")) for path, entry in entries.items()]


def by_period(files: Iterable[CheckedFile]) -> dict[str, list[CheckedFile]]:
    """Each period's files, the one with most of its rows first."""
    periods = defaultdict(list)
    for file in files:
        for period in file.digests:
            periods[period].append(file)
    return {
        period: sorted(files, key=lambda file: -file.rows[period])
        for period, files in sorted(periods.items())
    }


def rows_of(period: str, files: Sequence[CheckedFile]) -> pd.DataFrame:
    """The period's good rows from all its files, with `file` as a position in `files`."""
    pieces = [
        read_frame(file.entry.read(f"rows {period}")).assign(file=i) for i, file in enumerate(files)
    ]
    return pd.concat(pieces, ignore_index=True)


def interval_s(times: Iterable[object]) -> int | None:
    """The longest reporting interval that fits the gaps between these times."""
    distinct = pd.DatetimeIndex(times).dropna().unique().round("min").unique().sort_values()
    gaps = np.diff(distinct.as_unit("s").asi8)
    return max(step for step in INTERVALS_S if not (gaps % step).any()) if len(gaps) else None


def stop_if_too_many_set_aside(files: Sequence[CheckedFile], limit: float, param: str) -> None:
    """The share counts in each period, and in each file for its rows with no time."""
    periods = sorted({period for file in files for period in file.set_aside} - {""})
    groups = [("", [file]) for file in files if "" in file.set_aside]
    groups += [(period, [file for file in files if period in file.rows]) for period in periods]
    for period, group in groups:
        bad = sum(file.set_aside.get(period, 0) for file in group)
        rows = sum(file.rows[period] if period else sum(file.rows.values()) for file in group)
        if bad > limit * rows:
            worst = max(group, key=lambda file: file.set_aside.get(period, 0))
            reasons = worst.set_aside_rows().groupby("period").get_group(period)
            first = reasons[reasons["reason"] == reasons["reason"].mode()[0]].iloc[0]
            raise InputError(
                location(worst.path, first["sheet"], first["line"]),
                f"{first['reason']}. In all, {bad:,} of the {rows:,} rows of "
                f"{period or 'this file'} are impossible, over the {limit * 100:g}% allowed",
                f"Mend or remove the file, or raise {param}.",
            )


def merged(rows: pd.DataFrame, files: Sequence[CheckedFile], key: list[str]) -> pd.DataFrame:
    """One of `rows_of` a key, in key order. Twins may fill each other's blanks, but not differ."""
    values = [name for name in rows.select_dtypes(float) if name not in key]
    repeated = rows.duplicated(key, keep=False)
    groups = rows[repeated].groupby(key)
    low, high = groups[values].min(), groups[values].max()
    # Excel keeps 15 digits, so the same export saved twice can differ in the last.
    differs = ~np.isclose(low, high, rtol=1e-9, atol=0, equal_nan=True)
    if differs.any():
        row, column = np.argwhere(differs)[0]
        name, twins = values[column], groups.get_group(low.index[row])
        one, other = (twins.loc[at] for at in sorted([twins[name].idxmin(), twins[name].idxmax()]))
        places = [location(files[at["file"]].path, at["sheet"], at["line"]) for at in (one, other)]
        row_name = " at ".join(filter(None, map(str, one[key])))
        raise InputError(
            places[0],
            f"{name} of {row_name} is {one[name]:.12g} here but {other[name]:.12g} in {places[1]}",
            "Remove the outdated row or file. If the clocks went back then, set input.timezone.",
        )
    whole = pd.concat([rows[~repeated], groups.first().reset_index()])
    return whole.drop(columns=["sheet", "line"]).sort_values(key, ignore_index=True)


def _cut(path: Path, check: Check, length: Length) -> Members:
    rows, reasons = check(path)
    stated = rows.pop("interval_s") if "interval_s" in rows else pd.Series()
    codes, days = pd.factorize(rows["time"].dt.normalize())
    names = pd.array([*(period_of(day, length) for day in days), ""], dtype="str")
    periods = pd.Series(names[codes], rows.index)

    set_aside = rows.loc[reasons.index, ["sheet", "line"]]
    set_aside = set_aside.assign(period=periods[reasons.index], reason=reasons)
    good = rows.drop(index=reasons.index, columns="simulated")
    pieces = {str(name): parquet_bytes(piece) for name, piece in good.groupby(periods)}
    summary = {
        "columns": [name for name in rows if name not in ORIGIN],
        "simulated": bool(rows["simulated"].any()),
        "interval_s": min(set(stated).intersection(INTERVALS_S), default=interval_s(rows["time"])),
        "first_time": str(good["time"].min()) if len(good) else None,
        "rows": periods.value_counts().to_dict(),
        "set_aside": set_aside["period"].value_counts().to_dict(),
        "digests": {name: digest(piece) for name, piece in pieces.items()},
    }
    named = {f"rows {name}": piece for name, piece in pieces.items()}
    return {**named, "set_aside": parquet_bytes(set_aside), "summary": json_bytes(summary)}
