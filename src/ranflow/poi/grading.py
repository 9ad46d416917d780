"""Scores and grades, on a scale that is frozen on the reference window."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.poi.params import Kpi

GRADES = ("low", "mid", "high")
Z = "z."
"""Starts the name of a standardised KPI's column."""


@dataclass(frozen=True)
class Scale:
    means: dict[str, float]
    spreads: dict[str, float]
    """Negative for a KPI that is better low."""
    weights: dict[str, float]
    score_mean: float = 0.0
    score_spread: float = 1.0

    @classmethod
    def fit(cls, reference: pd.DataFrame, kpis: Mapping[str, Kpi]) -> "Scale":
        """Leaves out the KPIs that have no weight, or are missing or constant in the reference."""
        means, spreads = reference[list(kpis)].mean(), reference[list(kpis)].std(ddof=0)
        varying = spreads > 1e-12 * means.abs()
        scored = {name: kpi for name, kpi in kpis.items() if kpi.weight and varying[name]}
        raw = cls(
            {name: float(means[name]) for name in scored},
            {name: float(spreads[name] * kpi.sign) for name, kpi in scored.items()},
            {name: kpi.weight for name, kpi in scored.items()},
        )
        total = raw.scores(reference)
        spread = float(total.std(ddof=0))
        return cls(raw.means, raw.spreads, raw.weights, float(total.mean()), spread or np.nan)

    def standardised(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each scored KPI in σ, turned so that higher is better."""
        return (rows[list(self.means)] - list(self.means.values())) / list(self.spreads.values())

    def pulls(self, rows: pd.DataFrame) -> pd.DataFrame:
        """What each KPI adds to the score."""
        return self.standardised(rows) * list(self.weights.values()) / self.score_spread

    def scores(self, rows: pd.DataFrame) -> pd.Series:
        """In σ of the reference's scores. A missing KPI pulls neither way; with none, no score."""
        return self.pulls(rows).sum(axis=1, min_count=1) - self.score_mean / self.score_spread


def grade_numbers(scores: Floats | pd.Series, cut_sigma: float) -> Ints:
    """Positions in `GRADES`."""
    values = np.asarray(scores)
    return (values >= -cut_sigma).astype(int) + (values > cut_sigma)


def grades(scores: pd.Series, cut_sigma: float) -> pd.Series:
    names = pd.Series(np.array(GRADES)[grade_numbers(scores, cut_sigma)], scores.index, dtype="str")
    return names.where(scores.notna())
