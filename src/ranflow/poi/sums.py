"""Sum counters, then divide: the sums that each formula needs, and its value from them.

A formula's sums take only the rows that have all of its columns. Otherwise a blank in one counter
would leave its partner in the other side of the ratio.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats, Ints
from ranflow.poi.formulas import TRAFFIC, Formula, divide
from ranflow.poi.params import otherwise_of
from ranflow.readers.catalogue import catalogue


def possible(formulas: Mapping[str, Formula], columns: Iterable[str]) -> dict[str, Formula]:
    """The formulas that these columns allow."""
    have = set(columns)
    return {name: one for name, one in formulas.items() if have.issuperset(one.columns)}


def totals(
    rows: pd.DataFrame, formulas: Mapping[str, Formula], groups: Ints, index: pd.Index
) -> pd.DataFrame:
    """Every sum for each group, which is a position in `index`.

    A row lasts `hours`, which weighs its gauges and means, and its rates if there is no traffic.
    """
    total = _Totals(rows, groups, len(index))
    weights = {"rate": TRAFFIC if TRAFFIC in rows else "hours", "mean": "hours"}
    columns = {}
    for name, formula in possible(formulas, rows).items():
        for kind, column in formula.terms:
            factors = [column, "hours"] if column in catalogue().gauges else [column]
            if kind in weights:
                columns[f"{name}|{kind} weight"] = total([weights[kind]], formula.columns)
                factors = [column, weights[kind]]
            columns[f"{name}|{kind}|{column}"] = total(factors, formula.columns)
    return pd.DataFrame(columns, index, copy=False)


class _Totals:
    """Formulas share most of their sums, unless blanks part them, so each is worked out once."""

    def __init__(self, rows: pd.DataFrame, groups: Ints, size: int) -> None:
        self._values = {
            name: one.to_numpy(float) for name, one in rows.select_dtypes("number").items()
        }
        self._gappy = {name for name, one in self._values.items() if np.isnan(one).any()}
        self._groups, self._size = groups, size
        self._counted: dict[frozenset[str], tuple[Ints, Bools]] = {}
        self._sums: dict[object, Floats] = {}

    def __call__(self, factors: Sequence[str], needed: Sequence[str] = ()) -> Floats:
        """Of the factors' product, over rows that have them and the `needed`. With none, NaN."""
        gappy = frozenset(self._gappy.intersection([*factors, *needed]))
        if (key := (*factors, gappy)) not in self._sums:
            groups, empty = self._whole_rows(gappy)
            product = reduce(np.multiply, (self._values[name] for name in factors))
            self._sums[key] = np.where(empty, np.nan, np.bincount(groups, product, len(empty)))[:-1]
        return self._sums[key]

    def _whole_rows(self, gappy: frozenset[str]) -> tuple[Ints, Bools]:
        """Each row's group, or a spare one if it lacks a value, and which groups are empty."""
        if gappy not in self._counted:
            groups = self._groups
            for name in gappy:
                groups = np.where(np.isnan(self._values[name]), self._size, groups)
            self._counted[gappy] = groups, np.bincount(groups, minlength=self._size + 1) == 0
        return self._counted[gappy]


def values(sums: pd.DataFrame, formulas: Mapping[str, Formula]) -> pd.DataFrame:
    """Each formula's value for each row of sums: missing where it is undefined or not possible."""
    blank = np.full(len(sums), np.nan)
    columns = defaultdict(lambda: blank, zip(sums, sums.to_numpy(float).T, strict=True))

    def value(name: str, formula: Formula) -> Floats:
        def lookup(kind: str, column: str) -> Floats:
            total = columns[f"{name}|{kind}|{column}"]
            return total if kind == "sum" else divide(total, columns[f"{name}|{kind} weight"])

        return formula.evaluate(lookup)

    found = {name: value(name, formula) for name, formula in formulas.items()}
    for name, formula in formulas.items():
        if (ratio := found.pop(otherwise_of(name), None)) is not None:
            # Only where there are no counters: an export may give 100% for no attempts.
            uncounted = np.isnan(columns["|".join([name, *formula.terms[0]])])
            found[name] = np.where(uncounted, ratio, found[name])
    return pd.DataFrame(found, sums.index)


def cell_sums(spans: Iterable[pd.DataFrame], formulas: Mapping[str, Formula]) -> pd.DataFrame:
    """By cell: `hours` reported, `active`, and every sum. The spans share `cell`'s categories.

    A silent cell's sums are missing: its idle PRBs would otherwise pass for good service. A cell
    with nothing but blanks, as an NB-IoT cell has for LTE's counters, is as one that sent no rows.
    """
    parts = (_span_sums(rows, formulas) for rows in spans)
    every = reduce(lambda so_far, part: so_far.add(part, fill_value=0), parts)
    if (counted := every.drop(columns="hours").notna().any(axis=1)).any():
        every = every[counted]
    sums = sum_columns(every)
    signs = every.drop(columns=["hours", *sums])
    # With no count to go by, a cell that reports anything is taken to be in service.
    active = (signs > 0).any(axis=1) | (signs.isna().all(axis=1) & sums.notna().any(axis=1))
    return pd.concat([every[["hours"]].assign(active=active), sums.where(active, axis=0)], axis=1)


def _span_sums(rows: pd.DataFrame, formulas: Mapping[str, Formula]) -> pd.DataFrame:
    cells, codes = rows["cell"].cat.categories.rename("cell"), rows["cell"].cat.codes.to_numpy(int)
    summed = {column for formula in formulas.values() for column in formula.of_kind("sum")}
    events = [name for name in catalogue().counters if name not in catalogue().gauges]
    signs = [name for name in events if name in rows] or sorted(summed.intersection(rows))
    total = _Totals(rows, codes, len(cells))
    # The parts of a cell report the same stretch of time.
    hours = np.bincount(codes, rows["hours"] * ~rows.duplicated(["cell", "time"]), len(cells))
    about = pd.DataFrame({"hours": hours} | {name: total([name]) for name in signs}, cells)
    return pd.concat([about, totals(rows, formulas, codes, cells)], axis=1)


def sum_columns(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.filter(like="|")
