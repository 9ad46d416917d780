"""What `ranflow inspect` shows of a GeoTIFF or an antenna's pattern."""

from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.antennas import CUTS, read_antenna
from ranflow.readers.grids import Grid
from ranflow.readers.rasters import LIMITS, SAMPLED_SIDE, Raster, layer_of


def raster_summary(path: Path) -> tuple[str, pd.DataFrame, list[str]]:
    """Its kind, one row about its values as a coarse view shows them, and problems."""
    raster, problems = Raster.open(path), []
    try:
        layer = layer_of(path)
    except InputError as unnamed:
        layer, problems = "", [f"{unnamed.cause}. {unnamed.fix}"]
    west, south, east, north = raster.bounds
    pixel = max(east - west, north - south) / SAMPLED_SIDE
    shape = (max(int(side / pixel), 1) for side in (north - south, east - west))
    view = Grid(raster.crs, west, north, pixel, *shape)
    values = pd.Series(raster.read(view, view.whole, smooth=False).ravel())

    low, high = LIMITS.get(layer, (-np.inf, np.inf))
    shares = {
        "has no value": values.isna().mean(),
        f"is not from {low} to {high}": ((values < low) | (values > high)).mean(),
    }
    problems += [f"about {share:.1%} of it {what}" for what, share in shares.items() if share]
    problems += ["it has no coordinate system, so it is in local metres"] * (not raster.crs)
    row = {"layer": layer, "crs": raster.crs, "west": west, "south": south, "east": east}
    row |= {"north": north, **values.agg(["min", "median", "max"])}
    return "map", pd.DataFrame([row]), problems


def antenna_summary(path: Path) -> tuple[str, pd.DataFrame, list[str]]:
    """A row for each angle of each cut."""
    file = read_antenna(path)
    cuts = [
        pd.DataFrame({"cut": name.lower(), "angle_deg": angles_deg, "loss_db": loss_db})
        for name, (angles_deg, loss_db) in zip(CUTS, (file.horizontal, file.vertical), strict=True)
    ]
    return "antenna", pd.concat(cuts, ignore_index=True).assign(gain_dbi=file.gain_dbi), []
