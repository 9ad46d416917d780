"""Fits the field model's numbers to measured RSRP, and tests the fit on masts that it never saw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats, Ints
from ranflow.coverage.network import Network, by_mast
from ranflow.coverage.residuals import NUMBERS, cell_numbers, numbers_of, terms_of
from ranflow.coverage.tables import some_of
from ranflow.pipeline.fingerprints import digest

# The least, the most and the step of each number. Steps far under the model's error keep the
# numbers, and so the maps, as they are when a few of the table's rows change.
LIMITS = {
    "pattern_share": (0.2, 1.5, 0.1),
    "diffraction_share": (0, 1.5, 0.05),
    "indoor_db": (0, 40, 1),
    "blocked_db": (-40, 40, 1),
    "slope_db": (-20, 40, 2),
    "offset_db": (-80, 80, 1),
}
LOW, HIGH, STEPS = np.array([LIMITS[name] for name in NUMBERS], float).T
LEAST_SAMPLES, ENOUGH_SAMPLES, ENOUGH_OF_A_CELL, ENOUGH_MASTS = 200, 50_000, 100, 300
FOLDS = 5
# Errors past this count by their size, not its square.
OUTLIER_DB = 10.0
# A cell contradicts the table if its mean error is this far from the median cell's, both in
# robust standard deviations and in dB.
CONTRADICTING_SIGMA, CONTRADICTING_DB = 4, 6
NORMAL_MAD = 0.6745
# With too few masts to hold some out, squares of this many pixels are held out.
SQUARE = 20


@dataclass(frozen=True)
class Calibrated:
    numbers: dict[str, float]
    """Fields of `Propagation`, or none if the fit is not kept."""
    record: dict[str, Any]
    """`status`, `samples`, and by method the `rmse_db` and `bias_db` on held-out samples."""


def enough(network: Network, samples: pd.DataFrame) -> tuple[Network, pd.DataFrame]:
    """The cells and the samples that a calibration reads. Six numbers need no more.

    The samples must be in random order. Masts are drawn by a hash of where they stand.
    """
    samples = samples.dropna(subset="rsrp_dbm")
    heard = np.unique(number := cell_numbers(network, samples))
    heard = heard[heard >= 0]
    masts = sorted(
        by_mast(network.only(heard).cells), key=lambda one: digest(one[0].row, one[0].column)
    )
    chosen = sorted(heard[member] for _, members in masts[:ENOUGH_MASTS] for member in members)
    most = max(ENOUGH_OF_A_CELL, ENOUGH_SAMPLES // max(len(chosen), 1))
    wanted = np.isin(number, chosen)
    return network.only(chosen), samples[wanted].groupby(number[wanted]).head(most)


def unlisted(network: Network, samples: pd.DataFrame) -> dict[str, Any]:
    """For the record: the share of the samples whose cell is not on the map, and the commonest."""
    samples = samples.dropna(subset="rsrp_dbm")
    cells = samples["cell"][cell_numbers(network, samples) < 0]
    return {
        "unlisted_share": round(len(cells) / max(len(samples), 1), 2),
        "unlisted_cells": some_of(cells.value_counts().index.tolist()),
    }


def calibrate(network: Network, samples: pd.DataFrame) -> Calibrated:
    """`samples` are as `samples.drawn` gives them. A fit that tests worse is not kept."""
    if len(samples) and not samples["rsrp_dbm"].count():
        return Calibrated({}, {"status": "the samples have no column of RSRP"})
    record = unlisted(network, samples)
    network, samples = enough(network, samples)
    clear_dbm, terms = terms_of(network, samples)
    usable = ~np.isnan(clear_dbm)
    samples, start = samples[usable], numbers_of(network.model)
    record |= {"samples": len(samples), "unusable_samples": int(np.sum(~usable))}
    if len(samples) < LEAST_SAMPLES:
        status = f"it needs {LEAST_SAMPLES} samples of listed cells in reach, not {len(samples)}"
        return Calibrated({}, record | {"status": status})

    measured_dbm, cell = samples["rsrp_dbm"].to_numpy(float), cell_numbers(network, samples)
    terms, excess_db = terms[usable], clear_dbm[usable] - measured_dbm
    record["held_out"], folds = _folds(network.masts[:, cell], samples)
    if np.ptp(folds) == 0:
        return Calibrated({}, record | {"status": "the samples are all from one spot"})
    before_db = excess_db - terms @ start
    errors = {name: before_db.copy() for name in ("calibrated", "uncalibrated", "mean")}
    for fold in np.unique(folds):
        held = folds == fold
        fit, _ = _fitted(terms[~held], excess_db[~held], cell[~held], start)
        errors["calibrated"][held] = excess_db[held] - terms[held] @ fit
        errors["mean"][held] = measured_dbm[~held].mean() - measured_dbm[held]
    for name, error_db in errors.items():
        record[name] = {"rmse_db": np.sqrt(np.mean(error_db**2)), "bias_db": error_db.mean()}
    if record["calibrated"]["rmse_db"] >= record["uncalibrated"]["rmse_db"]:
        return Calibrated({}, record | {"status": "fitting did not lower the error"})
    fit, trusted = _fitted(terms, excess_db, cell, start)
    record["contradicted_cells"] = [network.cells[one].name for one in np.unique(cell[~trusted])]
    numbers = dict(zip(NUMBERS, fit.tolist(), strict=True))
    return Calibrated(numbers, record | {"status": "calibrated"})


def _folds(masts: Ints, samples: pd.DataFrame) -> tuple[str, Ints]:
    """What is held out, and each sample's fold."""
    mast = np.unique(masts, axis=1, return_inverse=True)[1]
    if mast.max() + 1 >= FOLDS:
        return "masts", mast % FOLDS
    square = samples["row"] // SQUARE + 2 * (samples["column"] // SQUARE)
    return "squares", square.to_numpy() % FOLDS


def _fitted(terms: Floats, excess_db: Floats, cell: Ints, start: Floats) -> tuple[Floats, Bools]:
    """The numbers, and the samples that they rest on.

    A cell with a wrong azimuth is heard where its pattern says that it cannot be. A few such
    pass for a pattern that hardly matters, so they are looked for before fitting as well as after.
    """
    trusted = _agreeing(excess_db - terms @ start, cell)
    fit = _solved(terms[trusted], excess_db[trusted], start)
    if not (still := _agreeing(excess_db - terms @ fit, cell))[trusted].all():
        trusted &= still
        fit = _solved(terms[trusted], excess_db[trusted], start)
    return _rounded(fit, terms[trusted]), trusted


def _agreeing(miss_db: Floats, cell: Ints) -> Bools:
    bias_db = pd.Series(miss_db).groupby(cell).mean()
    apart_db = (bias_db - bias_db.median()).abs()
    limit_db = max(CONTRADICTING_DB, CONTRADICTING_SIGMA * apart_db.median() / NORMAL_MAD)
    return np.isin(cell, apart_db.index[apart_db <= limit_db])


def _solved(terms: Floats, excess_db: Floats, start: Floats) -> Floats:
    """One more row for each number holds it where it was, if the samples say nothing of it."""
    from scipy.optimize import least_squares  # slow to import, and most runs find their fit cached

    design, wanted = np.vstack([terms, np.eye(len(start))]), np.concatenate([excess_db, start])
    numbers: Floats = least_squares(
        lambda numbers: design @ numbers - wanted,
        np.linalg.lstsq(design, wanted)[0].clip(LOW, HIGH),
        lambda _: design.copy(),  # SciPy scales it in place
        (LOW, HIGH),
        loss="soft_l1",
        f_scale=OUTLIER_DB,
        x_scale="jac",
        ftol=1e-4,
    ).x
    return numbers


def _rounded(fit: Floats, terms: Floats) -> Floats:
    """To `STEPS`, one number at a time, with the later ones making up for each rounding."""
    fit, gram = fit.copy(), terms.T @ terms + np.eye(len(fit))
    for at, step in enumerate(STEPS):
        change = np.clip(step * np.rint(fit[at] / step), LOW[at], HIGH[at]) - fit[at]
        later = slice(at + 1, None)
        fit[at] += change
        fit[later] -= change * np.linalg.solve(gram[later, later], gram[later, at])
    return fit.round(2) + 0.0
