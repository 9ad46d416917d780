"""The surrogate's data set: 161 × 161 tiles around masts, labelled by the field model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from rasterio.windows import Window

from ranflow.arrays import Arrays, Bools, Floats
from ranflow.coverage.field import Cell, Mast, covered_at_every_aim, trace
from ranflow.coverage.heights import HeightMap, Heights
from ranflow.coverage.network import Network
from ranflow.coverage.params import TILE_PIXEL_M, CoverageParams
from ranflow.coverage.siting import sector_pattern
from ranflow.readers.grids import around

REACH = 80
SIDE = 2 * REACH + 1
TOWN_SIDE, TILES_IN_TOWN = 320, 20
MAST_M, ABOVE_ROOF_M = (10, 40), (3, 12)
# Of a town's 2.6 km², so from none to about 3 a km².
MOST_EXISTING_SITES = 8


@dataclass(frozen=True)
class Tile:
    heights: Heights
    existing: Bools
    """Covered already."""
    height_m: float
    """Of the antenna above the ground in the middle."""


@dataclass(frozen=True)
class Tiles:
    """Tiles overlap, so a set holds its town once, and where each tile's mast stands in it."""

    heights: Heights
    existing: Bools
    masts: Floats
    """[tile, (row, column, height)]"""
    gain: Floats
    """[tile, azimuth]: the share of the tile that the antenna newly covers."""

    def __len__(self) -> int:
        return len(self.masts)

    def __getitem__(self, number: int) -> Tile:
        row, column, height_m = self.masts[number]
        square = around(int(row), int(column), margin=REACH)
        return Tile(self.heights.within(square), self.existing[square.toslices()], float(height_m))

    @classmethod
    def drawn(
        cls, town: Heights, count: int, params: CoverageParams, rng: np.random.Generator
    ) -> Self:
        """At random masts, beside a random existing network. No tile holds an unknown height."""
        heights = HeightMap.of_arrays(town.terrain_m, town.buildings_m, TILE_PIXEL_M)
        antenna = learned_antenna(params)
        sites = _masts(town, int(rng.integers(MOST_EXISTING_SITES + 1)), 0, rng)
        cells = [
            replace(
                antenna, mast=Mast(int(row), int(column), height_m), azimuth_deg=first_deg + turn
            )
            for (row, column, height_m), first_deg in zip(
                sites, rng.uniform(0, 120, len(sites)), strict=True
            )
            for turn in (0, 120, 240)
        ]
        model = params.propagation.model_copy(update={"reach_m": 2 * REACH * TILE_PIXEL_M})
        levels_dbm = (
            Network(heights, cells, model, params.service).layers(heights.grid.whole).rsrp_dbm
        )
        existing, masts = levels_dbm >= params.service.covered_dbm, _masts(town, count, REACH, rng)
        blank = cls(town, existing, masts, np.zeros(0))
        whole = [
            n for n in range(len(masts)) if np.isfinite(sum(vars(blank[n].heights).values())).all()
        ]
        gain = [true_gain(blank[n], antenna, params)[0] for n in whole]
        return cls(town, existing, masts[whole], np.array(gain, np.float32))

    def to_arrays(self) -> Arrays:
        return {
            **vars(self.heights),
            "existing": self.existing,
            "masts": self.masts,
            "gain": self.gain,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        heights = Heights(arrays["terrain_m"], arrays["buildings_m"])
        return cls(heights, arrays["existing"], arrays["masts"], arrays["gain"])


def tiles_of_map(heights: HeightMap, towns: int, params: CoverageParams, seed: int) -> list[Tiles]:
    """From squares of a town's size, in the map's largest part. Less than a tile gives none."""
    first, last = np.reshape(heights.largest_part.toranges(), (2, 2)).T[:, ::-1]
    size, rng = np.minimum(last - first, TOWN_SIDE), np.random.default_rng(seed)
    corners = rng.integers(first, last - size + 1, (towns * (size.min() >= SIDE), 2))
    windows = [Window(*corner.tolist(), *size.tolist()) for corner in corners]
    return [Tiles.drawn(heights.read(window), TILES_IN_TOWN, params, rng) for window in windows]


def learned_antenna(params: CoverageParams) -> Cell:
    site, pattern = params.new_site, sector_pattern(params.antennas)
    frequency_mhz, power_dbm = site.carrier().values()
    return Cell("", Mast(0, 0, 0), pattern, frequency_mhz, power_dbm, 0, site.tilt_deg)


def true_gain(tile: Tile, antenna: Cell, params: CoverageParams) -> Floats:
    """[1, azimuth], by the field model."""
    model, mast = params.propagation, Mast(REACH, REACH, tile.height_m)
    paths, tilts_deg = trace(model, tile.heights, TILE_PIXEL_M, mast), np.array([antenna.tilt_deg])
    level_dbm = params.service.covered_dbm
    return (
        covered_at_every_aim(model, antenna, paths, level_dbm, ~tile.existing, tilts_deg) / SIDE**2
    )


def _masts(town: Heights, count: int, margin: int, rng: np.random.Generator) -> Floats:
    row, column = (rng.integers(margin, side - margin, count) for side in town.terrain_m.shape)
    roof_m = town.buildings_m[row, column] + 0 * town.terrain_m[row, column]
    height_m = np.maximum(rng.uniform(*MAST_M, count), roof_m + rng.uniform(*ABOVE_ROOF_M, count))
    return np.column_stack([row, column, height_m.round(1)])[~np.isnan(roof_m)]
