"""One band of a GeoTIFF, resampled onto a grid a window at a time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.grids import Bounds, Grid
from ranflow.readers.rasters import LIMITS, PLAIN_METRES, is_simulated, opened

FOOT_M = 0.3048
FEET = {"ft", "foot", "feet", "us survey foot", "ftus"}
# No ground or roof lies outside these, so such a value marks a hole that the file does not declare.
HEIGHT_LIMITS_M = LIMITS["ground_m"]
LEAST_PIXEL_M = 0.01
SAMPLED_SIDE = 512


@dataclass(frozen=True)
class Raster:
    path: Path
    crs: str | None
    bounds: Bounds
    nodata: float | None
    scale: float
    offset: float
    simulated: bool

    @classmethod
    def open(cls, path: Path) -> Self:
        with opened(path) as file:
            _check_placement(path, file)
            corners = file.transform * np.meshgrid([0, file.width], [0, file.height])
            (west, south), (east, north) = np.min(corners, (1, 2)), np.max(corners, (1, 2))
            nodata, unit = file.nodata, FOOT_M if str(file.units[0]).lower() in FEET else 1.0
            if nodata is None:
                shape = min(file.height, SAMPLED_SIDE), min(file.width, SAMPLED_SIDE)
                least = float(np.fmin.reduce(file.read(1, out_shape=shape), axis=None))
                nodata = least if least * file.scales[0] < HEIGHT_LIMITS_M[0] else None
            return cls(
                path,
                file.crs.to_string() if _on_earth(file) else None,
                (float(west), float(south), float(east), float(north)),
                nodata,
                file.scales[0] * unit,
                file.offsets[0] * unit,
                is_simulated(path),
            )

    def read(self, grid: Grid, window: Window, *, smooth: bool) -> Floats:
        """NaN where the file has no value. Walls want `smooth` off, so that they stay upright."""
        with (
            opened(self.path) as file,
            WarpedVRT(
                file,
                src_crs=self.crs or PLAIN_METRES,
                src_nodata=self.nodata,
                crs=grid.crs or PLAIN_METRES,
                transform=grid.transform(window),
                width=window.width,
                height=window.height,
                resampling=Resampling.bilinear if smooth else Resampling.nearest,
                dtype="float32",
                nodata=np.nan,
            ) as warped,
        ):
            values: Floats = warped.read(1) * self.scale + self.offset
        return values


def _on_earth(file: Any) -> bool:
    return bool(file.crs and (file.crs.is_projected or file.crs.is_geographic))


def _check_placement(path: Path, file: Any) -> None:
    assign = "Assign its true coordinate system, as with `gdal_edit -a_srs`."
    if file.count > 1:
        raise InputError(path, f"it has {file.count} bands", "Export one band of values.")
    if _on_earth(file) and file.crs.is_geographic:
        if max(map(abs, file.bounds)) > 361 or max(file.res) >= 1:
            raise InputError(path, "it is labelled as degrees, but looks like metres", assign)
    elif min(file.res) < LEAST_PIXEL_M:
        cause = f"its pixels are {min(file.res):.2g} wide, so these are degrees taken for metres"
        raise InputError(path, cause, assign)
