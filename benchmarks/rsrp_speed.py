"""The default model of received power beside a random forest, and at a whole city's size."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numba
import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.harness import Result, peak_memory_gb, timed
from benchmarks.rsrp_accuracy import district, points
from ranflow import rsrp
from ranflow.rsrp.feature_sets import elman_inputs
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.links import described

CENTRE_M, RADIUS_M = (406_000, 3_392_500), 1650
COPIES, COPY_EVERY_M = 7, 16_000


def bench_forest() -> Iterator[Result]:
    """On the cells in the middle of the district, from the user's table to the answer."""
    rows, folds = district()
    inner = np.hypot(*(rows[["Cell X", "Cell Y"]] - CENTRE_M).to_numpy().T) < RADIUS_M
    training, test = (rows[inner & chosen] for chosen in (folds["row"] != 0, folds["row"] == 0))
    forest = RandomForestRegressor(n_jobs=numba.get_num_threads(), random_state=0)

    def fit_forest() -> Ground:
        ground = Ground.of_pixels(links := points(training))
        forest.fit(elman_inputs(described(links, ground)), links["rsrp_dbm"])
        return ground

    rsrp.fit(training[:3000])  # loads the libraries and the compiled kernels
    our_s, predictor = timed(partial(rsrp.fit, training), 1)
    peer_s, ground = timed(fit_forest, 1)
    details = {"rows": len(training), "seconds": our_s, "peer_seconds": peer_s}
    yield Result("RSRP fit", "scikit-learn's random forest", peer_s / our_s, 5, details)

    for some, target, repeats in [(test, 2, 3), (test[:1], 1, 20)]:
        our_s, _ = timed(partial(predictor.predict, some), repeats)
        peer_s, _ = timed(
            lambda some=some: forest.predict(elman_inputs(described(points(some), ground))),
            repeats,
        )
        name, details = (
            f"RSRP prediction of {len(some):,}",
            {"seconds": our_s, "peer_seconds": peer_s},
        )
        yield Result(name, "scikit-learn's random forest", peer_s / our_s, target, details)


def write_city(folder: Path, copies: int) -> int:
    """Copies of the district side by side, each with cells of its own."""
    rows, _ = district()
    for copy in range(copies):
        north, east = np.multiply(divmod(copy, 3), COPY_EVERY_M)
        moves = {"X": east, "Cell X": east, "Y": north, "Cell Y": north, "Cell Index": copy * 10**7}
        moved = rows.assign(**{name: rows[name] + by for name, by in moves.items()})
        moved.to_parquet(folder / f"{copy}.parquet")
    return copies * len(rows)


def bench_whole_city() -> Iterator[Result]:
    """Through `ranflow rsrp fit`, reading and the audit included."""
    runs = {}
    for copies in (1, COPIES):
        with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as out:
            rows = write_city(Path(data), copies)
            arguments = ["rsrp", "fit", data, "--out", out]
            code = f"from ranflow.cli import app\napp({arguments!r}, standalone_mode=False)"
            seconds, peak = timed(partial(peak_memory_gb, code), 1)
            runs[copies] = {"rows": rows, "seconds": seconds, "gb": peak}
    small, large = runs.values()
    yield Result("RSRP fit of a city, memory", "8 GB", 8 / large["gb"], 1, large)
    ratio = COPIES * small["seconds"] / large["seconds"]
    yield Result("RSRP fit of a city, time", "linear in rows", ratio, 0.9, {"one district": small})
