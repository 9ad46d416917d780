"""What drift watches of each cell: its signal, and how that agrees with the model and the table.

A stale calibration is wrong for every cell. A changed antenna moves one cell's bias away from its
own past, and a wrong row of the table holds it away from the other cells'.
"""

from collections.abc import Sequence

import pandas as pd

from ranflow.pipeline.drift import UNIT, Watched

WATCHED = [
    Watched("rsrp_dbm", better="high"),
    Watched("signal_change_db", "membership"),
    Watched("table_mismatch_db", "membership"),
    Watched("predicted_dbm", "prediction"),
    Watched("level_error_db", "error"),
    Watched("error_db", "error"),
]
LEAST_SAMPLES = 5


def watched_rows(weeks: pd.DataFrame, training: Sequence[str]) -> pd.DataFrame:
    """From the predict stage's rows, which must include those of the `training` weeks."""
    means = ["rsrp_dbm", "predicted_dbm", "bias_db", "error_db"]
    rows = weeks.assign(**weeks[means].where(weeks["samples"] >= LEAST_SAMPLES))
    own_db = rows["bias_db"] - rows.groupby("period")["bias_db"].transform("median")
    # A training week is held against the others, as a later week is against all of them.
    trained_db = own_db.where(rows["period"].isin(training))
    past = trained_db.groupby(rows["key"])
    others = past.transform("count") - trained_db.notna()
    usual_db = (past.transform("sum") - trained_db.fillna(0)) / others.where(others > 0)
    rows = rows.assign(
        **{UNIT: rows.groupby("key")["cell"].transform("first")},
        signal_change_db=(own_db - usual_db).abs(),
        table_mismatch_db=own_db.abs(),
        level_error_db=rows["bias_db"].abs(),
    )
    return rows[["period", UNIT, *(one.column for one in WATCHED)]]
