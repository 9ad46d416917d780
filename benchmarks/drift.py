"""ranflow's drift alerts beside Evidently's default preset."""

from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Result, peak_memory_gb, timed
from benchmarks.poi import SETS, features
from ranflow.pipeline.cache import PartitionCache
from ranflow.pipeline.drift import UNIT, Reference, Watched
from ranflow.pipeline.drift_reports import Rows, write_drift_reports
from ranflow.pipeline.findings import with_history
from ranflow.pipeline.params import SharedParams
from ranflow.pipeline.stage import Stage
from ranflow.poi.roll_call import LOOKS_BACK, RollCall
from ranflow.report.drift_page import drift_page
from tests.pipeline.networks import FAULTS, KPIS, WATCHED, Network

NETWORKS, DAYS = 10, 21
WIDE = [f"kpi_{number}" for number in range(20)]


def evidently_flags(reference: pd.DataFrame, rows: pd.DataFrame) -> float:
    """The share of columns that the default preset's tests fail. From half it calls it drift."""
    from evidently import Report
    from evidently.metrics import DriftedColumnsCount

    snapshot = Report([DriftedColumnsCount()]).run(rows[KPIS], reference[KPIS])
    return snapshot.dict()["metrics"][0]["value"]["share"]


def roll_of(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"cell": rows[UNIT], "active": True})


def bench_alerts() -> Iterator[Result]:
    """Each network has three quiet weeks, then a day with each fault."""
    trials = []
    for seed in range(100, 100 + NETWORKS):
        network = Network(np.random.default_rng(seed))
        training = network.training()
        reference = Reference.of(training, WATCHED, 0.02)
        before = [roll_of(rows) for _, rows in training.groupby("period")]
        roll_call = RollCall.of(before, 0.02)
        days = [("quiet", network.next_day(), None) for _ in range(DAYS)]
        days += [(name, plant(network.next_day()), kind) for name, (plant, kind) in FAULTS.items()]
        for name, rows, kind in days:
            called = list(roll_call.findings([*before[-LOOKS_BACK:], roll_of(rows)]))
            found, flags = reference.judge(rows, called).findings, evidently_flags(training, rows)
            right = bool(found) and found[0].kind == kind
            trials.append((name, bool(found), right, flags > 0, flags >= 0.5))
            before += [roll_of(rows)] * (name == "quiet")
    columns = ["alert", "right_kind", "evidently_any_column", "evidently_dataset"]
    table = pd.DataFrame(trials, columns=["day", *columns]).set_index("day")
    quiet, faulty = table.loc["quiet"].mean(), table.drop("quiet")
    by_fault = faulty.groupby("day").mean().round(3).to_dict("index")
    yield Result("Drift, quiet days passed", "95%", (1 - quiet["alert"]) / 0.95, 1, quiet.to_dict())
    yield Result("Drift, faults caught", "95%", faulty["alert"].mean() / 0.95, 1, by_fault)
    yield Result("Drift, faults given their kind", "90%", faulty["right_kind"].mean() / 0.9, 1)


def bench_real_histories() -> Iterator[Result]:
    """KPIs, scores and cells only. Nobody has labelled these periods, so there is no target."""
    for name in SETS:
        params, periods, window = features(name)
        frames = {period: rows.rename(columns={"poi": UNIT}) for period, rows in periods.items()}
        watched = [Watched(one, better=kpi.better) for one, kpi in params.kpis.items()]
        watched.append(Watched("score", "summary", "high"))
        reference = Reference.of(pd.concat(frames[one] for one in window), watched, 0.02)
        # These sets have no places, so each unit is one cell.
        rolls = {one: roll_of(rows[rows["silent_cells"] == ""]) for one, rows in frames.items()}
        roll_call, later = RollCall.of([rolls[one] for one in window], 0.02), {}
        for period in [one for one in frames if one > window[-1]]:
            latest = [roll for one, roll in rolls.items() if one <= period][-LOOKS_BACK - 1 :]
            later[period] = reference.judge(frames[period], [*roll_call.findings(latest)]).to_json()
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


def normal_rows(count: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(size=(len(WIDE), count)).T, columns=WIDE, copy=False)


def million_rows() -> tuple[pd.DataFrame, pd.DataFrame]:
    """A million training rows in ten periods, and a million now."""
    rng = np.random.default_rng(0)
    reference, rows = (normal_rows(10**6, rng) for _ in range(2))
    return reference.assign(period=np.arange(10**6) % 10), rows


def whole_report(reference: pd.DataFrame, rows: pd.DataFrame) -> str:
    verdict = Reference.of(reference, list(map(Watched, WIDE)), 0.02).judge(rows)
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
    details = {"seconds": ours, "peer_seconds": theirs}
    yield Result("Drift report on a million rows", "Evidently's preset", theirs / ours, 10, details)
    yield Result("Drift report on a million rows, memory", "1 GB", 1 / peak, 1, {"gb": peak})


def bench_national_network() -> Iterator[Result]:
    """The reports of 100,000 units with 12 training periods, and then of one period more."""
    units = pd.Series(np.arange(100_000)).astype("str")

    def load(periods: range) -> pd.DataFrame:
        frames = (normal_rows(len(units), np.random.default_rng(one)) for one in periods)
        return pd.concat(one.assign(period=n, unit=units) for n, one in enumerate(frames))

    def rows(first: int, count: int = 1) -> Rows:
        return Rows(f"{first}+{count}", partial(load, range(first, first + count)))

    watched, seconds = [Watched(name, better="high") for name in WIDE], {}
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        stage = Stage("drift", SharedParams(), PartitionCache(Path(folder, "cache"), ""))
        write = partial(write_drift_reports, stage, Path(folder), rows(0, 12), simulated=True)
        for name, end in [("first_seconds", 13), ("next_seconds", 14)]:
            later = {str(period): rows(period) for period in range(12, end)}
            seconds[name] = round(timed(partial(write, later, watched), 1)[0], 2)
    ratio = seconds["first_seconds"] / seconds["next_seconds"]
    yield Result("Drift, a new period of 100,000 units", "the first report", ratio, None, seconds)
