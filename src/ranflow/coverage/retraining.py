"""The field model's record, for comparing it with a challenger's."""

from pathlib import Path

import pandas as pd

from ranflow.coverage import paths
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.retraining import Record
from ranflow.pipeline.store import MANIFEST

STEPS = ("validate", "calibrate", "predict")


def record(root: Path) -> Record:
    """The error is a cell's mean absolute one in a week, in dB."""
    manifest = read_json(root / paths.FIELD_MODEL / MANIFEST)
    if not (periods := list(read_json(root / paths.VALIDATED_INDEX)["periods"])):
        return Record(manifest["id"], [], [], pd.DataFrame())
    files = [root / period_file(paths.PREDICTED, period) for period in periods]
    errors = pd.concat(read_frame(file, ["period", "key", "error_db"]) for file in files)
    return Record(
        manifest["id"],
        [] if manifest["missing"] else manifest["periods"],
        periods,
        errors.set_axis(["period", "unit", "error"], axis=1),
    )
