"""Rows of a cell table as cells on the map, each with its antenna."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.coverage.field import Cell, Mast
from ranflow.coverage.heights import HeightMap
from ranflow.coverage.params import Antennas, NewSite
from ranflow.coverage.tables import TILTS, check_rows, north_deg, pixels_of, refuse, some_of
from ranflow.errors import InputError
from ranflow.radio.patterns import Pattern
from ranflow.readers.antennas import read_antenna
from ranflow.readers.grids import around, by_block
from ranflow.readers.measurements import TILT_PARTS

ABOVE_ROOF_M, LEAST_HEIGHT_M = 2.0, 1.0
# 5 W in one subcarrier is 6 kW over 20 MHz.
LIKELY_POWER_DBM = 37


def sector_pattern(settings: Antennas) -> Pattern:
    widths_deg = settings.horizontal_width_deg, settings.vertical_width_deg
    return Pattern.sector(settings.gain_dbi, *widths_deg)


def read_pattern(path: Path) -> Pattern:
    file = read_antenna(path)
    return Pattern.measured(file.gain_dbi, tuple(file.horizontal), tuple(file.vertical))


@dataclass(frozen=True)
class Siting:
    heights: HeightMap
    settings: Antennas
    antenna_files: Sequence[Path] = ()

    def cells(self, table: pd.DataFrame) -> tuple[list[Cell], list[str]]:
        """Those on the map, and notes. A national table's other rows need not even be right."""
        rows = self.located(table)
        off = rows["roof_m"].isna()
        check_rows(rows if off.all() else rows[~off], ["height_m", "frequency_mhz", "power_dbm"])
        if off.all():
            self._refuse_off_map(rows, off)
        notes = _note(rows, off, "off the map or on an unknown height, and left out")
        rows = rows[~off]
        if (grounded := rows["height_m"] <= LEAST_HEIGHT_M).all():
            self._refuse_grounded(rows)
        notes += _note(
            rows, grounded, f"{LEAST_HEIGHT_M:g} m high or less, so unknown, and left out"
        )
        rows, more = self._clear_of_roofs(rows[~grounded])
        untilted = rows[TILTS].isna().all(axis=1) & rows["azimuth_deg"].notna()
        unfiled = rows["antenna"].map(self._file).isna()
        refuse(
            rows, untilted & unfiled & (not self.settings.file), "{cell} has no tilt", "Fill it in."
        )
        notes += _note(rows, rows["azimuth_deg"].isna(), "without an azimuth, so omnidirectional")
        loud = f"over {LIKELY_POWER_DBM} dBm, which is a whole carrier's power, not a subcarrier's"
        notes += _note(rows, rows["power_dbm"] > LIKELY_POWER_DBM, loud)
        for name, other in permutations(TILT_PARTS):
            half = rows[name].isna() & rows[other].notna() & unfiled
            notes += _note(rows, half, f"without {name}, which is taken as 0")
        cells = self._cells(rows)
        upwards = pd.Series([cell.tilt_deg < 0 for cell in cells], rows.index)
        notes += _note(rows, upwards, "given a negative tilt, so point upwards")
        return cells, notes + more + self._unfiled(rows)

    def candidates(
        self, table: pd.DataFrame, defaults: NewSite, network: Sequence[Cell]
    ) -> tuple[list[Cell], list[str]]:
        """One cell for each site, pointing north."""
        check_rows(table, ["height_m"])
        rows = self.located(table)
        self._refuse_off_map(rows, rows["roof_m"].isna())
        self._refuse_grounded(rows)
        rows, notes = self._clear_of_roofs(rows)
        carrier = defaults.carrier([(cell.frequency_mhz, cell.power_dbm) for cell in network])
        for (name, value), unit in zip(carrier.items(), ("MHz", "dBm"), strict=True):
            notes += _note(rows, rows[name].isna(), f"given {value:g} {unit}")
        cells = self._cells(rows.fillna(carrier).assign(site=rows["cell"], azimuth_deg=0.0))
        cells = [replace(cell, tilt_deg=defaults.tilt_deg) for cell in cells]
        return cells, notes + self._unfiled(rows)

    def located(self, table: pd.DataFrame) -> pd.DataFrame:
        """With `row`, `column`, `north_deg`, and `roof_m`, which is blank off the map."""
        if "roof_m" in table:
            return table
        grid, roof_m = self.heights.grid, np.full(len(table), np.nan)
        row, column = pixels_of(table, grid, table["file"].iloc[0])
        on_map = np.flatnonzero(self.heights.has(row, column))
        for _, some in by_block(row[on_map], column[on_map]):
            rows, columns = row[on_map[some]], column[on_map[some]]
            heights = self.heights.read(around(rows, columns))
            at = rows - rows.min(), columns - columns.min()
            roof_m[on_map[some]] = heights.buildings_m[at] + 0 * heights.terrain_m[at]
        return table.assign(row=row, column=column, north_deg=north_deg(table, grid), roof_m=roof_m)

    def _refuse_off_map(self, rows: pd.DataFrame, off: pd.Series) -> None:
        grid = self.heights.grid
        outside = off & ~self.heights.has(*rows[["row", "column"]].to_numpy().T)
        west, south, east, north = grid.bounds(grid.whole)
        spans = f"x {west:.0f} to {east:.0f} and y {south:.0f} to {north:.0f}"
        cause = f"{{cell}} is off the map, which spans {spans} in {_system(grid.crs)}"
        like_degrees = (rows["x_m"].abs() <= 180) & (rows["y_m"].abs() <= 90)
        fix = "These look like degrees taken for metres: call them longitude and latitude."
        refuse(rows, outside & like_degrees, cause, fix)
        refuse(rows, outside, cause, "Check the position, and that longitude comes first.")
        fix = "Fill the hole, or set coverage.maps.unknown_building_m or fill_terrain_m."
        refuse(rows, off, "the map has no height (nodata) where {cell} stands", fix)

    def _refuse_grounded(self, rows: pd.DataFrame) -> None:
        cause, fix = "{cell} is {height_m:g} m high", "Give its height above the ground, in metres."
        refuse(rows, rows["height_m"] <= LEAST_HEIGHT_M, cause, fix)

    def _clear_of_roofs(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        inside = rows["height_m"] < rows["roof_m"].round(2)
        if self.settings.inside_building == "stop":
            refuse(
                rows,
                inside,
                "{cell}, {height_m:g} m above the ground, is inside a building {roof_m:.1f} m high",
                "Give its height above the ground, move it, or lift such antennas to the roof: "
                "coverage.antennas.inside_building: roof, or --inside-building roof.",
            )
        lifted = rows.assign(height_m=rows["height_m"].mask(inside, rows["roof_m"] + ABOVE_ROOF_M))
        return lifted, _note(
            rows, inside, f"inside a building, and lifted {ABOVE_ROOF_M:g} m over it"
        )

    def _cells(self, rows: pd.DataFrame) -> list[Cell]:
        if self.antenna_files:
            missing = rows["antenna"].notna() & rows["antenna"].map(self._file).isna()
            fix = "Add the file, or leave the name blank for the default pattern."
            refuse(rows, missing, "no antenna file is called {antenna}", fix)
        cells, omni_of = [], cache(Pattern.omnidirectional)
        for row in rows.fillna({"site": "", **dict.fromkeys(TILT_PARTS, 0.0)}).itertuples():
            pattern = self._pattern(self._file(row.antenna))
            pattern = omni_of(pattern) if np.isnan(row.azimuth_deg) else pattern
            # A file's pattern has its electrical tilt in it, which tables often leave at 0.
            tilt_deg = (row.electrical_tilt_deg or pattern.tilt_deg) + row.mechanical_tilt_deg
            tilt_deg = tilt_deg if np.isnan(row.tilt_deg) else row.tilt_deg
            mast = Mast(row.row, row.column, row.height_m, row.north_deg)
            aim = float(np.nan_to_num(row.azimuth_deg)) % 360, tilt_deg
            cells.append(
                Cell(row.cell, mast, pattern, row.frequency_mhz, row.power_dbm, *aim, row.site)
            )
        return cells

    def _unfiled(self, rows: pd.DataFrame) -> list[str]:
        named = rows["antenna"].notna() & (not self.antenna_files)
        return _note(rows, named, "given the default pattern, as there are no antenna files")

    def _file(self, name: object) -> Path | None:
        return self._files.get(name.casefold()) if isinstance(name, str) else None

    @cached_property
    def _files(self) -> dict[str, Path]:
        return {
            name.casefold(): path for path in self.antenna_files for name in (path.stem, path.name)
        }

    def _pattern(self, path: Path | None) -> Pattern:
        if path is None and (name := self.settings.file) and not (path := self._file(name)):
            raise InputError(name, "there is no such antenna file", "Check coverage.antennas.file.")
        if path not in self._patterns:
            self._patterns[path] = read_pattern(path) if path else sector_pattern(self.settings)
        return self._patterns[path]

    @cached_property
    def _patterns(self) -> dict[Path | None, Pattern]:
        return {}


def _system(crs: str | None) -> str:
    return "local metres" if crs is None else crs if crs.startswith("EPSG") else "its own system"


def _note(rows: pd.DataFrame, chosen: pd.Series, what: str) -> list[str]:
    names = list(rows.loc[chosen, "cell"].fillna("one with no name"))
    return (
        [f"{len(names):,} of {len(rows):,} antennas are {what}: {some_of(names)}"] if names else []
    )
