"""Reads one raw file and finds its impossible rows."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from ranflow.pipeline.validation import (
    LARGEST,
    Rule,
    at_most,
    between,
    columns_of,
    present,
    reasons,
    users_rule,
)
from ranflow.poi.formulas import TRAFFIC, Formula, columns_needed
from ranflow.poi.params import ROW_FIELDS, Validation
from ranflow.readers.catalogue import catalogue
from ranflow.readers.measurements import is_untimed
from ranflow.readers.options import InputOptions
from ranflow.readers.records import RSRP_RANGE_DBM, read_counters, read_samples

IDENTIFIED = [present("time", "no readable time"), present("cell", "no cell or site id")]
ON_EARTH = [
    between("longitude", -180, 180, "the longitude is not in degrees from -180 to 180"),
    between("latitude", -90, 90, "the latitude is not in degrees from -90 to 90"),
    between("from_null_island", 1e-6, LARGEST, "the position is 0, 0"),
]
# With few attempts, one that succeeds in the next interval takes a rate well past 1.
LARGEST_RATIO = 2


def check_counters(
    path: Path, formulas: Mapping[str, Formula], settings: Validation, options: InputOptions
) -> tuple[pd.DataFrame, pd.Series]:
    users = [name for rule in settings.expectations for name in columns_of(rule)]
    names = [name for name in {*columns_needed(formulas), *users} if name not in ROW_FIELDS]
    rows = read_counters(path, sorted(names), options)
    counts = {TRAFFIC}.union(*(formula.of_kind("sum") for formula in formulas.values()))

    rules: list[Rule] = [*IDENTIFIED, between("doubt", 0, 0, "the network marks it suspect")]
    for name in rows.select_dtypes(float):
        rules.append(
            between(name, 0, LARGEST, f"{name} is negative or not a number")
            if name in counts
            else between(name, -LARGEST, LARGEST, f"{name} is not a number")
        )
        if name.endswith("_ratio") and name in catalogue().ratios:
            rules.append(between(name, 0, LARGEST_RATIO, f"{name} is not a share"))
    limits = {"doubt": rows.pop("suspect").astype(int)}
    for part, whole in catalogue().parts.items():
        if part in rows and whole in rows:
            # An attempt can start in one interval and succeed in the next.
            limit = rows[whole] * (1 + settings.tolerance_share) + settings.tolerance_count
            limits[f"{part} limit"] = limit
            rules.append(at_most(part, f"{part} limit", f"{part} is above {whole}"))
    rules += [
        users_rule(rule) for rule in settings.expectations if set(columns_of(rule)) <= set(rows)
    ]
    return rows, reasons(rows.assign(**limits), rules, str(path))


def check_samples(path: Path, options: InputOptions) -> tuple[pd.DataFrame, pd.Series]:
    if is_untimed(path, options):  # which only the received power track can use
        none = {"time": "datetime64[us]", "sheet": "str", "line": int, "simulated": bool}
        return pd.DataFrame(columns=list(none)).astype(none), pd.Series(dtype="str")
    rows = read_samples(path, options)
    rsrp = between("rsrp_dbm", *RSRP_RANGE_DBM, "the RSRP is not in dBm from -156 to -31")
    return rows, reasons(_with_offset(rows), [*IDENTIFIED, *ON_EARTH, rsrp], str(path))


def cell_table_reasons(rows: pd.DataFrame, path: Path) -> pd.Series:
    azimuth = between("azimuth_deg", -360, 360, "the azimuth is not in degrees")
    placed = [present(name, "no position") for name in ("longitude", "latitude")]
    return reasons(_with_offset(rows), [IDENTIFIED[1], *placed, *ON_EARTH, azimuth], str(path))


def _with_offset(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(from_null_island=rows["longitude"].abs() + rows["latitude"].abs())
