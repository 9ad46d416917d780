"""The map: terrain, buildings and clutter on one grid, from rasters or from the measured pixels."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Floats, Ints
from ranflow.readers.measurements import METRES, PIXEL

PIXEL_M = 5.0
# A larger area gets larger pixels.
MOST_PIXELS = 2**26


@dataclass(frozen=True)
class Ground:
    west_m: float
    south_m: float
    pixel_m: float
    layers: Mapping[str, Floats]
    """Some of `PIXEL`, as float32 with row 0 in the south. What is not known is NaN."""
    whole: bool = False
    """From rasters, rather than from the pixels that were measured."""

    @classmethod
    def of_pixels(cls, points: pd.DataFrame) -> Self:
        """Known only where a measurement says what its pixel holds."""
        names = [name for name in PIXEL if points[name].notna().any()]
        if not names:
            return cls(0, 0, PIXEL_M, {})
        x_m, y_m = points["x_m"].to_numpy(), points["y_m"].to_numpy()
        west_m, south_m, pixel_m, shape = grid_over(x_m.min(), y_m.min(), x_m.max(), y_m.max())
        layers = {name: np.full(shape, np.nan, np.float32) for name in names}
        ground = cls(west_m, south_m, pixel_m, layers)
        row, column = ground.pixels(x_m, y_m)
        for name, layer in layers.items():
            np.fmax.at(layer.ravel(), row * shape[1] + column, points[name].to_numpy(np.float32))
        return ground

    def pixels(self, x_m: Floats, y_m: Floats) -> tuple[Ints, Ints]:
        """Rows and columns, which may lie off the grid."""
        return (
            np.floor((y_m - self.south_m) / self.pixel_m).astype(np.int64),
            np.floor((x_m - self.west_m) / self.pixel_m).astype(np.int64),
        )

    def at(self, name: str, x_m: Floats, y_m: Floats) -> Floats:
        values = np.full(len(x_m), np.nan, np.float32)
        if (layer := self.layers.get(name)) is not None:
            row, column = self.pixels(x_m, y_m)
            inside = (row >= 0) & (row < layer.shape[0]) & (column >= 0) & (column < layer.shape[1])
            values[inside] = layer[row[inside], column[inside]]
        return values

    def under(self, points: pd.DataFrame) -> Self:
        """The part of the map in the box around these points and their sites."""
        ends = (points[[name, f"site_{name}"]].to_numpy() for name in METRES)
        box = (np.array([one.min(), one.max()]) for one in ends)
        (south, north), (west, east) = (np.add(at, [0, 1]).clip(0) for at in self.pixels(*box))
        return replace(
            self,
            west_m=float(self.west_m + west * self.pixel_m),
            south_m=float(self.south_m + south * self.pixel_m),
            layers={name: one[south:north, west:east].copy() for name, one in self.layers.items()},
        )

    def to_arrays(self) -> Arrays:
        shape = next((layer.shape for layer in self.layers.values()), (0, 0))
        packed = {
            name: np.frombuffer(zlib.compress(layer.tobytes(), 1), np.uint8)
            for name, layer in self.layers.items()
        }
        return {
            "grid": np.array([self.west_m, self.south_m, self.pixel_m, self.whole, *shape]),
            **packed,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        west_m, south_m, pixel_m, whole, *shape = arrays["grid"]
        layers = {
            name: np.frombuffer(
                bytearray(zlib.decompress(arrays[name].tobytes())), np.float32
            ).reshape(np.array(shape, int))
            for name in PIXEL
            if name in arrays
        }
        return cls(west_m, south_m, pixel_m, layers, bool(whole))


def grid_over(
    west_m: float, south_m: float, east_m: float, north_m: float
) -> tuple[float, float, float, tuple[int, int]]:
    """The corner, pixel size and shape of a grid that holds this box. Edges are round numbers."""
    crowding = (east_m - west_m) * (north_m - south_m) / PIXEL_M**2 / MOST_PIXELS
    pixel_m = PIXEL_M * max(1, float(np.ceil(crowding**0.5)))
    west_m, south_m = west_m // pixel_m * pixel_m, south_m // pixel_m * pixel_m
    shape = int((north_m - south_m) // pixel_m) + 1, int((east_m - west_m) // pixel_m) + 1
    return float(west_m), float(south_m), pixel_m, shape
