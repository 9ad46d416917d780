"""Samples that the rows themselves decide, whatever their order and whichever files hold them."""

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.pipeline.frames import among

# This much of a period's sample is drawn evenly from its rows. The rest goes to the quieter cells.
EVEN_SHARE = 1 / 8
RUNGS_AN_OCTAVE = 4


def hashes(rows: pd.DataFrame) -> Ints:
    """Equal for equal rows. pandas would make a Python object of each cell's id."""
    codes, names = pd.factorize(rows["cell"], use_na_sentinel=False)
    cell = pd.util.hash_array(names.to_numpy(), categorize=False)[codes]
    return pd.util.hash_pandas_object(rows.assign(cell=cell), index=False).to_numpy()


def draws(hashed: Ints) -> Floats:
    """Uniform from 0 up to 1."""
    return (hashed >> 40).astype(np.float32) / 2**24


def drawn(rows: pd.DataFrame, share: float) -> pd.DataFrame:
    """Those whose `draw` is within the share, and at least one."""
    return rows[rows["draw"] <= max(share, rows["draw"].min())].reset_index(drop=True)


def stepped(share: float) -> float:
    """Rounded down to a ladder, so that a few more rows leave the others' sample as it was."""
    return min(1.0, 2 ** (np.floor(RUNGS_AN_OCTAVE * np.log2(share)).item() / RUNGS_AN_OCTAVE))


def shares_by_cell(counts: pd.Series, most: int) -> tuple[float, pd.Series]:
    """The share that every cell keeps at the least, and each one's, of about `most` rows in all.

    Cells get equal quotas, so that a quiet one can still be audited and predicted.
    """
    rows = counts.to_numpy()
    if rows.sum() <= most:
        return 1.0, pd.Series(1.0, counts.index)
    even = stepped(EVEN_SHARE * most / rows.sum())
    quota = stepped(1 / len(rows))
    while np.clip(more := quota * 2 ** (1 / RUNGS_AN_OCTAVE), even * rows, rows).sum() <= most:
        quota = more
    return even, (quota / counts).clip(even, 1)


def of_some_cells(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """The rows of so many cells, which their names alone decide."""
    cells = rows[["cell"]].drop_duplicates()
    if len(cells) <= count:
        return rows
    return rows[among(rows["cell"], cells["cell"].take(hashes(cells).argsort()[:count]))]


def outwards(masts_m: Floats, seed: int) -> Ints:
    """The cells' positions, by their distance from a random one."""
    centre_m = masts_m[np.random.default_rng(seed).integers(len(masts_m))]
    return np.hypot(*(masts_m - centre_m).T).argsort(kind="stable")
