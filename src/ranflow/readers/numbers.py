"""Numbers and ids from a table's columns, however they are spelt."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from ranflow.errors import InputError
from ranflow.readers.options import InputOptions
from ranflow.readers.tables import Table

NO_VALUE = ["nil", "null", "none", "nan", "na", "n/a", "#n/a", "#div/0!", "/0", "-", "--", r"\n"]
UNREADABLE = np.inf
"""Stands for text that is no number, so that validation can tell it from a blank."""

_AROUND_DIGITS = "[ \u00a0\u202f'’%]"


def _spelling(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    return rf"[-+]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def read_numbers(table: Table, headers: Iterable[str], options: InputOptions) -> pd.DataFrame:
    """These columns as floats. `12.5%` is 0.125. The file as a whole settles the decimal mark."""
    columns = {header: table.frame[header] for header in headers}
    spelt = {}
    for header, column in columns.items():
        if pd.api.types.is_numeric_dtype(column):
            columns[header] = column.astype(float)
        elif pd.api.types.is_datetime64_any_dtype(column):
            columns[header] = pd.Series(UNREADABLE, column.index)
        elif table.separator != "," or options.decimal == "," or (plain := _plain(column)) is None:
            spelt[header] = column.astype("str")
        else:
            columns[header] = plain
    if spelt:
        decimal = options.decimal or _decimal_mark(table, spelt)
        columns |= {header: _parsed(text, decimal) for header, text in spelt.items()}
    return pd.DataFrame(columns, index=table.frame.index)


def read_ids(column: pd.Series) -> pd.Series:
    """Ids as text: leading zeros stay, and the `.0` that a spreadsheet adds goes."""
    text = column.astype("str").str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return text.mask(text.str.lower().isin(NO_VALUE))


def _plain(text: pd.Series) -> pd.Series | None:
    try:
        return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(False), text.index)
    except pa.ArrowInvalid:
        return None


def _bare(text: pd.Series) -> pd.Series:
    return text.str.replace(_AROUND_DIGITS, "", regex=True).str.replace("\u2212", "-")


def _decimal_mark(table: Table, needed: dict[str, pd.Series]) -> str:
    votes = dict.fromkeys(_SPELLINGS, 0)
    for _, text in table.frame.select_dtypes("str").items():
        marked = _bare(text[text.str.contains("[.,]")])
        point, comma = (marked.str.fullmatch(pattern) for pattern in _SPELLINGS.values())
        votes["."] += (point & ~comma).sum()
        votes[","] += (comma & ~point).sum()
    # In a comma-separated file or a workbook, nothing hints at a decimal comma.
    if any(votes.values()) or table.separator in {",", ""}:
        return max(votes, key=votes.__getitem__)
    for header, text in needed.items():
        unsure = text[_bare(text).str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")]
        if len(unsure):
            raise InputError(
                table.where(unsure.index[0]),
                f"in '{header}', the mark in {unsure.iloc[0]} may be a decimal mark or group "
                "thousands, and no other value settles it",
                'Set input.decimal to "." or "," in params.yaml.',
            )
    return "."


def _parsed(text: pd.Series, decimal: str) -> pd.Series:
    bare = _bare(text)
    digits = bare.where(bare.str.fullmatch(_SPELLINGS[decimal]))
    digits = digits.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
    values = digits.astype(float) / np.where(text.str.endswith("%"), 100, 1)
    blank = text.isna() | text.str.lower().isin(NO_VALUE)
    return values.mask(digits.isna() & ~blank, UNREADABLE)
