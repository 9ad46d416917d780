"""Where service is wanted, as weighted pixels, and how well a network serves them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import shapely
from numba import float32, vectorize
from rasterio.features import rasterize
from rasterio.windows import Window

from ranflow.arrays import Floats, Ints
from ranflow.coverage.network import UNKNOWN, Network, linear
from ranflow.errors import InputError
from ranflow.readers.grids import Grid, blocks, overlap, within
from ranflow.readers.raster_windows import Raster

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
    def of_area(cls, window: Window) -> Self:
        """Every pixel, or in a large window a random one of each square, weighing as many."""
        side = int(np.ceil(np.sqrt(window.width * window.height / MOST_POINTS)))
        corners = np.mgrid[
            tuple(slice(start, stop, side) for start, stop in window.toranges())
        ].reshape(2, -1)
        row, column = corners + np.random.default_rng(0).integers(side, size=corners.shape)
        return cls(row, column, np.full(len(row), side**2, float)).take(within(window, row, column))

    @classmethod
    def of_points(cls, row: Ints, column: Ints, weights: Floats, window: Window) -> Self:
        kept = within(window, row, column) & (weights > 0)
        pixels, which = np.unique([row[kept], column[kept]], axis=1, return_inverse=True)
        return cls(pixels[0], pixels[1], np.bincount(which, weights[kept]).astype(float))

    @classmethod
    def of_rasters(cls, paths: Sequence[Path], grid: Grid, window: Window) -> Self:
        """In proportion to the rasters' values, such as traffic or people in each pixel."""
        area, rasters = cls.of_area(window), [Raster.open(path) for path in paths]
        weights = np.zeros(len(area))
        for block in blocks(window):
            here = within(block, area.row, area.column)
            there = area.row[here] - block.row_off, area.column[here] - block.col_off
            for raster in rasters:
                weights[here] = np.fmax(
                    weights[here], raster.read(grid, block, smooth=False)[there]
                )
        return cls(area.row, area.column, weights).take(weights > 0)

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

    def sampled(self, count: int, seed: int) -> Self:
        """About `count` pixels that weigh as all do, spread evenly along the rows."""
        if len(self) <= count:
            return self
        ends = np.cumsum(self.weights)
        draws = (np.arange(count) + np.random.default_rng(seed).random(count)) * ends[-1] / count
        index, times = np.unique(np.searchsorted(ends[:-1], draws), return_counts=True)
        return type(self)(self.row[index], self.column[index], times * ends[-1] / count)


@vectorize(cache=True)
def served_chance(level: float, quality: float) -> float:
    """That a place passes both thresholds, given its RSRP and SINR as multiples of them.

    Each is a logistic curve with a spread of 3.9 dB. A hard threshold would let the planner win by
    lifting pixels a hair over it, which is far finer than the model's error.
    """
    level, quality = level * level, quality * quality
    return level / (level + float32(1)) * (quality / (quality + float32(1)))


@dataclass(frozen=True)
class Outcome:
    """What each pixel of a demand gets. A pixel whose signal is unknown has NaN."""

    served: Floats
    covered: Floats
    rsrp_dbm: Floats

    @classmethod
    def of(cls, network: Network, demand: Demand) -> Self:
        layers, service = network.at(demand.row, demand.column), network.service
        level = np.nan_to_num(linear(layers.rsrp_dbm - service.covered_dbm)).astype(float)
        quality = np.nan_to_num(linear(layers.sinr_db - service.least_sinr_db)).astype(float)
        unknown = np.where(layers.server == UNKNOWN, np.nan, 0)
        covered = layers.rsrp_dbm >= service.covered_dbm
        return cls(served_chance(level, quality) + unknown, unknown + covered, layers.rsrp_dbm)


def outcomes(before: Network, after: Network, demand: Demand) -> tuple[Outcome, Outcome]:
    """Only the pixels within reach of a cell that differs are worked out twice."""
    was, near = Outcome.of(before, demand), np.zeros(len(demand), bool)
    for mast in {cell.mast for cell in set(before.cells) ^ set(after.cells)}:
        near |= within(mast.window(before.reach), demand.row, demand.column)
    now = Outcome(*map(np.copy, vars(was).values()))
    if near.any():
        for name, values in vars(Outcome.of(after, demand.take(near))).items():
            getattr(now, name)[near] = values
    return was, now


def compared(before: Outcome, after: Outcome, demand: Demand) -> dict[str, float]:
    """Weighted means before and after, over the pixels that are known in both."""
    means = {}
    for name in vars(before):
        both = np.array([getattr(before, name), getattr(after, name)])
        weights = np.where(np.isnan(both).any(axis=0), 0, demand.weights)
        with np.errstate(invalid="ignore"):
            pair = np.nan_to_num(both) @ weights / weights.sum()
        means[f"{name}_before"], means[f"{name}_after"] = pair.tolist()
    return means
