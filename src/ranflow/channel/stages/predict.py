"""Each series' next steps, and every model's record on the snapshots that it never saw."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from ranflow.channel import paths
from ranflow.channel.metrics import SCORES, shown
from ranflow.channel.params import ChannelParams
from ranflow.pipeline import store
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes, read_json, write_bytes, write_json
from ranflow.pipeline.frames import parquet_bytes, read_frame, write_csv
from ranflow.pipeline.stage import Stage

INTERVAL = ["predicted", "low", "high"]
TABLES = {
    "forecasts": (paths.FORECASTS, ["model", "step", "row", "time_s", *INTERVAL]),
    "backtests": (paths.BACKTESTS, ["model", "row", "time_s", "actual", *INTERVAL]),
    "comparison": (paths.COMPARISON, ["model", "horizon", *SCORES]),
}
PLOTTED = ["auto", "ga_lssvm", "ar"]


def run(stage: Stage, params: ChannelParams) -> None:
    index, params, entries = read_json(paths.FEATURES_INDEX), params.with_preset(), {}
    ids = {}
    for link, about in index["links"].items():
        if about["series"]:
            stored = store.load(paths.MODELS / link)
            inputs, ids[link] = (about, stored.manifest, params.forecast), stored.manifest["id"]
            entries[link] = stage.cache.entry(inputs, partial(_built, link, about, stored, params))
    stage.build(entries.values(), "forecast link")

    write_json(paths.PREDICTED_INDEX, {link: entry.key for link, entry in entries.items()})
    tables = {}
    for kind, (path, columns) in TABLES.items():
        rows = [pd.DataFrame()]
        for link, entry in entries.items():
            write_bytes(paths.of_link(paths.PREDICTED / kind, link), entry.read(kind))
            frame = read_frame(entry.read(kind))
            frame = frame[~frame["in_training"]] if kind == "backtests" else frame
            rows.append(frame.assign(link=link, model=frame.get("model", params.forecast.model)))
        tables[kind] = pd.concat(rows).reindex(columns=["link", "series", *columns])
        labels = {"model_id": tables[kind]["link"].map(ids), "simulated": index["simulated"]}
        write_csv(path, tables[kind].assign(**labels))
    weights = {link: entry.json("weights") for link, entry in entries.items()}
    _write_metrics(stage, tables["comparison"], weights, params, simulated=index["simulated"])


def _built(
    link: str, about: Mapping[str, Any], stored: store.Stored, params: ChannelParams
) -> Members:
    from ranflow.channel.predictions import predicted  # numba is slow to import

    table = read_frame(paths.of_link(paths.LINK_STATISTICS, link))
    frames, weights = predicted(table, about, stored, params)
    return {kind: parquet_bytes(one) for kind, one in frames.items()} | {
        "weights": json_bytes(weights)
    }


def _write_metrics(
    stage: Stage,
    comparison: pd.DataFrame,
    weights: Mapping[str, Any],
    params: ChannelParams,
    *,
    simulated: bool,
) -> None:
    model, one_step = params.forecast.model, comparison[comparison["horizon"] == 1]
    medians = one_step.groupby("model", sort=False)[SCORES[1:]].median().to_dict("index")
    links: dict[str, dict[str, Any]] = {}
    for row in one_step[one_step["model"] == model].to_dict("records"):
        blend = {"blend": weights[row["link"]][row["series"]]} if model == "auto" else {}
        links.setdefault(row["link"], {})[row["series"]] = {
            name: row[name] for name in SCORES
        } | blend
    metrics = {"simulated": simulated, "model": model, "interval": params.forecast.coverage}
    write_json(paths.METRICS, metrics | {"median_of_series": medians, "links": links})
    curves = comparison.pivot_table("rmse_to_last_value", "horizon", "model", "median")
    write_csv(paths.PLOTS / "horizon.csv", curves.reindex(columns=PLOTTED).reset_index())
    if medians:
        said = ", ".join(
            f"{name} {shown(one['rmse_to_last_value'], '.3g')}" for name, one in medians.items()
        )
        stage.say(f"median one-step RMSE, as a ratio to the last value's: {said}")
        stage.say(f"forecasts are in {paths.FORECASTS}")
