"""Which data is late. A drive test or a sounding that came once is never expected again."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Any

from ranflow.pipeline.files import read_json
from ranflow.pipeline.periods import length_of, period_of, periods_between, shifted
from ranflow.workspace.tracks import TRACKS

Arrivals = dict[str, dict[str, Any]]
"""For each track or link, how far its data has `reached`, and the `days` on which it last grew."""

# Data that fills this many periods, with few holes, is a feed and not a campaign.
FEED_PERIODS, FEED_SHARE = 8, 0.75
LEAST_ARRIVALS, KEPT_ARRIVALS = 3, 5
# Whatever has missed this many of its turns has ended.
MOST_MISSED = 4


def with_arrivals(root: Path, before: Arrivals, today: date) -> Arrivals:
    now = {}
    for name, reached in _reached(root):
        known = before.get(name, {"reached": reached, "days": [str(today)]})
        days = {*known["days"], str(today)} if reached > known["reached"] else known["days"]
        now[name] = {"reached": reached, "days": sorted(days)[-KEPT_ARRIVALS:]}
    return now


def late(root: Path, arrivals: Arrivals, today: date) -> Iterator[str]:
    feeds = {
        track: periods
        for track, index in _indexes(root).items()
        if (periods := _periods(index)) and (TRACKS[track].expects_drops or _is_feed(periods))
    }
    for track, periods in feeds.items():
        # By the time that a scheduled run starts, the last whole period should be there.
        due = shifted(period_of(today, length_of(latest := max(periods))), -1)
        if due not in periods:
            yield f"{track}: the drop for {due} has not arrived. The latest period is {latest}."
        elif reason := periods[due].get("provisional"):
            yield f"{track}: the drop for {due} is incomplete: {reason}."
    for name, about in arrivals.items():
        days = [date.fromisoformat(day) for day in about["days"]]
        if name not in feeds and len(days) >= LEAST_ARRIVALS:
            usual = max((later - earlier).days for earlier, later in pairwise(days))
            if usual <= (today - days[-1]).days <= MOST_MISSED * usual:
                yield f"{name}: nothing new has arrived since {days[-1]}, though it is due."


def _indexes(root: Path) -> dict[str, Any]:
    paths = {track: root / "data/validated" / track / "index.json" for track in TRACKS}
    return {track: read_json(path) for track, path in paths.items() if path.exists()}


def _periods(index: Mapping[str, Any]) -> dict[str, Any]:
    """Without the rows that have no time."""
    return {name: one for name, one in index.get("periods", {}).items() if name[0].isdigit()}


def _is_feed(periods: Mapping[str, Any]) -> bool:
    latest = sorted(periods)[-FEED_PERIODS:]
    span = periods_between(latest[0], latest[-1]) + 1
    return len(latest) == FEED_PERIODS and len(latest) >= FEED_SHARE * span


def _reached(root: Path) -> Iterator[tuple[str, str | int]]:
    """A track's latest period. Or each link's snapshots, and the links, if new files bring them."""
    for track, index in _indexes(root).items():
        if periods := _periods(index):
            yield track, max(periods)
        elif links := index.get("links"):
            yield track, len(links)
            yield from ((f"{track}, {link}", one["snapshots"]) for link, one in links.items())
