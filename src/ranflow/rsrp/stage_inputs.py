"""What earlier stages left. If they had no data, neither has the stage that asks."""

from collections.abc import Iterable
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Bools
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


def period_measurements(period: str) -> pd.DataFrame:
    return read_frame(period_file(paths.MEASUREMENTS, period))


def training_links(columns: list[str] | None = None, chosen: Bools | None = None) -> pd.DataFrame:
    """A region is read at a time, so that only the `chosen` rows are ever held together."""
    counts = read_index(paths.TRAINING_INDEX)["regions"]
    parts = (read_frame(paths.links_file(number), columns) for number in range(len(counts)))
    if chosen is None:
        return concatenated(parts)
    return concatenated(map(getitem, parts, np.split(chosen, np.cumsum(counts))))


def training_map() -> Ground:
    return Ground.from_arrays(store.load(paths.TRAINING_MAP).parts["map"])


def concatenated(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Joined a column at a time, which takes half the memory."""
    apart = [{name: column.copy() for name, column in part.items()} for part in parts]
    columns = {}
    for name in list(apart[0]):
        columns[name] = pd.concat([part.pop(name) for part in apart], ignore_index=True)
        if name == "cell":  # text in chunks would be joined anew each time that rows are taken
            columns[name] = columns[name].array.take(np.arange(len(columns[name])))
    return pd.DataFrame(columns, copy=False)
