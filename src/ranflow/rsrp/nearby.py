"""The default model's inputs: a link's physics, and what was measured around its point."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.learn.kriging import krige
from ranflow.rsrp.surroundings import DISCS_M, GROUPS, PRIOR, SUMS, disc_sums
from ranflow.rsrp.survey import Located, Survey
from ranflow.rsrp.tiles import RESIDUAL, TREND, WEIGHT, X, Y

# Tile side, neighbours, range, and the noise of one measurement as a share of the variance.
KRIGINGS = ((5, 16, 60, 0.17), (10, 28, 90, 0.12), (30, 16, 200, 0.1))
# Shadows are longer along the ray than across it.
STRETCH = 1.15
NO_NEIGHBOUR = 1e6

Named = Iterator[tuple[str, Floats]]


def physical_inputs(links: pd.DataFrame, trend: Floats, *, mapped: bool) -> Floats:
    """[input, row], each of about unit size.

    An antenna's own height and tilt are left out: a network uses them to tell the cells apart.
    """
    column = {name: values.to_numpy() for name, values in links.select_dtypes("float32").items()}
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
    inputs |= dict(_whole(survey, "cell", at.cell, at)) | dict(_kriged(survey, at, trend))
    return np.mean([inputs[f"kriged {side_m} m"] for side_m, *_ in KRIGINGS], axis=0), inputs


def _whole(survey: Survey, name: str, number: Ints, at: Located) -> Named:
    count, residual, level, *focus_m = survey.summaries[name][number].T
    from_focus_m = np.hypot(*(at.places[:, :2].T - focus_m))
    yield f"{name} known", count > 0
    yield f"{name} residual", residual
    yield f"{name} level", level
    yield f"{name} focus", np.where(count > 0, np.log(from_focus_m / 100 + 0.2), 0)


def _kriged(survey: Survey, at: Located, trend: Floats) -> Named:
    offset = survey.summaries["cell"][at.cell, 1]
    away_x, away_y = at.places[:, 2:3], at.places[:, 3:4]
    for side_m, count, range_m, noise in KRIGINGS:
        tiles, pooled = survey.tiles(side_m, by_cell=True)
        near = tiles.nearest(pooled, at.cell, at.places, count)
        weight, x, y = near[WEIGHT], near[X] / range_m, near[Y] / range_m
        near[RESIDUAL] -= offset[:, None]
        near[TREND] -= trend[:, None]
        (residual, slope), variance, roughness = krige(
            (x * away_x + y * away_y) / STRETCH,
            (x * away_y - y * away_x) * STRETCH,
            noise / (weight + 1 / NO_NEIGHBOUR) ** 1.4,
            near[RESIDUAL:],
        )
        yield f"kriged {side_m} m", residual + offset
        yield f"kriged {side_m} m, trend", 3 * slope
        yield f"kriged {side_m} m, variance", np.log(variance) / 2
        yield f"kriged {side_m} m, roughness", np.log(roughness / count + 0.05) / 2
        yield f"kriged {side_m} m, nearest", near[RESIDUAL, :, 0] * (weight[:, 0] > 0) - residual
        for name, rank in {"first": 0, "fourth": 3, "last": -1}.items():
            gap = np.where(weight[:, rank] > 0, np.hypot(x[:, rank], y[:, rank]), 4)
            yield f"kriged {side_m} m, {name} gap", np.log(gap + 0.03) / 2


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
