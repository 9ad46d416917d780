"""Statistics of a series that at each step know only the steps so far."""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view

from ranflow.arrays import Floats


def fading_mean(values: Floats, memory: float) -> Floats:
    """Along the first axis, with weights that fall by `1 / memory` at each value.

    It passes over a missing value, and is NaN until there has been one that is not.
    """
    columns = np.ascontiguousarray(values, dtype=float).reshape(len(values), -1)
    return _fading_means(columns, 1 - 1 / memory).reshape(values.shape)


@njit(cache=True, error_model="numpy")
def _fading_means(values: Floats, kept: float) -> Floats:
    means, sums, weight = np.empty(values.shape), np.zeros(values.shape[1]), 0.0
    for step in range(len(values)):
        known = True
        for value in values[step]:
            known &= np.isfinite(value)
        weight = kept * weight + 1 if known else weight
        for column in range(len(sums)):
            if known:
                sums[column] = kept * sums[column] + values[step, column]
            means[step, column] = sums[column] / weight
    return means


def recent(values: Floats, count: int, before: float) -> Floats:
    """A row a step: its last `count` values, oldest first, with `before` ahead of the series."""
    return sliding_window_view(np.concatenate([np.full(count - 1, before), values]), count)


def shifted(values: Floats, by: int) -> Floats:
    """Each step gets the value of `by` steps earlier, or later if negative, or else NaN."""
    moved = np.roll(values, by, axis=0)
    moved[slice(by) if by >= 0 else slice(by, None)] = np.nan
    return moved
