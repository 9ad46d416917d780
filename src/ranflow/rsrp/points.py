"""The one table that every model takes: a row for each cell at each point, in metres."""

from collections.abc import Container

import numpy as np
import pandas as pd
from pyproj import Transformer
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ranflow.arrays import Floats, Ints
from ranflow.readers.measurements import ANTENNA, DEGREES, METRES, PIXEL, at_site

POSITIONS = [*METRES, *at_site(METRES)]
DESCRIPTION = [*ANTENNA, *PIXEL, *at_site(PIXEL)]

RECEIVER_HEIGHT_M = 1.5
SAME_SITE_M = 10.0
LEAST_ROWS = 50
# What stands in for a blank. A cell with no azimuth is taken to be omnidirectional.
ASSUMED = {
    "height_m": 30.0,
    "electrical_tilt_deg": 0.0,
    "mechanical_tilt_deg": 0.0,
    "frequency_mhz": 1800.0,
    "power_dbm": 15.2,
}


def axes_of(columns: Container[str]) -> list[str]:
    """Degrees, unless the rows lack them or give their sites in metres alone."""
    in_metres = "x_m" in columns and "site_x_m" in columns and "site_longitude" not in columns
    return DEGREES if "longitude" in columns and not in_metres else METRES


def local_crs(rows: pd.DataFrame) -> str | None:
    """A transverse Mercator through the area, so that +y is north. None for rows in metres."""
    if axes_of(rows) == METRES:
        return None
    longitude, latitude = rows[DEGREES].quantile(interpolation="lower").round(1)
    return f"+proj=tmerc +lon_0={longitude} +lat_0={latitude} +datum=WGS84 +units=m"


def points_of(rows: pd.DataFrame, crs: str | None) -> pd.DataFrame:
    """`cell`, `POSITIONS`, `DESCRIPTION` with blanks for what is not known, and any `rsrp_dbm`."""
    if crs:
        project = Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform
        for end in ("", "site_"):
            x_m, y_m = project(*(rows[end + name].to_numpy() for name in DEGREES))
            rows = rows.assign(**{f"{end}x_m": x_m, f"{end}y_m": y_m})
    blank = pd.Series(np.nan, rows.index, np.float32)
    names = DESCRIPTION + ["rsrp_dbm"] * ("rsrp_dbm" in rows)
    columns = {name: rows.get(name, blank).astype(np.float32) for name in names}
    points = rows[POSITIONS].astype(float).assign(cell=rows["cell"], **columns)
    return points.reset_index(drop=True)


def what_is_missing(points: pd.DataFrame) -> list[str]:
    """In words, each input that some rows lack, and what takes its place."""
    instead = {name: f"{value:g} is assumed" for name, value in ASSUMED.items()}
    instead["azimuth_deg"] = "the antenna is taken to be omnidirectional"
    return [
        f"{name} is missing in {count:,} of {len(points):,} rows: {instead[name]}"
        for name, count in points[ANTENNA].isna().sum().items()
        if count
    ]


def site_numbers(masts_m: Floats) -> Ints:
    """Antennas within `SAME_SITE_M` of each other are one site, whatever they are called."""
    tree = KDTree(masts_m)
    near = tree.sparse_distance_matrix(tree, SAME_SITE_M, output_type="coo_matrix")
    near.data[:] = 1  # or a distance of 0 would be no link
    return connected_components(near, directed=False)[1].astype(np.int64)
