"""Mends the files that DVC leaves empty if it is killed while rewriting them."""

import time
from pathlib import Path

from ranflow.pipeline.files import read_json, write_bytes
from ranflow.pipeline.raw import RAW_TRACKER
from ranflow.workspace.create import BLANK_TRACKER
from ranflow.workspace.stages.privacy import RECORD

# Longer than any DVC that is still alive takes to fill the file again.
WRITING_S = 2


def mend_dvc_files(root: Path) -> None:
    held = (root / RECORD).exists() and read_json(root / RECORD)["holding"]
    blanks = {
        root / ".dvc/tmp/rwlock": b"{}",
        root / "dvc.lock": b"schema: '2.0'\nstages: {}\n",
        root / RAW_TRACKER: BLANK_TRACKER + b"  push: false\n" * held,
    }
    for path, blank in blanks.items():
        if path.exists() and not path.stat().st_size:
            time.sleep(WRITING_S)
            if not path.stat().st_size:
                write_bytes(path, blank)
