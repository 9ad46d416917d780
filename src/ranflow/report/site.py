"""The front page, each track's pages, and the menu that joins them to other stages' pages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ranflow.report.assets import REPORTS
from ranflow.report.listings import Link
from ranflow.report.overview import verdicts
from ranflow.report.pages import INDEX, MENU, TEMPLATES, address, call_script, render, track_page
from ranflow.report.sections import QUESTIONS, Section, TrackReport

# The details of one question that fit on the first screen, which the tracks share out.
OPEN_LINES = 8


@dataclass(frozen=True)
class Page:
    link: Link
    sections: Sequence[Section]


@dataclass(frozen=True)
class TrackSite:
    name: str
    title: str
    report: TrackReport
    checks: Sequence[Section]
    drift: Sequence[Section]
    evidently: Path | None
    """The latest drift page."""

    @property
    def models(self) -> Link:
        return Link("Models", track_page(self.name))

    @property
    def monitoring(self) -> list[Page]:
        pages = {"-checks": ("Data checks", self.checks), "-drift": ("Drift", self.drift)}
        return [
            Page(Link(text, track_page(self.name, ending)), sections)
            for ending, (text, sections) in pages.items()
            if sections
        ]

    @property
    def shortcuts(self) -> list[Link]:
        """The tabs that every track has, which the front page shows too."""
        return [
            *filter(None, [self.report.home]),
            self.models,
            *(page.link for page in self.monitoring),
            *([Link("Evidently", self.evidently)] if self.evidently else []),
        ]

    @property
    def tabs(self) -> list[Link]:
        own = self.shortcuts.index(self.models) + 1
        return [*self.shortcuts[:own], *self.report.pages, *self.shortcuts[own:]]


def site_files(
    title: str, tracks: Sequence[TrackSite], absent: Mapping[str, str], due: date | None
) -> Iterator[tuple[Path, bytes]]:
    """`absent` says by title why a track has no data. From `due` on, the report is out of date."""
    front = render(
        TEMPLATES / "index.html",
        INDEX,
        title=title,
        tracks=tracks,
        absent=absent,
        due=due,
        questions=QUESTIONS,
        verdicts=verdicts({track.title: track.report.answers for track in tracks}),
        open_lines=OPEN_LINES // max(len(tracks), 1),
        sections=[section for track in tracks for section in track.report.highlights],
        simulated=[track.title for track in tracks if track.report.simulated],
    )
    yield INDEX, front.encode()
    menu = [*map(_menu_entry, tracks), *({"title": title, "tabs": []} for title in absent)]
    yield MENU, call_script("drawMenu", menu)
    for track in tracks:
        yield from _track_pages(track)


def _menu_entry(track: TrackSite) -> dict[str, object]:
    tabs = [{"text": tab.text, "href": address(tab.path)} for tab in track.tabs]
    return {"title": track.title, "folder": f"{address(REPORTS / track.name)}/", "tabs": tabs}


def _track_pages(track: TrackSite) -> Iterator[tuple[Path, bytes]]:
    def rendered(page: Page, **values: object) -> tuple[Path, bytes]:
        title = f"{track.title}: {page.link.text.lower()}"
        values |= {"title": title, "sections": page.sections, "simulated": track.report.simulated}
        return page.link.path, render(
            TEMPLATES / "sections.html", page.link.path, **values
        ).encode()

    report = track.report
    answers = {question: getattr(report.answers, key) for key, question in QUESTIONS.items()}
    yield rendered(Page(track.models, report.sections), answers=answers, downloads=report.downloads)
    for page in track.monitoring:
        yield rendered(page, answers={}, downloads=[])
