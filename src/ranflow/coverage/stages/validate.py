"""Checks the maps, antennas, tables and samples, and leaves a sample of each week's on the map.

While the training window stays so do the bytes of its outputs, and a new week recomputes no map.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from ranflow.coverage import paths
from ranflow.coverage.checks import ruled_samples
from ranflow.coverage.heights import HeightMap
from ranflow.coverage.map_files import MapFiles, open_map
from ranflow.coverage.network_files import cells_entry, folder_digest
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.samples import MEASURED, MOST_SAMPLES, drawn, no_samples
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import json_bytes, keep_folder, write_bytes, write_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.pipeline.partitions import (
    CheckedFile,
    by_period,
    check_files,
    spans_of,
    stop_if_too_many_set_aside,
    write_checks,
)
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.windows import window_so_far

UNTIMED = ""


def run(stage: Stage, params: CoverageParams) -> None:
    options = stage.shared.input
    heights = open_map(MapFiles.by_name(files_in(RAW / "maps")), params.maps, options)
    cells, labels = cells_entry(stage, params), {"simulated": heights.simulated}
    index = {
        "map": digest(folder_digest(stage, "maps"), params.maps, options),
        "antennas": folder_digest(stage, "antennas"),
        "grid": vars(heights.grid),
    }
    write_json(paths.PRESENT, {"status": "data"})
    write_json(paths.NETWORK_INDEX, labels | index)
    write_bytes(paths.CELLS, cells.read("cells"))
    counts = cells.json("summary")
    stage.say(f"{counts['cells']:,} of {counts['listed_cells']:,} cells are on the map")

    files = _checked_files(stage, params, heights)
    weeks = _weeks(stage, files, heights)
    periods = {period: entry.json("summary") for period, entry in weeks.items() if period}
    keep_folder(paths.PERIOD_SAMPLES)
    for period in periods:
        write_bytes(period_file(paths.PERIOD_SAMPLES, period), weeks[period].read("samples"))
    write_json(paths.VALIDATED_INDEX, labels | {"periods": periods})
    _write_training(stage, params, weeks)

    set_aside = write_checks(stage, paths.REPORTS, files, [cells])
    counts |= {
        "periods": len(periods),
        "checked_samples": sum(sum(file.rows.values()) for file in files),
        "kept_samples": sum(entry.json("summary")["rows"] for entry in weeks.values()),
        "set_aside_rows": set_aside,
    }
    write_json(paths.VALIDATION_METRICS, labels | counts)


def _checked_files(stage: Stage, params: CoverageParams, heights: HeightMap) -> list[CheckedFile]:
    check = partial(ruled_samples, grid=heights.grid, options=stage.shared.input)
    files = check_files(stage, RAW / "mdt", check, (heights.grid, stage.shared.input), "week")
    files = [file for file in files if file.rows]
    all_simulated({file.path: file.simulated for file in files} | {"the map": heights.simulated})
    limit = "coverage.validation.max_set_aside_share"
    stop_if_too_many_set_aside(files, params.validation.max_set_aside_share, limit)
    return files


def _weeks(stage: Stage, files: Sequence[CheckedFile], heights: HeightMap) -> dict[str, Entry]:
    """Those with any sample on the map."""
    shared = (heights.grid, heights.extent.wkb, stage.shared.seed)
    weeks = {
        period: stage.cache.entry(
            (period, [file.digests[period] for file in group], shared),
            partial(_sampled, period, group, heights, stage.shared.seed),
        )
        for period, group in by_period(files).items()
    }
    stage.build(weeks.values(), "sampled week")
    return {period: entry for period, entry in weeks.items() if entry.json("summary")["rows"]}


def _sampled(period: str, files: Sequence[CheckedFile], heights: HeightMap, seed: int) -> Members:
    samples = drawn(spans_of(period, files, MEASURED), heights, seed)
    packed = parquet_bytes(samples)
    summary = {"rows": len(samples), "digest": digest(packed)}
    return {"samples": packed, "summary": json_bytes(summary)}


def _write_training(stage: Stage, params: CoverageParams, weeks: Mapping[str, Entry]) -> None:
    """Samples with no time always train."""
    timed = [week for week in weeks if week != UNTIMED]
    window = window_so_far(stage, params.training_window, timed, "week")
    chosen = [weeks[period] for period in [*window.periods, UNTIMED] if period in weeks]

    def build() -> Members:
        share = MOST_SAMPLES // max(len(chosen), 1)
        parts = [read_frame(entry.read("samples")).head(share) for entry in chosen]
        # Taking a row of each week in turn keeps the order random.
        return {
            "samples": parquet_bytes(pd.concat([no_samples(), *parts]).sort_index(kind="stable"))
        }

    training = stage.cache.entry([entry.key for entry in chosen], build)
    write_bytes(paths.TRAINING_SAMPLES, training.read("samples"))
    write_json(paths.TRAINING_INDEX, vars(window))
