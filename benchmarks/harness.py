"""What every benchmark uses: its result rows, timing, peak memory and the public data."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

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
