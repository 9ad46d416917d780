"""The map that a model works on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.rsrp.ground import PIXEL_M, Ground, grid_over

# How far around the measurements the map is kept, for predictions there.
MARGIN_M = 3000
MOST_BLANK_SHARE = 0.05


def ground_of(points: pd.DataFrame, rasters: Sequence[Path], crs: str | None) -> Ground:
    """From the rasters, of which several may tile one layer, or else from the measured pixels."""
    if not rasters:
        return Ground.of_pixels(points)
    from ranflow.readers.rasters import layer_of, raster_box, read_raster

    at_m = points[["x_m", "y_m"]]
    low, high = at_m.min().to_numpy(), at_m.max().to_numpy()
    boxes = np.array([raster_box(path, crs) for path in rasters])
    if not ((boxes[:, :2] <= high) & (boxes[:, 2:] >= low)).all(axis=1).any():
        raise InputError(
            rasters[0],
            "the map lies wholly apart from the measurements",
            "Check that both use the same coordinates, or remove the map.",
        )
    low = np.maximum(low // 1000 * 1000 - MARGIN_M, boxes[:, :2].min(axis=0))
    high = np.minimum(-(-high // 1000) * 1000 + MARGIN_M, boxes[:, 2:].max(axis=0))
    west_m, south_m, pixel_m, shape = grid_over(*low, *high)
    layers: dict[str, Floats] = {}
    for path in rasters:
        name, values = layer_of(path), read_raster(path, crs, west_m, south_m, pixel_m, shape)
        values = values.clip(0) if name == "building_m" else values
        layers[name] = np.ascontiguousarray(np.fmax(layers.get(name, values), values))
    return Ground(west_m, south_m, pixel_m, layers, whole=True)


def what_the_map_lacks(points: pd.DataFrame, ground: Ground) -> list[str]:
    if "building_m" not in ground.layers:
        return ["there is no map of buildings: no path counts as blocked by one"]
    notes = []
    if ground.pixel_m > PIXEL_M:
        notes.append(f"the area is so large that its map has pixels of {ground.pixel_m:g} m")
    if not ground.whole:
        return [*notes, "there is no map file: obstacles are known only at the measured pixels"]
    heights_m = ground.at("building_m", points["x_m"].to_numpy(), points["y_m"].to_numpy())
    if (blank := np.isnan(heights_m).mean()) > MOST_BLANK_SHARE:
        notes.append(f"the map of buildings is blank at {blank:.0%} of the points")
    return notes
