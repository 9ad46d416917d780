"""What a track gives the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from ranflow.report.charts import Chart
from ranflow.report.listings import Link, Listing

Tone = Literal["bad", "warn", "good", "plain"]
"""Gravest first. `plain` is for what cannot be judged."""
Line = str | Link | tuple["Line", ...]


@dataclass(frozen=True)
class Answer:
    text: str
    tone: Tone = "plain"
    details: Sequence[Line] = ()
    """The first few show on the front page."""


@dataclass(frozen=True)
class Answers:
    arrival: Answer
    worse: Answer
    todo: Answer
    trust: Answer


NOTHING_TO_DO = Answer("Nothing", "good")
QUESTIONS = {
    "arrival": "Did the data arrive whole?",
    "worse": "What got worse?",
    "todo": "What should I do?",
    "trust": "Can I trust the models?",
}


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Listing | Chart]

    @property
    def shown(self) -> list[Listing | Chart]:
        return [block for block in self.blocks if not block.empty]


@dataclass(frozen=True)
class TrackReport:
    """The report stage adds what the track's drift reports and data checks found."""

    simulated: bool
    answers: Answers
    sections: Sequence[Section]
    """Of the track's page."""
    period: str = ""
    """The latest, if its data has periods."""
    highlights: Sequence[Section] = ()
    """For the front page."""
    home: Link | None = None
    """The page that its name leads to, if not that of `sections`."""
    pages: Sequence[Link] = ()
    downloads: Sequence[Path] = ()


def gravest(*answers: Answer) -> Answer:
    """The first of the gravest, with what the others say, but for good news, among its details."""
    first, *others = sorted(answers, key=lambda answer: get_args(Tone).index(answer.tone))
    warnings: list[Line] = []
    rest = list(first.details[1:])
    for other in others:
        details = list(other.details)
        if other.text and other.tone != "good":
            warnings.append((other.text, ". ", details.pop(0)) if details else other.text)
        rest += details
    return Answer(first.text, first.tone, [*first.details[:1], *warnings, *rest])


def against_baseline(
    error: float, baseline_error: float, details: Sequence[Line], model: str = "It"
) -> Answer:
    if error < baseline_error:
        return Answer(f"{model} beats the baseline so far", "good", details)
    return Answer(f"{model} does not beat the baseline", "bad", details)
