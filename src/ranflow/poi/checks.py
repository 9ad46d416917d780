"""Reads one raw file, with the rules that find its impossible rows."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from ranflow.pipeline.rules import (
    AZIMUTH,
    LARGEST,
    OF_SAMPLES,
    ON_EARTH,
    TIMED,
    Rule,
    at_most,
    between,
    columns_of,
    in_ranges,
    present,
    users_rules,
)
from ranflow.pipeline.validation import Ruled, reasons
from ranflow.poi.formulas import TRAFFIC, Formula, columns_needed
from ranflow.poi.params import ROW_FIELDS, Validation
from ranflow.readers.catalogue import catalogue
from ranflow.readers.headers import is_share
from ranflow.readers.measurements import is_untimed
from ranflow.readers.options import InputOptions
from ranflow.readers.records import stream_counters, stream_samples

NAMED = present("cell", "no cell or site id")
# With few attempts, one that succeeds in the next interval takes a rate well past 1.
LARGEST_RATIO = 2


def ruled_counters(
    path: Path, formulas: Mapping[str, Formula], settings: Validation, options: InputOptions
) -> Iterator[Ruled]:
    users = [name for rule in settings.expectations for name in columns_of(rule)]
    names = [name for name in {*columns_needed(formulas), *users} if name not in ROW_FIELDS]
    for rows in stream_counters(path, sorted(names), options):
        yield _with_counter_rules(path, rows, formulas, settings, options)


def _with_counter_rules(
    path: Path,
    rows: pd.DataFrame,
    formulas: Mapping[str, Formula],
    settings: Validation,
    options: InputOptions,
) -> Ruled:
    counts = {TRAFFIC}.union(*(formula.of_kind("sum") for formula in formulas.values()))

    rules: list[Rule] = [TIMED, NAMED, between("doubt", 0, 0, "the network marks it suspect")]
    for name in rows.select_dtypes(float):
        rules.append(
            between(name, 0, LARGEST, f"{name} is negative or not a number")
            if name in counts
            else between(name, -LARGEST, LARGEST, f"{name} is not a number")
        )
        if is_share(name, str(options.columns.get(name, name))):
            rules.append(between(name, 0, LARGEST_RATIO, f"{name} is not a share"))
    limits = {"doubt": rows.pop("suspect").astype(int)}
    for part, whole in catalogue().parts.items():
        if part in rows and whole in rows:
            # An attempt can start in one interval and succeed in the next.
            limit = rows[whole].to_numpy() * (1 + settings.tolerance_share)
            limits[f"{part} limit"] = pd.Series(limit + settings.tolerance_count, copy=False)
            rules.append(at_most(part, f"{part} limit", f"{part} is above {whole}"))
    rules += users_rules(settings.expectations, rows)
    return Ruled(str(path), rows, rules, limits)


def ruled_samples(path: Path, options: InputOptions) -> Iterator[Ruled]:
    """Nothing of a file with no times, which only the received power track can use."""
    for rows in [] if is_untimed(path, options) else stream_samples(path, options):
        offset = _offset(rows)
        rules = [TIMED, NAMED, *in_ranges(OF_SAMPLES, [*rows, *offset])]
        yield Ruled(str(path), rows, rules, offset)


def cell_table_reasons(rows: pd.DataFrame, path: Path) -> pd.Series:
    rows = rows.assign(**_offset(rows))
    placed = [present(name, "no position") for name in ("longitude", "latitude")]
    return reasons(rows, [NAMED, *placed, *in_ranges({**ON_EARTH, **AZIMUTH}, rows)], str(path))


def _offset(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {"from_null_island": rows["longitude"].abs() + rows["latitude"].abs()}
