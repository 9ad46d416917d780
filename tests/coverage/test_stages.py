from contextlib import chdir
from unittest.mock import patch

import pandas as pd
import pytest
import rasterio

from ranflow.coverage import stage_inputs
from ranflow.demo import drops
from ranflow.errors import InputError
from ranflow.workspace.runner import run_stage
from tests.coverage.small import HEADER, blocks, write_raster, write_town

QUICK = {
    "coverage.propagation.reach_m": 400,
    "coverage.surrogate.tiles": 60,
    "coverage.surrogate.epochs": 1,
    "coverage.plan.rounds": 0,
}


def coverage_stages(workspace):
    return {name.partition("-")[2] for name in workspace.repro() if name.startswith("coverage-")}


def write_cells(workspace, tilt, *others):
    rows = ["a,500252,5000748,30,120,6,2600,15", f"b,503752,5000248,30,300,{tilt},2600,15"]
    (workspace / "data/raw/cells/cells.csv").write_text("\n".join([HEADER, *others, *rows]) + "\n")


def test_only_what_a_change_reaches_is_worked_out_again(workspace):
    workspace.keep_only("coverage", "poi").set(
        QUICK | {"coverage.maps.flat": True, "coverage.plan.screen": "surrogate"}
    )
    workspace.repro()
    assert workspace.json("reports/coverage/metrics.json") == {"status": "no data"}

    write_raster(workspace / "data/raw/maps/buildings.tif", blocks().repeat(4, 1))
    write_cells(workspace, 6)
    sites = "site,x_m,y_m,height_m\nnew,502002,5000498,30\n"
    (workspace / "data/raw/candidates/sites.csv").write_text(sites)
    assert {"map", "train"} <= coverage_stages(workspace)
    metrics = workspace.json("reports/coverage/metrics.json")
    assert (metrics["plan"]["new_sites"], metrics["simulated"]) == (1, False)
    assert set(pd.read_csv(workspace / "reports/coverage/plan/screening.csv")["screened_by"]) == {
        "surrogate"
    }
    assert "not calibrated" in (workspace / "reports/index.html").read_text(encoding="utf-8")

    write_cells(workspace, 9)
    with patch.object(stage_inputs, "cover", wraps=stage_inputs.cover) as cover:
        workspace.repro("coverage-map")
    assert [[cell.name for cell in call.args[0].cells] for call in cover.call_args_list] == [["b"]]
    assert not {"tiles", "train"} & coverage_stages(workspace)

    write_cells(workspace, 9, "far,900000,5000000,30,0,6,2600,", "nowhere,,,30,0,6,2600,15")
    assert coverage_stages(workspace) == {"validate"}
    set_aside = pd.read_csv(workspace / "reports/coverage/set_aside.csv")
    assert set_aside[["line", "reason"]].to_numpy().tolist() == [[3, "no position"]]

    model = workspace.json("models/coverage/field/manifest.json")["id"]
    tables = ["maps/servers.csv", "plan/changes.csv", "plan/screening.csv"]
    for table in (pd.read_csv(workspace / "reports/coverage" / one, dtype="str") for one in tables):
        assert set(table["model"]) == {model}
    with rasterio.open(workspace / "reports/coverage/plan/after/rsrp.tif") as file:
        assert file.tags()["model"] == model


def test_a_real_map_does_not_mix_with_simulated_cells(workspace):
    write_town(workspace / "data/raw/maps")
    (workspace / "data/raw/cells").mkdir(exist_ok=True)
    row = f"{HEADER},simulated\na,500252,5000748,30,120,6,2600,15,true\n"
    (workspace / "data/raw/cells/cells.csv").write_text(row)
    with chdir(workspace.root), pytest.raises(InputError, match="is simulated"):
        run_stage("coverage-validate")


@pytest.mark.slow
def test_the_planted_tilt_is_found_and_mending_it_lifts_the_grade(workspace):
    raw, record = workspace / "data/raw", drops.Record(seed=0, scale=1)
    drops.add_weeks(raw, record, 16, print)
    workspace.repro("coverage-fix", "coverage-map")
    faults = {fault["kind"]: fault for fault in record.faults}
    tilted, folder = faults["over-tilted cell"], workspace / "reports/coverage/fixes"
    fixes = pd.read_csv(folder / "fixes.csv", index_col="poi")
    assert fixes["cause"][faults["congestion"]["poi"]] == "load"
    (change,) = pd.read_csv(folder / "changes.csv").query("poi == @tilted['poi']").itertuples()
    assert change.cell == tilted["cell"]
    assert change.tilt_deg <= change.was_tilt_deg - 8

    def next_weeks_grade():
        drops.add_weeks(raw, record, 1, print)
        ran = workspace.repro("coverage-map", "poi-features")
        latest = max((workspace / "data/features/poi/periods").iterdir())
        return pd.read_parquet(latest).set_index("poi")["grade"][tilted["poi"]], ran

    grade, ran = next_weeks_grade()
    assert grade == "low"
    assert "coverage-map" not in ran
    cells = pd.read_csv(table := raw / "cells/simulated-cells.csv", index_col="cell")
    cells.loc[change.cell, "mechanical_tilt_deg"] += change.tilt_deg - change.was_tilt_deg
    cells.to_csv(table)
    assert next_weeks_grade()[0] != "low"
    assert pd.read_csv(table, index_col="cell").equals(cells)


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes(workspace, tmp_path):
    distributed = pytest.importorskip("distributed")
    drops.add_weeks(workspace / "data/raw", drops.Record(seed=0, scale=0.3), 16, print)
    workspace.keep_only("coverage", "poi").set(QUICK)
    targets = [f"coverage-{step}" for step in ("map", "tiles", "predict", "fix")]
    workspace.repro(*targets)
    assert not pd.read_csv(workspace / "reports/coverage/fixes/changes.csv").empty

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        twin = workspace.twin(tmp_path / "twin")
        twin.set({"cluster": cluster.scheduler_address})
        twin.repro(*targets)
    assert twin.outputs() == workspace.outputs()
