"""Fits the field model's numbers to measured RSRP, and tests the fit on masts that it never saw."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from ranflow.arrays import Floats
from ranflow.coverage.field import loss_terms, trace_points
from ranflow.coverage.network import Network, by_mast
from ranflow.coverage.tables import on_grid
from ranflow.readers.grids import within
from ranflow.readers.identity import id_keys

LIMITS = {
    "offset_db": (-80, 80),
    "slope_db": (-20, 40),
    "blocked_db": (-40, 40),
    "indoor_db": (0, 40),
    "diffraction_share": (0, 1.5),
    "pattern_share": (0.2, 1.5),
}
LEAST_SAMPLES, MOST_SAMPLES = 200, 200_000
FOLDS = 5
# Errors past this count by their size, not its square: a wrong tilt in the table spoils few fits.
OUTLIER_DB = 10.0
# With too few masts to hold some out, squares of this many pixels are held out.
SQUARE = 20


@dataclass(frozen=True)
class Calibrated:
    numbers: dict[str, float]
    """Fields of `Propagation`, or none if the fit is not kept."""
    record: dict[str, Any]
    """`status`, `samples`, and by method the `rmse_db` and `bias_db` on held-out samples."""


def calibrate(network: Network, samples: pd.DataFrame) -> Calibrated:
    """`samples` has `cell`, a position and `rsrp_dbm`. A fit that tests worse is not kept."""
    samples = samples.sample(min(len(samples), MOST_SAMPLES), random_state=0)
    samples = on_grid(samples, network.heights.grid, "the samples")
    rows, model = _terms(network, samples), network.model
    record: dict[str, Any] = {"samples": len(rows), "unusable_samples": len(samples) - len(rows)}
    if len(rows) < LEAST_SAMPLES:
        status = f"it needs {LEAST_SAMPLES} samples of listed cells in reach, and has {len(rows)}"
        return Calibrated({}, record | {"status": status})

    terms, excess_db = rows[list(LIMITS)].to_numpy(float), rows["excess_db"].to_numpy(float)
    start = np.array([getattr(model, name) for name in LIMITS], float)
    many_masts = rows["mast"].nunique() >= FOLDS
    square = rows["row"] // SQUARE + 2 * (rows["column"] // SQUARE)
    folds = (pd.factorize(rows["mast"], sort=True)[0] if many_masts else square.to_numpy()) % FOLDS
    if np.ptp(folds) == 0:
        return Calibrated({}, record | {"status": "the samples are all from one spot"})
    measured_dbm = rows["rsrp_dbm"].to_numpy()
    before_db = excess_db - terms @ start
    errors = {name: before_db.copy() for name in ("calibrated", "uncalibrated", "mean")}
    for fold in np.unique(folds):
        held = folds == fold
        fit = _fitted(terms[~held], excess_db[~held], start)
        errors["calibrated"][held] = excess_db[held] - terms[held] @ fit
        errors["mean"][held] = measured_dbm[~held].mean() - measured_dbm[held]
    record["held_out"] = "masts" if many_masts else "squares"
    for name, error_db in errors.items():
        record[name] = {"rmse_db": np.sqrt(np.mean(error_db**2)), "bias_db": error_db.mean()}
    if record["calibrated"]["rmse_db"] >= record["uncalibrated"]["rmse_db"]:
        return Calibrated({}, record | {"status": "fitting did not lower the error"})
    fitted = dict(zip(LIMITS, _fitted(terms, excess_db, start).round(2).tolist(), strict=True))
    return Calibrated(fitted, record | {"status": "calibrated"})


def _terms(network: Network, samples: pd.DataFrame) -> pd.DataFrame:
    """The samples that the model can predict, with its terms and the loss they must explain."""
    model, heights = network.model, network.heights
    names = pd.Series([cell.name for cell in network.cells], dtype="str")
    theirs = pd.Series(samples["cell"].dropna().unique(), dtype="str")
    number_of = dict(zip(id_keys(names), names.index, strict=True))
    numbers = samples["cell"].map(dict(zip(theirs, id_keys(theirs).map(number_of), strict=True)))
    on_map = within(heights.grid.whole, samples["row"], samples["column"])
    of_cell = dict(list(samples.assign(number=numbers)[on_map].groupby("number")))
    frames = []
    for index, (mast, members) in enumerate(by_mast(network.cells)):
        if not (members := [number for number in members if number in of_cell]):
            continue
        rows = pd.concat([of_cell[number] for number in members])
        near, paths = trace_points(model, heights, mast, *rows[["row", "column"]].to_numpy().T)
        rows, terms_at = rows.iloc[near], cache(partial(loss_terms, model, paths))
        for number in members:
            cell, aim = network.cells[number], (paths.bearing, paths.depression)
            formula_db, terms = terms_at(cell.frequency_mhz)
            clear_dbm = cell.power_dbm + cell.pattern.gain_dbi - formula_db
            found = rows.assign(
                **terms,
                pattern_share=cell.pattern.attenuation_db(*aim, cell.azimuth_deg, cell.tilt_deg),
                excess_db=clear_dbm - rows["rsrp_dbm"],
                mast=index,
            )
            frames.append(found[found["number"] == number])
    return pd.concat(frames).dropna(subset=[*LIMITS, "excess_db"]) if frames else samples[:0]


def _fitted(terms: Floats, excess_db: Floats, start: Floats) -> Floats:
    """One more row for each number holds it where it was, if the samples say nothing of it."""
    design, wanted = np.vstack([terms, np.eye(len(start))]), np.concatenate([excess_db, start])
    low, high = np.array(list(LIMITS.values()), float).T
    numbers: Floats = least_squares(
        lambda numbers: design @ numbers - wanted,
        np.linalg.lstsq(design, wanted)[0].clip(low, high),
        lambda _: design.copy(),  # SciPy scales it in place
        (low, high),
        loss="soft_l1",
        f_scale=OUTLIER_DB,
        x_scale="jac",
        ftol=1e-6,
    ).x
    return numbers
