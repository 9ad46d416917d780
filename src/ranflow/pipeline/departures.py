"""How far one column's rows lie from what is usual for them, summed up for a period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from ranflow.arrays import Arrays, Floats, Ints

QUANTILES = 1024
FAR_SIGMA = 3
LEAST_HISTORY = 3
# A unit's own spread rests on a few periods, so it is pulled to the network's by this many more.
POOLED_PERIODS = 4
NORMAL_IQR = 1.349


@dataclass(frozen=True)
class Departures:
    level: float
    """The rows' mean rank among the training rows, in σ, so that one wild row moves it little.

    Rows count against their own unit's rank, so units that come or go do not move it.
    """
    steps: Floats
    """Each row from its unit's mean, in that unit's σ, less what the whole network shares."""


class UsualColumn:
    """What the training rows were like, held as plain arrays."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.median, self.mean, self.missing_share = arrays["summary"].tolist()
        self.constant = arrays["grid"][0] == arrays["grid"][-1]

    @classmethod
    def of(cls, values: Floats, units: Ints | None) -> "UsualColumn":
        """`units` numbers each training row's unit from 0, or is None where rows have none."""
        known = ~np.isnan(values)
        ordered = np.sort(values[known])
        places = np.linspace(0, len(ordered) - 1, min(len(ordered), QUANTILES)).astype(int)
        median = (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
        summary = np.array([median, ordered.mean(), 1 - known.mean()])
        usual = cls({"grid": ordered[places], "summary": summary})
        if units is None:
            return usual
        # One slot more, which stays empty, for a unit that is new.
        slots, units = units.max() + 2, units[known]
        totals = [np.bincount(units, one, slots) for one in usual._addends(values[known])]
        return cls(usual.arrays | {"totals": np.array(totals)})

    def departures(self, values: Floats, units: Ints | None, *, own: bool) -> Departures:
        """`own` says that these are training rows, each of which is left out of its usual."""
        if units is None:
            return Departures(_mean(self._scores(values)), np.empty(0))
        _, scores, centred, _ = addends = self._addends(values)
        totals = self.arrays["totals"].take(units, axis=1)
        count, score, value, square = totals - addends if own else totals
        level = _mean(scores - score / np.where(count > 0, count, np.nan))

        count = np.where(count >= LEAST_HISTORY, count, np.nan)
        squares = (square - value**2 / count).clip(0) + POOLED_PERIODS * self._pooled
        spread = np.sqrt(squares / (count - 1 + POOLED_PERIODS) * (1 + 1 / count))
        steps = (centred - value / count) / np.where(spread > 0, spread, np.nan)
        if not len(ordered := np.sort(steps[~np.isnan(steps)])):
            return Departures(level, steps)
        quartiles = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
        low, middle, high = np.interp(quartiles, np.arange(len(ordered)), ordered)
        return Departures(level, (steps - middle) / np.fmax(1, (high - low) / NORMAL_IQR))

    @cached_property
    def _pooled(self) -> float:
        count, _, total, square = self.arrays["totals"]
        spread = (square - total**2 / count.clip(1)) / (count - 1).clip(1)
        return float(np.median(spread[spread > 0])) if (spread > 0).any() else 0.0

    @cached_property
    def _score_table(self) -> tuple[Floats, Floats]:
        """The edges of the stretches of equal rank, and each one's score. Last comes NaN's."""
        grid = self.arrays["grid"]
        edges = np.column_stack([np.unique(grid), np.nextafter(np.unique(grid), np.inf)]).ravel()
        ranks = grid.searchsorted(edges, "left") + grid.searchsorted(edges, "right")
        scores = ndtri((np.append(0, ranks) / 2 + 0.5) / (len(grid) + 1))
        return np.append(edges, np.nan), np.append(scores, np.nan)

    def _scores(self, values: Floats) -> Floats:
        edges, scores = self._score_table
        return scores[edges.searchsorted(values, "right")]

    def _addends(self, values: Floats) -> list[Floats]:
        centred = values - self.median
        return [np.ones(len(values)), self._scores(values), centred, centred**2]


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan
