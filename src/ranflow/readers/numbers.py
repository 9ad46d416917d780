"""Numbers and ids from a table's columns, however they are spelt."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.catalogue import catalogue, header_key
from ranflow.readers.options import InputOptions
from ranflow.readers.table import Table, text_headers

NO_VALUE = ["nil", "null", "none", "nan", "na", "n/a", "#n/a", "#div/0!", "/0", "-", "--", r"\n"]
VOTING_ROWS = 500
UNREADABLE = np.inf
"""Stands for text that is no number, so that validation can tell it from a blank."""

_AROUND_DIGITS = "[ \u00a0\u202f'’%]"
# With one point, as in 12.345, it may well be a site and a cell.
_GROUPED_ID = rf"[1-9]\d{{0,2}}(?:(?:(?:,|{_AROUND_DIGITS})\d{{3}})+|(?:\.\d{{3}}){{2,}})"
_PLAIN_ID = r"[A-Za-z][ -~]{4,}|\d[\d_:-]*(?:[ T]\d\d:[\d:]+)?"  # which tidying would not change


def _spelling(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    return rf"[-+]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def read_numbers(table: Table, headers: Iterable[str], options: InputOptions) -> pd.DataFrame:
    """These columns as floats. `12.5%` is 0.125. The file as a whole settles the decimal mark."""
    return pd.DataFrame(number_arrays(table, headers, options), table.frame.index, copy=False)


def number_arrays(table: Table, headers: Iterable[str], options: InputOptions) -> dict[str, Floats]:
    given = {header: table.frame[header] for header in headers}
    columns = {name: one.to_numpy(float) for name, one in given.items() if one.dtype.kind in "iuf"}
    if spelt := {header: one for header, one in given.items() if header not in columns}:
        # As one column, since each call costs more than a small file's values do.
        values = pd.concat(spelt.values(), ignore_index=True).astype("str")
        decimal = _decimal_mark(table, values, list(spelt), options)
        columns |= zip(
            spelt, _parsed(values, decimal).reshape(len(spelt), len(table.frame)), strict=True
        )
    return {header: columns[header] for header in given}


def read_ids(column: pd.Series) -> pd.Series:
    """Ids as text. Leading zeros stay; a spreadsheet's `.0` and thousands separators go."""
    codes, distinct = pd.factorize(column)
    text = pd.Series(distinct, dtype="str")
    if (odd := ~text.str.fullmatch(_PLAIN_ID).to_numpy()).any():
        text = text.mask(odd, _tidied_ids(text[odd]))
    elif column.dtype == "str":
        return column.rename(None)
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


def _shown_mark(table: Table, options: InputOptions) -> str | None:
    """The decimal mark that most values need, if any can be read with only one of them."""
    labels = catalogue().label_keys(options.columns)  # the id 1001.1 shows nothing
    spelt = [table.frame[one] for one in text_headers(table.frame) if header_key(one) not in labels]
    every = pd.concat(spelt, ignore_index=True).array if spelt else pd.array([], "str")
    for values in (every[:: 1 + len(table.frame) // VOTING_ROWS], every):
        marked = _bare(pd.Series(values[pd.Series(values).str.contains("[.,]")].unique()))
        point, comma = (marked.str.fullmatch(one).to_numpy() for one in _SPELLINGS.values())
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
    return None


def _decimal_mark(
    table: Table, values: pd.Series, headers: list[str], options: InputOptions
) -> str:
    """`values` holds those columns, end to end."""
    marked = values[values.str.contains("[.,]")]
    if marked.empty:
        return "."
    if mark := _shown_mark(table, options):
        return mark
    unsure = marked[_bare(marked).str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")]
    if unsure.empty:
        return "."
    mark = table.settle("decimal", lambda one: _shown_mark(one, options)) or options.decimal
    # In a comma-separated file or a workbook, nothing hints at a decimal comma.
    if mark or table.separator in {",", ""}:
        return mark or "."
    column, row = divmod(unsure.index[0], len(table.frame))
    raise InputError(
        table.where(table.frame.index[row]),
        f"in '{headers[column]}', the mark in {unsure.iloc[0]} may be a decimal mark or group "
        "thousands, and no other value settles it",
        'Set input.decimal to "." or "," in params.yaml.',
    )


def _parsed(text: pd.Series, decimal: str) -> Floats:
    if decimal == ".":
        with suppress(pa.ArrowInvalid):  # most files are plain, and Arrow reads those quickest
            return np.array(pa.array(text).cast(pa.float64()))
    codes, distinct = pd.factorize(text)
    return np.append(_spelt(pd.Series(distinct), decimal), np.nan)[codes]


def _spelt(text: pd.Series, decimal: str) -> pd.Series:
    bare = _bare(text)
    digits = bare.where(bare.str.fullmatch(_SPELLINGS[decimal]))
    digits = digits.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
    values = digits.astype(float) / np.where(text.str.endswith("%"), 100, 1)
    blank = text.isna() | text.str.lower().isin(NO_VALUE)
    return values.mask(digits.isna() & ~blank, UNREADABLE)
