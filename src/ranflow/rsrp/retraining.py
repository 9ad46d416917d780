"""The model's record, for comparing it with a challenger's."""

from pathlib import Path

import pandas as pd

from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.retraining import Record
from ranflow.pipeline.store import MANIFEST
from ranflow.rsrp import paths

STEPS = ("validate", "features", "reduce", "search", "train", "predict")


def record(root: Path) -> Record:
    """The error is a cell's mean absolute one in a period, in dB."""
    index = read_json(root / paths.PREDICTED_INDEX)
    if not index.get("periods"):
        return Record("", index.get("trained", []), [], pd.DataFrame())
    files = [root / period_file(paths.PREDICTIONS, period) for period in index["periods"]]
    rows = pd.concat(read_frame(file, ["period", "cell", "error_db"]) for file in files)
    errors = rows.groupby(["period", "cell"], as_index=False)["error_db"].mean()
    return Record(
        read_json(root / paths.MODEL / MANIFEST)["id"],
        index["trained"],
        index["trained"] + index["periods"],
        errors.set_axis(["period", "unit", "error"], axis=1),
    )
