"""Which cells have fallen silent and which are new, whether or not they serve a POI.

Where the training periods seldom lost or gained a cell, a single one is a finding. Where cells come
and go all the time, it takes more than the usual number, or a silence that outlasts the usual ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats, Ints
from ranflow.pipeline import findings as kinds
from ranflow.pipeline.drift import LEAST_REGION_UNITS, LEAST_UNIT_SHARE, prediction_reach
from ranflow.pipeline.findings import MOST_NAMED, Finding
from ranflow.pipeline.frames import among

LOOKS_BACK = 3
"""Periods. A cell that has been silent for longer is old news."""
ANY = 0.5
"""The limit that one cell passes."""
# The share of the false alarm rate that each of the counts may spend.
TAIL_SHARE = 0.05


@dataclass(frozen=True)
class RollCall:
    """A roll has a row for each `cell` that reported in a period, and whether it was `active`."""

    known: list[str]
    fitful: list[str]
    """Cells that fell silent more than once in training, as an office's does at weekends."""
    most_new: float
    most_silent: list[float]
    """Of the cells that have been silent for one period, for two, and so on."""

    @classmethod
    def of(cls, rolls: Sequence[pd.DataFrame], false_alarm_rate: float) -> Self:
        """From the training periods, in order."""
        cells, active = _attendance(rolls)
        tail, ever = false_alarm_rate * TAIL_SHARE, np.logical_or.accumulate(active)
        fitful = (active[:-1] & ~active[1:]).sum(axis=0) > 1
        steady = active[:, ~fitful]
        lengths = np.array([_silent_for(steady[: end + 1]) for end in range(len(steady))])
        longest_passing = lengths[:-1][steady[1:]].max(initial=0)
        most_silent = [
            _limit((lengths[length:] == length).sum(axis=1), tail, passes=length <= longest_passing)
            for length in range(1, LOOKS_BACK + 1)
        ]
        most_new = _limit(np.diff(ever.sum(axis=1)), tail, passes=False)
        return cls(list(cells), list(cells[fitful]), most_new, most_silent)

    def findings(self, rolls: Sequence[pd.DataFrame]) -> Iterator[Finding]:
        """In the last of these periods, which follows `LOOKS_BACK` others."""
        cells, active = _attendance(rolls)
        new = cells[~active[:-1].any(axis=0) & ~among(cells, self.known)]
        if len(new) > self.most_new:
            severity = round(len(new) / self.most_new, 2)
            said = f"{_count(new)} new"
            yield Finding(kinds.CELLS_CHANGED, "new cells", severity, said, tuple(new[:MOST_NAMED]))

        lengths = _silent_for(active) * ~among(cells, self.fitful)
        counts = np.bincount(lengths, minlength=LOOKS_BACK + 1)[1:]
        severities = counts / self.most_silent
        # The latest to fall come first, which is what makes a finding new.
        named = [cells[lengths == length] for length in np.flatnonzero(severities > 1) + 1]
        if named:
            silent = named[0].append(named[1:])
            unreported = np.count_nonzero(~among(silent, rolls[-1]["cell"]))
            region = unreported >= max(LEAST_REGION_UNITS, LEAST_UNIT_SHARE * len(cells))
            kind, said = kinds.NETWORK_WORSE, f"{_count(silent)} silent"
            if region:  # unless as many have come as gone, under other names
                kind = kinds.DATA_BROKEN if unreported > len(new) else kinds.CELLS_CHANGED
                said += f", and the files have no rows for {unreported:,}"
            severity = round(float(severities.max()), 2)
            yield Finding(kind, kinds.SILENT_CELLS, severity, said, tuple(silent[:MOST_NAMED]))


def _attendance(rolls: Sequence[pd.DataFrame]) -> tuple[pd.Index, Bools]:
    """The cells that were ever active, in order, and whether each was, as [period, cell]."""
    actives = [roll["cell"][roll["active"]].astype("str") for roll in rolls]
    cells = pd.Index(pd.concat(actives).unique()).sort_values()
    return cells, np.array([among(cells, one) for one in actives])


def _silent_for(active: Bools) -> Ints:
    """Periods since each cell was last active. 0 if it is now, or never was."""
    return active[::-1].argmax(axis=0)


def _limit(counts: Floats, tail: float, *, passes: bool) -> float:
    """The largest count that is usual. What `passes` by itself is never a fault in one cell."""
    if len(counts) < 2:
        return np.finfo(float).max  # too few periods to tell
    if not passes and np.mean(counts > 0) < 0.5:
        return ANY
    # Counting is noisy, and the few training periods may have been lucky.
    return float(counts.mean() + prediction_reach(counts, tail, np.sqrt(counts.mean() + 0.25)))


def _count(cells: pd.Index) -> str:
    return "1 cell is" if len(cells) == 1 else f"{len(cells):,} cells are"
