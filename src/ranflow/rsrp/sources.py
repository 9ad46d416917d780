"""Files or data frames, as a user has them, read and checked outside a workspace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ranflow.errors import InputError
from ranflow.pipeline.raw import all_simulated, files_in
from ranflow.readers.columns import Columns, having
from ranflow.readers.measurements import (
    NEEDS,
    RASTER_SUFFIXES,
    is_measured,
    link_tables,
    read_links,
)
from ranflow.readers.options import InputOptions
from ranflow.readers.table import Table
from ranflow.rsrp.cells import cell_table
from ranflow.rsrp.checks import impossible, with_offsets
from ranflow.rsrp.joining import (
    identities,
    joined,
    stop_if_degrees_as_metres,
    stop_if_mixed_axes,
)
from ranflow.rsrp.points import axes_of
from ranflow.rsrp.set_aside import listed, refusal, stop_if_too_many

Source: TypeAlias = str | PathLike[str] | pd.DataFrame


@dataclass(frozen=True)
class Measurements:
    rows: pd.DataFrame
    """The usable ones, each with its antenna."""
    cells: pd.DataFrame | None
    rasters: list[Path]
    set_aside: pd.DataFrame
    simulated: bool


def tables_of(source: Source, options: InputOptions) -> Iterator[Columns]:
    if not isinstance(source, pd.DataFrame):
        return link_tables(Path(source), options)
    frame = source.rename(columns=str).set_axis(pd.RangeIndex(1, len(source) + 1))
    return having([Table(Path("the data frame"), frame)], options, *NEEDS)


def read_measurements(
    sources: Sequence[Source], options: InputOptions, max_set_aside_share: float
) -> Measurements:
    """A table with an RSRP or a path loss is measurements, any other a cell table. A GeoTIFF is a
    map, and a folder stands for its files."""
    rasters, measured, tables = [], [], []
    for source in _unfolded(sources):
        if isinstance(source, Path) and source.suffix.lower() in RASTER_SUFFIXES:
            rasters.append(source)
            continue
        for table in tables_of(source, options):
            if is_measured(table):
                measured.append(read_links([table]).assign(file=str(table.table.path)))
            elif not table.table.may_be_empty:
                tables.append(table)
    if not measured:
        raise InputError(
            tables[0].table.where() if tables else ", ".join(map(str, sources)),
            "there is no column of RSRP or path loss to learn from",
            "Give a file of measurements, or name its column with --column rsrp_dbm=YOUR_HEADER.",
        )
    stop_if_mixed_axes({one["file"].iloc[0]: axes_of(one) for one in measured if len(one)})
    rows = pd.concat(measured, ignore_index=True)
    del measured
    simulated = all_simulated(rows.groupby("file")["simulated"].any().to_dict())
    cells = cell_table(tables)
    rows, reasons = checked(rows, cells, measured=True)
    set_aside = listed(rows, reasons)
    stop_if_too_many(set_aside, len(rows), max_set_aside_share, "measurements")
    rows = rows.drop(columns=["file", "sheet", "line", "simulated"])
    if len(reasons) == len(rows):
        raise refusal(set_aside, "No row can be used: mend them, or export them again.")
    rows = rows.drop(index=reasons.index) if len(reasons) else rows
    repeated = pd.Series(identities(rows)).duplicated().to_numpy()
    rows = rows[~repeated] if repeated.any() else rows
    return Measurements(rows, cells, rasters, set_aside, simulated)


def checked(
    rows: pd.DataFrame, cells: pd.DataFrame | None, *, measured: bool
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows with their antennas, and the reason for each that cannot be used."""
    alone = impossible(with_offsets(rows, measured=measured))
    rows, as_links = joined(rows, cells, measured=measured)
    stop_if_degrees_as_metres(rows, rows["file"].iloc[0])
    return rows, alone.combine_first(as_links) if len(alone) else as_links


def _unfolded(sources: Sequence[Source]) -> list[Path | pd.DataFrame]:
    given = [one if isinstance(one, pd.DataFrame) else Path(one) for one in sources]
    return [
        file
        for one in given
        for file in (files_in(one) if isinstance(one, Path) and one.is_dir() else [one])
    ]
