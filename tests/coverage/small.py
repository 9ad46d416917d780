"""Small maps, networks and files."""

import numpy as np
import pandas as pd
import rasterio
from rasterio.transform import from_origin

from ranflow.coverage.field import Cell, Mast
from ranflow.coverage.heights import HeightMap
from ranflow.coverage.network import Network
from ranflow.coverage.params import Propagation
from ranflow.radio.patterns import Pattern

SIDE, CRS, CORNER = 200, "EPSG:32633", (500_000, 5_001_000)
PATTERN = Pattern.sector()
HEADER = "cell,x_m,y_m,height_m,azimuth_deg,tilt_deg,frequency_mhz,power_dbm"


def blocks():
    heights = np.random.default_rng(0).choice([0, 9, 12, 18], (20, 20))
    return np.kron(heights, np.pad(np.ones((6, 6)), (4, 0))).astype(np.float32)


def town():
    return HeightMap.of_arrays(np.zeros((SIDE, SIDE), np.float32), blocks())


def field(side=SIDE):
    return HeightMap.of_arrays(*np.zeros((2, side, side), np.float32))


def cell(name, row, column, azimuth=0.0, tilt=6.0, frequency=2600.0, power=15.0):
    return Cell(name, Mast(row, column, 30.0), PATTERN, frequency, power, azimuth, tilt, name[0])


def network(heights, *cells, **model):
    return Network(heights, cells, Propagation(**{"reach_m": 1000} | model))


def heard(true, count, seed=0, noise_db=4):
    """Samples of each cell of a network, at random pixels within its reach."""
    rng, frames = np.random.default_rng(seed), []
    for number, one in enumerate(true.cells):
        (top, bottom), (left, right) = (alone := true.only([number])).window.toranges()
        row, column = rng.integers(top, bottom, count), rng.integers(left, right, count)
        level = alone.at(row, column).rsrp_dbm + rng.normal(0, noise_db, count)
        frames.append(
            pd.DataFrame({"cell": one.name, "row": row, "column": column, "rsrp_dbm": level})
        )
    return pd.concat(frames, ignore_index=True)


def write_raster(path, values, pixel=5, crs=CRS, corner=CORNER, nodata=None):
    layout = *values.shape[::-1], 1, crs, from_origin(*corner, pixel, pixel), values.dtype, nodata
    with rasterio.open(path, "w", "GTiff", *layout) as file:
        file.write(values, 1)
    return path


def write_town(folder):
    folder.mkdir(parents=True, exist_ok=True)
    terrain = write_raster(folder / "terrain.tif", np.full((SIDE, SIDE), 100, np.float32))
    return terrain, write_raster(folder / "buildings.tif", blocks())


def msi(gain="GAIN 15 dBd", tilt=4):
    off = (np.arange(360) + 180) % 360 - 180
    cuts = {"HORIZONTAL": 12 * (off / 65) ** 2, "VERTICAL": 12 * ((off - tilt) / 10) ** 2}
    lines = ["NAME test", gain]
    for name, loss in cuts.items():
        lines += [f"{name} 360", *(f"{at} {min(one, 30):.2f}" for at, one in enumerate(loss))]
    return "\n".join(lines) + "\n"
