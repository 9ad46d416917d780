"""What every file format is read into."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from ranflow.readers.sources import location

T = TypeVar("T")
MAX_COLUMNS = 16_384


@dataclass(frozen=True)
class WholeFile:
    """What the tables of one file share."""

    read_again: Callable[[], Iterator["Table"]] = lambda: iter(())
    settled: dict[str, Any] = field(default_factory=dict)
    wanted: dict[str, set[str]] = field(default_factory=dict)
    """By sheet, once it is known. A reader may leave out the other columns of numbers."""


@dataclass(frozen=True)
class Table:
    """A sheet, or a stretch of a long file, under its own headers and indexed by line.

    Columns that the format types keep their type. The rest is stripped text, with blanks missing.
    """

    path: Path
    frame: pd.DataFrame
    sheet: str = ""
    """Or the member of a zip file."""
    separator: str = ""
    notes: tuple[str, ...] = ()
    """What was passed over."""
    private: tuple[str, ...] = ()
    """Headers that were dropped with subscriber identifiers under them."""
    may_be_empty: bool = False
    file: WholeFile = field(default_factory=WholeFile)

    def where(self, line: int | None = None) -> str:
        return location(self.path, self.sheet, line)

    def settle(self, question: str, judge: Callable[["Table"], T | None]) -> T | None:
        """What this table shows of a convention, or else the first of the file's that shows it."""
        settled = self.file.settled
        if (answer := judge(self)) is not None:
            settled[question] = answer
        elif question not in settled:
            answers = map(judge, self.file.read_again())
            settled[question] = next((one for one in answers if one is not None), None)
        return settled[question]


def text_headers(frame: pd.DataFrame) -> list[str]:
    return [header for header, kind in frame.dtypes.items() if isinstance(kind, pd.StringDtype)]
