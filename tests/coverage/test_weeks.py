"""Weekly drops of samples: drift, challengers, and what is worked out again."""

import shutil
from contextlib import chdir
from dataclasses import replace
from unittest.mock import patch

import pandas as pd
import pytest

from ranflow.coverage import residuals, retraining, stage_inputs
from ranflow.pipeline.findings import CELLS_CHANGED, MODEL_STALE
from ranflow.pipeline.retraining import compare
from ranflow.workspace.runner import run_stage
from tests.coverage.small import CORNER, cell, heard, network, town, write_town
from tests.workspaces import Workspace

TRUTH = {"reach_m": 200, "offset_db": 6, "diffraction_share": 0.3, "pattern_share": 0.5}
CELLS = [
    cell(f"{site}-{sector}x", 41 + 60 * (site // 3), 41 + 60 * (site % 3), 120.0 * sector)
    for site in range(9)
    for sector in range(3)
]
TRAINING = 8


def metres(row, column):
    return {"x_m": CORNER[0] + 5 * column + 2, "y_m": CORNER[1] - 5 * row - 2}


def write_table(workspace, cells):
    same = {"height_m": 30, "frequency_mhz": 2600}
    rows = [
        {"cell": one.name, **metres(one.mast.row, one.mast.column), **same}
        | {name: getattr(one, name) for name in ("azimuth_deg", "tilt_deg", "power_dbm")}
        for one in cells
    ]
    pd.DataFrame(rows).to_csv(workspace / "data/raw/cells/cells.csv", index=False)


def drop(workspace, week, cells=CELLS, **truth):
    rows = heard(network(town(), *cells, **TRUTH | truth), 120, week)
    rows = rows.assign(**metres(rows.pop("row"), rows.pop("column")))
    rows["time"] = pd.Timestamp.fromisocalendar(2026, week, 2)
    rows.loc[0, "rsrp_dbm"] = 7
    rows.to_parquet(workspace / f"data/raw/mdt/{week}.parquet")


def run(workspace, *steps):
    with chdir(workspace.root):
        for step in steps:
            run_stage(f"coverage-{step}")


def findings(workspace, week):
    run(workspace, "validate", "calibrate", "predict", "drift")
    report = workspace.json(f"reports/coverage/drift/2026-W{week:02}.json")
    return {(one["kind"], one["column"], *one["where"][:1]) for one in report["findings"]}


@pytest.fixture(scope="module")
def eight_weeks(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("eight weeks"))
    window = {"start": None, "end": None, "periods": TRAINING}
    workspace.set({"coverage.training_window": window, "coverage.propagation.reach_m": 200})
    write_town(workspace / "data/raw/maps")
    write_table(workspace, CELLS)
    for week in range(1, TRAINING + 1):
        drop(workspace, week)
    run(workspace, "validate", "calibrate", "predict", "map")
    return workspace


@pytest.fixture
def calibrated(eight_weeks, tmp_path):
    return Workspace(shutil.copytree(eight_weeks.root, tmp_path / "copy"))


def test_each_weeks_impossible_rows_are_set_aside(eight_weeks):
    set_aside = pd.read_csv(eight_weeks / "reports/coverage/set_aside.csv")
    results = pd.read_csv(eight_weeks / "reports/coverage/expectations.csv")
    assert set_aside["period"].tolist() == [f"2026-W0{week}" for week in range(1, 9)]
    assert results.groupby("columns")["failed"].sum().to_dict() == {"rsrp_dbm": 8, "time": 0}


def test_a_quiet_week_a_stale_model_and_a_changed_antenna_are_told_apart(calibrated):
    weaker = [replace(CELLS[0], power_dbm=7), *CELLS[1:]]
    drop(calibrated, 9)
    drop(calibrated, 10, offset_db=11)
    drop(calibrated, 11, weaker)
    changed, mismatch = (
        (CELLS_CHANGED, name, "0-0x") for name in ("signal_change_db", "table_mismatch_db")
    )
    assert not findings(calibrated, 9)
    kinds = {kind for kind, *_ in findings(calibrated, 10)}
    assert MODEL_STALE in kinds
    assert CELLS_CHANGED not in kinds
    assert {changed, mismatch} <= (found := findings(calibrated, 11))
    assert MODEL_STALE not in {kind for kind, *_ in found}

    write_table(calibrated, weaker)
    assert {changed, mismatch} & findings(calibrated, 11) == {changed}


def test_a_changed_row_keeps_the_model_and_redoes_only_that_cell(calibrated, tmp_path):
    model = calibrated.json("models/coverage/field/manifest.json")["id"]
    write_table(calibrated, [replace(CELLS[0], tilt_deg=7), *CELLS[1:]])
    run(calibrated, "validate", "calibrate")
    with patch.object(residuals, "terms_of", wraps=residuals.terms_of) as terms_of:
        run(calibrated, "predict")
    assert calibrated.json("models/coverage/field/manifest.json")["id"] == model
    assert {name for call in terms_of.call_args_list for name in call.args[1]["cell"]} == {"0-0x"}

    run(twin := calibrated.twin(tmp_path / "twin"), "validate", "calibrate", "predict")
    assert contents(twin, "data/predicted") == contents(calibrated, "data/predicted")
    cached = contents(twin, ".ranflow/cache/coverage-predict")
    assert cached == contents(calibrated, ".ranflow/cache/coverage-predict")


def test_a_new_week_redoes_no_map_and_no_earlier_week(calibrated):
    drop(calibrated, 9)
    with (
        patch.object(residuals, "terms_of", wraps=residuals.terms_of) as terms_of,
        patch.object(stage_inputs, "cover") as cover,
    ):
        run(calibrated, "validate", "calibrate", "predict", "map")
    assert (terms_of.call_count, cover.call_count) == (1, 0)


@pytest.mark.slow
def test_a_later_calibration_beats_a_stale_one(calibrated):
    for week in range(9, 13):
        drop(calibrated, week, offset_db=12)
    run(calibrated, *retraining.STEPS)
    champion = retraining.record(calibrated.root)
    calibrated.set({"coverage.training_window": {"start": "2026-02-23", "periods": 2}})
    run(calibrated, *retraining.STEPS)
    challenger = retraining.record(calibrated.root)
    assert (challenger.trained, len(challenger.usable)) == (["2026-W09", "2026-W10"], 12)
    assert champion.model != challenger.model
    assert compare(champion, challenger, ["2026-W11", "2026-W12"]).challenger_wins
    assert not compare(champion, challenger, ["2026-W07", "2026-W08"]).challenger_wins


def contents(workspace, folder):
    paths = (path for path in (workspace / folder).rglob("*") if path.is_file())
    return {path.relative_to(workspace.root): path.read_bytes() for path in paths}
