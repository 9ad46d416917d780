"""Great Expectations rules, each with the reason that it gives for a row that fails."""

import json
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ranflow.pipeline.params import Expectation

Ranges = Mapping[str, tuple[float, float, str]]
"""By column: the least value, the most, and the reason."""
LARGEST = 1e30
COLUMN_KEYS = ("column", "column_A", "column_B")
# The reporting range of TS 36.133, with its extension for coverage enhancement, and of TS 38.133.
RSRP_RANGE_DBM = (-156, -31)
ON_EARTH: Ranges = {
    "longitude": (-180, 180, "the longitude is not in degrees from -180 to 180"),
    "latitude": (
        -90,
        90,
        "the latitude is not in degrees from -90 to 90, so it may be swapped with the longitude",
    ),
    "from_null_island": (1e-6, LARGEST, "the position is 0, 0"),
}
OF_SAMPLES: Ranges = {
    **ON_EARTH,
    "rsrp_dbm": (*RSRP_RANGE_DBM, "the RSRP is not in dBm from {} to {}".format(*RSRP_RANGE_DBM)),
}
AZIMUTH: Ranges = {"azimuth_deg": (-360, 360, "the azimuth is not in degrees")}


@dataclass(frozen=True)
class Rule:
    expectation: Expectation
    reason: str
    """What is wrong with a row that fails."""
    by_row: bool = True
    """Whether each row is known to pass or fail whatever the others hold."""

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.expectation.type, ", ".join(columns_of(self.expectation)), self.reason


def present(column: str, reason: str) -> Rule:
    """Range rules pass a blank, so a column that must be filled needs this one too."""
    kind = "expect_column_values_to_not_be_null"
    return Rule(Expectation(type=kind, kwargs={"column": column}), reason)


def between(column: str, low: float, high: float, reason: str) -> Rule:
    kwargs = {"column": column, "min_value": low, "max_value": high}
    return Rule(Expectation(type="expect_column_values_to_be_between", kwargs=kwargs), reason)


def at_most(column: str, limit: str, reason: str) -> Rule:
    kind = "expect_column_pair_values_a_to_be_greater_than_b"
    kwargs = {
        "column_A": limit,
        "column_B": column,
        "or_equal": True,
        "ignore_row_if": "either_value_is_missing",
    }
    return Rule(Expectation(type=kind, kwargs=kwargs), reason)


def in_ranges(ranges: Ranges, columns: Container[str]) -> list[Rule]:
    """For those of the columns that the table has."""
    return [between(name, *limits) for name, limits in ranges.items() if name in columns]


def users_rules(expectations: Iterable[Expectation], columns: Iterable[str]) -> list[Rule]:
    """Those that the table has the columns for."""
    return [
        Rule(one, f"fails {one.type} {json.dumps(one.kwargs, default=str)}", by_row=False)
        for one in expectations
        if set(columns_of(one)) <= set(columns)
    ]


def columns_of(expectation: Expectation) -> list[str]:
    kwargs: dict[str, Any] = expectation.kwargs
    single = [kwargs[key] for key in COLUMN_KEYS if key in kwargs]
    return [str(name) for name in [*single, *kwargs.get("column_list", [])]]


TIMED = present("time", "no readable time")


def out_of_range(
    ranges: Ranges, rows: pd.DataFrame, first: Mapping[str, ArrayLike] | None = None
) -> pd.Series:
    """The reason for each row that fails `first` or `in_ranges`, without Great Expectations."""
    failures = {
        reason: ((values := rows[name].to_numpy()) < low) | (values > high)
        for name, (low, high, reason) in ranges.items()
        if name in rows
    }
    return first_reasons({**(first or {}), **failures}, rows.index)


def first_reasons(failures: Mapping[str, ArrayLike], index: pd.Index) -> pd.Series:
    number = np.full(len(index), -1, np.int8)
    for position, failed in reversed(list(enumerate(failures.values()))):
        number[np.asarray(failed)] = position
    bad = number >= 0
    return pd.Series(pd.array(list(failures), dtype="str")[number[bad]], index[bad])
