"""The files that commands write."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ranflow.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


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
    elif out.suffix.lower() in {".parquet", ".pq"}:
        write_bytes(out, parquet_bytes(table))
    else:
        write_bytes(out, csv_bytes(table, digits=digits))
