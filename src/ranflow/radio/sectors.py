"""The area that a cell serves, guessed from where it stands and points."""

import numpy as np
import shapely
from numpy.typing import NDArray

from ranflow.arrays import Floats
from ranflow.radio.geometry import EARTH_RADIUS_M

SECTOR_DEG = 120
ARC_POINTS = 13
# A three-sector cell reaches 2/3 of the way to the next site on a hexagonal grid.
REACH_SHARE = 2 / 3
REACH_LIMITS_M = (150, 5000)
NEIGHBOURS = 6


def sector_outlines(
    longitude: Floats, latitude: Floats, azimuth_deg: Floats
) -> NDArray[np.object_]:
    """A wedge for each cell, in degrees, or a disc where the azimuth is missing."""
    if not len(longitude):
        return np.empty(0, dtype=object)
    omni = np.isnan(azimuth_deg)[:, None]
    sweep = np.linspace(-0.5, 0.5, ARC_POINTS)
    bearings = np.radians(np.where(omni, 360 * sweep, azimuth_deg[:, None] + SECTOR_DEG * sweep))
    reach_deg = np.degrees(_reach_m(longitude, latitude) / EARTH_RADIUS_M)[:, None]
    east = reach_deg * np.sin(bearings) / np.cos(np.radians(latitude))[:, None]
    rim = np.stack([east, reach_deg * np.cos(bearings)], axis=-1)
    ring = np.concatenate([rim[:, :-1], np.where(omni[..., None], rim[:, :1], rim[:, -1:])], axis=1)
    apex = np.where(omni[..., None], rim[:, :1], 0)
    centres = np.column_stack([longitude, latitude])[:, None]
    outlines: NDArray[np.object_] = shapely.polygons(centres + np.concatenate([apex, ring], axis=1))
    return outlines


def _reach_m(longitude: Floats, latitude: Floats) -> Floats:
    from scipy.spatial import KDTree  # slow to import, and most POIs have samples

    # Antennas within about 100 m of each other are one site.
    sites, site_of = np.unique(np.round([longitude, latitude], 3), axis=1, return_inverse=True)
    east, north = np.radians(sites)
    unit = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    points = EARTH_RADIUS_M * np.transpose(unit)
    # The nearest point is the site itself.
    gaps_m = KDTree(points).query(points, k=range(1, min(NEIGHBOURS + 1, len(points)) + 1))[0]
    spacing_m = np.median(gaps_m[:, 1:], axis=1) if len(points) > 1 else np.full(1, np.inf)
    reach_m: Floats = np.clip(REACH_SHARE * spacing_m, *REACH_LIMITS_M)[site_of]
    return reach_m
