from contextlib import chdir

import pandas as pd
import pytest

from ranflow.demo import drops
from ranflow.errors import InputError
from ranflow.pipeline.raw import files_in
from tests.workspaces import Workspace


def write(raw, *batches, seed=0):
    record = drops.Record(seed, 0.25)
    for weeks in batches:
        drops.add_weeks(raw, record, weeks, print)
    return record


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("city"))
    drops.add_weeks(workspace / "data/raw", drops.Record(0, 1.0), 16, print)
    workspace.repro("poi-features")
    return workspace


@pytest.fixture(scope="module")
def city(graded):
    """The scores of each fault's POI, with the fault's first week at 0."""
    workspace, record = graded, drops.read_record(graded / "data/raw")
    with chdir(workspace / "data/features/poi/periods"):
        rows = pd.read_parquet(".").sort_values("period")
    return {
        fault["kind"]: rows[rows["poi"] == fault["poi"]]
        .assign(cell=fault["cell"])
        .set_axis(range(-fault["first_week"], 16 - fault["first_week"]))
        for fault in record.faults
    }


def test_a_seed_gives_one_city_however_the_weeks_are_added(tmp_path):
    assert write(tmp_path / "a", 2).files == write(tmp_path / "b", 1, 1).files
    assert write(tmp_path / "a2", 1).files != write(tmp_path / "c", 1, seed=1).files


def test_the_over_tilted_cell_shows_as_bad_coverage(city):
    rows = city["over-tilted cell"]
    assert list(rows.loc[-1:0, "grade"] == "low") == [False, True]
    assert "mr_coverage" in rows.loc[0, "causes"]


def test_congestion_is_traced_to_its_cell(city):
    rows = city["congestion"]
    assert list(rows.loc[-1:0, "grade"] == "low") == [False, True]
    assert rows.loc[0, "cells"].startswith(rows.loc[0, "cell"])
    assert rows.loc[0, "dl_prb_use"] > 1.5 * rows.loc[-1, "dl_prb_use"]


def test_the_silent_cell_is_named(city):
    rows = city["silent cell"]
    assert list(rows.loc[-1:0, "silent_cells"]) == ["", rows.loc[0, "cell"]]
    assert rows.loc[0, "score"] <= rows.loc[-1, "score"]


def test_the_new_site_lifts_its_poi(city):
    assert city["site opens"]["score"].diff()[0] > 1


@pytest.mark.slow
def test_each_planted_fault_raises_an_alert_that_names_it(graded):
    graded.repro("poi-drift")
    assert graded.json("reports/poi/drift/2026-W14.json")["findings"] == []
    for fault in graded.json("data/raw/simulated.json")["faults"]:
        report = graded.json(f"reports/poi/drift/{fault['first_period']}.json")
        named = [name for one in report["findings"] if not one["ongoing"] for name in one["where"]]
        assert report["alert"]
        assert fault["poi"] in named or any(name.startswith(fault["cell"]) for name in named), fault


def test_removal_takes_the_citys_files_and_only_those(tmp_path):
    record = write(tmp_path, 1)
    mine, edited = tmp_path / "kpi/mine.csv", tmp_path / "cells/simulated-cells.csv"
    for path in (mine, edited):
        path.write_text("real")
    with pytest.raises(InputError, match="must not mix"):
        drops.add_weeks(tmp_path, record, 1, print)
    assert drops.remove(tmp_path, record) == [edited]
    assert files_in(tmp_path) == [edited, mine]
