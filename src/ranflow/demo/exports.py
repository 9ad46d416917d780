"""The city as the files that an operator would export. Each says inside that it is simulated."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import shapely
from rasterio.io import MemoryFile
from rasterio.transform import from_origin

from ranflow.arrays import Floats
from ranflow.demo.candidates import candidate_sites
from ranflow.demo.city import CORNER_M, CRS, PIXEL_M, City, to_degrees
from ranflow.demo.edits import CELL_TABLE
from ranflow.demo.moving_link import simulate_link
from ranflow.demo.traffic import Week
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.frames import parquet_bytes

Files = Iterator[tuple[str, bytes]]
"""Paths under `data/raw`, with their contents."""


def city_files(city: City) -> Files:
    yield "maps/simulated-terrain.tif", _geotiff(city.terrain_m)
    yield "maps/simulated-buildings.tif", _geotiff(city.buildings_m)
    yield "channel/simulated-link.csv", _csv(simulate_link(city))
    yield "candidates/simulated-candidates.csv", _csv(candidate_sites(city))
    x, y, dx, dy = city.places[["x_m", "y_m", "dx_m", "dy_m"]].to_numpy().T
    boxes = shapely.box(x - dx, y - dy, x + dx, y + dy)
    outlines = shapely.transform(boxes, to_degrees, interleaved=False)
    features = [
        {
            "type": "Feature",
            "properties": {"poi": poi, "simulated": True},
            "geometry": shapely.geometry.mapping(outline),
        }
        for poi, outline in zip(city.places["poi"], outlines, strict=True)
    ]
    yield (
        "places/simulated-places.geojson",
        json_bytes({"type": "FeatureCollection", "features": features}),
    )


def week_files(period: str, week: Week) -> Files:
    yield f"kpi/simulated-{period}.csv", _csv(week.counters)
    yield f"mdt/simulated-{period}.parquet", parquet_bytes(week.samples.assign(simulated=True))
    longitude, latitude = to_degrees(week.cells["x_m"].to_numpy(), week.cells["y_m"].to_numpy())
    cells = week.cells.assign(longitude=longitude, latitude=latitude)
    first = ["cell", "site", "longitude", "latitude"]
    others = cells.columns.drop([*first, "x_m", "y_m", "built", "on_air"])
    yield CELL_TABLE, _csv(cells[[*first, *others]])


def _csv(frame: pd.DataFrame) -> bytes:
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), "datetime64[s]"))
    table = pa.Table.from_pandas(frame.assign(simulated=True), preserve_index=False)
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(quoting_style="none"))
    return bytes(sink.getvalue())


def _geotiff(heights_m: Floats) -> bytes:
    side = len(heights_m)
    corner = from_origin(CORNER_M[0], CORNER_M[1] + side * PIXEL_M, PIXEL_M, PIXEL_M)
    with MemoryFile() as file:
        with file.open(
            "GTiff", side, side, 1, CRS, corner, "float32", compress="deflate"
        ) as raster:
            raster.write(np.flipud(heights_m).round(1), 1)
            raster.update_tags(simulated="true")
        return bytes(file.read())
