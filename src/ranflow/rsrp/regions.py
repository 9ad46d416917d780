"""Cuts a network into regions, so that a country needs no more memory at a time than a city."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.pipeline.fingerprints import digest

REGION_ROWS = 1_000_000
WIDEST_M, NARROWEST_M = 2**27, 2**8


def regions(masts_m: Floats, cell: Ints) -> Ints:
    """Each cell's region, given each measurement's cell.

    Regions are halves of halves of the plane, so new measurements in one do not move the others.
    """
    rows, region = np.bincount(cell, minlength=len(masts_m)), np.empty(len(masts_m), np.int32)

    def halved(cells: Ints, side_m: float, axis: int) -> Iterator[Ints]:
        if rows[cells].sum() <= REGION_ROWS or side_m < NARROWEST_M:
            yield cells
            return
        odd = masts_m[cells, axis] // side_m % 2 == 1
        for half in filter(len, (cells[~odd], cells[odd])):
            yield from halved(half, side_m / (1 + axis), 1 - axis)

    for number, cells in enumerate(halved(np.arange(len(masts_m)), WIDEST_M, 0)):
        region[cells] = number
    return region


def frame_digest(rows: pd.DataFrame) -> str:
    """Of `cell` and columns of numbers, far quicker than one of the frame's Parquet."""
    cell, names = pd.factorize(rows["cell"])
    numbers = [digest(name, rows[name].to_numpy().tobytes()) for name in rows if name != "cell"]
    return digest(names.tolist(), cell.tobytes(), numbers)
