"""The weekly run: each stage of `dvc.yaml` as a Prefect task. Yours to edit.

Run it once with `python flows/weekly.py`. DVC decides what is out of date, so this and `dvc repro`
leave the same `dvc.lock`.
"""

from ranflow.workspace import (
    graph,
)  # first: it switches off the telemetry that Prefect reads on import

# isort: split
import json
import os
from pathlib import Path

# Without a server of your own Prefect starts one, which can take longer than its default allows.
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "120")

from pandas import json_normalize
from prefect import State, flow, get_run_logger, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE


@task(cache_policy=NO_CACHE)  # Prefect's cache could hide a run that DVC needs
def run_stage(root: Path, stage: graph.GraphStage) -> None:
    graph.reproduce(root, stage.name, get_run_logger().info)
    for path in stage.metrics:
        metrics = json_normalize(json.loads(path.read_bytes())).to_dict("records")[0]
        create_table_artifact(
            [{"metric": name, "value": value} for name, value in metrics.items()],
            key=f"{path.parent.name}-{path.stem}",
            description=f"From {stage.name}",
        )


@flow(name="ranflow-weekly")
def weekly(workspace: str | None = None) -> None:
    """Bring the workspace up to date. The default is the one that holds this file."""
    root = Path(workspace or Path(__file__).parents[1]).resolve()
    done: dict[str, State[None]] = {}
    for stage in graph.stages_in_order(root):
        done[stage.name] = run_stage.with_options(name=stage.name)(
            root, stage, wait_for=[done[name] for name in stage.after], return_state=True
        )
        done[stage.name].result()  # raises if the stage failed


if __name__ == "__main__":
    weekly()
