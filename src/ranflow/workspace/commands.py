"""Runs DVC or a stage in another process, and passes on what it prints."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ranflow.errors import BadInputError, StageError

Log = Callable[[str], None]


def start(command: Sequence[str], root: Path) -> subprocess.Popen[str]:
    """With this environment's commands on its path, which a scheduler's own may lack."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    return subprocess.Popen(
        command,
        cwd=root,
        env=os.environ | {"PATH": path, "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def lines_of(process: subprocess.Popen[str]) -> Iterator[str]:
    """Until it ends, and then raises its last words if it failed."""
    lines: list[str] = []
    with process:
        for line in filter(None, map(str.rstrip, process.stdout or [])):
            lines.append(re.sub(r"://[^/\s@]+@", "://", line))  # a remote's URL may hold a password
            yield lines[-1]
    if process.returncode:
        said = "\n".join(lines[-2:])
        # DVC exits with 255 whatever the stage did, but says the stage's own status.
        refused = process.returncode == 2 or said.endswith("exited with 2")
        raise BadInputError(said) if refused else StageError(said)


def run_logged(command: Sequence[str], root: Path, log: Log) -> None:
    process = start(command, root)
    if process.stdin:
        process.stdin.close()  # nobody is there to answer a prompt
    for line in lines_of(process):
        log(line)
