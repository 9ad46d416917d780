"""Prediction intervals from a model's own recent errors: rolling, scaled conformal prediction."""

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.learn.running import fading_mean, shifted

QUICK_MEMORY, SLOW_MEMORY, SLOW_SHARE = 8, 60, 0.2
SCORES, LEAST_SCORES = 120, 5
# One error after a still spell is thousands of times its scale, and among few scores that counts.
MOST_OF_LARGEST_ERROR = 2


def half_widths(errors: Floats, step: int, coverage: float) -> Floats:
    """For the forecast made at each step, from the errors that have shown by then.

    The size of the latest errors sets a scale, so the interval widens as soon as the channel
    stirs. How far errors have lately gone past their scale sets its multiple.
    """
    size = np.abs(errors)
    quick, slow = (fading_mean(size, one * step**0.5) for one in (QUICK_MEMORY, SLOW_MEMORY))
    scale = (1 - SLOW_SHARE) * quick + SLOW_SHARE * slow
    expected = shifted(scale, step)
    # The first error after none at all has nothing to be held against but itself.
    expected = np.where(expected == 0, np.where(size > 0, size, 1), expected)
    scores = pd.Series(size / expected).dropna().rolling(SCORES, LEAST_SCORES)
    multiple = scores.quantile(coverage, "higher").reindex(range(len(errors))).ffill()
    largest = pd.Series(size).dropna().rolling(SCORES, 1).max().reindex(multiple.index).ffill()
    return np.minimum(multiple * scale, MOST_OF_LARGEST_ERROR * largest).to_numpy()
