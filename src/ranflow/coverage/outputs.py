"""The folders that people open: a network's maps, a plan, and maps before and after a change."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from rasterio.windows import Window

from ranflow.arrays import Floats
from ranflow.coverage import paths
from ranflow.coverage.field_model import model_id
from ranflow.coverage.geotiffs import FILES, labels_of, write_geotiffs
from ranflow.coverage.network import Network
from ranflow.coverage.pictures import map_chart, pngs
from ranflow.coverage.planning import Plan
from ranflow.errors import InputError
from ranflow.pipeline.files import write_bytes, write_json
from ranflow.pipeline.frames import write_csv
from ranflow.report.charts import Chart, chart_page

FILL = "Fill the holes, or set coverage.maps.unknown_building_m or fill_terrain_m"
MOST_UNKNOWN_SHARE = 0.8


def write_maps(network: Network, folder: Path) -> dict[str, Any]:
    """GeoTIFFs, PNGs, a page, and the summary that it returns."""
    written, simulated = write_geotiffs(network, network.window, folder), network.heights.simulated
    shares, service = written.shares, network.service
    notes = [*network.notes, *_unknown(shares["unknown_share"], "the area")]
    captions = {
        "rsrp": _caption(network, notes),
        "best_server": "servers.csv is the key to the GeoTIFF's numbers.",
        "sinr": f"{shares['good_sinr_share']:.1%} has {service.least_sinr_db:g} dB or more, with "
        f"the other cells {service.load:.0%} loaded.",
        "overlap": f"Covering cells of one frequency within {service.overlap_db:g} dB of the best.",
        "holes": f"{shares['covered_share']:.1%} is covered at {service.covered_dbm:g} dBm.",
    }
    charts = []
    for name, picture in zip(
        FILES, pngs(written.overview.items(), simulated=simulated), strict=True
    ):
        write_bytes(folder / f"{name}.png", picture)
        charts.append(map_chart(name, picture, written.bounds, network, caption=captions[name]))
    write_page(folder / paths.PAGE, "Coverage maps", charts, network)
    summary = {**labels_of(network), "cells": len(network.cells), **shares, "notes": notes}
    write_json(folder / paths.SUMMARY, summary)
    return summary


def write_plan(before: Network, plan: Plan, window: Window, folder: Path) -> dict[str, Any]:
    labels = labels_of(before)
    notes = [*before.notes, *_unknown(plan.summary["unknown_share"], "the demand")]
    write_csv(folder / "changes.csv", plan.changes.assign(**labels))
    write_csv(folder / "screening.csv", plan.aims.assign(**labels))
    caption = f"{in_words(plan.summary)}. Changed antennas are red."
    charts = compare(before, plan.after, window, folder, list(plan.changes["cell"]), caption)
    write_page(folder / paths.PAGE, "Coverage plan", charts, before)
    summary = {**labels, **plan.summary, "notes": notes}
    summary["changes"] = _in_brief(plan.changes)
    write_json(folder / paths.SUMMARY, summary)
    return summary


def _in_brief(changes: pd.DataFrame) -> list[tuple[str, str, float]]:
    """The name, words and gain of each changed cell, and of each new site as a whole."""
    new, brief = changes["change"] == "build", []
    for name, rows in changes.groupby(changes["site"].where(new, changes["cell"]), sort=False):
        aims = (
            f"azimuth {one.azimuth_deg:g}°, tilt {one.tilt_deg:g}°" for one in rows.itertuples()
        )
        words, gain = rows[["change", "gain"]].iloc[0]
        brief.append((name, f"build: {'; '.join(aims)}" if words == "build" else words, gain))
    return brief


def _caption(network: Network, notes: Sequence[str]) -> str:
    return ". ".join([f"Field model {model_id(network.model)}", *notes]) + "."


def _unknown(share: float, of: str) -> list[str]:
    cause = f"{share:.1%} of {of} is on or behind an unknown height (nodata)"
    if share > MOST_UNKNOWN_SHARE:
        raise InputError("the map", cause, f"{FILL}. Assume 0 if nodata means no building.")
    return [f"{cause}, and has no value. {FILL}"] if share else []


def compare(
    before: Network,
    after: Network,
    window: Window,
    folder: Path,
    changed: Sequence[str],
    caption: str,
    outline: Floats | None = None,
) -> list[Chart]:
    """Writes the GeoTIFFs of both, and returns charts of them side by side."""
    sides = {"before": before, "after": after}
    written = {side: write_geotiffs(one, window, folder / side) for side, one in sides.items()}
    captions = {("rsrp", "before"): _caption(before, before.notes), ("rsrp", "after"): caption}
    was, now = (one.overview for one in written.values())
    shown = {
        (name, side): one.overview[name]
        for name in ("rsrp", "sinr")
        for side, one in written.items()
    } | {("change", ""): now["rsrp"] - was["rsrp"]}
    layers = ((name, values) for (name, _), values in shown.items())
    return [
        map_chart(
            name,
            picture,
            written["after"].bounds,
            sides.get(side, after),
            title=side and f"{name.upper()} {side}",
            caption=captions.get((name, side), ""),
            marked=changed,
            outline=outline,
        )
        for (name, side), picture in zip(
            shown, pngs(layers, simulated=before.heights.simulated), strict=True
        )
    ]


def write_page(path: Path, title: str, charts: Sequence[Chart], network: Network) -> None:
    page = chart_page(title, charts, simulated=network.heights.simulated, path=path)
    write_bytes(path, page.encode())


def in_words(effect: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {effect[f'{name}_before']:.1%} to {effect[f'{name}_after']:.1%}"
        for name in ("served", "covered")
    ).capitalize()
