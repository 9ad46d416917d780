"""DVC's graph and commands, for a scheduler such as Prefect to drive."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from dvc.repo import Repo
from filelock import BaseFileLock, FileLock
from networkx import lexicographical_topological_sort

from ranflow.errors import BadInputError, StageError
from ranflow.workspace.recovery import mend_dvc_files

DVC = [sys.executable, "-m", "dvc", "--wait-for-lock"]


@dataclass(frozen=True)
class GraphStage:
    name: str
    after: list[str]
    metrics: list[Path]


def stages_in_order(root: Path) -> list[GraphStage]:
    """As `dvc.yaml` lists them, where the graph allows."""

    def name(stage: Any) -> str:
        return str(getattr(stage, "name", None) or stage.path_in_repo)

    mend_dvc_files(root)
    with Repo(str(root)) as repo:
        graph, listed = repo.index.graph, list(repo.index.stages)
        return [
            GraphStage(
                name(stage),
                sorted(map(name, graph.successors(stage))),  # an edge leads to what a stage needs
                [Path(out.fs_path) for out in stage.outs if out.metric],
            )
            for stage in lexicographical_topological_sort(graph.reverse(), key=listed.index)
        ]


@cache
def one_run_at_a_time(root: Path) -> BaseFileLock:
    """Waits for another flow or retraining in this workspace. One process may hold it twice."""
    return FileLock(root / ".ranflow/run.lock", thread_local=False)


def reproduce(root: Path, name: str | None, log: Callable[[str], None]) -> None:
    """Has DVC bring one stage or all up to date, in another process: its API is not thread-safe."""
    mend_dvc_files(root)
    run_logged([*DVC, "repro", *(["--single-item", name] if name else [])], root, log)


def push(root: Path, log: Callable[[str], None]) -> None:
    """To the default remote, if there is one."""
    with Repo(str(root)) as repo:
        remote = repo.config["core"].get("remote")
    if remote:
        run_logged([*DVC, "push"], root, log)


def run_logged(command: list[str], root: Path, log: Callable[[str], None]) -> None:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    lines: list[str] = []
    with subprocess.Popen(
        command,
        cwd=root,
        env=os.environ | {"PATH": path, "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        for line in filter(None, map(str.rstrip, process.stdout or [])):
            lines.append(re.sub(r"://[^/\s@]+@", "://", line))  # a remote's URL may hold a password
            log(lines[-1])
    if process.returncode:
        said = "\n".join(lines[-2:])
        # DVC exits with 255 whatever the stage did, but says the stage's own status.
        refused = process.returncode == 2 or said.endswith("exited with 2")
        raise BadInputError(said) if refused else StageError(said)
