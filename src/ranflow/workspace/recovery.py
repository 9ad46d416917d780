"""Mends the files that DVC leaves empty or cut short if it is killed while rewriting them."""

import json
import re
import time
from collections.abc import Callable
from pathlib import Path

from ranflow.pipeline.files import read_json, write_bytes
from ranflow.pipeline.raw import RAW_TRACKER
from ranflow.workspace.create import BLANK_TRACKER

# Longer than any DVC that is still alive takes to fill the file again.
WRITING_S = 2
LOCK_HEAD = b"schema: '2.0'\nstages:\n"


def mend_dvc_files(root: Path) -> None:
    menders: dict[Path, Callable[[bytes], bytes]] = {
        root / ".dvc/tmp/rwlock": _mended_rwlock,
        root / "dvc.lock": _mended_lock,
        root / RAW_TRACKER: lambda data: data or _blank_tracker(root),
    }
    for path, mended in menders.items():
        if path.exists() and (whole := mended(data := path.read_bytes())) != data:
            time.sleep(WRITING_S)
            if path.read_bytes() == data:
                write_bytes(path, whole)


def _mended_rwlock(data: bytes) -> bytes:
    try:
        json.loads(data)
    except ValueError:
        return b"{}"
    return data


def _mended_lock(data: bytes) -> bytes:
    """Without the stage that it breaks off in. A merge conflict is the user's to resolve."""
    *before, last = re.split(rb"(?m)^(?=  \S)", data)
    if before and b"\n>>>>>>>" not in data and not _is_valid_lock(LOCK_HEAD + last):
        data = b"".join(before)
    return LOCK_HEAD.rstrip() + b" {}\n" if LOCK_HEAD.startswith(data) else data


def _is_valid_lock(data: bytes) -> bool:
    from dvc.exceptions import DvcException
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from dvc.utils.serialize import parse_yaml
    from dvc.utils.strictyaml import validate

    try:
        validate(parse_yaml(data, "dvc.lock"), COMPILED_LOCKFILE_SCHEMA)
    except DvcException:
        return False
    return data.endswith(b"\n")


def _blank_tracker(root: Path) -> bytes:
    from ranflow.workspace.stages.privacy import RECORD  # pydantic is slow to import

    held = (root / RECORD).exists() and read_json(root / RECORD)["holding"]
    return BLANK_TRACKER + b"  push: false\n" * held
