"""What the Prefect flow costs over `dvc repro`, with every stage of `dvc.yaml` in the graph.

Its server is already running, as a scheduled run's is.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx

from benchmarks.harness import Result, beside, cost_of
from tests.poi.small import QUICK, day, drop
from tests.workspace.test_schedules import Server, running, until
from tests.workspaces import Workspace


@contextmanager
def served() -> Iterator[Workspace]:
    server = Server()
    with TemporaryDirectory() as folder:
        workspace = Workspace.create(Path(folder, "workspace"))
        home = {"PREFECT_HOME": str(Path(folder, "prefect"))}
        with running(workspace, *server.command), patch.dict(os.environ, server.variables | home):
            until(lambda: httpx.get(f"{server.url}/health").is_success)
            yield workspace


def race(case: str, workspace: Workspace, change: Callable[[], object]) -> Result:
    """Each way runs after a change of its own."""
    costs = []
    for command in (["dvc", "repro"], ["python", "flows/weekly.py"]):
        change()
        costs.append(cost_of(*command, cwd=workspace.root))
    return beside(f"The weekly flow, {case}", costs[1], "dvc repro", costs[0], None)


def bench_small() -> Iterator[Result]:
    with served() as workspace:
        workspace.set(QUICK)
        drop(workspace, "days", *map(day, range(2, 8)))
        workspace.run("dvc", "repro")
        yield race("nothing new", workspace, lambda: None)
        days = count(8)
        yield race("a new day", workspace, lambda: drop(workspace, new := next(days), day(new)))


def bench_city() -> Iterator[Result]:
    """All four tracks. A new week is also held against working everything out."""
    with served() as workspace:
        workspace.set({"retrain.when_stale": False})
        workspace.run("ranflow", "demo")
        first = cost_of("dvc", "repro", cwd=workspace.root)
        next_week = partial(workspace.run, "ranflow", "demo", "--next-week")
        yield (week := race("a new week of the simulated city", workspace, next_week))
        ratio = first.seconds / week.details["peer"]["seconds"]
        yield Result("dvc repro of that week", "the first run", ratio, None, first.summary())
