"""What stands between an antenna and a point, found by walking the path over the map."""

import numpy as np
from numba import njit

from ranflow.arrays import Floats
from ranflow.radio.diffraction import MEDIAN_EARTH_RADIUS_M, bulge_m, bullington_of_clearances_db
from ranflow.rsrp.ground import Ground

COLUMNS = ("obstacles", "obstacle_height_m", "obstacle_distance_m", "diffraction_db")
# A longer path is sampled more thinly than once a pixel.
MOST_STEPS = 96


def obstacles(ground: Ground, tx: Floats, rx: Floats, frequency_mhz: Floats) -> Floats:
    """`COLUMNS` for each path. An end is a row of x, y, ground level and height above it.

    An obstacle is a run of pixels that rise above the direct ray, and the worst is the one that
    rises furthest: its height is that above the ray. Where the map is blank the ground slopes
    evenly from one end to the other, with nothing on it.
    """
    blank = np.empty((0, 0), np.float32)
    terrain, buildings = (ground.layers.get(name, blank) for name in ("ground_m", "building_m"))
    grid = (float(ground.west_m), float(ground.south_m), float(ground.pixel_m))
    return _walk(terrain, buildings, grid, tx, rx, frequency_mhz)


@njit(inline="always")
def _known(layer: Floats, row: float, column: float, otherwise: float) -> float:
    if not (0 <= row < layer.shape[0] and 0 <= column < layer.shape[1]):
        return otherwise
    value = layer[int(row), int(column)]
    return otherwise if np.isnan(value) else value


@njit(cache=True, error_model="numpy")
def _walk(
    terrain: Floats,
    buildings: Floats,
    grid: tuple[float, float, float],
    tx: Floats,
    rx: Floats,
    frequency_mhz: Floats,
) -> Floats:
    west_m, south_m, pixel_m = grid
    found = np.zeros((len(tx), len(COLUMNS)), np.float32)
    along_m, above_m = np.empty(MOST_STEPS), np.empty(MOST_STEPS)
    for i in range(len(tx)):
        east_m, north_m = rx[i, 0] - tx[i, 0], rx[i, 1] - tx[i, 1]
        length_m = np.sqrt(east_m**2 + north_m**2)
        steps = min(MOST_STEPS, int(length_m / pixel_m))
        if steps < 2:
            continue
        row, column = (tx[i, 1] - south_m) / pixel_m, (tx[i, 0] - west_m) / pixel_m
        rows, columns, stride = north_m / pixel_m, east_m / pixel_m, 1 / steps
        for step in range(steps - 1):
            share = (step + 1) * stride
            up, across = row + share * rows, column + share * columns
            even_m = tx[i, 2] + share * (rx[i, 2] - tx[i, 2])
            top_m = _known(terrain, up, across, even_m) + _known(buildings, up, across, 0.0)
            ray_m = even_m + tx[i, 3] + share * (rx[i, 3] - tx[i, 3])
            along_m[step] = share * length_m
            curve_m = bulge_m(along_m[step], length_m, MEDIAN_EARTH_RADIUS_M)
            above_m[step] = top_m + curve_m - ray_m
            if above_m[step] > 0 and (step == 0 or above_m[step - 1] <= 0):
                found[i, 0] += 1
            if above_m[step] > found[i, 1]:
                found[i, 1], found[i, 2] = above_m[step], along_m[step]
        found[i, 3] = bullington_of_clearances_db(
            along_m[: steps - 1], above_m[: steps - 1], length_m, frequency_mhz[i]
        )
    return found
