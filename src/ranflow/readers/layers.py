"""GeoJSON, shapefiles, GeoPackage and KML as tables, with `geometry` as WKT in WGS-84."""

import json
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pandas as pd
import shapely

from ranflow.readers.coordinates import declared_crs, to_wgs84
from ranflow.readers.layout import stripped
from ranflow.readers.options import InputOptions
from ranflow.readers.privacy import without_identifiers
from ranflow.readers.sources import MAX_WHOLE_BYTES, damaged, read_text, reading, too_large
from ranflow.readers.table import Table

TEXT_SUFFIXES = {".geojson", ".json"}
LAYER_SUFFIXES = {".shp", ".gpkg", ".kml", ".kmz", *TEXT_SUFFIXES}
SIDECAR_SUFFIXES = {".shx", ".dbf", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".qmd", ".qpj"}
# GDAL picks its driver by content, and some drivers follow links to other files and hosts.
_OPENINGS = {".shp": b"\0\0\x27\x0a", ".gpkg": b"SQLite format 3", ".kmz": b"PK", ".zip": b"PK"}


def is_layer_file(path: Path) -> bool:
    if path.suffix.lower() == ".zip" and is_zipfile(path):
        with ZipFile(path) as archive:
            return any(name.lower().endswith(".shp") for name in archive.namelist())
    return path.suffix.lower() in LAYER_SUFFIXES


def is_sidecar(path: Path) -> bool:
    return path.suffix.lower() in SIDECAR_SUFFIXES or path.name.lower().endswith(".shp.xml")


def read_layers(path: Path, options: InputOptions) -> Iterator[Table]:
    """A table a layer, whose lines are its features. A declared system overrides the file's."""
    import pyogrio  # GDAL is slow to load
    from pyogrio.errors import DataLayerError, DataSourceError

    with reading(path, DataSourceError, DataLayerError), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # of rings that are repaired later
        source = _checked(path)
        for number, (layer, _) in enumerate(pyogrio.list_layers(source)):
            about, ids, wkb, fields = pyogrio.raw.read(source, number, return_fids=True)
            if wkb is None:
                continue
            crs = declared_crs(path, options) or about["crs"]
            shapes = shapely.force_2d(shapely.from_wkb(wkb, on_invalid="fix"))
            shapes = shapely.transform(shapes, partial(to_wgs84, crs=crs), interleaved=False)
            columns = dict(zip(about["fields"], fields, strict=True))
            columns["geometry"] = shapely.to_wkt(shapes, rounding_precision=-1)
            frame = pd.DataFrame(
                {name: stripped(pd.Series(one).astype("str")) for name, one in columns.items()}
            )
            table = Table(
                path,
                frame.set_axis(range(1, len(ids) + 1)),
                "" if path.suffix.lower() in TEXT_SUFFIXES else layer,
            )
            yield without_identifiers(table, options.private_columns)


def _checked(path: Path) -> Path | bytes:
    suffix = path.suffix.lower()
    if path.stat().st_size > MAX_WHOLE_BYTES:
        raise too_large(path, f"{MAX_WHOLE_BYTES >> 30} GiB")
    if suffix in _OPENINGS:
        with path.open("rb") as file:
            if file.read(16).startswith(_OPENINGS[suffix]):
                return path.resolve()
    else:
        text = read_text(path).lstrip()
        if suffix == ".kml" and "<kml" in text[:1000] and "<!ENTITY" not in text:
            return path.resolve()
        if suffix in TEXT_SUFFIXES and _is_geojson(text):
            return text.encode()
    raise damaged(path, f"it is not {suffix[1:]} with features")


def _is_geojson(text: str) -> bool:
    """GDAL passes over a feature whose type is misspelt, without a word."""
    try:
        document = json.loads(text)
        features = document["features"] if document["type"] == "FeatureCollection" else [document]
        return all(feature["type"] == "Feature" for feature in features)
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
