"""The one table that every model takes: a row for each cell at each point, in metres."""

from collections.abc import Container

import numpy as np
import pandas as pd
from pyproj import Proj
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ranflow.arrays import Bools, Floats, Ints
from ranflow.errors import InputError
from ranflow.readers.measurements import ANTENNA, DEGREES, METRES, PIXEL, TILT_PARTS, at_site

MASTS = at_site(METRES)
POSITIONS = [*METRES, *MASTS]
DESCRIPTION = [*ANTENNA, *PIXEL, *at_site(PIXEL)]

# What a projection does at a site: the bearing that true north has on it, and its scale.
UNPROJECTED = {"north_deg": 0.0, "stretch": 1.0}
# About 3,900 km from the projection's meridian.
MOST_STRETCH = 1.2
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
    """A transverse Mercator through the middle of the area. None for rows in metres."""
    if axes_of(rows) == METRES:
        return None
    longitude, latitude = rows[DEGREES].quantile(interpolation="lower").round(1)
    return f"+proj=tmerc +lon_0={longitude} +lat_0={latitude} +datum=WGS84 +units=m"


def points_of(rows: pd.DataFrame, crs: str | None) -> pd.DataFrame:
    """`POSITIONS`, `cell`, `DESCRIPTION` with blanks, any `rsrp_dbm`, and `UNPROJECTED`'s keys."""
    given = _projected(rows, crs) if crs else {name: rows[name] for name in POSITIONS}
    columns = {name: np.asarray(given[name], float) for name in POSITIONS}
    columns["cell"] = rows["cell"].array
    for name in [*DESCRIPTION, *["rsrp_dbm"] * ("rsrp_dbm" in rows), *UNPROJECTED]:
        values = rows[name] if name in rows else given.get(name, UNPROJECTED.get(name, np.nan))
        columns[name] = np.full(len(rows), values, np.float32)
    return pd.DataFrame(columns, copy=False)


def _projected(rows: pd.DataFrame, crs: str) -> dict[str, Floats]:
    project = Proj(crs)
    east, north, site_east, site_north = (
        rows[name].to_numpy(float) for name in [*DEGREES, *at_site(DEGREES)]
    )
    site, sites = pd.factorize(site_east + 1j * site_north)
    factors = project.get_factors(sites.real, sites.imag)
    if (lost := ~(np.asarray(factors.meridional_scale) < MOST_STRETCH)[site]).any():
        raise InputError(
            f"cell {rows['cell'][lost].iloc[0]}",
            "its site is too far east or west of the others for one map",
            "Check its position, or give that part of the network a model of its own.",
        )
    of_site = [*project(sites.real, sites.imag), -factors.meridian_convergence]
    of_row = (np.take(values, site) for values in [*of_site, factors.meridional_scale])
    return dict(zip([*POSITIONS, *UNPROJECTED], [*project(east, north), *of_row], strict=True))


def offsets_m(points: pd.DataFrame) -> tuple[Floats, Floats]:
    """From each site to its point, in true metres east and north."""
    x_m, y_m, site_x_m, site_y_m = (points[name].to_numpy() for name in POSITIONS)
    turn, stretch = np.radians(points["north_deg"].to_numpy()), points["stretch"].to_numpy()
    x_m, y_m = (x_m - site_x_m).astype(np.float32), (y_m - site_y_m).astype(np.float32)
    cos, sin = np.cos(turn) / stretch, np.sin(turn) / stretch
    return x_m * cos - y_m * sin, x_m * sin + y_m * cos


def superseded(points: pd.DataFrame) -> Bools:
    """Of rows in order of time, those from before their cell had the antenna that it last had."""
    cell, order = pd.factorize(points["cell"])[0], np.arange(len(points))
    last, first = np.zeros(cell.max() + 1, int), np.full(cell.max() + 1, len(points))
    np.maximum.at(last, cell, order)
    same = np.ones(len(points), bool)
    for name, tolerance in (dict.fromkeys(ANTENNA, 0) | dict.fromkeys(MASTS, SAME_SITE_M)).items():
        values = points[name].to_numpy()
        same &= ~(np.abs(values - values[last][cell]) > tolerance)
    np.minimum.at(first, cell[same], order[same])
    return order < first[cell]


def numbered_cells(points: pd.DataFrame) -> tuple[Ints, pd.Index, Floats]:
    """Each row's cell as a number, the cells' names in order, and where each one's mast stands."""
    cell, names = pd.factorize(points["cell"], sort=True)
    first = np.full(len(names), len(cell))
    np.minimum.at(first, cell, np.arange(len(cell)))
    return cell, names, np.column_stack([points[name].to_numpy()[first] for name in MASTS])


def what_is_missing(points: pd.DataFrame) -> list[str]:
    """In words, each input that some rows lack, and what takes its place. Also odd tilts."""
    instead = {name: f"{value:g} is assumed" for name, value in ASSUMED.items()}
    instead["azimuth_deg"] = "the antenna is taken to be omnidirectional"
    upwards = points[TILT_PARTS].sum(axis=1) < 0
    signs = ["most tilts are negative, and are taken to point upwards"] * bool(upwards.mean() > 0.5)
    return signs + [
        f"{name} is missing in {count:,} of {len(points):,} rows: {instead[name]}"
        for name, count in ((name, points[name].isna().sum()) for name in ANTENNA)
        if count
    ]


def site_numbers(masts_m: Floats) -> Ints:
    """Antennas within `SAME_SITE_M` of each other are one site, whatever they are called."""
    tree = KDTree(masts_m)
    near = tree.sparse_distance_matrix(tree, SAME_SITE_M, output_type="coo_matrix")
    near.data[:] = 1  # or a distance of 0 would be no link
    return connected_components(near, directed=False)[1].astype(np.int64)
