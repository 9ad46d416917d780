import shutil

import pytest

from ranflow.pipeline import fingerprints
from ranflow.workspace.tracks import module_of, stage_names


@pytest.mark.parametrize(
    ("edited", "stages"),
    [
        ("readers/columns.yaml", {"validate", "features"}),
        ("readers/times.py", {"validate", "features"}),
        ("learn/mlp_population.py", {"reduce", "search", "train", "predict"}),
        ("poi/stages/train.py", {"train"}),
        ("pipeline/drift.py", {"drift"}),
        ("report/templates/drift.html", {"drift"}),
        ("demo/city.py", set()),
    ],
)
def test_an_edit_changes_the_hash_of_the_stages_that_use_it(tmp_path, monkeypatch, edited, stages):
    shutil.copytree(fingerprints.SOURCE_ROOT / "ranflow", tmp_path / "ranflow")
    names = [name for name in stage_names() if name.startswith("poi-")]
    before = {name: fingerprints.code_digest(module_of(name)) for name in names}
    monkeypatch.setattr(fingerprints, "SOURCE_ROOT", tmp_path)
    with (tmp_path / "ranflow" / edited).open("a") as file:
        file.write("# edited\n")
    changed = {name for name in names if fingerprints.code_digest(module_of(name)) != before[name]}
    assert changed == {f"poi-{step}" for step in stages}
