import numpy as np
import pandas as pd
import pytest

from ranflow.pipeline import findings
from ranflow.pipeline.drift import Reference, Watched
from tests.pipeline.networks import FAULTS, WATCHED, Network


@pytest.fixture(scope="module")
def trained():
    network = Network(np.random.default_rng(0))
    return network, network.reference()


def test_quiet_periods_seldom_alert():
    alerts = []
    for seed in range(4):
        network = Network(np.random.default_rng(seed), cells=300)
        reference = network.reference()
        alerts += [bool(reference.judge(network.next_day()).findings) for _ in range(20)]
    assert np.mean(alerts) <= 0.05


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_gets_one_finding_of_its_kind(trained, name):
    (network, reference), (plant, kind) = trained, FAULTS[name]
    assert [one.kind for one in reference.judge(plant(network.next_day())).findings] == [kind]


def test_a_local_fault_says_where(trained):
    network, reference = trained
    found = reference.judge(FAULTS["2% of cells worse by 3 σ"][0](network.next_day())).findings
    assert {int(unit) % 50 for unit in found[0].where} == {7}


def test_rows_need_no_units_and_broken_data_does_not_make_a_model_stale():
    network = Network(np.random.default_rng(0))

    def day():
        return network.next_day().drop(columns="unit").assign(error=lambda rows: rows["kpi_0"] - 80)

    reference = Reference.of(
        pd.concat(day() for _ in range(12)), [*WATCHED, Watched("error", "error")], 0.02
    )
    stale = day().assign(error=20.0)
    assert [one.kind for one in reference.judge(stale).findings] == [findings.MODEL_STALE]
    assert [one.kind for one in reference.judge(stale[:500]).findings] == [findings.DATA_BROKEN]


def test_too_few_training_periods_is_said_rather_than_passed():
    network = Network(np.random.default_rng(0), cells=50)
    reference = Reference.of(pd.concat(network.next_day() for _ in range(3)), WATCHED, 0.02)
    assert "not judged" in reference.judge(network.next_day()).note


def test_a_finding_alerts_once_unless_it_moves_or_was_muted():
    def worse(*where, note=""):
        finding = vars(findings.Finding(findings.NETWORK_WORSE, "a", 2, "", where))
        return {"findings": [finding], "note": note}

    quiet = {"findings": [], "note": ""}
    days = [
        worse("x", note="a holiday"),
        worse("x"),
        quiet,
        worse("x", "y"),
        worse("z", "x"),
        worse(),
    ]
    reports = findings.with_history({str(number): day for number, day in enumerate(days)})
    assert [one["alert"] for one in reports.values()] == [False, True, False, False, True, True]
    assert reports["3"]["findings"][0]["since"] == "1"


def test_an_old_fault_does_not_hide_a_new_one(trained):
    network, reference = trained

    def verdict(**falls):
        rows = network.next_day()
        rows["kpi_0"] -= rows["unit"].map({name[1:]: one for name, one in falls.items()}).fillna(0)
        return reference.judge(rows).to_json()

    days = [
        verdict(u1=99, u2=4),
        verdict(u1=99, u2=4),
        verdict(u1=99, u2=4, u3=30),
        verdict(u1=99, u2=60, u3=30),
    ]
    reports = findings.with_history({str(number): day for number, day in enumerate(days)})
    assert [one["alert"] for one in reports.values()] == [True, False, True, True]


@pytest.mark.parametrize(
    ("gone", "kind"), [(3, findings.CELLS_CHANGED), (12, findings.DATA_BROKEN)]
)
def test_one_closed_site_is_no_broken_export(gone, kind):
    network = Network(np.random.default_rng(0), cells=60)
    reference = network.reference()
    assert [one.kind for one in reference.judge(network.next_day()[gone:]).findings] == [kind]


def test_a_column_that_is_mostly_zero_is_told_by_its_mean():
    def day(period, busy):
        return pd.DataFrame({"period": period, "a": 10.0 * (np.arange(100) < busy)})

    training = pd.concat(day(period, 5) for period in range(8))
    [found] = Reference.of(training, [Watched("a")], 0.02).judge(day(8, 45)).findings
    assert found.message == "a rose: mean 4.5, against 0.5 in training"
