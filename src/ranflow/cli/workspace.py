"""`init`, `demo` and `stage`."""

from pathlib import Path
from typing import Annotated

import typer

from ranflow.errors import InputError


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace, with git and DVC set up and telemetry off."""
    from ranflow.workspace.create import create_workspace

    create_workspace(folder)
    typer.echo(
        f"Made a workspace in {folder}. There, put counters in data/raw/kpi or run "
        "`ranflow demo`, then run `dvc repro`."
    )


def demo(
    next_week: Annotated[bool, typer.Option("--next-week", help="Add one weekly drop.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the city's files.")] = False,
    weeks: Annotated[int, typer.Option(min=1, max=520, help="Weeks to start with.")] = 16,
    scale: Annotated[float, typer.Option(min=0.25, max=100, help="1 has 108 cells.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    if_empty: Annotated[
        bool, typer.Option("--if-empty", help="Do nothing if data/raw holds any file.")
    ] = False,
) -> None:
    """Write a simulated city into this workspace's data/raw."""
    from ranflow.demo import drops
    from ranflow.pipeline.raw import RAW, files_in
    from ranflow.workspace.params import load_params

    load_params()
    record = drops.read_record(RAW)
    if next_week and remove:
        raise typer.BadParameter("give --next-week or --remove, not both")
    if if_empty and files_in(RAW):
        return
    if record is None and (next_week or remove):
        raise InputError(RAW, "the simulated city is not here", "`ranflow demo` writes it.")
    if record and remove:
        for path in drops.remove(RAW, record):
            typer.echo(f"Kept {path}, which has changed since it was written.")
        typer.echo("Removed the simulated city.")
    elif record and not next_week:
        typer.echo(f"The simulated city is already here, with {record.weeks} weeks.")
    else:
        record = record or drops.Record(seed, scale)
        count = 1 if next_week else weeks
        drops.add_weeks(RAW, record, count, lambda period: typer.echo(f"Simulated {period}"))
        typer.echo(f"The planted faults are in {RAW / drops.RECORD}. Next: dvc repro")


def stage(name: str) -> None:
    """Run one stage of dvc.yaml, as `dvc repro` does."""
    from ranflow.workspace.runner import run_stage

    run_stage(name)
