"""`retrain` and `rollback`."""

from pathlib import Path
from typing import Annotated

import typer

Track = Annotated[str, typer.Argument(metavar="TRACK")]


def retrain(track: Track = "poi") -> None:
    """Train a challenger on a later window, and promote it if it beats the model."""
    from ranflow.workspace import promotions

    typer.echo(promotions.retrain(Path.cwd(), track, typer.echo))


def rollback(track: Track = "poi") -> None:
    """Undo the last promotion."""
    from ranflow.workspace import promotions

    typer.echo(promotions.roll_back(Path.cwd(), track, typer.echo))
