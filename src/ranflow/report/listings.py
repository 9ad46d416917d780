"""Links and tables, as a page shows them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path

import pandas as pd

MOST_ROWS = 200


@dataclass(frozen=True)
class Link:
    text: str
    path: Path
    """From the workspace's root."""
    fragment: str = ""


@dataclass(frozen=True)
class Cell:
    shown: str | Link
    number: float | None = None
    """Unrounded, for sorting and for the export."""


@dataclass(frozen=True)
class Listing:
    """`table` has the headers as its columns, and holds numbers, text and links."""

    title: str
    table: pd.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    caption: str = ""
    source: Path | None = None
    """A file that has every row."""

    @property
    def empty(self) -> bool:
        return bool(self.table.empty)

    @property
    def note(self) -> str:
        cut = f"The first {MOST_ROWS} of {len(self.table):,}." * (len(self.table) > MOST_ROWS)
        return f"{self.caption} {cut}".strip()

    def rows(self) -> Iterator[list[Cell]]:
        specs = [self.formats.get(header) for header in self.table]
        for row in self.table.head(MOST_ROWS).itertuples(index=False):
            yield list(map(_cell, row, specs))


def headed(table: pd.DataFrame, headers: Mapping[str, str]) -> pd.DataFrame:
    """Those of the named columns that it has, under their headers."""
    return table.filter(list(headers)).rename(columns=headers)


def read_output(
    path: Path, text: Collection[str] = (), most_rows: int | None = None
) -> pd.DataFrame:
    """A stage's CSV file, or no rows if it has none. `text` names the columns of users' text."""
    try:
        table = pd.read_csv(
            path,
            dtype=dict.fromkeys(text, "str"),
            keep_default_na=False,
            na_values=[""],
            nrows=most_rows,
        )
    except (FileNotFoundError, pd.errors.EmptyDataError):
        return pd.DataFrame()
    for name in table.columns.intersection(list(text)):
        # The apostrophe that keeps a spreadsheet from running the text is no part of it.
        table[name] = table[name].str.replace(r"^'([-+=@\t\r])", r"\1", regex=True)
    return table


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def _cell(value: object, spec: str | None) -> Cell:
    if isinstance(value, Link):
        return Cell(value)
    if pd.isna(value):
        return Cell("")
    if isinstance(value, Real):
        usual = "," if isinstance(value, Integral) else ".4g"
        return Cell(format(value, spec or usual), float(value))
    return Cell(str(value))
