"""The user's files under `data/raw`."""

from collections.abc import Mapping
from pathlib import Path

from ranflow.errors import InputError
from ranflow.readers.litter import is_litter

RAW = Path("data/raw")
RAW_TRACKER = Path("data/raw.dvc")
FOLDERS = ("kpi", "mdt", "places", "cells", "maps", "channel", "antennas", "candidates")


def files_in(folder: Path) -> list[Path]:
    """At any depth, without what editors and operating systems leave behind."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in files if not is_litter(path.relative_to(folder)))


def all_simulated(simulated: Mapping[str, bool]) -> bool:
    """Whether these files are the simulated city's. A mixture stops the run."""
    examples = {flag: name for name, flag in reversed(list(simulated.items()))}
    if len(examples) > 1:
        raise InputError(
            examples[False],
            f"this is real data, but {examples[True]} is simulated",
            "Run `ranflow demo --remove`, or use a workspace for each.",
        )
    return True in examples
