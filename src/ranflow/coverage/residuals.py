"""Samples beside what the field model says of them."""

from functools import cache, partial

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.coverage.field import loss_terms, trace_points
from ranflow.coverage.network import Network, by_mast, cell_keys
from ranflow.coverage.params import Propagation
from ranflow.pipeline.frames import positions_in
from ranflow.readers.identity import id_keys
from ranflow.readers.measurements import OTHER_BAND_SHARE

NUMBERS = ("pattern_share", "diffraction_share", "indoor_db", "blocked_db", "slope_db", "offset_db")
"""The fields of `Propagation` that calibration fits. The loss is linear in them."""


def numbers_of(model: Propagation) -> Floats:
    return np.array([getattr(model, name) for name in NUMBERS], float)


def sample_keys(samples: pd.DataFrame) -> pd.Series:
    """The `id_keys` of their cells, of which there are far fewer than samples."""
    codes, names = pd.factorize(samples["cell"])
    return pd.Series(id_keys(pd.Series(names, dtype="str")).array.take(codes, allow_fill=True))


def cell_numbers(network: Network, samples: pd.DataFrame) -> Ints:
    """The position of each sample's cell in the network, or -1, as for one on another band."""
    number = positions_in(cell_keys(network.cells), sample_keys(samples))
    listed_mhz = np.array([*(cell.frequency_mhz for cell in network.cells), np.nan])[number]
    apart = np.abs(samples.get("frequency_mhz", np.nan) / listed_mhz - 1)
    return np.where(apart > OTHER_BAND_SHARE, -1, number)


def terms_of(network: Network, samples: pd.DataFrame) -> tuple[Floats, Floats]:
    """The RSRP of each sample is predicted as `clear_dbm - terms @ numbers_of(model)`.

    Both are NaN for a sample of an unlisted cell, out of reach, or behind an unknown height.
    """
    model, number = network.model, cell_numbers(network, samples)
    of_cell = pd.Series(number).groupby(number).indices
    row, column = samples[["row", "column"]].to_numpy(int).T
    clear_dbm, terms = np.full(len(row), np.nan), np.full((len(row), len(NUMBERS)), np.nan)
    for mast, members in by_mast(network.cells):
        if not (members := [member for member in members if member in of_cell]):
            continue
        at = np.concatenate([of_cell[member] for member in members])
        near, paths = trace_points(model, network.heights, mast, row[at], column[at])
        at, terms_at = at[near], cache(partial(loss_terms, model, paths))
        for member in members:
            cell, own = network.cells[member], number[at] == member
            formula_db, named = terms_at(cell.frequency_mhz)
            aim = paths.bearing, paths.depression, cell.azimuth_deg, cell.tilt_deg
            named = named | {"pattern_share": cell.pattern.attenuation_db(*aim)}
            in_order = np.broadcast_arrays(*(named[name] for name in NUMBERS))
            terms[at[own]] = np.transpose(in_order)[own]
            clear_dbm[at[own]] = cell.power_dbm + cell.pattern.gain_dbi - formula_db[own]
    return clear_dbm + 0 * terms.sum(axis=1), terms


def by_cell(network: Network, samples: pd.DataFrame) -> pd.DataFrame:
    """For each `key` that is heard: the means of its samples and of the model's errors on them.

    `listed` is the fingerprint of the cell that they were predicted from, or empty if none was.
    """
    clear_dbm, terms = terms_of(network, samples)
    predicted_dbm = clear_dbm - (terms * numbers_of(network.model)).sum(axis=1)
    miss_db = predicted_dbm - samples["rsrp_dbm"].to_numpy()
    rows = samples.assign(predicted_dbm=predicted_dbm, bias_db=miss_db, error_db=abs(miss_db))
    groups = rows.groupby(sample_keys(samples).set_axis(rows.index).rename("key"))
    cells = groups[["rsrp_dbm", "predicted_dbm", "bias_db", "error_db"]].mean().round(2)
    return cells.assign(
        cell=groups["cell"].min(),
        samples=groups["rsrp_dbm"].count(),
        listed=fingerprints(network).reindex(cells.index, fill_value=""),
    ).reset_index()


def fingerprints(network: Network) -> pd.Series:
    """Of each cell, by its key."""
    listed = pd.Series([one.fingerprint for one in network.cells], cell_keys(network.cells), "str")
    return listed[~listed.index.duplicated()]
