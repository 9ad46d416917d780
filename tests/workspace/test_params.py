import pytest

from ranflow.errors import InputError
from ranflow.workspace.params import Params, load_params, read_yaml, write_param
from ranflow.workspace.tracks import stage_names


def test_the_shipped_params_are_the_defaults_and_17_kpis(workspace):
    shipped = load_params(workspace / "params.yaml")
    assert len(shipped.poi.kpis) == 17
    assert (
        shipped.model_copy(update={"poi": shipped.poi.model_copy(update={"kpis": {}})}) == Params()
    )


def test_every_stage_is_in_dvc_yaml_and_depends_on_its_code(workspace):
    stages = read_yaml(workspace / "dvc.yaml")["stages"]
    assert sorted(stages) == sorted(stage_names())
    for name in stages.keys() - {"setup"}:
        assert {".ranflow/code.json": [name]} in stages[name]["params"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"poi.perod": "day"}, r"poi\.perod: there is no such key\. Did you mean period\?"),
        ({"poi.kpis.access.wieght": 2}, r"poi\.kpis\.access\.wieght: .* weight\?"),
        ({"poi.period": "month"}, r"poi\.period: 'month' should be 'week' or 'day'"),
        ({"poi.search.population": 1}, r"poi\.search\.population: 1 should be greater"),
        (
            {"poi.reduce.gamma": -1},
            r"poi\.reduce\.gamma: -1 should be 'auto', or should be greater",
        ),
        ({"poi.kpis.access.formula": "a +"}, r"access\.formula: cannot read the formula"),
        ({"poi.kpis.access.formula": "avg_cqi"}, r"is a sum.*mean\(COLUMN\)"),
        ({"poi.kpis.score": {"formula": "a / b", "better": "low"}}, "cannot be called 'score'"),
        ({"calendar": [{"name": "x", "start": "2026-02-02", "end": "2026-01-01"}]}, "before start"),
    ],
)
def test_a_mistake_is_named_before_any_work(workspace, change, message):
    workspace.set(change)
    with pytest.raises(InputError, match=message):
        workspace.repro()
    assert not (workspace / "data/validated").exists()


def test_writing_a_param_keeps_the_rest_of_the_file(workspace):
    path = workspace / "params.yaml"
    before, comments = load_params(path), path.read_text().count("#")
    write_param(path, "poi", "training_window", {"start": "2026-01-05"})
    assert str(load_params(path).poi.training_window.start) == "2026-01-05"
    write_param(path, "poi", "training_window", {"start": None})
    assert "training_window: {start: null," in path.read_text()
    assert (load_params(path), path.read_text().count("#")) == (before, comments)
