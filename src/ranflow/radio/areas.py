"""Which points lie in which polygons, without making a geometry of each point."""

import numpy as np
import shapely
from numpy.typing import NDArray

from ranflow.arrays import Floats, Ints

GRID = 2**15


def points_in_polygons(x: Floats, y: Floats, polygons: NDArray[np.object_]) -> tuple[Ints, Ints]:
    """Positions of each polygon and of a point in it or on its edge. NaN lies in none."""
    found = [np.empty(0, dtype=np.int64)] * len(polygons)
    if len(polygons):
        boxes = shapely.bounds(polygons)
        (west, south), (east, north) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        # Points sort by strip, then from west to east: a box is then one run in each of its strips.
        strip_height = max(np.median(boxes[:, 3] - boxes[:, 1]) / 4, (north - south) / GRID)

        def keys(x: Floats, y: Floats) -> Ints:
            column = ((x - west) * ((GRID - 1) / (east - west))).astype(np.int64)
            return ((y - south) / strip_height).astype(np.int64) * GRID + column

        near = np.flatnonzero((west <= x) & (x <= east) & (south <= y) & (y <= north))
        packed = np.sort(keys(x[near], y[near]) << 32 | near)  # far quicker than argsort
        lows, highs = keys(boxes[:, 0], boxes[:, 1]), keys(boxes[:, 2], boxes[:, 3])
        for number, (polygon, low, high) in enumerate(zip(polygons, lows, highs, strict=True)):
            firsts = np.arange(low, high + 1, GRID)
            starts, ends = packed.searchsorted(
                [firsts << 32, firsts + (high - low) % GRID + 1 << 32]
            )
            points = np.concatenate([packed[a:b] for a, b in zip(starts, ends, strict=True)])
            points &= 2**32 - 1
            found[number] = points[shapely.intersects_xy(polygon, x[points], y[points])]
    owners = np.repeat(np.arange(len(polygons)), [len(points) for points in found])
    return owners, np.concatenate([owners[:0], *found])
