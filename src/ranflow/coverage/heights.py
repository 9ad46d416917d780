"""Terrain and buildings on one grid, held a few blocks at a time. An unknown height is NaN."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any, Self

import numpy as np
import shapely
from rasterio.windows import Window

from ranflow.arrays import Bools, Floats, Ints
from ranflow.readers.grids import Grid, blocks, overlap, part

BLOCKS_HELD = 96
# Threads that trace neighbouring masts would each read the same block.
_READING = Lock()


@dataclass(frozen=True)
class Heights:
    terrain_m: Floats
    """Above sea level."""
    buildings_m: Floats
    """Above the ground."""

    def within(self, window: Window) -> Self:
        return type(self)(self.terrain_m[window.toslices()], self.buildings_m[window.toslices()])


def outline_of(window: Window) -> shapely.Polygon:
    (top, bottom), (left, right) = window.toranges()
    return shapely.box(left, top, right, bottom)


def window_over(outline: shapely.Geometry) -> Window:
    left, top, right, bottom = map(int, outline.bounds)
    return Window(left, top, right - left, bottom - top)


@dataclass(frozen=True, eq=False)
class HeightMap:
    grid: Grid
    source: Callable[[Window], Heights]
    """Of a window inside the grid."""
    extent: shapely.Geometry
    """The parts of the grid that the files cover, in columns and rows. Towns may lie apart."""
    simulated: bool = False
    notes: Sequence[str] = ()
    """What was assumed."""

    @classmethod
    def of_arrays(cls, terrain_m: Floats, buildings_m: Floats, pixel_m: float = 5) -> Self:
        """In local metres from the south-west corner, with row 0 in the north."""
        rows, columns = terrain_m.shape
        grid = Grid(None, 0, rows * pixel_m, pixel_m, rows, columns)
        return cls(grid, Heights(terrain_m, buildings_m).within, outline_of(grid.whole))

    def __reduce__(self) -> tuple[Any, ...]:
        """A job takes it without the blocks that it holds."""
        return type(self), tuple(getattr(self, one.name) for one in fields(self))

    @property
    def largest_part(self) -> Window:
        return window_over(max(shapely.get_parts(self.extent), key=shapely.area))

    def has(self, row: Ints, column: Ints, margin: int = 0) -> Bools:
        """Whether these pixels are on the map, or within `margin` pixels of it."""
        extent = self.extent.buffer(margin, join_style="mitre") if margin else self.extent
        shapely.prepare(extent)
        return shapely.contains_xy(extent, column + 0.5, row + 0.5)

    def mask(self, window: Window) -> Bools:
        """`has`, for every pixel of a window."""
        if self.extent.covers(outline_of(window)):
            return np.ones((window.height, window.width), bool)
        return self.has(*np.mgrid[window.toslices()])

    def read(self, window: Window, only: Window | None = None) -> Heights:
        """What lies off the map, or outside `only`, is unknown."""
        terrain_m, buildings_m = np.full((2, window.height, window.width), np.nan, np.float32)
        if wanted := overlap(only or window, self.grid.whole):
            for block in blocks(wanted):
                with _READING:
                    heights, piece = self._block(block), block.intersection(wanted)
                terrain_m[part(piece, window)] = heights.terrain_m[part(piece, block)]
                buildings_m[part(piece, window)] = heights.buildings_m[part(piece, block)]
        return Heights(terrain_m, buildings_m)

    @cached_property
    def _block(self) -> Callable[[Window], Heights]:
        grid, source = self.grid, self.source
        return lru_cache(BLOCKS_HELD)(lambda block: source(block.intersection(grid.whole)))
