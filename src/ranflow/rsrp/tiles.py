"""Measurements pooled by cell and square tile."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numba import float32, njit, uint64

from ranflow.arrays import Bools, Floats, Ints
from ranflow.learn.fast_math import FAST_MATH

BITS = 21
MASK = 2**BITS - 1
# What a tile holds for a cell: the root of its count, then the means of what was measured.
WEIGHT, X, Y, RESIDUAL, TREND, INDOORS = range(6)
REACH = 24
LANES = 32


@dataclass(frozen=True)
class Tiles:
    """An entry for each cell in each tile, in strips from west to east.

    A strip is one row of tiles or, if sorted by cell, one cell's part of a row.
    """

    side_m: float
    strips: Ints
    starts: Ints
    columns: Ints
    cells: Ints
    entry_of: Ints
    """For each measurement."""

    @classmethod
    def of(cls, x_m: Floats, y_m: Floats, cell: Ints, side_m: float, *, by_cell: bool) -> Self:
        row, column = ((at / side_m).astype(np.int64) for at in (y_m, x_m))
        first, second, third = (cell, row, column) if by_cell else (row, column, cell)
        packed = first.astype(np.int64) << 2 * BITS | second << BITS | third
        keys, entry_of = np.unique(packed, return_inverse=True)
        strip = keys >> (BITS if by_cell else 2 * BITS)
        columns, cells = (keys, keys >> 2 * BITS) if by_cell else (keys >> BITS, keys)
        starts = np.flatnonzero(np.diff(strip, prepend=-1, append=-1))
        small = (array.astype(np.int32) for array in (columns & MASK, cells & MASK, entry_of))
        return cls(float(side_m), strip[starts[:-1]], starts, *small)

    def pooled(self, measured: Floats, visible: Bools) -> Floats:
        """[entry, `WEIGHT`…`INDOORS`] of the visible measurements, which have `X`…`INDOORS`."""
        return _pooled(self.entry_of, len(self.cells), measured, visible)

    def cells_beside(self, places: Floats) -> Ints:
        """Those with an entry in or next to any place's tile. The order must not be by cell."""
        column, row = np.floor(places[:, :2].T / self.side_m).astype(np.int64).clip(-2, MASK)
        steps = (np.array([[-1], [0], [1]]) << BITS) + [-1, 0, 1]
        wanted = pd.unique((row << BITS) + column)[:, None] + steps.ravel()
        tiles = np.repeat(self.strips, np.diff(self.starts)) << BITS | self.columns
        return self.cells[pd.Index(tiles).isin(wanted.ravel())]

    def nearest(
        self, pooled: Floats, cell: Ints, places: Floats, count: int, reach: float = REACH
    ) -> Floats:
        """[`WEIGHT`…`TREND`, point, neighbour] of the cell's nearest entries, nearest first.

        `X` and `Y` are offsets from the point. One that is not found within `reach` tiles, which
        is at most `REACH`, is all zeros.
        """
        index = (self.strips, self.starts, self.columns)
        return _nearest(
            *index, pooled, np.float32(self.side_m), cell, places, count, np.float32(reach)
        )


@njit(cache=True, error_model="numpy")
def _pooled(entry_of: Ints, entries: int, measured: Floats, visible: Bools) -> Floats:
    pooled = np.zeros((entries, INDOORS + 1), np.float32)
    for i, entry in enumerate(entry_of):
        if visible[i]:
            pooled[entry, WEIGHT] += 1
            share = float32(1) / pooled[entry, WEIGHT]
            for j in range(X, INDOORS + 1):
                pooled[entry, j] += share * (measured[i, j - 1] - pooled[entry, j])
    for entry in range(entries):
        pooled[entry, WEIGHT] = np.sqrt(pooled[entry, WEIGHT])
    return pooled


@njit(inline="always")
def first_from(values: Ints, low: int, high: int, least: int) -> int:
    """The first position from `low` that holds `least` or more. No branch is left to mispredict."""
    count = high - low
    while count > 1:
        half = count >> 1
        low += half * (values[uint64(low + half - 1)] < least)
        count -= half
    return low + (count > 0 and values[uint64(low)] < least)


@njit(fastmath=FAST_MATH, cache=True, nogil=True, error_model="numpy")
def _nearest(
    strips: Ints,
    starts: Ints,
    columns: Ints,
    pooled: Floats,
    side_m: float,
    cell: Ints,
    places: Floats,
    count: int,
    furthest: float,
) -> Floats:
    found = np.zeros((TREND + 1, len(cell), count), np.float32)
    most = (2 * REACH + 3) ** 2 + LANES
    squares, entries = np.empty(most, np.float32), np.empty(most, np.uint64)
    keys, ranks = squares.view(np.int32), np.empty(most, np.int32)  # floats sort as their bits do
    for i in range(len(cell)):
        x, y, first = places[i, 0], places[i, 1], cell[i] << BITS
        row, column = y / side_m, x / side_m
        if i == 0 or cell[i] != cell[i - 1]:
            low = first_from(strips, 0, len(strips), first)
            high = first_from(strips, low, len(strips), first + MASK + 1)
            reach = float32(1)
        # The last point's neighbours are a good guess at how far this one's are.
        reach = min(reach, furthest)
        while True:
            held, limit = 0, (reach * side_m) ** 2
            for strip in range(first_from(strips, low, high, first + int(row - reach)), high):
                if strips[uint64(strip)] - first > row + reach:
                    break
                start, end = starts[uint64(strip)], starts[uint64(strip + 1)]
                for entry in range(first_from(columns, start, end, int(column - reach)), end):
                    at = uint64(entry)
                    if columns[at] > column + reach:
                        break
                    square = (pooled[at, X] - x) ** 2 + (pooled[at, Y] - y) ** 2
                    squares[uint64(held)], entries[uint64(held)] = square, at
                    held += (square < limit) & (pooled[at, WEIGHT] > 0)
            if held >= count or reach >= furthest:
                break
            reach = min(reach * float32(1.25 if 2 * held > count else 1.6), furthest)

        # Counting the nearer ones is quicker than sorting, because it has no branches. Of two
        # that are equally near, the earlier entry wins.
        ranks[: held + LANES] = 0
        for start in range(0, held, LANES):
            for j in range(held):
                key = keys[uint64(j)]
                for lane in range(LANES):
                    at = uint64(start + lane)
                    ranks[at] += np.int32(key - np.int32(np.int32(j) < np.int32(at))) < keys[at]
        for j in range(held):
            rank = uint64(ranks[j])
            if ranks[j] < count:
                for kind in range(TREND + 1):
                    found[kind, i, rank] = pooled[entries[j], kind]
                found[X, i, rank] -= x
                found[Y, i, rank] -= y
                if ranks[j] == count - 1:
                    reach = float32(1.15) * np.sqrt(squares[j]) / side_m + float32(0.2)
    return found
