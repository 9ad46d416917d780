"""Next period's score as a Student t around the recent ones, wider for a POI that jumps about."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaln, stdtr

from ranflow.arrays import Floats

# Intercept; weights of score, level and median; log spread; power of volatility; log of the
# degrees of freedom above 1. The prior keeps a fit to a few dozen rows sensible.
PRIOR_MEAN = np.array([0, 1 / 3, 1 / 3, 1 / 3, 0, 1, 1])
PRIOR_SPREAD = np.array([1, 0.5, 0.5, 0.5, 2, 1, 1])
LEAST_VOLATILITY = 1e-3


@dataclass(frozen=True)
class Trend:
    coefficients: Floats
    usual_volatility: float

    @classmethod
    def fit(cls, rows: pd.DataFrame) -> "Trend":
        """Maximum a posteriori, on rows with `history.RECENT` and `next_score`."""
        from scipy.optimize import minimize  # prediction can do without its import

        usual = float(np.fmax(rows["volatility"].median(), LEAST_VOLATILITY))
        inputs, actual = cls(PRIOR_MEAN, usual)._inputs(rows), rows["next_score"].to_numpy()

        def cost(coefficients: Floats) -> float:
            centre, spread, freedom = cls(coefficients, usual)._distribution(inputs)
            misfit = (freedom + 1) / 2 * np.log1p(((actual - centre) / spread) ** 2 / freedom)
            norm = np.log(spread * np.sqrt(freedom)) + betaln(freedom / 2, 0.5)
            prior = np.square((coefficients - PRIOR_MEAN) / PRIOR_SPREAD).sum() / 2
            return float((misfit + norm).sum() + prior) / len(actual)

        bounds = np.column_stack([PRIOR_MEAN - 4 * PRIOR_SPREAD, PRIOR_MEAN + 4 * PRIOR_SPREAD])
        return cls(minimize(cost, PRIOR_MEAN, bounds=bounds).x, usual)

    def probabilities(self, rows: pd.DataFrame, cut_sigma: float) -> Floats:
        centre, spread, freedom = self._distribution(self._inputs(rows))
        cuts = (np.array([-cut_sigma, cut_sigma]) - centre[:, None]) / spread[:, None]
        return np.diff(stdtr(freedom, cuts), prepend=0, append=1)

    def _inputs(self, rows: pd.DataFrame) -> Floats:
        # A POI's own volatility rests on a few periods, so go halfway to the usual one.
        relative = (
            rows["volatility"].fillna(self.usual_volatility) / self.usual_volatility + 1
        ) / 2
        return np.column_stack([rows[["score", "level", "median"]], np.log(relative)])

    def _distribution(self, inputs: Floats) -> tuple[Floats, Floats, float]:
        c = self.coefficients
        spread = self.usual_volatility * np.exp(c[4] + c[5] * inputs[:, 3])
        return c[0] + inputs[:, :3] @ c[1:4], spread, 1 + np.exp(c[6])
