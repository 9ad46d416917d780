"""A fixture for the tests of any track's challengers."""

from contextlib import chdir

import pytest

from ranflow.workspace import challenges, promotions
from ranflow.workspace.runner import run_stage
from tests.workspaces import GIT_IDENTITY, Workspace


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    def run_logged(command, root, _log):
        with chdir(root):
            run_stage(command[-1])

    monkeypatch.setattr(challenges, "run_logged", run_logged)
    monkeypatch.setattr(promotions, "reproduce", lambda root, *_: Workspace(root).repro())
    for name, value in GIT_IDENTITY.items():
        monkeypatch.setenv(name, value)
