"""The track's part of the report, from its stages' outputs."""

from collections.abc import Mapping
from math import floor, log10
from typing import Any

import pandas as pd

from ranflow.channel import paths
from ranflow.channel.charts import forecast_charts
from ranflow.channel.metrics import shown, verdict
from ranflow.channel.names import MODEL_LABELS
from ranflow.channel.params import ChannelParams
from ranflow.pipeline.check_summary import arrived, set_aside_in
from ranflow.pipeline.drift_summary import NOT_COMPARED
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage
from ranflow.report.charts import FROM_ZERO, Chart, lines, with_unit
from ranflow.report.listings import Link, Listing, counted, headed, read_output
from ranflow.report.sections import NOTHING_TO_DO, Answer, Answers, Section, Tone, TrackReport

MOST_NAMED, MOST_TABS, MOST_CHARTS, CHARTED_ROWS = 3, 4, 6, 80
# Nearer to the last value's error than this, a backtest of a few hundred rows shows no difference.
TIE_SHARE = 0.02
RATIO = "RMSE to last value's"
SCORES = {
    "rmse_to_last_value": RATIO,
    "mape": "MAPE",
    "correlation": "Correlation",
    "coverage": "Intervals held",
}
FORMATS = dict(zip(SCORES.values(), (".3f", ".2%", ".4f", ".0%"), strict=True))


def report(_stage: Stage, _params: ChannelParams) -> TrackReport:
    index, metrics = read_json(paths.FEATURES_INDEX), read_json(paths.METRICS)
    links = index["links"]
    return TrackReport(
        index["simulated"],
        Answers(_arrival(links), NOT_COMPARED, NOTHING_TO_DO, _trust(metrics, links)),
        [
            Section("Models beside their baselines", [_models(metrics), _horizons()]),
            Section("Forecasts", [_forecasts(metrics), *_first_forecasts(metrics)]),
            Section("Links and training", [_links(links), _search()]),
        ],
        pages=list(map(_page, list(links)[:MOST_TABS])),
        downloads=[paths.FORECASTS, paths.BACKTESTS, paths.COMPARISON, paths.METRICS],
    )


def _arrival(links: Mapping[str, Any]) -> Answer:
    snapshots = counted(sum(about["snapshots"] for about in links.values()), "snapshot")
    only = _page(*links) if len(links) == 1 else counted(len(links), "link")
    came, reasons = (f"{snapshots} of ", only), set_aside_in(paths.REPORTS, list(links))
    blank = {link: one["without_values"] for link, one in links.items() if one["without_values"]}
    if blank:
        named = [f"{link}: {n:,} of {links[link]['snapshots']:,}" for link, n in blank.items()]
        said = f"No statistics for {counted(sum(blank.values()), 'snapshot')}"
        return Answer(said, "warn", [came, *named[:MOST_NAMED], *reasons])
    return arrived(reasons, [came])


def _trust(metrics: Mapping[str, Any], links: Mapping[str, Any]) -> Answer:
    unfit = [
        f"{link}, {name}: {why}"
        for link, about in links.items()
        for name, why in about["unfit"].items()
    ][:MOST_NAMED]
    scores = pd.DataFrame([one for series in metrics["links"].values() for one in series.values()])
    if scores.empty:
        return Answer("There is no forecast yet", details=unfit)
    ratios = scores["rmse_to_last_value"].astype(float).dropna()
    if ratios.empty:
        return Answer("Not tested yet", details=["It needs unseen values that vary"])
    better, worse = (ratios < 1 - TIE_SHARE).sum(), (ratios > 1 + TIE_SHARE).sum()
    details = [
        f"One-step RMSE is {ratios.min():.2f} to {ratios.max():.2f} times the last value's",
        f"The {metrics['interval']:.0%} intervals held {scores['coverage'].min():.0%} to "
        f"{scores['coverage'].max():.0%}",
        *unfit,
    ]
    said = f"{better} of {len(ratios)} beat the last value" + f", {worse} lose" * bool(worse)
    tone: Tone = "bad" if worse > better else "warn" if worse or not better else "good"
    return Answer(said, tone, details)


def _models(metrics: Mapping[str, Any]) -> Listing:
    rows = [
        {"model": MODEL_LABELS[name], **one} for name, one in metrics["median_of_series"].items()
    ]
    table = headed(pd.DataFrame(rows), {"model": "Model"} | SCORES)
    caption = "Medians over the series, after each one's training window."
    return Listing("One step ahead", table, FORMATS, caption)


def _horizons() -> Chart:
    curves = read_output(paths.PLOTS / "horizon.csv").assign(last_value=1.0)
    return Chart(
        "Further ahead",
        "horizon (snapshots)",
        "median RMSE to last value's",
        lines(curves, "horizon", MODEL_LABELS),
        FROM_ZERO,
    )


def _search() -> Chart:
    labels = {"median": "Median series", "best": "The series that gained most"}
    traces = lines(read_output(paths.PLOTS / "search.csv"), "generation", labels)
    caption = "The LS-SVM's error in the genetic search for σ and γ."
    y_label = "best RMSE, relative to the first"
    return Chart("GA convergence", "generation", y_label, traces, caption=caption)


def _forecasts(metrics: Mapping[str, Any]) -> Listing:
    rows = [
        {
            "Link": _page(link),
            "Series": with_unit(name),
            "Next snapshot": _interval(steps.iloc[0]),
            f"{steps['step'].max()} snapshots on": _interval(steps.iloc[-1]),
            RATIO: series[name]["rmse_to_last_value"],
            "Intervals held": series[name]["coverage"],
        }
        for link, series in metrics["links"].items()
        for name, steps in _predicted("forecasts", link).groupby("series", sort=False)
    ]
    caption = f"{MODEL_LABELS[metrics['model']]}, with {metrics['interval']:.0%} intervals."
    return Listing("Each series", pd.DataFrame(rows), FORMATS, caption, paths.FORECASTS)


def _first_forecasts(metrics: Mapping[str, Any]) -> list[Chart]:
    """The end of the first link's series. Each link's own page has the whole of them."""
    charts = []
    for link, series in list(metrics["links"].items())[:1]:
        tested, coming = _predicted("backtests", link), _predicted("forecasts", link)
        for name, scores in list(series.items())[:MOST_CHARTS]:
            end = tested[(tested["series"] == name) & ~tested["in_training"]].tail(CHARTED_ROWS)
            caption = f"{link}. {verdict(scores, metrics['interval'])}"
            charts.append(forecast_charts(name, end, coming[coming["series"] == name], caption)[0])
    return charts


def _predicted(kind: str, link: str) -> pd.DataFrame:
    return read_frame(paths.of_link(paths.PREDICTED / kind, link))


def _interval(row: pd.Series) -> str:
    """With as many decimals as its width warrants."""
    width = row["high"] - row["low"]
    spec = f".{max(0, 1 - floor(log10(width)))}f" if width > 1e-9 else ".4g"
    predicted, low, high = (shown(row[name], spec) for name in ("predicted", "low", "high"))
    return f"{predicted} ({low} to {high})"


def _links(links: Mapping[str, Any]) -> Listing:
    rows = [
        {
            "Link": _page(link),
            "Snapshots": about["snapshots"],
            "Read as": about["kind"],
            "Statistics": Link("CSV", paths.of_link(paths.STATISTICS, link, ".csv")),
            "Notes": ". ".join(about["notes"]),
        }
        for link, about in links.items()
    ]
    return Listing("Links", pd.DataFrame(rows))


def _page(link: str) -> Link:
    return Link(link, paths.of_link(paths.PAGES, link, ".html"))
