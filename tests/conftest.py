import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.workspaces import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

DEFAULT_DATA = Path(__file__).parents[2] / "shared/data"
DATA = Path(os.environ.get("RANFLOW_TEST_DATA", DEFAULT_DATA)).resolve()


@pytest.fixture(scope="session")
def public():
    """A path in the public data sets. Skips the test where they are absent."""

    def find(relative):
        if not (DATA / relative).exists():
            pytest.skip(f"{relative} is not under RANFLOW_TEST_DATA")
        return DATA / relative

    return find


@pytest.fixture
def workspace(tmp_path):
    return Workspace.create(tmp_path / "workspace")
