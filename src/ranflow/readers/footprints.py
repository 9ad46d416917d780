"""Building outlines with heights or storeys, from any format of map layer."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from rasterio.features import rasterize
from rasterio.windows import Window

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.catalogue import header_key
from ranflow.readers.grids import DEGREES, Bounds, Grid, transformer
from ranflow.readers.layers import read_layers
from ranflow.readers.options import InputOptions
from ranflow.readers.rasters import FOOT_M

HEIGHT_HEADERS = ("height", "height_m", "building:height", "building height", "高度")
STOREY_HEADERS = ("building:levels", "levels", "storeys", "floors", "floor", "num_floors", "层数")
TALLEST_M = 1000
# In square degrees, about 0.01 m².
SPECK = 1e-12
_MEASURE = r"^(\d+(?:[.,]\d+)?)\s*(?:m|metres|meters|(ft|feet|'))?$"


@dataclass(frozen=True)
class Footprints:
    path: Path
    crs: str | None
    bounds: Bounds
    shapes: NDArray[np.object_]
    height_m: Floats
    """NaN where a building has neither a height nor storeys."""
    simulated: bool
    undrawn: int
    """Features that have no area, and are left out."""

    @classmethod
    def open(cls, path: Path, storey_m: float, options: InputOptions) -> Self:
        """Coordinates that are too large for degrees and name no other system are local metres."""
        layers = [table.frame.rename(columns=header_key) for table in read_layers(path, options)]
        rows = pd.concat([pd.DataFrame(columns=["geometry"]), *layers], ignore_index=True)
        shapes = shapely.from_wkt(
            rows["geometry"].to_numpy(object, na_value=None), on_invalid="fix"
        )
        with np.errstate(all="ignore"):
            shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
        if not (drawn := shapely.area(shapes) > 0).any():
            raise InputError(path, "it holds no polygon", "Export the buildings' outlines.")
        rows, shapes = rows[drawn], shapes[drawn]
        if (usual_area := np.median(shapely.area(shapes))) < SPECK:
            cause = "its buildings are specks, so these are degrees taken for metres"
            raise InputError(path, cause, "Export it with its true coordinate system.")
        bounds = shapely.total_bounds(shapes)
        in_degrees = (np.abs(bounds) <= [180, 90, 180, 90]).all() and usual_area < 1
        height_m = _measures(rows, HEIGHT_HEADERS).fillna(
            storey_m * _measures(rows, STOREY_HEADERS)
        )
        height_m = height_m.where(height_m <= TALLEST_M).to_numpy()
        simulated = "simulated" in rows and bool((rows["simulated"].str.lower() == "true").any())
        crs = DEGREES if in_degrees else None
        return cls(path, crs, tuple(bounds), shapes, height_m, simulated, int(np.sum(~drawn)))

    def on(self, grid: Grid) -> Self:
        """In the grid's coordinates, lowest first, so that the tallest is drawn last."""
        order = np.argsort(self.height_m, kind="stable")
        shapes = self.shapes[order]
        if self.crs != grid.crs:
            moved = transformer(self.crs, grid.crs).transform
            shapes = shapely.transform(shapes, moved, interleaved=False)
        bounds, height_m = tuple(shapely.total_bounds(shapes)), self.height_m[order]
        return replace(self, crs=grid.crs, bounds=bounds, shapes=shapes, height_m=height_m)

    def read(self, grid: Grid, window: Window) -> Floats:
        """The height at each pixel's centre, 0 between buildings. They must be `on` the grid."""
        near = np.sort(self._tree.query(shapely.box(*grid.bounds(window))))
        heights_m = np.zeros((window.height, window.width), np.float32)
        if len(near):
            drawn = zip(self.shapes[near], self.height_m[near], strict=True)
            rasterize(drawn, out=heights_m, transform=grid.transform(window))
        return heights_m

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)


def _measures(rows: pd.DataFrame, headers: tuple[str, ...]) -> pd.Series:
    """Text such as `12.5 m` or `40 ft` too. Exports write 0 where they do not know."""
    found = pd.Series(np.nan, rows.index)
    for key in filter(rows.columns.__contains__, map(header_key, headers)):
        parts = rows[key].astype("str").str.extract(_MEASURE)
        values = parts[0].str.replace(",", ".").astype(float) * np.where(parts[1].isna(), 1, FOOT_M)
        found = found.fillna(values.where(values > 0))
    return found
