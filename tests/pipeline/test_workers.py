"""Against a real scheduler, with workers in processes of their own."""

import os
import signal
from functools import partial
from pathlib import Path

import pytest

from ranflow.errors import InputError
from ranflow.pipeline import workers
from ranflow.pipeline.workers import Once, on_cluster


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / ".ranflow").mkdir()
    monkeypatch.chdir(tmp_path)


def test_jobs_run_elsewhere_in_the_workspace_and_come_back_in_order(cluster):
    Path("base").write_text("100")
    base = Once(lambda: int(Path("base").read_text()))
    jobs = [lambda number=number: (base() + number, os.getpid()) for number in range(20)]
    values, processes = zip(*on_cluster(cluster, jobs), strict=True)
    assert list(values) == list(range(100, 120))
    assert os.getpid() not in processes


def test_a_worker_that_is_killed_midway_costs_only_time(cluster):
    def square(number):
        if number == 7 and not Path("killed").exists():
            Path("killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    jobs = [partial(square, number) for number in range(12)]
    assert list(on_cluster(cluster, jobs)) == [number**2 for number in range(12)]
    assert Path("killed").exists()


def test_a_jobs_refusal_reaches_the_user_as_it_is(cluster):
    def refuse():
        raise InputError("a.csv, line 3", "no time", "Mend it.")

    with pytest.raises(InputError, match=r"^a\.csv, line 3: no time\. Mend it\.$"):
        list(on_cluster(cluster, [refuse]))


def test_a_worker_with_other_code_runs_nothing(cluster, monkeypatch):
    monkeypatch.setattr(workers, "_loaded_code", lambda: "a later version")
    with pytest.raises(InputError, match="a worker runs other ranflow code"):
        list(on_cluster(cluster, [Path("ran").touch]))
    assert not Path("ran").exists()


def test_a_worker_with_a_folder_of_its_own_under_that_name_runs_nothing(tmp_path):
    with pytest.raises(InputError, match="a worker cannot see"):
        workers._on_worker(tmp_path / ".ranflow/cluster-token", "", b"")
