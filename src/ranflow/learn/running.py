"""Statistics of a series that at each step know only the steps so far."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

from ranflow.arrays import Floats


def fading_mean(values: Floats, memory: float) -> Floats:
    """Along the first axis, with weights that fall by `1 / memory` at each value.

    It passes over a missing value, and is NaN until there has been one that is not.
    """
    known = np.isfinite(values).reshape(len(values), -1).all(axis=1)
    poles = [1, 1 / memory - 1]
    weights = lfilter([1], poles, np.ones(known.sum()))
    means = (lfilter([1], poles, values[known], axis=0).T / weights).T
    return np.concatenate([np.full_like(values[:1], np.nan), means])[known.cumsum()]


def recent(values: Floats, count: int, before: float) -> Floats:
    """A row a step: its last `count` values, oldest first, with `before` ahead of the series."""
    return sliding_window_view(np.concatenate([np.full(count - 1, before), values]), count)


def shifted(values: Floats, by: int) -> Floats:
    """Each step gets the value of `by` steps earlier, or later if negative, or else NaN."""
    moved = np.roll(values, by, axis=0)
    moved[slice(by) if by >= 0 else slice(by, None)] = np.nan
    return moved
