"""Terrain and buildings on one grid, held a few blocks at a time. An unknown height is NaN."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from rasterio.windows import Window

from ranflow.arrays import Floats
from ranflow.readers.grids import Grid, blocks, overlap, part

BLOCKS_HELD = 96


@dataclass(frozen=True)
class Heights:
    terrain_m: Floats
    """Above sea level."""
    buildings_m: Floats
    """Above the ground."""


@dataclass(frozen=True)
class HeightMap:
    grid: Grid
    source: Callable[[Window], Heights]
    """Of a window inside the grid."""
    simulated: bool = False
    notes: Sequence[str] = ()
    """What was assumed."""

    @classmethod
    def of_arrays(cls, terrain_m: Floats, buildings_m: Floats, pixel_m: float = 5) -> Self:
        """In local metres from the south-west corner, with row 0 in the north."""
        rows, columns = terrain_m.shape
        return cls(
            Grid(None, 0, rows * pixel_m, pixel_m, rows, columns),
            lambda window: Heights(terrain_m[window.toslices()], buildings_m[window.toslices()]),
        )

    def read(self, window: Window, only: Window | None = None) -> Heights:
        """What lies off the map, or outside `only`, is unknown."""
        terrain_m, buildings_m = np.full((2, window.height, window.width), np.nan, np.float32)
        if wanted := overlap(only or window, self.grid.whole):
            for block in blocks(wanted):
                heights, piece = self._block(block), block.intersection(wanted)
                terrain_m[part(piece, window)] = heights.terrain_m[part(piece, block)]
                buildings_m[part(piece, window)] = heights.buildings_m[part(piece, block)]
        return Heights(terrain_m, buildings_m)

    @cached_property
    def _block(self) -> Callable[[Window], Heights]:
        grid, source = self.grid, self.source
        return lru_cache(BLOCKS_HELD)(lambda block: source(block.intersection(grid.whole)))
