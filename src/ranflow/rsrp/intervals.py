"""Turns errors on held-out measurements into intervals and the chance of a weak signal."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranflow.arrays import Arrays, Bools, Floats, Ints
from ranflow.rsrp.metrics import pcrr

LEVELS = np.linspace(0.001, 0.999, 999)
CUTS = np.linspace(0.15, 0.5, 15)
# Fewer errors than this, or errors of fewer cells or sites, say little about the next one.
LEAST_ROWS, LEAST_GROUPS = 50, 8
# Added, as a standard deviation, to a prediction outside what was trained: about what TR 38.901
# gives for shadowing with no line of sight.
OUTSIDE_DB = 8.0


@dataclass(frozen=True)
class Trial:
    """Predictions of measurements that the predictor had not seen."""

    rows: Ints
    case: Ints
    predicted_dbm: Floats
    spread_db: Floats


@dataclass(frozen=True)
class Calibration:
    """A row for each case. Errors are in units of a prediction's own spread."""

    bias: Floats
    deviation: Floats
    quantiles: Floats
    """At `LEVELS`, of the errors standardised by those two."""
    cuts: Floats
    """The chance above which a point is called weak."""
    trusted: Bools

    @classmethod
    def fit(cls, trial: Trial, measured_dbm: Floats, groups: list[Ints], weak_dbm: float) -> Self:
        """`groups` has, for each case, the numbers of the groups that were hidden to make it."""
        errors = (measured_dbm - trial.predicted_dbm) / trial.spread_db
        fitted = []
        for case, group in enumerate(groups):
            rows = trial.case == case
            trusted = rows.sum() >= LEAST_ROWS and len(np.unique(group[rows])) >= LEAST_GROUPS
            if rows.sum() < LEAST_ROWS:
                rows = np.ones_like(rows)
            bias, deviation = errors[rows].mean(), max(errors[rows].std(), 1e-6)
            quantiles = np.quantile((errors[rows] - bias) / deviation, LEVELS)
            margin = (weak_dbm - trial.predicted_dbm[rows]) / trial.spread_db[rows]
            chance = np.interp((margin - bias) / deviation, quantiles, LEVELS)
            weak = measured_dbm[rows] < weak_dbm
            best = np.nan_to_num([pcrr(weak, chance > cut) for cut in CUTS[::-1]]).argmax()
            fitted.append((bias, deviation, quantiles, CUTS[::-1][best], trusted))
        return cls(*map(np.array, zip(*fitted, strict=True)))

    def apply(
        self,
        case: Ints,
        predicted_dbm: Floats,
        spread_db: Floats,
        extra_db: Floats,
        *,
        share: float,
        weak_dbm: float,
    ) -> Arrays:
        """The interval holds `share` of the measurements, before `extra_db` widens it."""
        centre_dbm = predicted_dbm + spread_db * self.bias[case]
        spread_db = np.hypot(spread_db * self.deviation[case], extra_db)
        ends, chance = np.empty((2, len(case))), np.empty(len(case))
        tails = np.array([[0.5 - share / 2], [0.5 + share / 2]])
        for number, quantiles in enumerate(self.quantiles):
            rows = case == number
            ends[:, rows] = np.interp(tails, LEVELS, quantiles)
            margin = (weak_dbm - centre_dbm[rows]) / spread_db[rows]
            chance[rows] = np.interp(margin, quantiles, LEVELS)
        low_dbm, high_dbm = (centre_dbm + ends * spread_db).round(2)
        return {
            "predicted_dbm": predicted_dbm.round(2),
            "low_dbm": low_dbm,
            "high_dbm": high_dbm,
            "weak_probability": chance.round(3),
            "weak": chance > self.cuts[case],
        }
