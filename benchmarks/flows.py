"""What the Prefect flow costs over `dvc repro`, with every stage of `dvc.yaml` in the graph."""

from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.harness import Result, timed
from tests.poi.small import QUICK, day, drop
from tests.workspace.test_schedules import Server, running, until
from tests.workspaces import Workspace


def bench_flow_overhead() -> Iterator[Result]:
    """Against a server that is already running, as a scheduled run is."""
    server, results = Server(), []
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        workspace = Workspace.create(Path(folder, "workspace"))
        workspace.set(QUICK)
        drop(workspace, "days", *map(day, range(2, 8)))
        with running(workspace, *server.command):
            workspace.repro()
            until(lambda: httpx.get(f"{server.url}/health").is_success)
            flow = partial(workspace.run, "python", "flows/weekly.py", **server.variables)
            repro = partial(workspace.run, "dvc", "repro")
            for case, days in {"nothing new": [None, None], "a new day": [8, 9]}.items():
                seconds = {}
                for name, run, number in zip(["peer", "flow"], [repro, flow], days, strict=True):
                    if number:
                        drop(workspace, number, day(number))
                    seconds[f"{name}_seconds"] = round(timed(run, 1)[0], 1)
                ratio = seconds["peer_seconds"] / seconds["flow_seconds"]
                results.append(
                    Result(f"The weekly flow, {case}", "dvc repro", ratio, None, seconds)
                )
    yield from results
