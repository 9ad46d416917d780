"""What ranflow reads from one file, without running a pipeline."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.antennas import is_antenna_file
from ranflow.readers.catalogue import catalogue
from ranflow.readers.columns import Columns
from ranflow.readers.layers import is_layer_file, read_layers
from ranflow.readers.measurements import RASTER_SUFFIXES
from ranflow.readers.numbers import NO_VALUE, UNREADABLE, read_ids, read_numbers
from ranflow.readers.options import InputOptions
from ranflow.readers.places import PLACE_NEEDS, read_places
from ranflow.readers.records import CELL_NEEDS, COUNTER_NEEDS, SAMPLE_NEEDS
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.sounding_summary import summary_of
from ranflow.readers.sounding_tables import headers_of, is_sounding
from ranflow.readers.table import Table
from ranflow.readers.tables import stream_tables
from ranflow.readers.variables import ARRAY_SUFFIXES

KINDS = {
    "samples": SAMPLE_NEEDS,
    "counters": COUNTER_NEEDS,
    "measurements": (*CELL_NEEDS, "rsrp_dbm|path_loss_db"),
    "cells": CELL_NEEDS,
    "places": PLACE_NEEDS,
    "table": (),
}
ID_LABELS = ("cell", "cell_name", "site", "poi", "name")
MOST_NOTES = 20


@dataclass
class Inspection:
    kind: str
    rows: int = 0
    columns: dict[str, bool] = field(default_factory=dict)
    """Each of the file's own headers, and whether numbers stand under it."""
    recognised: dict[str, list[str]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    frames: list[pd.DataFrame] = field(default_factory=list)

    @property
    def table(self) -> pd.DataFrame:
        """With times and numbers parsed, if it was kept."""
        return pd.concat(self.frames, ignore_index=True)


def any_tables(path: Path, options: InputOptions) -> Iterator[Table]:
    return read_layers(path, options) if is_layer_file(path) else stream_tables(path, options)


def inspect_file(
    path: Path, options: InputOptions, layout: Layout | None = None, *, keep_table: bool = True
) -> Inspection:
    """Of the file's tables, those of the most telling kind."""
    if path.suffix.lower() in ARRAY_SUFFIXES:
        return _shown(*summary_of(path, layout or Layout(), options))
    if path.suffix.lower() in RASTER_SUFFIXES or is_antenna_file(path):
        from ranflow.readers.map_summary import (  # GDAL is slow to load
            antenna_summary,
            raster_summary,
        )

        return _shown(*(antenna_summary if is_antenna_file(path) else raster_summary)(path))
    by_kind: dict[str, Inspection] = {}
    sheets: dict[str, str] = {}
    faults: Counter[tuple[str, str]] = Counter()
    firsts: dict[tuple[str, str], str] = {}

    for table in any_tables(path, options):
        columns = Columns(table, options)
        kind = sheets.setdefault(table.sheet, _kind(columns))
        found = by_kind.setdefault(kind, Inspection(kind))

        def note(
            bad: pd.Series, header: str, what: str, table: Table = table, kind: str = kind
        ) -> None:
            if count := int(bad.sum()):
                key, line = (kind, f"'{header}' is not {what}"), bad.idxmax()
                faults[key] += count
                firsts.setdefault(key, f"first at line {line}: {table.frame[header][line]}")

        frame = _parsed(columns, found.problems, note)
        found.rows += len(frame)
        found.frames += [frame] * keep_table
        found.problems += [one for one in table.notes[:MOST_NOTES] if one not in found.problems]
        if not found.columns.keys() >= set(frame):
            found.columns |= {name: kind.kind in "if" for name, kind in frame.dtypes.items()}
            found.recognised |= _recognised(columns)

    found = (
        by_kind[min(by_kind, key=["soundings", *KINDS].index)] if by_kind else Inspection("table")
    )
    found.problems += [
        *(
            f"{key[1]} in {count:,} rows, {firsts[key]}"
            for key, count in faults.items()
            if key[0] == found.kind
        ),
        *(
            f"{sheet} holds no {found.kind} and is passed over"
            for sheet, kind in sheets.items()
            if kind != found.kind
        ),
    ]
    if found.kind == "places":
        lines = read_places(path, options).set_aside["line"]
        found.problems += [f"line {line} has no polygon" for line in lines[:MOST_NOTES]]
    return found


def _shown(kind: str, rows: pd.DataFrame, problems: list[str]) -> Inspection:
    """Of a file that is no table, by the rows that describe it."""
    shown = {"shown": list(rows)}
    return Inspection(kind, len(rows), dict.fromkeys(rows, True), shown, problems, [rows])


def _kind(columns: Columns) -> str:
    kind = next(kind for kind, needs in KINDS.items() if not columns.lacking(needs))
    return "soundings" if kind == "table" and is_sounding(headers_of(columns)) else kind


def _recognised(columns: Columns) -> dict[str, list[str]]:
    known = [*catalogue().labels, *catalogue().fields, *catalogue().measures]
    found = {name: columns.headers(name) for name in known} | {"packed key": columns.packed}
    if _kind(columns) == "soundings":
        found |= {name: [header] for name, (header, _) in headers_of(columns).items()}
    return {name: headers for name, headers in found.items() if headers}


def _mostly_digits(text: pd.Series) -> bool:
    """A quick look, which spares names and notes the slow reading of oddly spelt numbers."""
    sample = text.iloc[:: 1 + len(text) // 200].dropna()
    worded = sample.str.contains(r"[^\W\d]{2}") & ~sample.str.lower().isin(NO_VALUE)
    return bool(worded.sum() <= len(sample) / 2)


def _parsed(
    columns: Columns, problems: list[str], note: Callable[[pd.Series, str, str], None]
) -> pd.DataFrame:
    table = columns.table
    fixed = {header for name in ID_LABELS for header in columns.headers(name)}
    parsed = {header: read_ids(table.frame[header]) for header in fixed}
    if columns.has("time"):
        header = (columns.headers("time") or columns.headers("date"))[0]
        try:
            parsed[header] = columns.times()
            note(parsed[header].isna(), header, "a time")
        except InputError as unsure:  # the rest of the file is still worth showing
            parsed[header] = table.frame[header]
            problems.append(f"times are left as written: {unsure}")
    if columns.has("suspect"):
        note(columns.ids("suspect").notna(), columns.headers("suspect")[0], "false")

    spelt = table.frame.select_dtypes("str").columns.difference(
        [*parsed, *columns.packed], sort=False
    )
    spelt = [header for header in spelt if _mostly_digits(table.frame[header])]
    for header, values in read_numbers(table, spelt, columns.options).items():
        unreadable = values == UNREADABLE
        padded_id = table.frame[header].str.fullmatch(r"0\d+").any()
        if unreadable.sum() <= values.notna().sum() / 2 and not padded_id:
            note(unreadable, str(header), "a number")
            parsed[header] = values.mask(unreadable)
    return table.frame.assign(**parsed)
