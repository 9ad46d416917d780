"""What a drift report can find, what to do about each, and which findings are old news."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

DATA_BROKEN = "data missing or broken"
UNIT_CHANGED = "unit or definition changed"
CELLS_CHANGED = "cells or memberships changed"
NETWORK_WORSE = "network worse"
MODEL_STALE = "model stale"
NETWORK_BETTER = "network better"
SHIFTED = "shifted"

# In order of rank: each of the first three can cause those below it.
ADVICE = {
    DATA_BROKEN: "Check the export and deliver it again. Do not act on these results until then.",
    UNIT_CHANGED: "Check the counter's unit or definition. Convert it, or reset the reference.",
    CELLS_CHANGED: "Check that the change was planned, and that the cell table has it.",
    NETWORK_WORSE: "Look into the places named, starting with their causes.",
    MODEL_STALE: "Try a challenger with `ranflow retrain`.",
    NETWORK_BETTER: "Nothing, if it was planned.",
    SHIFTED: "Watch the model's error, which says whether it matters.",
}
UNTRUSTWORTHY = {DATA_BROKEN, UNIT_CHANGED}
NOT_JUDGED = "not judged"
"""Starts the note of a period that could not be."""
# A finding near its limit comes and goes, and is not new each time.
REMEMBERED_PERIODS = 3
# One that has grown by this factor is.
GROWTH = 4
MOST_NAMED = 10
SILENT_CELLS = "silent cells"


@dataclass(frozen=True)
class Finding:
    kind: str
    column: str
    severity: float
    """The change as a multiple of the largest that would pass. Above 1 it is a finding."""
    message: str
    where: tuple[str, ...] = ()
    """The worst few units, if it is not the whole network's."""
    sizes: tuple[float, ...] = ()
    """If those units differ in it, how far out each is, as a multiple of the least that counts."""


def ranked(findings: Sequence[Finding]) -> list[Finding]:
    """A model is not stale for doing badly on broken data, and a dead cell explains its KPIs."""
    found = [one for one in findings if one.severity > 1]
    if any(one.kind in UNTRUSTWORTHY for one in found):
        found = [one for one in found if one.kind != MODEL_STALE]
    order = list(ADVICE)
    return sorted(
        found, key=lambda one: (order.index(one.kind), one.column != SILENT_CELLS, -one.severity)
    )


def with_history(verdicts: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Each period's report from its `findings` and `note`, given in order. Only news alerts."""
    reports: dict[str, dict[str, Any]] = {}
    for period, verdict in verdicts.items():
        told = [one for one in reports.values() if not one["note"]][-REMEMBERED_PERIODS:]
        earlier = [finding for report in told for finding in report["findings"]]
        findings = []
        for finding in verdict["findings"]:
            alike = [one for one in earlier if _about(one) == _about(finding)]
            repeated = [] if _has_grown(finding, alike) else alike
            since = min(
                (old["since"] for old in repeated if _repeats(finding, old)), default=period
            )
            about = {"since": since, "ongoing": since != period, "advice": ADVICE[finding["kind"]]}
            findings.append(finding | about)
        findings.sort(key=lambda finding: finding["ongoing"])
        alert = not verdict["note"] and any(not finding["ongoing"] for finding in findings)
        reports[period] = {
            "period": period,
            "alert": alert,
            "findings": findings,
            "note": verdict["note"],
        }
    return reports


def said(finding: Mapping[str, Any]) -> str:
    """A reported finding in one phrase."""
    where = f" ({', '.join(finding['where'][:3])})" if finding["where"] else ""
    since = f", ongoing since {finding['since']}" if finding["ongoing"] else ""
    return f"{finding['message']}{where}{since}"


def _about(finding: Mapping[str, Any]) -> tuple[str, str, bool]:
    return finding["kind"], finding["column"], bool(finding["where"])


def _repeats(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    return not new["where"] or new["where"][0] in old["where"]


def _has_grown(new: Mapping[str, Any], alike: Sequence[Mapping[str, Any]]) -> bool:
    """So that an old fault does not hide a new one, in the same unit or in another."""
    if not new["sizes"]:
        return all(new["severity"] > GROWTH * old["severity"] for old in alike)

    def was(unit: str, old: Mapping[str, Any]) -> float:
        unnamed = old["sizes"][-1] if len(old["sizes"]) == MOST_NAMED else 1
        return float(dict(zip(old["where"], old["sizes"], strict=False)).get(unit, unnamed))

    return any(
        all(size > GROWTH * was(unit, old) for old in alike)
        for unit, size in zip(new["where"], new["sizes"], strict=True)
    )
