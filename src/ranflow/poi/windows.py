"""The training window's rows."""

from collections.abc import Mapping

import pandas as pd

from ranflow.pipeline.periods import shifted
from ranflow.poi.grading import Z
from ranflow.poi.history import RECENT

LEAST_PAIRS = 30
LEAST_STEPS = 3


def training_rows(periods: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The usable rows of these periods, each with its outcome if that is among them too."""
    rows = pd.concat(periods.values(), ignore_index=True)
    kpis = [name for name in rows if name.startswith(Z)]
    rows = rows.loc[rows["usable"], ["period", "poi", "grade", *RECENT, *kpis]]
    before = {period: shifted(period, -1) for period in periods}
    outcomes = rows[["poi"]].assign(
        period=rows["period"].map(before).astype("str"),
        next_score=rows["score"],
        next_grade=rows["grade"],
    )
    return rows.merge(outcomes, how="left", on=["period", "poi"])


def too_few(rows: pd.DataFrame) -> str:
    """What the rows lack for training, or nothing."""
    pairs = rows.dropna(subset="next_grade")
    if (steps := pairs["period"].nunique()) < LEAST_STEPS:
        return f"has {steps} of the {LEAST_STEPS} pairs of consecutive periods that it needs"
    if len(pairs) < LEAST_PAIRS:
        return f"has {len(pairs)} of the {LEAST_PAIRS} graded rows with an outcome that it needs"
    return ""
