"""`inspect`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ranflow.errors import InputError


def inspect(
    file: Path,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write the table as read, as CSV.")] = None,
    date_order: Annotated[
        Literal["day_first", "month_first"] | None, typer.Option(help="As input.date_order.")
    ] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="As input.decimal.")] = None,
) -> None:
    """Show what ranflow reads from a file, with this folder's params.yaml if it has one."""
    from ranflow.pipeline.files import json_bytes, write_bytes
    from ranflow.pipeline.frames import csv_bytes
    from ranflow.readers.inspect import inspect_file
    from ranflow.workspace.params import PARAMS, Params, load_params

    if out and out.exists() and file.exists() and out.samefile(file):
        raise InputError(out, "this is the file to be read", "Give --out another name.")
    params = load_params() if PARAMS.exists() else Params()
    given = {"date_order": date_order, "decimal": decimal}
    options = params.input.model_copy(update={key: one for key, one in given.items() if one})
    found = inspect_file(file, options)
    if out:
        write_bytes(out, csv_bytes(found.table, digits=15))

    rows, columns = len(found.table), list(found.table)
    if as_json:
        summary = {"kind": found.kind, "rows": rows, "columns": columns}
        summary |= {"recognised": found.recognised, "problems": found.problems}
        typer.echo(json_bytes(summary), nl=False)
        return
    typer.echo(f"{found.kind}: {rows:,} rows, {len(columns)} columns")
    for name, headers in found.recognised.items():
        typer.echo(f"  {name} = {' + '.join(headers)}")
    used = {header for headers in found.recognised.values() for header in headers}
    if others := [header for header in columns if header not in used]:
        typer.echo(f"other columns: {', '.join(others)}")
    for problem in found.problems:
        typer.echo(f"problem: {problem}")
