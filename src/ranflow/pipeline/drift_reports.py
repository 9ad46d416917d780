"""A track's drift folder: for each period, ranflow's verdict as JSON and Evidently's page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.drift import MEMBERS, Reference, Watched
from ranflow.pipeline.files import json_bytes, keep_folder, write_bytes, write_json
from ranflow.pipeline.findings import Finding, said, with_history
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once
from ranflow.report.drift_page import DRAWN_ROWS, drift_page

MOST_SAID = 5


@dataclass(frozen=True)
class Rows:
    """Rows that are loaded only if a report needs them."""

    digest: str
    load: Callable[[], pd.DataFrame]
    event: str = ""
    """The calendar's, such as a holiday, in which nothing raises an alert."""
    known: Sequence[Finding] = ()
    """What the track has found in it by other means."""


@dataclass(frozen=True)
class History:
    """The training periods of a track, or of one of its links, and the periods after them."""

    training: Rows
    periods: Mapping[str, Rows]
    watched: Sequence[Watched]


def write_drift_reports(
    stage: Stage,
    folder: Path,
    training: Rows,
    periods: Mapping[str, Rows],
    watched: Sequence[Watched],
    *,
    simulated: bool,
) -> None:
    if not periods:
        stage.say("no report yet: the first is for the period after the training window")
    write_histories(stage, folder, [History(training, periods, watched)], simulated=simulated)


def write_histories(
    stage: Stage, folder: Path, histories: Sequence[History], *, simulated: bool
) -> None:
    """A new period reads its own rows and a digest of the training rows, and nothing else."""
    histories = [history for history in histories if history.periods]
    references = [_reference(stage, history) for history in histories]
    stage.build(references, "summed up training window")
    judged = [_verdicts(stage, *pair) for pair in zip(histories, references, strict=True)]
    stage.build([one for verdicts in judged for one in verdicts.values()], "judged")

    reports: dict[str, dict[str, Any]] = {}
    pages = {}
    for history, reference, verdicts in zip(histories, references, judged, strict=True):
        found = {period: entry.json("json") for period, entry in verdicts.items()}
        sample = Once(partial(_sample, reference))
        for period, report in with_history(found).items():
            reports[period] = report | {"simulated": simulated}
            rows, severities = history.periods[period], found[period]["severities"]
            draw = partial(
                _drawn, reports[period], sample, rows, severities, folder / f"{period}.html"
            )
            pages[period] = stage.cache.entry((verdicts[period].key, reports[period]), draw)
    stage.build(pages.values(), "drew")

    keep_folder(folder)
    for period, page in pages.items():
        write_json(folder / f"{period}.json", reports[period])
        write_bytes(folder / f"{period}.html", page.read("html"))
    latest = [reports[max(history.periods)] for history in histories]
    for report in sorted(latest, key=lambda one: not one["alert"])[:MOST_SAID]:
        findings = "; ".join(map(said, report["findings"][:2])) or "no drift"
        prefix = "ALERT in" if report["alert"] else "no new alert in"
        stage.say(f"{prefix} {report['period']}: {report['note'] or findings}")


def _reference(stage: Stage, history: History) -> Entry:
    load, watched = history.training.load, history.watched
    rate = stage.shared.drift.false_alarm_rate

    def build() -> Members:
        rows = load()
        sample = rows[[one.column for one in watched]][:: 1 + len(rows) // DRAWN_ROWS]
        return Reference.of(rows, watched, rate).to_members() | {"sample": parquet_bytes(sample)}

    return stage.cache.entry((history.training.digest, watched, rate), build)


def _verdicts(stage: Stage, history: History, stored: Entry) -> dict[str, Entry]:
    reference = Once(lambda: Reference.from_members(*stored.read_all(MEMBERS)))

    def judge(rows: Rows) -> Members:
        verdict = reference().judge(rows.load(), rows.known)
        note = verdict.note or (rows.event and f"the calendar has {rows.event}")
        return {"json": json_bytes(replace(verdict, note=note).to_json())}

    return {
        period: stage.cache.entry(
            (rows.digest, rows.event, rows.known, stored.key), partial(judge, rows)
        )
        for period, rows in history.periods.items()
    }


def _sample(reference: Entry) -> pd.DataFrame:
    return read_frame(reference.read("sample"))


def _drawn(
    report: Mapping[str, Any],
    sample: Callable[[], pd.DataFrame],
    rows: Rows,
    severities: Mapping[str, float],
    path: Path,
) -> Members:
    return {"html": drift_page(report, sample(), rows.load(), severities, path).encode()}
