"""`inspect` and `scrub`. Both use this folder's `params.yaml` if it has one."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ranflow.cli.outputs import spare_inputs, table_option, write_table


def inspect(
    file: Path,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    out: Annotated[Path | None, table_option("For the table as it was read.")] = None,
    date_order: Annotated[
        Literal["day_first", "month_first"] | None, typer.Option(help="As input.date_order.")
    ] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="As input.decimal.")] = None,
) -> None:
    """Show what ranflow reads from a file, and which KPIs it allows."""
    from ranflow.pipeline.files import json_bytes
    from ranflow.poi.advice import advice
    from ranflow.readers.inspect import inspect_file
    from ranflow.workspace.params import params_here

    spare_inputs([out], file)
    params, given = params_here(), {"date_order": date_order, "decimal": decimal}
    options = params.input.model_copy(update={key: one for key, one in given.items() if one})
    found = inspect_file(file, options, params.channel.layout_of(file), keep_table=bool(out))
    kpis = advice(found, params.poi) if found.kind == "counters" else None
    if out:
        write_table(out, found.table, digits=16)

    if as_json:
        summary = {"kind": found.kind, "rows": found.rows, "columns": list(found.columns)}
        summary |= {"recognised": found.recognised, "problems": found.problems}
        typer.echo(json_bytes(summary | ({"kpis": vars(kpis)} if kpis else {})), nl=False)
        return
    typer.echo(f"{found.kind}: {found.rows:,} rows, {len(found.columns)} columns")
    for name, headers in found.recognised.items():
        typer.echo(f"  {name}: {_some(headers, 4)}")
    if found.kind == "map":
        for name, value in found.table.iloc[0].items():
            typer.echo(f"  {name}: {value}")
    used = {header for headers in found.recognised.values() for header in headers}
    if others := [header for header in found.columns if header not in used]:
        typer.echo(f"not recognised: {_some(others, 100)}")
    for problem in found.problems:
        typer.echo(f"problem: {problem}")
    if kpis:
        typer.echo(f"KPIs that it allows: {', '.join(kpis.possible) or 'none'}")
    if kpis and kpis.params:
        typer.echo(f"For the rest, fill in and add to params.yaml:\n{kpis.params}")


def scrub(file: Path, out: Annotated[Path, typer.Option(help="A .csv or .zip file.")]) -> None:
    """Copy a file's tables without IMSI, IMEI, MSISDN and the like."""
    from ranflow.pipeline.scrub import write_scrubbed
    from ranflow.workspace.params import params_here

    spare_inputs([out], file)
    dropped = write_scrubbed(file, out, params_here().input)
    typer.echo(
        f"Wrote {out} without {', '.join(dropped) or 'any change: there was nothing to drop'}."
    )


def _some(headers: list[str], most: int) -> str:
    more = f" and {len(headers) - most:,} more" if len(headers) > most else ""
    return ", ".join(headers[:most]) + more
