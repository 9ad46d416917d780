"""The manual's commands, examples and links, as they are written."""

import re
import runpy
import shutil
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from tests.poi.small import day
from tests.workspaces import ROOT, Workspace

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a server, an install or a whole history. By first line, the test that does the same.
TESTED_ELSEWHERE = {
    "make run": "test_an_install_runs_outside_the_checkout",
    "pip install": "test_an_install_runs_outside_the_checkout",
    "ranflow demo --next-week": "test_an_install_runs_outside_the_checkout",
    "dvc exp run": "test_metrics_plots_and_experiments",
    "python flows/weekly.py": "test_the_flow_runs_a_task_a_stage_and_leaves_the_lock_that_dvc_does",
    "python flows/serve.py": "test_the_schedule_starts_a_served_run_that_links_pushes_and_notifies",
    "prefect worker start": "test_a_worker_runs_the_deployment_and_does_not_retry_bad_data",
    "ranflow retrain": "test_a_better_challenger_is_promoted_and_can_be_undone",
    "dask scheduler": "test_every_track_gives_the_same_bytes_with_helpers_and_on_a_cluster",
}
WRITTEN = {
    "your-data.md": ["network/reports/poi/grades.csv", "network/data/raw/mdt/week-scrubbed.csv"],
    "rsrp.md": ["predicted.csv", "comparison.csv", "model/manifest.json"],
    "coverage.md": ["maps/rsrp.tif", "plan/changes.csv"],
    "channel.md": ["stats.html", "next.csv", "backtest.csv"],
    "learn.md": [],
}
"""The pages whose examples run here, and files that they must leave."""
QUICK = {
    "rsrp.compare": {"models": ["mean", "cost231_calibrated"], "splits": ["block"]},
    "coverage.propagation.reach_m": 400,
    "coverage.plan.rounds": 0,
    "channel.search.generations": 3,
}


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    found = [re.sub(r"source \.venv/bin/activate.*\n", "", block) for block in found]
    return [block for block in found if not block.startswith(tuple(TESTED_ELSEWHERE))]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """A folder with every file that the examples name, most of them from the simulated city."""
    city = Workspace.create(tmp_path_factory.mktemp("city"))
    city.set(QUICK)
    city.run("ranflow", "demo", "--scale", "0.25", "--weeks", "1")
    folder = tmp_path_factory.mktemp("exports")
    for name, source in {
        "params.yaml": "params.yaml",
        "cells.csv": "data/raw/cells/simulated-cells.csv",
        "roofs.csv": "data/raw/candidates/simulated-candidates.csv",
        "dem.tif": "data/raw/maps/simulated-terrain.tif",
        "buildings.tif": "data/raw/maps/simulated-buildings.tif",
    }.items():
        shutil.copy(city / source, folder / name)
    samples = pd.read_parquet(city / "data/raw/mdt/simulated-2026-W02.parquet")[:1500]
    for name in ("drive.csv", "mdt.csv", "points.csv"):
        samples.to_csv(folder / name, index=False)
    (folder / "exports").mkdir()
    day(2).to_csv(folder / "exports/monday.csv", index=False)
    noise = np.random.default_rng(0).normal(size=(64, 200, 2)) @ [1, 1j]
    savemat(folder / "cir.mat", {"cir": noise * (1e-4 + np.exp(-np.arange(64) / 3))[:, None]})
    return folder


@pytest.mark.parametrize("page", WRITTEN)
def test_the_examples_run(page, exports, tmp_path):
    folder = Workspace(shutil.copytree(exports, tmp_path / "home"))
    commands = blocks(ROOT / "docs" / page, "sh")
    if page == "your-data.md":  # its second example mends a file that has since arrived
        export = "time,cell,imsi,longitude,latitude\\n2026-03-02 10:00,c00,001010000000001,1,1\\n"
        commands.insert(1, f"printf '{export}' > data/raw/mdt/week.csv\n")
    folder.run("bash", "-ec", "".join(commands), HOME=str(folder.root))
    for number, code in enumerate(blocks(ROOT / "docs" / page, "python")):
        (script := tmp_path / f"example_{number}.py").write_text(code)
        with chdir(folder.root):
            assert runpy.run_path(str(script))
    assert [name for name in WRITTEN[page] if not (folder / name).exists()] == []


def test_no_example_goes_untested():
    with_examples = {page.name for page in PAGES if blocks(page, "(?:sh|python)")}
    assert with_examples == set(WRITTEN)
    tests = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("*.py"))
    assert [name for name in TESTED_ELSEWHERE.values() if f"def {name}(" not in tests] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]
