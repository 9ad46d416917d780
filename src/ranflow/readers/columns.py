"""A table's columns under ranflow's names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.catalogue import catalogue, header_key
from ranflow.readers.numbers import read_ids, read_numbers
from ranflow.readers.options import InputOptions
from ranflow.readers.tables import Table, read_tables
from ranflow.readers.times import read_times

LARGEST_LOCAL_CELL_ID = 255


class Columns:
    def __init__(self, table: Table, options: InputOptions) -> None:
        self.table, self.options = table, options
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for header in table.frame:
            self._by_key[header_key(header.removesuffix(" [2]"))].append(header)

    def headers(self, name: str) -> list[str]:
        """The headers that make up this column, or none if the table lacks it."""
        declared = self.options.columns.get(name, [])
        declared = [declared] if isinstance(declared, str) else declared
        for spelling in [declared, *catalogue().spellings(name)]:
            if spelling and all(header_key(one) in self._by_key for one in spelling):
                return [self._only(one) for one in spelling]
        return []

    def has(self, name: str) -> bool:
        if name == "time":
            return bool(self.headers("time") or self.headers("date"))
        return bool(self.headers(name))

    def lacking(self, needs: Iterable[str]) -> list[str]:
        """The needs that the table does not meet. `a|b` needs either."""
        return [need for need in needs if not any(map(self.has, need.split("|")))]

    def raw(self, name: str) -> pd.Series:
        headers = self.headers(name)
        if not headers:
            return pd.Series(np.nan, self.table.frame.index, dtype="str")
        return self.table.frame[headers[0]]

    def ids(self, name: str) -> pd.Series:
        return read_ids(self.raw(name))

    def cells(self) -> pd.Series:
        """Cell ids, unique in the network: a small number is local, and follows its site's id."""
        cells, sites = self.ids("cell"), self.ids("site")
        small = cells.where(cells.str.fullmatch(r"\d{1,3}")).astype(float) <= LARGEST_LOCAL_CELL_ID
        return cells.mask(small & sites.notna(), sites + "-" + cells)

    def times(self) -> pd.Series:
        """From one column, or from a date beside a time of day or an hour."""
        if self.headers("time"):
            times = read_times(self.table, self.raw("time"), self.options)
            if times.notna().any() or not self.headers("date"):
                return self._with_clock(times, "hour")
        return self._with_clock(
            read_times(self.table, self.raw("date"), self.options),
            "time" if self.headers("time") else "hour",
        )

    def numbers(self, names: Iterable[str]) -> pd.DataFrame:
        """Those of the named columns that the table has."""
        found = {name: headers for name in names if (headers := self.headers(name))}
        needed = dict.fromkeys(header for headers in found.values() for header in headers)
        values = read_numbers(self.table, needed, self.options)
        sums = {}
        for name, headers in found.items():
            parts = values[headers].to_numpy()
            least = parts.min(axis=1)
            sums[name] = np.where(least < 0, least, parts.sum(axis=1))  # or the sum would hide it
        return pd.DataFrame(sums, index=values.index)

    def _only(self, spelling: str) -> str:
        first, *others = self._by_key[header_key(spelling)]
        frame = self.table.frame
        if spelling in frame and f"{spelling} [2]" not in frame:
            return spelling
        if any(not frame[first].equals(frame[other]) for other in others):
            raise InputError(
                self.table.where(),
                f"the columns '{first}' and '{others[0]}' share a name but differ",
                "Rename or delete one.",
            )
        return first

    def _with_clock(self, days: pd.Series, name: str) -> pd.Series:
        if not self.headers(name):
            return days
        text = days.dt.strftime("%Y-%m-%d ") + self.ids(name)
        return days.mask(days == days.dt.normalize(), read_times(self.table, text, self.options))


def tables_with(path: Path, options: InputOptions, *needs: str) -> list[Columns]:
    """The file's tables that have every needed column.

    A workbook's other sheets are notes and formulas, but a file with no such table is an error.
    """
    tables = [Columns(table, options) for table in read_tables(path)]
    if usable := [columns for columns in tables if not columns.lacking(needs)]:
        return usable
    nearest = min(tables, key=lambda columns: len(columns.lacking(needs)))
    names = nearest.lacking(needs)[0].split("|")
    headers = list(nearest.table.frame)
    raise InputError(
        nearest.table.where(),
        f"no {' or '.join(names)} column among its headers "
        f"({', '.join(headers[:8])}{', …' if len(headers) > 8 else ''})",
        f"Name it in params.yaml: input.columns: {{{names[0]}: YOUR HEADER}}.",
    )
