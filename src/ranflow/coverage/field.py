"""The field model: what a cell's signal is at each pixel around its mast."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from rasterio.windows import Window

from ranflow.arrays import Bools, Floats, Ints
from ranflow.coverage.heights import HeightMap, Heights
from ranflow.coverage.params import Propagation
from ranflow.pipeline.fingerprints import digest
from ranflow.radio.geometry import bearing_deg, depression_deg
from ranflow.radio.path_loss import FORMULAS, free_space_loss_db
from ranflow.radio.patterns import Pattern, steps
from ranflow.radio.sweep import edge_loss_db, sweep_edges
from ranflow.readers.grids import around, within

LEAST_DISTANCE_M = 10.0
# Where `slope_db` adds nothing.
PIVOT_M = 100.0
# Pixels of sweeps that are kept: 400 MB.
EDGES_HELD = 10**8


@dataclass(frozen=True)
class Mast:
    """It stands in the middle of its pixel."""

    row: int
    column: int
    height_m: float
    """Above the ground."""
    north_deg: float = 0.0
    """The bearing of true north on the grid."""

    def window(self, reach: int) -> Window:
        return around(self.row, self.column, margin=reach)


@dataclass(frozen=True)
class Cell:
    name: str
    mast: Mast
    pattern: Pattern
    frequency_mhz: float
    power_dbm: float
    """Of the reference signal in one subcarrier, before the antenna's gain."""
    azimuth_deg: float
    tilt_deg: float
    site: str = ""

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides its signal."""
        settings = self.frequency_mhz, self.power_dbm, self.azimuth_deg, self.tilt_deg
        numbers = np.array([*vars(self.mast).values(), *settings], float)
        return digest(numbers.tobytes(), self.pattern.fingerprint)


@dataclass(frozen=True)
class Paths:
    """From one mast to some pixels. Nothing here depends on frequency or aim."""

    mast: Mast
    distance_m: Floats
    drop_m: Floats
    bearing: Ints
    """From true north, in a pattern's steps."""
    depression: Ints
    edges: Floats
    """As `sweep_edges` gives them: NaN where the path crosses an unknown height."""
    indoors: Bools


def reach_pixels(model: Propagation, heights: HeightMap) -> int:
    return round(model.reach_m / heights.grid.pixel_m)


def trace(model: Propagation, tile: Heights, pixel_m: float, mast: Mast, where: Any = ...) -> Paths:
    """To the pixels at the index `where`, in a square tile with the mast in the middle."""
    return _paths(model, tile, pixel_m, mast, where, _edges(model, tile, pixel_m, mast, where))


def trace_square(model: Propagation, heights: HeightMap, mast: Mast, where: Any) -> Paths:
    """To many pixels of the mast's square. Its sweep is kept for other blocks, and other plans."""
    tile = heights.read(mast.window(reach_pixels(model, heights)))
    edges = _sweeps(model, heights)(mast)[where]
    return _paths(model, tile, heights.grid.pixel_m, mast, where, edges)


def trace_points(
    model: Propagation, heights: HeightMap, mast: Mast, row: Ints, column: Ints
) -> tuple[Ints, Paths]:
    """Which of a few pixels are within reach, and the paths to them."""
    reach = reach_pixels(model, heights)
    near = np.flatnonzero(within(window := mast.window(reach), row, column))
    row, column = row[near], column[near]
    tile = heights.read(window, around(np.append(row, mast.row), np.append(column, mast.column)))
    where = row - window.row_off, column - window.col_off
    return near, trace(model, tile, heights.grid.pixel_m, mast, where)


@lru_cache(1)
def _sweeps(model: Propagation, heights: HeightMap) -> Callable[[Mast], Floats]:
    reach = reach_pixels(model, heights)

    @lru_cache(EDGES_HELD // (2 * reach + 1) ** 2)
    def swept(mast: Mast) -> Floats:
        return _edges(model, heights.read(mast.window(reach)), heights.grid.pixel_m, mast, ...)

    return swept


def _edges(model: Propagation, tile: Heights, pixel_m: float, mast: Mast, where: Any) -> Floats:
    surface_m, receiver_m = (
        tile.terrain_m + tile.buildings_m,
        tile.terrain_m + model.receiver_height_m,
    )
    bullington = model.diffraction == "bullington"
    return sweep_edges(
        surface_m, receiver_m, _antenna_m(tile, mast), float(pixel_m), bullington, where
    )


def _paths(
    model: Propagation, tile: Heights, pixel_m: float, mast: Mast, where: Any, edges: Floats
) -> Paths:
    distance_m, bearing = (one[where] for one in _polar(len(tile.terrain_m) // 2, pixel_m))
    drop_m = _antenna_m(tile, mast) - model.receiver_height_m - tile.terrain_m[where]
    depression = steps(depression_deg(distance_m, np.where(np.isnan(drop_m), 0, drop_m)))
    bearing, indoors = bearing - steps(mast.north_deg), tile.buildings_m[where] > 0
    return Paths(mast, distance_m, drop_m, bearing, depression, edges, indoors)


def _antenna_m(tile: Heights, mast: Mast) -> float:
    """Above sea level."""
    middle = len(tile.terrain_m) // 2
    return float(tile.terrain_m[middle, middle]) + mast.height_m


@lru_cache(2)
def _polar(reach: int, pixel_m: float) -> tuple[Floats, Ints]:
    south_m, east_m = pixel_m * np.mgrid[-reach : reach + 1, -reach : reach + 1]
    return np.hypot(east_m, south_m).astype(np.float32), steps(bearing_deg(east_m, -south_m))


def loss_terms(
    model: Propagation, paths: Paths, frequency_mhz: float
) -> tuple[Floats, dict[str, Any]]:
    """The formula's loss in dB, and what each of the model's numbers multiplies to add to it.

    TR 38.901's blocked formulas hold the diffraction already, so they serve only without it.
    """
    distance_m, blocked = np.maximum(paths.distance_m, LEAST_DISTANCE_M), paths.edges > 0
    if model.path_loss == "free_space":
        formula_db = free_space_loss_db(distance_m, frequency_mhz, paths.drop_m)
    else:
        clear = ~blocked if model.diffraction == "none" else True
        formula_db = FORMULAS[model.path_loss].loss_db(
            distance_m, frequency_mhz, paths.mast.height_m, model.receiver_height_m, clear
        )
    diffraction_db = 0 * paths.edges  # unknown stays unknown
    if model.diffraction != "none":
        bullington = model.diffraction == "bullington"
        diffraction_db = edge_loss_db(paths.edges, distance_m, frequency_mhz, bullington=bullington)
    return formula_db, {
        "offset_db": 1,
        "slope_db": np.log10(distance_m / PIVOT_M),
        "blocked_db": blocked,
        "indoor_db": paths.indoors,
        "diffraction_share": diffraction_db,
    }


def loss_db(model: Propagation, paths: Paths, frequency_mhz: float) -> Floats:
    formula_db, terms = loss_terms(model, paths, frequency_mhz)
    total_db = formula_db.astype(np.float32)
    for name, term in terms.items():
        if (number := getattr(model, name)) or name == "diffraction_share":  # it carries the NaNs
            total_db += np.float32(number) * term
    return total_db


@lru_cache(256)
def felt_pattern(pattern: Pattern, share: float) -> Pattern:
    return pattern.scaled(share)


def rsrp_dbm(model: Propagation, cell: Cell, paths: Paths, path_loss_db: Floats) -> Floats:
    pattern = felt_pattern(cell.pattern, model.pattern_share)
    off_db = pattern.attenuation_db(
        paths.bearing, paths.depression, cell.azimuth_deg, cell.tilt_deg
    )
    return cell.power_dbm + pattern.gain_dbi - path_loss_db - off_db


def covered_at_every_aim(
    model: Propagation,
    cell: Cell,
    paths: Paths,
    covered_dbm: float,
    weights: Floats | Bools,
    tilts_deg: Floats,
) -> Floats:
    """[tilt, azimuth]: the weight of the pixels that the cell would cover."""
    pattern = felt_pattern(cell.pattern, model.pattern_share)
    budget_db = cell.power_dbm + pattern.gain_dbi - covered_dbm
    margin_db = budget_db - loss_db(model, paths, cell.frequency_mhz)
    return pattern.covered_at_every_aim(
        paths.bearing, paths.depression, margin_db, weights.astype(np.float32), tilts_deg
    )
