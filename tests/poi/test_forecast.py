import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, f1_score

from ranflow.poi import metrics
from ranflow.poi.history import Memory
from ranflow.poi.trend import Trend


def test_the_trend_recovers_the_distribution_that_made_the_data():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(6000, 3)), columns=["score", "level", "median"])
    centre = 0.6 * rows["score"] + 0.3 * rows["level"]
    rows = rows.assign(volatility=0.2, next_score=centre + 0.3 * rng.standard_t(4, len(rows)))
    found = Trend.fit(rows).probabilities(rows, 1)
    np.testing.assert_allclose(found[:, 0], stats.t.cdf(-1, 4, centre, 0.3), atol=0.03)
    np.testing.assert_allclose(found[:, 2], stats.t.sf(1, 4, centre, 0.3), atol=0.03)


def test_a_lasting_step_is_forgotten_after_two_periods():
    memory, typical = Memory.blank(), pd.Series(True, pd.Index(["p"], name="poi"))
    nobody = memory.served
    for score in [-4, -4.1, -4, -4.1, -4, 0.1]:
        memory = memory.with_period(nobody, pd.Index([]), typical * score, typical).aged(1, 1)
    assert memory.recent(typical * 0.0).loc["p", "level"] == pytest.approx(0, abs=0.2)


def test_metrics_added_over_periods_equal_scikit_learns():
    rng = np.random.default_rng(0)
    p, actual = rng.dirichlet([1, 1, 1], 90), rng.integers(3, size=90)
    parts = np.split(np.arange(90), [20])
    tallies = [metrics.tally({"model": p[i]}, p[i, 0], actual[i], actual[i]) for i in parts]
    found = metrics.next_period_metrics(tallies)["model"]
    assert found["brier"] == pytest.approx(brier_score_loss(actual, p), abs=1e-5)
    assert found["macro_f1"] == pytest.approx(
        f1_score(actual, p.argmax(1), average="macro"), abs=1e-5
    )


def test_only_pois_that_are_not_yet_low_are_ranked():
    grades, actual = np.array([0] + [1] * 10), np.array([0, 1, 0, 0] + [1] * 7)
    risk = np.array([0.9, 0.1, 0.8] + [0] * 8)
    forecast = np.column_stack([risk, 1 - risk, 0 * risk])
    found = metrics.tally({"model": forecast}, np.arange(11.0), grades, actual)["newly_low"]
    assert found == {"events": 2, "in_top_tenth_by_model": 1, "in_top_tenth_by_last_score": 0}
