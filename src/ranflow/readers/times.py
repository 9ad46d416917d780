"""Times from a table's column, however they are spelt."""

import re
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
from dateutil import parser

from ranflow.arrays import Ints
from ranflow.errors import InputError
from ranflow.readers.numbers import read_ids
from ranflow.readers.options import InputOptions
from ranflow.readers.table import Table

YEARS = range(1990, 2100)
EXCEL_DAY_ZERO = datetime(1899, 12, 30)

_PLAIN = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?(?:[ T_]+(.*))?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[ T_]?(\d{4}.*|\d\d:.*))?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?:,?[ T_]+(.*))?")
_ISO_WEEK = re.compile(r"(\d{4})-?W(\d\d)", re.IGNORECASE)
_CLOCK = re.compile(
    r"(\d\d?)(?:[:.]?(\d\d)(?:[:.]?(\d\d)([.,]\d+)?)?)? ?([AP]M)? ?"
    r"(Z|UTC|GMT)?(?:([-+])(\d\d?):?(\d\d)?(?::00)?)?(?: ?DST)?",
    re.IGNORECASE,
)


def read_times(table: Table, column: pd.Series, options: InputOptions) -> pd.DataFrame:
    """`time` on the clock of `input.timezone`, or else as written. Unreadable times are missing.

    `lap` is 1 the second time round an hour that the clock repeats, and -1 where the file does not
    say which it is. The file as a whole settles day-first or month-first.
    """
    if column.dtype.kind == "M":
        codes, distinct = pd.factorize(column)
        clocks, offsets = distinct.tz_localize(None), distinct.tz_localize(None) - _utc(distinct)
    else:
        codes, spellings = pd.factorize(read_ids(column))
        clocks, offsets = _clocks(table, column, pd.Series(spellings, dtype="str"), options)
    clocks = clocks.as_unit("us").where(clocks.year.isin(YEARS))
    times, laps = _local(clocks, clocks - offsets, options.timezone)
    parts = {"time": times.array.take(codes, allow_fill=True), "lap": np.append(laps, 0)[codes]}
    return pd.DataFrame(parts, column.index)


def _utc(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    return times.tz_convert(None) if times.tz else times.where(np.zeros(len(times), bool))


def _clocks(
    table: Table, column: pd.Series, spellings: pd.Series, options: InputOptions
) -> tuple[pd.DatetimeIndex, pd.TimedeltaIndex]:
    """Each spelling's time as written, and its offset from UTC if it gives one."""
    if spellings.str.fullmatch(_PLAIN).all():
        clocks = pd.DatetimeIndex(pd.to_datetime(spellings, format="ISO8601", errors="coerce"))
        if not clocks.hasnans:
            return clocks, pd.TimedeltaIndex(np.full(len(clocks), "NaT", "m8[us]"))
    day_first = _day_first(table, column, options)
    times = [_parse(spelling, day_first) for spelling in spellings]
    return (
        pd.DatetimeIndex(
            [time and time.replace(tzinfo=None) for time in times], dtype="datetime64[us]"
        ),
        pd.TimedeltaIndex([time and time.utcoffset() for time in times]),
    )


def _local(
    clocks: pd.DatetimeIndex, instants: pd.DatetimeIndex, zone: str | None
) -> tuple[pd.DatetimeIndex, Ints]:
    if zone is None:
        if instants.isna().all():
            return clocks, np.zeros(len(clocks), np.int8)
        earliest = pd.Series(instants).groupby(clocks).transform("min")
        return clocks, (instants > earliest).astype(np.int8)
    stamped = instants.notna()
    local = instants.tz_localize("UTC").tz_convert(zone).tz_localize(None).where(stamped, clocks)
    summer, winter = (
        local.tz_localize(zone, np.full(len(local), dst), "NaT").tz_convert(None)
        for dst in (True, False)
    )
    repeated = (summer != winter) & summer.notna()
    laps = np.where(stamped, instants > np.minimum(summer, winter), -1) * repeated
    return local.as_unit("us"), laps.astype(np.int8)


def _day_first(table: Table, column: pd.Series, options: InputOptions) -> bool:
    def dates(text: pd.Series) -> pd.DataFrame:
        text = text.drop_duplicates().astype("str").dropna()
        return (
            text[text.str.fullmatch(_YEAR_LAST.pattern)].str.extract(_YEAR_LAST)[[0, 1]].astype(int)
        )

    def shown(one: Table) -> tuple[bool, bool] | None:
        over = (dates(one.frame.get(column.name, column[:0])) > 12).any()
        return (over[0], over[1]) if over.any() else None

    parts = dates(column)
    unsure = column[parts.index[parts[0] != parts[1]]]
    if unsure.empty:
        return True
    day_first, month_first = table.settle("date order", shown) or (False, False)
    if day_first == month_first:
        if options.date_order:
            return options.date_order == "day_first"
        raise InputError(
            table.where(unsure.index[0]),
            f"the date {unsure.iloc[0]} may be day-first or month-first, and the file's other "
            f"dates {'are of both kinds' if day_first else 'do not settle it'}",
            "Set input.date_order to day_first or month_first in params.yaml.",
        )
    return day_first


def _parse(text: str, day_first: bool) -> datetime | None:
    try:
        time = _spelt(" ".join(text.split()), day_first)
    except (ValueError, OverflowError):
        return None
    return time if time.year in YEARS else None


def _spelt(text: str, day_first: bool) -> datetime:
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return _on(datetime(int(match[1]), int(match[2]), int(match[3])), match[4])
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        year = int(match[3]) + (2000 if len(match[3]) == 2 else 0)
        return _on(datetime(year, int(month), int(day)), match[4])
    if match := _ISO_WEEK.fullmatch(text):
        return datetime.fromisocalendar(int(match[1]), int(match[2]), 1)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return EXCEL_DAY_ZERO + timedelta(seconds=round(float(text) * 86_400))
    if re.fullmatch(r"1\d{9}(\d{3})?(\.\d+)?", text):
        seconds = float(text) / (1000 if float(text) > 1e11 else 1)
        return datetime.fromtimestamp(seconds, UTC)
    if not re.search("[a-zA-Z]{3}", text):
        raise ValueError(text)
    # A month's name. dateutil fills in what the text lacks, so two fillings must agree.
    fillings = (datetime(2001, 1, 1), datetime(2002, 3, 3))
    one, other = (parser.parse(text, default=filling, ignoretz=True) for filling in fillings)
    if one != other:
        raise ValueError(text)
    return one


def _on(day: datetime, text: str | None) -> datetime:
    """The day at this time of day, with its offset from UTC if it gives one."""
    if not text:
        return day
    if not (match := _CLOCK.fullmatch(text)):
        raise ValueError(text)
    hours, minutes, seconds = (int(part or 0) for part in match.groups()[:3])
    if match[5]:
        hours = hours % 12 + (12 if match[5].upper() == "PM" else 0)
    fraction = float(match[4].replace(",", ".")) if match[4] else 0
    clock = timedelta(hours=hours, minutes=minutes, seconds=seconds + fraction)
    if clock > timedelta(days=1) or minutes > 59 or seconds > 59:
        raise ValueError(text)
    offset = timedelta(hours=int(match[8] or 0), minutes=int(match[9] or 0))
    zone = timezone(-offset if match[7] == "-" else offset) if match[6] or match[7] else None
    return (day + clock).replace(tzinfo=zone)
