"""The weekly run: each stage of `dvc.yaml` as a Prefect task, then the news. Yours to edit.

Run it once with `python flows/weekly.py`. DVC decides what is out of date, so this and `dvc repro`
leave the same `dvc.lock`.
"""

from ranflow.workspace import graph  # first: it switches off what Prefect would send home

# isort: split
import json
from datetime import date
from pathlib import Path
from typing import Any

from pandas import json_normalize
from prefect import State, flow, get_run_logger, task
from prefect.artifacts import create_link_artifact, create_table_artifact
from prefect.blocks.core import Block
from prefect.cache_policies import NO_CACHE

from ranflow.errors import BadInputError
from ranflow.workspace import alerts, promotions
from ranflow.workspace.challenges import NoChallengeError
from ranflow.workspace.params import load_params

HERE = Path(__file__).parents[1]


def may_pass(_task: Any, _run: Any, state: State[Any]) -> bool:
    """A full disk or a held lock may be gone next time. Bad data will not."""
    return not isinstance(state.result(raise_on_failure=False), BadInputError)


# Prefect's own cache could hide a run that DVC needs.
step = task(
    cache_policy=NO_CACHE, retries=3, retry_delay_seconds=[10, 60, 300], retry_condition_fn=may_pass
)


@step
def read_graph(repro: graph.Repro) -> list[graph.GraphStage]:
    return repro.stages(get_run_logger().info)


@step
def run_stage(repro: graph.Repro, stage: graph.GraphStage) -> None:
    repro.run(stage.name, get_run_logger().info)
    for path in map(Path, stage.metrics):
        metrics = json_normalize(json.loads(path.read_bytes())).to_dict("records")[0]
        create_table_artifact(
            [{"metric": name, "value": value} for name, value in metrics.items()],
            key=f"{path.parent.name}-{path.stem}",
            description=f"From {stage.name}",
        )


@step
def push(root: Path) -> None:
    graph.push(root, get_run_logger().info)


@step
def notify(block: str | None, subject: str, lines: list[str]) -> None:
    """`block` names a notification block, such as `slack-webhook/radio-team`."""
    for line in lines:
        get_run_logger().warning(line)
    if block and lines:
        notifier: Any = Block.load(block)
        notifier.notify("\n".join(lines), f"ranflow: {subject}")


def run_stages(root: Path) -> None:
    done: dict[str, State[None]] = {}
    with graph.Repro(root) as repro:
        for stage in read_graph(repro):
            done[stage.name] = run_stage.with_options(name=stage.name)(
                repro, stage, wait_for=[done[name] for name in stage.after], return_state=True
            )
            done[stage.name].result()  # raises if the stage failed


@flow(name="ranflow-retrain")
def retrain(workspace: str | None = None, track: str = "poi", block: str | None = None) -> None:
    """Try a challenger, and promote it if it wins."""
    root = Path(workspace or HERE).resolve()
    try:
        outcome = promotions.retrain(root, track, get_run_logger().info)
    except NoChallengeError as reason:
        get_run_logger().info("No challenger: %s", reason)
        return
    except Exception as error:
        notify(block, f"retraining {track} failed", [str(error)])
        raise
    notify(block, "retraining", [outcome])
    push(root)


@flow(name="ranflow-weekly")
def weekly(workspace: str | None = None, block: str | None = None) -> None:
    """Bring the workspace up to date. The default is the one that holds this file."""
    root = Path(workspace or HERE).resolve()
    with graph.one_run_at_a_time(root):
        try:
            run_stages(root)
            news = alerts.news(root, date.today())
            for page in [root / "reports/index.html", *news.pages]:
                create_link_artifact(page.as_uri(), link_text=str(page.relative_to(root)))
            notify(block, "alerts", news.alerts)
            alerts.mark_told(root, news)
            push(root)
        except Exception as error:
            notify(block, "the weekly run failed", [str(error)])
            raise
        if load_params(root / "params.yaml").retrain.when_stale:
            for track in news.stale_tracks:
                retrain(str(root), track, block)


if __name__ == "__main__":
    weekly()
