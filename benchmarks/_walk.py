"""The plain definition of a map's diffraction: each pixel's own profile, walked in numba."""

import math

import numpy as np
from numba import njit

from ranflow.radio.diffraction import MEDIAN_EARTH_RADIUS_M
from ranflow.radio.sweep import NO_EDGE


def walk_edges(surface_m, receiver_m, antenna_m, pixel_m, bullington, where=...):
    """As `sweep_edges`, on a map with no unknown height."""
    middle = (len(surface_m) // 2,) * 2
    return walk_from(surface_m, receiver_m, middle, antenna_m, pixel_m, bullington)[where]


@njit(cache=True, error_model="numpy", fastmath=True)
def walk_from(surface_m, receiver_m, mast, antenna_m, pixel_m, bullington):
    edges = np.full(surface_m.shape, NO_EDGE, np.float32)
    for row in range(surface_m.shape[0]):
        for column in range(surface_m.shape[1]):
            steps = max(abs(row - mast[0]), abs(column - mast[1]))
            if steps < 2:
                continue
            down, across = (row - mast[0]) / steps, (column - mast[1]) / steps
            step_m = pixel_m * math.hypot(down, across)
            curve_m = step_m**2 / (2 * MEDIAN_EARTH_RADIUS_M)
            slope = (receiver_m[row, column] - antenna_m) / steps
            worst, from_tx, from_rx = -1e30, 0.0, 0.0
            for i in range(1, steps):
                at = np.uint32(mast[0] + 0.5 + i * down), np.uint32(mast[1] + 0.5 + i * across)
                above_m = surface_m[at] + curve_m * i * (steps - i) - antenna_m - slope * i
                spread = above_m / (i * (steps - i))
                worst = max(worst, spread * abs(above_m))
                if bullington:
                    from_tx, from_rx = max(from_tx, spread * (steps - i)), max(from_rx, spread * i)
            product = from_tx * from_rx if from_tx > 0 else worst
            edges[row, column] = math.copysign(
                math.sqrt(2 * steps / step_m * abs(product)), product
            )
    return edges
