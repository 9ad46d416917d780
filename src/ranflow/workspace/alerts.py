"""What a scheduled run should tell people, read from an up-to-date workspace."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ranflow.pipeline.drift_summary import MOST_FINDINGS, Report, latest_reports, read_reports
from ranflow.pipeline.files import read_json, write_json
from ranflow.pipeline.findings import MODEL_STALE, said
from ranflow.workspace.arrivals import Arrivals, late, with_arrivals
from ranflow.workspace.tracks import TRACKS, with_challengers

TOLD = Path(".ranflow/told.json")


@dataclass(frozen=True)
class News:
    alerts: list[str]
    pages: list[Path]
    """The latest drift page of each track, or of each of its links."""
    stale_tracks: list[str]
    known: list[str]
    """The alerts of every report, old or new."""
    arrivals: Arrivals


def news(root: Path, today: date) -> News:
    """A finding is news until `mark_told`. A late drop is news until it comes."""
    before = read_json(root / TOLD) if (root / TOLD).exists() else {}
    told = set(before.get("alerts", []))
    alerts, pages, stale = [], [], []
    known: list[str] = []
    for track in TRACKS:
        folder = root / "reports" / track / "drift"
        reports = read_reports(folder)
        latest = list(latest_reports(reports).values())
        pages += [folder / f"{report['period']}.html" for report in latest]
        kinds = {
            finding["kind"]
            for report in latest
            if not report["note"]
            for finding in report["findings"]
        }
        if MODEL_STALE in kinds and track in with_challengers():
            stale.append(track)
        for report in reports:
            known += (lines := _lines(track, report))
            if before or report in latest:  # a first run spares people all of history
                alerts += [line for line in lines if line not in told]
    arrivals = with_arrivals(root, before.get("arrivals", {}), today)
    return News([*alerts, *late(root, arrivals, today)], pages, stale, known, arrivals)


def mark_told(root: Path, news: News) -> None:
    write_json(root / TOLD, {"format": 1, "alerts": news.known, "arrivals": news.arrivals})


def _lines(track: str, report: Report) -> list[str]:
    new = [one for one in report["findings"] if report["alert"] and not one["ongoing"]]
    label = f"{track}, {report['period']}{' (simulated)' * report['simulated']}"
    return [f"{label}: {one['kind']}. {said(one)}. {one['advice']}" for one in new[:MOST_FINDINGS]]
