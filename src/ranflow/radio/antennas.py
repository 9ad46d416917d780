"""Antenna patterns."""

import numpy as np

from ranflow.arrays import Floats
from ranflow.radio.geometry import wrapped_deg


def sector_attenuation_db(
    off_azimuth_deg: Floats,
    off_tilt_deg: Floats,
    horizontal_width_deg: float = 65.0,
    vertical_width_deg: float = 10.0,
    floor_db: float = 30.0,
) -> Floats:
    """Loss below the peak, by the parabolic pattern of 3GPP TR 38.901, table 7.3-1.

    Widths are between the half-power points. The table's single element is 65° high; the default
    here is a macro panel's 10°.
    """
    horizontal = 12 * (wrapped_deg(off_azimuth_deg) / horizontal_width_deg) ** 2
    vertical = 12 * (off_tilt_deg / vertical_width_deg) ** 2
    return np.minimum(horizontal + vertical, floor_db)
