"""Received power from a path loss formula, as published or calibrated by least squares."""

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Bools, Floats
from ranflow.radio.path_loss import FORMULAS
from ranflow.rsrp.points import RECEIVER_HEIGHT_M

ANTENNA_GAIN_DBI = 15.0
# The formulas take logarithms of both.
LEAST_DISTANCE_M, LEAST_HEIGHT_M = 10, 2
# A term that varies by less than about the root of this keeps the formula's own coefficient.
RIDGE = 1e-4
MOST_ROWS = 500_000


def raw_dbm(name: str, links: pd.DataFrame) -> Floats:
    """The reference signal's power, plus a macro antenna's gain that way, less the loss."""
    formula = FORMULAS[name]
    extra = []
    if formula.takes == "line_of_sight":
        extra = [_line_of_sight(links).to_numpy()]
    elif formula.takes:
        extra = [links[formula.takes].to_numpy()]
    gain_dbi = ANTENNA_GAIN_DBI - links["pattern_db"].to_numpy()
    return links["power_dbm"].to_numpy() + gain_dbi - formula.loss_db(*geometry(links), *extra)


def in_range(name: str, links: pd.DataFrame) -> Bools:
    return FORMULAS[name].holds(*geometry(links))


def geometry(links: pd.DataFrame) -> tuple[Floats, Floats, Floats, float]:
    """The four arguments that the formulas share."""
    return (
        links["distance_m"].to_numpy(float).clip(LEAST_DISTANCE_M),
        links["frequency_mhz"].to_numpy(float),
        links["height_m"].to_numpy(float).clip(LEAST_HEIGHT_M),
        RECEIVER_HEIGHT_M,
    )


def calibrate(name: str, links: pd.DataFrame) -> Arrays:
    links = thinned(links)
    return correction(_terms(name, links), links["rsrp_dbm"].to_numpy() - raw_dbm(name, links))


def calibrated_dbm(name: str, fitted: Arrays, links: pd.DataFrame) -> Floats:
    return raw_dbm(name, links) + corrected(fitted, _terms(name, links))


def thinned(links: pd.DataFrame) -> pd.DataFrame:
    """Enough rows for a dozen coefficients."""
    return links.iloc[:: 1 + len(links) // MOST_ROWS]


def correction(terms: Floats, misses_db: Floats) -> Arrays:
    """Least squares on [row, term], with an intercept."""
    mean = terms.mean(axis=0)
    centred, ridge = terms - mean, RIDGE * len(terms) * np.eye(terms.shape[1])
    slopes = np.linalg.solve(centred.T @ centred + ridge, centred.T @ misses_db)
    intercept = np.array([misses_db.mean(dtype=float) - mean @ slopes])
    limits = np.stack([terms.min(axis=0), terms.max(axis=0)])
    return {"slopes": slopes, "intercept": intercept, "limits": limits}


def corrected(fitted: Arrays, terms: Floats) -> Floats:
    """Past the measured range the correction stays as it is, and the formula alone goes on."""
    return fitted["intercept"] + (terms.clip(*fitted["limits"]) * fitted["slopes"]).sum(axis=1)


def _line_of_sight(links: pd.DataFrame) -> pd.Series:
    """Never indoors, nor with no map of buildings to show it."""
    return (links["diffraction_db"] == 0) & (links["building_m"] == 0)


def _terms(name: str, links: pd.DataFrame) -> Floats:
    distance_m, frequency_mhz, height_m, _ = link = geometry(links)
    log_distance, log_height = np.log10(distance_m), np.log10(height_m)
    terms = [log_distance, log_height, links["pattern_db"].to_numpy()]
    if name == "spm":
        terms += [log_distance * log_height, links["diffraction_db"], links["building_m"] > 0]
    elif FORMULAS[name].takes:
        # With its own shape among the terms, a fit can undo a break point that the data lacks.
        clear = _line_of_sight(links).to_numpy()
        shape_db = FORMULAS[name].loss_db(*link, clear) - 20 * np.log10(frequency_mhz)
        terms += [clear, clear * log_distance, shape_db]
    return np.stack(terms, axis=1, dtype=float)
