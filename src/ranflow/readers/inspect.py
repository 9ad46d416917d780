"""What ranflow reads from one file, without running a pipeline."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import shapely

from ranflow.readers.catalogue import catalogue
from ranflow.readers.columns import Columns
from ranflow.readers.numbers import UNREADABLE, read_ids, read_numbers
from ranflow.readers.options import InputOptions
from ranflow.readers.places import GEOJSON_SUFFIXES, PLACE_NEEDS, read_places
from ranflow.readers.records import CELL_NEEDS, COUNTER_NEEDS, SAMPLE_NEEDS
from ranflow.readers.tables import read_tables

KINDS = {
    "samples": SAMPLE_NEEDS,
    "counters": COUNTER_NEEDS,
    "cells": CELL_NEEDS,
    "places": PLACE_NEEDS,
    "table": (),
}
ID_FIELDS = ("cell", "site", "poi", "name")


@dataclass(frozen=True)
class Inspection:
    kind: str
    table: pd.DataFrame
    """Under the file's own headers, with times and numbers parsed."""
    recognised: dict[str, list[str]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def inspect_file(path: Path, options: InputOptions) -> Inspection:
    if path.suffix.lower() in GEOJSON_SUFFIXES:
        outlines = read_places(path, options).outlines
        wkt = shapely.to_wkt(shapely.from_wkb(outlines["wkb"]), rounding_precision=-1)
        return Inspection("places", outlines[["poi"]].assign(geometry=wkt))

    tables = [Columns(table, options) for table in read_tables(path)]
    kind = min(map(_kind, tables), key=list(KINDS).index)
    problems, frames = [], []
    recognised: dict[str, list[str]] = {}
    for columns in tables:
        if _kind(columns) != kind:
            problems.append(f"sheet {columns.table.sheet} holds no {kind} and is passed over")
            continue
        known = [*catalogue().fields, *catalogue().counters]
        recognised |= {name: headers for name in known if (headers := columns.headers(name))}
        frame, found = _parsed(columns)
        frames.append(frame)
        problems += [*columns.table.notes, *found]
    return Inspection(kind, pd.concat(frames, ignore_index=True), recognised, problems)


def _kind(columns: Columns) -> str:
    return next(kind for kind, needs in KINDS.items() if not columns.lacking(needs))


def _parsed(columns: Columns) -> tuple[pd.DataFrame, list[str]]:
    table = columns.table
    parsed, problems = dict(table.frame.items()), []

    def note(bad: pd.Series, header: str, what: str) -> None:
        if bad.any():
            line = bad.idxmax()
            problems.append(
                f"'{header}' is not {what} in {bad.sum():,} rows, "
                f"first at line {line}: {table.frame[header][line]}"
            )

    fixed = {header for name in ID_FIELDS for header in columns.headers(name)}
    parsed |= {header: read_ids(parsed[header]) for header in fixed}
    if columns.has("time"):
        header = (columns.headers("time") or columns.headers("date"))[0]
        parsed[header] = columns.times()
        note(parsed[header].isna(), header, "a time")
        fixed.add(header)

    others = [header for header in table.frame if header not in fixed]
    for header, values in read_numbers(table, others, columns.options).items():
        unreadable = values == UNREADABLE
        padded_id = table.frame[header].astype("str").str.fullmatch(r"0\d+").any()
        if unreadable.sum() <= values.notna().sum() / 2 and not padded_id:
            note(unreadable, str(header), "a number")
            parsed[header] = values.mask(unreadable)
    return pd.DataFrame(parsed), problems
