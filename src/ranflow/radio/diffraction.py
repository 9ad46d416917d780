"""Diffraction over a height profile (ITU-R P.526 and P.1812)."""

import math
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from ranflow.arrays import Floats
from ranflow.radio.geometry import EARTH_RADIUS_M

LIGHT_M_MHZ = 299.8  # as P.1812 rounds it
MEDIAN_EARTH_RADIUS_M = 4 / 3 * EARTH_RADIUS_M


@register_jitable
def knife_edge_loss_db(nu: Any) -> Any:
    """The approximation `J(nu)` of P.526, section 4.1. It is 0 up to `nu` = -0.78."""
    # The source's log10(sqrt(x² + 1) + x) is this arcsinh, which stays finite for every x.
    return (nu > -0.78) * (6.9 + 20 / math.log(10) * np.arcsinh(nu - 0.1))


def bullington_loss_db(
    distance_km: ArrayLike,
    height_m: ArrayLike,
    tx_height_m: float,
    rx_height_m: float,
    frequency_mhz: float,
    earth_radius_km: float = MEDIAN_EARTH_RADIUS_M / 1000,
) -> float:
    """The Bullington part of P.1812's diffraction loss (section 4.3.1), with its correction.

    The profile runs from the transmitter to the receiver, whose own two heights in it are not
    used. All heights are above sea level.
    """
    along_m = 1000 * np.asarray(distance_km, dtype=float)
    heights_m = np.asarray(height_m, dtype=float)
    if along_m.ndim != 1 or along_m.shape != heights_m.shape or len(along_m) < 2:
        raise ValueError("a profile needs two or more distances, and one height for each")
    if not (np.diff(along_m) > 0).all():
        raise ValueError("a profile's distances must increase")
    if not np.isfinite([*heights_m[1:-1], tx_height_m, rx_height_m]).all():
        raise ValueError("every height must be a number")
    if not (frequency_mhz > 0 and earth_radius_km > 0):
        raise ValueError("the frequency and the earth's radius must be above 0")

    along_m = along_m - along_m[0]
    length_m, inner_m = along_m[-1], along_m[1:-1]
    line_m = tx_height_m + (rx_height_m - tx_height_m) * inner_m / length_m
    above_m = heights_m[1:-1] + bulge_m(inner_m, length_m, 1000 * earth_radius_km) - line_m
    return bullington_of_clearances_db(inner_m, above_m, length_m, float(frequency_mhz))


@register_jitable
def bulge_m(along_m: Any, length_m: float, earth_radius_m: float) -> Any:
    """How far the earth's curve rises above the chord between a path's ends."""
    return along_m * (length_m - along_m) / (2 * earth_radius_m)


@njit(cache=True, error_model="numpy")
def bullington_of_clearances_db(
    along_m: Floats, above_m: Floats, length_m: float, frequency_mhz: float
) -> float:
    """The bare core, for compiled loops: inner points, and their heights above the direct ray."""
    from_tx = from_rx = 0.0
    nearest_miss = 1e30
    for i in range(len(along_m)):
        tx_slope, rx_slope = above_m[i] / along_m[i], above_m[i] / (length_m - along_m[i])
        from_tx, from_rx = max(from_tx, tx_slope), max(from_rx, rx_slope)
        nearest_miss = min(nearest_miss, tx_slope * rx_slope)
    # An edge that the two ends see at slopes a and b has nu² = 2 a b length / wavelength. That
    # holds for the point where their horizons cross too.
    scale = 2 * length_m * frequency_mhz / LIGHT_M_MHZ
    nu = math.sqrt(scale * from_tx * from_rx) if from_tx > 0 else -math.sqrt(scale * nearest_miss)
    return corrected_db(knife_edge_loss_db(nu), length_m)


@register_jitable
def corrected_db(edge_db: Any, length_m: Any) -> Any:
    """Bullington's loss from that of his one edge (P.1812, equation 21), for numbers or arrays."""
    return edge_db + (1 - np.exp(-edge_db / 6)) * (10 + 0.02 * length_m / 1000)
