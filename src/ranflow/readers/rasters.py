"""GeoTIFF maps. A file's name says what it holds."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.transform import from_origin
from rasterio.warp import Resampling, reproject, transform_bounds

from ranflow.arrays import Floats
from ranflow.errors import InputError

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

Box = tuple[float, float, float, float]
"""West, south, east and north."""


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
    with opened(path) as raster:
        return "simulated" in raster.tags()


def raster_box(path: Path, crs: str | None) -> Box:
    """With no `crs`, the file's own coordinates are taken to be the measurements' metres."""
    with opened(path) as raster:
        return transform_bounds(*_systems(path, raster, crs), *raster.bounds)


def read_raster(
    path: Path,
    crs: str | None,
    west_m: float,
    south_m: float,
    pixel_m: float,
    shape: tuple[int, int],
) -> Floats:
    """The nearest value to each pixel of this grid, with row 0 in the south and NaN for none."""
    values = np.full(shape, np.nan, np.float32)
    corner = from_origin(west_m, south_m + shape[0] * pixel_m, pixel_m, pixel_m)
    with opened(path) as raster:
        source, target = _systems(path, raster, crs)
        reproject(
            raster.read(1, masked=True).astype(np.float32).filled(np.nan),
            values,
            src_transform=raster.transform,
            src_crs=source,
            src_nodata=np.nan,
            dst_transform=corner,
            dst_crs=target,
            dst_nodata=np.nan,
            resampling=Resampling.nearest,
        )
        values = values * raster.scales[0] + raster.offsets[0]
    low, high = LIMITS[layer_of(path)]
    if (odd := values[(values < low) | (values > high)]).size:
        raise InputError(
            path,
            f"{odd.size:,} pixels, such as one of {odd[0]:g}, are not from {low} to {high}",
            "If that value means no data, declare it as the file's nodata value.",
        )
    return values[::-1]


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    try:
        with warnings.catch_warnings(action="error", category=NotGeoreferencedWarning):
            raster = rasterio.open(path, driver="GTiff")
        with raster:
            yield raster
    except (RasterioError, NotGeoreferencedWarning) as error:
        raise InputError(
            path, f"this is not a whole GeoTIFF with a position ({error})", "Export it again."
        ) from error


def _systems(path: Path, raster: Any, crs: str | None) -> tuple[Any, str]:
    if crs and raster.crs:
        return raster.crs, crs
    if not crs and not (raster.crs and raster.crs.is_geographic):
        return PLAIN_METRES, PLAIN_METRES
    raise InputError(
        path,
        "the map has no CRS, but the measurements are in degrees"
        if crs
        else "the map is in degrees, but the measurements are in metres",
        "Give the map a CRS and the measurements in degrees, or both in the same metres.",
    )
