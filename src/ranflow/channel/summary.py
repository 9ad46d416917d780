"""The track's part of the front page, from its stages' outputs."""

from collections.abc import Mapping
from math import floor, log10
from typing import Any

import pandas as pd

from ranflow.channel import paths
from ranflow.channel.metrics import shown
from ranflow.channel.names import MODEL_LABELS
from ranflow.pipeline.drift_summary import drift_answer, latest_reports, read_reports, verdict_of
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.report.sections import Answer, Link, Listing, TrackSection

MOST_ROWS = 25
# Nearer to the last value's error than this, a backtest of a few hundred rows shows no difference.
TIE_SHARE = 0.02


def section() -> TrackSection:
    index, metrics = read_json(paths.FEATURES_INDEX), read_json(paths.METRICS)
    links = index["links"]
    reports = read_reports(paths.DRIFT)
    return TrackSection(
        "Channel forecasts",
        index["simulated"],
        [_arrival(links), drift_answer(reports), _trust(metrics, links)],
        [_forecasts(metrics), _models(metrics), _links(links, latest_reports(reports))],
        [
            Link(path.name, f"channel/{path.name}")
            for path in (paths.FORECASTS, paths.BACKTESTS, paths.COMPARISON, paths.SET_ASIDE)
        ],
    )


def _arrival(links: Mapping[str, Any]) -> Answer:
    snapshots = sum(about["snapshots"] for about in links.values())
    blank = {
        link: about["without_values"] for link, about in links.items() if about["without_values"]
    }
    details = [f"{snapshots:,} snapshots"]
    details += [
        f"{link}: {count:,} of {links[link]['snapshots']:,}" for link, count in blank.items()
    ][:3]
    question = "Does every snapshot have its statistics?"
    if blank:
        return Answer(question, f"No: {sum(blank.values()):,} have none", "warn", details)
    return Answer(question, "Yes", "good", details)


def _trust(metrics: Mapping[str, Any], links: Mapping[str, Any]) -> Answer:
    question = "Can I trust the forecasts?"
    unfit = [
        f"{link}, {name}: {why}"
        for link, about in links.items()
        for name, why in about["unfit"].items()
    ]
    scores = pd.DataFrame([one for series in metrics["links"].values() for one in series.values()])
    if scores.empty:
        return Answer(question, "There are none yet", "warn", unfit[:3])
    ratios = scores["rmse_to_last_value"].astype(float).dropna()
    if ratios.empty:
        return Answer(question, "Not tested yet", "warn", ["It needs unseen values that vary"])
    better, worse = (ratios < 1 - TIE_SHARE).sum(), (ratios > 1 + TIE_SHARE).sum()
    details = [
        f"One-step RMSE is {ratios.min():.2f} to {ratios.max():.2f} times the last value's",
        f"The {metrics['interval']:.0%} intervals held {scores['coverage'].min():.0%} to "
        f"{scores['coverage'].max():.0%}",
        *unfit[:3],
    ]
    said = f"{better} of {len(ratios)} beat the last value, {worse} lose to it"
    return Answer(
        question,
        said,
        "bad" if worse > better else "warn" if worse or not better else "good",
        details,
    )


def _forecasts(metrics: Mapping[str, Any]) -> Listing:
    rows: list[list[str | Link]] = []
    horizon = 1
    for link, series in metrics["links"].items():
        forecasts = read_frame(paths.of_link(paths.PREDICTED / "forecasts", link))
        horizon = forecasts["step"].max()
        for name, steps in forecasts.groupby("series", sort=False):
            ratio = shown(series[name]["rmse_to_last_value"], ".3f")
            rows.append(
                [_page(link), name, _interval(steps.iloc[0]), _interval(steps.iloc[-1]), ratio]
            )
    headers = ["Link", "Series", "Next snapshot", f"{horizon} snapshots on", "RMSE to last value's"]
    caption = f"{MODEL_LABELS[metrics['model']]}, with {metrics['interval']:.0%} intervals."
    caption += f" The first {MOST_ROWS} of {len(rows):,}." * (len(rows) > MOST_ROWS)
    return Listing("Forecasts", headers, rows[:MOST_ROWS], caption)


def _interval(row: pd.Series) -> str:
    """With as many decimals as its width warrants."""
    width = row["high"] - row["low"]
    spec = f".{max(0, 1 - floor(log10(width)))}f" if width > 1e-9 else ".4g"
    predicted, low, high = (shown(row[name], spec) for name in ("predicted", "low", "high"))
    return f"{predicted} ({low} to {high})"


def _models(metrics: Mapping[str, Any]) -> Listing:
    specs = {"rmse_to_last_value": ".3f", "mape": ".2%", "correlation": ".4f", "coverage": ".0%"}
    rows = [
        [MODEL_LABELS[name], *(shown(one[score], spec) for score, spec in specs.items())]
        for name, one in metrics["median_of_series"].items()
    ]
    headers = ["Model", "RMSE to last value's", "MAPE", "Correlation", "Intervals held"]
    caption = "Medians over the series, after each one's training window."
    return Listing("One step ahead", headers, rows, caption)


def _links(links: Mapping[str, Any], latest: Mapping[str, Any]) -> Listing:
    def drift(report: Mapping[str, Any] | None) -> str | Link:
        if not report:
            return ""
        return Link(verdict_of(report), f"channel/drift/{report['period']}.html")

    rows: list[list[str | Link]] = [
        [
            _page(link),
            Link(f"{about['snapshots']:,}", f"channel/statistics/{link}.csv"),
            about["kind"],
            drift(latest.get(link)),
            ". ".join(about["notes"]),
        ]
        for link, about in links.items()
    ]
    return Listing("Links", ["Link", "Snapshots", "Read as", "Latest drift", "Notes"], rows)


def _page(link: str) -> Link:
    return Link(link, f"channel/pages/{link}.html")
