"""The channel track beside dense solves, scikit-learn, statsmodels and repeating the last value."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from statsmodels.tsa.ar_model import AutoReg

from benchmarks.harness import Result, peak_memory_gb, public, timed
from ranflow.channel.forecasts import Trace
from ranflow.channel.models import Examples, searched
from ranflow.channel.names import SPREADS
from ranflow.channel.params import ChannelParams
from ranflow.channel.statistics import statistics_of
from ranflow.learn import GeneticLSSVR
from ranflow.learn.lssvm import solve_exact
from ranflow.learn.lssvm_problem import VALIDATION_SHARE, Problem, winning_pair
from ranflow.learn.lssvm_tuning import GAMMA_RANGE, SIGMA_RANGE
from ranflow.readers.options import InputOptions
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.soundings import read_sounding

POINTS, LAGS = 1472, 5
LONG_SERIES = (
    "import numpy as np, scipy.signal\n"
    "noise = np.random.default_rng(0).normal(size=100_000)\n"
    "series = 50 + 10 * np.tanh(scipy.signal.lfilter([0.05], [1, -1.6, 0.64], noise))\n"
)


def traces_in(path: Path, names: list[str] | None = None) -> dict[str, Trace]:
    found = statistics_of(read_sounding(path, Layout(), InputOptions()))
    return {
        f"{path.name.partition('.')[0]} {name}": Trace.of(found.values[name], found.snapshots)
        for name in names or found.values
    }


def wifi_traces() -> dict[str, Trace]:
    files = sorted(public("channel/wifi-wsr").glob("*_series.csv"))
    return {name: trace for file in files for name, trace in traces_in(file).items()}


def ray_traced_traces() -> dict[str, Trace]:
    return traces_in(public("channel/qd-indoor1/indoor1_mpc.csv.gz"), SPREADS)


def one_step_errors(trace: Trace) -> dict[str, float]:
    """RMSE as a ratio to the last row's, with statsmodels' AR(5) on the same rows."""
    tested, values = trace.backtest(), trace.values[np.isfinite(trace.values)]
    cut = len(values) - len(tested)
    fitted = AutoReg(values[:cut], LAGS).fit().apply(values)
    rmse = {
        name: np.sqrt(np.mean(np.square(np.asarray(predicted) - values[cut:])))
        for name, predicted in {
            "default": tested["predicted"],
            "ar": fitted.predict(cut, len(values) - 1),
            "last": values[cut - 1 : -1],
        }.items()
    }
    coverage = tested["actual"].between(tested["low"], tested["high"]).mean()
    return {name: rmse[name] / rmse["last"] for name in ("default", "ar")} | {"coverage": coverage}


def bench_accuracy() -> Iterator[Result]:
    for name, traces, most in [
        ("Wi-Fi", wifi_traces(), 0.95),
        ("ray-traced", ray_traced_traces(), 0.15),
    ]:
        errors = pd.DataFrame({key: one_step_errors(trace) for key, trace in traces.items()}).T
        details = errors.agg(["min", "median", "max"]).round(4).to_dict()
        label, ours = f"channel: one-step RMSE, {name}", errors["default"]
        yield Result(
            f"{label}, median", "last value", 1 / ours.median(), round(1 / most, 3), details
        )
        if name == "Wi-Fi":
            yield Result(f"{label}, worst", "last value", 1 / ours.max(), round(1 / 1.05, 3))
        else:
            yield Result(f"{label}, worst", "statsmodels AR(5)", (errors["ar"] / ours).min(), 1)


def dense_error(x: np.ndarray, y: np.ndarray, sigma: float, gamma: float) -> float:
    cut = int(len(x) * (1 - VALIDATION_SHARE))
    predicted = solve_exact(x[:cut], y[:cut], sigma, gamma).predict(x[cut:])
    return float(np.sqrt(np.mean(np.square(predicted - y[cut:]))))


class DenseProblem(Problem):
    """The same search, with a dense solve for each individual that it asks about."""

    solves = 0

    def judge(self, _fitness):
        def errors(pairs):
            self.solves += len(pairs)
            return np.array([dense_error(self.x, self.y, *pair) for pair in pairs])

        return errors

    def fit(self) -> float:
        search = searched(self, ChannelParams())
        self.solve(*winning_pair(search), exact=True)
        return search.history[-1, 0]


def kernel_ridge_grid(x: np.ndarray, y: np.ndarray) -> GridSearchCV:
    cut = int(len(x) * (1 - VALIDATION_SHARE))
    grid = {
        "gamma": 0.5 / np.geomspace(*SIGMA_RANGE, 10) ** 2,
        "alpha": 1 / np.geomspace(*GAMMA_RANGE, 10),
    }
    split = [(np.arange(cut), np.arange(cut, len(x)))]
    search = GridSearchCV(
        KernelRidge(kernel="rbf"), grid, cv=split, scoring="neg_root_mean_squared_error"
    )
    return search.fit(x, y)


def bench_search_speed() -> Iterator[Result]:
    traces = wifi_traces() | ray_traced_traces()
    for name in [
        "los_tx2_series rms_delay_spread_ns",
        "los_tx3_series mean_delay_ns",
        "los_tx2_series mean_delay_ns",  # the slowest of the 23: its best kernel is narrow
        "indoor1_mpc zod_spread_deg",
    ]:
        values = traces[name].values
        examples = Examples.of(values[np.isfinite(values)][:POINTS], LAGS)
        x, y = examples.x, examples.y
        ours, model = timed(partial(GeneticLSSVR(random_state=0).fit, x, y))
        dense = DenseProblem(x, y, np.random.RandomState(0))
        x = dense.x
        error = dense_error(x, y, model.sigma_, model.gamma_)
        dense_s, dense_rmse = timed(dense.fit, 1)
        grid_s, grid = timed(partial(kernel_ridge_grid, x, y), 1)
        for peer, seconds, theirs, target, more in [
            ("the same GA with dense solves", dense_s, dense_rmse, 40, {"solves": dense.solves}),
            ("10 × 10 GridSearchCV of KernelRidge", grid_s, -grid.best_score_, 2, {}),
        ]:
            details = {"seconds": round(ours, 3), "peer_seconds": round(seconds, 2), **more}
            details["error_to_peer"] = round(float(error / theirs), 4)
            yield Result(
                f"channel: GA LS-SVM, {name}, against {peer}", peer, seconds / ours, target, details
            )


def bench_memory() -> Iterator[Result]:
    for name, work in {
        "GeneticLSSVR": "from ranflow.learn import GeneticLSSVR\n"
        "rows = np.lib.stride_tricks.sliding_window_view(series, 6)\n"
        "GeneticLSSVR(random_state=0).fit(rows[:, :5], rows[:, 5])",
        "the highest rank": "from ranflow.learn import LSSVR\n"
        "rows = np.lib.stride_tricks.sliding_window_view(series, 6)\n"
        "LSSVR(0.1, 1e4, random_state=0).fit(rows[:, :5], rows[:, 5])",
        "the default's backtest": "from ranflow.channel.forecasts import Trace\n"
        "Trace.of(series).backtest()",
    }.items():
        seconds, peak_gb = timed(partial(peak_memory_gb, LONG_SERIES + work), 1)
        details = {"peak_gb": round(peak_gb, 2), "seconds": round(seconds, 1)}
        yield Result(f"channel: memory of {name}, 100,000 points", "1 GB", 1 / peak_gb, 1, details)
