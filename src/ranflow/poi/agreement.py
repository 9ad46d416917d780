"""Whether samples, sites and POIs are in one coordinate system.

WGS-84, GCJ-02 and BD-09 all look like degrees, yet lie 0.5 to 1.3 km apart. A mix shows when moving
the samples by one of those offsets fits them far better to their sites, or into the POIs.
"""

from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np
import pandas as pd
import shapely
from scipy.special import bdtrc

from ranflow.arrays import Floats, Ints
from ranflow.radio.areas import points_in_polygons
from ranflow.radio.geometry import ground_distance_m
from ranflow.readers.coordinates import to_wgs84
from ranflow.readers.identity import matches

SYSTEMS = ("wgs84", "gcj02", "bd09")
POSITIONED = ["cell", "longitude", "latitude"]
MOST_SAMPLES = 50_000
LEAST_SITES = 4
# No LTE cell reaches further.
FARTHEST_M = 100_000
NEARER_BY, FULLER_BY = 0.6, 1.5
CHANCE = 0.001


def disagreement(
    spans: Iterable[pd.DataFrame], cells: pd.DataFrame, outlines: pd.DataFrame
) -> dict[str, str]:
    """The `folder` that disagrees with the samples and the `cause`, or nothing."""
    samples = _thinned(pd.concat(_thinned(span.dropna(subset=POSITIONED)) for span in spans))
    if cause := _with_sites(samples, cells):
        return {"folder": "cells", "cause": cause}
    if cause := _with_places(samples, outlines):
        return {"folder": "places", "cause": cause}
    return {}


def _thinned(samples: pd.DataFrame) -> pd.DataFrame:
    return samples.take(np.arange(0, len(samples), 1 + len(samples) // MOST_SAMPLES)).reset_index(
        drop=True
    )


def _moves(samples: pd.DataFrame) -> Iterator[tuple[str, Floats]]:
    """Where the samples would stand in the other source's system, for each way to mix two."""
    at = samples[["longitude", "latitude"]].to_numpy().T
    offsets = {system: at - to_wgs84(at[0], at[1], system) for system in SYSTEMS}
    for ours, theirs in permutations(SYSTEMS, 2):
        yield f"the samples were {ours} and these {theirs}", at - offsets[ours] + offsets[theirs]


def _with_sites(samples: pd.DataFrame, cells: pd.DataFrame) -> str:
    serving = samples["cell"].map(
        matches(samples[["cell"]].assign(cell_name=samples["cell"][:0]), cells)
    )
    samples = samples[serving.notna()]
    sites = cells.set_index("cell").loc[serving.dropna(), ["longitude", "latitude"]].to_numpy().T
    if samples.empty:
        return ""

    def typical_m(longitude: Floats, latitude: Floats) -> float:
        distances_m = pd.Series(ground_distance_m(longitude, latitude, sites[0], sites[1]))
        return float(distances_m.groupby(list(sites)).median().median())

    now_m = typical_m(samples["longitude"].to_numpy(), samples["latitude"].to_numpy())
    said = f"samples lie typically {now_m:,.0f} m from their cell's site"
    if now_m > FARTHEST_M:
        return f"{said}, so one of the two has longitude and latitude wrong or swapped"
    best_m, mix = min((typical_m(*moved), mix) for mix, moved in _moves(samples))
    if best_m < NEARER_BY * now_m and np.unique(sites, axis=1).shape[1] >= LEAST_SITES:
        return f"{said}, but {best_m:,.0f} m if {mix}"
    return ""


def _with_places(samples: pd.DataFrame, outlines: pd.DataFrame) -> str:
    polygons = shapely.from_wkb(outlines["wkb"].to_numpy())

    def counts(longitude: Floats, latitude: Floats) -> Ints:
        return np.bincount(
            points_in_polygons(longitude, latitude, polygons)[0], minlength=len(polygons)
        )

    now = counts(samples["longitude"].to_numpy(), samples["latitude"].to_numpy())
    mix, best = max(
        ((mix, counts(*moved)) for mix, moved in _moves(samples)), key=lambda one: one[1].sum()
    )
    gained, changed = (best > now).sum(), (best != now).sum()
    # A sign test over POIs, unless the move is what puts most samples into any POI at all.
    sure = bdtrc(gained - 1, changed, 0.5) < CHANCE or (
        10 * now.sum() < best.sum() > len(samples) / 2
    )
    if sure and best.sum() > FULLER_BY * now.sum():
        return (
            f"{now.sum():,} of {len(samples):,} samples lie in a POI, but {best.sum():,} if {mix}"
        )
    return ""
