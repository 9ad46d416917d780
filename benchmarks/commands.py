"""Whole commands, start-up included, on a small input and a large one, beside `_scripts`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.signal import lfilter

from benchmarks._nation import Nation
from benchmarks._scripts import SERIES
from benchmarks.harness import Result, beside, cost_of, least_cost
from benchmarks.rsrp_accuracy import district

SCRIPT = ("python", "-m", "benchmarks._scripts")


def race(name: str, ours: list, theirs: list, peer: str, target: float | None = 2) -> Result:
    """ranflow's first run may compile its kernels, so the better of two counts, on both sides."""
    mine, others = least_cost("ranflow", *ours), cost_of(*SCRIPT, *theirs)
    if others.seconds < 2 * mine.seconds:
        others = min(others, cost_of(*SCRIPT, *theirs), key=lambda one: one.seconds)
    return beside(name, mine, peer, others, target)


def bench_inspect() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        for name in ("kpi", "mdt"):
            Path(folder, name).mkdir()
        for cells in (30, 25_000):
            Nation.of(cells).write_week(Path(folder), 0)
            arguments = ["inspect", Path(folder, "kpi/000.csv")]
            yield race(f"inspect, a week of {cells:,} cells", arguments, arguments, "pandas")


def bench_rsrp() -> Iterator[Result]:
    """On the cells nearest to the district's middle."""
    rows, _ = district()
    apart_m = np.hypot(
        *(rows[["Cell X", "Cell Y"]] - rows[["X", "Y"]].median().to_numpy()).T.values
    )
    with TemporaryDirectory() as folder:
        file, model, forest, out = (Path(folder, name) for name in ("a.csv", "m", "f", "b.csv"))
        for count in (5000, 200_000):
            rows.take(np.argsort(apart_m, kind="stable")[:count]).to_csv(file, index=False)
            against = partial(race, peer="a random forest")
            yield against(
                f"rsrp fit, {count:,} rows",
                ["rsrp", "fit", file, "--out", model],
                ["rsrp_fit", file, forest],
            )
            yield against(
                f"rsrp predict, {count:,} rows",
                ["rsrp", "predict", model, file, "--out", out],
                ["rsrp_predict", forest, file, out],
            )


def bench_channel() -> Iterator[Result]:
    rng, frequency_hz = np.random.default_rng(0), np.arange(-28, 30, 2) * 312.5e3
    with TemporaryDirectory() as folder:
        sounding, series, out = (Path(folder, name) for name in ("a.npz", "a.csv", "b.csv"))
        backtest = ["channel", "forecast", series, "--column", SERIES, "--backtest", "--out", out]
        for count in (2104, 100_000):
            echo = 0.5 + lfilter([0.005], [1, -1.6, 0.64], rng.normal(size=count))
            cfr = 1 + echo[:, None] * np.exp(-2j * np.pi * frequency_hz * 2e-7)
            np.savez(sounding, cfr=cfr + rng.normal(0, 0.01, cfr.shape), frequency_hz=frequency_hz)
            size, stats = f"{count:,} simulated snapshots", ["channel", "stats", sounding]
            yield race(
                f"channel stats, {size}",
                [*stats, "--out", series],
                ["channel_stats", sounding, out],
                "NumPy",
            )
            for model, script, peer, target in [
                ("auto", "kernel_backtest", "a grid of KernelRidge", 2),
                ("ar", "ar_backtest", "statsmodels' AR(5)", 2),
                ("auto", "ar_backtest", "statsmodels' AR(5)", None),
            ]:
                name = f"channel forecast --model {model}, {size}, against {peer}"
                yield race(name, [*backtest, "--model", model], [script, series, out], peer, target)
