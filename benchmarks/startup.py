"""What a command costs before it does any work."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.harness import Result, beside, cost_of, least_cost
from tests.poi.small import QUICK, day, drop
from tests.workspaces import Workspace


def bench_idle() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        workspace = Workspace.create(root := Path(folder))
        workspace.set(QUICK)
        drop(workspace, "days", *map(day, range(2, 8)))
        workspace.run("dvc", "repro")
        for ours, theirs, target in [
            (["ranflow", "--help"], ["python", "-c", "import torch"], 5),
            (["dvc", "repro"], ["dvc", "status"], None),
        ]:
            mine, peer = (least_cost(*one, cwd=root, repeats=3) for one in (ours, theirs))
            yield beside(
                f"{' '.join(ours)}, with nothing to do", mine, " ".join(theirs), peer, target
            )
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(root / "kernels")):
            cold, warm = (cost_of("ranflow", "stage", "poi-search", cwd=root) for _ in range(2))
        ratio, details = cold.seconds / warm.seconds, {"seconds": warm.seconds}
        yield Result("A stage with its kernels cached", "compiling them", ratio, None, details)
