"""Performance and measurement-report XML as tables with a row for each object and time.

3GPP TS 32.435 and TS 28.532, Nokia's OMeS, and `bulkPmMrDataFile` (MRO and MRS). Elements are
dropped as soon as they are read.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain
from typing import Any

import pandas as pd
from lxml import etree

from ranflow.errors import InputError
from ranflow.readers.layout import stripped
from ranflow.readers.sources import Source, damaged, too_large
from ranflow.readers.table import MAX_COLUMNS, Table

MAX_DEPTH = 32
CHUNK_VALUES = 500_000
MAX_GRID = 8 * CHUNK_VALUES

Elements = Iterator[tuple[str, Any]]
"""Each element as it closes, with its tag less the namespace."""
Record = tuple[int, dict[str, str | None], dict[str, str | None]]
"""A line number, what identifies the row, and its values."""


def stream_xml(source: Source) -> Iterator[Table]:
    elements = _elements(source)
    if (first := next(elements, None)) is None:
        return
    root = etree.QName(first[1].getroottree().getroot()).localname
    if root not in FORMATS:
        raise InputError(
            source.where,
            f"<{root}> starts no XML that ranflow knows",
            "It reads 3GPP PM files, Nokia OMeS, and MRO and MRS reports.",
        )
    records, headers = FORMATS[root]
    try:
        yield from _tables(source, records(chain([first], elements)), headers)
    except InputError:
        raise
    except (ValueError, KeyError, OverflowError, TypeError) as error:
        raise damaged(source.where, f"it breaks the rules of <{root}>: {error}") from error


def _elements(source: Source) -> Elements:
    parser = etree.iterparse(
        source.file, ("start", "end"), resolve_entities=False, no_network=True, remove_comments=True
    )
    depth = 0
    for event, element in parser:
        if event == "end":
            depth -= 1
            yield element.tag.rpartition("}")[2], element
        elif (depth := depth + 1) > MAX_DEPTH:
            raise too_large(source.where, f"{MAX_DEPTH} levels of XML")
        elif depth == 1 and (dtd := element.getroottree().docinfo.internalDTD) and dtd.entities():
            raise InputError(
                source.where, "it declares XML entities, as no export does", "Export it again."
            )


def _forget(element: Any) -> None:
    element.clear()
    if (earlier := element.getprevious()) is not None:
        element.getparent().remove(earlier)


def _tables(source: Source, records: Iterator[Record], headers: list[str]) -> Iterator[Table]:
    """An object's values come in several groups, which are gathered into one row."""
    rows: dict[object, dict[str, str | None]] = {}
    lines: list[int] = []
    columns: dict[str, None] = dict.fromkeys(headers)
    keys, count = set(headers), 0

    def table() -> Table:
        grid = pd.DataFrame(list(rows.values()), lines, list(columns), dtype=object)
        frame = pd.DataFrame({name: _typed(grid[name], text=name in keys) for name in grid}, lines)
        return Table(source.path, frame, source.member, may_be_empty=True)

    for line, key, values in records:
        name: object = tuple(key.values())
        earlier = rows.get(name, {})
        # A value given twice is left on a row of its own, for validation to judge.
        if "TimeStamp" in key or not earlier.keys().isdisjoint(values.keys() - {"suspect"}):
            name = len(rows)
        if name not in rows:
            if count > CHUNK_VALUES or len(rows) * len(columns) > MAX_GRID:
                yield table()
                rows, lines, columns, count = {}, [], dict.fromkeys(headers), 0
            # Lines are an index, so must differ even in a file written as one.
            lines.append(max(line, lines[-1] + 1 if lines else 0))
        rows.setdefault(name, dict(key)).update(values)
        columns |= dict.fromkeys([*key, *values])
        keys.update(key)
        count += len(values)
        if len(columns) > MAX_COLUMNS:
            raise too_large(source.where, f"{MAX_COLUMNS:,} counters")
    yield table()


def _typed(column: pd.Series, *, text: bool) -> pd.Series:
    if not text:
        with suppress(ValueError):
            return column.astype(float)
    return stripped(column.astype("str"))


def _values(names: list[str], text: str | None) -> dict[str, str | None]:
    values = (text or "").split()
    if len(values) != len(names):
        raise ValueError(f"{len(values)} results for {len(names)} counters")
    return dict(zip(names, map(_listed, values), strict=True))


def _listed(text: str | None) -> str | None:
    """A list of values goes in brackets, so that `1,234` is never taken for one number."""
    return f"[{text}]" if text and "," in text else text


def _begin_time(end: str, duration: str) -> tuple[str, int]:
    """The interval's start, and its minutes. An end that is a little off the clock is rounded."""
    if not (parts := re.fullmatch(r"P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?", duration)):
        raise ValueError(f"{duration} is no duration")
    days, hours, minutes, seconds = (int(part or 0) for part in parts.groups())
    length = timedelta(days, hours=hours, minutes=minutes, seconds=seconds)
    begin, step = datetime.fromisoformat(end) - length, timedelta(minutes=5)
    if length >= step:
        midnight = begin.replace(hour=0, minute=0, second=0, microsecond=0)
        begin = midnight + round((begin - midnight) / step) * step
    return begin.isoformat(), length // timedelta(minutes=1)


def _three_gpp(elements: Elements) -> Iterator[Record]:
    key: dict[str, str | None] = {}
    listed: list[str] = []
    numbered: dict[str, str] = {}
    values: dict[str, str | None] = {}
    for tag, element in elements:
        match tag:
            case "r":
                values[numbered[element.get("p")]] = _listed(element.text)
            case "measResults":
                values |= _values(listed, element.text)
            case "suspect" if (element.text or "").strip() in {"true", "1"}:
                values["suspect"] = "true"
            case "measValue":
                time = {name: key[name] for name in ("beginTime", "interval")}
                objects = {"localDn": key.get("localDn"), "measObjLdn": element.get("measObjLdn")}
                yield element.sourceline, time | objects, values
                values = {}
                _forget(element)
            case "managedElement" | "measEntity":
                key["localDn"] = element.get("localDn") or element.get("userLabel")
            case "granPeriod":
                begin, minutes = _begin_time(element.attrib["endTime"], element.attrib["duration"])
                key |= {"beginTime": begin, "interval": str(minutes)}
            case "measTypes":
                listed = (element.text or "").split()
            case "measType":
                numbered[element.get("p")] = element.text.strip() if element.text else "unnamed"
            case "measInfo":
                listed, numbered = [], {}
                _forget(element)
            case "measData":
                _forget(element)


def _omes(elements: Elements) -> Iterator[Record]:
    for tag, element in elements:
        if tag == "PMMOResult":
            setup = element.getparent()
            names = [one.text or "" for one in element.iter("{*}DN", "{*}localMoid")]
            key = {"startTime": setup.attrib["startTime"], "interval": setup.get("interval")}
            # Older releases name the element that holds the counters after the product.
            groups = [group for group in element if group.get("measurementType")]
            values = {
                etree.QName(one).localname: _listed(one.text) for group in groups for one in group
            }
            yield element.sourceline, key | {"DN": ", ".join(names)}, values
            _forget(element)


def _measurement_reports(elements: Elements) -> Iterator[Record]:
    """An MRS object is a cell's histogram. An MRO object is a sample, with a row a neighbour."""
    period: dict[str, str | None] = {}
    names: list[str] = []
    for tag, element in elements:
        if tag == "fileHeader":
            period = {"startTime": element.get("startTime"), "interval": element.get("period")}
        elif tag == "smr":
            names = (element.text or "").split()
        elif tag == "object":
            # Some vendors follow the cell's id with its carrier and subframe.
            cell, _, part = element.attrib["id"].partition(":")
            sampled, first = element.get("TimeStamp"), element.find("{*}v")
            key = {"TimeStamp": sampled} if sampled else period | {"part": part}
            if first is not None and (not sampled or "MR.LteScRSRP" in names):
                yield element.sourceline, key | {"ECI": cell}, _values(names, first.text)
            _forget(element)


_THREE_GPP = (_three_gpp, ["beginTime", "interval", "localDn", "measObjLdn"])
FORMATS: dict[str, tuple[Callable[[Elements], Iterator[Record]], list[str]]] = {
    "measCollecFile": _THREE_GPP,
    "measDataFile": _THREE_GPP,
    "MeasDataFile": _THREE_GPP,
    "OMeS": (_omes, ["startTime", "interval", "DN"]),
    "bulkPmMrDataFile": (_measurement_reports, []),
}
