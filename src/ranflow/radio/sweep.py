"""The diffracting edge between a mast and every pixel around it, in one radial sweep.

A ray runs to each pixel of the square's rim, and each inner pixel takes the ray that passes nearest
its centre. Only the upper convex hull of a profile can hold the edge that blocks a path, so a ray
keeps that hull as it goes, and a pixel looks at its few corners instead of at the whole profile.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numba import njit, uint64

from ranflow.arrays import Floats, Ints
from ranflow.learn.fast_math import FAST_MATH
from ranflow.radio.diffraction import (
    LIGHT_M_MHZ,
    MEDIAN_EARTH_RADIUS_M,
    corrected_db,
    knife_edge_loss_db,
)

NO_EDGE = -1e3
SPARE_BITS = 13
# Unsigned indexes spare numba its test for negative ones.
ONE = np.uint64(1)


def sweep_edges(
    surface_m: Floats,
    receiver_m: Floats,
    antenna_m: float,
    pixel_m: float,
    bullington: bool,
    where: Any = ...,
) -> Floats:
    """For each pixel, the edge's `nu` of ITU-R P.526 at a wavelength of 1 m. Above 0, it blocks.

    The arrays are squares of odd side with the mast in the middle, and all heights are above sea
    level. The edge is the dominant one, or Bullington's, where the two ends' horizons cross. A
    pixel at or behind an unknown height gets NaN. `where` is an index of the pixels wanted.
    """
    lengths = _ray_lengths(len(surface_m) // 2, where)
    squares = _signed_squares(surface_m, receiver_m, antenna_m, pixel_m, bullington, lengths)[where]
    return np.copysign(np.sqrt(np.abs(squares)), squares)


def _ray_lengths(reach: int, where: Any) -> Ints:
    """[side of the square, ray]: in steps. Scattered pixels need only the two rays beside each."""
    if where is ... or isinstance(where[0], slice):
        return np.full((4, 2 * reach + 1), reach)
    lengths, (south, east) = np.zeros((4, 2 * reach + 1), int), np.subtract(where, reach)
    for side, (step, aside) in enumerate(
        [(east, south), (-east, south), (south, east), (-south, east)]
    ):
        here = step >= np.maximum(abs(aside), 1)
        for rounded in (np.floor, np.ceil):
            ray = rounded(reach * aside[here] / step[here]).astype(int)
            np.maximum.at(lengths[side], reach + ray, step[here])
    return lengths


@njit(cache=True, nogil=True, error_model="numpy", fastmath=FAST_MATH)
def _signed_squares(
    surface_m: Floats,
    receiver_m: Floats,
    antenna_m: float,
    pixel_m: float,
    bullington: bool,
    lengths: Ints,
) -> Floats:
    side = len(surface_m)
    reach, middle = side // 2, side * side // 2
    surface, receiver = surface_m.ravel(), receiver_m.ravel()
    edges = np.full(side * side, np.nan, np.float32)
    edges[middle] = NO_EDGE
    # The hull's corners count from 1. A corner's `rise` is the slope from the one before it.
    hull_at, hull_m, rise = np.zeros(side, np.uint64), np.zeros(side), np.full(side, np.inf)
    inverse = 1 / np.arange(side)
    for way, (forward, sideways) in enumerate(((1, side), (-1, side), (side, 1), (-side, 1))):
        for ray in range(-reach, reach + 1):
            step_m = pixel_m * math.hypot(1, ray / reach)
            curve_m, scale = step_m**2 / (2 * MEDIAN_EARTH_RADIUS_M), 2 / step_m
            aside = sideways if ray > 0 else -sideways
            # `miss / reach` is how far the ray passes from the pixel's centre.
            pixel, miss, last = middle, 0, uint64(0)
            for step in range(1, lengths[way, ray + reach] + 1):
                miss += abs(ray)
                turn = 2 * miss >= reach
                miss -= reach * turn
                pixel += forward + aside * turn
                here, at = uint64(pixel), uint64(step)
                level_m = antenna_m + curve_m * step * step
                height_m = surface[here] - level_m
                if math.isnan(height_m):
                    break
                if 2 * abs(miss) <= step:
                    slope = (receiver[here] - level_m) * inverse[at]
                    product = _edge_slopes(hull_at, hull_m, last, at, slope, inverse, bullington)
                    edges[here] = scale * step * product
                while True:
                    slope = (height_m - hull_m[last]) * inverse[at - hull_at[last]]
                    if slope < rise[last] or last <= ONE:
                        break
                    last -= ONE
                last += ONE
                hull_at[last], hull_m[last], rise[last] = at, height_m, slope
    return edges.reshape(side, side)


@njit(inline="always", error_model="numpy")
def _edge_slopes(
    at: Ints, height_m: Floats, last: int, end: int, slope: float, inverse: Floats, bullington: bool
) -> float:
    """The product of the slopes at which the two ends see the edge, negative below their ray."""
    worst, from_tx, from_rx = NO_EDGE, 0.0, 0.0
    for corner in range(ONE, last + ONE):
        above_m = height_m[corner] - slope * at[corner]
        tx_slope, rx_slope = above_m * inverse[at[corner]], above_m * inverse[end - at[corner]]
        worst = max(worst, tx_slope * abs(rx_slope))
        if bullington:
            from_tx, from_rx = max(from_tx, tx_slope), max(from_rx, rx_slope)
    return from_tx * from_rx if from_tx > 0 else worst


def edge_loss_db(
    edges: Floats, distance_m: Floats, frequency_mhz: float, *, bullington: bool
) -> Floats:
    """The loss over `sweep_edges`' edges."""
    nu = (edges * math.sqrt(frequency_mhz / LIGHT_M_MHZ)).astype(np.float32, copy=False)
    loss_db = _knife_edge_table().take(nu.view(np.uint32) >> SPARE_BITS)
    return corrected_db(loss_db, distance_m) if bullington else loss_db


@cache
def _knife_edge_table() -> Floats:
    """By a float32's leading bits, which is within 0.005 dB and several times as fast."""
    middles = np.arange(2 ** (SPARE_BITS - 1), 2**32, 2**SPARE_BITS).astype(np.uint32)
    with np.errstate(invalid="ignore"):
        loss_db: Floats = knife_edge_loss_db(middles.view(np.float32))
    return loss_db
