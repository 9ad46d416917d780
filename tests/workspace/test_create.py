import shutil

import pytest

from ranflow.errors import InputError
from ranflow.workspace.create import create_workspace


def test_a_workspace_with_no_data_runs_and_says_so(workspace):
    shutil.rmtree(workspace / "data/raw/mdt")
    workspace.repro()
    assert workspace.json("reports/poi/metrics.json") == {"status": "no data"}
    assert "No data" in (workspace / "reports/index.html").read_text()
    assert "analytics = false" in (workspace / ".dvc/config").read_text()


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(InputError, match="already there"):
        create_workspace(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
