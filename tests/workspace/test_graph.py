import pytest
from ruamel.yaml import YAML

from ranflow.errors import BadInputError, StageError
from ranflow.workspace.graph import Repro
from ranflow.workspace.recovery import mend_dvc_files

STAGES = """
stages:
  second: {cmd: sh second.sh, deps: [a], outs: [b]}
  first: {cmd: echo 1 > a, outs: [a]}
"""


def test_stages_run_one_at_a_time_and_a_failed_one_can_be_tried_again(workspace):
    (workspace / "dvc.yaml").write_text(STAGES)
    said = []
    with Repro(workspace.root) as repro:
        stages = [(stage.name, stage.after) for stage in repro.stages(said.append)]
        assert stages == [("first", []), ("second", ["first"])]
        repro.run("first", said.append)
        assert (workspace / "a").exists()
        for status, failure in [(1, StageError), (2, BadInputError)]:
            (workspace / "second.sh").write_text(f"echo why; exit {status}")
            with pytest.raises(StageError, match="why") as raised:
                repro.run("second", said.append)
            assert raised.type is failure
        (workspace / "second.sh").write_text("cp a b")
        repro.run("second", said.append)
        repro.run("first", said.append)
    assert said[-1] == "Stage 'first' didn't change, skipping"
    assert workspace.repro() == []


@pytest.mark.parametrize("kept", [0, 0.0001, 0.002, 0.3, 0.5, 0.7, 0.999, 1])
def test_a_lock_that_is_cut_short_keeps_its_whole_stages(six_days, tmp_path, monkeypatch, kept):
    monkeypatch.setattr("ranflow.workspace.recovery.WRITING_S", 0)
    lock = (six_days / "dvc.lock").read_bytes()
    (tmp_path / "dvc.lock").write_bytes(cut := lock[: int(kept * len(lock))])
    mend_dvc_files(tmp_path)
    whole, mended = (YAML(typ="safe").load(one) for one in (lock, tmp_path / "dvc.lock"))
    begun = [name for name in whole["stages"] if f"\n  {name}:".encode() in cut]
    assert mended["stages"] == {
        name: whole["stages"][name] for name in begun[: -(kept < 1) or None]
    }
