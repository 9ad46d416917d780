"""Times from a table's column, however they are spelt. They stay on the file's own clock."""

import re
from datetime import datetime, timedelta

import pandas as pd
from dateutil import parser

from ranflow.errors import InputError
from ranflow.readers.numbers import read_ids
from ranflow.readers.options import InputOptions
from ranflow.readers.tables import Table

YEARS = range(1990, 2100)
EXCEL_DAY_ZERO = datetime(1899, 12, 30)

_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?(?:[ T_]+(.*))?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[ T_]?(\d{4}.*|\d\d:.*))?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?:,?[ T_]+(.*))?")
_ISO_WEEK = re.compile(r"(\d{4})-?W(\d\d)", re.IGNORECASE)
_CLOCK = re.compile(
    r"(\d\d?)(?:[:.]?(\d\d)(?:[:.]?(\d\d)([.,]\d+)?)?)? ?([AP]M)? ?(?:Z|UTC|GMT)?(?:[-+][\d:]+)?",
    re.IGNORECASE,
)


def read_times(table: Table, column: pd.Series, options: InputOptions) -> pd.Series:
    """Unreadable times are missing. The file as a whole settles day-first or month-first."""
    if pd.api.types.is_datetime64_any_dtype(column):
        times = column.dt.tz_localize(None).dt.as_unit("us")
        return times.where(times.dt.year.isin(YEARS))
    text = read_ids(column)
    codes, spellings = pd.factorize(text)
    day_first = _day_first(table, text.dropna().drop_duplicates(), options)
    parsed = [_parse(spelling, day_first) for spelling in spellings]
    known = pd.DatetimeIndex([*parsed, None], dtype="datetime64[us]")  # a blank's code is -1
    return pd.Series(known[codes], column.index)


def _day_first(table: Table, spellings: pd.Series, options: InputOptions) -> bool:
    if options.date_order:
        return options.date_order == "day_first"
    spellings = spellings[spellings.str.fullmatch(_YEAR_LAST.pattern)]
    parts = spellings.str.extract(_YEAR_LAST)[[0, 1]].astype(int)
    day_first, month_first = (parts > 12).any()
    if day_first != month_first:
        return bool(day_first)
    unsure = spellings[parts[0] != parts[1]]
    if len(unsure):
        raise InputError(
            table.where(unsure.index[0]),
            f"the date {unsure.iloc[0]} may be day-first or month-first, and the file's other "
            f"dates {'are of both kinds' if day_first else 'do not settle it'}",
            "Set input.date_order to day_first or month_first in params.yaml.",
        )
    return True


def _parse(text: str, day_first: bool) -> datetime | None:
    try:
        time = _spelt(" ".join(text.split()), day_first)
    except (ValueError, OverflowError):
        return None
    return time if time.year in YEARS else None


def _spelt(text: str, day_first: bool) -> datetime:
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return datetime(int(match[1]), int(match[2]), int(match[3])) + _clock(match[4])
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        year = int(match[3]) + (2000 if len(match[3]) == 2 else 0)
        return datetime(year, int(month), int(day)) + _clock(match[4])
    if match := _ISO_WEEK.fullmatch(text):
        return datetime.fromisocalendar(int(match[1]), int(match[2]), 1)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return EXCEL_DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
    if re.fullmatch(r"1\d{9}(\d{3})?(\.\d+)?", text):
        seconds = float(text) / (1000 if float(text) > 1e11 else 1)
        return datetime(1970, 1, 1) + timedelta(seconds=seconds)
    if not re.search("[a-zA-Z]{3}", text):
        raise ValueError(text)
    # A month's name. dateutil fills in what the text lacks, so two fillings must agree.
    fillings = (datetime(2001, 1, 1), datetime(2002, 3, 3))
    one, other = (parser.parse(text, default=filling, ignoretz=True) for filling in fillings)
    if one != other:
        raise ValueError(text)
    return one


def _clock(text: str | None) -> timedelta:
    if not text:
        return timedelta()
    if not (match := _CLOCK.fullmatch(text)):
        raise ValueError(text)
    hours, minutes, seconds = (int(part or 0) for part in match.groups()[:3])
    if match[5]:
        hours = hours % 12 + (12 if match[5].upper() == "PM" else 0)
    fraction = float(match[4].replace(",", ".")) if match[4] else 0
    clock = timedelta(hours=hours, minutes=minutes, seconds=seconds + fraction)
    if clock > timedelta(days=1) or minutes > 59 or seconds > 59:
        raise ValueError(text)
    return clock
