"""The track's part of the front page, from its stages' outputs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ranflow.pipeline.drift_summary import drift_answer, drift_listing, read_reports
from ranflow.pipeline.files import read_json
from ranflow.report.sections import Answer, Link, Listing, Tone, TrackSection
from ranflow.rsrp import paths

TITLE = "Received power"
MOST_ROWS = 25
LINKED = (
    *(paths.SPLIT_MAPS, paths.LATEST_MAPS, paths.DENSITIES, paths.COMPARISON, paths.CONFUSION),
    *(paths.ABLATION, paths.AUDIT, paths.SET_ASIDE),
)


def section() -> TrackSection:
    metrics = read_json(paths.METRICS)
    if "model" not in metrics:
        return TrackSection(TITLE, answers=[Answer(metrics["status"], "No data")])
    findings = pd.read_csv(paths.AUDIT, dtype="str")
    drift = read_reports(paths.DRIFT)
    return TrackSection(
        TITLE,
        metrics["simulated"],
        [_arrival(), _audit(findings), drift_answer(drift), _trust(metrics)],
        [_cases(metrics), _findings(findings), _models(), drift_listing("rsrp", drift)],
        [Link(path.name, f"rsrp/{path.name}") for path in LINKED],
    )


def _arrival() -> Answer:
    counts, notes = read_json(paths.VALIDATION_METRICS), read_json(paths.TRAINING_INDEX)["notes"]
    reasons = pd.read_csv(paths.SET_ASIDE, usecols=["reason"], dtype="str")["reason"].value_counts()
    details = [f"{count:,} rows set aside: {reason}" for reason, count in reasons.head(3).items()]
    said = f"{counts['rows']:,} usable, {counts['set_aside_rows']:,} set aside"
    tone: Tone = "warn" if details or notes else "good"
    return Answer("Did the measurements arrive whole?", said, tone, details + notes)


def _audit(findings: pd.DataFrame) -> Answer:
    question = "Does the cell table agree with them?"
    if findings.empty:
        return Answer(question, "Nothing looks wrong", "good")
    details = [f"{kind}: {count:,}" for kind, count in findings["finding"].value_counts().items()]
    return Answer(question, f"{findings['cell'].nunique():,} cells look wrong", "warn", details)


def _trust(metrics: Mapping[str, Any]) -> Answer:
    question = f"Can I trust the predictions? (model: {metrics['model']})"
    if not (record := metrics.get("unseen_periods")):
        details = ["The table below has its error on held-out training measurements"]
        return Answer(question, "No unseen period to test it on yet", "plain", details)
    details = [
        f"RMSE {record['rmse_db']:.2f} dB, against {record['baseline_rmse_db']:.2f} for calibrated "
        f"COST-231, on {record['rows']:,} measurements after the training window",
        f"The interval held {record['in_interval']:.1%} of them",
    ]
    if record["rmse_db"] < record["baseline_rmse_db"]:
        return Answer(question, "It beats the baseline so far", "good", details)
    return Answer(question, "It does not beat the baseline", "bad", details)


def _cases(metrics: Mapping[str, Any]) -> Listing:
    rows = [
        [case, *(f"{one[name]:.2f}" for name in ("rmse_db", "baseline_rmse_db", "interval_db"))]
        for case, one in metrics["held_out"].items()
    ]
    headers = ["Case", "RMSE (dB)", "Calibrated COST-231 (dB)", "Width of the interval (dB)"]
    return Listing("The error to expect", headers, rows, "On measurements hidden from the model.")


def _findings(findings: pd.DataFrame) -> Listing:
    rows = findings[["cell", "finding", "detail"]].head(MOST_ROWS).to_numpy().tolist()
    caption = f"The first {MOST_ROWS} of {len(findings):,}." * (len(findings) > MOST_ROWS)
    return Listing("Cells to check", ["Cell", "Finding", "Detail"], rows, caption)


def _models() -> Listing:
    table = pd.read_csv(paths.COMPARISON)
    means = table.groupby(["model", "split"], sort=False)[["rmse_db", "pcrr"]].mean()
    splits = list(table["split"].unique())
    rows = [
        [
            name,
            *(
                "{:.2f} / {:.2f}".format(*means.loc[name, one]).replace("nan", "–")
                for one in splits
            ),
        ]
        for name in table["model"].unique()
    ]
    compared = (table["training_rows"] + table["test_rows"]).max()
    caption = (
        f"RMSE in dB / PCRR, on {compared:,} of the training rows (rsrp.compare.max_rows). "
        "Only the default calls a point weak by its probability."
    )
    return Listing("Models by split", ["Model", *splits], rows, caption)
