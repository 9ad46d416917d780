"""Where the city's users are, and what each of them hears from the cells nearby."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ranflow.arrays import Floats, Ints
from ranflow.demo.city import PIXEL_M, City, at, smooth_field
from ranflow.radio.antennas import sector_attenuation_db
from ranflow.radio.geometry import bearing_deg, depression_deg
from ranflow.radio.path_loss import uma_loss_db

SPOTS_IN_PLACE = 120
NEARBY_CELLS = 21
HANDSET_HEIGHT_M = 1.5
ANTENNA_GAIN_DBI = 15.0
BODY_LOSS_DB, WALL_LOSS_DB, SHADOWING_DB = 4.0, 9.0, 4.0
PROFILE_POINTS = 24
OUTSIDE = -1


@dataclass(frozen=True)
class Links:
    """A row for each spot where users can be, and a column for each of its nearest cells."""

    x_m: Floats
    y_m: Floats
    place: Ints
    """The POI's position in `City.places`, or `OUTSIDE`."""
    cell: Ints
    loss_db: Floats
    bearing_deg: Floats
    depression_deg: Floats

    def rsrp_dbm(self, cells: pd.DataFrame) -> Floats:
        """With the antennas as `cells` has them."""
        tilt = cells["electrical_tilt_deg"] + cells["mechanical_tilt_deg"]
        pattern_db = sector_attenuation_db(
            self.bearing_deg - cells["azimuth_deg"].to_numpy()[self.cell],
            self.depression_deg - tilt.to_numpy()[self.cell],
        )
        peak_dbm: Floats = cells["power_dbm"].to_numpy()[self.cell] + ANTENNA_GAIN_DBI
        return peak_dbm - pattern_db - self.loss_db


def build_links(city: City) -> Links:
    rng, places = city.rng(1), city.places
    inside = np.repeat(np.arange(len(places)), SPOTS_IN_PLACE)
    centres, halves = (
        places[names].to_numpy()[inside] for names in (["x_m", "y_m"], ["dx_m", "dy_m"])
    )
    spots = np.concatenate(
        [
            centres + halves * rng.uniform(-1, 1, centres.shape),
            rng.uniform(0, city.side_m, centres.shape),
        ]
    )
    x_m, y_m = spots.T[..., None]
    cell = KDTree(city.cells[["x_m", "y_m"]]).query(spots, k=NEARBY_CELLS)[1]
    site_x, site_y, height_m, frequency_mhz = (
        city.cells[name].to_numpy()[cell] for name in ("x_m", "y_m", "height_m", "frequency_mhz")
    )
    distance_m = np.hypot(x_m - site_x, y_m - site_y).clip(10)
    antenna_m = at(city.terrain_m, site_x, site_y) + height_m
    drop_m = antenna_m - at(city.terrain_m, x_m, y_m) - HANDSET_HEIGHT_M

    surface_m, clear = city.terrain_m + city.buildings_m, np.ones(cell.shape, dtype=bool)
    for along in np.linspace(0, 1, PROFILE_POINTS + 2)[1:-1]:
        x, y = site_x + along * (x_m - site_x), site_y + along * (y_m - site_y)
        clear &= at(surface_m, x, y) < antenna_m - along * drop_m
    indoors = at(city.buildings_m, x_m, y_m) > 0
    shadowing = smooth_field(len(surface_m), 40 / PIXEL_M, rng)
    loss_db = (
        uma_loss_db(distance_m, frequency_mhz, height_m, HANDSET_HEIGHT_M, clear & ~indoors)
        + (BODY_LOSS_DB + WALL_LOSS_DB * indoors)
        + SHADOWING_DB * at(shadowing, x_m, y_m)
    )
    return Links(
        spots[:, 0],
        spots[:, 1],
        np.concatenate([inside, np.full(len(inside), OUTSIDE)]),
        cell,
        loss_db,
        bearing_deg(x_m - site_x, y_m - site_y),
        depression_deg(distance_m, drop_m),
    )
