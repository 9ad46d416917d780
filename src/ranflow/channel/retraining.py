"""Each link's record, for comparing its models with a challenger's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranflow.channel import paths
from ranflow.channel.stretches import Stretches, backtests_of
from ranflow.pipeline.files import read_json
from ranflow.pipeline.retraining import Record
from ranflow.pipeline.store import MANIFEST

STEPS = ("validate", "features", "search", "train", "predict")
# Errors in a row resemble each other, so a stretch counts as this many observations.
BLOCKS = 5


def records(root: Path) -> dict[str, Record]:
    """The error is a block's mean absolute one, as a ratio to the last value's in its stretch."""
    found = {}
    for link, about in read_json(root / paths.FEATURES_INDEX)["links"].items():
        if (stretches := Stretches.of(link, about)).later:
            actual, errors = backtests_of(link, root)
            naive = actual.ffill().diff().where(actual.notna()).abs()
            blocks = [
                _blocks(name, errors.iloc[rows], naive.iloc[rows])
                for name, rows in stretches.later.items()
            ]
            found[link] = Record(
                read_json(root / paths.MODELS / link / MANIFEST)["id"],
                list(stretches.trained),
                [*stretches.trained, *stretches.later],
                pd.concat(blocks),
            )
    return found


def moved_window(root: Path, periods: Mapping[str, list[str]]) -> dict[str, Any]:
    """What changes in `training_window`, for these links to train on these stretches."""
    starts = {}
    for link, about in read_json(root / paths.FEATURES_INDEX)["links"].items():
        start, cut = about["training_rows"]
        if link in periods:
            start += Stretches.of(link, about).later[periods[link][-1]].stop - cut
        starts[link] = start
    return {"starts": {link: start for link, start in starts.items() if start}}


def _blocks(stretch: str, errors: pd.DataFrame, naive: pd.DataFrame) -> pd.DataFrame:
    ratios = (errors / naive.mean().replace(0, np.nan)).mean(axis=1)
    means = ratios.groupby(np.arange(len(ratios)) * BLOCKS // len(ratios)).mean()
    units = [f"{stretch}/{block}" for block in means.index]
    return pd.DataFrame({"period": stretch, "unit": units, "error": means.to_numpy()})
