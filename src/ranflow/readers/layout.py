"""Finds the header in a grid of cells, and drops the clutter around the data."""

import operator
import re
from collections import Counter
from dataclasses import dataclass, field
from unicodedata import normalize

import pandas as pd

from ranflow.readers.sources import damaged

HEADER_WITHIN = 50
FOOTER = re.compile(
    r"(?i)(?:(?:grand )?totals?|sum|合计|总计|共|总记录数)[^\w]*(?:\d.*|records.*|rows.*)?"
    r"|# .*|end of report.*"
)

_NUMBER = re.compile(r"[-+]?[\d.,]*\d%?")
_VALUE = re.compile(r"(?i)[-+.]?\d|(?:nil|nan|/0)$")
_RECORD_COUNT = re.compile(r"(?i)(\d[\d,]*) ?(?:records|条)|(?:records|记录数)\W*(\d[\d,]*)")


def header_row(rows: list[list[str]]) -> int | None:
    """The first of the fullest rows that are mostly words. Titles are shorter."""
    filled = [len(row) - row.count("") for row in rows]
    numbers = [len(list(filter(_NUMBER.fullmatch, row))) for row in rows]
    words = list(map(operator.sub, filled, numbers))
    wordy = [i for i in range(len(rows)) if words[i] > 0.8 * filled[i]]
    return max(wordy, key=words.__getitem__, default=0 if any(filled) else None)


def stripped(text: pd.Series) -> pd.Series:
    text = text.str.strip()
    return text.mask(text == "")


def distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = cell or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} [{seen[name]}]")
    return names


@dataclass
class Tidier:
    """Takes one grid's rows, a stretch at a time and in order."""

    where: str
    above: list[list[str]]
    header: list[str]
    rows: int = 0
    promised: list[int] = field(default_factory=list)
    """The counts in footers such as "Total 120 Records"."""

    def tidy(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """The data rows under their headers, and notes on the others. Columns are numbered."""
        names = distinct(self.header)
        unnamed = [names[at] for at in frame if not self.header[at]]
        frame = frame.set_axis([names[at] for at in frame], axis=1)
        if spare := [name for name in unnamed if frame[name].isna().all()]:
            frame = frame.drop(columns=spare)
        first, clutter = frame.iloc[:, 0], {}
        if first.hasnans:
            unled = frame[first.isna()]
            clutter = dict.fromkeys(unled.index[unled.isna().all(axis=1)], "")
        if pd.api.types.is_string_dtype(first):
            words = pd.Series(first.unique(), dtype="str")
            if len(closing := words.array[words.str.fullmatch(FOOTER.pattern)]):
                footers = first[first.isin(closing)]
                counts = filter(None, map(_RECORD_COUNT.search, footers))
                self.promised += [int((one[1] or one[2]).replace(",", "")) for one in counts]
                clutter |= dict.fromkeys(footers.index, "is a footer")
            repeats = first.index[first.array == next(filter(None, self.header))]
            clutter |= dict.fromkeys(repeats, "repeats the header")
        if not self.rows:
            clutter |= {
                i + 1: "is above the header" for i, row in enumerate(self.above) if any(row)
            }
            if all(map(_NUMBER.fullmatch, filter(None, self.header))):
                clutter[len(self.above) + 1] = (
                    "is taken for the header, though it holds only numbers"
                )
            top = frame.drop(index=clutter, errors="ignore") if clutter else frame
            if _starts_with_units(top[:2]):
                clutter[top.index[0]] = "holds units"

        frame = frame.drop(index=clutter, errors="ignore") if clutter else frame
        self.rows += len(frame)
        return frame, tuple(f"line {line} {why}" for line, why in sorted(clutter.items()) if why)

    def finish(self) -> None:
        if self.promised and sum(self.promised) != self.rows:
            sign = f"its footer counts {sum(self.promised):,} records, but it has {self.rows:,}"
            raise damaged(self.where, sign)


def _starts_with_units(top: pd.DataFrame) -> bool:
    """A row of units or counter ids has no number, date or NIL, and words over a row's numbers."""
    if len(top) < 2:
        return False
    first, second = (
        [normalize("NFKC", str(cell)) for cell in row] for row in top.to_numpy(object, na_value="")
    )
    values = [sum(bool(_VALUE.match(cell)) for cell in row) for row in (first, second)]
    labelled = any(a and _NUMBER.fullmatch(b) for a, b in zip(first, second, strict=True))
    return labelled and not values[0] and values[1] > max(1, top.shape[1] / 2)
