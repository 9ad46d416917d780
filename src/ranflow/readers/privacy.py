"""Drops subscriber identifiers from a table before anything else sees it."""

import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from ranflow.readers.catalogue import header_key
from ranflow.readers.numbers import NO_VALUE
from ranflow.readers.objects import packed_headers
from ranflow.readers.table import Table, text_headers

_KINDS = "imsi|imeisv|imei|msisdn|supi|suci|iccid"
_NUMBERS = "手机号|电话号|phone.?number"
# A longer header may be a counter's, as "IMSI paging attempts" is, so its values decide.
_HEADER = re.compile(
    rf"(?:mr|ue|user|subscriber|served|sim|device|用户|终端)*(?:{_KINDS}|{_NUMBERS})"
    r"(?:id|no|number|code|号|码|号码|\d|\[\d\]|\(.*\))*"
)
_PACKED = rf"(?i)^(?:{_KINDS}) ?= ?[^,;|]*[,;|]? ?|[,;|]? ?\b(?:{_KINDS}) ?= ?[^,;|]*"
_BESIDE_ITS_NAME = rf"(?i)\b({_KINDS})(\W{{1,4}})\d{{8,}}"
LONG_ID = r"[\dA-Fa-f]{10,}"


def is_private(header: str, declared: Iterable[str]) -> bool:
    key = header_key(header)
    return bool(_HEADER.fullmatch(key)) or key in map(header_key, declared)


def mentions(text: str, declared: list[str]) -> bool:
    """Whether a header of identifiers could be in this text."""
    return bool(declared or named_in(text, []))


def named_in(text: str, declared: list[str]) -> list[str]:
    names = [_KINDS, _NUMBERS, *(re.escape(one.lower()) for one in declared)]
    return sorted(set(re.findall("|".join(names), text.lower())))


def beside_their_names(text: str) -> list[str]:
    """The kinds that this text gives values of outside any column, as in `IMSI="0010…"`."""
    return sorted({kind for kind, _ in re.findall(_BESIDE_ITS_NAME, text)})


def without_mentions(table: Table) -> Table:
    """Also searches free text, which is too slow for every read and reaches no stage's output."""
    texts = {header: table.frame[header] for header in text_headers(table.frame)}
    bare = {
        name: one.str.replace(_BESIDE_ITS_NAME, r"\1\2", regex=True) for name, one in texts.items()
    }
    held = [name for name, one in bare.items() if not one.equals(texts[name])]
    return replace(table, frame=table.frame.assign(**bare), private=(*table.private, *held))


def _holds_ids(column: pd.Series) -> bool:
    return bool(column.dropna()[:100].astype("str").str.match(rf"\+?{LONG_ID}").any())


def without_identifiers(table: Table, declared: Iterable[str]) -> Table:
    frame = table.frame
    headers = [
        header
        for header in frame
        if is_private(header, declared) or (named_in(header, []) and _holds_ids(frame[header]))
    ]
    held = [
        header
        for header in headers
        if not frame[header].dropna().astype("str").str.lower().isin(NO_VALUE).all()
    ]
    frame = frame.drop(columns=headers) if headers else frame
    for header in packed_headers(frame):
        if frame[header].drop_duplicates().str.contains(_PACKED).any():
            frame = frame.assign(**{header: frame[header].str.replace(_PACKED, "", regex=True)})
            held.append(header)
    notes = tuple(f"the subscriber identifiers in '{header}' are dropped" for header in held)
    return replace(table, frame=frame, notes=table.notes + notes, private=tuple(held))
