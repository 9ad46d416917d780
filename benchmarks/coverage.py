"""The field model against ray tracing, measurements and a per-pixel walk, and the surrogate."""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import rasterio
from scipy.ndimage import distance_transform_edt

from benchmarks._cities import CITIES, real_city
from benchmarks._walk import walk_edges
from benchmarks.harness import Result, public, timed
from ranflow.coverage import field
from ranflow.coverage.calibration import calibrate
from ranflow.coverage.field import Cell, Mast, covered_at_every_aim, loss_db, rsrp_dbm, trace
from ranflow.coverage.heights import HeightMap
from ranflow.coverage.network import Network
from ranflow.coverage.params import PUBLISHED_SCHEDULE, CoverageParams, Propagation
from ranflow.coverage.surrogate import Examples, errors
from ranflow.coverage.tiles import REACH, Tiles, learned_antenna, tiles_of_map, true_gain
from ranflow.coverage.towns import simulate_town
from ranflow.coverage.training import Split, Trainer
from ranflow.radio.patterns import AZIMUTHS, Pattern

PARAMS = CoverageParams()
MODELS = {
    "dominant_edge": Propagation(),
    "bullington": Propagation(diffraction="bullington"),
    "uma": Propagation(path_loss="uma", diffraction="none"),
}
RAY_TRACED_FLOOR_DB = 160


def _real_tiles(towns: int) -> dict[str, Examples]:
    return {
        city: Examples.of(tiles_of_map(real_city(city), towns, PARAMS, seed))
        for seed, city in enumerate(CITIES)
    }


def _one_map(tile, model=PARAMS.propagation, antenna=learned_antenna(PARAMS)):  # noqa: B008
    paths = trace(model, tile.heights, 5.0, Mast(REACH, REACH, tile.height_m))
    return rsrp_dbm(model, antenna, paths, loss_db(model, paths, antenna.frequency_mhz))


def _each_ms(work, tiles) -> float:
    return 1000 * timed(lambda: [work(tile) for tile in tiles], 5)[0] / len(tiles)


def bench_speed() -> Iterator[Result]:
    tiles = [tile for examples in _real_tiles(1).values() for tile in examples.tiles[:10]]
    for name in ("dominant_edge", "bullington"):
        one_map = partial(_one_map, model=MODELS[name])
        ours_ms, ours = _each_ms(one_map, tiles), np.array([one_map(tile) for tile in tiles])
        with patch.object(field, "sweep_edges", walk_edges):
            walk_ms, walked = _each_ms(one_map, tiles), np.array([one_map(tile) for tile in tiles])
        gap = 100 * np.abs((ours >= -95).mean(axis=(1, 2)) - (walked >= -95).mean(axis=(1, 2)))
        details = {"ms": ours_ms, "peer_ms": walk_ms, "worst_gap_points": gap.max()}
        yield Result(
            f"161 x 161 map, {name}", "per-pixel walk, numba", walk_ms / ours_ms, 3, details
        )

    antenna, model, weights = learned_antenna(PARAMS), PARAMS.propagation, np.ones((161, 161))

    def every_aim(tile):
        paths = trace(model, tile.heights, 5.0, Mast(REACH, REACH, tile.height_m))
        return covered_at_every_aim(model, antenna, paths, -95, weights, np.arange(11.0))

    map_ms, aims_ms = _each_ms(_one_map, tiles), _each_ms(every_aim, tiles)
    details = {"ms": aims_ms, "peer_ms": map_ms}
    yield Result("72 azimuths x 11 tilts", "one map", map_ms / aims_ms, 1 / 3, details)

    # Speed does not depend on the weights, so one short epoch serves.
    settings = PARAMS.surrogate.model_copy(update={"epochs": 1})
    surrogate = Trainer(_simulated(60), settings, 0).train()[0]
    ours_ms = _each_ms(surrogate.gain, tiles)
    details = {"ms_for_72_azimuths": ours_ms, "peer_ms": map_ms}
    yield Result("surrogate, per azimuth", "one map", map_ms * AZIMUTHS / ours_ms, 30, details)
    sweep_ms = _each_ms(lambda tile: true_gain(tile, antenna, PARAMS), tiles)
    details = {"ms": ours_ms, "peer_ms": sweep_ms}
    yield Result(
        "surrogate, 72 azimuths", "the field model's sweep", sweep_ms / ours_ms, None, details
    )


def bench_ray_traced() -> Iterator[Result]:
    folder, misses = public("coverage/sionna-reference"), {name: {} for name in MODELS}
    for one in pd.read_csv(folder / "transmitters.csv").itertuples():
        mast = Mast(one.tx_row, one.tx_col, one.tx_height_m)
        tile = real_city(one.city).read(mast.window(REACH))
        with rasterio.open(folder / one.file) as file:
            traced_db = -file.read(1)
        kept = (tile.buildings_m == 0) & (traced_db < RAY_TRACED_FLOOR_DB)
        for name, model in MODELS.items():
            miss_db = traced_db - loss_db(model, trace(model, tile, 5.0, mast), 2600)
            misses[name].setdefault(one.file[:-4].partition("-")[2], []).extend(miss_db[kept])
    found = {
        name: {
            kind: {"bias_db": np.mean(miss_db), "rmse_db": np.sqrt(np.mean(np.square(miss_db)))}
            for kind, miss_db in (kinds | {"all": [*kinds["rooftop"], *kinds["street"]]}).items()
        }
        for name, kinds in misses.items()
    }
    ratio = found["bullington"]["all"]["rmse_db"] / found["dominant_edge"]["all"]["rmse_db"]
    yield Result("dominant edge RMSE, ray-traced maps", "Bullington", ratio, 1, found)


def bench_measured() -> Iterator[Result]:
    """The data has heights only where it has samples. Other pixels take the nearest one's."""
    rows = pd.read_parquet(public("huawei-rsrp/district.parquet"))
    west_m, north_m = rows["Cell X"].min() - 1000, rows["Cell Y"].max() + 1000
    shape = [int(np.ptp(rows[name]) + 2000) // 5 for name in ("Cell Y", "Cell X")]
    row, column, mast_row, mast_column = (
        (offset_m // 5).astype(int)
        for end in ("", "Cell ")
        for offset_m in (north_m - rows[f"{end}Y"], rows[f"{end}X"] - west_m)
    )
    rows = rows.assign(row=row, column=column, mast_row=mast_row, mast_column=mast_column)
    rows = rows[row.between(0, shape[0] - 1) & column.between(0, shape[1] - 1)]
    layers = np.full((2, *shape), np.nan, np.float32)
    layers[:, rows["row"], rows["column"]] = rows[["Altitude", "Building Height"]].to_numpy().T
    nearest = distance_transform_edt(
        np.isnan(layers[0]), return_distances=False, return_indices=True
    )
    heights, pattern = HeightMap.of_arrays(*layers[:, *nearest]), Pattern.sector()
    cells = [
        Cell(
            *(str(one["Cell Index"]), Mast(one["mast_row"], one["mast_column"], one["Height"])),
            *(pattern, one["Frequency Band"], one["RS Power"], one["Azimuth"]),
            one["Electrical Downtilt"] + one["Mechanical Downtilt"],
        )
        for one in rows.drop_duplicates("Cell Index").to_dict("records")
        if one["Height"] > one["Cell Building Height"]
    ]
    rows = rows.sample(100_000, random_state=0)
    samples = rows.assign(cell=rows["Cell Index"].astype("str"), rsrp_dbm=rows["RSRP"])
    found = {
        name: vars(calibrate(Network(heights, cells, model), samples))
        for name, model in MODELS.items()
    }
    record = found["dominant_edge"]["record"]
    ratio = record["mean"]["rmse_db"] / record["calibrated"]["rmse_db"]
    yield Result("calibrated field model RMSE, held-out masts", "the mean", ratio, 1, found)


def _simulated(tiles: int) -> Split:
    generators = [np.random.default_rng([0, town]) for town in range(tiles // 20)]
    return Split.of([Tiles.drawn(simulate_town(rng), 20, PARAMS, rng) for rng in generators])


def _judged(name: str, trainer: Trainer, towns: int) -> Result:
    surrogate, curve = trainer.train()
    means, cities = trainer.split.training.means(), _real_tiles(towns)
    found = {city: errors(surrogate, examples, means) for city, examples in cities.items()}
    pooled = pd.DataFrame(found).T.drop(columns="tiles").pow(2).mean().pow(0.5).to_dict()
    ratio = min(pooled["rmse_of_mean_share"], pooled["rmse_of_mean_gain"]) / pooled["rmse"]
    details = {"real_cities": pooled, **found, "curve": curve.tolist()}
    return Result(f"{name} RMSE, real cities", "the mean", ratio, 2, details)


def bench_surrogate() -> Iterator[Result]:
    yield _judged("surrogate", Trainer(_simulated(PARAMS.surrogate.tiles), PARAMS.surrogate, 0), 5)


def bench_alexnet() -> Iterator[Result]:
    """The published sweep of rates, on 520 tiles for 2 epochs rather than 9,000 for 60."""
    settings = PARAMS.surrogate.model_copy(update=PUBLISHED_SCHEDULE | {"epochs": 2})
    yield _judged("AlexNet", Trainer(_simulated(600), settings, 0), 5)
