"""DVC's graph and commands, for a scheduler such as Prefect to drive."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock

from ranflow.errors import StageError
from ranflow.workspace import stepwise
from ranflow.workspace.commands import Log, lines_of, run_logged, start

DVC = [sys.executable, "-m", "dvc", "--wait-for-lock"]


@dataclass(frozen=True)
class GraphStage:
    name: str
    after: list[str]
    metrics: list[str]


class Repro:
    """`dvc repro`, a stage at a time. A stage that has failed can be tried again."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[str] | None = None
        self._lines: Iterator[str] = iter([])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def stages(self, log: Log) -> list[GraphStage]:
        """Starts DVC, and gives them in the order that it would run them."""
        self._stop()
        self._process = start([sys.executable, "-m", stepwise.__name__], self._root)
        self._lines = lines_of(self._process)
        return [GraphStage(**one) for one in json.loads(self._until_ready(log))]

    def run(self, name: str, log: Log) -> None:
        """DVC decides whether the stage is out of date."""
        try:
            if not self._process:
                self.stages(log)
            assert self._process
            print(name, file=self._process.stdin, flush=True)
            self._until_ready(log)
        except Exception:
            self._stop()
            raise

    def _until_ready(self, log: Log) -> str:
        for line in self._lines:
            if line.startswith(stepwise.READY):
                return line.removeprefix(stepwise.READY)
            log(line)
        raise StageError("DVC stopped before the stage was done")

    def _stop(self) -> None:
        if self._process and self._process.stdin:
            with suppress(BrokenPipeError):
                self._process.stdin.close()
            with suppress(StageError):  # of a stage that nobody is waiting for any more
                list(self._lines)
        self._process = None


@cache
def one_run_at_a_time(root: Path) -> BaseFileLock:
    """Waits for another flow or retraining in this workspace. One process may hold it twice."""
    return FileLock(root / ".ranflow/run.lock", thread_local=False)


def reproduce(root: Path, log: Log) -> None:
    """Brings every stage up to date."""
    with Repro(root) as repro:
        for stage in repro.stages(log):
            repro.run(stage.name, log)


def push(root: Path, log: Log) -> None:
    """To the default remote, if there is one."""
    from dvc.config import Config

    if Config(str(root / ".dvc"))["core"].get("remote"):
        run_logged([*DVC, "push"], root, log)
