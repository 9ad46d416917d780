"""The POI track's accuracy on real counters, and the cost of a weekly drop."""

import shutil
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Result, public, timed
from ranflow.pipeline.periods import shifted
from ranflow.poi import training
from ranflow.poi.grading import grade_numbers
from ranflow.poi.metrics import next_period_metrics
from ranflow.poi.model import TASKS, standardised_kpis
from ranflow.poi.params import PoiParams
from ranflow.poi.predictions import predicted
from ranflow.poi.windows import training_rows
from ranflow.workspace.params import load_params
from tests.workspaces import Workspace, params_in_manual

SEEDS = 10
PUBLISHED_ACCURACY = 0.973
SETS = {
    "china-58cells-29d": ("cells_hourly.csv.xz", {"poi.period": "day"}),
    "libyana-zte": (
        "aggregated_sites_traffic.xlsx",
        params_in_manual("your-data.md", "Exports that have only ratios"),
    ),
}


@cache
def features(name: str) -> tuple[PoiParams, dict[str, pd.DataFrame], list[str]]:
    """A real set's params, rows by period and training window, from the pipeline's own stages."""
    file, changes = SETS[name]
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        workspace = Workspace.create(Path(folder)).keep_only("poi")
        shutil.copy(public(f"kpi/{name}/{file}"), workspace / "data/raw/kpi")
        workspace.set(changes)
        workspace.repro("poi-features")
        files = sorted((workspace / "data/features/poi/periods").iterdir())
        return (
            load_params(workspace / "params.yaml").poi,
            {path.stem: pd.read_parquet(path) for path in files},
            workspace.json("data/features/poi/training/index.json")["periods"],
        )


def bench_same_period() -> Iterator[Result]:
    params, periods, window = features("china-58cells-29d")
    train = training_rows({period: periods[period] for period in window})
    test = pd.concat(rows for period, rows in periods.items() if period > window[-1])
    examples, actual = training.Examples.of("same_period", train), grade_numbers(test["score"], 1)
    kpis = standardised_kpis(train), standardised_kpis(test)

    runs = []
    for seed in range(SEEDS):
        kernel = training.fit_reducer(train, params, seed).transform
        linear = PCA(params.reduce.variance).fit(kpis[0]).transform
        for method, reduce, generations in [
            ("KPCA-GA-BP", kernel, params.search.generations),
            ("KPCA-BP", kernel, 0),
            ("PCA-GA-BP", linear, params.search.generations),
            ("plain BP", np.asarray, 0),
        ]:
            network = training.network_for("same_period", params, seed)
            network.set_params(generations=generations)
            network.fit(reduce(kpis[0]), examples.labels, validation=examples.validation)
            grades = network.predict(reduce(kpis[1]))
            # With grades counted 1 to 3, as the publication does.
            relative_error = np.mean(np.abs(grades - actual) / (actual + 1))
            runs.append(
                (method, np.mean(grades == actual), relative_error, network.mse_by_epoch_[-1])
            )
    table = pd.DataFrame(runs, columns=["method", "accuracy", "relative_error", "training_mse"])
    means = table.groupby("method").mean().assign(worst=table.groupby("method")["accuracy"].min())
    logistic = LogisticRegression(max_iter=1000).fit(kpis[0], examples.labels)
    details = means.round(4).to_dict("index") | {"logistic": logistic.score(kpis[1], actual)}
    ratio = means.loc["KPCA-GA-BP", "accuracy"] / PUBLISHED_ACCURACY
    yield Result("POI same-period accuracy", "the published 97.3%", ratio, 1, details)


def bench_next_period() -> Iterator[Result]:
    """Each period is forecast by a model and a table fitted to all the periods before it."""
    for name in SETS:
        params, periods, window = features(name)
        tallies = []
        for period in [period for period in periods if period > window[-1]]:
            rows = training_rows({one: periods[one] for one in periods if one < period})
            reducer = training.fit_reducer(rows, params, 0)
            searches = {task: training.search(task, rows, reducer, params, 0) for task in TASKS}
            model = training.fit_model(rows, reducer, searches, params, 0)
            tally = predicted(model, periods[period], periods.get(shifted(period, -1)))[1]
            tallies += [tally["next_period"]] if "next_period" in tally else []
        record = next_period_metrics(tallies)
        ratio = record["transition_table"]["brier"] / record["model"]["brier"]
        yield Result(f"POI next-period Brier score, {name}", "transition table", ratio, 1, record)


def bench_weekly_drop() -> Iterator[Result]:
    """`dvc repro` of this track after one more simulated week, with a model trained on six."""
    seconds = {}
    with TemporaryDirectory() as folder:
        for weeks in (8, 52):
            workspace = Workspace.create(Path(folder, str(weeks))).keep_only("poi")
            workspace.set({"poi.training_window.periods": 6, "poi.grading.window.periods": 6})
            workspace.run("ranflow", "demo", "--weeks", str(weeks))
            workspace.run("dvc", "repro")
            drops = []
            for _ in range(2):
                workspace.run("ranflow", "demo", "--next-week")
                drops.append(timed(partial(workspace.run, "dvc", "repro"), 1)[0])
            seconds[f"with {weeks} weeks"] = min(drops)
        seconds["nothing new"] = timed(partial(workspace.run, "dvc", "repro"), 2)[0]
    ratio = seconds["with 8 weeks"] / seconds["with 52 weeks"]
    yield Result("A new week with 52 stored", "with 8 stored", ratio, round(1 / 1.3, 3), seconds)
