"""Whether a file's shares run from 0 to 1 or from 0 to 100."""

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.catalogue import catalogue
from ranflow.readers.headers import Headers
from ranflow.readers.numbers import UNREADABLE, read_numbers
from ranflow.readers.options import InputOptions
from ranflow.readers.table import Table


def as_fractions(table: Table, header: str, values: Floats, options: InputOptions) -> Floats:
    """A column of shares. A small one, such as a drop rate, goes the way of the file's others."""
    if _has_signs(table, header) or not values[np.isfinite(values)].any():
        return values
    own = _is_success(header) and _scale(pd.DataFrame({header: values}))
    scale = own or table.settle("percent", lambda one: _of_file(one, options))
    if not scale:
        raise InputError(
            table.where(),
            f"'{header}' may run from 0 to 1 or from 0 to 100, and no other column settles it",
            "Set input.percent to 0-1 or 0-100 in params.yaml.",
        )
    return values / 100 if scale == "0-100" else values


def _has_signs(table: Table, header: str) -> bool:
    column = table.frame[header]
    return column.dtype == "str" and bool(column.str.endswith("%").any())


def share_headers(table: Table, options: InputOptions) -> set[str]:
    headers = Headers(table, options, [])
    terms = [term for name in catalogue().ratios for term in headers.terms(name)]
    marked = [header for header in table.frame if "%" in header]
    return {*marked, *(term.header for term in terms if term.factor is None)}


def _shares(table: Table, options: InputOptions) -> pd.DataFrame:
    plain = [
        header for header in sorted(share_headers(table, options)) if not _has_signs(table, header)
    ]
    return read_numbers(table, plain, options)


def _of_file(table: Table, options: InputOptions) -> str | None:
    """Only success rates speak against what the user has declared: a load may be on any scale."""
    shares = _shares(table, options)
    successes = list(filter(_is_success, shares))
    return _scale(shares[successes]) or options.percent or _scale(shares)


def _is_success(header: str) -> bool:
    return catalogue().better_of(header) == "high"


def _scale(shares: pd.DataFrame) -> str | None:
    """Typical values above 2 are percent. A success rate that is a fraction stays close to 1."""
    spans = {name: one[one != UNREADABLE].quantile([0.5, 0.95]) for name, one in shares.items()}
    if any(middle > 2 for middle, _ in spans.values()):
        return "0-100"
    # A drop rate in percent may be close to 1 as well.
    telling = (span for name, span in spans.items() if catalogue().better_of(name) != "low")
    return "0-1" if any(middle > 0.8 and high <= 1.02 for middle, high in telling) else None
