"""The user's cells, candidate sites and measurements, checked and put on the map's grid."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.coverage.params import CoverageParams
from ranflow.errors import InputError
from ranflow.radio.geometry import bearing_deg
from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.grids import Grid
from ranflow.readers.measurements import ANTENNA, DEGREES, METRES, at_site, read_antennas
from ranflow.readers.options import InputOptions
from ranflow.readers.records import stacked
from ranflow.readers.sources import location

POSITION = ("longitude|easting|site_longitude|site_x_m", "latitude|northing|site_latitude|site_y_m")
POSITIONS = [*DEGREES, *METRES]
CELL_NEEDS = ("height_m", "azimuth_deg", "frequency_mhz", "power_dbm")
TILTS = ["electrical_tilt_deg", "mechanical_tilt_deg", "tilt_deg"]
"""The last is the beam's whole downtilt, which stands in for the other two."""
RANGES: Mapping[str, tuple[float, float, str]] = {
    "longitude": (-180, 180, "degrees; call metres x_m and y_m"),
    "latitude": (-90, 90, "degrees; call metres x_m and y_m"),
    "x_m": (-1e8, 1e8, "metres"),
    "y_m": (-1e8, 1e8, "metres"),
    "height_m": (0, 700, "metres above the ground"),
    "azimuth_deg": (-360, 360, "degrees clockwise from north"),
    "electrical_tilt_deg": (-30, 45, "degrees downwards"),
    "mechanical_tilt_deg": (-45, 90, "degrees downwards"),
    "tilt_deg": (-45, 90, "degrees downwards"),
    "frequency_mhz": (30, 100_000, "MHz"),
    "power_dbm": (-60, 60, "dBm in one subcarrier"),
}


def read_cell_table(paths: Sequence[Path], options: InputOptions) -> pd.DataFrame:
    """`cell`, `site`, `antenna`, `POSITIONS`, `ANTENNA`, `TILTS`, `simulated` and `where`."""
    needs = ("cell", *POSITION, *CELL_NEEDS, "|".join([*TILTS, "antenna"]))
    return _table(paths, options, needs, Columns.cells, ["height_m", "frequency_mhz", "power_dbm"])


def read_candidates(paths: Sequence[Path], options: InputOptions) -> pd.DataFrame:
    """As a cell table, with a row for each site and its name under `cell`."""

    def names(columns: Columns) -> pd.Series:
        return columns.sites().fillna(columns.ids("name")).fillna(columns.cells())

    return _table(
        paths, options, ("site|site_name|name|cell", *POSITION, "height_m"), names, ["height_m"]
    )


def _table(
    paths: Sequence[Path],
    options: InputOptions,
    needs: Sequence[str],
    names: Callable[[Columns], pd.Series],
    filled: Sequence[str],
) -> pd.DataFrame:
    def rows(columns: Columns) -> pd.DataFrame:
        found = read_antennas([columns]).set_index("line")
        found = found.rename(columns=dict(zip(at_site(POSITIONS), POSITIONS, strict=True)))
        found = found.reindex(columns=[*POSITIONS, *ANTENNA]).assign(cell=names(columns))
        found[ANTENNA] = found[ANTENNA].astype(float).round(3)
        found["tilt_deg"] = columns.numbers(["tilt_deg"]).get("tilt_deg", np.nan)
        where = [location(columns.table.path, columns.table.sheet, line) for line in found.index]
        return found.assign(site=columns.sites(), antenna=columns.ids("antenna"), where=where)

    table = stacked([one for path in paths for one in tables_with(path, options, *needs)], rows)
    if table.empty:
        raise InputError(paths[0], "the table has no rows", "Export it again.")
    return _checked(table.drop_duplicates(table.columns.drop(["where", "sheet", "line"])), filled)


def typed_row(given: Mapping[str, Any], params: CoverageParams) -> pd.DataFrame:
    """One antenna from the command line, as a table. An MSI file brings its own tilt."""
    names = {"x": "x_m", "y": "y_m", "height": "height_m", "azimuth": "azimuth_deg"}
    numbers = {names.get(name, name): given.get(name) for name in [*DEGREES, *names]}
    site, tilt_deg = params.new_site, given.get("tilt")
    numbers |= {
        "tilt_deg": site.tilt_deg if tilt_deg is None and not params.antennas.file else tilt_deg,
        **site.model_dump(include={"frequency_mhz", "power_dbm"}),
    }
    row = pd.DataFrame([numbers], dtype=float).reindex(columns=[*POSITIONS, *ANTENNA, "tilt_deg"])
    row = row.assign(cell="antenna", site=None, antenna=None, where="the command line")
    return _checked(row, ["height_m"])


def _checked(table: pd.DataFrame, filled: Sequence[str]) -> pd.DataFrame:
    placed = table[DEGREES].notna().all(axis=1) | table[METRES].notna().all(axis=1)
    refuse(table, table["cell"].isna(), "this row has no name", "Give it one.")
    refuse(table, ~placed, "{cell} has no position", "Give it one, or delete the row.")
    for name in filled:
        refuse(table, table[name].isna(), f"{{cell}} has no {name}", "Fill it in.")
    for name, (low, high, unit) in RANGES.items():
        cause = f"the {name} of {{cell}} is not a number from {low:g} to {high:g}"
        refuse(table, (table[name] < low) | (table[name] > high), cause, f"Give it in {unit}.")
    again = "{cell} is listed again, with other values"
    refuse(table, table["cell"].duplicated(), again, "Keep the current row only.")
    return table.reset_index(drop=True)


def refuse(table: pd.DataFrame, bad: pd.Series, cause: str, fix: str) -> None:
    """Stops at the first bad row. `cause` may name its columns in braces."""
    if bad.any():
        first, others = table[bad].iloc[0], bad.sum() - 1
        more = f" ({others:,} more rows are like it)" if others else ""
        raise InputError(first["where"], cause.format_map(first) + more, fix)


def on_grid(table: pd.DataFrame, grid: Grid, where: str | Path) -> pd.DataFrame:
    """With `row`, `column` and `north_deg`. Degrees come first where the map is on the earth."""
    longitude, latitude, x_m, y_m = table.reindex(columns=POSITIONS).to_numpy(float).T
    by_degrees = ~np.isnan(longitude + latitude)
    north_deg: Floats = np.zeros(len(table))
    if grid.crs:
        here, north = (np.array(grid.from_degrees(longitude, latitude + up)) for up in (0, 1e-4))
        x_m, y_m = np.where(by_degrees, here, [x_m, y_m])
        with np.errstate(invalid="ignore"):
            north_deg = np.nan_to_num(bearing_deg(*(north - here))).round(2)
    elif (by_degrees & np.isnan(x_m)).any():
        raise InputError(
            where,
            "positions are in degrees, but the map has no coordinate system",
            "Assign the map one, or give x_m and y_m in the map's own metres.",
        )
    row, column = grid.pixels(x_m, y_m)
    return table.assign(row=row, column=column, north_deg=north_deg)
