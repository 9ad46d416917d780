import numpy as np
import pandas as pd
import pytest

from ranflow.pipeline.drift import Reference, Watched

WATCHED = [Watched(name, better="high") for name in "abcdef"]


def period(rng, number=0, rows=200):
    """Rows share a shift, as the cells of one week do."""
    values = rng.normal(size=(rows, 6)) + rng.normal(0, 0.2, 6)
    return pd.DataFrame(values, columns=list("abcdef")).assign(period=number)


def reference(rng, periods=12):
    return Reference(pd.concat([period(rng, i) for i in range(periods)]), WATCHED, 0.02)


def test_quiet_periods_seldom_alert():
    rng = np.random.default_rng(0)
    references = [reference(rng) for _ in range(15)]
    alerts = [bool(one.judge(period(rng)).findings) for one in references for _ in range(10)]
    assert np.mean(alerts) <= 0.04  # 2% is asked for, and 150 trials have a spread of 1.1%


@pytest.mark.parametrize(
    ("fault", "kind", "column"),
    [
        (lambda rows: rows.assign(a=rows["a"] - 2), "network worse", "a"),
        (lambda rows: rows.assign(a=rows["a"] + 2), "network better", "a"),
        (lambda rows: rows.assign(b=rows["b"].where(rows.index < 40)), "data missing", "b"),
        (lambda rows: rows.assign(b=np.nan), "data missing", "b"),
        (lambda rows: rows[:120], "population changed", "rows"),
    ],
)
def test_a_fault_is_named(fault, kind, column):
    rng = np.random.default_rng(1)
    findings = reference(rng).judge(fault(period(rng))).findings
    assert [(finding.kind, finding.column) for finding in findings] == [(kind, column)]


def test_too_few_training_periods_is_said_rather_than_passed():
    rng = np.random.default_rng(0)
    assert "not judged" in reference(rng, 3).judge(period(rng)).to_json()["note"]
