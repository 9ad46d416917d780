import numpy as np
import pandas as pd

from ranflow.pipeline import findings
from ranflow.poi.roll_call import RollCall


def roll(cells=200, silent=(), absent=()):
    rows = pd.DataFrame({"cell": [f"c{number:04}" for number in range(cells)]})
    return rows.assign(active=~rows.index.isin(silent)).drop(index=list(absent))


def found(training, *later):
    last = [*training, *later][-4:]
    return [(one.kind, one.where) for one in RollCall.of(training, 0.02).findings(last)]


def test_one_dead_cell_is_a_finding_where_none_is_usual():
    steady = [roll()] * 12
    assert found(steady, roll()) == []
    assert found(steady, roll(silent=[7])) == [(findings.NETWORK_WORSE, ("c0007",))]
    assert found(steady, roll(absent=[7])) == [(findings.NETWORK_WORSE, ("c0007",))]
    assert found(steady, roll(silent=[7]), roll(silent=[7, 9]))[0][1] == ("c0009", "c0007")
    assert found(steady, *[roll(silent=[7])] * 4) == []


def test_a_cell_that_died_in_training_or_rests_at_weekends_hides_no_other():
    training = [roll(silent=[1] * (day % 7 > 4) + [2] * (day > 9)) for day in range(19)]
    assert found(training, roll(silent=[1, 2])) == []
    assert found(training, roll(silent=[1, 2, 3])) == [(findings.NETWORK_WORSE, ("c0003",))]


def test_where_cells_often_miss_a_period_it_takes_a_longer_silence():
    rng = np.random.default_rng(0)
    days = [roll(1000, absent=np.flatnonzero(rng.random(1000) < 0.002)) for _ in range(220)]
    usual = RollCall.of(days[:20], 0.02)
    alerts = [any(usual.findings(days[day - 3 : day + 1])) for day in range(20, 220)]
    assert np.mean(alerts) <= 0.05
    assert found(days[:20], roll(1000, [500])) == []
    assert found(days[:20], *[roll(1000, [500])] * 2) == [(findings.NETWORK_WORSE, ("c0500",))]


def test_a_missing_region_new_cells_and_renamed_ones():
    def kinds(now):
        return {kind for kind, _ in found([roll()] * 12, now)}

    assert kinds(roll(absent=range(10))) == {findings.DATA_BROKEN}
    assert kinds(roll(silent=range(10))) == {findings.NETWORK_WORSE}
    assert kinds(roll(203)) == kinds(roll(210, absent=range(10))) == {findings.CELLS_CHANGED}
