"""Whether a period's counters have all arrived."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.errors import InputError
from ranflow.pipeline.partitions import CheckedFile
from ranflow.pipeline.periods import DAYS, first_day, length_of

# Spares a week the hour that a clock change takes, and little more.
LEAST_TIME_SHARE = 0.98
LEAST_CELL_SHARE = 0.9
LARGEST_COLUMN_LOSS = 0.05


@dataclass(frozen=True)
class Arrival:
    """What came for one period."""

    cells: int
    rows: int
    time_share: float
    """Of the period, for which any cell reported."""
    reaches_end: bool
    cell_share: float
    """Of the period, for which the average cell reported."""
    columns: dict[str, float]
    """For each column that holds anything, the share of rows whose files have it."""


def hours_in(period: str) -> int:
    return 24 * DAYS[length_of(period)]


def row_hours(
    period: str, rows: pd.DataFrame, files: Sequence[CheckedFile], lone_interval_s: int | None
) -> pd.Series:
    """How long each row lasts. A file with one time does not say, so the other files must."""
    known = [file.interval_s for file in files if file.interval_s]
    for file in files:
        if (file.interval_s or 0) > 3600 * hours_in(period):
            raise InputError(
                file.path, "its rows are a week apart, but poi.period is day", "Set it to week."
            )
    fallback = min(known, default=lone_interval_s or 60)
    hours = np.array([file.interval_s or fallback for file in files])[rows["file"]] / 3600
    return pd.Series(hours, rows.index).clip(upper=hours_in(period))


def arrival(
    period: str,
    times: pd.DataFrame,
    reported_h: pd.Series,
    rows: int,
    columns: dict[str, float],
    zone: str | None,
) -> Arrival:
    """`times` has each `time` that rows start at, with their `hours`. `reported_h` is by cell."""
    start = pd.Timestamp(first_day(period))
    clock = pd.date_range(start, periods=60 * hours_in(period), freq="min")
    # The hour that the clock skips in spring cannot be missed.
    minutes = clock.tz_localize(zone, np.ones(len(clock), dtype=bool), "NaT").isna()
    for time, hours in times.itertuples(index=False):
        step = round(60 * hours)
        first = (time - start) // pd.Timedelta(minutes=step) * step
        minutes[first : first + step] = True
    cell_share = reported_h.clip(upper=hours_in(period)).mean() / hours_in(period)
    return Arrival(
        len(reported_h), rows, float(minutes.mean()), bool(minutes[-1]), float(cell_share), columns
    )


def why_provisional(now: Arrival, before: Sequence[Arrival]) -> str:
    """Empty for a complete period. `before` holds the earlier periods, oldest first."""
    if now.time_share < LEAST_TIME_SHARE or not now.reaches_end:
        return f"counters cover {now.time_share:.1%} of the period"
    # The median of three lets a network that has really shrunk count as complete again.
    usual = max(now.cells, int(np.median([one.cells for one in before[-3:]] or [0])))
    if now.cells < LEAST_CELL_SHARE * usual:
        return f"{now.cells:,} of the usual {usual:,} cells reported"
    if now.cell_share * now.cells < LEAST_CELL_SHARE * usual:
        return f"{now.cell_share * now.cells / usual:.0%} of the expected rows are there"
    return ""


def _went_with_its_rows(name: str, now: Arrival, before: Arrival) -> bool:
    """As when one of two vendors' files is late: fewer rows came, and no more lack the column."""
    rows, usual = (one.rows / one.time_share for one in (now, before))
    has, had = rows * now.columns.get(name, 0), usual * before.columns[name]
    return rows - has <= (usual - had) / LEAST_CELL_SHARE and usual - rows >= (had - has) / 2


def stop_if_column_gone(
    period: str, now: Arrival, before: Arrival, needed: Sequence[str], files: Sequence[CheckedFile]
) -> None:
    """Grades from fewer KPIs than the reference has would not be comparable with it."""
    for name in needed:
        lacking = [file for file in files if name not in file.columns]
        lost = before.columns.get(name, 0) - now.columns.get(name, 0)
        gone = lost > LARGEST_COLUMN_LOSS or (lost and name not in now.columns)
        if gone and not _went_with_its_rows(name, now, before):
            having = [file for file in files if name in file.columns]
            # Where counters come in families of files, name the file most like those that have it.
            alike = set(having[0].columns if having else before.columns)
            culprit = max(lacking or files, key=lambda file: len(alike.intersection(file.columns)))
            raise InputError(
                culprit.path,
                f"the column for {name} is {'gone' if lacking else 'empty'} in {period}, "
                "but the period before has it",
                "Export it again with that column, name its new header under input.columns, "
                "or remove the KPIs that use it from params.yaml. If its cells are another "
                "network's, give them a workspace of their own.",
            )
