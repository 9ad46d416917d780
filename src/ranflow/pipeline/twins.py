"""Rows for one object and time, from a repeated export or from a family of files."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ranflow.errors import InputError
from ranflow.pipeline.partitions import CheckedFile
from ranflow.readers.sources import location

# Excel keeps 15 digits, so the same export saved twice can differ in the last.
TOLERANCE = 1e-9


def merged(rows: pd.DataFrame, files: Sequence[CheckedFile], key: list[str]) -> pd.DataFrame:
    """One row a key, in key order. Twins may fill each other's blanks, but not differ."""
    keys = rows.groupby(key).ngroup().to_numpy()
    order = keys.argsort(kind="stable")
    leads = np.diff(keys[order], prepend=-1) > 0
    whole = rows.drop(columns=["sheet", "line"]).take(order[leads]).reset_index(drop=True)
    twins = order[~leads]
    for name in whole.select_dtypes(float) if len(twins) else []:
        given, kept = rows[name].to_numpy(), whole[name].to_numpy(copy=True)
        known = twins[~np.isnan(given[twins])]
        filling = known[np.isnan(kept[keys[known]])]
        kept[keys[filling]] = given[filling]
        differs = ~np.isclose(kept[keys[known]], given[known], TOLERANCE, 0)
        if differs.any():
            raise _conflict(rows[keys == keys[known[differs]].min()], name, files, key)
        whole[name] = kept
    return whole


def _conflict(
    twins: pd.DataFrame, name: str, files: Sequence[CheckedFile], key: list[str]
) -> InputError:
    one, other = (twins.loc[at] for at in sorted([twins[name].idxmin(), twins[name].idxmax()]))
    places = [location(files[at["file"]].path, at["sheet"], at["line"]) for at in (one, other)]
    row_name = " at ".join(filter(None, map(str, one[key])))
    return InputError(
        places[0],
        f"{name} of {row_name} is {one[name]:.12g} here but {other[name]:.12g} in {places[1]}",
        "Remove the outdated row or file. If the clocks went back then, set input.timezone.",
    )
