"""For each POI that is graded low in the latest period, the antenna changes that help most."""

from typing import Any

import pandas as pd

from ranflow.coverage import paths
from ranflow.coverage.causes import ADVICE, cause_of
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.planning import CHANGE_COLUMNS
from ranflow.coverage.proposals import write_proposals
from ranflow.pipeline import store
from ranflow.pipeline.files import read_json, write_json
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.stage import Stage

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
        graded = read_frame(period_file(paths.POI_PERIODS, period))
        rows = _advice(stage, params, graded.sort_values("score", kind="stable"))
    field = store.load(paths.FIELD_MODEL).manifest
    labels = {"period": period, "simulated": field["simulated"], "model": field["id"]}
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
    if not (weak := [row for row in rows if row["cause"] == "coverage"]):
        return rows
    silent = set(graded["silent_cells"].str.split("; ").explode()) - {""}
    proposals = write_proposals(stage, params, [row["poi"] for row in weak], silent)
    for row in weak:
        row |= proposals.get(row["poi"], {})

    # Each proposal assumes that the others are not made.
    changing = [row for row in weak if "changes" in row]
    cells = {row["poi"]: {one["cell"] for one in row["changes"]} for row in changing}
    for row in changing:
        if rivals := [poi for poi in cells if poi != row["poi"] and cells[poi] & cells[row["poi"]]]:
            row["advice"] += f" The proposal for {rivals[0]} changes the same cell."
    return rows
