"""Roofs and plots where the city could build a site."""

import numpy as np
import pandas as pd

from ranflow.demo.city import City, at, to_degrees

CELLS_FOR_EACH = 6


def candidate_sites(city: City) -> pd.DataFrame:
    count = len(city.cells) // CELLS_FOR_EACH
    x_m, y_m = (city.side_m * city.rng(20).uniform(0.05, 0.95, (2, count))).round() + 0.5
    longitude, latitude = to_degrees(x_m, y_m)
    sites = {
        "site": [f"NEW{number:04}" for number in range(1, count + 1)],
        "longitude": longitude,
        "latitude": latitude,
        "height_m": np.maximum(at(city.buildings_m, x_m, y_m) + 6, 25),
    }
    return pd.DataFrame(sites)
