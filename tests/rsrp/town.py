"""A made-up network whose signal follows a known law, in the form of one joined table."""

import numpy as np
import pandas as pd

from ranflow.readers.options import InputOptions
from ranflow.rsrp.points import points_of
from ranflow.rsrp.sources import read_measurements

NOISE_DB = 2.0
CELL_COLUMNS = [
    "cell",
    "site_x_m",
    "site_y_m",
    "height_m",
    "azimuth_deg",
    "frequency_mhz",
    "power_dbm",
]


def town(rows_a_cell=120, across=4, seed=0):
    """Shadows of about 6 dB belong to the place, so every cell shares them."""
    rng, count = np.random.default_rng(seed), 3 * across**2 * rows_a_cell
    cell = np.arange(count) // rows_a_cell
    north, east = np.divmod(cell // 3, across)
    site_x, site_y, azimuth = 10_000.0 + 300 * east, 20_000.0 + 300 * north, 120.0 * (cell % 3)
    distance_m, off_deg = 230 * np.sqrt(rng.uniform(0.02, 1, count)), rng.uniform(-60, 60, count)
    x = (site_x + distance_m * np.sin(np.radians(azimuth + off_deg))).round(1)
    y = (site_y + distance_m * np.cos(np.radians(azimuth + off_deg))).round(1)
    shadow_db = 6 * np.sin(x / 23 + np.cos(y / 41)) + 6 * np.cos(y / 29 + np.sin(x / 37))
    level_dbm = -16 - 35 * np.log10(distance_m) - 12 * (off_deg / 65) ** 2 + shadow_db
    rows = {
        "cell": [f"T{one // 3:02}{'abc'[one % 3]}" for one in cell],
        **{"site_x_m": site_x, "site_y_m": site_y, "x": x, "y": y, "azimuth_deg": azimuth},
        **{"height_m": 25, "frequency_mhz": 2600, "power_dbm": 15},
        **{"electrical_tilt_deg": 6, "mechanical_tilt_deg": 0, "building_m": 0},
        "rsrp": (level_dbm + rng.normal(0, NOISE_DB, count)).round(2),
    }
    return pd.DataFrame(rows)


def towns(count, *size):
    """Each 4 km east of the last, with cells of its own."""
    for number in range(count):
        rows = town(*size, seed=number)
        rows[["x", "site_x_m"]] += 4096 * number
        yield rows.assign(cell=f"{number}" + rows["cell"])


def points(*tables):
    return points_of(read_measurements(tables, InputOptions(), 0).rows, None)
