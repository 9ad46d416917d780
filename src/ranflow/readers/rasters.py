"""GeoTIFF maps. A file's name says what it holds."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import rasterio
from pyproj import CRS
from rasterio.enums import Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.grids import Bounds, Grid, transformed

LAYER_WORDS = {
    "traffic": "traffic|demand|population",
    "surface": "surface|dsm",
    "clutter": "clutter|landuse|landcover",
    "building_m": "build|bdsm|ndsm",
    "ground_m": "terrain|dem|dtm|elevation|altitude",
}
LIMITS = {"clutter": (0, 10_000), "building_m": (-10, 1000), "ground_m": (-500, 9000)}
# Stands for both sides where neither has a CRS, so that nothing is transformed.
PLAIN_METRES = "EPSG:3857"
FOOT_M = 0.3048
FEET = {"ft", "foot", "feet", "us survey foot", "ftus"}
LEAST_PIXEL_M = 0.01
SAMPLED_SIDE = 512


@dataclass(frozen=True)
class Raster:
    """One band, in metres if it holds heights, resampled onto a grid a window at a time."""

    path: Path
    crs: str | None
    bounds: Bounds
    nodata: float | None
    scale: float
    offset: float
    simulated: bool

    @classmethod
    def open(cls, path: Path) -> Self:
        with _opened(path) as file:
            _check_placement(path, file)
            corners = file.transform * np.meshgrid([0, file.width], [0, file.height])
            (west, south), (east, north) = np.min(corners, (1, 2)), np.max(corners, (1, 2))
            nodata, unit = file.nodata, FOOT_M if str(file.units[0]).lower() in FEET else 1.0
            if nodata is None:  # no ground lies so low, so such a value marks a hole
                shape = min(file.height, SAMPLED_SIDE), min(file.width, SAMPLED_SIDE)
                least = float(np.fmin.reduce(file.read(1, out_shape=shape), axis=None))
                nodata = least if least * file.scales[0] < LIMITS["ground_m"][0] else None
            return cls(
                path,
                file.crs.to_string() if _on_earth(file) else None,
                (float(west), float(south), float(east), float(north)),
                nodata,
                file.scales[0] * unit,
                file.offsets[0] * unit,
                "simulated" in file.tags(),
            )

    def read(self, grid: Grid, window: Window, *, smooth: bool) -> Floats:
        """NaN where the file has no value. Walls want `smooth` off, so that they stay upright."""
        with (
            _opened(self.path) as file,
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


def layer_of(path: Path) -> str:
    for layer, words in LAYER_WORDS.items():
        if re.search(rf"(?:^|[^a-z])(?:{words})(?!o)", path.stem.lower()):
            return layer
    raise InputError(
        path,
        "the name does not say what this map holds",
        "Put `terrain`, `buildings` (height above the ground) or `clutter` in it.",
    )


def is_simulated(path: Path) -> bool:
    return Raster.open(path).simulated


def raster_box(path: Path, crs: str | None) -> Bounds:
    """With no `crs`, the file's own coordinates are taken to be the measurements' metres."""
    raster = _beside_measurements(path, crs)
    return transformed(raster.bounds, raster.crs, crs)


def read_raster(
    path: Path,
    crs: str | None,
    west_m: float,
    south_m: float,
    pixel_m: float,
    shape: tuple[int, int],
) -> Floats:
    """The nearest value to each pixel of this grid, with row 0 in the south and NaN for none."""
    grid = Grid(crs, west_m, south_m + shape[0] * pixel_m, pixel_m, *shape)
    values = _beside_measurements(path, crs).read(grid, grid.whole, smooth=False)
    low, high = LIMITS[layer_of(path)]
    if (odd := values[(values < low) | (values > high)]).size:
        raise InputError(
            path,
            f"{odd.size:,} pixels, such as one of {odd[0]:g}, are not from {low} to {high}",
            "If that value means no data, declare it as the file's nodata value.",
        )
    return values[::-1]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with warnings.catch_warnings(action="error", category=NotGeoreferencedWarning):
            raster = rasterio.open(path, driver="GTiff")
        with raster:
            yield raster
    except (RasterioError, NotGeoreferencedWarning) as error:
        raise InputError(
            path, f"this is not a whole GeoTIFF with a position ({error})", "Export it again."
        ) from error


def _beside_measurements(path: Path, crs: str | None) -> Raster:
    raster = Raster.open(path)
    if crs and raster.crs:
        return raster
    if not crs and not (raster.crs and CRS(raster.crs).is_geographic):
        return replace(raster, crs=None)
    raise InputError(
        path,
        "the map has no CRS, but the measurements are in degrees"
        if crs
        else "the map is in degrees, but the measurements are in metres",
        "Give the map a CRS and the measurements in degrees, or both in the same metres.",
    )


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
