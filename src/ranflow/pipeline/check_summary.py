"""A track's Great Expectations results and set-aside rows, as the report shows them."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from ranflow.pipeline.validation import EXPECTATIONS, SET_ASIDE
from ranflow.report.listings import MOST_ROWS, Listing, counted, headed, read_output
from ranflow.report.sections import Answer, Line, Section

RULE = ["folder", "meaning", "expectation", "columns"]
MOST_REASONS = 3


def check_sections(folder: Path) -> list[Section]:
    """For a track's folder of reports."""
    if (results := _results(folder)).empty:
        return []
    blocks = [_rules(results, folder), _partitions(results), _set_aside(folder / SET_ASIDE)]
    failed = results.groupby(RULE)["failed"].sum()
    rules = counted(len(failed), "rule")
    title = (
        f"Rows failed {(failed > 0).sum():,} of {rules}"
        if failed.any()
        else f"Every row passed {rules}"
    )
    return [Section(title, blocks)]


def set_aside_in(folder: Path, partitions: Collection[str] = ()) -> list[str]:
    """In words, the rules that most rows failed in these partitions, or else in the last."""
    if (results := _results(folder)).empty:
        return []
    results = results[results["partition"].isin(partitions or [results["partition"].max()])]
    failed = results.groupby("meaning")["failed"].sum().nlargest(MOST_REASONS)
    return [f"{counted(n, 'row')} set aside: {meaning}" for meaning, n in failed.items() if n]


def arrived(set_aside: Sequence[str], details: Sequence[Line] = ()) -> Answer:
    """For data that lacks nothing. `set_aside` is as `set_aside_in` gives it."""
    if set_aside:
        return Answer("Yes, but some rows are set aside", "warn", [*set_aside, *details])
    return Answer("Yes", "good", details)


def _results(folder: Path) -> pd.DataFrame:
    """Rows with no time have the empty partition."""
    labels = ["partition", *RULE]
    return read_output(folder / EXPECTATIONS, text=labels).fillna(dict.fromkeys(labels, ""))


def _rules(results: pd.DataFrame, folder: Path) -> Listing:
    failing = results["partition"].where(results["failed"] > 0, "")
    rules = results.assign(last=failing).groupby(RULE, as_index=False)
    table = rules.agg({"rows": "sum", "failed": "sum", "last": "max"})
    headers = {
        "meaning": "A row fails if",
        "failed": "Rows failed",
        "rows": "Rows checked",
        "last": "Last failed in",
        "folder": "Folder",
        "expectation": "Expectation",
        "columns": "Columns",
    }
    table = headed(table.sort_values(["last", "failed"], ascending=False, kind="stable"), headers)
    caption = "Over all of the data. Great Expectations runs each rule that has an expectation."
    return Listing("By rule", table, caption=caption, source=folder / EXPECTATIONS)


def _partitions(results: pd.DataFrame) -> Listing:
    table = results.groupby(["partition", "folder"], as_index=False).agg(
        rules=("rows", "size"), rows=("rows", "max"), failed=("failed", "sum")
    )
    headers = {
        "partition": "Period or link",
        "folder": "Folder",
        "rules": "Rules",
        "rows": "Rows",
        "failed": "Failures",
    }
    caption = "A row can fail several rules."
    return Listing("By partition", headed(table[::-1], headers), caption=caption)


def _set_aside(path: Path) -> Listing:
    """Only the start of the file, which grows with history."""
    rows = read_output(path, text=["file", "sheet", "period", "reason"], most_rows=MOST_ROWS)
    table = rows.dropna(axis=1, how="all").rename(columns=str.capitalize)
    caption = "No result uses them." + " The file may have more." * (len(rows) == MOST_ROWS)
    return Listing("Rows set aside", table, {"Line": ".0f"}, caption, path)
