"""Measured RSRP on the map, which calibrates and tests the field model, and shows the traffic."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.arrays import Ints
from ranflow.coverage.heights import HeightMap
from ranflow.coverage.tables import POSITIONS, pixels_of
from ranflow.readers.measurements import link_tables, stream_links
from ranflow.readers.options import InputOptions
from ranflow.readers.records import ORIGIN

MEASURED = ["time", "cell", *POSITIONS, "rsrp_dbm", "frequency_mhz"]
MOST_SAMPLES = 1_000_000


def stream_measured(path: Path, options: InputOptions) -> Iterator[pd.DataFrame]:
    """`ORIGIN`, and whichever of `MEASURED` the file has. Most of a report has no position."""
    for rows in stream_links(link_tables(path, options), times=True):
        placed = rows.filter(POSITIONS).notna().any(axis=1)
        yield rows.filter([*MEASURED, *ORIGIN])[placed]


def drawn(stretches: Iterable[pd.DataFrame], heights: HeightMap, seed: int) -> pd.DataFrame:
    """The columns of `no_samples`, for at most `MOST_SAMPLES` of the samples on the map.

    Each sample's lot is a seeded hash of its values, and the lowest lots are kept, in their order.
    So a copy counts once, it does not matter how the files are cut, and any first rows are a fair
    sample too.
    """
    kept = no_samples()
    lots: Ints = np.zeros(0, np.uint64)
    for rows in stretches:
        lot = pd.util.hash_pandas_object(rows.filter(MEASURED), index=False).to_numpy()
        lot = pd.util.hash_array(lot ^ np.uint64(seed))
        if len(lots) == MOST_SAMPLES:
            rows, lot = rows[lot < lots[-1]], lot[lot < lots[-1]]
        row, column = pixels_of(rows, heights.grid, "the samples")
        on_map = heights.has(row, column)
        new = rows.assign(row=row, column=column).reindex(columns=kept.columns)[on_map]
        lots, first = (
            one[:MOST_SAMPLES] for one in np.unique(np.append(lots, lot[on_map]), return_index=True)
        )
        kept = pd.concat([kept, new.astype(kept.dtypes)]).take(first)
    return kept.reset_index(drop=True)


def no_samples() -> pd.DataFrame:
    kinds = {"cell": "str", "row": "int32", "column": "int32", "rsrp_dbm": "float32"}
    kinds["frequency_mhz"] = "float32"
    return pd.DataFrame(columns=list(kinds)).astype(kinds)
