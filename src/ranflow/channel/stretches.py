"""Snapshots have no calendar, so a link's periods are stretches a seventh of its window long."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ranflow.channel import paths
from ranflow.pipeline.frames import read_frame

# Three more follow a window that is 70% of its file.
TRAINING_STRETCHES = 7
LEAST_ROWS = 10


@dataclass(frozen=True)
class Stretches:
    """Each one's name, and its rows in time order. Only whole ones count."""

    trained: dict[str, slice]
    later: dict[str, slice]

    @classmethod
    def of(cls, link: str, about: Mapping[str, Any]) -> Self:
        """`about` is the link's, in the features' index. One with too short a window has none."""
        start, cut = about["training_rows"]
        size = (cut - start) // TRAINING_STRETCHES
        if not about["series"] or size < LEAST_ROWS:
            return cls({}, {})

        def between(first: int, end: int) -> dict[str, slice]:
            starts = range(first, end - size + 1, size)
            return {f"{link}.from-{one:07}": slice(one, one + size) for one in starts}

        return cls(between(cut - size * TRAINING_STRETCHES, cut), between(cut, about["snapshots"]))


def backtests_of(link: str, root: Path = Path()) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each series' values and the size of its one-step errors, by `row`, in time order."""
    tested = read_frame(root / paths.of_link(paths.BACKTESTS_BY_LINK, link))
    tested["error"] = (tested["actual"] - tested["predicted"]).abs()
    wide = tested.pivot(index="row", columns="series", values=["actual", "error"])
    wide = wide.loc[tested["row"].unique()]
    return wide["actual"], wide["error"]
