"""The surrogate's training set. It comes from simulated towns, never from the user's data."""

import numpy as np

from ranflow.coverage import paths
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.tiles import TILES_IN_TOWN, Tiles
from ranflow.coverage.towns import simulate_town
from ranflow.pipeline import store
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    count, towns = params.surrogate.with_preset().tiles, {}
    for number in stage.progress(range(-(-count // TILES_IN_TOWN)), "labelled simulated town"):
        rng = np.random.default_rng([stage.shared.seed, number])
        towns[f"{number:05}"] = Tiles.drawn(
            simulate_town(rng), TILES_IN_TOWN, params, rng
        ).to_arrays()
    store.save(paths.TILES, store.Stored({"simulated": True, "towns": len(towns)}, towns))
