"""A table's columns under ranflow's names and in its units."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.catalogue import catalogue
from ranflow.readers.headers import Headers, Term
from ranflow.readers.numbers import UNREADABLE, number_arrays, read_ids
from ranflow.readers.objects import packed_headers, unpack
from ranflow.readers.options import InputOptions
from ranflow.readers.percentages import as_fractions, share_headers
from ranflow.readers.table import Table
from ranflow.readers.tables import stream_tables
from ranflow.readers.times import read_times

LARGEST_LOCAL_CELL_ID = 255
_DERIVATIONS = {"-": operator.sub, "*": operator.mul}


class Columns:
    def __init__(self, table: Table, options: InputOptions) -> None:
        self.table, self.options = table, options
        self.packed = [
            one for one in packed_headers(table.frame) if not _names_places(table, one, options)
        ]
        self._headers = Headers(table, options, self.packed)
        self._ids: dict[str, pd.Series] = {}

    def headers(self, name: str) -> list[str]:
        """The headers that make up this column, or none if the table lacks it."""
        if terms := self._headers.terms(name):
            return list(dict.fromkeys(term.header for term in terms))
        inputs = [self.headers(one) for one in catalogue().derived.get(name, [])[::2]]
        return [header for headers in inputs for header in headers] if all(inputs) else []

    def has(self, name: str) -> bool:
        others = {"time": ["date"], "cell": ["cell_name", "pci"]}.get(name, [])
        packed = self.packed and name in {"cell", "site"} and self._has_objects(name)
        return bool(any(map(self.headers, [name, *others])) or packed)

    def lacking(self, needs: Iterable[str]) -> list[str]:
        """The needs that the table does not meet. `a|b` needs either."""
        return [need for need in needs if not any(map(self.has, need.split("|")))]

    def raw(self, name: str) -> pd.Series:
        headers = self.headers(name)
        return self.table.frame[headers[0]] if headers else self._blank

    def ids(self, name: str) -> pd.Series:
        """From a packed key if it says, or else from a column."""
        if name == "cell" and not (self.packed or self.headers(name) or self.headers("cell_name")):
            name = "pci"  # which repeats across a network, so serves only for want of better
        if name not in self._ids:
            ids = read_ids(self.raw(name)) if self.headers(name) else self._blank
            packed = self.packed and name in self._objects
            self._ids[name] = self._objects[name].fillna(ids) if packed else ids
        return self._ids[name]

    def sites(self) -> pd.Series:
        return _or_else(self.ids("site"), self.ids("site_name"))

    def cells(self) -> pd.Series:
        """Unique in the network: the id, or else the name. A local id follows its site's."""
        cells = self.ids("cell")
        if self.has("site") and (short := cells.str.fullmatch(r"\d{1,3}")).any():
            local = cells.where(short).astype(float) <= LARGEST_LOCAL_CELL_ID
            cells = cells.mask(local, self.sites() + "-" + cells)
        return _or_else(cells, self.ids("cell_name"))

    def times(self) -> pd.Series:
        return self.clock()["time"]

    def clock(self) -> pd.DataFrame:
        """As `read_times`, from one column or from a date beside a time of day or an hour."""
        whole = read_times(self.table, self.raw("time"), self.options)
        by_day = self.headers("date") and whole["time"].isna().all()
        days = read_times(self.table, self.raw("date"), self.options) if by_day else whole
        of_day = "time" if by_day and self.headers("time") else "hour"
        if not self.headers(of_day) or (days["time"].dt.normalize() < days["time"]).any():
            return days
        text = days["time"].dt.strftime("%Y-%m-%d ") + self.ids(of_day)
        return read_times(self.table, text, self.options)

    def numbers(self, names: Iterable[str]) -> pd.DataFrame:
        """Those of the named columns that the table has."""
        names = [name for name in names if self.headers(name)]
        needed = dict.fromkeys(header for name in names for header in self.headers(name))
        values, index = number_arrays(self.table, needed, self.options), self.table.frame.index
        block = np.empty((len(names), len(index)))  # pandas pays for each block at every step
        with np.errstate(invalid="ignore", over="ignore"):
            for row, name in zip(block, names, strict=True):
                row[:] = self._number(name, values)
        return pd.DataFrame(block.T, index, names, copy=False)

    def skip_the_rest(self) -> None:
        """Lets the reader pass over the numbers, in later stretches, that nobody has asked for."""
        if self.table.sheet not in (wanted := self.table.file.wanted):
            shares = share_headers(self.table, self.options)
            wanted[self.table.sheet] = {*self._headers.consulted, *shares}

    def _number(self, name: str, values: Mapping[str, Floats]) -> Floats:
        if not (terms := self._headers.terms(name)):
            left, sign, right = catalogue().derived[name]
            inputs = [self._number(left, values), self._number(right, values)]
            return _unless_spoilt(_DERIVATIONS[sign](*inputs), inputs)
        inputs = [self._input(term, values) for term in terms]
        scaled = [
            one if term.factor in {1, None} else one * term.factor
            for term, one in zip(terms, inputs, strict=True)
        ]
        return scaled[0] if len(terms) == 1 else _unless_spoilt(np.sum(scaled, axis=0), inputs)

    def _input(self, term: Term, values: Mapping[str, Floats]) -> Floats:
        column = values[term.header]
        if term.item is not None:
            items = self.table.frame[term.header].astype("str").str.strip("[]").str.split(",")
            column = pd.to_numeric(items.str[term.item], errors="coerce").to_numpy(float)
        if term.factor is None:
            column = as_fractions(self.table, term.header, column, self.options)
        return column if term.needed else np.where(np.isnan(column), 0, column)

    def _has_objects(self, name: str) -> bool:
        named = self._objects[[name, f"{name}_name"]].notna().any(axis=None)
        return bool(named) or (name == "site" and not {"measObjLdn", "DN"}.isdisjoint(self.packed))

    @cached_property
    def _blank(self) -> pd.Series:
        index = self.table.frame.index
        return pd.Series(pd.array(pa.nulls(len(index), pa.large_string()), "str"), index)

    @cached_property
    def _objects(self) -> pd.DataFrame:
        first, *others = (self.table.frame[header].fillna("") for header in self.packed)
        return unpack(first.str.cat(others, sep=", ") if others else first)


def _names_places(table: Table, header: str, options: InputOptions) -> bool:
    """A POI's name may have an equals sign without being a packed key."""
    headers = Headers(table, options, [])
    named = header in [term.header for name in ("poi", "name") for term in headers.terms(name)]
    return named and bool(unpack(table.frame[header].dropna()[:20]).isna().all(axis=None))


def _or_else(ids: pd.Series, others: pd.Series) -> pd.Series:
    return ids.fillna(others) if ids.hasnans else ids


def _unless_spoilt(result: Floats, inputs: list[Floats]) -> Floats:
    """A negative or unreadable input shows in the result, where arithmetic could hide it."""
    stack = np.array(inputs)
    least, most = np.fmin.reduce(stack), np.fmax.reduce(stack)
    return np.select([most == UNREADABLE, least < 0], [UNREADABLE, least], result)


def tables_with(path: Path, options: InputOptions, *needs: str) -> Iterator[Columns]:
    """The file's tables that have every needed column, a stretch at a time.

    A workbook's other sheets are notes and formulas, but a file with no such table is an error.
    """
    return having(stream_tables(path, options), options, *needs)


def having(tables: Iterable[Table], options: InputOptions, *needs: str) -> Iterator[Columns]:
    nearest, found = None, False
    for table in tables:
        columns = Columns(table, options)
        if not (lacking := columns.lacking(needs)) or table.frame.columns.empty:
            found = True
            yield columns
        elif nearest is None or len(lacking) < len(nearest.lacking(needs)):
            nearest = columns
    if nearest and not found:
        names, headers = nearest.lacking(needs)[0].split("|"), list(nearest.table.frame)
        raise InputError(
            nearest.table.where(),
            f"no {' or '.join(names)} column among its headers "
            f"({', '.join(headers[:8])}{', …' if len(headers) > 8 else ''})",
            f"Name it in params.yaml: input.columns: {{{names[0]}: YOUR HEADER}}.",
        )
