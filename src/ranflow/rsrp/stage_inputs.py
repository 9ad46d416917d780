"""What earlier stages left. If they had no data, neither has the stage that asks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.errors import NoDataError
from ranflow.pipeline import store
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.rsrp import paths
from ranflow.rsrp.ground import Ground


def read_index(path: Path) -> dict[str, Any]:
    index = read_json(path)
    if "periods" not in index:
        raise NoDataError(index["status"])
    return index


def measurements(periods: Iterable[str]) -> pd.DataFrame:
    frames = {one: read_frame(period_file(paths.MEASUREMENTS, one)) for one in periods}
    return pd.concat([rows.assign(period=one) for one, rows in frames.items()], ignore_index=True)


def training_links() -> tuple[pd.DataFrame, Ground]:
    read_index(paths.TRAINING_INDEX)
    ground = Ground.from_arrays(store.load(paths.TRAINING_MAP).parts["map"])
    return read_frame(paths.TRAINING_LINKS), ground
