"""Runs first, every time: the params have been checked, and this tells DVC what code changed.

An installed package is no dependency that DVC can see, so each stage lists its own hash from
`.ranflow/code.json` as a param.
"""

from pathlib import Path

from ranflow.pipeline.files import write_bytes, write_json
from ranflow.pipeline.raw import FOLDERS, RAW
from ranflow.pipeline.stage import Stage
from ranflow.report.assets import assets
from ranflow.workspace.code import stage_digests

CODE = Path(".ranflow/code.json")


def run(_: Stage) -> None:
    # Neither git nor DVC keeps an empty folder, and DVC stops at a dependency that is not there.
    for folder in FOLDERS:
        (RAW / folder).mkdir(parents=True, exist_ok=True)
    write_json(CODE, stage_digests())
    # Here, so that the pages of a stage that runs alone find their scripts too.
    for path, data in assets().items():
        write_bytes(path, data)
