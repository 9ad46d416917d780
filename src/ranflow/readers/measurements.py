"""Tables of links and of antennas, under ranflow's names, in metres or in degrees."""

from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.options import InputOptions
from ranflow.readers.records import stacked

NEEDS = ("cell", "longitude|x_m|site_longitude|site_x_m", "latitude|y_m|site_latitude|site_y_m")
DEGREES, METRES = ["longitude", "latitude"], ["x_m", "y_m"]
PIXEL = ["ground_m", "building_m", "clutter"]
ANTENNA = [
    *("height_m", "azimuth_deg", "electrical_tilt_deg", "mechanical_tilt_deg"),
    *("frequency_mhz", "power_dbm"),
]
MEASURED = ["rsrp_dbm", "path_loss_db"]
RASTER_SUFFIXES = {".tif", ".tiff"}


def at_site(names: list[str]) -> list[str]:
    return [f"site_{name}" for name in names]


def link_tables(path: Path, options: InputOptions) -> list[Columns]:
    return tables_with(path, options, *NEEDS)


def read_links(tables: list[Columns], *, times: bool = False) -> pd.DataFrame:
    """`cell`, `ORIGIN`, and whichever the file has of the numbers above and, if asked, of `time`.

    A row is one cell at one point. Positions and pixels may be given for the site as well.
    """

    def rows(columns: Columns) -> pd.DataFrame:
        timed = {"time": columns.times()} if times and columns.has("time") else {}
        return _numbers(columns).assign(cell=columns.cells(), **timed)

    return stacked(tables, rows)


def read_antennas(tables: list[Columns]) -> pd.DataFrame:
    """A cell table, whose positions and pixels are the site's. `id` is the cell as written."""

    def rows(columns: Columns) -> pd.DataFrame:
        numbers = _numbers(columns).drop(columns=MEASURED, errors="ignore")
        own = [name for name in [*DEGREES, *METRES, *PIXEL] if name in numbers]
        sited = numbers.rename(columns=dict(zip(own, at_site(own), strict=True)))
        sited = sited.loc[:, ~sited.columns.duplicated(keep="last")]
        return sited.assign(cell=columns.cells(), id=columns.ids("cell"))

    return stacked(tables, rows)


def _numbers(columns: Columns) -> pd.DataFrame:
    """Only positions need double precision, and a city has millions of rows."""
    positions = columns.numbers([*DEGREES, *METRES, *at_site([*DEGREES, *METRES])])
    for name in [*ANTENNA, *PIXEL, *at_site(PIXEL), *MEASURED]:
        if columns.has(name):
            with np.errstate(over="ignore"):
                positions[name] = columns.numbers([name])[name].astype(np.float32)
    return positions
