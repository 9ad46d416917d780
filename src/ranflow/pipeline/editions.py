"""Tables that are exported again and again, each time under a name with the date in it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path

_DATE = re.compile(r"(?<!\d)(20\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")


def in_force(files: Iterable[Path], day: date = date.max) -> list[Path]:
    """Of files whose paths differ only in the date, the latest by that day or else the first."""
    series = defaultdict(list)
    for path in files:
        name, since = _edition(path)
        series[name].append((since, path))
    return sorted(
        max((one for one in editions if one[0] <= day), default=min(editions))[1]
        for editions in series.values()
    )


def _edition(path: Path) -> tuple[str, date]:
    text = path.as_posix()
    for found in reversed(list(_DATE.finditer(text))):
        with suppress(ValueError):  # a serial number that only looks like a date
            return text.replace(found[0], "\0"), date(*map(int, found.group(1, 3, 4)))
    return text, date.min
