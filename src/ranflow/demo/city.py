"""The city's ground, buildings, cells and places, in metres from its south-west corner."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pyproj import Transformer
from scipy.ndimage import gaussian_filter, zoom

from ranflow.arrays import Floats

PIXEL_M = 5
BLOCK_PIXELS, STREET_PIXELS = 12, 4
SITE_SPACING_M = 500
SITES_ACROSS = 6
PLACE_SPACING_M = 330
# In the open Atlantic, where nobody can take it for a real city.
CRS, CORNER_M = "EPSG:32626", (500_000, 3_320_000)
KINDS = ("Mall", "Campus", "Station", "Hospital", "Market", "Offices", "Stadium", "Hotel")


@dataclass(frozen=True)
class City:
    seed: int
    terrain_m: Floats
    """Above sea level. Row 0 is the southern edge."""
    buildings_m: Floats
    """Above the ground."""
    cells: pd.DataFrame
    places: pd.DataFrame
    """Rectangles: a centre `x_m`, `y_m` and half-sides `dx_m`, `dy_m`."""

    @property
    def side_m(self) -> int:
        return len(self.terrain_m) * PIXEL_M

    def rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])


def at(raster: Floats, x_m: Any, y_m: Any) -> Floats:
    row, column = (
        np.clip(np.asarray(m) // PIXEL_M, 0, len(raster) - 1).astype(int) for m in (y_m, x_m)
    )
    return raster[row, column]


def to_degrees(x_m: Any, y_m: Any) -> tuple[Floats, Floats]:
    transformer = Transformer.from_crs(CRS, "EPSG:4326", always_xy=True)
    longitude, latitude = transformer.transform(x_m + CORNER_M[0], y_m + CORNER_M[1])
    return np.round(longitude, 6), np.round(latitude, 6)


def build_city(seed: int = 0, scale: float = 1.0) -> City:
    """At scale 1, 3 km square with 36 sites and 81 POIs. Area and counts grow with the scale."""
    rng = np.random.default_rng(seed)
    across = max(3, round(SITES_ACROSS * scale**0.5))
    side_m = across * SITE_SPACING_M
    pixels = side_m // PIXEL_M
    terrain = 40 + 9 * smooth_field(pixels, 90, rng)
    buildings = _buildings(pixels, rng)
    return City(seed, terrain, buildings, _cells(across, buildings, rng), _places(side_m, rng))


def smooth_field(pixels: int, over_pixels: float, rng: np.random.Generator) -> Floats:
    """A square of noise with mean 0 and spread 1 that varies over about this distance."""
    coarse = gaussian_filter(rng.standard_normal((int(2 * pixels / over_pixels) + 2,) * 2), 1.5)
    field: Floats = zoom((coarse - coarse.mean()) / coarse.std(), pixels / len(coarse), order=3)
    return field.astype(np.float32)


def _buildings(pixels: int, rng: np.random.Generator) -> Floats:
    blocks = -(-pixels // BLOCK_PIXELS)
    heights = 13 * np.exp(0.3 * smooth_field(blocks, 8, rng) + rng.normal(0, 0.3, (blocks, blocks)))
    heights[rng.random(heights.shape) < 0.15] = 0  # parks and squares
    block = np.zeros((BLOCK_PIXELS, BLOCK_PIXELS), dtype=np.float32)
    block[STREET_PIXELS:, STREET_PIXELS:] = 1
    return np.kron(heights.round().astype(np.float32), block)[:pixels, :pixels]


def _cells(across: int, buildings: Floats, rng: np.random.Generator) -> pd.DataFrame:
    count = across**2
    row, column = np.divmod(np.arange(count), across)
    x_m = (column + 0.25 + row % 2 / 2) * SITE_SPACING_M + rng.uniform(-70, 70, count)
    y_m = (row + 0.5) * SITE_SPACING_M + rng.uniform(-70, 70, count)
    sites = {
        "site": [f"SIM{number:04}" for number in range(1, count + 1)],
        "x_m": x_m.round(),
        "y_m": y_m.round(),
        "height_m": np.maximum(at(buildings, x_m, y_m) + 6, rng.integers(24, 36, count)),
        "azimuth_deg": rng.integers(0, 24, count) * 5,
    }
    cells = pd.DataFrame(sites).merge(pd.DataFrame({"sector": [1, 2, 3]}), how="cross")
    return cells.assign(
        cell=cells["site"] + "-" + cells["sector"].astype("str"),
        azimuth_deg=cells["azimuth_deg"] + 120 * (cells["sector"] - 1),
        electrical_tilt_deg=rng.integers(4, 8, len(cells)),
        mechanical_tilt_deg=rng.integers(0, 3, len(cells)),
        frequency_mhz=2600.0,
        power_dbm=15.2,
    ).drop(columns="sector")


def _places(side_m: int, rng: np.random.Generator) -> pd.DataFrame:
    across = side_m // PLACE_SPACING_M
    count = across**2
    centres = (
        (np.divmod(np.arange(count), across) + rng.uniform(0.3, 0.7, (2, count))) * side_m / across
    )
    places = {
        "poi": [f"Sim {KINDS[i % len(KINDS)]} {i // len(KINDS) + 1}" for i in range(count)],
        "x_m": centres[1].round(),
        "y_m": centres[0].round(),
        "dx_m": rng.integers(45, 90, count),
        "dy_m": rng.integers(45, 90, count),
        "popularity": rng.lognormal(0, 0.35, count),
    }
    return pd.DataFrame(places)
