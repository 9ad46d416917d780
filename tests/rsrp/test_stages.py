import shutil

import pandas as pd
import pytest

from ranflow import rsrp
from ranflow.errors import InputError
from ranflow.rsrp.sampling import of_some_cells
from tests.poi import small
from tests.rsrp.town import CELL_COLUMNS, town, towns
from tests.workspaces import Workspace

QUICK = {
    "rsrp.period": "day",
    "rsrp.training_window.periods": 5,
    "rsrp.compare.models": ["uma_calibrated"],
}
LEARNING = {"rsrp-reduce", "rsrp-search", "rsrp-train", "rsrp-compare"}


def drop(workspace, day, change_db=0):
    rows = town(15, 3, seed=day)[["cell", "x", "y", "rsrp", "building_m"]]
    rows = rows.assign(time=f"2026-03-{day:02} 12:00", rsrp=rows["rsrp"] + change_db)
    rows.to_csv(workspace / f"data/raw/mdt/{day}.csv", index=False)


def list_cells(workspace):
    cells = town(1, 3)[[*CELL_COLUMNS, "electrical_tilt_deg", "mechanical_tilt_deg"]]
    cells.to_csv(workspace / "data/raw/cells/cells.csv", index=False)


@pytest.fixture(scope="module")
def six_days(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("measured days")).keep_only("rsrp")
    workspace.set(QUICK)
    list_cells(workspace)
    for day in range(1, 7):
        drop(workspace, day)
    workspace.repro()
    return workspace


@pytest.fixture
def trained(six_days, tmp_path):
    return Workspace(shutil.copytree(six_days.root, tmp_path / "copy"))


def test_a_first_run(six_days):
    unseen = six_days.json("reports/rsrp/metrics.json")["unseen_periods"]
    assert unseen["rows"] == 405
    assert unseen["rmse_db"] < 0.6 * unseen["baseline_rmse_db"]
    assert not six_days.json("reports/rsrp/drift/2026-03-06.json")["alert"]
    table = pd.read_csv(six_days / "reports/rsrp/comparison.csv")
    assert table.groupby("split")["model"].agg(set).tolist() == [{"uma_calibrated", "mean"}] * 4
    assert "It beats the baseline so far" in (six_days / "reports/index.html").read_text()

    stored = rsrp.Predictor.load(six_days / "models/rsrp/train")
    made = stored.predict(six_days / "data/raw/mdt/6.csv")
    written = pd.read_parquet(six_days / "data/predicted/rsrp/periods/2026-03-06.parquet")
    assert sorted(made["predicted_dbm"]) == sorted(written["predicted_dbm"])


def test_a_new_period_does_not_retrain_and_a_worse_one_alerts(trained):
    drop(trained, 7, change_db=-8)
    assert not LEARNING & set(trained.repro())
    report = trained.json("reports/rsrp/drift/2026-03-07.json")
    assert {"network worse", "model stale"} <= {one["kind"] for one in report["findings"]}


def test_new_measurements_of_one_cell_redo_only_the_features_that_they_affect(
    workspace, capsys, monkeypatch
):
    monkeypatch.setattr("ranflow.rsrp.regions.REGION_ROWS", 400)
    monkeypatch.setattr("ranflow.rsrp.trend.TREND_CELLS", 6)
    workspace.keep_only("rsrp")
    rows = pd.concat(towns(3, 30, 2))
    rows.to_csv(workspace / "data/raw/mdt/towns.csv", index=False)
    workspace.repro("rsrp-train")
    others = rows[~rows["cell"].isin(of_some_cells(rows, 6)["cell"])]
    late = others[:5].assign(x=lambda some: some["x"] + 1)
    late.to_csv(workspace / "data/raw/mdt/late.csv", index=False)
    capsys.readouterr()
    workspace.repro("rsrp-train")
    said = capsys.readouterr().out
    assert "1 of 3 regions are new or have changed" in said
    assert "1 of 3 regions need new nearby features" in said
    model = workspace.outputs()["models/rsrp/train"]
    for folder in (".ranflow/cache", ".dvc/cache", "data/features", "models"):
        shutil.rmtree(workspace / folder)
    workspace.repro("rsrp-train")
    assert workspace.outputs()["models/rsrp/train"] == model


def test_a_dated_cell_table_describes_only_the_measurements_from_its_day(trained):
    folder = trained / "data/raw/cells"
    cells = pd.read_csv((folder / "cells.csv").rename(folder / "cells-2026-03-01.csv"))
    cells.assign(power_dbm=21).to_csv(folder / "cells-2026-03-07.csv", index=False)
    drop(trained, 7, change_db=6)
    assert not LEARNING & set(trained.repro("rsrp-train", "rsrp-predict"))
    made = pd.read_parquet(trained / "data/predicted/rsrp/periods/2026-03-07.parquet")
    assert (made["predicted_dbm"] - made["rsrp_dbm"]).mean() == pytest.approx(0, abs=0.6)
    assert made["outside"].str.contains("antenna has changed").all()

    trained.set({"rsrp.training_window.periods": 7})
    trained.repro("rsrp-features")
    links = pd.read_parquet(trained / "data/features/rsrp/links")
    earlier = links["cell"].str.endswith("(earlier)")
    assert links.groupby(earlier)["power_dbm"].agg(set).to_dict() == {False: {21}, True: {15}}


def test_a_long_period_is_checked_whole_and_sampled_for_the_rest(trained, monkeypatch):
    monkeypatch.setattr("ranflow.pipeline.partitions.SPAN_VALUES", 6000)
    trained.set({"rsrp.max_rows.period": 1000})
    rows = town(300, 3)[["cell", "x", "y", "rsrp"]]
    rows = rows[(rows["cell"] != "T00a") | (rows.index < 20)]
    rows = rows.assign(time=[f"2026-03-07 {line % 24:02}:00" for line in rows.index])
    rows.loc[8000, "cell"] = "X"
    pd.concat([rows, rows[-100:-50]]).to_csv(trained / "data/raw/mdt/7.csv", index=False)
    trained.repro("rsrp-validate")
    summary = trained.json("data/validated/rsrp/index.json")["periods"]["2026-03-07"]
    assert (summary["rows"], summary["repeated_rows"]) == (len(rows) - 1, 49)
    kept = pd.read_parquet(trained / "data/validated/rsrp/periods/2026-03-07.parquet")
    assert 750 < len(kept) == summary["kept_rows"] < 1100
    assert (kept["cell"] == "T00a").sum() == 20
    even = (kept["draw"] < summary["even_share"]).sum()
    assert even == pytest.approx(summary["even_share"] * len(rows), rel=0.25)

    pd.concat([rows, rows[-100:-50]])[::-1].to_csv(trained / "data/raw/mdt/7.csv", index=False)
    trained.repro("rsrp-validate")
    assert trained.json("data/validated/rsrp/index.json")["periods"]["2026-03-07"] == summary


@pytest.mark.slow
def test_a_cluster_gives_the_same_outputs(six_days, tmp_path, cluster):
    twins = [six_days.twin(tmp_path / name) for name in ("here", "there")]
    for twin in twins:
        twin.set({"rsrp.compare.models": ["default", "forest", "ga_elman"]})
    twins[1].set({"cluster": cluster})
    for twin in twins:
        twin.repro("rsrp-compare", "rsrp-predict")
    assert twins[0].outputs() == twins[1].outputs()


def test_the_search_stage_feeds_an_elman_network(trained):
    trained.set({"rsrp.model": "improved_ga_elman", "rsrp.search.generations": 5})
    assert trained.repro("rsrp-train") == ["rsrp-search", "rsrp-train"]
    assert len(pd.read_csv(trained / "reports/rsrp/plots/search.csv")) == 6
    assert trained.json("models/rsrp/train/manifest.json")["model"] == "improved_ga_elman"


def test_bad_rows_are_listed_and_too_many_stop_the_run(trained):
    path = trained / "data/raw/mdt/6.csv"
    rows = pd.read_csv(path)
    rows.loc[0, "rsrp"], rows.loc[1, "cell"] = 99, "=X"
    rows.to_csv(path, index=False)
    trained.repro("rsrp-validate")
    listed = pd.read_csv(trained / "reports/rsrp/set_aside.csv").set_index("line")["reason"]
    assert listed.to_dict() == {
        2: "the RSRP is not in dBm from -156 to -31",
        3: "cell =X is not in the cell table",
    }
    rows.assign(cell="X").to_csv(path, index=False)
    with pytest.raises(InputError, match=r"6\.csv, lines 3, 4, .* cell X is not in the cell table"):
        trained.repro("rsrp-validate")


@pytest.mark.slow
def test_an_untimed_table_trains_beside_the_poi_tracks_counters(workspace):
    workspace.set(small.QUICK | QUICK | {"rsrp.model": "cost231_calibrated"})
    small.drop(workspace, 2, small.day(2))
    town(10, 2).to_csv(workspace / "data/raw/mdt/joined.csv", index=False)
    workspace.repro()
    assert workspace.json("reports/rsrp/metrics.json")["rows"] == 120
    assert workspace.json("reports/poi/validation.json")["samples"] == 0


@pytest.mark.slow
def test_samples_that_this_track_cannot_use_are_no_error(workspace):
    drop(workspace.keep_only("rsrp"), 1)
    workspace.repro()
    assert "need a cell table" in workspace.json("reports/rsrp/metrics.json")["status"]
    assert "need a cell table" in (workspace / "reports/index.html").read_text()


@pytest.mark.slow
def test_a_challenger_takes_over_when_the_signal_has_changed(trained):
    for day in range(7, 14):
        drop(trained, day, change_db=-8)
    assert "Promoted rsrp model" in trained.run("ranflow", "retrain", "rsrp")
    (promotion,) = trained.json("promotions.json")["promotions"]
    (record,) = promotion["contests"]
    assert record["challenger"] == trained.json("models/rsrp/train/manifest.json")["id"]
    assert record["comparison"]["challenger_error"] < record["comparison"]["champion_error"] - 2


def test_the_report_counts_rows_of_cells_that_the_table_lacks(trained):
    drop(trained, 7)
    file = trained / "data/raw/mdt/7.csv"
    file.write_text(file.read_text().replace("T00a", "renumbered"))
    trained.repro()
    assert "15 rows set aside: the cell table lacks" in (trained / "reports/index.html").read_text()
    assert "Every row passed" not in (trained / "reports/site/rsrp-checks.html").read_text()
