"""Reads one file of samples, with the rules that find its impossible rows."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ranflow.coverage.samples import stream_measured
from ranflow.pipeline.rules import OF_SAMPLES, TIMED, in_ranges
from ranflow.pipeline.validation import Ruled
from ranflow.readers.grids import DEGREES, Grid, transformed, widened
from ranflow.readers.options import InputOptions


def ruled_samples(path: Path, grid: Grid, options: InputOptions) -> Iterator[Ruled]:
    """Samples elsewhere on the earth are not this track's. A file need have no times."""
    for rows in stream_measured(path, options):
        rows = rows[~_elsewhere(rows, grid)]
        rules = in_ranges(OF_SAMPLES, rows)
        if "time" in rows:
            yield Ruled(str(path), rows, [TIMED, *rules])
        else:
            yield Ruled(str(path), rows.assign(time=pd.Series(dtype="datetime64[us]")), rules)


def _elsewhere(rows: pd.DataFrame, grid: Grid) -> pd.Series:
    """A quick look, which spares projecting a nation's samples for one city's map."""
    if not grid.crs or "longitude" not in rows:
        return pd.Series(False, rows.index)
    west, south, east, north = transformed(grid.bounds(widened(grid.whole, 1)), grid.crs, DEGREES)
    longitude, latitude = rows["longitude"], rows["latitude"]
    near = latitude.between(south, north) & ((longitude - west) % 360 <= (east - west) % 360)
    return (longitude.abs() <= 180) & (latitude.abs() <= 90) & ~near
