import shutil
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from ranflow.channel import checks, models
from ranflow.channel.forecasts import Trace
from ranflow.errors import InputError
from ranflow.pipeline.cache import Entry
from ranflow.workspace.params import load_params
from tests.channel.small import two_paths, two_taps, wandering
from tests.workspaces import Workspace, params_in_manual

QUICK = {"channel.search.generations": 5, "channel.compare": [], "channel.forecast.horizon": 2}
SPREADS_NS = wandering(300)


def drop(workspace, name, table):
    (workspace / "data/raw/channel").mkdir(exist_ok=True)
    table.to_csv(workspace / "data/raw/channel" / name, index=False)


def report(workspace, name):
    return pd.read_csv(workspace / f"reports/channel/{name}.csv")


@pytest.fixture
def workspace(workspace):
    return workspace.keep_only("channel")


@pytest.fixture(scope="module")
def one_link(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("one link")).keep_only("channel")
    workspace.set(QUICK | {"channel.training_window.snapshots": 210})
    drop(workspace, "a.csv", two_paths(SPREADS_NS[:240]))
    workspace.repro()
    return workspace


@pytest.fixture
def trained(one_link, tmp_path):
    return Workspace(shutil.copytree(one_link.root, tmp_path / "copy"))


def test_the_pipeline_gives_what_python_gives(one_link):
    trace = Trace.of(SPREADS_NS[:240], params=load_params(one_link / "params.yaml").channel)
    for name, expected in {"backtests": trace.backtest(), "forecasts": trace.forecast(2)}.items():
        np.testing.assert_allclose(report(one_link, name)[expected.columns], expected, rtol=1e-6)
    assert set(report(one_link, "comparison")["model"]) == {
        "auto",
        "ga_lssvm",
        "ar",
        "smoothing",
        "last_value",
    }
    assert 'href="channel/pages/a.html"' in (one_link / "reports/index.html").read_text()
    assert not one_link.json("reports/channel/drift/a.from-0000210.json")["alert"]


def test_a_new_file_recomputes_only_its_own_series(trained):
    before = report(trained, "forecasts")
    drop(trained, "b <i>.csv", pd.DataFrame({"=<script>x": wandering(220, seed=1)}))
    with (
        patch.object(checks, "read_sounding", wraps=checks.read_sounding) as reader,
        patch.object(models, "fit", wraps=models.fit) as fit,
    ):
        trained.repro()
    assert [call.args[0].name for call in reader.call_args_list] == ["b <i>.csv"]
    assert [call.args[0] for call in fit.call_args_list] == ["ar", "ga_lssvm", "smoothing"]
    after = report(trained, "forecasts")
    pd.testing.assert_frame_equal(after[:2], before)
    assert list(after["series"][2:]) == ["'=<script>x"] * 2
    for page in ("index.html", "channel/pages/b--i-.html"):
        assert "<script>x" not in (trained / "reports" / page).read_text()


def test_a_file_that_grows_does_not_retrain_and_its_drift_shows(trained):
    rough = SPREADS_NS[240:270] + 60 + 20 * np.random.default_rng(0).normal(size=30)
    drop(trained, "a.csv", two_paths(np.r_[SPREADS_NS[:240], rough]))
    assert not {"channel-search", "channel-train"} & set(trained.repro())
    drift = trained.json("reports/channel/drift/a.from-0000240.json")
    assert drift["alert"]
    assert {(one["kind"], one["column"]) for one in drift["findings"]} >= {
        ("shifted", "rms_delay_spread_ns"),
        ("model stale", "error in rms_delay_spread_ns"),
    }


def test_the_default_window_stays_once_it_is_full(workspace):
    def training(rows):
        drop(workspace, "a.csv", pd.DataFrame({"level": wandering(3000)[:rows]}))
        workspace.repro("channel-features")
        return workspace.outputs()["data/features/channel/training"]

    assert training(2200) == training(3000)


@pytest.mark.slow
def test_a_clone_works_only_on_what_is_new(trained, tmp_path):
    trained.run("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    trained.run("dvc", "push")
    trained.run("git", "add", "--all")
    trained.run("git", "commit", "--message", "A run")
    trained.run("git", "clone", ".", tmp_path / "clone")
    clone = Workspace(tmp_path / "clone")
    clone.run("dvc", "pull")

    def filled(workspace):
        drop(workspace, "b.csv", two_paths(wandering(240, seed=1)))
        with patch.object(Entry, "fill", autospec=True, side_effect=Entry.fill) as fill:
            workspace.repro()
        paths = {call.args[0].path for call in fill.call_args_list}
        return {path for path in paths if path.parent.name not in {"file-digests", "code"}}

    assert filled(clone) == filled(trained)


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes(one_link, tmp_path):
    twin = one_link.twin(tmp_path / "twin")
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        twin.set({"cluster": cluster.scheduler_address})
        with patch.object(models, "fit", side_effect=AssertionError("a worker should fit")):
            twin.repro()
    assert twin.outputs() == one_link.outputs()


def test_the_manuals_layout_and_a_link_too_short_to_forecast(workspace):
    (workspace / "data/raw/channel").mkdir(exist_ok=True)
    np.save(workspace / "data/raw/channel/cir_1.npy", two_taps().T)
    with pytest.raises(InputError, match=r"channel\.files"):
        workspace.repro()
    workspace.set(params_in_manual("channel.md", "What a file does not say"))
    workspace.repro()
    np.testing.assert_allclose(
        report(workspace, "statistics/cir_1")["rms_delay_spread_ns"], 16, rtol=1e-3
    )
    assert report(workspace, "forecasts").empty
    assert "too short to fit" in (workspace / "reports/index.html").read_text()


def test_impossible_snapshots_are_set_aside_until_there_are_too_many(workspace):
    series = pd.DataFrame({"rms_delay_spread_ns": np.where(np.arange(100) == 7, -999, 50.0)})
    drop(workspace, "a.csv", series)
    workspace.repro("channel-validate")
    assert list(report(workspace, "set_aside")["snapshot"]) == [7]
    assert report(workspace, "statistics/a")["rms_delay_spread_ns"].isna().sum() == 1
    drop(workspace, "a.csv", -series)
    with pytest.raises(InputError, match="99 of its 100 snapshots are impossible"):
        workspace.repro("channel-validate")


def test_simulated_and_real_links_do_not_mix(trained):
    drop(trained, "b.csv", two_paths(SPREADS_NS).assign(simulated=True))
    with pytest.raises(InputError, match="is simulated"):
        trained.repro()
