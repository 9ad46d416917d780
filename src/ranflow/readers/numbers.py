"""Numbers and ids from a table's columns, however they are spelt."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from ranflow.errors import InputError
from ranflow.readers.options import InputOptions
from ranflow.readers.table import Table

NO_VALUE = ["nil", "null", "none", "nan", "na", "n/a", "#n/a", "#div/0!", "/0", "-", "--", r"\n"]
VOTING_ROWS = 500
UNREADABLE = np.inf
"""Stands for text that is no number, so that validation can tell it from a blank."""

_AROUND_DIGITS = "[ \u00a0\u202f'’%]"
# With one point, as in 12.345, it may well be a site and a cell.
_GROUPED_ID = rf"[1-9]\d{{0,2}}(?:(?:(?:,|{_AROUND_DIGITS})\d{{3}})+|(?:\.\d{{3}}){{2,}})"
_PLAIN_ID = r"[A-Za-z][ -~]{4,}|\d[\d_:-]*"  # which no tidying would change


def _spelling(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    return rf"[-+]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def read_numbers(table: Table, headers: Iterable[str], options: InputOptions) -> pd.DataFrame:
    """These columns as floats. `12.5%` is 0.125. The file as a whole settles the decimal mark."""
    frame = table.frame[list(headers)]
    columns = {name: one.astype(float) for name, one in frame.items() if one.dtype.kind in "iuf"}
    if spelt := {header: frame[header].astype("str") for header in frame if header not in columns}:
        decimal = options.decimal or _decimal_mark(table, spelt)
        columns |= {header: _parsed(text, decimal) for header, text in spelt.items()}
    return pd.DataFrame(columns, index=frame.index, columns=frame.columns, copy=False)


def read_ids(column: pd.Series) -> pd.Series:
    """Ids as text. Leading zeros stay; a spreadsheet's `.0` and thousands separators go."""
    codes, distinct = pd.factorize(column)
    text = pd.Series(distinct).astype("str")
    if (odd := ~text.str.fullmatch(_PLAIN_ID)).any():
        text = text.mask(odd, _tidied_ids(text[odd]))
    return pd.Series(text.array.take(codes, allow_fill=True), column.index)


def _tidied_ids(text: pd.Series) -> pd.Series:
    text = text.str.normalize("NFC").str.strip("\0")
    text = text.mask(text.str.fullmatch(_GROUPED_ID), text.str.replace(r"\D", "", regex=True))
    text = text.str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return text.mask(text.str.lower().isin(NO_VALUE))


def _bare(text: pd.Series) -> pd.Series:
    return (
        text.str.normalize("NFKC")
        .str.replace(_AROUND_DIGITS, "", regex=True)
        .str.replace("\u2212", "-")
    )


def _shown_mark(table: Table) -> str | None:
    """The decimal mark that most values need, if any can be read with only one of them."""
    spelt = table.frame.select_dtypes("str")
    for rows in (spelt.iloc[:: 1 + len(spelt) // VOTING_ROWS], spelt):
        values = pd.concat([pd.Series(dtype="str"), *(one for _, one in rows.items())])
        marked = _bare(pd.Series(values[values.str.contains("[.,]")].unique(), dtype="str"))
        point, comma = (marked.str.fullmatch(pattern) for pattern in _SPELLINGS.values())
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
    return None


def _decimal_mark(table: Table, needed: dict[str, pd.Series]) -> str:
    values = pd.concat(needed)
    marked = values[values.str.contains("[.,]")]
    if marked.empty:
        return "."
    if mark := _shown_mark(table):
        return mark
    unsure = marked[_bare(marked).str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")]
    if unsure.empty:
        return "."
    # In a comma-separated file or a workbook, nothing hints at a decimal comma.
    if (mark := table.settle("decimal", _shown_mark)) or table.separator in {",", ""}:
        return mark or "."
    header, line = unsure.index[0]
    raise InputError(
        table.where(line),
        f"in '{header}', the mark in {unsure.iloc[0]} may be a decimal mark or group "
        "thousands, and no other value settles it",
        'Set input.decimal to "." or "," in params.yaml.',
    )


def _parsed(text: pd.Series, decimal: str) -> pd.Series:
    if decimal == ".":
        with suppress(pa.ArrowInvalid):  # most columns are plain, and Arrow reads those quickest
            return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(False), text.index)
    codes, distinct = pd.factorize(text)
    return pd.Series(
        _spelt(pd.Series(distinct), decimal).array.take(codes, allow_fill=True), text.index
    )


def _spelt(text: pd.Series, decimal: str) -> pd.Series:
    bare = _bare(text)
    digits = bare.where(bare.str.fullmatch(_SPELLINGS[decimal]))
    digits = digits.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
    values = digits.astype(float) / np.where(text.str.endswith("%"), 100, 1)
    blank = text.isna() | text.str.lower().isin(NO_VALUE)
    return values.mask(digits.isna() & ~blank, UNREADABLE)
