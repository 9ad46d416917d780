"""A track's drift folder: for each period, ranflow's verdict as JSON and Evidently's page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from ranflow.pipeline.cache import Members
from ranflow.pipeline.drift import Reference, Watched
from ranflow.pipeline.files import json_bytes, keep_folder, write_bytes
from ranflow.pipeline.stage import Stage
from ranflow.report.drift_page import drift_page, shared_files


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
    @cache
    def reference() -> Reference:
        return Reference(training.load(), watched, stage.shared.drift.false_alarm_rate)

    def report(period: str, current: Rows) -> Members:
        rows = current.load()
        verdict = reference().judge(rows)
        verdict = replace(verdict, note=verdict.note or current.note)
        summary = {"period": period, "simulated": simulated, **verdict.to_json()}
        page = drift_page(summary, reference().rows, rows, verdict.severities)
        return {"json": json_bytes(summary), "html": page.encode()}

    shared = (training.digest, watched, stage.shared.drift, simulated)
    entries = {
        period: stage.cache.entry(
            (period, rows.digest, rows.note, shared), partial(report, period, rows)
        )
        for period, rows in periods.items()
    }
    stage.build(entries.values(), "drew")
    keep_folder(folder)
    for period, entry in entries.items():
        for kind in ("json", "html"):
            write_bytes(folder / f"{period}.{kind}", entry.read(kind))
    if entries:
        for name, data in shared_files().items():
            write_bytes(folder / name, data)
        latest = entries[max(entries)].json("json")
        said = [finding["message"] for finding in latest["findings"][:3]] or ["no drift"]
        prefix = "ALERT in" if latest["alert"] else "no alert in"
        stage.say(f"{prefix} {latest['period']}: {latest['note'] or '; '.join(said)}")
