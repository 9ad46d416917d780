"""POIs: polygons in WGS-84, or tables of the cells that serve each."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import shapely

from ranflow.errors import InputError
from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.coordinates import declared_crs, to_wgs84
from ranflow.readers.layers import is_layer_file, read_layers
from ranflow.readers.options import InputOptions
from ranflow.readers.records import stacked
from ranflow.readers.sources import location

PLACE_NEEDS = ("poi|name", "geometry|cell")


@dataclass(frozen=True)
class Places:
    outlines: pd.DataFrame
    """`poi` and `wkb`, a valid polygon or multipolygon."""
    links: pd.DataFrame
    """`poi`, `cell`, and `share`: how much of the cell's traffic is the POI's."""
    set_aside: pd.DataFrame
    """`sheet`, `line` and `reason` of each row with neither."""
    simulated: bool


def read_places(path: Path, options: InputOptions) -> Places:
    if is_layer_file(path):
        layers = (Columns(table, options) for table in read_layers(path, options))
        rows = stacked(layers, partial(_rows, crs=None))
    else:
        tables = tables_with(path, options, *PLACE_NEEDS)
        rows = stacked(tables, partial(_rows, crs=declared_crs(path, options)))
    shapes = shapely.make_valid(rows["shape"], method="structure", keep_collapsed=False)
    drawn, linked = shapely.area(shapes) > 0, rows["cell"].notna()
    # Two places may share a name, and one place may come in several rows under one id.
    shared = rows.groupby("name")["id"].transform("nunique") > 1
    rows["poi"] = rows["name"].mask(shared, rows["name"] + " (" + rows["id"] + ")")
    rows["poi"] = rows["id"].where(rows["id_is_name"]).fillna(rows["poi"]).fillna(rows["id"])

    for bad, cause, fix in [
        (
            rows["poi"].isna() & (drawn | linked),
            "this POI has no name",
            "Give it a 'poi' or 'name'.",
        ),
        (
            ~(drawn | linked) & (not (drawn | linked).any()),
            "no POI has a polygon or a cell",
            "Export areas, not points.",
        ),
        (
            drawn & ~shapely.covered_by(shapes, shapely.box(-180, -90, 180, 90)),
            "this polygon is not in degrees of longitude and latitude",
            "Declare its system in params.yaml, such as input.crs: {places: EPSG:32650}.",
        ),
        (
            linked & ~rows["share"].between(0, 1, inclusive="right"),
            "the share is not above 0 and at most 1",
            "Give it as a fraction, or leave it out.",
        ),
    ]:
        if bad.any():
            raise InputError(location(path, *rows.loc[bad.idxmax(), ["sheet", "line"]]), cause, fix)
    return Places(
        rows.assign(wkb=shapely.to_wkb(shapes)).loc[drawn, ["poi", "wkb"]],
        rows.loc[linked, ["poi", "cell", "share"]],
        rows.loc[~drawn & ~linked, ["sheet", "line"]].assign(reason="the POI has no polygon"),
        bool(rows["simulated"].any()),
    )


def _rows(columns: Columns, crs: str | None) -> pd.DataFrame:
    text = columns.raw("geometry").astype("str")
    # Map services write a ring as lon,lat;lon,lat.
    ring = "POLYGON((" + text.str.replace(",", " ").str.replace(";", ",").str.strip(", ") + "))"
    wkt = text.mask(text.str.match(r"[-\d]"), ring).to_numpy(dtype=object, na_value=None)
    shapes = shapely.force_2d(shapely.from_wkt(wkt, on_invalid="fix"))
    shares = columns.numbers(["share"]).reindex(columns=["share"]).fillna(1.0)
    return shares.assign(
        id=columns.ids("poi"),
        id_is_name="poi" in columns.options.columns
        or "poi" in map(str.lower, columns.headers("poi")),
        name=columns.ids("name"),
        cell=columns.cells(),
        shape=shapely.transform(shapes, partial(to_wgs84, crs=crs), interleaved=False),
    )
