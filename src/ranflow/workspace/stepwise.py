"""`dvc repro`, pausing before each stage until its name comes on standard input.

`graph.Repro` runs this as a process of its own, because DVC's API is not thread-safe. One process
for all the stages spares each the 1.5 s that DVC takes to start and to read the graph.
"""

import json
import logging
import sys
from pathlib import Path

READY = "ranflow is ready for a stage:"
"""Followed by the graph the first time."""


def main() -> None:
    from dvc.exceptions import DvcException

    try:
        _reproduce()
    except (DvcException, OSError):
        logging.getLogger("dvc").exception("")  # as DVC's command words it
        sys.exit(255)


def _reproduce() -> None:
    from dvc.repo import Repo, lock_repo
    from dvc.repo.reproduce import get_active_graph, plan_repro

    from ranflow.workspace.recovery import mend_dvc_files

    mend_dvc_files(Path())
    with Repo(_wait_for_lock=True) as repo:
        with lock_repo(repo):
            graph = get_active_graph(repo.index.graph)
            plan = plan_repro(graph, repo.stage.collect("dvc.yaml"))
        stages = {stage.addressing: stage for stage in plan}
        described = [
            {
                "name": name,
                # An edge leads to what a stage needs.
                "after": sorted(needed.addressing for needed in graph.successors(stage)),
                "metrics": [out.fs_path for out in stage.outs if out.metric],
            }
            for name, stage in stages.items()
        ]
        _say_ready(json.dumps(described))
        for line in sys.stdin:
            stage = stages[line.rstrip("\n")]
            with lock_repo(repo), repo.scm_context(quiet=True):
                if stage.reproduce():
                    stage.dump(update_pipeline=False)
            _say_ready()


def _say_ready(graph: str = "") -> None:
    print(f"\n{READY}{graph}", flush=True)  # noqa: T201


if __name__ == "__main__":
    main()
