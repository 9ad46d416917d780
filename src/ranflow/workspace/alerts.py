"""What a scheduled run should tell people, read from an up-to-date workspace."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ranflow.pipeline.drift_summary import MOST_FINDINGS, Report, latest_reports, read_reports
from ranflow.pipeline.files import read_json, write_json
from ranflow.pipeline.findings import MODEL_STALE, said
from ranflow.pipeline.periods import length_of, period_of, shifted
from ranflow.workspace.tracks import TRACKS

TOLD = Path(".ranflow/told.json")


@dataclass(frozen=True)
class News:
    alerts: list[str]
    pages: list[Path]
    """The latest drift page of each track, or of each of its links."""
    stale_tracks: list[str]
    known: list[str]
    """The alerts of every report, old or new."""


def news(root: Path, today: date) -> News:
    """A finding is news until `mark_told`. A late drop is news until it comes."""
    told = set(read_json(root / TOLD)) if (root / TOLD).exists() else None
    alerts, pages, stale = [], [], []
    known: list[str] = []
    for track, about in TRACKS.items():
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
        if about.retrains and MODEL_STALE in kinds:
            stale.append(track)
        for report in reports:
            known += (lines := _lines(track, report))
            if told is not None or report in latest:  # a first run spares people all of history
                alerts += [line for line in lines if line not in (told or ())]
        alerts += _late(root, track, today)
    return News(alerts, pages, stale, known)


def mark_told(root: Path, news: News) -> None:
    write_json(root / TOLD, news.known)


def _lines(track: str, report: Report) -> list[str]:
    new = [one for one in report["findings"] if report["alert"] and not one["ongoing"]]
    label = f"{track}, {report['period']}{' (simulated)' * report['simulated']}"
    return [f"{label}: {one['kind']}. {said(one)}. {one['advice']}" for one in new[:MOST_FINDINGS]]


def _late(root: Path, track: str, today: date) -> list[str]:
    """By the time that a scheduled run starts, the last whole period should be there."""
    path = root / "data/validated" / track / "index.json"
    periods = (
        read_json(path).get("periods") if TRACKS[track].expects_drops and path.exists() else None
    )
    if not periods:
        return []
    due = shifted(period_of(today, length_of(max(periods))), -1)
    if due not in periods:
        return [
            f"{track}: the drop for {due} has not arrived. The latest period is {max(periods)}."
        ]
    reason = periods[due].get("provisional")
    return [f"{track}: the drop for {due} is incomplete: {reason}."] if reason else []
