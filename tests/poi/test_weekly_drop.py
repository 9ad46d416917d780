import random
import shutil
from unittest.mock import patch

import pytest

from ranflow.errors import InputError
from ranflow.pipeline import fingerprints
from ranflow.poi import checks
from tests.poi.small import day, drop, grades

TRAINING = {"poi-reduce", "poi-search", "poi-train"}


def poi_stages(workspace):
    return {name.removeprefix("poi-") for name in workspace.repro() if name.startswith("poi-")}


def test_a_new_period_reads_only_its_file_and_does_not_retrain(trained, capsys):
    assert trained.repro() == []
    tracked = (trained / "data/raw.dvc").read_text()
    drop(trained, 8, day(8))
    with patch.object(checks, "stream_counters", wraps=checks.stream_counters) as reader:
        assert poi_stages(trained) == {"validate", "features", "predict", "drift"}
    assert [call.args[0].name for call in reader.call_args_list] == ["8.csv"]
    assert "poi-validate: added 2026-03-08\n" in capsys.readouterr().out

    latest = grades(trained).loc["2026-03-08"]
    assert latest[["p_low", "p_mid", "p_high"]].sum(axis=1).to_numpy() == pytest.approx(1)
    assert latest.loc["c11", "p_low"] > 10 * latest.loc["c00", "p_low"]
    assert trained.json("reports/poi/metrics.json")["next_period"]["rows"] == 24
    assert (trained / "data/raw.dvc").read_text() != tracked

    (trained / "data/raw/kpi/8.csv").unlink()
    trained.repro()
    assert "poi-validate: removed 2026-03-08\n" in capsys.readouterr().out
    assert not (trained / "reports/poi/drift/2026-03-08.html").exists()


def test_only_a_correction_inside_the_window_retrains(trained, capsys):
    drop(trained, 7, day(7, seed=1))
    assert not TRAINING & set(trained.repro())
    assert "changed 2026-03-07\n" in capsys.readouterr().out
    drop(trained, 3, day(3, seed=1))
    assert set(trained.repro()) >= TRAINING


def test_backfilling_moves_the_window_and_the_run_says_so(trained, capsys):
    drop(trained, 1, day(1))
    assert set(trained.repro()) >= TRAINING
    said = capsys.readouterr().out
    assert "the training window has moved from 2026-03-02 to 2026-03-06, so" in said
    assert "the training window is 2026-03-01 to 2026-03-05" in said


def test_nothing_learned_depends_on_later_periods(trained):
    before, early = trained.outputs(), grades(trained).loc[:"2026-03-06"]
    drop(trained, 7, day(7).eval("rrc_succ = rrc_att // 2"))
    trained.repro()
    assert all(trained.outputs()[path] == before[path] for path in before if "models/" in path)
    assert grades(trained).loc[:"2026-03-06"].equals(early)
    assert (grades(trained).loc["2026-03-07", "grade"] == "low").all()
    report = trained.json("reports/poi/drift/2026-03-07.json")
    assert report["alert"]
    assert ("rrc_setup", "network worse") in {(f["column"], f["kind"]) for f in report["findings"]}


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"drift.false_alarm_rate": 0.1}, {"drift"}),
        ({"poi.train.model": "ga_bp"}, {"train", "predict", "drift"}),
        ({"poi.search.mutation": 0.5}, {"search", "train", "predict", "drift"}),
        ({"poi.validation.max_set_aside_share": 0.5}, {"validate"}),
        ({"poi.kpis.rrc_setup.target": 0.5}, {"validate", "features", "predict", "drift"}),
    ],
)
def test_a_param_re_runs_what_depends_on_it(trained, change, stages):
    trained.set(change)
    assert poi_stages(trained) == stages


def test_a_change_of_code_re_runs_what_uses_it(trained, tmp_path, monkeypatch):
    shutil.copytree(fingerprints.SOURCE_ROOT / "ranflow", tmp_path / "ranflow")
    monkeypatch.setattr(fingerprints, "SOURCE_ROOT", tmp_path)
    with (tmp_path / "ranflow/poi/stages/drift.py").open("a") as file:
        file.write("# edited\n")
    assert poi_stages(trained) == {"drift"}


def test_bad_data_stops_the_run_and_harms_nothing(trained):
    def kept():
        files = [*(trained / "models").rglob("*.*"), *(trained / "data/raw").rglob("*.csv")]
        return {path: path.read_bytes() for path in [*files, trained / "reports/poi/grades.csv"]}

    drop(trained, 8, day(8).drop(columns="rrc_succ"))
    before = kept()
    with pytest.raises(InputError, match=r"8\.csv: the column for rrc_succ is gone in 2026-03-08"):
        trained.repro()
    assert kept() == before


PARAMS = [
    {"seed": 1},
    {"calendar": [{"name": "fair", "start": "2026-03-03"}]},
    {"input.columns": {"dl_prb_used": "rrc_succ", "dl_prb_avail": "rrc_att"}},
    {"poi.preset": "published"},
    {"poi.kpis.rrc_setup.weight": 3},
    {"poi.kpis.dl_prb_use.formula": "mean(dl_prb_used)"},
    {"poi.kpis.dl_prb_use.better": "high"},
    {"poi.validation.tolerance_count": 0},
    {"poi.grading.cut_sigma": 0.5},
    {"poi.grading.silent_periods": 1},
    {"poi.grading.window.periods": 3},
    {"poi.training_window.start": "2026-03-03"},
    {"poi.reduce.variance": 0.999},
    {"poi.network.hidden": 2},
    {"poi.train.model": "ga_bp"},
    {"drift.false_alarm_rate": 0.5},
]


def act_at_random(workspace, rng):
    folder, number = workspace / "data/raw/kpi", rng.randrange(1, 10)
    rows, name = day(number, seed=rng.randrange(3)), rng.choice("abc")
    action = rng.choice(
        ["write", "part", "silence", "spoil", "delete", "copy", "rename", "set", "set"]
    )
    if action == "set":
        workspace.set(rng.choice(PARAMS))
    elif action in {"delete", "copy", "rename"}:
        path = rng.choice(sorted(folder.glob("*.csv")))
        if action != "delete":
            (folder / f"{name}.csv").write_bytes(path.read_bytes())
        if action != "copy":
            path.unlink()
    else:
        if action == "part":
            rows = rows[rows["time"].dt.hour < 12]
        elif action == "silence":
            rows.loc[rows["cell"] == "c11", ["rrc_att", "rrc_succ"]] = 0
        elif action == "spoil":
            rows.loc[:3, "rrc_succ"] = rows["rrc_att"] + [1, 900, 12, 0][number % 4]
        drop(workspace, number, rows)


def outcome(workspace):
    try:
        workspace.repro()
    except InputError as error:
        return str(error)
    return workspace.outputs()


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 15))]
)
def test_any_history_ends_as_a_run_from_nothing_does(trained, tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(4):
        for _ in range(2):
            act_at_random(trained, rng)
        ended = outcome(trained)
    assert outcome(trained.twin(tmp_path / "twin")) == ended


@pytest.mark.slow
def test_every_param_in_turn_ends_as_a_run_from_nothing_does(trained, tmp_path):
    drop(trained, 8, day(8))
    for number, change in enumerate(PARAMS):
        trained.set(change)
        assert outcome(trained) == outcome(trained.twin(tmp_path / str(number))), change


def test_a_cell_that_falls_silent_is_not_a_place_with_no_serving_cell(trained):
    drop(trained, 8, day(8).query("cell != 'c00'"))
    trained.repro()
    page = (trained / "reports/index.html").read_text(encoding="utf-8")
    assert "Part is missing for 1 cell" in page
    assert "No serving cell" not in page
