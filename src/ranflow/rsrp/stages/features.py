"""The training window's links, with their geometry and obstacles, and the map that they lie on.

While the window's periods stay the same so do these bytes, and DVC does not retrain. When they
change, a region is traced again only if its points or the map under its paths have changed.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranflow.errors import InputError, NoDataError
from ranflow.pipeline import store
from ranflow.pipeline.cache import Entry, Members, unbuilt
from ranflow.pipeline.files import json_bytes, write_bytes, write_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.windows import window_so_far
from ranflow.readers.measurements import RASTER_SUFFIXES
from ranflow.rsrp import paths
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.maps import ground_of, what_the_map_lacks
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.points import LEAST_ROWS, numbered_cells, what_is_missing
from ranflow.rsrp.regions import frame_digest, regions
from ranflow.rsrp.stage_inputs import read_index
from ranflow.rsrp.windows import WindowRows

# What an antenna measured before it was changed counts as another cell's, of this name.
EARLIER = " (earlier)"


def run(stage: Stage, params: RsrpParams) -> None:
    validated = read_index(paths.VALIDATED_INDEX)
    timed = [period for period in validated["periods"] if period != paths.UNTIMED]
    window = window_so_far(stage, params.training_window, timed, params.period)
    # Rows with no time always train.
    names = [period for period in validated["periods"] if period not in timed] + window.periods
    periods = {period: validated["periods"][period] for period in names}
    if (count := sum(one["kept_rows"] for one in periods.values())) < LEAST_ROWS:
        raise NoDataError(f"the training window has {count} of the {LEAST_ROWS} rows that it needs")
    maps = [path for path in files_in(RAW / "maps") if path.suffix.lower() in RASTER_SUFFIXES]
    simulated, most = validated["simulated"], params.max_rows.window
    entry = stage.cache.entry(
        (periods, list(stage.cache.file_digests(maps).items()), simulated, most),
        partial(_features, stage, periods, maps, most, simulated=simulated),
    )

    index = entry.json("index")
    for note in index["notes"]:
        stage.say(note)
    for number in range(len(index["regions"])):
        write_bytes(paths.links_file(number), entry.read(f"links {number}"))
    write_bytes(paths.TRAINING_CELLS, entry.read("cells"))
    store.save(paths.TRAINING_MAP, store.Stored({}, store.unpack(entry.read("map"))))
    write_json(paths.TRAINING_INDEX, {"simulated": simulated, "periods": names} | index)


def _features(
    stage: Stage,
    periods: Mapping[str, Any],
    maps: Sequence[Path],
    most: int | None,
    *,
    simulated: bool,
) -> Iterator[tuple[str, bytes]]:
    window = WindowRows.of(periods, most)
    points, old = window.points, window.superseded
    ground = ground_of(points, _rasters(stage, maps, simulated=simulated), window.crs)
    notes = what_is_missing(points) + what_the_map_lacks(points, ground)
    if old.any():
        changed = points["cell"][old].nunique()
        stage.say(f"{changed:,} cells changed in the window: each counts as two, before and after")
        points.loc[old, "cell"] += EARLIER
    usable = sum(one["rows"] for one in periods.values())
    if len(points) < usable:
        stage.say(f"training on a sample: {len(points):,} of {usable:,} rows (rsrp.max_rows)")

    entries, counts = zip(*_regions(stage, points, ground), strict=True)
    stage.say(f"{len(unbuilt(entries)):,} of {len(entries):,} regions are new or have changed")
    stage.build(entries, "traced region")
    for number, entry in enumerate(entries):
        yield f"links {number}", entry.read("links")
    yield "cells", parquet_bytes(window.cells.reset_index())
    yield "map", store.pack({"map": ground.to_arrays()})
    index = {"crs": window.crs, "notes": notes, "sampled_from": usable, "regions": counts}
    yield "index", json_bytes(index | {"links": digest([entry.key for entry in entries])})


def _rasters(stage: Stage, maps: Sequence[Path], *, simulated: bool) -> list[Path]:
    from ranflow.readers.rasters import LIMITS, is_simulated, layer_of

    rasters = []
    for path in maps:
        try:
            rasters += [path] * (layer_of(path) in LIMITS)
        except InputError as unnamed:  # it may be another track's
            stage.say(f"passed over {unnamed}")
    all_simulated({str(RAW / "mdt"): simulated} | {str(one): is_simulated(one) for one in rasters})
    return rasters


def _regions(stage: Stage, points: pd.DataFrame, ground: Ground) -> Iterator[tuple[Entry, int]]:
    """Each one's entry and number of rows. A cell's rows stay together, for quick searches."""
    cell, _, masts_m = numbered_cells(points)
    region = regions(masts_m, cell)[cell]
    for number in range(region.max() + 1):
        at = np.flatnonzero(region == number)
        rows = points.take(at[cell[at].argsort(kind="stable")])
        part = ground.under(rows)
        inputs = (frame_digest(rows), store.pack({"map": part.to_arrays()}))
        yield stage.cache.entry(inputs, partial(_links, rows, part)), len(rows)


def _links(points: pd.DataFrame, ground: Ground) -> Members:
    from ranflow.rsrp.links import described  # numba is slow to import

    return {"links": parquet_bytes(described(points, ground))}
