"""A drift report for each period after the training window: KPIs, cells, forecasts and errors."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from ranflow.pipeline.cache import Members
from ranflow.pipeline.drift import UNIT, Watched
from ranflow.pipeline.drift_reports import Rows, write_drift_reports
from ranflow.pipeline.files import json_bytes, read_json
from ranflow.pipeline.findings import Finding
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once
from ranflow.poi import paths
from ranflow.poi.params import PoiParams
from ranflow.poi.roll_call import LOOKS_BACK, RollCall


def run(stage: Stage, _: PoiParams) -> None:
    index, trained = read_json(paths.FEATURES_INDEX), read_json(paths.TRAINING_INDEX)["periods"]
    digests = read_json(paths.PREDICTED_INDEX)
    watched = [
        *(Watched(name, better=better) for name, better in index["kpis"].items()),
        Watched("score", "summary", "high"),
        Watched("turnover", "membership"),
        Watched("p_low", "prediction"),
        Watched("forecast_error", "error"),
    ]

    def rows(periods: list[str], event: str = "", known: tuple[Finding, ...] = ()) -> Rows:
        load = partial(_predicted, periods, [one.column for one in watched])
        return Rows(digest([digests[period] for period in periods]), load, event, known)

    later = {
        period: rows([period], index["periods"][period]["event"], known)
        for period, known in _roll_calls(stage, index["periods"], trained).items()
    }
    write_drift_reports(
        stage, paths.DRIFT, rows(trained), later, watched, simulated=index["simulated"]
    )


def _predicted(periods: list[str], columns: list[str]) -> pd.DataFrame:
    files = (period_file(paths.PREDICTED, period) for period in periods)
    frames = (read_frame(file, ["period", "poi", *columns]) for file in files)
    return pd.concat(frames, ignore_index=True).rename(columns={"poi": UNIT})


def _roll_calls(
    stage: Stage, periods: Mapping[str, Any], trained: list[str]
) -> dict[str, tuple[Finding, ...]]:
    """For each period after the training window, what its roll of cells shows."""
    if not (later := [period for period in periods if trained and period > trained[-1]]):
        return {}
    sums, rate = read_json(paths.VALIDATED_INDEX)["periods"], stage.shared.drift.false_alarm_rate
    learned = stage.cache.entry(
        ("usual rolls", [sums[period]["digest"] for period in trained], rate),
        lambda: {"json": json_bytes(asdict(RollCall.of(_rolls(trained), rate)))},
    )
    stage.build([learned], "learned the cells of training window")
    roll_call = Once(lambda: RollCall(**learned.json("json")))

    def build(looked_at: list[str]) -> Members:
        return {"json": json_bytes([*map(asdict, roll_call().findings(_rolls(looked_at)))])}

    entries = {}
    for period in later:
        # A cell that falls silent in a holiday, when nothing alerts, is still news after it.
        before = [one for one in periods if one < period and not periods[one]["event"]]
        looked_at = [*before[-LOOKS_BACK:], period]
        inputs = (learned.key, [sums[one]["digest"] for one in looked_at])
        entries[period] = stage.cache.entry(inputs, partial(build, looked_at))
    stage.build(entries.values(), "called the roll of period")
    return {
        period: tuple(Finding(**one) for one in entry.json("json"))
        for period, entry in entries.items()
    }


def _rolls(periods: list[str]) -> list[pd.DataFrame]:
    return [read_frame(period_file(paths.COUNTER_SUMS, one), ["cell", "active"]) for one in periods]
