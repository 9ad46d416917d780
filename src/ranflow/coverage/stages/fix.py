"""For each POI that is graded low in the latest period, the antenna changes that help most."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ranflow.coverage import paths
from ranflow.coverage.calibrated import calibrated_network
from ranflow.coverage.demand import Demand
from ranflow.coverage.fixes import ADVICE, cause_of, propose
from ranflow.coverage.inputs import Inputs
from ranflow.coverage.network import Network
from ranflow.coverage.outputs import compare, in_words, write_page
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.planning import CHANGE_COLUMNS, check_locked
from ranflow.pipeline.files import read_json, write_json
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.stage import Stage
from ranflow.readers.grids import around

SHOWN_AROUND_M = 500
EFFECTS = [
    *(
        f"{name}_{when}"
        for name in ("served", "covered", "rsrp_dbm")
        for when in ("before", "after")
    ),
    *("area_ha", "lost_elsewhere_ha", "gained_elsewhere_ha"),
]


def run(stage: Stage, params: CoverageParams) -> None:
    period, rows = max(read_json(paths.POI_INDEX).get("periods", [""])), list[dict[str, Any]]()
    if period:
        graded = read_frame(paths.POI_PERIODS / f"{period}.parquet").sort_values(
            "score", kind="stable"
        )
        rows = _advice(stage, params, graded)
    simulated = read_json(paths.NETWORK_INDEX)["simulated"]
    labels = {"period": period, "simulated": simulated}
    changes = [{"poi": row["poi"], **one} for row in rows for one in row.get("changes", [])]
    tables = {
        "fixes.csv": pd.DataFrame(
            rows, columns=["poi", "score", "cause", "advice", *EFFECTS, "page"]
        ),
        "changes.csv": pd.DataFrame(changes, columns=["poi", *CHANGE_COLUMNS]),
    }
    for name, table in tables.items():
        write_csv(paths.FIXES / name, table.assign(**labels))
    write_json(paths.FIXES / paths.SUMMARY, labels | {"pois": rows})
    for row in rows[:10]:
        stage.say(f"{row['poi']}: {row['advice']}")


def _advice(stage: Stage, params: CoverageParams, graded: pd.DataFrame) -> list[dict[str, Any]]:
    dark = graded["grade"].isna() & (graded["silent_cells"] != "")
    rows: list[dict[str, Any]] = [
        {"poi": one["poi"], "score": one["score"], "cause": (cause := cause_of(one, params.fix))}
        | {"advice": ADVICE.get(cause, "Not planned: more POIs than coverage.fix.most_pois.")}
        for one in graded[(graded["grade"] == "low") | dark].to_dict("records")
    ]
    if not (weak := [row for row in rows if row["cause"] == "coverage"][: params.fix.most_pois]):
        return rows
    network = calibrated_network(stage, Inputs.of_workspace(params, stage.shared.input))
    check_locked(network, params.limits)
    silent = set(graded["silent_cells"].str.split("; ").explode())
    network = replace(network, cells=[cell for cell in network.cells if cell.name not in silent])
    outlines = read_frame(paths.POI_OUTLINES).set_index("poi")["wkb"]
    jobs = [
        partial(_proposed, network, poi, outlines.get(poi), number, params, stage.shared.seed)
        for number, poi in enumerate((row["poi"] for row in weak), 1)
    ]
    for row, proposed in zip(weak, stage.run(jobs, "planned for POI", here=True), strict=True):
        row |= proposed

    # Each proposal assumes that the others are not made.
    cells = {row["poi"]: {one["cell"] for one in row.get("changes", [])} for row in weak}
    for row in weak:
        if rivals := [poi for poi in cells if poi != row["poi"] and cells[poi] & cells[row["poi"]]]:
            row["advice"] += f" The proposal for {rivals[0]} changes the same cell."
    return rows


def _proposed(
    network: Network, poi: str, wkb: bytes | None, number: int, params: CoverageParams, seed: int
) -> dict[str, Any]:
    grid, outline = network.heights.grid, shapely.from_wkb(wkb)
    if not (outline and grid.crs and len(place := Demand.of_place(outline, grid))):
        return {"advice": "Not planned: it has no outline on the map."}
    proposal = propose(network, place, params, seed)
    changes, effect = proposal.changes, proposal.effect
    if np.isnan(effect["served_before"]):
        return {"advice": "Not planned: it lies on or behind unknown heights."}
    if changes.empty:
        return {"advice": "No change within the limits helps enough. It may need a new site."}
    advice = "; ".join(changes["cell"] + ": " + changes["change"]) + "."
    caption = (
        f"{advice} {in_words(effect)} in the POI. Elsewhere {effect['lost_elsewhere_ha']:.1f} ha "
        f"lose service and {effect['gained_elsewhere_ha']:.1f} ha gain it."
    )
    rings = shapely.get_rings(shapely.get_parts(outline))
    degrees = np.vstack([[*ring.coords, (np.nan, np.nan)] for ring in rings])
    window = around(place.row, place.column, margin=round(SHOWN_AROUND_M / grid.pixel_m))
    charts = compare(
        *(network, proposal.after, window.intersection(grid.whole), paths.FIXES / str(number)),
        *(list(changes["cell"]), caption, np.transpose(grid.from_degrees(*degrees.T))),
    )
    write_page(paths.FIXES / f"{number}.html", f"A fix for {poi}", charts, network)
    return {
        "advice": advice,
        **effect,
        "page": f"{number}.html",
        "changes": changes.to_dict("records"),
    }
