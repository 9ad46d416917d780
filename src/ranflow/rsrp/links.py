"""The physics of each link from a cell to a point. It needs no measurement."""

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.radio.antennas import sector_attenuation_db
from ranflow.radio.geometry import bearing_deg, depression_deg, wrapped_deg
from ranflow.readers.measurements import ANTENNA, PIXEL
from ranflow.rsrp import obstacles
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.points import ASSUMED, RECEIVER_HEIGHT_M

LEAST_DISTANCE_M = 1.0
CHUNK_ROWS = 2**18
DERIVED = (
    *("distance_m", "drop_m", "off_azimuth_deg", "off_tilt_deg", "pattern_db"),
    *obstacles.COLUMNS,
)


def described(points: pd.DataFrame, ground: Ground, *, traced: bool = True) -> pd.DataFrame:
    """The points with blanks filled, from the map or else by assumption, and with `DERIVED`.

    `blanks` has a bit for each of `ANTENNA` that was missing. Paths that are not `traced` have
    no obstacles.
    """
    filled = {name: points[name].fillna(value) for name, value in ASSUMED.items()}
    filled["blanks"] = np.packbits(points[ANTENNA].isna(), axis=1, bitorder="little")[:, 0]
    for end in ("", "site_"):
        for name in PIXEL:
            if (blank := points[end + name].isna().to_numpy()).any():
                values = filled[end + name] = points[end + name].to_numpy(np.float32, copy=True)
                x_m, y_m = (points[end + axis].to_numpy()[blank] for axis in ("x_m", "y_m"))
                values[blank] = ground.at(name, x_m, y_m)
                if name == "building_m" and name in ground.layers:
                    np.nan_to_num(values, copy=False)  # as on a path, a blank pixel is bare
    points = points.assign(**filled)
    derived = np.empty((len(DERIVED), len(points)), np.float32)
    for start in range(0, len(points), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        derived[:, rows] = _derived(points.iloc[rows], ground if traced else None)
    columns = pd.DataFrame(derived.T, points.index, DERIVED, copy=False)
    return pd.concat([points.drop(columns=list(DERIVED), errors="ignore"), columns], axis=1)


def tilt_deg(links: pd.DataFrame) -> Floats:
    return (links["electrical_tilt_deg"] + links["mechanical_tilt_deg"]).to_numpy()


def _derived(points: pd.DataFrame, ground: Ground | None) -> list[Floats]:
    tx = points[["site_x_m", "site_y_m", "site_ground_m", "height_m"]].to_numpy(float, copy=True)
    rx = points[["x_m", "y_m", "ground_m", "height_m"]].to_numpy(float, copy=True)
    rx[:, 3] = RECEIVER_HEIGHT_M
    # An end whose ground level is not known is taken to be level with the other.
    level_m = np.nan_to_num(np.fmax(tx[:, 2], rx[:, 2]))
    for end in (tx, rx):
        end[:, 2] = np.where(np.isnan(end[:, 2]), level_m, end[:, 2])

    east_m, north_m, rise_m, above_m = (rx - tx).T.astype(np.float32)
    distance_m, drop_m = np.hypot(east_m, north_m).clip(LEAST_DISTANCE_M), -rise_m - above_m
    off_azimuth = wrapped_deg(bearing_deg(east_m, north_m) - points["azimuth_deg"].to_numpy())
    off_tilt = depression_deg(distance_m, drop_m) - tilt_deg(points)
    pattern_db = sector_attenuation_db(np.nan_to_num(off_azimuth), off_tilt)
    angles = [distance_m, drop_m, off_azimuth, off_tilt, pattern_db]
    if ground is None:
        return angles + [np.zeros_like(distance_m)] * len(obstacles.COLUMNS)
    frequency_mhz = points["frequency_mhz"].to_numpy(float, copy=True)
    met = obstacles.obstacles(ground, tx.copy("C"), rx.copy("C"), frequency_mhz)
    return [*angles, *met.T]
