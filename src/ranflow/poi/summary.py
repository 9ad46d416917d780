"""The track's part of the front page, from its stages' outputs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ranflow.pipeline.drift_summary import drift_answer, drift_listing, read_reports
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file, shifted, spans
from ranflow.poi import paths
from ranflow.report.sections import Answer, Link, Listing, TrackSection

MOST_ROWS = 25
METHODS = {
    "model": "The forecast",
    "trend": "Score trend alone",
    "ga_bp": "KPCA-GA-BP alone",
    "transition_table": "Baseline: grade transition table",
    "same_as_last": "Baseline: same as last period",
}


def section() -> TrackSection:
    validated, features = read_json(paths.VALIDATED_INDEX), read_json(paths.FEATURES_INDEX)
    metrics = read_json(paths.METRICS)
    period = max(features["periods"])
    rows = read_frame(period_file(paths.PREDICTED, period)).sort_values("score", kind="stable")
    drift = read_reports(paths.DRIFT)
    return TrackSection(
        f"POI quality, {period}",
        validated["simulated"],
        [
            _arrival(period, validated),
            _grades(rows, features, validated["kpis"]),
            drift_answer(drift),
            _trust(metrics),
        ],
        [*_poi_listings(period, rows), _methods(metrics), drift_listing("poi", drift)],
        [
            Link(path.name, f"poi/{path.name}")
            for path in (paths.GRADES, paths.CAUSES, paths.SET_ASIDE, paths.UNJOINED)
        ],
    )


def _arrival(period: str, validated: Mapping[str, Any]) -> Answer:
    latest = validated["periods"][period]
    set_aside = pd.read_csv(paths.SET_ASIDE, usecols=["period", "reason"], dtype="str")
    reasons = set_aside.loc[set_aside["period"] == period, "reason"].value_counts()
    details = [
        f"{latest['rows']:,} rows of {latest['cells']:,} cells or sites",
        f"{latest.get('samples', 0):,} positioned samples",
        *(f"{count:,} rows set aside: {reason}" for reason, count in reasons.head(3).items()),
        f"{len(set_aside):,} rows set aside in all {len(validated['periods'])} periods",
    ]
    question = "Did the data arrive whole?"
    if latest["provisional"]:
        return Answer(question, f"Provisional: {latest['provisional']}", "warn", details)
    return Answer(question, "Yes", "good", details)


def _grades(rows: pd.DataFrame, features: Mapping[str, Any], kpis: Mapping[str, Any]) -> Answer:
    counts, reference, scored = (
        rows["grade"].value_counts(),
        features["reference"],
        features["scale"]["means"],
    )
    sources = ", ".join(f"{name} ({n:,})" for name, n in rows["membership"].value_counts().items())
    details = [
        f"Scored on {len(scored)} KPIs, against {spans(reference['periods']) or 'partial data'}",
        f"Membership from {sources}",
    ]
    if features["unjoined"]:
        details.append(f"{features['unjoined']:,} cells do not join across the files")
    if reference["missing"]:
        details.append(f"Grades will move: the reference {reference['missing']}")
    if unscored := [name for name in kpis["possible"] if name not in scored]:
        details.append(f"Unweighted, or constant or empty in the reference: {', '.join(unscored)}")
    for basis in sorted(set(kpis["averaged_over"].values())):
        names = [name for name, over in kpis["averaged_over"].items() if over == basis]
        details.append(f"{len(names)} KPIs are ratios averaged over {basis}, not summed counters")
    graded = ", ".join(f"{counts.get(grade, 0):,} {grade}" for grade in ("low", "mid", "high"))
    if ungraded := rows["grade"].isna().sum():
        graded += f", {ungraded:,} not graded"
    return Answer("How are the POIs graded?", graded, "plain", details)


def _trust(metrics: Mapping[str, Any]) -> Answer:
    question = "Can I trust the forecast?"
    if "model" not in metrics:
        return Answer(question, "There is none yet", "warn", [metrics["status"].capitalize()])
    if not (record := metrics.get("next_period")):
        return Answer(question, "Not tested yet", "warn", ["It needs a complete, unseen period"])
    model, baseline = record["model"]["brier"], record["transition_table"]["brier"]
    lows = record["newly_low"]
    details = [
        f"Brier score {model:.3f}, against {baseline:.3f} for the transition table, "
        f"on {record['periods']} unseen periods",
        f"Of {lows['events']} POIs that turned low, {lows['in_top_tenth_by_model']} were in its "
        f"riskiest tenth; by last score, {lows['in_top_tenth_by_last_score']}",
    ]
    if model < baseline:
        return Answer(question, "It beats the baseline so far", "good", details)
    return Answer(question, "It does not beat the baseline", "bad", details)


def _poi_listings(period: str, rows: pd.DataFrame) -> list[Listing]:
    def listing(title: str, chosen: pd.DataFrame) -> Listing:
        cells = [
            [
                row.poi if pd.isna(row.name) or row.name == row.poi else f"{row.name} ({row.poi})",
                "" if pd.isna(row.score) else f"{row.score:+.2f}{'*' if row.provisional else ''}",
                "" if pd.isna(row.p_low) else _chance(row.p_low),
                *(row.causes, row.cells, row.silent_cells, row.missed_targets),
            ]
            for row in chosen.head(MOST_ROWS).itertuples()
        ]
        headers = [
            "POI",
            "Score (σ)",
            "Low next",
            "Causes",
            "Cells",
            "Silent cells",
            "Missed targets",
        ]
        notes = [
            f"The first {MOST_ROWS} of {len(chosen):,}." * (len(chosen) > MOST_ROWS),
            "* is provisional." * bool(chosen["provisional"].any()),
        ]
        return Listing(title, headers, cells, " ".join(notes))

    low = rows["grade"] == "low"
    at_risk = rows[~low & rows["p_low"].notna()].sort_values(
        "p_low", ascending=False, kind="stable"
    )
    return [
        listing("Graded low", rows[low]),
        listing(
            "Not graded, or with a silent cell",
            rows[rows["grade"].isna() | (rows["silent_cells"] != "")],
        ),
        listing(f"Most likely to turn low in {shifted(period, 1)}", at_risk.head(5)),
    ]


def _chance(probability: float) -> str:
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def _methods(metrics: Mapping[str, Any]) -> Listing:
    record = metrics.get("next_period", {})
    rows = [
        [label, *(f"{value:.3f}" for value in record[name].values())]
        for name, label in METHODS.items()
        if name in record
    ]
    caption = f"On {record.get('rows', 0):,} rows after the training window. Lower Brier is better."
    return Listing(
        "Next period's grade", ["Method", "Brier", "Accuracy", "Macro-F1"], rows, caption
    )
