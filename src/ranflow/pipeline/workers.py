"""Runs a stage's independent jobs: here in turn, or on a Dask cluster.

A job is a function of no arguments. It may read the workspace and write cache entries, and must
give the same result wherever and however often it runs, because Dask repeats a lost worker's jobs.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Lock
from typing import Any, Generic, Protocol, TypeVar

from ranflow.errors import InputError
from ranflow.pipeline.fingerprints import package_digest

T = TypeVar("T")

SETTING = "params.yaml, cluster"
# Long enough for a cluster that starts its machines on demand.
FIRST_WORKER_S = 600
# The current folder is the whole process's, and a cluster may serve several workspaces.
_ONE_JOB_A_PROCESS = Lock()


class Runner(Protocol):
    """Gives each job's result, in order."""

    def __call__(self, jobs: Sequence[Callable[[], T]], /) -> Iterator[T]: ...


class Once(Generic[T]):
    """Loads a value when it is first called for. Unlike `functools.cache`, it can go in a job."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load

    def __call__(self) -> T:
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        return Once, (self._load,)

    @cached_property
    def _value(self) -> T:
        return self._load()


def in_turn(jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    return (job() for job in jobs)


def on_cluster(address: str, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    if not jobs:
        return
    if not find_spec("distributed"):
        raise InputError(SETTING, "Dask is not installed", "Install ranflow's `cluster` extra.")
    from cloudpickle import dumps
    from distributed import Client

    with (
        NamedTemporaryFile(dir=Path(".ranflow").resolve(), prefix="cluster-") as token,
        Client(address, set_as_default=False) as client,
    ):
        # As bytes, a job is unpacked only by a worker that is known to have the right code.
        futures = [
            client.submit(_on_worker, Path(token.name), _loaded_code(), dumps(job), pure=False)
            for job in jobs
        ]
        client.wait_for_workers(1, FIRST_WORKER_S)
        for future in futures:
            yield future.result()
            future.release()


@cache
def _loaded_code() -> str:
    """A worker goes on running the code that it has imported, whatever is installed later."""
    return package_digest()


def _on_worker(token: Path, code: str, job: bytes) -> object:
    """`token` shows that a folder of the same name is the same folder."""
    root = token.parents[1]
    if not token.exists():
        raise InputError(
            SETTING, f"a worker cannot see {root}", "Mount it at that path on every worker."
        )
    if _loaded_code() != code:
        raise InputError(
            SETTING,
            "a worker runs other ranflow code",
            "Install this version there and restart it.",
        )
    with _ONE_JOB_A_PROCESS, chdir(root):
        return pickle.loads(job)()
