"""The track's part of the report, from its stages' outputs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ranflow.coverage import paths
from ranflow.coverage.params import CoverageParams
from ranflow.pipeline.check_summary import arrived, set_aside_in
from ranflow.pipeline.drift_summary import NOT_COMPARED
from ranflow.pipeline.files import read_json
from ranflow.pipeline.stage import Stage
from ranflow.report.charts import FROM_ZERO, Chart, lines
from ranflow.report.listings import Link, Listing, counted, read_output
from ranflow.report.sections import (
    NOTHING_TO_DO,
    Answer,
    Answers,
    Line,
    Section,
    TrackReport,
    against_baseline,
    gravest,
)

MAPS = Link("Maps", paths.MAPS / paths.PAGE)
PLAN = Link("The plan, before and after", paths.PLAN / paths.PAGE)
FITS = {
    "calibrated": "Calibrated field model",
    "uncalibrated": "Baseline: before calibration",
    "mean": "Baseline: the samples' mean",
}
GUESSES = {
    "rmse": "The surrogate",
    "rmse_of_mean_gain": "Baseline: the mean gain",
    "rmse_of_mean_share": "Baseline: the mean share",
}
GROUNDS = {"simulated_towns": "Simulated towns", "this_map": "This map"}


def report(_stage: Stage, _params: CoverageParams) -> TrackReport:
    folders = (paths.MAPS, paths.PLAN, paths.FIXES)
    maps, plan, fixes = (read_json(folder / paths.SUMMARY) for folder in folders)
    metrics = read_json(paths.METRICS)
    trust = gravest(_field_trust(metrics["calibration"]), _surrogate_trust(metrics["surrogate"]))
    models: list[Listing | Chart] = [
        _calibration(metrics["calibration"]),
        _surrogate(metrics["surrogate"]),
        _training(),
    ]
    return TrackReport(
        metrics["simulated"],
        Answers(_arrival(maps), NOT_COMPARED, _todo(plan), trust),
        [
            Section("The plan", [_effect(plan), _changes(plan), _fixes(fixes)]),
            Section("Models beside their baselines", models),
        ],
        pages=[MAPS, PLAN],
        downloads=[
            *(paths.PLAN / "changes.csv", paths.PLAN / "screening.csv"),
            *sorted(paths.MAPS.glob("*.tif")),
            paths.METRICS,
        ],
    )


def _arrival(maps: Mapping[str, Any]) -> Answer:
    covered = (
        Link(f"{maps['covered_share']:.1%} of {maps['area_km2']:,.1f} km² is covered", MAPS.path),
        f", by {counted(maps['cells'], 'cell')}",
    )
    reasons = set_aside_in(paths.REPORTS)
    details: list[Line] = [covered, *maps["notes"][1:]]
    if maps["unknown_share"]:
        return Answer(
            f"{maps['unknown_share']:.1%} of the map is unknown", "warn", [*reasons, *details]
        )
    return arrived(reasons, details)


def _todo(plan: Mapping[str, Any]) -> Answer:
    sizes = {"cell change": plan["changed_cells"], "new site": plan["new_sites"]}
    if not (steps := [counted(count, noun) for noun, count in sizes.items() if count]):
        return NOTHING_TO_DO
    gain = f" from {plan['served_before']:.1%} to {plan['served_after']:.1%}, by {plan['weight']}"
    details = [(Link("The plan", PLAN.path), f" should take the share served{gain}")]
    return Answer(f"Weigh {' and '.join(steps)}", "warn", details)


def _field_trust(fit: Mapping[str, Any]) -> Answer:
    if fit["status"] != "calibrated":
        why = [fit["status"].capitalize(), "Expect errors of about 20 dB"]
        return Answer("The maps are not calibrated", "warn", why)
    model, mean = (fit[name]["rmse_db"] for name in ("calibrated", "mean"))
    said = (
        f"RMSE {model:.1f} dB, against {mean:.1f} for the samples' mean, on held-out "
        f"{fit['held_out']}"
    )
    return against_baseline(model, mean, [said], "The map")


def _surrogate_trust(surrogate: Mapping[str, Any]) -> Answer:
    if not (tested := surrogate["this_map"])["tiles"]:
        return Answer("", details=["The surrogate is not tested on this map"])
    said = (
        f"The surrogate's RMSE here is {tested['rmse']:.3f} of a tile, against "
        f"{tested['rmse_of_mean_gain']:.3f} for the mean gain"
    )
    if tested["rmse"] < tested["rmse_of_mean_gain"]:
        return Answer("", details=[said])
    return Answer("The surrogate does not beat its baseline", "warn", [said])


def _calibration(fit: Mapping[str, Any]) -> Listing:
    rows = [
        {"Model": label, "RMSE (dB)": fit[name]["rmse_db"], "Bias (dB)": fit[name]["bias_db"]}
        for name, label in FITS.items()
        if name in fit
    ]
    caption = f"On held-out {fit.get('held_out')}, of {fit.get('samples', 0):,} samples."
    formats = {"RMSE (dB)": ".2f", "Bias (dB)": "+.2f"}
    return Listing("The field model", pd.DataFrame(rows), formats, caption)


def _surrogate(surrogate: Mapping[str, Any]) -> Listing:
    tested = {header: surrogate[key] for key, header in GROUNDS.items() if surrogate[key]["tiles"]}
    rows = [
        {"Model": label} | {header: one[name] for header, one in tested.items()}
        for name, label in GUESSES.items()
    ]
    caption = "RMSE of a tile's covered share, against the field model, on tiles that it never saw."
    return Listing("The CNN surrogate", pd.DataFrame(rows), dict.fromkeys(tested, ".4f"), caption)


def _training() -> Chart:
    curves = read_output(paths.TRAINING_PLOT).pivot_table("validation_rmse", "epoch", "rate")
    labels = {rate: f"learning rate {rate:g}" for rate in curves}
    traces = lines(curves.reset_index(), "epoch", labels)
    y_label = "validation RMSE (share of a tile)"
    return Chart(
        "The surrogate's training", "epoch", y_label, traces, FROM_ZERO | {"showlegend": True}
    )


def _effect(plan: Mapping[str, Any]) -> Listing:
    rows = [
        {"Share": name, "Before": plan[f"{name}_before"], "After": plan[f"{name}_after"]}
        for name in ("served", "covered")
    ]
    caption = (
        f"Predicted, and weighted by {plan['weight']}. Served is the expected share with both "
        "enough RSRP and enough SINR."
    )
    return Listing("What it gains", pd.DataFrame(rows), {"Before": ".1%", "After": ".1%"}, caption)


def _changes(plan: Mapping[str, Any]) -> Listing:
    table = pd.DataFrame(plan["changes"], columns=["Cell or site", "Change", "Gain in served"])
    caption = "The gain is what is lost if only that cell or site is left as it is."
    formats = {"Gain in served": ".2%"}
    return Listing("Its changes", table, formats, caption, paths.PLAN / "changes.csv")


def _fixes(fixes: Mapping[str, Any]) -> Listing:
    figures = {
        "served_before": ("Served before", ".1%"),
        "served_after": ("Served after", ".1%"),
        "lost_elsewhere_ha": ("Lost elsewhere (ha)", ".1f"),
        "gained_elsewhere_ha": ("Gained elsewhere (ha)", ".1f"),
    }
    rows = [
        {"POI": one["poi"], "Cause": one["cause"], "Advice": one["advice"]}
        | {header: one.get(name) for name, (header, _) in figures.items()}
        | {"Maps": Link("Before and after", paths.FIXES / one["page"]) if "page" in one else ""}
        for one in fixes["pois"]
    ]
    return Listing(
        f"Fixes for the POIs graded low in {fixes['period']}",
        pd.DataFrame(rows),
        dict(figures.values()),
        "Predicted by the field model. Each proposal stands alone, apart from the plan.",
        paths.FIXES / "fixes.csv",
    )
