"""Counters, positioned samples and cell tables, under ranflow's names and in its units.

Every frame has `sheet` and `line`, which say where a row came from, and `simulated`.
"""

from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.options import InputOptions

ORIGIN = ["sheet", "line", "simulated"]
COUNTER_NEEDS = ("time", "cell|site")
SAMPLE_NEEDS = ("time", "cell", "longitude", "latitude")
CELL_NEEDS = ("cell", "longitude", "latitude")


def read_counters(path: Path, names: Collection[str], options: InputOptions) -> pd.DataFrame:
    """`time`, `cell`, `site` and those of `names` that the file has. With no cells, sites serve."""

    def rows(columns: Columns) -> pd.DataFrame:
        sites = columns.ids("site")
        cells = columns.cells() if columns.has("cell") else sites
        return columns.numbers(names).assign(time=columns.times(), cell=cells, site=sites)

    return stacked(tables_with(path, options, *COUNTER_NEEDS), rows)


def read_samples(path: Path, options: InputOptions) -> pd.DataFrame:
    """`time`, `cell`, `longitude`, `latitude`, `rsrp_dbm`, and `mdt`: false for a positioned MR."""

    def rows(columns: Columns) -> pd.DataFrame:
        names = ["longitude", "latitude", "rsrp_dbm"]
        mdt = ~columns.ids("source").str.lower().isin(["mr", "mro"])
        measured = columns.numbers(names).reindex(columns=names)
        return measured.assign(time=columns.times(), cell=columns.cells(), mdt=mdt)

    return stacked(tables_with(path, options, *SAMPLE_NEEDS), rows)


def read_cells(path: Path, options: InputOptions) -> pd.DataFrame:
    """`cell`, `longitude`, `latitude` and `azimuth_deg`, which an omnidirectional cell lacks."""

    def rows(columns: Columns) -> pd.DataFrame:
        names = ["longitude", "latitude", "azimuth_deg"]
        return columns.numbers(names).reindex(columns=names).assign(cell=columns.cells())

    return stacked(tables_with(path, options, *CELL_NEEDS), rows)


def stacked(tables: list[Columns], rows: Callable[[Columns], pd.DataFrame]) -> pd.DataFrame:
    frames = [
        rows(columns).assign(
            sheet=columns.table.sheet,
            line=columns.table.frame.index,
            simulated=columns.ids("simulated").str.lower().isin(["true", "yes", "1"]),
        )
        for columns in tables
    ]
    return pd.concat(frames, ignore_index=True)
