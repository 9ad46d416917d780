"""The track's part of the report, from its stages' outputs."""

from collections.abc import Mapping
from statistics import median
from typing import Any

import pandas as pd

from ranflow.errors import NoDataError
from ranflow.pipeline.check_summary import arrived, set_aside_in
from ranflow.pipeline.drift_summary import NOT_COMPARED
from ranflow.pipeline.files import read_json
from ranflow.pipeline.stage import Stage
from ranflow.report.charts import Chart
from ranflow.report.listings import Link, Listing, counted, headed, read_output
from ranflow.report.pages import track_page
from ranflow.report.sections import (
    NOTHING_TO_DO,
    Answer,
    Answers,
    Section,
    TrackReport,
    against_baseline,
)
from ranflow.rsrp import charts, paths
from ranflow.rsrp.metrics import BANDS
from ranflow.rsrp.params import RsrpParams

LEAST_SHARE_OF_USUAL = 0.5
PAGES = {
    "Latest error map": paths.LATEST_MAPS,
    "Error maps by split": paths.SPLIT_MAPS,
    "Feature densities": paths.DENSITIES,
}
BASELINES = {"cost231_calibrated": "Baseline: calibrated COST-231", "mean": "Baseline: the mean"}
SCORES = {
    "rmse_db": ("RMSE (dB)", ".2f"),
    "baseline_rmse_db": ("Baseline's RMSE (dB)", ".2f"),
    "mae_db": ("MAE (dB)", ".2f"),
    "mape": ("MAPE", ".1%"),
    "within_5_db": ("Within 5 dB", ".1%"),
    "pcrr": ("PCRR", ".3f"),
    "interval_db": ("Interval's width (dB)", ".1f"),
}
HEADERS, FORMATS = {name: one[0] for name, one in SCORES.items()}, dict(SCORES.values())


def report(_stage: Stage, params: RsrpParams) -> TrackReport:
    metrics = read_json(paths.METRICS)
    if "model" not in metrics:
        raise NoDataError(metrics["status"])
    periods = read_json(paths.VALIDATED_INDEX)["periods"]
    rows = {period: one["rows"] for period, one in periods.items() if period != paths.UNTIMED}
    findings = read_output(paths.AUDIT, text=["cell", "detail"])
    compared = read_output(paths.COMPARISON).replace({"model": BASELINES})
    errors = charts.errors(read_output(paths.PLOTS / "error.csv"), params.period)
    training: list[Listing | Chart] = [
        charts.ranking(read_output(paths.RANKING)),
        charts.search(read_output(paths.PLOTS / "search.csv")),
        _ablation(),
    ]
    return TrackReport(
        metrics["simulated"],
        Answers(_arrival(rows), NOT_COMPARED, _todo(findings), _trust(metrics)),
        [
            Section("The model in use", [_cases(metrics), errors, _findings(findings)]),
            Section("Models beside their baselines", _comparison(compared)),
            Section("Features and training", training),
        ],
        max(rows, default=""),
        pages=[Link(text, path) for text, path in PAGES.items()],
        downloads=[paths.COMPARISON, paths.CONFUSION, paths.RANKING, paths.AUDIT, paths.METRICS],
    )


def _arrival(rows: Mapping[str, int]) -> Answer:
    """`rows` counts each period's measurements."""
    period, notes = max(rows, default=None), read_json(paths.TRAINING_INDEX)["notes"]
    reasons = set_aside_in(paths.REPORTS, [period or ""])
    if period:
        usual = median([*rows.values()][-4:-1] or [0])
        came = f"{counted(rows[period], 'measurement')} in {period}"
        if rows[period] < LEAST_SHARE_OF_USUAL * usual:
            said = f"Only {came}, against the usual {usual:,.0f}"
            return Answer(said, "warn", [*reasons, *notes])
    else:
        came = f"{counted(read_json(paths.VALIDATION_METRICS)['rows'], 'measurement')}, undated"
    return arrived(reasons, [came, *notes])


def _todo(findings: pd.DataFrame) -> Answer:
    if findings.empty:
        return NOTHING_TO_DO
    kinds = "; ".join(f"{kind} ({n:,})" for kind, n in findings["finding"].value_counts().items())
    said = f"Check {counted(findings['cell'].nunique(), 'cell')} in the cell table"
    return Answer(said, "warn", [Link(kinds.capitalize(), track_page("rsrp"))])


def _trust(metrics: Mapping[str, Any]) -> Answer:
    if not (record := metrics.get("unseen_periods")):
        cases = metrics["held_out"]
        details = [
            f"{case.capitalize()}: RMSE {one['rmse_db']:.1f} dB, against "
            f"{one['baseline_rmse_db']:.1f} for calibrated COST-231"
            for case, one in cases.items()
        ]
        if any(one["rmse_db"] >= one["baseline_rmse_db"] for one in cases.values()):
            return Answer("On held-out rows it does not always beat the baseline", "warn", details)
        return Answer("No unseen period to test it on yet", details=details)
    details = [
        f"RMSE {record['rmse_db']:.1f} dB, against {record['baseline_rmse_db']:.1f} for calibrated "
        f"COST-231, on {counted(record['rows'], 'unseen measurement')}",
        f"The interval held {record['in_interval']:.1%} of them",
    ]
    if record["rows"] < record["sampled_from"]:
        details.append(f"They are a sample of {record['sampled_from']:,}")
    return against_baseline(record["rmse_db"], record["baseline_rmse_db"], details)


def _cases(metrics: Mapping[str, Any]) -> Listing:
    cases = dict(metrics["held_out"])
    if "unseen_periods" in metrics:
        cases["periods after training"] = metrics["unseen_periods"]
    rows = pd.DataFrame([{"case": case, **one} for case, one in cases.items()])
    caption = (
        f"Of the {metrics['model']} model, on measurements hidden from it. The baseline is "
        "calibrated COST-231."
    )
    table = headed(rows, {"case": "Case", "rows": "Rows"} | HEADERS)
    return Listing("The error to expect", table, FORMATS, caption)


def _findings(findings: pd.DataFrame) -> Listing:
    table = headed(findings, {"cell": "Cell", "finding": "Finding", "detail": "Detail"})
    caption = "Where the cell table disagrees with the measurements. Nothing is changed."
    return Listing("Cells to check", table, caption=caption, source=paths.AUDIT)


def _comparison(compared: pd.DataFrame) -> list[Listing | Chart]:
    if compared.empty:
        return []
    scores = compared.groupby(["split", "model"], sort=False)[
        compared.columns.intersection(HEADERS)
    ]
    means = scores.mean().reset_index()
    count = (compared["training_rows"] + compared["test_rows"]).max()
    caption = (
        f"On {count:,} of the training rows (rsrp.compare.max_rows), averaged over the folds. "
        "Only the default calls a point weak by its probability."
    )
    table = headed(means, {"model": "Model", "split": "Split"} | HEADERS)
    return [
        charts.comparison(means),
        _confusion(),
        Listing("Every model and split", table, FORMATS, caption, paths.COMPARISON),
    ]


def _confusion() -> Chart:
    table = read_output(paths.CONFUSION, text=["measured"]).rename(columns=lambda x: x.lstrip("'"))
    model, split = table[["model", "split"]].iloc[0]
    rows = table[(table["model"] == model) & (table["split"] == split)]
    counts = rows.groupby("measured")[list(BANDS)].sum().loc[list(BANDS)]
    return charts.confusion(f"{model}, {split} split", counts)


def _ablation() -> Listing:
    table = headed(read_output(paths.ABLATION), {"features": "Features"} | HEADERS)
    caption = "The forest, with some of its ten features swapped for weaker ones."
    return Listing("Ablation", table, FORMATS, caption, paths.ABLATION)
