"""The real cities of the coverage benchmarks, and made-up networks to put on them."""

from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import from_origin

from benchmarks.harness import public
from ranflow.coverage.field import Cell, Mast
from ranflow.coverage.heights import HeightMap, Heights
from ranflow.coverage.map_files import MapFiles, open_map
from ranflow.coverage.params import Maps
from ranflow.radio.patterns import Pattern

CITIES = ("bilbao", "munich", "florence", "san-francisco")
PATTERN = Pattern.sector()


def real_city(name: str) -> HeightMap:
    return open_map(MapFiles.by_name(public(f"coverage/cities/{name}").iterdir()), Maps())


def write_map(
    folder: Path, suffix: str, town: Heights, crs: str, west_m: float, north_m: float, **tags: str
) -> None:
    for name, values in {"terrain": town.terrain_m, "buildings": town.buildings_m}.items():
        layout = *values.shape[::-1], 1, crs, from_origin(west_m, north_m, 5, 5), "float32"
        with rasterio.open(
            folder / f"{name}{suffix}.tif", "w", "GTiff", *layout, tiled=True
        ) as file:
            file.write(values, 1)
            file.update_tags(**tags)


def cells_at(heights: HeightMap, pixels: np.ndarray, rng: np.random.Generator) -> list[Cell]:
    """Three sectors at each row and column, clear of the roof."""
    cells = []
    for site, (row, column) in enumerate(pixels.tolist()):
        roof_m = heights.read(Mast(row, column, 0).window(0)).buildings_m.item()
        mast, first_deg = Mast(row, column, max(25, roof_m + 6)), 10.0 * rng.integers(12)
        for sector in range(3):
            aim = first_deg + 120 * sector, float(rng.integers(2, 9))
            cells.append(Cell(f"{site}-{sector}", mast, PATTERN, 2600, 15.2, *aim, str(site)))
    return cells


def lattice(across: int, side: int, rng: np.random.Generator) -> np.ndarray:
    """Rows and columns of a square lattice, each moved by up to a quarter of its spacing."""
    points = np.mgrid[:across, :across].reshape(2, -1).T
    return ((points + rng.uniform(0.25, 0.75, points.shape)) * side / across).astype(int)
