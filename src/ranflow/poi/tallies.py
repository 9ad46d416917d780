"""One period's checked rows, merged over its files and reduced to a row a cell."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, positions_in, read_frame
from ranflow.pipeline.partitions import CheckedFile, spans_of
from ranflow.pipeline.twins import merged
from ranflow.poi.completeness import arrival, row_hours
from ranflow.poi.formulas import TRAFFIC, Formula, columns_needed
from ranflow.poi.membership import ALL_PLACES, UNPLACED, count_samples
from ranflow.poi.sums import cell_sums
from ranflow.readers.identity import unified

KEY = ["cell", "time", "part"]
NAMES = ["cell", "site", "cell_name"]
SAMPLE_COLUMNS = ["cell", "time", "longitude", "latitude", "rsrp_dbm", "mdt"]


def counter_tally(
    period: str,
    files: Sequence[CheckedFile],
    formulas: Mapping[str, Formula],
    lone_interval_s: int | None,
    zone: str | None,
) -> Members:
    spellings, has_traffic = _spellings(period, files)
    cells = spellings.sort_values("time", kind="stable").groupby("known_as")[NAMES[1:]].first()
    spelt = spellings.drop_duplicates("cell")
    codes, kind = positions_in(cells.index, spelt["known_as"]), pd.CategoricalDtype(cells.index)
    offered = {name for file in files for name in file.columns}
    needed = sorted(offered.intersection(columns_needed(formulas)))
    unwanted = {*NAMES[1:], *([] if has_traffic else [TRAFFIC])}
    counts: Counter[str] = Counter()
    having: Counter[str] = Counter()
    filled: set[str] = set()
    times = []

    def spans() -> Iterator[pd.DataFrame]:
        for every in spans_of(period, files, offered - unwanted):
            at = positions_in(spelt["cell"], every["cell"])
            every["cell"] = pd.Categorical.from_codes(codes[at], dtype=kind)
            rows = merged(every, files, KEY)
            rows["hours"] = row_hours(period, rows, files, lone_interval_s)
            counts.update(rows=len(rows), repeated=len(every) - len(rows))
            having.update(_rows_offering(needed, every, files, len(rows)))
            filled.update(
                [name for name in {*needed} - filled if name in rows and rows[name].count()]
            )
            times.append(rows[["time", "hours"]].drop_duplicates())
            yield rows

    sums = cell_sums(spans(), formulas)
    table = parquet_bytes(cells.rename_axis("cell").join(sums, how="inner").reset_index())
    shares = {name: having[name] / counts["rows"] for name in sorted(filled)}
    came = arrival(period, pd.concat(times), sums["hours"], counts["rows"], shares, zone)
    summary = {"digest": digest(table), **counts, "arrival": asdict(came)}
    return {"table": table, "summary": json_bytes(summary)}


def _spellings(period: str, files: Sequence[CheckedFile]) -> tuple[pd.DataFrame, bool]:
    """Each set of `NAMES`, with its first `time` and the cell that it is `known_as`.

    Also whether any row has traffic. Both must be settled for the whole period before it is summed.
    """
    known, has_traffic = pd.DataFrame(), False
    for rows in spans_of(period, files, {*NAMES, "time", TRAFFIC}):
        has_traffic |= TRAFFIC in rows and bool(rows[TRAFFIC].count())
        both = pd.concat([known, rows[[*NAMES, "file", "time"]]])
        known = both.groupby(NAMES, dropna=False, sort=False, as_index=False).min()
    known = known.sort_values("file", kind="stable", ignore_index=True)
    return known.assign(known_as=unified(known)), has_traffic


def _rows_offering(
    names: Sequence[str], every: pd.DataFrame, files: Sequence[CheckedFile], distinct: int
) -> dict[str, int]:
    """For each column, how many of the `distinct` keys are in a file that has it."""
    having = {
        name: tuple(number for number, file in enumerate(files) if name in file.columns)
        for name in names
    }
    keys = {
        numbers: distinct
        if len(numbers) == len(files)
        else len(every.loc[every["file"].isin(numbers), KEY].drop_duplicates())
        for numbers in set(having.values())
    }
    return {name: keys[numbers] for name, numbers in having.items()}


def sample_tally(period: str, files: Sequence[CheckedFile], outlines: bytes) -> Members:
    spans = map(_without_copies, spans_of(period, files, SAMPLE_COLUMNS))
    counts = count_samples(spans, read_frame(outlines))
    total = counts.loc[counts["poi"].isin([ALL_PLACES, UNPLACED]), "samples"].sum()
    table = parquet_bytes(counts)
    return {"table": table, "summary": json_bytes({"digest": digest(table), "rows": total})}


def _without_copies(rows: pd.DataFrame) -> pd.DataFrame:
    """A phone at rest repeats its sample, so only a repeat in another file is a duplicate."""
    ranges = rows.groupby("file")["time"].agg(["min", "max"]).sort_values("min")
    if not (ranges["min"] <= ranges["max"].cummax().shift()).any():
        return rows
    twins = rows[rows.duplicated(SAMPLE_COLUMNS, keep=False)]
    turn = twins.groupby(["file", *SAMPLE_COLUMNS], dropna=False).cumcount()
    return rows.drop(index=twins.index[twins[SAMPLE_COLUMNS].assign(turn=turn).duplicated()])
