import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from ranflow.learn.autoregression import Autoregression, running_ridge
from ranflow.learn.running import fading_mean

MODEL = Autoregression(order=3, memory=300, shrinkage=5)
NOISE = np.random.default_rng(0).normal(size=4000)


def ahead(values, step=1):
    return MODEL.ahead(values, np.ones(len(values), dtype=bool), step)


def test_the_fading_mean_is_pandas_ewm():
    values = np.where(NOISE > 1, np.nan, NOISE)
    values[:2] = np.nan
    expected = pd.Series(values).ewm(alpha=1 / 7, ignore_na=True).mean()
    np.testing.assert_allclose(fading_mean(values, 7), expected)


@pytest.mark.parametrize(("step", "least_rmse"), [(1, 1), (2, np.hypot(1, 1.8))])
def test_nears_the_least_possible_error_after_a_change_of_regime(step, least_rmse):
    changes = np.r_[lfilter([0.1], [1, 0.8], NOISE[:2000]), lfilter([1], [1, -0.8], NOISE[2000:])]
    values = changes.cumsum()
    errors = ahead(values, step)[2200:-step] - values[2200 + step :]
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(least_rmse, rel=0.04)


def test_an_outlier_soon_leaves_no_trace():
    values = lfilter([1], [1, -0.8], NOISE).cumsum()
    spiked = values + 500 * (np.arange(4000) == 2000)
    errors = [(ahead(one) - np.roll(values, -1))[2500:-1].std() for one in (values, spiked)]
    assert errors[1] < 1.1 * errors[0]


def test_the_kernel_is_weighted_ridge_regression():
    rows, prior = NOISE[:300].reshape(50, 6), np.array([1, 0.5, 0.2, 2, 1])
    for step, found in enumerate(running_ridge(rows, prior, 0.9, 3.0)):
        weights = 0.9 ** np.arange(step, -1, -1)
        x, y = rows[: step + 1, :-1], rows[: step + 1, -1]
        penalty = 3 * np.average(y**2, weights=weights) * np.diag(1 / prior)
        expected = np.linalg.solve(x.T * weights @ x + penalty, x.T * weights @ y)
        np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_units_change_nothing():
    values = NOISE[:500].cumsum()
    whole = ahead(values)
    np.testing.assert_allclose(ahead(values * 1e-9 + 1e-7), whole * 1e-9 + 1e-7, rtol=1e-9)
