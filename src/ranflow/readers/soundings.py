"""Channel soundings from any file: responses, lists of paths, or ready-made series."""

from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays
from ranflow.errors import InputError
from ranflow.readers.columns import Columns
from ranflow.readers.options import InputOptions
from ranflow.readers.sounding_arrays import is_simulated, listing, quantities_among, response_among
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.sounding_tables import headers_of, is_sounding, series_in, sounding_in
from ranflow.readers.sounding_types import Series, Sounding
from ranflow.readers.table import Table
from ranflow.readers.tables import WORKBOOK_SUFFIXES, read_tables
from ranflow.readers.variables import UNNAMED, read_variables

# With a bin's length declared, a table this wide is a grid of responses, not many series.
LEAST_WIDE = 16
_NUMBER_AS_HEADER = r"[-+(−]?[\d.,]+(?:[eE][-+]?\d+)?[-)]?(?: \[\d+\])?"


def read_sounding(path: Path, layout: Layout, options: InputOptions) -> Sounding:
    variables = read_variables(path)
    if variables is not None and (response := response_among(path, variables, layout)):
        return response
    sounding = sounding_in(_columns(path, variables, options), layout)
    if isinstance(sounding, Series) and layout.bin_ns and sounding.values.shape[1] >= LEAST_WIDE:
        grid = {UNNAMED: sounding.values.to_numpy(), "simulated": np.array(sounding.simulated)}
        clocks = sounding.snapshots.filter(["time_s"]).items()
        grid |= {str(name): clock.to_numpy() for name, clock in clocks}
        return response_among(path, grid, layout) or sounding
    return sounding


def read_series(path: Path, column: str | None, options: InputOptions) -> Series:
    """That one column, or else all that hold numbers."""
    variables = read_variables(path)
    if variables and any(array.dtype.kind == "c" for array in variables.values()):
        raise _not_series(path)
    columns = _columns(path, variables, options)
    if is_sounding(headers_of(columns)):
        raise _not_series(path)
    return series_in(columns, column)


def _not_series(path: Path) -> InputError:
    fix = "`ranflow channel stats` makes series of them."
    return InputError(path, "it holds responses or paths, not series", fix)


def _columns(path: Path, variables: Arrays | None, options: InputOptions) -> Columns:
    if variables is not None:
        return Columns(_as_table(path, variables), options)
    # A workbook's other sheets may be notes, but two of data would be two links.
    tables = read_tables(path, options)
    filled = [one for one in tables if len(one.frame.select_dtypes("number").columns)]
    filled = (filled or tables) if path.suffix.lower() in WORKBOOK_SUFFIXES else tables
    if len(filled) > 1:
        cause = f"it holds several tables, such as {filled[0].sheet} and {filled[1].sheet}"
        raise InputError(path, cause, "Save each link as a file of its own.")
    headers = filled[0].frame.columns
    if headers.str.fullmatch(_NUMBER_AS_HEADER).mean() > 0.5:
        raise InputError(
            filled[0].where(),
            "its first row is mostly numbers, so is no header, but not all of it is",
            "Add a header, or leave nothing but numbers in the file, with nan for a missing one.",
        )
    return Columns(filled[0], options)


def _as_table(path: Path, variables: Arrays) -> Table:
    """Vectors of one length as columns, or arrays of [snapshot, path] as a row for each path."""
    arrays = {name.rpartition("/")[2]: one for name, one in variables.items() if one.ndim}
    known, _ = quantities_among(arrays)
    shapes = {array.shape for array in arrays.values()}
    shape = known["delay_s"].shape if is_sounding(known) and "delay_s" in known else None
    if shape is None and (len(shapes) != 1 or len(shape := shapes.pop()) != 1):
        cause = f"it holds no response, list of paths or series, only {listing(variables)}"
        raise InputError(path, cause, "docs/channel.md lists the forms that ranflow reads.")
    if len(shape) == 2:
        if known.get("time_s", np.empty(shape[0])).size != shape[0]:
            cause = f"its paths have the shape {shape}, with snapshots not along the first axis"
            raise InputError(path, cause, "Save them transposed.")
        each = {"snapshot": np.arange(shape[0])} | {
            n: a for n, a in arrays.items() if a.shape == shape[:1]
        }
        arrays |= {name: np.broadcast_to(one[:, None], shape) for name, one in each.items()}
    frame = pd.DataFrame({name: one.ravel() for name, one in arrays.items() if one.shape == shape})
    frame.index += 1
    frame = frame.astype(float).replace([np.inf, -np.inf], np.nan)
    return Table(path, frame.assign(simulated=is_simulated(variables)))
