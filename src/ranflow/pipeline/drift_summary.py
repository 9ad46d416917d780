"""A track's drift reports, as the report shows them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.pipeline.files import read_json
from ranflow.pipeline.findings import MODEL_STALE, NETWORK_BETTER, NOT_JUDGED, UNTRUSTWORTHY, said
from ranflow.report.listings import Link, Listing, counted
from ranflow.report.sections import Answer, Answers, Section, Tone, gravest

Report = Mapping[str, Any]
Finding = Mapping[str, Any]
MOST_FINDINGS = 3
NOT_COMPARED = Answer("Nothing to compare yet", details=["It needs data after the training window"])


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


def page_of(folder: Path, report: Report) -> Path:
    return folder / f"{report['period']}.html"


def latest_page(folder: Path, reports: Sequence[Report]) -> Path | None:
    """Of several links' latest, one with an alert if there is any."""
    latest = latest_reports(reports).values()
    return page_of(folder, max(latest, key=lambda report: report["alert"])) if latest else None


def with_drift(answers: Answers, folder: Path, reports: Sequence[Report]) -> Answers:
    """Puts each of the latest findings under the question that it answers."""
    if not (latest := latest_reports(reports)):
        return answers
    found = [
        finding | {"link": link, "page": page_of(folder, report), "note": report["note"]}
        for link, report in latest.items()
        for finding in report["findings"]
        if finding["kind"] != NETWORK_BETTER
    ]
    found.sort(key=lambda finding: (bool(finding["note"]), finding["ongoing"]))
    broken = [one for one in found if one["kind"] in UNTRUSTWORTHY]
    stale = [one for one in found if one["kind"] == MODEL_STALE]
    changed = [one for one in found if one["kind"] not in {*UNTRUSTWORTHY, MODEL_STALE}]

    notes: dict[str, Tone] = {
        report["note"]: "plain" if report["note"].startswith(NOT_JUDGED) else "warn"
        for report in latest.values()
        if report["note"]
    }
    drifted = [Answer(f"No drift alert: {note}", tone) for note, tone in notes.items()]
    drifted += _answer(changed)
    if not drifted:
        drifted = [
            Answer("Unknown, on such data", "warn") if broken else Answer("No drift", "good")
        ]
    own = [] if answers.worse is NOT_COMPARED else [answers.worse]
    return Answers(
        gravest(*_answer(broken), answers.arrival),
        gravest(*own, *drifted),
        gravest(*_advice(broken, "bad"), answers.todo, *_advice(stale), *_advice(changed)),
        gravest(answers.trust, *_answer(stale)),
    )


def drift_sections(folder: Path, reports: Sequence[Report]) -> list[Section]:
    rows = [
        {
            "Evidently page": Link(report["period"], page_of(folder, report)),
            "Verdict": verdict_of(report),
            "Findings": len(report["findings"]),
            "New": sum(not finding["ongoing"] for finding in report["findings"]),
            "Kinds": "; ".join(dict.fromkeys(one["kind"] for one in report["findings"])),
            "First finding": "".join(map(said, report["findings"][:1])),
        }
        for report in reversed(reports)
    ]
    caption = "Each is held against the training window. Only a new finding raises an alert."
    listing = Listing("Drift reports", pd.DataFrame(rows), caption=caption)
    alerts = sum(report["alert"] for report in reports)
    title = f"{counted(alerts, 'alert')} in {counted(len(reports), 'report')}"
    return [Section(title, [listing])] if reports else []


def _answer(found: Sequence[Finding]) -> list[Answer]:
    """For the first of these findings, if there is one."""
    if not found:
        return []
    first = found[0]
    # Broken data is as broken in its second period as in its first.
    pressing = not first["ongoing"] or first["kind"] in UNTRUSTWORTHY
    tone: Tone = "bad" if pressing and not first["note"] else "warn"
    more = Link(counted(len(found), "finding"), first["page"])
    detail = (f"{first['link']}: {said(first)}. ".removeprefix(": "), more)
    return [Answer(first["kind"].capitalize() + ", still" * first["ongoing"], tone, [detail])]


def _advice(found: Sequence[Finding], tone: Tone = "warn") -> list[Answer]:
    """For the first of these findings, unless it is excused. Only bad news is repeated."""
    return [
        Answer(first["advice"].removesuffix("."), tone)
        for first in found[:1]
        if not first["note"] and (tone == "bad" or not first["ongoing"])
    ]
