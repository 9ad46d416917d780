"""What a track puts on the front page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "warn", "bad", "plain"]


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    tone: Tone = "plain"
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Link:
    text: str
    href: str


@dataclass(frozen=True)
class Listing:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str | Link]]
    caption: str = ""


@dataclass(frozen=True)
class TrackSection:
    title: str
    simulated: bool = False
    answers: Sequence[Answer] = ()
    listings: Sequence[Listing] = ()
    links: Sequence[Link] = ()
