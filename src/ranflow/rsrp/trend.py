"""COST-231 with a slope of its own for each range of distances: what the default starts from."""

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Floats
from ranflow.batches import slices
from ranflow.rsrp.empirical import corrected, correction, raw_dbm, thinned
from ranflow.rsrp.sampling import of_some_cells
from ranflow.rsrp.survey import UNIT_DB

KNOT_SHARES = (0, 0.1, 0.4, 0.75, 0.9)
# New measurements of any other cell leave the trend, and so every residual, as it was.
TREND_CELLS = 1000
CHUNK_ROWS = 2**17


def fit_trend(links: pd.DataFrame, *, mapped: bool) -> Arrays:
    """`mapped` says that the obstacles come from a whole map."""
    links = thinned(of_some_cells(links, TREND_CELLS))
    fitted = {
        "knots": np.quantile(np.log10(links["distance_m"].to_numpy(float)), KNOT_SHARES),
        "mapped": np.array([mapped]),
        "centre_dbm": links["rsrp_dbm"].to_numpy(float).mean(keepdims=True).astype(np.float32),
    }
    misses_db = links["rsrp_dbm"].to_numpy() - raw_dbm("cost231", links)
    return fitted | correction(_terms(fitted, links), misses_db)


def trend_of(fitted: Arrays, links: pd.DataFrame) -> Floats:
    """As a level."""
    trend = np.empty(len(links), np.float32)
    for rows in slices(len(links), CHUNK_ROWS):
        some = links.iloc[rows]
        trend_dbm = raw_dbm("cost231", some) + corrected(fitted, _terms(fitted, some))
        trend[rows] = level_of(fitted, trend_dbm)
    return trend


def level_of(fitted: Arrays, power_dbm: Floats) -> Floats:
    """Above the mean, in the survey's unit."""
    return (power_dbm - fitted["centre_dbm"]) / UNIT_DB


def dbm_of(fitted: Arrays, level: Floats) -> Floats:
    return fitted["centre_dbm"] + UNIT_DB * level


def _terms(fitted: Arrays, links: pd.DataFrame) -> Floats:
    log_distance = np.log10(links["distance_m"].to_numpy(float))
    log_height = np.log10(links["height_m"].to_numpy().clip(2))
    terms = [
        *(np.maximum(log_distance, knot) for knot in fitted["knots"]),
        *(log_height, log_height * log_distance),
        np.nan_to_num(np.cos(np.radians(links["off_azimuth_deg"].to_numpy(float)))),
        *(links[name].to_numpy() for name in ("pattern_db", "power_dbm")),
        links["building_m"].to_numpy() > 0,
        links["diffraction_db"].to_numpy() * fitted["mapped"],
    ]
    return np.stack(terms, dtype=float).T
