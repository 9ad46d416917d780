"""A fix for each POI, with its maps, kept as a cache entry while nothing near the POI changes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ranflow.coverage import paths
from ranflow.coverage.demand import Demand
from ranflow.coverage.fixes import propose
from ranflow.coverage.network import Network, cell_keys
from ranflow.coverage.outputs import compare, in_words, write_page
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.planning import check_locked
from ranflow.coverage.stage_inputs import calibrated_network, signal_digest, validated_inputs
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import json_bytes, write_bytes
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage
from ranflow.readers.grids import around
from ranflow.readers.identity import id_keys
from ranflow.report.charts import Chart

SHOWN_AROUND_M = 500
# A cell in reach of the POI serves places a reach further, where others are heard from one more.
REACHES = 3


def write_proposals(
    stage: Stage, params: CoverageParams, pois: Sequence[str], silent: Collection[str]
) -> dict[str, dict[str, Any]]:
    """The `advice` for each of the first `most_pois` that are on the map, and for those off it.

    A proposal also has its effects, `changes` and `page`.
    """
    network = calibrated_network(stage, validated_inputs(stage, params))
    check_locked(network, params.limits)
    off_air = cell_keys(network.cells).isin(id_keys(pd.Series(list(silent), dtype="str")))
    # A page keeps the note on calibration. The others name far cells, and would redo every POI.
    network = replace(network.only(np.flatnonzero(~off_air)), notes=network.notes[:1])
    found, entries = {}, dict[str, Entry]()
    outlines, seed = read_frame(paths.POI_OUTLINES).set_index("poi")["wkb"], stage.shared.seed
    shared = (
        signal_digest(network),
        network.notes,
        params.service,
        params.limits,
        params.fix,
        seed,
    )
    for poi in pois:
        if not len(place := _on_map(outline := shapely.from_wkb(outlines.get(poi)), network)):
            found[poi] = {"advice": "Not planned: it has no outline on the map."}
        elif len(entries) < params.fix.most_pois:
            window = around(place.row, place.column, margin=(REACHES - 1) * network.reach)
            near = network.only(network.reaching(window))
            cells = [(cell.name, cell.site, cell.fingerprint) for cell in near.cells]
            build = partial(_proposed, near, outline, params, seed)
            entries[poi] = stage.cache.entry((outline.wkb, cells, shared), build)
    stage.build(entries.values(), "planned for POI")

    for number, (poi, entry) in enumerate(entries.items(), 1):
        found[poi] = entry.json("summary")
        if "changes" in found[poi]:
            for name in entry.json("files"):
                write_bytes(paths.FIXES / str(number) / name, entry.read(name))
            charts = [Chart(**one) for one in entry.json("charts")]
            found[poi]["page"] = page = f"{number}.html"
            write_page(paths.FIXES / page, f"A fix for {poi}", charts, network)
    return found


def _on_map(outline: shapely.Geometry | None, network: Network) -> Demand:
    if not (outline and network.heights.grid.crs):
        return Demand.joined([])
    place = Demand.of_place(outline, network.heights.grid)
    return place.take(network.heights.has(place.row, place.column))


def _proposed(
    network: Network, outline: shapely.Geometry, params: CoverageParams, seed: int
) -> Members:
    grid, place = network.heights.grid, _on_map(outline, network)
    proposal = propose(network, place, params, seed)
    changes, effect = proposal.changes, proposal.effect
    if changes.empty:
        advice = "No change within the limits helps enough. It may need a new site."
        if np.isnan(effect["served_before"]):
            advice = "Not planned: it lies on or behind unknown heights."
        return {"summary": json_bytes({"advice": advice})}
    advice = "; ".join(changes["cell"] + ": " + changes["change"]) + "."
    caption = (
        f"{advice} {in_words(effect)} in the POI. Elsewhere {effect['lost_elsewhere_ha']:.1f} ha "
        f"lose service and {effect['gained_elsewhere_ha']:.1f} ha gain it."
    )
    rings = shapely.get_rings(shapely.get_parts(outline))
    degrees = np.vstack([[*ring.coords, (np.nan, np.nan)] for ring in rings])
    window = around(place.row, place.column, margin=round(SHOWN_AROUND_M / grid.pixel_m))
    with TemporaryDirectory() as folder:
        charts = compare(
            *(network, proposal.after, window.intersection(grid.whole), Path(folder)),
            *(list(changes["cell"]), caption, np.transpose(grid.from_degrees(*degrees.T))),
        )
        written = sorted(Path(folder).glob("*/*"))
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in written}
    about = {
        "summary": {"advice": advice, **effect, "changes": changes.to_dict("records")},
        "charts": [vars(chart) for chart in charts],
        "files": list(files),
    }
    return files | {name: json_bytes(value) for name, value in about.items()}
