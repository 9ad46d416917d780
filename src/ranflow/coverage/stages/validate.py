"""Checks the maps, antennas and tables, and gathers the calibration window's samples.

While that window stays, so do the bytes of its outputs, and a new week recomputes no map.
"""

from functools import partial
from pathlib import Path

import pandas as pd

from ranflow.coverage import paths
from ranflow.coverage.inputs import Inputs
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.samples import COLUMNS, no_samples, read_measured
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes, write_json
from ranflow.pipeline.frames import parquet_bytes, read_frame, write_frame
from ranflow.pipeline.periods import choose, event_in, period_of, spans
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.validation import between, reasons
from ranflow.readers.options import InputOptions
from ranflow.readers.records import RSRP_RANGE_DBM

UNDATED = "undated"


def run(stage: Stage, params: CoverageParams) -> None:
    inputs = Inputs.of_workspace(params, stage.shared.input)
    network, sites = inputs.with_candidates(inputs.network())
    simulated = network.heights.simulated
    files = {
        folder: {path.as_posix(): stage.cache.file_digest(path) for path in files_in(RAW / folder)}
        for folder in ("maps", "cells", "antennas", "candidates")
    }
    write_json(paths.PRESENT, {"status": "data"})
    write_json(paths.NETWORK_INDEX, {"simulated": simulated, "files": files})
    stage.say(f"{len(network.cells):,} cells and {len(sites):,} candidate sites are on the map")
    write_frame(paths.SAMPLES, _samples(stage, params, simulated=simulated))


def _samples(stage: Stage, params: CoverageParams, *, simulated: bool) -> pd.DataFrame:
    options = stage.shared.input
    entries = {
        path.as_posix(): stage.cache.entry(
            (path.suffix, stage.cache.file_digest(path), options), partial(_by_week, path, options)
        )
        for path in files_in(RAW / "mdt")
    }
    stage.build(entries.values(), "read new files in mdt:")
    files = {name: entry.json("summary") for name, entry in entries.items()}
    all_simulated({name: one["simulated"] for name, one in files.items()} | {"the map": simulated})
    weeks = sorted({week for one in files.values() for week in one["weeks"]} - {UNDATED})
    typical = [week for week in weeks if not event_in(week, stage.shared.calendar)]
    chosen = choose(params.calibration.window, typical, "week").periods
    pieces = [
        read_frame(entries[name].read(week))
        for week in [*chosen, UNDATED]
        for name, one in files.items()
        if week in one["weeks"]
    ]
    if not pieces:
        return no_samples()
    rows = pd.concat(pieces, ignore_index=True)
    rule = between("rsrp_dbm", *RSRP_RANGE_DBM, "the RSRP is not in dBm")
    checked = stage.cache.entry(
        parquet_bytes(rows[["rsrp_dbm"]]),
        lambda: {"bad": json_bytes(reasons(rows, [rule], str(RAW / "mdt")).index)},
    )
    bad = checked.json("bad")
    stage.say(f"{len(rows):,} samples from {spans(chosen) or 'no date'}; {len(bad):,} set aside")
    return rows.drop(index=bad)


def _by_week(path: Path, options: InputOptions) -> Members:
    rows = read_measured(path, options)
    days = rows["time"].dt.normalize()
    weeks = days.map({day: period_of(day, "week") for day in days.dropna().unique()})
    members = {
        str(week): parquet_bytes(part[COLUMNS])
        for week, part in rows.groupby(weeks.astype("str").fillna(UNDATED))
    }
    summary = {"simulated": rows["simulated"].any(), "weeks": list(members)}
    return members | {"summary": json_bytes(summary)}
