"""A drift report for each stretch of a link after its training window: statistics and errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ranflow.channel import paths
from ranflow.channel.params import ChannelParams
from ranflow.pipeline.drift import Watched
from ranflow.pipeline.drift_reports import Rows, write_drift_reports
from ranflow.pipeline.files import keep_folder, read_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.pipeline.stage import Stage

# Snapshots have no calendar, so the training window's sevenths are its periods. With the default
# window, three more follow it.
TRAINING_PERIODS = 7
LEAST_ROWS = 10


def run(stage: Stage, _: ChannelParams) -> None:
    index = read_json(paths.FEATURES_INDEX)
    keep_folder(paths.DRIFT)
    for link, about in index["links"].items():
        if not about["series"] or about["training_rows"] < TRAINING_PERIODS * LEAST_ROWS:
            continue
        rows, errors = _with_errors(link, about)
        watched = [*map(Watched, about["statistics"]), *(Watched(name, "error") for name in errors)]
        cut = about["training_rows"]
        size = cut // TRAINING_PERIODS
        rows["period"] = (np.arange(len(rows)) - cut) // size
        later = {
            f"{link}.from-{start:07}": _rows(rows[start : start + size])
            for start in range(cut, len(rows) - size + 1, size)
        }
        training = _rows(rows[cut - size * TRAINING_PERIODS : cut])
        write_drift_reports(
            stage, paths.DRIFT, training, later, watched, simulated=index["simulated"]
        )


def _with_errors(link: str, about: Mapping[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """The link's statistics in time order, and the size of each series' one-step error."""
    tested = read_frame(paths.of_link(paths.PREDICTED / "backtests", link))
    tested["error"] = (tested["actual"] - tested["predicted"]).abs()
    errors = tested.pivot(index="row", columns="series", values="error").add_prefix("error in ")
    statistics = read_frame(paths.of_link(paths.LINK_STATISTICS, link), about["statistics"])
    return statistics.join(errors).loc[tested["row"].unique()].reset_index(drop=True), list(errors)


def _rows(frame: pd.DataFrame) -> Rows:
    return Rows(digest(parquet_bytes(frame)), lambda: frame)
