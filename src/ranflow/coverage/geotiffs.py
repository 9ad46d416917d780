"""A network's layers as GeoTIFFs, written a block at a time."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rasterio
from rasterio.windows import Window

from ranflow.arrays import Arrays
from ranflow.coverage.field_model import model_id
from ranflow.coverage.network import UNKNOWN, Layers, Network
from ranflow.coverage.params import Service
from ranflow.pipeline.files import replacing
from ranflow.pipeline.frames import write_csv
from ranflow.readers.grids import Bounds, part
from ranflow.threads import THREADS

NO_VALUE = 255
OVERVIEW_SIDE = 1000
# Each file's type, nodata value and meaning.
FILES = {
    "rsrp": ("float32", np.nan, "RSRP of the best server (dBm)"),
    "best_server": ("int32", 0, "Best server (number in servers.csv)"),
    "sinr": ("float32", np.nan, "SINR (dB)"),
    "overlap": ("uint8", NO_VALUE, "Covering cells near the best server's level"),
    "holes": ("uint8", NO_VALUE, "Hole (1) or covered (0)"),
}
# Tiles that no cell reaches are never written, so towns far apart make a small file.
PACKING = {
    "tiled": True,
    "sparse_ok": True,
    "compress": "deflate",
    "zlevel": 1,
    "bigtiff": "if_safer",
    "num_threads": THREADS,
}
# Three rivals of the server's are what planners call pilot pollution.
CROWDED = 4
TALLIES = ("known", "unknown", "covered", "good_sinr", "crowded")


@dataclass(frozen=True)
class Written:
    overview: Arrays
    """The files' values, thinned to a picture's size."""
    bounds: Bounds
    shares: dict[str, float]


def values_of(layers: Layers, service: Service) -> Arrays:
    blank = layers.server < 0
    return {
        "rsrp": layers.rsrp_dbm,
        "best_server": np.where(blank, 0, layers.server + 1),
        "sinr": layers.sinr_db,
        "overlap": np.where(blank, NO_VALUE, layers.overlap),
        "holes": np.where(blank, NO_VALUE, layers.rsrp_dbm < service.covered_dbm),
    }


def write_geotiffs(network: Network, window: Window, folder: Path) -> Written:
    """Also `servers.csv`: the key to the best servers."""
    grid, service = network.heights.grid, network.service
    every = -(-max(window.width, window.height) // OVERVIEW_SIDE)
    shape = -(-window.height // every), -(-window.width // every)
    overview = {name: np.full(shape, nodata, kind) for name, (kind, nodata, _) in FILES.items()}
    counts, won = Counter(dict.fromkeys(TALLIES, 0)), np.zeros(len(network.cells), int)
    tags = {"model": model_id(network.model)}
    tags |= {"simulated": "true"} if network.heights.simulated else {}
    with ExitStack() as stack:
        stack.enter_context(rasterio.Env(GDAL_CACHEMAX=2**29))
        files = {}
        for name, (kind, nodata, meaning) in FILES.items():
            draft = stack.enter_context(replacing(folder / f"{name}.tif"))
            layout = window.width, window.height, 1, grid.crs, grid.transform(window), kind, nodata
            file = files[name] = stack.enter_context(
                rasterio.open(draft, "w", "GTiff", *layout, **PACKING)
            )
            file.set_band_description(1, meaning)
            file.update_tags(**tags)
        for block in network.blocks(window):
            piece = block.intersection(window)
            layers, here = network.layers(piece), part(piece, window)
            thinned = tuple(slice(-(-one.start // every), -(-one.stop // every)) for one in here)
            kept = tuple(slice(-one.start % every, None, every) for one in here)
            for name, values in values_of(layers, service).items():
                files[name].write(
                    values.astype(FILES[name][0]), 1, window=Window.from_slices(*here)
                )
                overview[name][thinned] = values[kept]
            covered = layers.rsrp_dbm >= service.covered_dbm
            won += np.bincount(layers.server[covered], minlength=len(won))
            good_sinr = layers.sinr_db >= service.least_sinr_db
            known, unknown = layers.server >= 0, layers.server == UNKNOWN
            tallies = known, unknown, covered, good_sinr, layers.overlap >= CROWDED
            counts.update(dict(zip(TALLIES, map(np.count_nonzero, tallies), strict=True)))
    write_csv(
        folder / "servers.csv", cell_table(network).assign(covered_km2=won * grid.pixel_m**2 / 1e6)
    )
    return Written(overview, grid.bounds(window), _shares(counts, grid.pixel_m))


def _shares(counts: dict[str, int], pixel_m: float) -> dict[str, float]:
    known, unknown = counts.pop("known"), counts.pop("unknown")
    return {
        "area_km2": known * pixel_m**2 / 1e6,
        **{f"{name}_share": count / known if known else np.nan for name, count in counts.items()},
        "unknown_share": unknown / max(known + unknown, 1),
    }


def labels_of(network: Network) -> dict[str, Any]:
    """What every table and summary says of where its figures come from."""
    return {"simulated": network.heights.simulated, "model": model_id(network.model)}


def cell_table(network: Network) -> pd.DataFrame:
    """Positions are the middles of the masts' pixels."""
    x_m, y_m = network.heights.grid.centres(*network.masts)
    names = ["name", "site", "azimuth_deg", "tilt_deg", "frequency_mhz", "power_dbm"]
    table = pd.DataFrame(
        [[getattr(cell, name) for name in names] for cell in network.cells], columns=names
    )
    table.insert(0, "number", table.index + 1)
    heights_m = [cell.mast.height_m for cell in network.cells]
    extra = {"x_m": x_m, "y_m": y_m, "height_m": heights_m, **labels_of(network)}
    return table.rename(columns={"name": "cell"}).assign(**extra)
