"""Next period's probabilities for every POI, and the model's record on periods it never saw."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ranflow.pipeline import store
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes, read_json, write_bytes, write_json
from ranflow.pipeline.frames import csv_bytes, parquet_bytes, read_frame, write_csv
from ranflow.pipeline.periods import period_file, periods_between, shifted
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once
from ranflow.poi import paths
from ranflow.poi.metrics import next_period_metrics, same_period_metrics
from ranflow.poi.params import PoiParams
from ranflow.poi.predictions import GRADE_COLUMNS, predicted

if TYPE_CHECKING:
    from ranflow.poi.model import Model

PLOTTED = ["model", "transition_table", "same_as_last"]


def run(stage: Stage, _: PoiParams) -> None:
    index, stored = read_json(paths.FEATURES_INDEX), store.load(paths.MODEL)
    periods, manifest = index["periods"], stored.manifest
    name = "" if manifest["missing"] else manifest["id"]
    columns = [*GRADE_COLUMNS, *index["kpis"]]

    @Once
    def model() -> "Model | None":
        from ranflow.poi.model import Model  # scikit-learn is slow to import

        return Model.from_parts(stored.parts) if name else None

    def build(period: str, labels: Mapping[str, object]) -> Members:
        rows, before = (
            read_frame(period_file(paths.PERIOD_FEATURES, one)) if one in periods else None
            for one in (period, shifted(period, -1))
        )
        rows, tallies = predicted(model(), rows, before)
        return {
            "rows": parquet_bytes(rows),
            "csv": csv_bytes(rows.assign(**labels)[columns], header=False),
            "tallies": json_bytes(tallies),
        }

    entries = {}
    for period, about in periods.items():
        labels = {
            "next_period": shifted(period, 1),
            "in_training": bool(name) and period in manifest["periods"],
            "model": name,
            "simulated": index["simulated"],
        }
        inputs = (
            about["digest"],
            periods.get(shifted(period, -1), {}).get("digest"),
            labels,
            columns,
        )
        entries[period] = stage.cache.entry(inputs, partial(build, period, labels))
    stage.build(entries.values(), "predicted from period")

    for period, entry in entries.items():
        write_bytes(period_file(paths.PREDICTED, period), entry.read("rows"))
    write_json(paths.PREDICTED_INDEX, {period: entry.key for period, entry in entries.items()})
    header = csv_bytes(pd.DataFrame(columns=columns))
    write_bytes(paths.GRADES, header + b"".join(entry.read("csv") for entry in entries.values()))

    # The grade cuts were learned too, so a test period follows both windows.
    learned = max([*manifest["periods"], *index["reference"]["periods"]], default="")
    tested = {
        period: entry.json("tallies") for period, entry in entries.items() if period > learned
    }
    _write_metrics(stage, manifest, tested)


def _write_metrics(stage: Stage, manifest: Mapping[str, Any], tested: Mapping[str, Any]) -> None:
    metrics = {"simulated": manifest["simulated"], "status": manifest["missing"] or "trained"}
    if manifest["missing"]:
        stage.say(f"grades only, no forecast: {manifest['missing']}")
    else:
        metrics |= {"model": manifest["id"], "network_share": manifest["network_share"]}
        metrics |= {key: manifest["reduce"][key] for key in ("kpca_components", "pca_components")}
    if same := [one["same_period"] for one in tested.values() if "same_period" in one]:
        metrics["same_period"] = same_period_metrics(np.sum(same, axis=0))
    ahead = {period: one["next_period"] for period, one in tested.items() if "next_period" in one}
    if ahead:
        record = metrics["next_period"] = next_period_metrics(list(ahead.values()))
        scores = ", ".join(f"{name} {record[name]['brier']:.3f}" for name in PLOTTED)
        stage.say(f"Brier score on {len(ahead)} unseen periods: {scores}")
    write_json(paths.METRICS, metrics)
    curves = [
        [
            period,
            periods_between(manifest["periods"][-1], period),
            *(one["brier"][name] / one["rows"] for name in PLOTTED),
        ]
        for period, one in ahead.items()
    ]
    write_csv(
        paths.PLOTS / "brier.csv",
        pd.DataFrame(curves, columns=["period", "periods_since_training", *PLOTTED]),
    )
    stage.say(f"grades are in {paths.GRADES}")
