"""Empirical path loss."""

import numpy as np

from ranflow.arrays import Bools, Floats

LIGHT_M_PER_S = 3e8  # as TR 38.901 rounds it


def uma_loss_db(
    distance_m: Floats,
    frequency_mhz: Floats | float,
    tx_height_m: Floats | float,
    rx_height_m: Floats | float,
    line_of_sight: Bools | bool,
) -> Floats:
    """Urban macro, 3GPP TR 38.901 table 7.4.1-1, with an environment height of 1 m.

    `distance_m` is horizontal. Valid from 10 m to 5 km and 0.5 to 100 GHz, for a transmitter 25 m
    high and a receiver from 1.5 to 13 m.
    """
    drop_m = tx_height_m - rx_height_m
    log_distance = np.log10(np.hypot(distance_m, drop_m))
    frequency_db = 20 * np.log10(frequency_mhz / 1000)
    break_m = 4 * (tx_height_m - 1) * (rx_height_m - 1) * frequency_mhz * 1e6 / LIGHT_M_PER_S
    far = 40 * log_distance - 9 * np.log10(break_m**2 + drop_m**2)
    clear = 28 + frequency_db + np.where(distance_m <= break_m, 22 * log_distance, far)
    blocked = 13.54 + 39.08 * log_distance + frequency_db - 0.6 * (rx_height_m - 1.5)
    return np.where(line_of_sight, clear, np.maximum(clear, blocked))
