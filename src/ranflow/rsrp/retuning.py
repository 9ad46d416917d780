"""A cell whose tilt, azimuth, height, power or frequency has changed since it was measured.

Its measurements speak for the old antenna. So it is predicted as it was, and the formula says what
the change does.
"""

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.readers.measurements import ANTENNA, TILT_PARTS

RETUNED = "the antenna has changed since it was measured"
SAME_TILT_DEG = 0.01


def measured_antennas(links: pd.DataFrame, cell: Ints) -> Floats:
    """[cell, `ANTENNA`], and a last row for a new cell. Blank where a cell's rows disagree."""
    settings = np.full((cell.max() + 2, len(ANTENNA)), np.nan, np.float32)
    for setting, name in zip(settings.T, ANTENNA, strict=True):
        setting[cell] = values = links[name].to_numpy()
        setting[cell[setting[cell] != values]] = np.nan
    return settings


def as_measured(links: pd.DataFrame, settings: Floats) -> pd.DataFrame:
    """The links that differ from their rows of `measured_antennas`, with those put back."""
    now = np.column_stack([links[name] for name in ANTENNA])
    differs, tilts = np.abs(now - settings) > 0, np.isin(ANTENNA, TILT_PARTS)
    same_beam = np.abs((now - settings)[:, tilts].sum(axis=1)) < SAME_TILT_DEG
    differs[np.ix_(same_beam, tilts)] = False
    rows = differs.any(axis=1)
    then = np.where(differs[rows], settings[rows], now[rows])
    return (
        links[rows].assign(**dict(zip(ANTENNA, then.T, strict=True))) if rows.any() else links[:0]
    )
