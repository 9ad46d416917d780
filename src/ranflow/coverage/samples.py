"""Measured RSRP with positions, which calibrates the field model and shows where users are."""

from pathlib import Path

import pandas as pd

from ranflow.coverage.tables import POSITIONS
from ranflow.readers.measurements import link_tables, stream_links
from ranflow.readers.options import InputOptions

COLUMNS = ["cell", *POSITIONS, "rsrp_dbm"]


def read_measured(path: Path, options: InputOptions) -> pd.DataFrame:
    """`COLUMNS`, `simulated` and `time`. What the file lacks is blank."""
    rows = pd.concat(stream_links(link_tables(path, options), times=True), ignore_index=True)
    rows = rows.reindex(columns=[*COLUMNS, "simulated", "time"])
    return rows.astype(dict.fromkeys(COLUMNS[1:], float)).assign(time=pd.to_datetime(rows["time"]))


def no_samples() -> pd.DataFrame:
    return pd.DataFrame(columns=COLUMNS, dtype=float).astype({"cell": "str"})
