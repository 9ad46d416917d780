"""Where service is wanted, as weighted pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import shapely
from rasterio.features import rasterize
from rasterio.windows import Window

from ranflow.arrays import Floats, Ints
from ranflow.coverage.network import Network
from ranflow.errors import InputError
from ranflow.readers.grids import Grid, by_block, overlap, within
from ranflow.readers.rasters import Raster

MOST_POINTS = 2_000_000


@dataclass(frozen=True)
class Demand:
    row: Ints
    column: Ints
    weights: Floats

    def __len__(self) -> int:
        return len(self.row)

    def take(self, index: object) -> Self:
        return type(self)(*(values[index] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Demand"]) -> Self:
        empty = Demand(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
        columns = zip(*(vars(one).values() for one in [empty, *parts]), strict=True)
        return cls(*map(np.concatenate, columns))

    @classmethod
    def of_reach(cls, network: Network) -> Self:
        """The area that the cells reach on the map, which is all that the model can speak of."""
        blocks = network.blocks()
        pixels = sum(block.width * block.height for block in blocks)
        return cls.joined([cls.of_area(block, pixels) for block in blocks]).reached_by(network)

    @classmethod
    def of_area(cls, window: Window, pixels: int = 0) -> Self:
        """Every pixel, or in a large area a random one of each square, weighing as many.

        The window may be one part of an area of `pixels`.
        """
        side = int(np.ceil(np.sqrt((pixels or window.width * window.height) / MOST_POINTS)))
        corners = np.mgrid[
            tuple(slice(start, stop, side) for start, stop in window.toranges())
        ].reshape(2, -1)
        row, column = corners + np.random.default_rng(corners[:, 0]).integers(
            side, size=corners.shape
        )
        return cls(row, column, np.full(len(row), side**2, float)).take(within(window, row, column))

    @classmethod
    def of_samples(cls, row: Ints, column: Ints) -> Self:
        numbers, counts = np.unique(row.astype(np.int64) << 32 | column, return_counts=True)
        return cls(*np.divmod(numbers, 2**32), counts.astype(float))

    @classmethod
    def of_place(cls, outline: shapely.Geometry, grid: Grid) -> Self:
        """The pixels of an outline in degrees, weighing 1 in all."""
        if grid.crs is None:
            cause = "it has no coordinate system, so places cannot be put on it"
            raise InputError("the map", cause, "Assign it one.")
        outline = shapely.transform(outline, grid.from_degrees, interleaved=False)
        if not (window := overlap(grid.window_of(outline.bounds, grid.crs), grid.whole)):
            return cls.joined([])
        shape, corner = (window.height, window.width), grid.transform(window)
        row, column = np.nonzero(rasterize([outline], shape, transform=corner, all_touched=True))
        return cls(row + window.row_off, column + window.col_off, np.ones(len(row)) / len(row))

    def weighted_by(self, paths: Sequence[Path], grid: Grid) -> Self:
        """In proportion to the rasters' values, such as traffic or people in each pixel."""
        rasters, weights = [Raster.open(path) for path in paths], np.zeros(len(self))
        for block, here in by_block(self.row, self.column):
            there = self.row[here] - block.row_off, self.column[here] - block.col_off
            for raster in rasters:
                values = raster.read(grid, block, smooth=False)[there]
                weights[here] = np.fmax(weights[here], values)
        return type(self)(self.row, self.column, weights).take(weights > 0)

    def reached_by(self, network: Network) -> Self:
        reached = np.zeros(len(self), bool)
        for block, here in by_block(self.row, self.column):
            there = self.row[here] - block.row_off, self.column[here] - block.col_off
            reached[here] = network.reached(block)[there]
        return self.take(reached)

    def sampled(self, count: int, seed: int) -> Self:
        """About `count` pixels that weigh as all do, spread evenly along the rows."""
        if len(self) <= count:
            return self
        ends = np.cumsum(self.weights)
        draws = (np.arange(count) + np.random.default_rng(seed).random(count)) * ends[-1] / count
        index, times = np.unique(np.searchsorted(ends[:-1], draws), return_counts=True)
        return type(self)(self.row[index], self.column[index], times * ends[-1] / count)
