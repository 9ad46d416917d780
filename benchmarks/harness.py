"""What every benchmark uses: its result rows, timing, peak memory and the public data."""

import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import TypeVar

import numpy as np
import psutil

T = TypeVar("T")

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("RANFLOW_TEST_DATA", ROOT.parent / "shared/data")).resolve()


class NoDataError(Exception):
    """The benchmark needs public data that is not here."""


@dataclass(frozen=True)
class Result:
    name: str
    peer: str
    ratio: float
    """Above 1, ranflow is ahead."""
    target: float | None
    details: dict[str, object] = field(default_factory=dict)


def public(relative: str) -> Path:
    if not (path := DATA / relative).exists():
        raise NoDataError(f"{relative} is not under RANFLOW_TEST_DATA")
    return path


def timed(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least wall time in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_memory_gb(code: str) -> float:
    """Of a new Python process that runs this code, imports included. Linux only."""
    # Unlike getrusage, VmHWM does not inherit the parent's peak.
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    command = [sys.executable, "-c", f"{code}\n{report}"]
    printed = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return int(printed.split()[-1]) * 1024 / 1e9


@dataclass(frozen=True)
class Cost:
    seconds: float
    gb: float
    """The peak of the command's processes together."""
    stages: dict[str, tuple[float, float]]
    """The same two for each stage, if the command is DVC's."""

    def summary(self) -> dict[str, object]:
        stages = {name: np.round(both, 1).tolist() for name, both in self.stages.items()}
        return {"seconds": round(self.seconds, 2), "gb": round(self.gb, 2), "stages": stages}


def cost_of(*command: object, cwd: Path = ROOT) -> Cost:
    """Of a command of the installed environment, as a user would start it."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"}
    os.sync()  # or it would pay for writing out the files that were made for it
    starts, lines = {"": time.perf_counter()}, []
    with (
        psutil.Popen(
            list(map(str, command)), cwd=cwd, env=variables, stdout=PIPE, stderr=STDOUT, text=True
        ) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        peak = watcher.submit(_peaks_gb, process, starts)
        for line in process.stdout:
            lines.append(line)
            if stage := re.match("Running stage '(.+)'", line):
                starts[stage[1]] = time.perf_counter()
        end = time.perf_counter()
    assert process.returncode == 0, "".join(lines[-30:])
    peaks, seconds = peak.result(), np.diff([*starts.values(), end]).tolist()
    stages = {name: (took, peaks[name]) for name, took in zip(starts, seconds, strict=True) if name}
    return Cost(sum(seconds), max(peaks.values(), default=0), stages)


def least_cost(*command: object, cwd: Path = ROOT, repeats: int = 2) -> Cost:
    return min((cost_of(*command, cwd=cwd) for _ in range(repeats)), key=lambda one: one.seconds)


def beside(name: str, ours: Cost, peer: str, theirs: Cost, target: float | None) -> Result:
    details = {"ranflow": ours.summary(), "peer": theirs.summary()}
    return Result(name, peer, theirs.seconds / ours.seconds, target, details)


def _peaks_gb(process: psutil.Process, starts: dict[str, float]) -> dict[str, float]:
    """By the stage that last started, from a look every tenth of a second."""
    peaks: dict[str, float] = defaultdict(float)
    while process.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.NoSuchProcess):
            family, stage = [process, *process.children(recursive=True)], list(starts)[-1]
            peaks[stage] = max(peaks[stage], sum(one.memory_info().rss for one in family) / 1e9)
        time.sleep(0.1)
    return peaks
