"""The physics of each link from a cell to a point. It needs no measurement."""

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.batches import slices
from ranflow.radio.antennas import sector_attenuation_db
from ranflow.radio.geometry import bearing_deg, depression_deg, wrapped_deg
from ranflow.readers.measurements import ANTENNA, METRES
from ranflow.rsrp import obstacles
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.points import ASSUMED, DESCRIPTION, POSITIONS, RECEIVER_HEIGHT_M, offsets_m

LEAST_DISTANCE_M = 1.0
CHUNK_ROWS = 2**18
DERIVED = (
    *("distance_m", "drop_m", "off_azimuth_deg", "off_tilt_deg", "pattern_db"),
    *obstacles.COLUMNS,
)


def described(points: pd.DataFrame, ground: Ground, *, traced: bool = True) -> pd.DataFrame:
    """The points with blanks filled, from the map or else by assumption, and with `DERIVED`.

    `blanks` has a bit for each of `ANTENNA` that was missing. Paths have no obstacles unless
    they are `traced` over a map with heights.
    """
    given = {name: points[name].to_numpy() for name in [*POSITIONS, *DESCRIPTION]}
    blank = [np.isnan(given[name]) for name in ANTENNA]
    filled = {"blanks": np.packbits(blank, axis=0, bitorder="little")[0]}
    for name, rows in zip(ANTENNA, blank, strict=True):
        if name in ASSUMED and rows.any():
            filled[name] = np.where(rows, np.float32(ASSUMED[name]), given[name])
    for end in ("", "site_"):
        for name in ground.layers:
            if (rows := np.isnan(given[end + name])).any():
                values = filled[end + name] = given[end + name].astype(np.float32)
                values[rows] = ground.at(name, *(given[end + axis][rows] for axis in METRES))
                if name == "building_m":
                    np.nan_to_num(values, copy=False)  # as on a path, a blank pixel is bare
    points = points.assign(**filled)
    traced &= not ground.layers.keys().isdisjoint({"ground_m", "building_m"})
    derived = np.empty((len(DERIVED), len(points)), np.float32)
    for chunk in slices(len(points), CHUNK_ROWS):
        derived[:, chunk] = _derived(points.iloc[chunk], ground if traced else None)
    columns = pd.DataFrame(derived.T, points.index, DERIVED, copy=False)
    stale = [name for name in DERIVED if name in points]
    return pd.concat([points.drop(columns=stale) if stale else points, columns], axis=1)


def tilt_deg(links: pd.DataFrame) -> Floats:
    return links["electrical_tilt_deg"].to_numpy() + links["mechanical_tilt_deg"].to_numpy()


def _derived(points: pd.DataFrame, ground: Ground | None) -> list[Floats]:
    site_m, point_m, height_m = (
        points[name].to_numpy() for name in ("site_ground_m", "ground_m", "height_m")
    )
    # An end whose ground level is not known is taken to be level with the other.
    level_m = np.nan_to_num(np.fmax(site_m, point_m))
    site_m, point_m = (np.where(np.isnan(end), level_m, end) for end in (site_m, point_m))
    east_m, north_m = offsets_m(points)
    distance_m = np.hypot(east_m, north_m).clip(LEAST_DISTANCE_M)
    drop_m = site_m - point_m + height_m - RECEIVER_HEIGHT_M
    off_azimuth = wrapped_deg(bearing_deg(east_m, north_m) - points["azimuth_deg"].to_numpy())
    off_tilt = depression_deg(distance_m, drop_m) - tilt_deg(points)
    pattern_db = sector_attenuation_db(np.nan_to_num(off_azimuth), off_tilt)
    angles = [distance_m, drop_m, off_azimuth, off_tilt, pattern_db]
    if ground is None:
        return angles + [np.zeros_like(distance_m)] * len(obstacles.COLUMNS)
    x_m, y_m, site_x_m, site_y_m = (points[name].to_numpy() for name in POSITIONS)
    tx = np.column_stack([site_x_m, site_y_m, site_m, height_m])
    rx = np.column_stack([x_m, y_m, point_m, np.full(len(points), RECEIVER_HEIGHT_M)])
    met = obstacles.obstacles(ground, tx, rx, points["frequency_mhz"].to_numpy(float, copy=True))
    return [*angles, *met.T]
