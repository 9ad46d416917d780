"""A drift report for each period after the training window: KPIs, forecasts and their error."""

from functools import partial

import pandas as pd

from ranflow.pipeline.drift import UNIT, Watched
from ranflow.pipeline.drift_reports import Rows, write_drift_reports
from ranflow.pipeline.files import read_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.stage import Stage
from ranflow.poi import paths
from ranflow.poi.params import PoiParams


def run(stage: Stage, _: PoiParams) -> None:
    index, window = read_json(paths.FEATURES_INDEX), read_json(paths.TRAINING_INDEX)
    watched = [
        *(Watched(name, better=better) for name, better in index["kpis"].items()),
        Watched("score", "summary", "high"),
        Watched("turnover", "membership"),
        Watched("p_low", "prediction"),
        Watched("forecast_error", "error"),
    ]

    def rows(periods: list[str], note: str = "") -> Rows:
        files = [period_file(paths.PREDICTED, period) for period in periods]
        read = partial(read_frame, columns=["period", "poi", *(one.column for one in watched)])
        return Rows(
            digest([file.read_bytes() for file in files]),
            lambda: pd.concat(map(read, files), ignore_index=True).rename(columns={"poi": UNIT}),
            note,
        )

    last = max(window["periods"] or index["periods"])
    later = {
        period: rows([period], about["event"] and f"the calendar has {about['event']}")
        for period, about in index["periods"].items()
        if period > last
    }
    if not later:
        stage.say("no report yet: the first is for the period after the training window")
    write_drift_reports(
        stage, paths.DRIFT, rows(window["periods"]), later, watched, simulated=index["simulated"]
    )
