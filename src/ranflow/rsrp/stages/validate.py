"""Checks every measurement, puts its antenna beside it, and leaves a table for each period.

A long period's table is a sample. No later stage reads raw files.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.errors import NoDataError
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.editions import in_force
from ranflow.pipeline.files import json_bytes, write_bytes, write_json
from ranflow.pipeline.frames import parquet_bytes, read_frame, write_csv
from ranflow.pipeline.partitions import (
    SET_ASIDE_COLUMNS,
    CheckedFile,
    by_period,
    check_files,
    expectation_results,
)
from ranflow.pipeline.periods import DAYS, first_day, length_of, period_file
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.rules import TIMED, users_rules
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.validation import Ruled
from ranflow.readers.measurements import MEASURED, link_tables, read_antennas, stream_links
from ranflow.readers.options import InputOptions
from ranflow.readers.tables import TABLE_SUFFIXES
from ranflow.rsrp import paths
from ranflow.rsrp.cells import cell_table
from ranflow.rsrp.checks import rules, with_offsets
from ranflow.rsrp.joining import stop_if_mixed_axes
from ranflow.rsrp.params import RsrpParams, Validation
from ranflow.rsrp.period_rows import Editions, period_rows
from ranflow.rsrp.points import axes_of
from ranflow.rsrp.set_aside import abridged, are_blank, in_words, stop_if_too_many

UNJOINED = "the cell table lacks its cell, or does not fit it"


def run(stage: Stage, params: RsrpParams) -> None:
    files = _checked_files(stage, params)
    tables = [path for path in files_in(RAW / "cells") if path.suffix.lower() in TABLE_SUFFIXES]
    if not tables and not any({"site_x_m", "site_longitude"} & set(one.columns) for one in files):
        raise NoDataError(f"the measurements need a cell table in {RAW / 'cells'}")

    entries, flags = {}, {file.path: file.simulated for file in files}
    for period, group in by_period(files).items():
        editions = _editions(stage, tables, period)
        for edition in editions.values():
            flags |= edition.json("simulated")
        most = params.max_rows.period if period else None
        inputs = (
            period,
            [(file.path, file.digests[period]) for file in group],
            [(day, edition.key) for day, edition in editions.items()],
            most,
        )
        entries[period or paths.UNTIMED] = stage.cache.entry(
            inputs, partial(period_rows, period, group, editions, most)
        )
    simulated = all_simulated(flags)
    stage.build(entries.values(), "joined period")

    unjoined = {period: read_frame(entry.read("set_aside")) for period, entry in entries.items()}
    set_aside = _set_aside(files, unjoined, params.validation.max_set_aside_share)
    write_csv(paths.SET_ASIDE, set_aside)
    write_csv(paths.EXPECTATIONS, expectation_results(files, _join_results(files, unjoined)))
    for sentence in in_words(set_aside)[:3]:
        stage.say(f"set aside: {sentence}")
    periods = {period: entry.json("summary") for period, entry in entries.items()}
    if not any(summary["rows"] for summary in periods.values()):
        raise NoDataError("no measurement has both a position and a level")
    for period, entry in entries.items():
        write_bytes(period_file(paths.MEASUREMENTS, period), entry.read("rows"))
    _write_summaries(stage, {"simulated": simulated, "periods": periods}, set_aside)


def _checked_files(stage: Stage, params: RsrpParams) -> list[CheckedFile]:
    options, settings = stage.shared.input, params.validation
    check = partial(_ruled, settings=settings, options=options)
    files = check_files(stage, RAW / "mdt", check, (options, settings.expectations), params.period)
    if not (files := [file for file in files if set(MEASURED) & set(file.columns) and file.rows]):
        raise NoDataError(f"no file in {RAW / 'mdt'} has both positions and RSRP or path loss")
    stop_if_mixed_axes({file.path: axes_of(file.columns) for file in files})
    return files


def _ruled(path: Path, settings: Validation, options: InputOptions) -> Iterator[Ruled]:
    for rows in stream_links(link_tables(path, options), times=True):
        if not set(MEASURED) & set(rows):
            continue  # positions alone, which serve the POI track
        timed = [TIMED] if "time" in rows else []
        rows = rows if timed else rows.assign(time=pd.Series(pd.NaT, rows.index, "datetime64[us]"))
        rows = rows.dropna(subset=axes_of(rows), how="all")  # as most of a measurement report is
        seen = with_offsets(rows, measured=True)
        users = users_rules(settings.expectations, rows)
        yield Ruled(str(path), rows, [*timed, *rules(seen), *users], dict(seen.items()))


def _editions(stage: Stage, tables: Sequence[Path], period: str) -> Editions:
    """Rows with no time go with the latest tables."""
    days = [date.max]
    if period:
        days = [first_day(period) + timedelta(day) for day in range(DAYS[length_of(period)])]
    since = {tuple(in_force(tables, day)): day for day in reversed(days)}
    return {day: _cells_entry(stage, files) for files, day in reversed(since.items())}


def _cells_entry(stage: Stage, files: Sequence[Path]) -> Entry:
    digests = list(stage.cache.file_digests(files).items())
    options = stage.shared.input
    return stage.cache.entry(("cells", digests, options), partial(_cells, files, options))


def _cells(files: Sequence[Path], options: InputOptions) -> Members:
    read = {path.as_posix(): list(link_tables(path, options)) for path in files}
    table = cell_table([one for tables in read.values() for one in tables])
    simulated = {name: read_antennas(tables)["simulated"].any() for name, tables in read.items()}
    packed = b"" if table is None else parquet_bytes(table.reset_index())
    return {"table": packed, "simulated": json_bytes(simulated)}


def _set_aside(
    files: Sequence[CheckedFile], unjoined: Mapping[str, pd.DataFrame], limit: float
) -> pd.DataFrame:
    """What the rules and the join refused. Too much of a period stops the run."""
    faulty = [abridged(file.set_aside_rows().assign(rows=1)) for file in files if file.set_aside]
    set_aside = pd.concat([*faulty, *unjoined.values()], ignore_index=True)[
        [*SET_ASIDE_COLUMNS, "rows"]
    ]
    for period, rows in set_aside.groupby("period"):
        total = sum(
            file.rows.get(period, 0) if period else sum(file.rows.values()) for file in files
        )
        stop_if_too_many(rows, total, limit, str(period) or "all files")
    return set_aside


def _join_results(
    files: Sequence[CheckedFile], unjoined: Mapping[str, pd.DataFrame]
) -> list[list[object]]:
    """The join as one more rule, so that the report counts the rows that it refuses."""
    results = []
    for period, group in by_period(files).items():
        refused = unjoined[period or paths.UNTIMED]
        seen = sum(file.rows[period] - file.set_aside.get(period, 0) for file in group)
        failed = int(refused["rows"][~are_blank(refused)].sum())
        results.append(["mdt", period, "", "cell", UNJOINED, seen, failed])
    return results


def _write_summaries(stage: Stage, index: Mapping[str, Any], set_aside: pd.DataFrame) -> None:
    write_json(paths.VALIDATED_INDEX, index)
    metrics = {
        "simulated": index["simulated"],
        "periods": len(index["periods"]),
        "set_aside_rows": set_aside["rows"].sum(),
        **{
            name: sum(summary[name] for summary in index["periods"].values())
            for name in ("rows", "repeated_rows", "kept_rows")
        },
    }
    write_json(paths.VALIDATION_METRICS, metrics)
    said = f"{metrics['rows']:,} measurements can be used"
    if metrics["kept_rows"] < metrics["rows"]:
        said += f"; later stages have a sample of {metrics['kept_rows']:,} (rsrp.max_rows.period)"
    stage.say(said)
