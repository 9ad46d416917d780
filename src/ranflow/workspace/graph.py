"""DVC's graph, and its stages one at a time, for a scheduler such as Prefect to drive."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dvc.repo import Repo
from networkx import lexicographical_topological_sort


class StageError(RuntimeError):
    """Holds the last lines that the stage printed."""


@dataclass(frozen=True)
class GraphStage:
    name: str
    after: list[str]
    metrics: list[Path]


def stages_in_order(root: Path) -> list[GraphStage]:
    with Repo(str(root)) as repo:
        listed = list(repo.index.stages)
        graph = repo.index.graph  # an edge leads from a stage to one that it needs

        def name(stage: Any) -> str:
            return str(getattr(stage, "name", None) or stage.path_in_repo)

        return [
            GraphStage(
                name(stage),
                sorted(name(other) for other in graph.successors(stage)),
                [Path(out.fs_path) for out in stage.outs if out.metric],
            )
            for stage in lexicographical_topological_sort(graph.reverse(), key=listed.index)
        ]


def reproduce(root: Path, name: str, log: Callable[[str], None]) -> None:
    """Has DVC bring one stage up to date, in a process of its own: its API is not thread-safe."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    command = [sys.executable, "-m", "dvc", "--wait-for-lock", "repro", "--single-item", name]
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
            lines.append(line)
            log(line)
    if process.returncode:
        raise StageError("\n".join(lines[-2:]))
