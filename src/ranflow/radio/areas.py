"""Which points lie in which polygons, without making a geometry of each point."""

import numpy as np
import shapely
from numpy.typing import NDArray

from ranflow.arrays import Floats, Ints

GRID = 2**15
CANDIDATES_AT_ONCE = 2**20


def points_in_polygons(x: Floats, y: Floats, polygons: NDArray[np.object_]) -> tuple[Ints, Ints]:
    """Positions of each polygon and of a point in it or on its edge. NaN lies in none."""
    found = [np.empty((2, 0), dtype=np.int64)]
    if len(polygons):
        shapely.prepare(polygons)
        in_order, owners, starts, lengths = _runs(x, y, shapely.bounds(polygons))
        steps = lengths.cumsum() // CANDIDATES_AT_ONCE
        for runs in np.split(np.arange(len(owners)), np.flatnonzero(np.diff(steps)) + 1):
            owner = np.repeat(owners[runs], lengths[runs])
            points = in_order[_ranges(starts[runs], lengths[runs])]
            inside = shapely.intersects_xy(polygons[owner], x[points], y[points])
            found.append(np.array([owner[inside], points[inside]]))
    owner, points = np.concatenate(found, axis=1)
    return owner, points


def _runs(x: Floats, y: Floats, boxes: Floats) -> tuple[Ints, Ints, Ints, Ints]:
    """Sorts points by strip, then from west to east: a box is then one run in each of its strips.

    Returns the points in that order, and each run's box, start and length.
    """
    (west, south), (east, north) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    strip_height = max(np.median(boxes[:, 3] - boxes[:, 1]) / 4, (north - south) / GRID)

    def keys(x: Floats, y: Floats) -> Ints:
        column = ((x - west) * ((GRID - 1) / (east - west))).astype(np.int64)
        return ((y - south) / strip_height).astype(np.int64) * GRID + column

    near = np.flatnonzero((west <= x) & (x <= east) & (south <= y) & (y <= north))
    packed = np.sort(keys(x[near], y[near]) << 32 | near)  # far quicker than argsort
    lows, highs = keys(boxes[:, 0], boxes[:, 1]), keys(boxes[:, 2], boxes[:, 3])
    strips = highs // GRID - lows // GRID + 1
    owners = np.repeat(np.arange(len(boxes)), strips)
    row = _ranges(lows // GRID, strips) * GRID
    starts = packed.searchsorted(row + (lows % GRID)[owners] << 32)
    ends = packed.searchsorted(row + (highs % GRID)[owners] + 1 << 32)
    return packed & 2**32 - 1, owners, starts, ends - starts


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges laid end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
