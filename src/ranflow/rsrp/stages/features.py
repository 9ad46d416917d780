"""The training window's links, with their geometry and obstacles, and the map that they lie on.

While the window's periods stay the same so do these bytes, and DVC does not retrain. When they
change, a cell is worked out again only if its points or the map under its paths have changed.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.errors import InputError, NoDataError
from ranflow.pipeline import store
from ranflow.pipeline.cache import Members, unbuilt
from ranflow.pipeline.files import write_json
from ranflow.pipeline.frames import parquet_bytes, read_frame, write_frame
from ranflow.pipeline.periods import choose, event_in, spans
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.stage import Stage
from ranflow.readers.measurements import RASTER_SUFFIXES
from ranflow.readers.rasters import LIMITS, is_simulated, layer_of
from ranflow.rsrp import paths
from ranflow.rsrp.cells import cells_in
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.links import described
from ranflow.rsrp.maps import ground_of, what_the_map_lacks
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.points import LEAST_ROWS, local_crs, points_of, what_is_missing
from ranflow.rsrp.stage_inputs import measurements, read_index


def run(stage: Stage, params: RsrpParams) -> None:
    validated = read_index(paths.VALIDATED_INDEX)
    periods = _window(stage, params, list(validated["periods"]))
    if (count := sum(validated["periods"][period]["rows"] for period in periods)) < LEAST_ROWS:
        raise NoDataError(f"the training window has {count} of the {LEAST_ROWS} rows that it needs")
    rows = measurements(periods)
    crs = local_crs(rows)
    points = points_of(rows, crs)
    ground = ground_of(points, _rasters(stage, simulated=validated["simulated"]), crs)
    notes = what_is_missing(points) + what_the_map_lacks(points, ground)
    for note in notes:
        stage.say(note)

    write_frame(paths.TRAINING_LINKS, _links(stage, points, ground).assign(period=rows["period"]))
    write_frame(paths.TRAINING_CELLS, cells_in(rows).reset_index())
    store.save(paths.TRAINING_MAP, store.Stored({}, {"map": ground.to_arrays()}))
    index = {"simulated": validated["simulated"], "periods": periods, "crs": crs, "notes": notes}
    write_json(paths.TRAINING_INDEX, index)


def _window(stage: Stage, params: RsrpParams, periods: list[str]) -> list[str]:
    """Rows with no time always train. A window that is not yet full trains on what it has."""
    untimed = [period for period in periods if period == paths.UNTIMED]
    if not (timed := [period for period in periods if period != paths.UNTIMED]):
        return untimed
    typical = [period for period in timed if not event_in(period, stage.shared.calendar)]
    window = choose(params.training_window, typical, params.period)
    waiting = f"; it {window.missing}, so new data retrains" * bool(window.missing)
    stage.say(f"the training window is {spans(window.periods) or 'empty'}{waiting}")
    return untimed + window.periods


def _rasters(stage: Stage, *, simulated: bool) -> list[Path]:
    rasters = []
    for path in files_in(RAW / "maps"):
        if path.suffix.lower() in RASTER_SUFFIXES:
            try:
                rasters += [path] * (layer_of(path) in LIMITS)
            except InputError as unnamed:  # it may be another track's
                stage.say(f"passed over {unnamed}")
    all_simulated({str(RAW / "mdt"): simulated} | {str(one): is_simulated(one) for one in rasters})
    return rasters


def _links(stage: Stage, points: pd.DataFrame, ground: Ground) -> pd.DataFrame:
    def build(rows: pd.DataFrame) -> Members:
        return {"links": parquet_bytes(described(rows, ground))}

    entries, positions = [], points.groupby("cell").indices.values()
    for rows in (points.iloc[at] for at in positions):
        ends = (rows[[name, f"site_{name}"]].to_numpy() for name in ("x_m", "y_m"))
        inputs = (parquet_bytes(rows), ground.known_within(*ends))
        entries.append(stage.cache.entry(inputs, partial(build, rows)))
    stage.say(f"{len(unbuilt(entries)):,} of {len(entries):,} cells are new or have changed")
    stage.build(entries, "traced cell")
    links = pd.concat([read_frame(entry.read("links")) for entry in entries], ignore_index=True)
    return links.set_axis(np.concatenate(list(positions))).sort_index()
