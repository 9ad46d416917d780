"""The surrogate's training set. It comes from simulated towns, never from the user's data."""

from functools import partial

import numpy as np

from ranflow.arrays import Arrays
from ranflow.coverage import paths
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.tiles import TILES_IN_TOWN, Tiles
from ranflow.coverage.towns import simulate_town
from ranflow.pipeline import store
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    count = -(-params.surrogate.with_preset().tiles // TILES_IN_TOWN)
    jobs = [partial(_labelled, params, stage.shared.seed, number) for number in range(count)]
    results = stage.run(jobs, "labelled simulated town")
    towns = {f"{number:05}": arrays for number, arrays in enumerate(results)}
    store.save(paths.TILES, store.Stored({"simulated": True, "towns": len(towns)}, towns))


def _labelled(params: CoverageParams, seed: int, number: int) -> Arrays:
    rng = np.random.default_rng([seed, number])
    return Tiles.drawn(simulate_town(rng), TILES_IN_TOWN, params, rng).to_arrays()
