"""The grid of square pixels that a map is worked on. Row 0 is the northern edge."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from pyproj import CRS, Proj, Transformer
from rasterio import Affine
from rasterio.windows import Window, intersect

from ranflow.arrays import Bools, Floats, Ints

DEGREES = "EPSG:4326"
BLOCK = 512
# Web Mercator's metres are far shorter than the ground's; a national grid's are well within this.
MOST_STRETCH = 0.01

Bounds = tuple[float, float, float, float]
"""West, south, east, north."""


@dataclass(frozen=True)
class Grid:
    crs: str | None
    """None for local metres, which are nowhere on the earth."""
    west_m: float
    north_m: float
    pixel_m: float
    rows: int
    columns: int

    @classmethod
    def over(cls, bounds: Bounds, crs: str | None, pixel_m: float) -> Self:
        """It keeps the top left corner, so a raster with such pixels is not resampled."""
        west, south, east, north = transformed(bounds, crs, metric := _metric(bounds, crs))
        rows, columns = (max(round(side / pixel_m), 1) for side in (north - south, east - west))
        return cls(metric, west, north, pixel_m, rows, columns)

    def cropped(self, window: Window) -> Self:
        west_m, _, _, north_m = self.bounds(window)
        return type(self)(self.crs, west_m, north_m, self.pixel_m, window.height, window.width)

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.columns, self.rows)

    def transform(self, window: Window) -> Affine:
        west_m, _, _, north_m = self.bounds(window)
        return Affine(self.pixel_m, 0, west_m, 0, -self.pixel_m, north_m)

    def bounds(self, window: Window) -> Bounds:
        (top, bottom), (left, right) = window.toranges()
        west_m, east_m = (self.west_m + column * self.pixel_m for column in (left, right))
        north_m, south_m = (self.north_m - row * self.pixel_m for row in (top, bottom))
        return west_m, south_m, east_m, north_m

    def window_of(self, bounds: Bounds, crs: str | None) -> Window:
        """To the nearest pixel. It may reach past the grid."""
        west, south, east, north = transformed(bounds, crs, self.crs)
        half_m = self.pixel_m / 2
        x_m, y_m = np.array([[west + half_m, east - half_m], [north - half_m, south + half_m]])
        return around(*self.pixels(x_m, y_m))

    def from_degrees(self, longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
        return transformer(DEGREES, self.crs).transform(longitude, latitude)

    def pixels(self, x_m: Floats, y_m: Floats) -> tuple[Ints, Ints]:
        """Rows and columns. A point that is far away or unknown gets ones off the grid."""
        offsets = np.array([self.north_m - y_m, x_m - self.west_m]) / self.pixel_m
        row, column = np.floor(np.nan_to_num(offsets, nan=-1e9).clip(-1e9, 1e9)).astype(np.int64)
        return row, column

    def centres(self, row: Ints, column: Ints) -> tuple[Floats, Floats]:
        x_m = self.west_m + (column + 0.5) * self.pixel_m
        return x_m, self.north_m - (row + 0.5) * self.pixel_m


def within(window: Window, row: Ints, column: Ints) -> Bools:
    (top, bottom), (left, right) = window.toranges()
    return (top <= row) & (row < bottom) & (left <= column) & (column < right)


def around(row: Ints | int, column: Ints | int, *, margin: int = 0) -> Window:
    """The least window that holds these pixels, and `margin` more on every side."""
    top, left = int(np.min(row)), int(np.min(column))
    box = Window(left, top, int(np.max(column)) - left + 1, int(np.max(row)) - top + 1)
    return widened(box, margin)


def widened(window: Window, margin: int) -> Window:
    left, top, width, height = window.flatten()
    return Window(left - margin, top - margin, width + 2 * margin, height + 2 * margin)


def overlap(one: Window, other: Window) -> Window | None:
    return one.intersection(other) if intersect(one, other) else None


def blocks(window: Window) -> Iterator[Window]:
    """The squares that a window touches, of those that tile the plane from the grid's corner."""
    (top, bottom), (left, right) = window.toranges()
    for row in range(top - top % BLOCK, bottom, BLOCK):
        for column in range(left - left % BLOCK, right, BLOCK):
            yield Window(column, row, BLOCK, BLOCK)


def by_block(row: Ints, column: Ints) -> Iterator[tuple[Window, Ints]]:
    """Each block that holds any of these pixels, none of them negative, and their positions."""
    number = row // BLOCK * 2**32 + column // BLOCK
    order = np.argsort(number, kind="stable")
    for here in np.split(order, np.flatnonzero(np.diff(number[order], prepend=-1)))[1:]:
        yield next(blocks(around(row[here[0]], column[here[0]]))), here


def part(window: Window, of: Window) -> tuple[slice, slice]:
    """Where a window lies in the array of a larger one."""
    top, left = window.row_off - of.row_off, window.col_off - of.col_off
    return slice(top, top + window.height), slice(left, left + window.width)


@cache
def transformer(source: str | None, target: str | None) -> Transformer:
    return Transformer.from_crs(source, target, always_xy=True)


def transformed(bounds: Bounds, source: str | None, target: str | None) -> Bounds:
    if source == target:
        return bounds
    return transformer(source, target).transform_bounds(*bounds)


def _metric(bounds: Bounds, crs: str | None) -> str | None:
    """The system itself if its units are true metres here, or else the UTM zone."""
    if crs is None:
        return None
    middle = (bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2
    longitude, latitude = transformer(crs, DEGREES).transform(*middle)
    system = CRS(crs)
    if system.is_projected and system.axis_info[0].unit_conversion_factor == 1:
        factors = Proj(system).get_factors(longitude, latitude)
        scales = factors.meridional_scale, factors.parallel_scale
        if max(abs(scale - 1) for scale in scales) <= MOST_STRETCH:
            return crs
    return f"EPSG:{(32601 if latitude >= 0 else 32701) + int((longitude + 180) % 360 // 6)}"
