"""How far one column's rows lie from what is usual for them, summed up for a period."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ranflow.arrays import Floats, Ints

QUANTILES = 1024
FAR_SIGMA = 3
LEAST_HISTORY = 3
# A unit's own spread rests on a few periods, so it is pulled to the network's by this many more.
POOLED_PERIODS = 4
NORMAL_IQR = 1.349


@dataclass(frozen=True)
class _Totals:
    """Of each row's unit, over the training periods other than the row's own."""

    count: Floats
    score: Floats
    value: Floats
    square: Floats


class UsualColumn:
    """`units` numbers each training row's unit from 0, or is None where rows have none."""

    def __init__(self, values: Floats, units: Ints | None) -> None:
        known = ~np.isnan(values)
        ordered = np.sort(values[known])
        self._grid = ordered[
            np.linspace(0, len(ordered) - 1, min(len(ordered), QUANTILES)).astype(int)
        ]
        self.median, self.constant = float(np.median(ordered)), ordered[0] == ordered[-1]
        self._totals: list[Any] = []
        if units is not None:
            # One slot more, which stays empty, for a unit that is new.
            self._totals = [
                np.bincount(units[known], one[known], units.max() + 2)
                for one in self._addends(values)
            ]
            count, _, total, square = self._totals
            spread = (square - total**2 / count.clip(1)) / (count - 1).clip(1)
            self._pooled = float(np.median(spread[spread > 0])) if (spread > 0).any() else 0.0

    def level(self, values: Floats, units: Ints | None, *, own: bool) -> float:
        """The mean rank among the training rows, in σ, so that one wild row moves it little.

        Rows count against their own unit's rank, so units that come or go do not move it.
        `own` says that these are training rows.
        """
        scores = self._scores(values)
        if units is not None:
            others = self._others(values, units, own=own)
            scores = np.where(
                others.count > 0, scores - others.score / others.count.clip(1), np.nan
            )
        return float(pd.Series(scores).mean())

    def departures(self, values: Floats, units: Ints, *, own: bool) -> Floats:
        """Each row from its unit's mean, in that unit's σ, less what the whole network shares."""
        others = self._others(values, units, own=own)
        count = np.where(others.count >= LEAST_HISTORY, others.count, np.nan)
        squares = (others.square - others.value**2 / count).clip(0) + POOLED_PERIODS * self._pooled
        spread = np.sqrt(squares / (count - 1 + POOLED_PERIODS) * (1 + 1 / count))
        steps = (values - self.median - others.value / count) / np.where(spread > 0, spread, np.nan)
        low, middle, high = pd.Series(steps).quantile([0.25, 0.5, 0.75])
        return (steps - middle) / np.fmax(1, (high - low) / NORMAL_IQR)

    def _scores(self, values: Floats) -> Floats:
        ranks = self._grid.searchsorted(values, "left") + self._grid.searchsorted(values, "right")
        table = ndtri((np.arange(2 * len(self._grid) + 1) / 2 + 0.5) / (len(self._grid) + 1))
        return np.where(np.isnan(values), np.nan, table[ranks])

    def _addends(self, values: Floats) -> list[Floats]:
        centred = values - self.median
        return [np.ones(len(values)), self._scores(values), centred, centred**2]

    def _others(self, values: Floats, units: Ints, *, own: bool) -> _Totals:
        totals: list[Floats] = [total[units] for total in self._totals]
        if own:
            totals = [total - one for total, one in zip(totals, self._addends(values), strict=True)]
        return _Totals(*totals)
