"""Where the POIs and their cells are, for the map and as GeoJSON."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import shapely

from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.poi import paths
from ranflow.readers.identity import matches

GEOJSON = paths.REPORTS / "pois.geojson"
POSITION = ["longitude", "latitude"]
# About a metre, and a tenth of one.
DRAWN_TOLERANCE_DEG, DECIMALS = 1e-5, 6


def placed_cells(period: str) -> pd.DataFrame:
    """By the `cell` of the period's counters: its `cell_name`, `POSITION` and `azimuth_deg`."""
    table = read_frame(paths.CELLS)
    counters = read_frame(period_file(paths.COUNTER_SUMS, period), ["cell", "cell_name"])
    ids = matches(table, counters)
    # A cell that sent no counters keeps the table's id, as it does among the members.
    table = table.assign(cell=table["cell"].map(ids).astype("str").fillna(table["cell"]))
    return table.drop_duplicates("cell").set_index("cell")


def geometries(pois: pd.Series, members: pd.DataFrame, cells: pd.DataFrame) -> np.ndarray:
    """Each one's outline, or else the mean position of its cells, or else None."""
    wkb = read_frame(paths.OUTLINES).set_index("poi")["wkb"].reindex(pois)
    outlines = shapely.from_wkb(wkb.to_numpy(object, na_value=None))
    means = members.groupby("poi")[POSITION].mean().reindex(pois)
    # A cell that is graded by itself has no members once it is silent.
    degrees = means.fillna(cells[POSITION].reindex(pois)).to_numpy()
    points = np.where(np.isnan(degrees).any(axis=1), None, shapely.points(degrees))
    shapes = np.where(shapely.is_missing(outlines), points, shapely.orient_polygons(outlines))
    return shapely.transform(shapes, lambda corners: corners.round(DECIMALS))


def centres(shapes: np.ndarray) -> dict[str, np.ndarray]:
    corners = shapely.bounds(shapely.point_on_surface(shapes))
    return dict(zip(POSITION, corners.T, strict=False))


def drawn(shapes: np.ndarray) -> list[str]:
    """As GeoJSON, less the detail that no map of them would show."""
    return _texts(shapely.simplify(shapes, DRAWN_TOLERANCE_DEG))


def features(rows: pd.DataFrame, shapes: np.ndarray) -> Iterable[str]:
    properties = rows.to_json(orient="records", lines=True, force_ascii=False).split("\n")
    return (
        f'{{"type":"Feature","properties":{one},"geometry":{geometry}}}'
        for one, geometry in zip(properties, _texts(shapes), strict=False)
    )


def feature_collection(features: Iterable[str]) -> bytes:
    lines = ",\n".join(features)
    return f'{{"type":"FeatureCollection","features":[\n{lines}\n]}}\n'.encode()


def _texts(shapes: np.ndarray) -> list[str]:
    return [text or "null" for text in shapely.to_geojson(shapes)]
