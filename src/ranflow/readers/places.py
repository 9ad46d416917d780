"""POIs: polygons in WGS-84, or tables of the cells that serve each."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from ranflow.errors import InputError
from ranflow.readers.catalogue import header_key
from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.options import InputOptions
from ranflow.readers.records import stacked
from ranflow.readers.tables import location, read_text

GEOJSON_SUFFIXES = {".geojson", ".json"}
PLACE_NEEDS = ("poi|name", "geometry|cell")


@dataclass(frozen=True)
class Places:
    outlines: pd.DataFrame
    """`poi` and `wkb`, a valid polygon or multipolygon."""
    links: pd.DataFrame
    """`poi`, `cell`, and `share`: how much of the cell's traffic is the POI's."""
    simulated: bool


def read_places(path: Path, options: InputOptions) -> Places:
    if path.suffix.lower() in GEOJSON_SUFFIXES:
        rows = _read_geojson(path, options)
    else:
        rows = stacked(tables_with(path, options, *PLACE_NEEDS), _table_rows)
        origins = zip(rows["sheet"], rows["line"], strict=True)
        rows["where"] = [location(path, *origin) for origin in origins]
    linked = rows["cell"].notna()
    shapes = shapely.make_valid(rows["shape"], method="structure", keep_collapsed=False)
    drawn = shapely.area(shapes) > 0
    on_earth = shapely.covered_by(shapes, shapely.box(-180, -90, 180, 90))

    for bad, cause, fix in [
        (rows["poi"].isna(), "this POI has no name", "Give it a 'poi' or 'name'."),
        (~drawn & ~linked, "this POI has no polygon and no cell", "Give it one, or delete it."),
        (
            drawn & ~on_earth,
            "this polygon is not in degrees of longitude and latitude",
            "Export it in WGS-84 (EPSG:4326), longitude first.",
        ),
        (
            linked & ~rows["share"].between(0, 1, inclusive="right"),
            "the share is not above 0 and at most 1",
            "Give it as a fraction, or leave it out.",
        ),
    ]:
        if bad.any():
            raise InputError(rows["where"][bad].iloc[0], cause, fix)
    return Places(
        rows.assign(wkb=shapely.to_wkb(shapes)).loc[drawn, ["poi", "wkb"]],
        rows.loc[linked, ["poi", "cell", "share"]],
        bool(rows["simulated"].any()),
    )


def _table_rows(columns: Columns) -> pd.DataFrame:
    wkt = columns.ids("geometry").to_numpy(dtype=object, na_value=None)
    shares = columns.numbers(["share"]).reindex(columns=["share"]).fillna(1.0)
    return shares.assign(
        poi=columns.ids("poi").fillna(columns.ids("name")),
        cell=columns.cells(),
        shape=shapely.from_wkt(wkt, on_invalid="fix"),
    )


def _read_geojson(path: Path, options: InputOptions) -> pd.DataFrame:
    try:
        document = json.loads(read_text(path))
        features = [document] if document["type"] == "Feature" else document["features"]
        rows = [_feature_row(feature, options) for feature in features]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, ShapelyError) as error:
        raise InputError(
            path, f"this is not a GeoJSON feature collection ({error!r})", "Export it again."
        ) from error
    frame = pd.DataFrame(rows, columns=["poi", "shape", "simulated"]).astype({"poi": "str"})
    where = [f"{path}, feature {number}" for number in frame.index + 1]
    return frame.assign(cell=pd.Series(dtype="str"), share=1.0, where=where)


def _feature_row(feature: dict[str, Any], options: InputOptions) -> tuple[Any, Any, bool]:
    values = {header_key(key): value for key, value in (feature.get("properties") or {}).items()}
    keys = [str(options.columns.get("poi", "poi")), "poi id", "name", "名称", "id"]
    names = (values.get(header_key(key)) for key in keys)
    name = next((name for name in names if name not in (None, "")), feature.get("id"))
    outline = shape(feature["geometry"]) if feature.get("geometry") else None
    return name, outline, values.get("simulated") is True
