"""Sum counters, then divide: the sums that each formula needs, and its value from them.

A formula's sums take only the rows that have all of its columns. Otherwise a blank in one counter
would leave its partner in the other side of the ratio.
"""

from collections.abc import Iterable, Mapping

import pandas as pd

from ranflow.poi.formulas import TRAFFIC, Formula, divide
from ranflow.poi.params import otherwise_of
from ranflow.readers.catalogue import catalogue


def possible(formulas: Mapping[str, Formula], columns: Iterable[str]) -> dict[str, Formula]:
    """The formulas that these columns allow."""
    have = set(columns)
    return {name: one for name, one in formulas.items() if have.issuperset(one.columns)}


def addends(rows: pd.DataFrame, formulas: Mapping[str, Formula]) -> pd.DataFrame:
    """What each row adds to each sum. A row lasts `hours`, which weighs its gauges and means."""
    traffic = rows[TRAFFIC] if TRAFFIC in rows and rows[TRAFFIC].count() else rows["hours"]
    weights = {"rate": traffic, "mean": rows["hours"]}
    columns = {}
    for name, formula in possible(formulas, rows).items():
        whole = rows[formula.columns].notna().all(axis=1)
        for kind, column in formula.terms:
            values = rows[column].where(whole)
            if kind in weights:
                columns[f"{name}|{kind} weight"] = weights[kind].where(whole)
                values = values * weights[kind]
            elif column in catalogue().gauges:
                values = values * rows["hours"]
            columns[f"{name}|{kind}|{column}"] = values
    return pd.DataFrame(columns, index=rows.index)


def values(sums: pd.DataFrame, formulas: Mapping[str, Formula]) -> pd.DataFrame:
    """Each formula's value for each row of sums: missing where it is undefined or not possible."""
    blank = pd.Series(float("nan"), sums.index)

    def value(name: str, formula: Formula) -> pd.Series:
        def lookup(kind: str, column: str) -> pd.Series:
            total = sums.get(f"{name}|{kind}|{column}", blank)
            return (
                total if kind == "sum" else divide(total, sums.get(f"{name}|{kind} weight", blank))
            )

        return formula.evaluate(lookup)

    found = {name: value(name, formula) for name, formula in formulas.items()}
    for name, formula in formulas.items():
        if (ratio := found.pop(otherwise_of(name), None)) is not None:
            # Only where there are no counters: an export may give 100% for no attempts.
            counted = sums.get("|".join([name, *formula.terms[0]]), blank).notna()
            found[name] = found[name].where(counted, ratio)
    return pd.DataFrame(found, sums.index)


def cell_sums(rows: pd.DataFrame, formulas: Mapping[str, Formula]) -> pd.DataFrame:
    """By cell: `site`, `cell_name`, `hours` reported, `active`, and every sum.

    A silent cell's sums are missing: its idle PRBs would otherwise pass for good service.
    """
    cells = rows.groupby("cell")
    sums = addends(rows, formulas).groupby(rows["cell"]).sum(min_count=1)
    summed = {column for formula in formulas.values() for column in formula.of_kind("sum")}
    events = [name for name in catalogue().counters if name not in catalogue().gauges]
    signs = [name for name in events if name in rows] or sorted(summed.intersection(rows))
    totals = cells[signs].sum(min_count=1)
    # With no count to go by, a cell that reports anything is taken to be in service.
    active = (totals > 0).any(axis=1) | (totals.isna().all(axis=1) & sums.notna().any(axis=1))
    about = cells[["site", "cell_name"]].first()
    # The parts of a cell report the same stretch of time.
    about["hours"] = rows.drop_duplicates(["cell", "time"]).groupby("cell")["hours"].sum()
    return pd.concat([about.assign(active=active), sums.where(active, axis=0)], axis=1)


def sum_columns(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.filter(like="|")
