import shutil

import pytest

from tests.poi.small import QUICK, day, drop
from tests.workspaces import Workspace


@pytest.fixture
def empty(workspace):
    workspace.set(QUICK)
    return workspace


@pytest.fixture(scope="session")
def six_days(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("six days"))
    workspace.set(QUICK)
    for number in range(2, 8):
        drop(workspace, number, day(number))
    workspace.repro()
    return workspace


@pytest.fixture
def trained(six_days, tmp_path):
    """Trained on 2 to 6 March, and run on the 7th."""
    return Workspace(shutil.copytree(six_days.root, tmp_path / "copy"))
