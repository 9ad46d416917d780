import os
import signal
import time
from functools import partial
from pathlib import Path

import pytest

from ranflow.errors import InputError
from ranflow.pipeline import cores
from ranflow.pipeline.cores import on_cores


@pytest.fixture(autouse=True)
def two_cores(tmp_path, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.chdir(tmp_path)


def jobs_around(helped):
    """The last is `helped`, which the second waits for, so that a helper must take it."""

    def first():
        time.sleep(0.01)

    def second():
        deadline = time.monotonic() + 60
        while not Path("taken").exists() and time.monotonic() < deadline:
            time.sleep(0.01)

    def last():
        Path("taken").touch()
        return helped()

    return [first, second, last]


def test_quick_jobs_start_no_helper():
    assert set(on_cores([os.getpid] * 50)) == {os.getpid()}


def test_a_helper_works_in_this_folder_and_results_keep_their_order(eager_helpers, tmp_path):
    *ours, (process, folder) = on_cores(jobs_around(lambda: (os.getpid(), Path.cwd())))
    assert ours == [None, None]
    assert process != os.getpid()
    assert folder == tmp_path


def test_a_helper_that_is_killed_costs_only_time(eager_helpers):
    def die_unless(process):
        return "done here" if os.getpid() == process else os.kill(os.getpid(), signal.SIGKILL)

    assert list(on_cores(jobs_around(partial(die_unless, os.getpid()))))[-1] == "done here"


def test_a_helpers_refusal_reaches_the_user_as_it_is(eager_helpers):
    def refuse():
        raise InputError("a.csv, line 3", "no time", "Mend it.")

    with pytest.raises(InputError, match=r"^a\.csv, line 3: no time\. Mend it\.$"):
        list(on_cores(jobs_around(refuse)))


def test_no_helper_joins_jobs_that_fill_the_cores_or_the_memory(monkeypatch):
    monkeypatch.setattr(cores, "_memory_bytes", lambda: 1e12)
    assert [cores._room(busy, 10) for busy in (0.1, 1.2, 1.9)] == [1, 1, 0]
    monkeypatch.setattr(cores, "_memory_bytes", lambda: 1.5e9)
    assert cores._room(1, 10) == 0


def test_a_containers_memory_limit_counts(monkeypatch, tmp_path):
    monkeypatch.setattr(cores, "CONTAINER_LIMIT", limit := tmp_path / "memory.max")
    limit.write_text("1000\n")
    assert cores._memory_bytes() == 1000
    limit.write_text("max\n")
    assert 1000 < cores._memory_bytes() <= cores.MEMORY_BYTES


def test_a_helper_that_grows_is_replaced_without_a_word(eager_helpers, recwarn):
    def grow():
        time.kept = b"x" * 400_000_000
        time.sleep(1.1)  # loky looks once a second

    *_, later, _, earlier = on_cores([*jobs_around(os.getpid), grow, os.getpid])
    assert len({later, earlier, os.getpid()}) == 3
    assert not recwarn.list
