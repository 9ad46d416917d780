"""The track's answers to the front page's questions."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ranflow.pipeline.check_summary import arrived, set_aside_in
from ranflow.pipeline.files import read_json
from ranflow.pipeline.periods import length_of, shifted, spans
from ranflow.poi import paths
from ranflow.poi.causes import HELD
from ranflow.poi.explorer.page import link_to
from ranflow.poi.latest import Latest
from ranflow.report.listings import Link, counted
from ranflow.report.pages import track_page
from ranflow.report.sections import NOTHING_TO_DO, Answer, Line, against_baseline, gravest

MOST_NAMED = 5
NOTABLE_FALL_SIGMA = 1
BASELINES = {"transition_table": "the transition table", "same_as_last": "same as last period"}


def arrival(latest: Latest, validated: Mapping[str, Any], features: Mapping[str, Any]) -> Answer:
    now, before = (validated["periods"].get(one, {}) for one in (latest.period, latest.previous))
    came = f"{now['rows']:,} rows of {now['cells']:,} cells or sites"
    details: list[Line] = [came + (f", {now['samples']:,} samples" if "samples" in now else "")]
    doubts, served = [], latest.rows["membership"].notna() | (latest.rows["silent_cells"] != "")
    if now["provisional"]:
        doubts.append(Answer(f"Provisional: {now['provisional']}", "bad"))
    elif partial := (latest.rows["provisional"] & served).sum():
        which = [link_to("Their grades are provisional", show="provisional")]
        doubts.append(Answer(f"Part is missing for {counted(partial, latest.noun)}", "warn", which))
    if unserved := (~served).sum():
        doubts.append(Answer(f"No serving cell is found for {counted(unserved, 'POI')}", "warn"))
    if before.get("samples") and not now.get("samples"):
        doubts.append(Answer("No samples came, so memberships have another source", "warn"))
    if before and shifted(latest.previous, 1) != latest.period:
        doubts.append(Answer(f"Nothing came between {latest.previous} and this", "warn"))
    if reasons := set_aside_in(paths.REPORTS, [latest.period]):
        doubts.append(arrived(reasons))
    if ever := read_json(paths.VALIDATION_METRICS)["set_aside_rows"]:
        details.append(
            Link(f"{counted(ever, 'row')} set aside in all", track_page("poi", "-checks"))
        )
    if features["unjoined"]:
        said = f"{counted(features['unjoined'], 'cell')} not joined across the files"
        details.append(Link(said, paths.UNJOINED))
    return gravest(*doubts, Answer("Yes", "good", details))


def worse(latest: Latest) -> Answer:
    rows, low = latest.rows, latest.low
    now = (link_to(f"{len(low):,} low", show="low"), f" of {counted(len(rows), latest.noun)}")
    if not latest.previous:
        return Answer("No earlier period to compare with", details=[now])
    turned = low[low["previous_grade"] != "low"].sort_values("change", kind="stable")
    lost = rows[rows["grade"].isna() & rows["previous_grade"].notna()]
    fell = rows[rows["change"] <= -NOTABLE_FALL_SIGMA].drop(turned.index, errors="ignore")
    worsened = pd.concat([turned, lost, fell.sort_values("change", kind="stable")])
    recovered = ((rows["previous_grade"] == "low") & rows["grade"].isin(["mid", "high"])).sum()
    details: list[Line] = [
        (*now, f"; {recovered:,} recovered since {latest.previous}"),
        *((poi_link(row), f": {_fall(row)}") for row in worsened.head(MOST_NAMED).itertuples()),
    ]
    said = f"{counted(len(turned), latest.noun)} turned low" if len(turned) else "None turned low"
    said += f", {len(lost):,} can no longer be graded" * bool(len(lost))
    said += f", {len(fell):,} fell by {NOTABLE_FALL_SIGMA} σ or more" * bool(len(fell))
    if rows["provisional"].all():
        return Answer(f"{said}, on partial data", "warn", details)
    return Answer(said, "warn" if len(worsened) else "good", details)


def todo(latest: Latest, validated: Mapping[str, Any]) -> Answer:
    steps = [NOTHING_TO_DO]
    if validated["periods"][latest.period]["provisional"]:
        wait = f"Deliver the rest of the {length_of(latest.period)} before acting"
        steps.append(Answer(wait, "bad"))
    if len(latest.low):
        lines = [(poi_link(row), f": {_step(row)}") for row in latest.low[:MOST_NAMED].itertuples()]
        steps.append(
            Answer(f"Look into {counted(len(latest.low), f'low {latest.noun}')}", "warn", lines)
        )
    if len(latest.silent):
        cells = latest.silent["silent_cells"].str.split("; ").explode().unique()
        named = ", ".join(cells[:MOST_NAMED]) + ", …" * (len(cells) > MOST_NAMED)
        where = link_to(counted(len(latest.silent), latest.noun), show="silent")
        said = f"Check {counted(len(cells), 'silent cell')}"
        steps.append(Answer(said, "warn", [(f"{named}, in ", where)]))
    return gravest(*steps)


def trust(metrics: Mapping[str, Any]) -> Answer:
    if "model" not in metrics:
        return Answer("There is no forecast yet", details=[metrics["status"].capitalize()])
    if not (record := metrics.get("next_period")):
        return Answer(
            "The forecast is not tested yet", details=["It needs a complete, unseen period"]
        )
    best = min(BASELINES, key=lambda name: record[name]["brier"])
    model, baseline, lows = record["model"]["brier"], record[best]["brier"], record["newly_low"]
    details = [
        f"Brier score {model:.3f}, against {baseline:.3f} for {BASELINES[best]}, "
        f"on {counted(record['periods'], 'unseen period')}",
        f"Of {lows['events']:,} that turned low, its riskiest tenth held "
        f"{lows['in_top_tenth_by_model']:,}; by last score, {lows['in_top_tenth_by_last_score']:,}",
    ]
    return against_baseline(model, baseline, details, "The forecast")


def grading(latest: Latest, features: Mapping[str, Any], kpis: Mapping[str, Any]) -> Answer:
    """What the grades rest on. They come from a formula, whatever the forecast is worth."""
    reference, scored = features["reference"], features["scale"]["means"]
    sources = latest.rows["membership"].value_counts()
    details = [
        f"Grades are a formula of {counted(len(scored), 'KPI')}, against "
        f"{spans(reference['periods']) or 'partial data'}",
        f"Membership from {', '.join(f'{name} ({count:,})' for name, count in sources.items())}",
    ]
    if unscored := [name for name in kpis["possible"] if name not in scored]:
        details.append(f"Unweighted, or constant or empty in the reference: {', '.join(unscored)}")
    for basis in sorted(set(kpis["averaged_over"].values())):
        names = [name for name, over in kpis["averaged_over"].items() if over == basis]
        details.append(f"{len(names)} KPIs are ratios averaged over {basis}, not summed counters")
    if reference["missing"]:
        return Answer(
            "Grades will move", "warn", [f"The reference {reference['missing']}", *details]
        )
    return Answer("", details=details)


def poi_link(row: Any) -> Link:
    return link_to(row.poi if pd.isna(row.name) else row.name, poi=row.poi)


def _fall(row: Any) -> str:
    change = "" if pd.isna(row.change) else f"{row.change:+.1f} σ"
    return ", ".join(filter(None, [change, row.causes.partition("; ")[0]]))


def _step(row: Any) -> str:
    if not pd.isna(row.fix):
        return str(row.fix.removesuffix("."))
    kpi, cell = row.causes.partition("; ")[0], row.cells.partition("; ")[0]
    cell = row.silent_cells.partition("; ")[0] if kpi == HELD else cell
    return f"{kpi}, at {cell}" if cell and row.membership != "cell" else str(kpi)
