"""A sounding in the city: a car circles a square, and one mast's paths to it are logged."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from ranflow.arrays import Floats
from ranflow.demo.city import City, at
from ranflow.radio.geometry import bearing_deg, depression_deg
from ranflow.radio.path_loss import LIGHT_M_PER_S

SNAPSHOTS, INTERVAL_S = 2104, 0.1
LAP_S, LAP_RADIUS_M, FROM_MAST_M = 24.0, 35.0, 160.0
CAR_HEIGHT_M = 1.5
SCATTERERS = 14
# How much each path's power wanders, over how many snapshots, and how well it is measured.
SHADOW_DB, SHADOW_SNAPSHOTS, ERROR_DB = 3.0, 12, 0.08
PURPOSE = 2104


def simulate_link(city: City) -> pd.DataFrame:
    """A row for each snapshot's direct path, and for one off each of some nearby buildings."""
    rng, cell = city.rng(PURPOSE), city.cells.iloc[0]
    mast = np.array([cell["x_m"], cell["y_m"], cell["height_m"]])
    facing = np.radians(cell["azimuth_deg"])
    centre = mast[:2] + FROM_MAST_M * np.array([np.sin(facing), np.cos(facing)])
    time_s = np.arange(SNAPSHOTS) * INTERVAL_S
    pace = 1 + 0.15 * _wander(1, 60, rng)[:, 0]
    turned = 2 * np.pi * np.cumsum(pace) * INTERVAL_S / LAP_S
    car = _around(centre, LAP_RADIUS_M, turned, CAR_HEIGHT_M)[:, None]
    walls = _around(
        centre, rng.uniform(55, 140, SCATTERERS), rng.uniform(0, 2 * np.pi, SCATTERERS), 0
    )
    walls[:, 2] = np.maximum(at(city.buildings_m, walls[:, 0], walls[:, 1]), 6) * rng.uniform(
        0.4, 1, SCATTERERS
    )

    # The direct path turns, so to speak, halfway.
    turns = np.concatenate(
        [(mast + car) / 2, np.broadcast_to(walls, (SNAPSHOTS, *walls.shape))], axis=1
    )
    legs = {"d": turns - mast, "a": turns - car}
    length_m = sum(np.linalg.norm(leg, axis=-1) for leg in legs.values())
    power_db = 20 * np.log10(LIGHT_M_PER_S / (4 * np.pi * length_m * cell["frequency_mhz"] * 1e6))
    power_db -= np.concatenate([[3], rng.uniform(5, 16, SCATTERERS)])
    power_db += SHADOW_DB * _wander(SCATTERERS + 1, SHADOW_SNAPSHOTS, rng)
    columns = {
        "snapshot": np.arange(SNAPSHOTS)[:, None],
        "time_s": time_s[:, None],
        "delay_ns": length_m / LIGHT_M_PER_S * 1e9,
        "power_db": power_db + rng.normal(0, ERROR_DB, power_db.shape),
    }
    for end, leg in legs.items():
        east_m, north_m, up_m = np.moveaxis(leg, -1, 0)
        columns[f"ao{end}_deg"] = bearing_deg(east_m, north_m)
        columns[f"zo{end}_deg"] = 90 + depression_deg(np.hypot(east_m, north_m), -up_m)
    return pd.DataFrame(
        {name: np.broadcast_to(one, power_db.shape).ravel() for name, one in columns.items()}
    ).round(3)


def _around(centre_m: Floats, radius_m: Floats | float, angle: Floats, height_m: float) -> Floats:
    x_m, y_m = centre_m[:, None] + radius_m * np.array([np.sin(angle), np.cos(angle)])
    return np.column_stack([x_m, y_m, np.full(len(angle), height_m)])


def _wander(count: int, over: float, rng: np.random.Generator) -> Floats:
    """Smooth series with a spread of 1."""
    smooth = gaussian_filter1d(rng.standard_normal((SNAPSHOTS, count)), over, axis=0, mode="wrap")
    return smooth / smooth.std(axis=0)
