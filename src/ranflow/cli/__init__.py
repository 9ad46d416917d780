"""The `ranflow` command: arguments and printing. Each command imports what it needs when run."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from ranflow import __version__
from ranflow.cli import channel, coverage, inspect, retraining, rsrp, workspace
from ranflow.errors import BadInputError, InputError, StageError

MISTAKES = (
    FileNotFoundError,
    FileExistsError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(workspace.init)
app.command()(workspace.demo)
app.command()(inspect.inspect)
app.command()(inspect.scrub)
app.command()(retraining.retrain)
app.command()(retraining.rollback)
app.command()(workspace.stage)
app.add_typer(rsrp.app, name="rsrp")
app.add_typer(channel.app, name="channel")
app.add_typer(coverage.app, name="coverage")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True)] = False,
) -> None:
    """Versioned models and weekly decisions from a mobile network's raw exports."""


def start() -> None:
    """The program's entry point.

    Left alone, the cycle collector takes a third of the time of the stack's imports, and then walks
    them all again at exit.
    """
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    main()


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="ranflow")
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(2)
    except StageError as error:  # the stage has said why
        sys.exit(2 if isinstance(error, BadInputError) else 1)
    except OSError as error:
        typer.echo(f"error: {error}", err=True)
        # A full disk is no mistake of the user's, and may pass.
        sys.exit(2 if isinstance(error, MISTAKES) else 1)
