"""Several periods' measurements as one table of points."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ranflow.arrays import Bools
from ranflow.rsrp import paths
from ranflow.rsrp.cells import cells_in
from ranflow.rsrp.points import local_crs, points_of, superseded
from ranflow.rsrp.sampling import drawn, draws, hashes, stepped
from ranflow.rsrp.stage_inputs import concatenated, period_measurements


@dataclass(frozen=True)
class WindowRows:
    points: pd.DataFrame
    """In order of time, with `period` as a position among the periods."""
    superseded: Bools
    """The rows from before a change of their cell's antenna."""
    cells: pd.DataFrame
    crs: str | None

    @classmethod
    def of(cls, periods: Mapping[str, Mapping[str, Any]], most: int | None) -> Self:
        """From the periods' summaries, in order. Past `most` rows it is a sample."""
        share = stepped(most / sum(one["kept_rows"] for one in periods.values())) if most else 1
        crs = local_crs(period_measurements(max(periods, key=lambda one: periods[one]["rows"])))
        cells = []

        def parts() -> Iterator[pd.DataFrame]:
            for number, (period, summary) in enumerate(periods.items()):
                if summary["kept_rows"]:
                    rows = period_measurements(period)
                    if share < 1:  # `draw` is lower in a busy cell's sample, so it is drawn anew
                        rows = drawn(rows.assign(draw=draws(hashes(rows[["cell", "draw"]]))), share)
                    cells.append(rows.drop_duplicates("cell", keep="last"))
                    yield points_of(rows, crs).assign(period=np.int16(number))

        points = concatenated(parts())
        timed = np.array([period != paths.UNTIMED for period in periods])[points["period"]]
        # Rows with no time come first, and go with the latest cell table.
        old = np.zeros(len(points), bool)
        if timed.any():
            old[timed] = superseded(points.iloc[timed.argmax() :])
        return cls(points, old, cells_in(pd.concat(cells, ignore_index=True)), crs)
