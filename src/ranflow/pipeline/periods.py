"""Days and ISO weeks, named `2026-03-02` and `2026-W10`, so that names sort by time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from ranflow.pipeline.params import Event, Window

Length = Literal["week", "day"]
DAYS: dict[Length, int] = {"week": 7, "day": 1}
WINDOW_PERIODS: dict[Length, int] = {"week": 12, "day": 20}


def period_of(day: date, length: Length) -> str:
    return f"{day:%G-W%V}" if length == "week" else f"{day:%Y-%m-%d}"


def period_file(folder: Path, period: str) -> Path:
    return folder / f"{period}.parquet"


def length_of(period: str) -> Length:
    return "week" if "W" in period else "day"


def first_day(period: str) -> date:
    return date.fromisoformat(period)


def last_day(period: str) -> date:
    return first_day(period) + timedelta(DAYS[length_of(period)] - 1)


def shifted(period: str, by: int) -> str:
    length = length_of(period)
    return period_of(first_day(period) + timedelta(by * DAYS[length]), length)


def event_in(period: str, calendar: Iterable[Event]) -> str:
    """The name of a calendar event that touches the period, or nothing."""
    for event in calendar:
        if event.start <= last_day(period) and first_day(period) <= (event.end or event.start):
            return event.name
    return ""


@dataclass(frozen=True)
class Chosen:
    periods: list[str]
    missing: str
    """What the window still waits for. Empty once it is full."""


def choose(window: Window, usable: Sequence[str], length: Length) -> Chosen:
    """The window's periods among the sorted `usable` ones. Each must lie wholly inside it."""
    later = [period for period in usable if first_day(period) >= (window.start or date.min)]
    if window.end:
        inside = [period for period in later if last_day(period) <= window.end]
        if not inside:
            return Chosen([], f"has no complete {length} between its dates")
        closed = last_day(shifted(later[-1], 1)) > window.end
        return Chosen(inside, "" if closed else f"needs data up to {window.end}")
    wanted = window.periods or WINDOW_PERIODS[length]
    short = f"has {len(later)} of the {wanted} complete {length}s that it needs"
    return Chosen(later[:wanted], short if len(later) < wanted else "")


def spans(periods: Iterable[str]) -> str:
    """`2026-W01 to 2026-W12, 2026-W14`."""
    runs: list[list[str]] = []
    for period in sorted(periods):
        if runs and shifted(runs[-1][-1], 1) == period:
            runs[-1].append(period)
        else:
            runs.append([period])
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)


def changes(before: Mapping[str, object], now: Mapping[str, object]) -> str:
    """In words, how the periods and their digests differ."""
    kinds = {
        "added": now.keys() - before.keys(),
        "changed": {
            period for period in now.keys() & before.keys() if now[period] != before[period]
        },
        "removed": before.keys() - now.keys(),
    }
    said = [f"{kind} {spans(periods)}" for kind, periods in kinds.items() if periods]
    return "; ".join(said) or "no period added, changed or removed"


def periods_between(earlier: str, later: str) -> int:
    return (first_day(later) - first_day(earlier)).days // DAYS[length_of(later)]
