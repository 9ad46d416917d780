import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from ranflow.pipeline import cores
from tests.poi.small import QUICK, day, drop
from tests.workspaces import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# The tests already share the cores among themselves.
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")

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


@pytest.fixture
def empty(workspace):
    """With params for the small network of `tests.poi.small`."""
    workspace.keep_only("poi").set(QUICK)
    return workspace


@pytest.fixture(scope="session")
def six_days(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("six days"))
    workspace.keep_only("poi").set(QUICK)
    for number in range(2, 8):
        drop(workspace, number, day(number))
    workspace.repro()
    return workspace


@pytest.fixture
def trained(six_days, tmp_path):
    """Trained on 2 to 6 March, and run on the 7th."""
    return Workspace(shutil.copytree(six_days.root, tmp_path / "copy"))


@pytest.fixture
def eager_helpers(monkeypatch):
    """A helper process joins in any jobs, however quick, on any machine."""
    for name, value in {"START_S": 0, "LEAST_S": 0, "_room": lambda *_: 1}.items():
        monkeypatch.setattr(cores, name, value)


@pytest.fixture(scope="module")
def cluster():
    """The address of a Dask scheduler with two workers. One that dies is replaced."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as started:
        yield started.scheduler_address
