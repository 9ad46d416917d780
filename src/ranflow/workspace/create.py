"""Makes a workspace from the repository's own `dvc.yaml`, `params.yaml` and flows."""

import shutil
import subprocess
from pathlib import Path

from ranflow.errors import InputError
from ranflow.pipeline.files import keep_folder, write_bytes
from ranflow.pipeline.raw import FOLDERS, RAW, RAW_TRACKER

# Its files are links to the repository's, which a wheel carries as copies.
TEMPLATE = Path(__file__).with_name("template")
HIDDEN = "dot-"
# With no hash yet: each `dvc repro` records the raw files as it finds them.
BLANK_TRACKER = b"outs:\n- path: raw\n  hash: md5\n"


def create_workspace(root: Path) -> None:
    """The folder may exist and hold data, but nothing in it is overwritten."""
    if not shutil.which("git"):
        raise InputError("git", "it is not installed, and DVC needs it", "Install git.")
    files = {
        root / path.relative_to(TEMPLATE).as_posix().replace(HIDDEN, "."): path.read_bytes()
        for path in sorted(TEMPLATE.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    files[root / RAW_TRACKER] = BLANK_TRACKER
    if taken := [path for path in files if path.exists()] or [root] * root.is_file():
        raise InputError(taken[0], "this is already there", "Choose a new folder.")
    for target, data in files.items():
        write_bytes(target, data)
    for folder in FOLDERS:
        keep_folder(root / RAW / folder)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    subprocess.run(["git", "add", "--", *(path.resolve() for path in files)], cwd=root, check=True)
