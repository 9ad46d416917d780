"""A drift report for each period after the training window: the signal, and the model's error."""

import pandas as pd

from ranflow.pipeline.drift import Watched
from ranflow.pipeline.drift_reports import Rows, write_drift_reports
from ranflow.pipeline.fingerprints import digest, file_digest
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import event_in, period_file
from ranflow.pipeline.stage import Stage
from ranflow.rsrp import paths
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.sampling import drawn
from ranflow.rsrp.stage_inputs import read_index

# Trees know their training rows by heart, so any later error would look like a rise.
MEMORISING = ("cart", "forest")


def run(stage: Stage, _: RsrpParams) -> None:
    index = read_index(paths.PREDICTED_INDEX)
    watched = [
        Watched("rsrp_dbm", better="high"),
        Watched("distance_m"),
        Watched("predicted_dbm", "prediction"),
        *([] if index["model"] in MEMORISING else [Watched("error_db", "error")]),
    ]

    def rows(periods: list[str], event: str = "") -> Rows:
        files = [period_file(paths.PREDICTIONS, period) for period in periods]
        columns, share = ["period", *(one.column for one in watched)], index["drift_share"]

        def load() -> pd.DataFrame:
            read = (drawn(read_frame(file, [*columns, "draw"]), share) for file in files)
            return pd.concat(read, ignore_index=True)[columns]

        return Rows(digest([file_digest(file) for file in files], share), load, event)

    later = {
        period: rows([period], event_in(period, stage.shared.calendar))
        for period in (index["periods"] if index["trained"] else [])
    }
    training = rows(index["trained"])
    write_drift_reports(stage, paths.DRIFT, training, later, watched, simulated=index["simulated"])
