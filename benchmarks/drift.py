"""ranflow's drift alerts beside Evidently's default preset."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Result, peak_memory_gb, timed
from benchmarks.poi import SETS, features
from ranflow.pipeline.drift import UNIT, Reference, Watched
from ranflow.pipeline.findings import with_history
from ranflow.report.drift_page import drift_page
from tests.pipeline.networks import FAULTS, KPIS, Network

NETWORKS, DAYS = 10, 21
WIDE = [f"kpi_{number}" for number in range(20)]


def evidently_flags(reference: pd.DataFrame, rows: pd.DataFrame) -> float:
    """The share of columns that the default preset's tests fail. From half it calls it drift."""
    from evidently import Report
    from evidently.metrics import DriftedColumnsCount

    snapshot = Report([DriftedColumnsCount()]).run(rows[KPIS], reference[KPIS])
    return snapshot.dict()["metrics"][0]["value"]["share"]


def bench_alerts() -> Iterator[Result]:
    """Each network has three quiet weeks, then a day with each fault."""
    trials = []
    for seed in range(100, 100 + NETWORKS):
        network = Network(np.random.default_rng(seed))
        reference = network.reference()
        days = [("quiet", network.next_day(), None) for _ in range(DAYS)]
        days += [(name, plant(network.next_day()), kind) for name, (plant, kind) in FAULTS.items()]
        for name, rows, kind in days:
            found, flags = reference.judge(rows).findings, evidently_flags(reference.rows, rows)
            right = bool(found) and found[0].kind == kind
            trials.append((name, bool(found), right, flags > 0, flags >= 0.5))
    columns = ["alert", "right_kind", "evidently_any_column", "evidently_dataset"]
    table = pd.DataFrame(trials, columns=["day", *columns]).set_index("day")
    quiet, faulty = table.loc["quiet"].mean(), table.drop("quiet")
    by_fault = faulty.groupby("day").mean().round(3).to_dict("index")
    yield Result("Drift, quiet days passed", "95%", (1 - quiet["alert"]) / 0.95, 1, quiet.to_dict())
    yield Result("Drift, faults caught", "95%", faulty["alert"].mean() / 0.95, 1, by_fault)
    yield Result("Drift, faults given their kind", "90%", faulty["right_kind"].mean() / 0.9, 1)


def bench_real_histories() -> Iterator[Result]:
    """KPIs and scores only. Nobody has labelled these periods, so there is no target."""
    for name in SETS:
        params, periods, window = features(name)
        frames = {period: rows.rename(columns={"poi": UNIT}) for period, rows in periods.items()}
        watched = [Watched(one, better=kpi.better) for one, kpi in params.kpis.items()]
        watched.append(Watched("score", "summary", "high"))
        reference = Reference(pd.concat(frames[one] for one in window), watched, 0.02)
        later = {
            one: reference.judge(rows).to_json() for one, rows in frames.items() if one > window[-1]
        }
        reports = with_history(later).values()
        details = {
            "periods": len(reports),
            "alerts": sum(report["alert"] for report in reports),
            "with_findings": sum(bool(report["findings"]) for report in reports),
        }
        ratio = len(reports) / max(details["alerts"], 1)
        yield Result(
            f"Drift, periods an alert on {name}", "an alert each period", ratio, None, details
        )


def million_rows() -> tuple[pd.DataFrame, pd.DataFrame]:
    """A million training rows in ten periods, and a million now."""
    rng = np.random.default_rng(0)
    reference, rows = (pd.DataFrame(rng.normal(size=(10**6, 20)), columns=WIDE) for _ in range(2))
    return reference.assign(period=np.arange(10**6) % 10), rows


def whole_report(reference: pd.DataFrame, rows: pd.DataFrame) -> str:
    verdict = Reference(reference, list(map(Watched, WIDE)), 0.02).judge(rows)
    summary = with_history({"now": verdict.to_json()})["now"] | {"simulated": True}
    return drift_page(summary, reference, rows, verdict.severities)


def bench_report_speed() -> Iterator[Result]:
    from evidently import Report
    from evidently.presets import DataDriftPreset

    reference, rows = million_rows()
    ours, _ = timed(partial(whole_report, reference, rows), 1)
    preset = Report([DataDriftPreset()])
    theirs, _ = timed(lambda: preset.run(rows, reference[WIDE]).get_html_str(as_iframe=False), 1)
    peak = peak_memory_gb("from benchmarks.drift import *\nwhole_report(*million_rows())")
    details = {"seconds": ours, "peer_seconds": theirs, "gb": peak}
    yield Result("Drift report on a million rows", "Evidently's preset", theirs / ours, 10, details)
