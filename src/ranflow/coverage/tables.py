"""The user's cells and candidate sites as tables, their checks, and their places on the grid."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.coverage.params import CoverageParams
from ranflow.errors import InputError
from ranflow.radio.geometry import bearing_deg
from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.grids import Grid
from ranflow.readers.measurements import (
    ANTENNA,
    DEGREES,
    METRES,
    TILT_PARTS,
    at_site,
    read_antennas,
)
from ranflow.readers.options import InputOptions
from ranflow.readers.records import stacked
from ranflow.readers.sources import location

POSITION = ("longitude|easting|site_longitude|site_x_m", "latitude|northing|site_latitude|site_y_m")
POSITIONS = [*DEGREES, *METRES]
CELL_NEEDS = ("height_m", "azimuth_deg", "frequency_mhz", "power_dbm")
NAMES_SHOWN = 5
TILTS = [*TILT_PARTS, "tilt_deg"]
"""The last is the beam's whole downtilt, which stands in for the other two."""
RANGES: Mapping[str, tuple[float, float, str]] = {
    "longitude": (-180, 180, "degrees; call metres x_m and y_m"),
    "latitude": (-90, 90, "degrees; call metres x_m and y_m"),
    "x_m": (-1e8, 1e8, "metres"),
    "y_m": (-1e8, 1e8, "metres"),
    "height_m": (0, 700, "metres above the ground"),
    "azimuth_deg": (-360, 360, "degrees clockwise from north"),
    "tilt_deg": (-45, 90, "degrees downwards"),
    "electrical_tilt_deg": (-30, 45, "degrees downwards"),
    "mechanical_tilt_deg": (-45, 90, "degrees downwards"),
    "frequency_mhz": (30, 100_000, "MHz"),
    "power_dbm": (-60, 60, "dBm in one subcarrier"),
}


def read_cell_table(paths: Sequence[Path], options: InputOptions) -> pd.DataFrame:
    """`cell`, `site`, `antenna`, `POSITIONS`, `ANTENNA`, `TILTS`, `simulated` and its origin."""
    needs = ("cell", *POSITION, *CELL_NEEDS, "|".join([*TILTS, "antenna"]))
    return _table(paths, options, needs, Columns.cells)


def read_candidates(paths: Sequence[Path], options: InputOptions) -> pd.DataFrame:
    """As a cell table, with a row for each site and its name under `cell`."""

    def names(columns: Columns) -> pd.Series:
        return columns.sites().fillna(columns.ids("name")).fillna(columns.cells())

    return _table(paths, options, ("site|site_name|name|cell", *POSITION, "height_m"), names)


def _table(
    paths: Sequence[Path],
    options: InputOptions,
    needs: Sequence[str],
    names: Callable[[Columns], pd.Series],
) -> pd.DataFrame:
    def rows(columns: Columns) -> pd.DataFrame:
        found = read_antennas([columns]).set_index("line")
        found = found.rename(columns=dict(zip(at_site(POSITIONS), POSITIONS, strict=True)))
        found = found.reindex(columns=[*POSITIONS, *ANTENNA]).assign(cell=names(columns))
        found[ANTENNA] = found[ANTENNA].astype(float).round(3)
        found["tilt_deg"] = columns.numbers(["tilt_deg"]).get("tilt_deg", np.nan)
        return found.assign(
            site=columns.sites(), antenna=columns.ids("antenna"), file=columns.table.path.as_posix()
        )

    table = stacked([one for path in paths for one in tables_with(path, options, *needs)], rows)
    if table.empty:
        raise InputError(paths[0], "the table has no rows", "Export it again.")
    return table.drop_duplicates(table.columns.drop(["file", "sheet", "line"]), ignore_index=True)


def typed_row(given: Mapping[str, Any], params: CoverageParams) -> pd.DataFrame:
    """One antenna from the command line, as a table. An MSI file brings its own tilt."""
    names = {"x": "x_m", "y": "y_m", "height": "height_m", "azimuth": "azimuth_deg"}
    numbers = {names.get(name, name): given.get(name) for name in [*DEGREES, *names]}
    site, tilt_deg = params.new_site, given.get("tilt")
    numbers |= {
        "tilt_deg": site.tilt_deg if tilt_deg is None and not params.antennas.file else tilt_deg,
        **site.carrier(),
    }
    row = pd.DataFrame([numbers], dtype=float).reindex(columns=[*POSITIONS, *ANTENNA, "tilt_deg"])
    row = row.assign(cell="antenna", site=None, antenna=None)
    return row.assign(file="the command line", sheet="", line=0)


def has_position(table: pd.DataFrame) -> pd.Series:
    return table[DEGREES].notna().all(axis=1) | table[METRES].notna().all(axis=1)


def check_rows(table: pd.DataFrame, filled: Sequence[str]) -> None:
    refuse(table, table["cell"].isna(), "this row has no name", "Give it one.")
    refuse(table, ~has_position(table), "{cell} has no position", "Give it one, or delete the row.")
    for name in filled:
        refuse(table, table[name].isna(), f"{{cell}} has no {name}", "Fill it in.")
    for name, (low, high, unit) in RANGES.items():
        cause = f"the {name} of {{cell}} is not a number from {low:g} to {high:g}"
        refuse(table, (table[name] < low) | (table[name] > high), cause, f"Give it in {unit}.")
    again = "{cell} is listed again, with other values"
    refuse(table, table["cell"].duplicated(), again, "Keep the current row only.")


def refuse(table: pd.DataFrame, bad: pd.Series, cause: str, fix: str) -> None:
    """Stops at the first bad row. `cause` may name its columns in braces."""
    if bad.any():
        first, others = table[bad].iloc[0], bad.sum() - 1
        more = f" ({others:,} more rows are like it)" if others else ""
        where = location(first["file"], first["sheet"], first["line"])
        raise InputError(where, cause.format_map(first) + more, fix)


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMES_SHOWN]) + ", …" * (len(names) > NAMES_SHOWN)


def pixels_of(table: pd.DataFrame, grid: Grid, where: str | Path) -> tuple[Ints, Ints]:
    """Each position's row and column. Degrees come first where the map is on the earth."""
    longitude, latitude, x_m, y_m = table.reindex(columns=POSITIONS).to_numpy(float).T
    by_degrees = ~np.isnan(longitude + latitude)
    if grid.crs:
        x_m, y_m = np.where(by_degrees, grid.from_degrees(longitude, latitude), [x_m, y_m])
    elif (by_degrees & np.isnan(x_m)).any():
        raise InputError(
            where,
            "positions are in degrees, but the map has no coordinate system",
            "Assign the map one, or give x_m and y_m in the map's own metres.",
        )
    return grid.pixels(x_m, y_m)


def north_deg(table: pd.DataFrame, grid: Grid) -> Floats:
    """The bearing of true north on the grid, or 0 for a position in the map's own metres."""
    if not grid.crs:
        return np.zeros(len(table))
    longitude, latitude = table[DEGREES].to_numpy(float).T
    here, north = (np.array(grid.from_degrees(longitude, latitude + up)) for up in (0, 1e-4))
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(bearing_deg(*(north - here))).round(2)
