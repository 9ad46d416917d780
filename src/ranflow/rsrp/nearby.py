"""The default model's inputs: a link's physics, and what was measured around its point."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba
import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from ranflow.arrays import Floats, Ints
from ranflow.batches import slices
from ranflow.learn.kriging import krige
from ranflow.rsrp import obstacles
from ranflow.rsrp.points import POSITIONS
from ranflow.rsrp.surroundings import DISCS_M, GROUPS, PRIOR, SUMS, disc_sums
from ranflow.rsrp.survey import Located, Survey
from ranflow.rsrp.tiles import RESIDUAL, TREND, WEIGHT, X, Y

# For cells that have measurements, and for those that have none.
EXPERTS = ("measured", "new")
LINK_COLUMNS = [
    *("cell", *POSITIONS, "stretch", "distance_m", "off_azimuth_deg", "off_tilt_deg"),
    *("pattern_db", "power_dbm", "building_m", *obstacles.COLUMNS),
]
CHUNK_ROWS = 2048
# Tile side, neighbours, range, and the noise of one measurement as a share of the variance.
KRIGINGS = ((5, 16, 60, 0.17), (10, 28, 90, 0.12), (30, 16, 200, 0.1))
# Shadows are longer along the ray than across it.
STRETCH = 1.15
LEAST_WEIGHT = 1e-6

Named = Iterator[tuple[str, Floats]]


def by_expert(
    survey: Survey,
    links: pd.DataFrame,
    trend: Floats,
    use: Callable[[str, Floats, Floats], tuple[Floats, Floats]] = lambda _, guess, x: (guess, x),
    *,
    mapped: bool,
) -> list[tuple[str, Ints, Ints, Floats, Floats]]:
    """For chunks of the links: the expert, their positions and cases, and what `use` returns.

    `use` takes the expert's name, the first guess at the residual, and [row, input].
    """
    if not len(links):
        return []
    at, physical = survey.locate(links), physical_inputs(links, trend, mapped=mapped)
    # Neighbours in the order find each other's tiles still in the processor's cache.
    column, row = (at.places[:, :2].T // 20).astype(np.int64)
    order = np.lexsort((at.places[:, 0], row, column // 8, row // 8, at.cell))
    new = survey.summaries["cell"][at.cell[order], 0] == 0

    def work(name: str, rows: Ints) -> tuple[str, Ints, Ints, Floats, Floats]:
        some = at.take(rows)
        guess, inputs = nearby_inputs(survey, some, trend[rows], measured=name == "measured")
        x = np.array([*physical[:, rows], *inputs.values()], np.float32).T
        return name, rows, survey.cases(some), *use(name, guess, x)

    done = []
    threads = numba.config.NUMBA_NUM_THREADS
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        for name, rows in zip(EXPERTS, (order[~new], order[new]), strict=True):
            if chunks := [rows[chunk] for chunk in slices(len(rows), CHUNK_ROWS)]:
                done.append(work(name, chunks[0]))  # alone, because it builds the indexes
                done += pool.map(work, [name] * len(chunks), chunks[1:])
    return done


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes longer than predicting a row."""
    return ThreadpoolController()


def physical_inputs(links: pd.DataFrame, trend: Floats, *, mapped: bool) -> Floats:
    """[input, row], each of about unit size.

    An antenna's own height and tilt are left out: a network uses them to tell the cells apart.
    """
    column = {name: links[name].to_numpy() for name in LINK_COLUMNS[1:]}
    inputs = [
        trend,
        np.log(column["distance_m"] / 200 + 0.05),
        np.nan_to_num(np.abs(column["off_azimuth_deg"]) / 90),
        np.arcsinh(column["off_tilt_deg"] / 8),
        column["pattern_db"] / 15,
        column["power_dbm"] / 4,
        np.log1p(np.nan_to_num(column["building_m"])) / 2,
    ]
    # A map of the measured pixels knows every training path better than it will know a new one.
    if mapped:
        inputs += [
            np.log1p(column["obstacles"]),
            np.log1p(column["obstacle_height_m"]) / 2,
            column["obstacle_distance_m"] / column["distance_m"],
            column["diffraction_db"] / 20,
        ]
    return np.stack(inputs, dtype=np.float32)


def nearby_inputs(
    survey: Survey, at: Located, trend: Floats, *, measured: bool
) -> tuple[Floats, dict[str, Floats]]:
    """A first guess at the residual, and the inputs. `measured` says that the cells have been."""
    inputs = dict(_whole(survey, "site", at.site, at))
    inputs |= _around(survey, at, trend, GROUPS[not measured :])
    if not measured:
        return np.zeros_like(trend), inputs
    inputs |= _whole(survey, "cell", at.cell, at)
    neighbours = []
    for side_m, count, range_m, noise in KRIGINGS:
        tiles, pooled = survey.tiles(side_m, by_cell=True)
        neighbours.append(near := tiles.nearest(pooled, at.cell, at.places, count))
        near[TREND] -= trend[:, None]
        kriged = _kriged(near, at, inputs["cell residual"], range_m, noise)
        inputs |= {f"{side_m} m {name}": values for name, values in kriged}
    guess = np.mean([inputs[f"{side_m} m kriged"] for side_m, *_ in KRIGINGS], axis=0)
    return guess, inputs | dict(_tails(neighbours[0], guess))


def _whole(survey: Survey, name: str, number: Ints, at: Located) -> Named:
    count, residual, level, *focus_m = survey.summaries[name][number].T
    from_focus_m = np.hypot(*(at.places[:, :2].T - focus_m))
    yield f"{name} known", count > 0
    yield f"{name} residual", residual
    yield f"{name} level", level
    yield f"{name} focus", np.where(count > 0, np.log(from_focus_m / 100 + 0.2), 0)


def _kriged(near: Floats, at: Located, offset: Floats, range_m: float, noise: float) -> Named:
    away_x, away_y = at.places[:, 2:3], at.places[:, 3:4]
    weight, x, y = near[WEIGHT], near[X] / range_m, near[Y] / range_m
    fields = np.stack([near[RESIDUAL] - offset[:, None], near[TREND]])
    (residual, slope), variance, roughness = krige(
        (x * away_x + y * away_y) / STRETCH,
        (x * away_y - y * away_x) * STRETCH,
        noise / (weight + LEAST_WEIGHT) ** 1.4,
        fields,
    )
    yield "kriged", residual + offset
    yield "trend", 3 * slope
    yield "variance", np.log(variance) / 2
    yield "roughness", np.log(roughness / weight.shape[1] + 0.05) / 2
    yield "nearest", fields[0, :, 0] * (weight[:, 0] > 0) - residual
    for name, rank in {"first": 0, "fourth": 3, "last": -1}.items():
        gap = np.where(weight[:, rank] > 0, np.hypot(x[:, rank], y[:, rank]), 4)
        yield f"{name} gap", np.log(gap + 0.03) / 2


def _tails(near: Floats, guess: Floats) -> Named:
    """Kriging is linear, so one neighbour in a deep fade drags it. These show when one has."""
    apart = near[RESIDUAL] + near[TREND] - guess[:, None]
    weight = (near[WEIGHT] > 0) / (np.hypot(near[X], near[Y]) + 1) ** 2
    weight /= weight.sum(axis=1, keepdims=True) + LEAST_WEIGHT**2
    yield "mean apart", 5 * (weight * apart).sum(axis=1)
    yield "robustly apart", 3 * (weight * np.tanh(3 * apart)).sum(axis=1)
    yield "scatter", 3 * (weight * np.abs(apart)).sum(axis=1)
    yield "skew", (weight * apart * apart * apart).sum(axis=1).clip(-2, 2)


def _around(survey: Survey, at: Located, trend: Floats, groups: Sequence[str]) -> Named:
    levels = [survey.tiles(side_m, by_cell=False) for side_m, _ in DISCS_M]
    offsets = survey.summaries["cell"][:, 1].copy()
    sums = disc_sums(levels, survey.site_of, offsets, at.cell, at.site, at.places)
    by_group = dict(zip(GROUPS, sums.transpose(1, 2, 3, 0).copy(), strict=True))
    by_group["others"] += by_group["site"]
    for group in groups:
        level = trend + offsets[at.cell] if group == "own" else trend
        for (_, radius_m), values in zip(DISCS_M, by_group[group], strict=True):
            total, name = dict(zip(SUMS, values, strict=True)), f"{group} {radius_m} m"
            weight = total["weight"] + PRIOR
            level = (total["level"] + PRIOR * level) / weight
            yield f"{name}, weight", np.log1p(2 * total["weight"]) / 2
            yield f"{name}, level", level - trend
            if group != "own":
                yield f"{name}, anomaly", 3 * total["anomaly"] / (weight + 0.5)
                their_trend = total["level"] - total["residual"]
                yield f"{name}, trend", (their_trend - trend * total["weight"]) / weight
            if group != "site":
                apart = total["alike level"] - level * total["alike"]
                yield f"{name}, alike", 3 * apart / (total["alike"] + PRIOR)
                yield f"{name}, indoors", total["indoors"] / weight
                yield f"{name}, ahead", 3 * total["ahead"] / weight
                yield (
                    f"{name}, slope",
                    10 * (total["ahead level"] - level * total["ahead"]) / weight,
                )
