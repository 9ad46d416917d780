import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.ar_model import AutoReg

from benchmarks.channel import one_step_errors, ray_traced_traces, wifi_traces
from ranflow.channel.forecasts import MODELS, Trace
from ranflow.channel.intervals import half_widths
from ranflow.channel.params import ChannelParams
from ranflow.errors import InputError
from tests.channel.small import wandering

QUICK = ChannelParams(search={"generations": 5})
INTERVAL = ["predicted", "low", "high"]

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def trace(values, time_s=None):
    snapshots = None if time_s is None else pd.DataFrame({"time_s": time_s})
    return Trace.of(values, snapshots, QUICK)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("horizon", "first_changed"), [(1, 170), (3, 138), (3, 164)])
def test_no_forecast_sees_the_future(model, horizon, first_changed):
    values = wandering(200)
    values[[60, 161, 162, 163]] = np.nan
    changed = np.where(np.arange(200) >= first_changed, -3 * values, values)
    before, after = (trace(one).backtest(horizon, model)[INTERVAL] for one in (values, changed))
    last_safe = first_changed + horizon - 1
    assert before.loc[:last_safe].notna().all(axis=None)
    pd.testing.assert_frame_equal(before.loc[:last_safe], after.loc[:last_safe])
    assert not before.loc[last_safe + 1].equals(after.loc[last_safe + 1])


def test_the_baselines_are_statsmodels_and_the_last_value():
    values = wandering(300)
    expected = AutoReg(values[:210], 5).fit().apply(values).predict(210, 299)
    np.testing.assert_allclose(trace(values).backtest(1, "ar")["predicted"], expected)
    np.testing.assert_allclose(
        trace(values).forecast(8, "ar")["predicted"], AutoReg(values, 5).fit().forecast(8)
    )
    np.testing.assert_equal(
        trace(values).backtest(4, "last_value")["predicted"].values, values[206:-4]
    )


@pytest.mark.parametrize(("horizon", "least_rmse"), [(1, 1), (3, np.linalg.norm([1, 1.6, 1.86]))])
def test_the_default_nears_the_least_error_and_its_intervals_hold(horizon, least_rmse):
    one = trace(wandering(4000))
    scores = one.scores(one.backtest(horizon), horizon)
    assert scores["rmse"] == pytest.approx(least_rmse, rel=0.06)
    assert scores["coverage"] == pytest.approx(0.9, abs=0.025)


def test_the_default_turns_to_the_lssvm_on_a_chaotic_map():
    values = [0.3]
    for _ in range(500):
        values.append(3.9 * values[-1] * (1 - values[-1]))
    one = Trace.of(values)
    assert one.scores(one.backtest()[50:], 1)["rmse_to_last_value"] < 0.1


def test_gaps_disorder_and_nan_keep_a_straight_line_straight():
    time_s = np.delete(np.arange(300) * 0.5, [40, 41, 250, 251, 252])[::-1]
    values = np.where(np.isin(time_s, [0, 60, 140]), np.nan, 2 * time_s + 1)
    one = trace(values, time_s)
    tested = one.backtest()
    np.testing.assert_allclose(tested["predicted"], 2 * time_s[tested["row"]] + 1, atol=0.2)
    coming = one.forecast(3)
    np.testing.assert_allclose(
        coming[["time_s", "predicted"]], [[150, 301], [150.5, 302], [151, 303]], atol=0.05
    )
    assert "Snapshots missing in the gaps of time_s: 5" in one.steps.notes


def test_nothing_is_forecast_across_a_long_gap():
    time_s = np.arange(200) + 1e9 * (np.arange(200) >= 180)
    tested = trace(wandering(200), time_s).backtest()
    assert list(tested.loc[tested["predicted"].isna(), "row"]) == [180]
    with pytest.raises(InputError, match="at its end are missing"):
        trace([*wandering(200), *[np.nan] * 20]).forecast()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("level", [0, 7.3])
def test_a_constant_series_stays_constant(model, level):
    one = trace(np.full(60, level))
    np.testing.assert_allclose(one.forecast(2, model)[INTERVAL], level, atol=1e-9)
    scores = one.scores(one.backtest(1, model), 1)
    assert np.isnan([scores["correlation"], scores["rmse_to_last_value"]]).all()


@pytest.mark.parametrize("values", [[1.0], wandering(20), [np.nan] * 100])
def test_too_short_a_series_is_refused(values):
    with pytest.raises(InputError, match="too short to fit"):
        trace(values).backtest()


def test_the_shortest_series_has_intervals():
    assert trace(wandering(25)).backtest()[INTERVAL].notna().all(axis=None)


def test_a_repeated_time_is_refused():
    with pytest.raises(InputError, match="rows 1 and 2, counted from 0, have time_s 5 and 5"):
        trace([1, 2, 3], [0, 5, 5])


def test_mape_is_undefined_near_zero():
    values = wandering(100)
    far, near = (
        one.scores(one.backtest(1, "last_value"), 1)
        for one in (trace(values), trace(values - values[70:].min() + 1e-6))
    )
    assert far["mape"] == pytest.approx(np.mean(np.abs(np.diff(values)[69:]) / values[70:]))
    assert np.isnan(near["mape"])


def test_a_spread_is_never_forecast_below_zero():
    falling = pd.Series(np.linspace(50, 0.1, 100), name="rms_delay_spread_ns")
    assert trace(falling).forecast(5)[INTERVAL].min(axis=None) == 0


def test_accuracy_on_the_public_series(public):
    public("channel")
    wifi, traced = (
        pd.DataFrame(map(one_step_errors, traces().values()))
        for traces in (wifi_traces, ray_traced_traces)
    )
    assert wifi["default"].median() < wifi["ar"].median()
    assert wifi["default"].max() <= 1.05
    assert (traced["default"] <= traced["ar"]).all()
    assert traced["default"].median() <= 0.15
    assert pd.concat([wifi, traced])["coverage"].between(0.85, 0.95).all()


@pytest.mark.parametrize("model", ["auto", "ar"])
def test_a_long_series_is_forecast_from_its_end_as_from_all_of_it(monkeypatch, model):
    trace = Trace.of(wandering(16_000))
    fitted = trace.forecaster([model], 300, 2)
    quick = trace.coming(fitted, model, 2)
    monkeypatch.setattr("ranflow.channel.forecaster.REMEMBERED_VALUES", 10**6)
    pd.testing.assert_frame_equal(quick, trace.coming(fitted, model, 2), rtol=1e-7)


def test_one_error_after_a_still_spell_does_not_blow_up_the_intervals():
    errors = np.array([1e-6] * 5 + [20, -20, 8])
    assert half_widths(errors, 1, 0.9)[-1] == 2 * 20
