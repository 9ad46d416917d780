"""Snapshots on even steps of time, which is what a forecast counts in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats, Ints
from ranflow.errors import InputError

# An interval this many times the usual one has lost a snapshot. A shorter one is jitter.
GAP = 1.75
JITTER = 0.25
# No forecast reaches across this many steps, so a longer gap need not be longer here.
LONGEST_GAP = 32
NO_ROW = -1
LEAST_EXAMPLES = 12


@dataclass(frozen=True)
class Steps:
    rows: Ints
    """The table's row at each step, or `NO_ROW` in a gap."""
    cut: int
    """The first step after the training window."""
    step_s: float | None
    notes: list[str]

    def of(self, column: pd.Series) -> Floats:
        return np.where(self.rows == NO_ROW, np.nan, column.to_numpy(dtype=float)[self.rows])

    def after(self, rows: int) -> int:
        """The first step after this many rows."""
        return _after(np.flatnonzero(self.rows != NO_ROW), rows)


def steps_of(snapshots: pd.DataFrame, training_rows: int, where: str) -> Steps:
    """By time if the table has it, else by snapshot number. The training rows set the step."""
    name = next(name for name in ("time_s", "time", "snapshot") if name in snapshots)
    clock = snapshots[name].to_numpy(dtype=float)
    order = np.argsort(clock, kind="stable")
    intervals = np.diff(clock[order])
    if not (intervals > 0).all():
        one, other = order[(intervals > 0).argmin() :][:2]
        raise InputError(
            where,
            f"rows {one} and {other}, counted from 0, have {name} {clock[one]:.15g} and "
            f"{clock[other]:.15g}",
            "Give each snapshot a time of its own, and each link a file of its own.",
        )
    step = float(np.median(intervals[: max(1, training_rows - 1)])) if len(intervals) else 1.0
    gaps = intervals > GAP * step
    lost = np.where(gaps, np.round(intervals / step) - 1, 0)
    places = np.concatenate([[0], np.cumsum(1 + lost.clip(max=LONGEST_GAP))]).astype(int)
    rows = np.full(places[-1] + 1, NO_ROW)
    rows[places] = order

    notes = [f"The rows are put in order of {name}"] if (np.diff(order) < 0).any() else []
    if gaps.any():
        notes.append(f"Snapshots missing in the gaps of {name}: {lost.sum():,.0f}")
    if uneven := (np.abs(intervals[~gaps] / step - 1) > JITTER).sum():
        said = f"Intervals of {name} over {JITTER:.0%} off the usual {step:.4g}, each one step"
        notes.append(f"{said}: {uneven:,}")
    return Steps(rows, _after(places, training_rows), step if name == "time_s" else None, notes)


def _after(places: Ints, rows: int) -> int:
    return int(places[:rows][-1]) + 1 if rows else 0


def filled(values: Floats) -> Floats:
    """With straight lines over missing values. Each uses nothing later than the gap's end."""
    steps, observed = np.arange(len(values)), np.isfinite(values)
    return np.interp(steps, steps[observed], values[observed])


def usable(training: Floats, lags: int) -> Bools:
    """The steps to learn from: observed, as is the step before, and `lags` after the first."""
    observed = np.isfinite(training)
    return observed & np.roll(observed, 1) & (observed.cumsum() > lags)


def why_unfit(training: Floats, lags: int, horizon: int = 1) -> str:
    """Why nothing can be learned from this training window. Empty if something can."""
    needed, examples = LEAST_EXAMPLES + 2 * (horizon - 1), usable(training, lags).sum()
    if examples >= needed:
        return ""
    return (
        f"the series is too short to fit: its training window has a value at "
        f"{np.isfinite(training).sum():,} of its {len(training):,} steps, which give {examples:,} "
        f"examples, and a horizon of {horizon} needs {needed}"
    )
