"""DVC's and Prefect's own commands, in processes of their own."""

import json
import os
import re
import sqlite3
from contextlib import closing

import pytest

from tests.poi.small import QUICK, day, drop
from tests.workspaces import ROOT

HEAVY = {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "torch", "numba", "prefect"}


def with_days(workspace, last):
    workspace.set(QUICK)
    drop(workspace, "days", *map(day, range(2, last + 1)))
    return workspace


def test_the_flow_runs_a_task_a_stage_and_leaves_the_lock_that_dvc_does(workspace, tmp_path):
    hook = os.pathsep.join([str(ROOT / "tests/workspace/connections"), str(ROOT / "src")])
    log = tmp_path / "connections"
    with_days(workspace.keep_only("poi"), 7).run(
        "python", "flows/weekly.py", PYTHONPATH=hook, CONNECTIONS_LOG=str(log)
    )
    assert {"127.0.0.1"} <= set(log.read_text().split()) <= {"127.0.0.1", "localhost", "::1"}

    twin = workspace.twin(tmp_path / "twin")
    twin.repro()
    assert (workspace / "dvc.lock").read_text() == (twin / "dvc.lock").read_text()

    with closing(sqlite3.connect(tmp_path / "prefect/prefect.db")) as database:
        runs = database.execute("select name, state_name from task_run").fetchall()
        artifacts = dict(database.execute("select key, data from artifact"))
    completed = {name.rpartition("-")[0] for name, state in runs if state == "Completed"}
    assert completed >= {"data/raw.dvc", "poi-validate", "poi-search", "poi-drift", "report"}
    assert "next_period.transition_table.brier" in artifacts["poi-metrics"]


@pytest.mark.slow
def test_metrics_plots_and_experiments(workspace):
    with_days(workspace, 7).run("dvc", "repro")
    workspace.run("git", "add", "--all")
    workspace.run("git", "commit", "--message", "First run")
    workspace.run("dvc", "plots", "show")
    assert (workspace / "dvc_plots/index.html").read_text().count("vegaEmbed(") >= 4

    drop(workspace, "next", day(8))
    workspace.run("dvc", "exp", "run", "-S", "poi.train.model=ga_bp")
    changes = json.loads(workspace.run("dvc", "metrics", "diff", "--json"))
    changed = changes["reports/poi/metrics.json"]
    assert changed["network_share"]["new"] == 1
    assert changed["next_period.periods"]["diff"] == 1


def test_help_and_a_run_with_nothing_to_do_import_no_heavy_library(trained):
    for command in (["ranflow", "--help"], ["dvc", "repro"]):
        printed = trained.run(*command, PYTHONPROFILEIMPORTTIME="1")
        imported = set(re.findall(r"\| +(\w+)$", printed, re.MULTILINE))
        assert "typer" in imported
        assert imported.isdisjoint(HEAVY)
