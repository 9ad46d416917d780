"""Rows that cannot be used: a table with `file`, `sheet`, `line`, `reason` and `rows`."""

import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.sources import location

NO_POSITION, NO_RSRP = "no position", "no RSRP"
MOST_LINES, MOST_REASONS = 5, 10
MOST_LISTED = 20_000
_ALIKE = ["file", "sheet", "reason"]


def listed(rows: pd.DataFrame, reasons: pd.Series) -> pd.DataFrame:
    return rows[["file", "sheet", "line"]].loc[reasons.index].assign(reason=reasons, rows=1)


def abridged(set_aside: pd.DataFrame) -> pd.DataFrame:
    """Past `MOST_LISTED`, the first line of each file, period and reason stands for all of them."""
    if len(set_aside) <= MOST_LISTED:
        return set_aside
    rest = set_aside.iloc[MOST_LISTED:].groupby([*_ALIKE, "period"], as_index=False, sort=False)
    return pd.concat([set_aside.iloc[:MOST_LISTED], rest.agg({"line": "first", "rows": "sum"})])


def in_words(set_aside: pd.DataFrame) -> list[str]:
    """A sentence for each file and reason, the commonest first."""
    groups = _commonest(set_aside, MOST_REASONS)
    said = [f"{_lines(rows)}: {rows['reason'].iloc[0]}" for rows in groups]
    more = set_aside["rows"].sum() - sum(rows["rows"].sum() for rows in groups)
    return said + [f"{more:,} more rows, for other reasons"] * bool(more)


def refusal(set_aside: pd.DataFrame, fix: str, more: str = "") -> InputError:
    """For the commonest reason, with any `more` to say of it."""
    (worst,) = _commonest(set_aside, 1)
    return InputError(_lines(worst), worst["reason"].iloc[0] + more, fix)


def are_blank(set_aside: pd.DataFrame) -> pd.Series:
    """Phones often report with no fix or no level, so such rows are no fault of the data."""
    return set_aside["reason"].isin([NO_POSITION, NO_RSRP])


def stop_if_too_many(set_aside: pd.DataFrame, rows: int, limit: float, of: str) -> None:
    blank = are_blank(set_aside)
    bad, rows = set_aside["rows"][~blank].sum(), rows - set_aside["rows"][blank].sum()
    if bad > limit * rows:
        raise refusal(
            set_aside[~blank],
            "Mend them, or raise rsrp.validation.max_set_aside_share in params.yaml.",
            f". In all, {bad:,} of the {rows:,} rows of {of} cannot be used, "
            f"over the {limit * 100:g}% allowed",
        )


def _commonest(set_aside: pd.DataFrame, count: int) -> list[pd.DataFrame]:
    number = set_aside.groupby(_ALIKE).ngroup().to_numpy()
    sizes = set_aside["rows"].groupby(number).sum()
    return [set_aside[number == one] for one in sizes.nlargest(count).index]


def _lines(rows: pd.DataFrame) -> str:
    lines, count = rows["line"].head(MOST_LINES), rows["rows"].sum()
    more = f" and {count - len(lines):,} more" * int(count > len(lines))
    where = location(rows["file"].iloc[0], rows["sheet"].iloc[0])
    return f"{where}, line{'s' * int(count > 1)} {', '.join(map(str, lines))}{more}"
