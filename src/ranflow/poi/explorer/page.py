"""Writes the page, its scripts, and the latest period's data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from ranflow.pipeline.files import write_bytes
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file, shifted
from ranflow.poi import paths
from ranflow.poi.explorer import places
from ranflow.poi.explorer.history import History
from ranflow.poi.explorer.packing import DATA, buckets, packed, script, shards
from ranflow.poi.latest import Latest
from ranflow.poi.params import PoiParams
from ranflow.report.listings import Link
from ranflow.report.pages import SITE, address, render
from ranflow.report.sections import Answer

PAGE = SITE / "pois.html"
TEMPLATE, STATIC = Path(__file__).with_name("pois.html"), Path(__file__).with_name("static")
COLUMNS = [
    *("poi", "name", "grade", "score", "previous_grade", "change", "provisional"),
    *("p_low", "p_mid", "p_high", "causes", "cells", "missed_targets", "silent_cells"),
    *("fix", "membership", "completeness"),
]


def link_to(text: str, **state: str) -> Link:
    """To one `poi`, or to those that a filter of `static/list.js` would `show`."""
    return Link(text, PAGE, urlencode(state))


def write_explorer(
    latest: Latest, index: Mapping[str, Any], history: History, params: PoiParams, trust: Answer
) -> None:
    """`index` is the features stage's, and `trust` says what the forecast is worth."""
    rows, period, kpis = latest.rows, latest.period, list(index["kpis"])
    cells = places.placed_cells(period)
    members = read_frame(period_file(paths.PERIOD_MEMBERS, period)).join(cells, on="cell")
    shapes = places.geometries(rows["poi"], members, cells)

    labels = {"period": period, "simulated": index["simulated"]}
    features = places.features(rows[[*COLUMNS, *kpis]].assign(**labels), shapes)
    write_bytes(places.GEOJSON, places.feature_collection(features))
    outlines = f"[{','.join(places.drawn(shapes))}]"
    masts = packed(cells[[*places.POSITION, "azimuth_deg"]].dropna(subset=places.POSITION))
    write_bytes(DATA / "shapes.js", script({"geometries": outlines, "cells": masts}))

    about = {
        "period": period,
        "previous": latest.previous,
        "next": shifted(period, 1),
        "cut": params.grading.cut_sigma,
        "trust": {"text": trust.text, "tone": trust.tone},
        "kpis": [_kpi(name, rows[name], index["scale"], params) for name in kpis],
        "history": {"columns": history.columns, "blocks": history.blocks},
        "earlier": len(index["periods"]) - len(history.counts),
        "memberShards": _write_members(
            members[["poi", "cell", *cells, "contribution", "weight", *kpis]]
        ),
        "fixes": [fix | {"page": address(fix["page"])} for fix in latest.fixes],
        "pois": packed(rows[COLUMNS].assign(**places.centres(shapes), bucket=buckets(rows["poi"]))),
    }
    write_bytes(DATA / "latest.js", script(about))
    for file in STATIC.iterdir():
        write_bytes(DATA / file.name, file.read_bytes())
    page = render(
        TEMPLATE,
        PAGE,
        title=f"Graded {latest.noun}s in {period}",
        files=[paths.GRADES, places.GEOJSON],
        **labels,
    )
    write_bytes(PAGE, page.encode())


def _write_members(members: pd.DataFrame) -> int:
    """Returns the number of shards."""
    parts = list(shards(members["poi"]))
    for number, chosen in enumerate(parts):
        write_bytes(DATA / f"members-{number}.js", script(packed(members.iloc[chosen])))
    return len(parts)


def _kpi(name: str, values: pd.Series, scale: Mapping[str, Any], params: PoiParams) -> Any:
    kpi = params.kpis[name]
    return {
        "name": name,
        "unit": kpi.unit or ("ratio" if values.dropna().between(0, 1.1).all() else ""),
        "better": kpi.better,
        "target": kpi.target,
        "reference": scale["means"].get(name),
        "spread": scale["spreads"].get(name),
    }
