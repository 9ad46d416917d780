"""The track's part of the front page, from its stages' outputs."""

from collections.abc import Mapping
from typing import Any

from ranflow.coverage import paths
from ranflow.pipeline.files import read_json
from ranflow.report.sections import Answer, Link, Listing, TrackSection

MOST_ROWS = 25
LINKS = {
    "Maps": "maps/index.html",
    "The plan, before and after": "plan/index.html",
    "changes.csv": "plan/changes.csv",
    "screening.csv": "plan/screening.csv",
    "fixes.csv": "fixes/fixes.csv",
}


def section() -> TrackSection:
    folders = (paths.MAPS, paths.PLAN, paths.FIXES)
    maps, plan, fixes = (read_json(folder / paths.SUMMARY) for folder in folders)
    metrics = read_json(paths.METRICS)
    return TrackSection(
        "Coverage",
        metrics["simulated"],
        [_covered(maps), _trust(metrics), _planned(plan)],
        [_fixes(fixes), _changes(plan)],
        [Link(text, f"coverage/{href}") for text, href in LINKS.items()],
    )


def _covered(maps: Mapping[str, Any]) -> Answer:
    details = [
        f"{maps['good_sinr_share']:.1%} has a good SINR",
        f"{maps['crowded_share']:.1%} hears four or more cells alike",
        *maps["notes"][1:],
    ]
    answer = (
        f"{maps['covered_share']:.1%} of {maps['area_km2']:,.1f} km², by {maps['cells']:,} cells"
    )
    return Answer(
        "How much is covered?", answer, "warn" if maps["unknown_share"] else "plain", details
    )


def _trust(metrics: Mapping[str, Any]) -> Answer:
    question, fit = "Can I trust the maps?", metrics["calibration"]
    details = []
    if (tested := metrics["surrogate"]["this_map"])["tiles"]:
        details.append(
            f"On this map the surrogate's covered share has an RMSE of {tested['rmse']:.3f}, "
            f"against {tested['rmse_of_mean_gain']:.3f} for the mean gain"
        )
    if fit["status"] != "calibrated":
        why = [fit["status"].capitalize(), "Expect errors of about 20 dB"]
        return Answer(question, "They are not calibrated", "warn", why + details)
    model, mean, raw = (fit[name]["rmse_db"] for name in ("calibrated", "mean", "uncalibrated"))
    against = (
        f"On held-out {fit['held_out']}, of {fit['samples']:,} samples. Their mean gives "
        f"{mean:.1f} dB, and the model before calibration {raw:.1f} dB"
    )
    return Answer(
        question, f"RMSE {model:.1f} dB", "good" if model < mean else "bad", [against, *details]
    )


def _planned(plan: Mapping[str, Any]) -> Answer:
    details = [
        f"Changed cells: {plan['changed_cells']}. New sites: {plan['new_sites']}",
        f"Covered: {_shares(plan, 'covered')}",
        "Served is the expected share with both enough RSRP and enough SINR",
    ]
    answer = f"Served by {plan['weight']}: {_shares(plan, 'served')}"
    return Answer("What would the plan gain?", answer, "plain", details)


def _shares(effect: Mapping[str, Any], name: str) -> str:
    return f"{effect[f'{name}_before']:.1%} to {effect[f'{name}_after']:.1%}"


def _fixes(fixes: Mapping[str, Any]) -> Listing:
    rows: list[list[str | Link]] = []
    for one in fixes["pois"][:MOST_ROWS]:
        rows.append([one["poi"], one["cause"], one["advice"], "", "", ""])
        if "page" in one:
            rows[-1][3:] = [
                _shares(one, "served"),
                "{lost_elsewhere_ha:.1f} ha lost, {gained_elsewhere_ha:.1f} gained".format_map(one),
                Link("Before and after", f"coverage/fixes/{one['page']}"),
            ]
    headers = ["POI", "Cause", "Advice", "Served there", "Elsewhere", "Maps"]
    caption = "Predicted by the field model. Each proposal stands alone, apart from the plan."
    return Listing(f"Fixes for the POIs graded low in {fixes['period']}", headers, rows, caption)


def _changes(plan: Mapping[str, Any]) -> Listing:
    rows = [[name, words, f"{100 * gain:.2f}"] for name, words, gain in plan["changes"][:MOST_ROWS]]
    caption = "The gain is what is lost if only that cell or site is left as it is."
    return Listing("The plan", ["Cell or site", "Change", "Gain (points served)"], rows, caption)
