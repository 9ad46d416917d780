"""The files that commands write."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ranflow.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

PARQUET_SUFFIXES = {".parquet", ".pq"}
SUFFIXES = {"", ".csv", ".txt", *PARQUET_SUFFIXES}


def table_option(purpose: str) -> Any:
    """For `write_table`'s file, whose name is checked before the work is done."""

    def checked(out: Path | None) -> Path | None:
        if out and out.suffix.lower() not in SUFFIXES:
            raise InputError(out, f"ranflow writes no {out.suffix}", "End it in .csv or .parquet.")
        return out

    return typer.Option(metavar="FILE", help=f"{purpose} CSV or Parquet.", callback=checked)


def spare_inputs(outputs: list[Path | None], *inputs: Path | None) -> None:
    for out in filter(None, outputs):
        if out.exists() and any(one.exists() and out.samefile(one) for one in filter(None, inputs)):
            raise InputError(out, "this is a file to be read", "Give the output another name.")


def write_table(out: Path | None, table: "pd.DataFrame", digits: int = 15) -> None:
    """As CSV, or Parquet by its suffix. With no file it is printed."""
    from ranflow.pipeline.files import write_bytes
    from ranflow.pipeline.frames import csv_bytes, parquet_bytes

    if out is None:
        typer.echo(csv_bytes(table, digits=digits), nl=False)
    elif out.suffix.lower() in PARQUET_SUFFIXES:
        write_bytes(out, parquet_bytes(table))
    else:
        write_bytes(out, csv_bytes(table, digits=digits))
