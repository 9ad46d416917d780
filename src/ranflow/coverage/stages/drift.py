"""A drift report for each week after the training window: its samples against the field model."""

import pandas as pd

from ranflow.coverage import paths
from ranflow.coverage.agreement import WATCHED, watched_rows
from ranflow.coverage.params import CoverageParams
from ranflow.pipeline.drift_reports import Rows, write_drift_reports
from ranflow.pipeline.files import read_json
from ranflow.pipeline.fingerprints import digest, file_digest
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import event_in, period_file
from ranflow.pipeline.stage import Stage


def run(stage: Stage, _: CoverageParams) -> None:
    index, training = read_json(paths.VALIDATED_INDEX), read_json(paths.TRAINING_INDEX)["periods"]

    def rows(periods: list[str], event: str = "") -> Rows:
        def load() -> pd.DataFrame:
            files = [period_file(paths.PREDICTED, one) for one in sorted({*training, *periods})]
            weeks = watched_rows(pd.concat(map(read_frame, files), ignore_index=True), training)
            return weeks[weeks["period"].isin(periods)]

        digests = [file_digest(period_file(paths.PREDICTED, period)) for period in periods]
        return Rows(digest(digests), load, event)

    later = {
        period: rows([period], event_in(period, stage.shared.calendar))
        for period in index["periods"]
        if training and period > training[-1]
    }
    write_drift_reports(
        stage, paths.DRIFT, rows(training), later, WATCHED, simulated=index["simulated"]
    )
