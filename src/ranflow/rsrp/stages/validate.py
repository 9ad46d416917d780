"""Checks every measurement, puts its antenna beside it, and leaves a table for each period."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from ranflow.errors import NoDataError
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import json_bytes, write_bytes, write_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, read_frame, write_csv
from ranflow.pipeline.partitions import (
    SET_ASIDE_COLUMNS,
    CheckedFile,
    by_period,
    check_files,
    expectation_results,
    rows_of,
)
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.validation import Ruled, columns_of, present, users_rule
from ranflow.pipeline.workers import Once
from ranflow.readers.measurements import MEASURED, link_tables, read_antennas, stream_links
from ranflow.readers.options import InputOptions
from ranflow.readers.tables import TABLE_SUFFIXES
from ranflow.rsrp import paths
from ranflow.rsrp.cells import KEY, cell_table
from ranflow.rsrp.checks import rules, with_offsets
from ranflow.rsrp.joining import (
    joined,
    stop_if_degrees_as_metres,
    stop_if_mixed_axes,
    without_repeats,
)
from ranflow.rsrp.params import RsrpParams, Validation
from ranflow.rsrp.points import axes_of
from ranflow.rsrp.set_aside import in_words, stop_if_too_many


def run(stage: Stage, params: RsrpParams) -> None:
    options, settings = stage.shared.input, params.validation
    check = partial(_ruled, settings=settings, options=options)
    files = check_files(stage, RAW / "mdt", check, (options, settings.expectations), params.period)
    if not (files := [file for file in files if set(MEASURED) & set(file.columns) and file.rows]):
        raise NoDataError(f"no file in {RAW / 'mdt'} has both positions and RSRP or path loss")
    tables = [path for path in files_in(RAW / "cells") if path.suffix.lower() in TABLE_SUFFIXES]
    if not tables and not any({"site_x_m", "site_longitude"} & set(one.columns) for one in files):
        raise NoDataError(f"the measurements need a cell table in {RAW / 'cells'}")
    stop_if_mixed_axes({file.path: axes_of(file.columns) for file in files})

    cells = _cells(stage, tables)
    simulated = all_simulated(
        {file.path: file.simulated for file in files} | cells.json("simulated")
    )
    table = Once(lambda: read_frame(cells.read("table")).set_index(KEY) if tables else None)
    entries = {
        period: stage.cache.entry(
            (period, [(file.path, file.digests[period]) for file in group], cells.key),
            lambda period=period, group=group: _joined(period, group, table()),  # type: ignore[misc]
        )
        for period, group in by_period(files).items()
    }
    stage.build(entries.values(), "joined period")

    faulty = [file.set_aside_rows() for file in files]
    faulty += [read_frame(entry.read("set_aside")) for entry in entries.values()]
    set_aside = pd.concat(faulty, ignore_index=True).astype({"line": int})
    for period, rows in set_aside.groupby("period"):
        total = sum(
            file.rows.get(period, 0) if period else sum(file.rows.values()) for file in files
        )
        stop_if_too_many(rows, total, settings.max_set_aside_share, str(period) or "all files")
    write_csv(paths.SET_ASIDE, set_aside)
    write_csv(paths.EXPECTATIONS, expectation_results(files))
    for sentence in in_words(set_aside)[:3]:
        stage.say(f"set aside: {sentence}")

    if not any(entry.json("summary")["rows"] for entry in entries.values()):
        raise NoDataError("no measurement has both a position and a level")
    periods = {period or paths.UNTIMED: entry.json("summary") for period, entry in entries.items()}
    for period, entry in zip(periods, entries.values(), strict=True):
        write_bytes(period_file(paths.MEASUREMENTS, period), entry.read("rows"))
    write_json(paths.VALIDATED_INDEX, {"simulated": simulated, "periods": periods})
    metrics = {"simulated": simulated, "periods": len(periods), "set_aside_rows": len(set_aside)}
    counts = {
        name: sum(one[name] for one in periods.values()) for name in ("rows", "repeated_rows")
    }
    write_json(paths.VALIDATION_METRICS, metrics | counts)
    stage.say(f"{counts['rows']:,} measurements can be used")


def _ruled(path: Path, settings: Validation, options: InputOptions) -> Iterator[Ruled]:
    for rows in stream_links(link_tables(path, options), times=True):
        if not set(MEASURED) & set(rows):
            continue  # positions alone, which serve the POI track
        timed = [present("time", "no readable time")] if "time" in rows else []
        rows = rows if timed else rows.assign(time=pd.Series(pd.NaT, rows.index, "datetime64[us]"))
        rows = rows.dropna(subset=axes_of(rows), how="all")  # as most of a measurement report is
        seen = with_offsets(rows, measured=True)
        users = [
            users_rule(one) for one in settings.expectations if set(columns_of(one)) <= set(rows)
        ]
        yield Ruled(str(path), rows, [*timed, *rules(seen), *users], dict(seen.items()))


def _cells(stage: Stage, files: Sequence[Path]) -> Entry:
    def build() -> Members:
        read = {path.as_posix(): list(link_tables(path, stage.shared.input)) for path in files}
        table = cell_table([one for tables in read.values() for one in tables])
        simulated = {
            name: read_antennas(tables)["simulated"].any() for name, tables in read.items()
        }
        packed = b"" if table is None else parquet_bytes(table.reset_index())
        return {"table": packed, "simulated": json_bytes(simulated)}

    digests = [(path.as_posix(), stage.cache.file_digest(path)) for path in files]
    return stage.cache.entry(("cells", digests, stage.shared.input), build)


def _joined(period: str, files: Sequence[CheckedFile], cells: pd.DataFrame | None) -> Members:
    rows, why = joined(rows_of(period, files), cells, measured=True)
    stop_if_degrees_as_metres(rows, files[0].path)
    bad = rows.loc[why.index]
    names = pd.array([file.path for file in files], dtype="str")[bad["file"].to_numpy()]
    set_aside = bad.assign(file=names, period=period, reason=why)[SET_ASIDE_COLUMNS]
    good = without_repeats(rows.drop(index=why.index)).drop(columns=["file", "sheet", "line"])
    packed = parquet_bytes(good)
    counts = {"rows": len(good), "repeated_rows": len(rows) - len(bad) - len(good)}
    summary = json_bytes(counts | {"digest": digest(packed)})
    return {"rows": packed, "set_aside": parquet_bytes(set_aside), "summary": summary}
