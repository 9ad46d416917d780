"""Rows that cannot be used: a table with `file`, `sheet`, `line` and `reason`."""

import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.sources import location

NO_POSITION, NO_RSRP = "no position", "no RSRP"
MOST_LINES, MOST_REASONS = 5, 10


def in_words(set_aside: pd.DataFrame) -> list[str]:
    """A sentence for each file and reason, the commonest first."""
    groups = sorted(set_aside.groupby(["file", "sheet", "reason"]), key=lambda one: -len(one[1]))
    said = [f"{_lines(rows)}: {reason}" for (*_, reason), rows in groups[:MOST_REASONS]]
    more = sum(len(rows) for _, rows in groups[MOST_REASONS:])
    return said + [f"{more:,} more rows, for other reasons"] * bool(more)


def stop_if_too_many(set_aside: pd.DataFrame, rows: int, limit: float, of: str) -> None:
    """Phones often report with no fix or no level, so such rows count on neither side."""
    blank = set_aside["reason"].isin([NO_POSITION, NO_RSRP])
    set_aside, rows = set_aside[~blank], rows - blank.sum()
    if len(set_aside) > limit * rows:
        worst = max((part for _, part in set_aside.groupby(["file", "sheet", "reason"])), key=len)
        raise InputError(
            _lines(worst),
            f"{worst['reason'].iloc[0]}. In all, {len(set_aside):,} of the {rows:,} rows of {of} "
            f"cannot be used, over the {limit * 100:g}% allowed",
            "Mend them, or raise rsrp.validation.max_set_aside_share in params.yaml.",
        )


def _lines(rows: pd.DataFrame) -> str:
    listed = ", ".join(map(str, rows["line"].head(MOST_LINES)))
    more = f" and {len(rows) - MOST_LINES:,} more" * (len(rows) > MOST_LINES)
    where = location(rows["file"].iloc[0], rows["sheet"].iloc[0])
    return f"{where}, line{'s' * (len(rows) > 1)} {listed}{more}"
