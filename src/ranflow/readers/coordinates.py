"""Positions in WGS-84 from the system that their source is declared or known to use."""

from pathlib import Path

import numpy as np

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.options import InputOptions

# The Krasovsky ellipsoid, on which GCJ-02 scales its offsets.
SEMI_MAJOR_M, ECCENTRICITY_SQUARED = 6_378_245.0, 0.00669342162296594323
CHINA = ((72.004, 137.8347), (0.8293, 55.8271))
IN_DEGREES = {None, "wgs84", "gcj02", "bd09", "epsg:4326", "epsg:4490"}


def declared_crs(path: Path, options: InputOptions) -> str | None:
    """The last entry of `input.crs` that matches the file or one of its folders."""
    matches = [
        crs
        for pattern, crs in options.crs.items()
        if any(one.match(pattern) for one in [path, *path.parents])
    ]
    return matches[-1] if matches else None


def to_wgs84(x: Floats, y: Floats, crs: str | None) -> tuple[Floats, Floats]:
    """Longitude and latitude. The two Chinese systems come back to within a few metres."""
    if crs in {None, "wgs84"}:
        return x, y
    if crs == "bd09":
        return to_wgs84(*_bd09_to_gcj02(x, y), "gcj02")
    if crs == "gcj02":
        east, north = _gcj02_offset_deg(x, y)
        return x - east, y - north
    from pyproj import Transformer
    from pyproj.exceptions import CRSError

    try:
        return Transformer.from_crs(crs, "EPSG:4326", always_xy=True).transform(x, y)
    except CRSError as error:
        raise InputError(
            "params.yaml, input.crs", f"{crs} is unknown", "Check the code."
        ) from error


def _bd09_to_gcj02(longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
    x, y, ripple = longitude - 0.0065, latitude - 0.006, np.pi * 3000 / 180
    radius = np.hypot(x, y) - 0.00002 * np.sin(y * ripple)
    angle = np.arctan2(y, x) - 0.000003 * np.cos(x * ripple)
    return radius * np.cos(angle), radius * np.sin(angle)


def _gcj02_offset_deg(longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
    """The publicly known form of the offset, which applies only around China."""
    x, y = longitude - 105, latitude - 35

    def waves(of: Floats, *terms: tuple[float, float]) -> Floats:
        return np.sum(
            [2 / 3 * size * np.sin(np.pi * of / length) for size, length in terms], axis=0
        )

    shared = waves(x, (20, 1 / 6), (20, 1 / 2)) + 0.1 * x * y
    east_m = 300 + x + 2 * y + 0.1 * x * x + 0.1 * np.sqrt(abs(x)) + shared
    east_m += waves(x, (20, 1), (40, 3), (150, 12), (300, 30))
    north_m = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.2 * np.sqrt(abs(x)) + shared
    north_m += waves(y, (20, 1), (40, 3), (160, 12), (320, 30))

    flattening = 1 - ECCENTRICITY_SQUARED * np.sin(np.radians(latitude)) ** 2
    parallel_m = SEMI_MAJOR_M / np.sqrt(flattening) * np.cos(np.radians(latitude))
    meridian_m = SEMI_MAJOR_M * (1 - ECCENTRICITY_SQUARED) / flattening**1.5
    (west, east), (south, north) = CHINA
    inside = (west < longitude) & (longitude < east) & (south < latitude) & (latitude < north)
    return np.degrees(east_m / parallel_m) * inside, np.degrees(north_m / meridian_m) * inside
