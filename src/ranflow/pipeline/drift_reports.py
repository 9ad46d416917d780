"""A track's drift folder: for each period, ranflow's verdict as JSON and Evidently's page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.pipeline.cache import Members
from ranflow.pipeline.drift import Reference, Watched
from ranflow.pipeline.files import json_bytes, keep_folder, write_bytes, write_json
from ranflow.pipeline.findings import said, with_history
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once
from ranflow.report.drift_page import drift_page


@dataclass(frozen=True)
class Rows:
    """Rows that are loaded only if a report needs them."""

    digest: str
    load: Callable[[], pd.DataFrame]
    note: str = ""
    """Why this period is not to raise an alert, such as a holiday."""


def write_drift_reports(
    stage: Stage,
    folder: Path,
    training: Rows,
    periods: Mapping[str, Rows],
    watched: Sequence[Watched],
    *,
    simulated: bool,
) -> None:
    @Once
    def reference() -> Reference:
        return Reference(training.load(), watched, stage.shared.drift.false_alarm_rate)

    def judge(current: Rows) -> Members:
        verdict = reference().judge(current.load())
        return {"json": json_bytes(replace(verdict, note=verdict.note or current.note).to_json())}

    def draw(period: str) -> Members:
        severities = verdicts[period]["severities"]
        rows = reference().rows, periods[period].load()
        page = drift_page(reports[period], *rows, severities, folder / f"{period}.html")
        return {"html": page.encode()}

    shared = (training.digest, watched, stage.shared.drift)
    judged = {
        period: stage.cache.entry((rows.digest, rows.note, shared), partial(judge, rows))
        for period, rows in periods.items()
    }
    verdicts = {period: entry.json("json") for period, entry in judged.items()}
    reports: dict[str, dict[str, Any]] = {
        period: report | {"simulated": simulated}
        for period, report in with_history(verdicts).items()
    }
    pages = {
        period: stage.cache.entry((judged[period].key, report), partial(draw, period))
        for period, report in reports.items()
    }
    stage.build(pages.values(), "drew")
    keep_folder(folder)
    for period, page in pages.items():
        write_json(folder / f"{period}.json", reports[period])
        write_bytes(folder / f"{period}.html", page.read("html"))
    if reports:
        latest = reports[max(reports)]
        findings = "; ".join(map(said, latest["findings"][:2])) or "no drift"
        prefix = "ALERT in" if latest["alert"] else "no new alert in"
        stage.say(f"{prefix} {latest['period']}: {latest['note'] or findings}")
