"""A track's drift reports, as the front page shows them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ranflow.pipeline.files import read_json
from ranflow.pipeline.findings import said
from ranflow.report.sections import Answer, Link, Listing

Report = Mapping[str, Any]
MOST_FINDINGS = 3


def read_reports(folder: Path) -> list[Report]:
    """Oldest first."""
    return [read_json(path) for path in sorted(folder.glob("*.json"))]


def latest_reports(reports: Sequence[Report]) -> dict[str, Report]:
    """By what comes before the last dot of a period's name: a link, or nothing."""
    return {report["period"].rpartition(".")[0]: report for report in reports}


def verdict_of(report: Report) -> str:
    return (
        "Alert"
        if report["alert"]
        else report["note"] or ("Ongoing" if report["findings"] else "Quiet")
    )


def drift_answer(reports: Sequence[Report]) -> Answer:
    question, latest = "Has anything drifted?", latest_reports(reports)
    if not latest:
        return Answer(question, "No period after the training window yet")
    found = [(name, finding) for name, report in latest.items() for finding in report["findings"]]
    found.sort(key=lambda pair: pair[1]["ongoing"])
    details = [
        f"{name}: {said(finding)}".removeprefix(": ") for name, finding in found[:MOST_FINDINGS]
    ]
    if any(report["alert"] for report in latest.values()):
        return Answer(question, f"Yes: {found[0][1]['kind']}", "bad", details)
    if note := next((report["note"] for report in latest.values() if report["note"]), ""):
        return Answer(question, f"No alert: {note}", "warn", details)
    return (
        Answer(question, "Nothing new", "warn", details)
        if found
        else Answer(question, "No", "good")
    )


def drift_listing(track: str, reports: Sequence[Report]) -> Listing:
    rows: list[list[str | Link]] = [
        [
            Link(report["period"], f"{track}/drift/{report['period']}.html"),
            verdict_of(report),
            "; ".join(
                f"{one['column']}: {one['kind']}" for one in report["findings"][:MOST_FINDINGS]
            ),
        ]
        for report in reversed(reports)
    ]
    return Listing("Drift reports", ["Period", "Verdict", "Findings"], rows)
