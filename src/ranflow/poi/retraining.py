"""The model's record, for comparing it with a challenger's."""

from pathlib import Path

import pandas as pd

from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.retraining import Record
from ranflow.pipeline.store import MANIFEST
from ranflow.poi import paths

STEPS = ("validate", "features", "reduce", "search", "train", "predict")


def record(root: Path) -> Record:
    manifest = read_json(root / paths.MODEL / MANIFEST)
    periods = read_json(root / paths.FEATURES_INDEX)["periods"]
    files = [root / period_file(paths.PREDICTED, period) for period in periods]
    errors = pd.concat(read_frame(file, ["period", "poi", "forecast_error"]) for file in files)
    return Record(
        manifest["id"],
        [] if manifest["missing"] else manifest["periods"],
        [period for period, one in periods.items() if not one["provisional"]],
        errors.set_axis(["period", "unit", "error"], axis=1),
    )
