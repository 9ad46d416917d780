"""What `ranflow inspect` shows of a MAT, NumPy or HDF5 file."""

from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.options import InputOptions
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.sounding_types import KINDS, Responses, Series
from ranflow.readers.soundings import read_sounding
from ranflow.readers.variables import read_variables


def summary_of(
    path: Path, layout: Layout, options: InputOptions
) -> tuple[str, pd.DataFrame, list[str]]:
    """Its kind, a row for each snapshot, and problems. Until it can be read, a row a variable."""
    variables = read_variables(path) or {}
    try:
        sounding = read_sounding(path, layout, options)
    except InputError as error:
        rows = [(name, str(one.shape), str(one.dtype)) for name, one in variables.items()]
        table = pd.DataFrame(rows, columns=["variable", "shape", "type"])
        return "variables", table, [f"{error.cause}. {error.fix}"]
    table, problems = sounding.snapshots, []
    if isinstance(sounding, Series):
        table = table.join(sounding.values)
    elif isinstance(sounding, Responses):
        _, antennas, places = sounding.values.shape
        table = table.assign(antennas=antennas, samples=places)
        if missing := (~np.isfinite(sounding.values)).any(axis=(1, 2)).sum():
            problems.append(f"{missing:,} snapshots have missing values")
    return KINDS[type(sounding)], table, problems
