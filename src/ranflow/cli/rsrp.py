"""`rsrp fit`, `predict`, `compare` and `audit`."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ranflow.cli.options import overridden
from ranflow.cli.outputs import spare_inputs, table_option, write_table
from ranflow.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from ranflow.rsrp.sources import Measurements
    from ranflow.workspace.params import Params

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Predict received power.")

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="Measurements, and any cell tables and GeoTIFF maps. Or folders."
    ),
]
Headers = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=HEADER", help="A header that ranflow does not know."),
]
# The key in params.yaml that each option overrides.
KEYS = {
    "model": "rsrp.model",
    "models": "rsrp.compare.models",
    "preset": "rsrp.preset",
    "column": "input.columns",
}
Preset = Annotated[Literal["default", "published"] | None, typer.Option(help="As rsrp.preset.")]


@app.command()
def fit(
    files: Files,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to store the model.")],
    model: Annotated[str | None, typer.Option(metavar="NAME", help="As rsrp.model.")] = None,
    preset: Preset = None,
    headers: Headers = None,
) -> None:
    """Train a model outside a workspace, with this folder's params.yaml if it has one."""
    from ranflow.pipeline.frames import write_csv
    from ranflow.rsrp.audit import audit
    from ranflow.rsrp.points import points_of
    from ranflow.rsrp.predictor import Predictor

    params = _params(headers, model=model, preset=preset)
    if out.exists() and not out.is_dir():
        raise InputError(out, "this is a file", "Give --out a folder.")
    measured = _measurements(files, params)
    predictor = Predictor.of(measured, params.rsrp, params.seed, params.input)
    manifest = predictor.manifest
    findings = audit(points_of(measured.rows, manifest["crs"]))
    predictor.save(out)
    write_csv(out / "set_aside.csv", measured.set_aside)
    write_csv(out / "audit.csv", findings)

    for note in manifest["notes"]:
        _warn(note)
    if len(findings):
        _warn(f"{len(findings):,} entries of the cell table look wrong: see {out / 'audit.csv'}")
    kind = "simulated " * manifest["simulated"]
    typer.echo(
        f"Trained {manifest['model']} on {manifest['rows']:,} {kind}measurements of "
        f"{manifest['cells']:,} cells, into {out}. RMSE on held-out measurements:"
    )
    for case, record in manifest["held_out"].items():
        baseline = f"calibrated COST-231 {record['baseline_rmse_db']:.2f}"
        typer.echo(f"  {case}: {record['rmse_db']:.2f} dB ({baseline})")


@app.command()
def predict(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    file: Path,
    out: Annotated[Path, table_option("For the predictions.")],
    cells: Annotated[Path | None, typer.Option(help="A table of new or changed cells.")] = None,
    headers: Headers = None,
) -> None:
    """Add the prediction, its interval and the chance of a weak signal to each row of FILE."""
    from ranflow.readers.options import InputOptions
    from ranflow.rsrp.predictor import DataWarning, Predictor

    spare_inputs([out], file, cells)
    predictor, here = Predictor.load(folder), _params(headers).input
    trained = predictor.manifest["input"]
    settings = trained | here.model_dump(exclude_none=True)
    options = InputOptions(**settings | {"columns": trained["columns"] | here.columns})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        table = predictor.predict(file, cells, options)
    for warning in caught:
        _warn(str(warning.message))
    answered = table[table["predicted_dbm"].notna()]
    for reason, count in answered["outside"].value_counts().drop("", errors="ignore").items():
        _warn(f"{count:,} rows are outside what was trained: {reason}")
    if predictor.manifest["simulated"]:
        _warn("this model was trained on simulated data")
        table["simulated"] = True
    write_table(out, table)
    typer.echo(f"Predicted {len(answered):,} of {len(table):,} rows, into {out}.")


@app.command()
def compare(
    files: Files,
    out: Annotated[Path, table_option("For every metric.")],
    models: Annotated[
        list[str] | None, typer.Option("--model", metavar="NAME", help="The default is all.")
    ] = None,
    max_rows: Annotated[int | None, typer.Option(min=100, help="The default is all.")] = None,
    preset: Preset = None,
    headers: Headers = None,
) -> None:
    """Score models under the four splits."""
    from ranflow.rsrp.comparison import comparison, held_out_predictions, rmse_by_split, sample_of
    from ranflow.rsrp.maps import ground_of

    spare_inputs([out], *files)
    params = _params(headers, preset=preset, models=models or None)
    measured, settings = _measurements(files, params), params.rsrp.with_preset()
    points, crs = _points(measured)
    points = points[sample_of(points, max_rows, params.seed)]
    ground = ground_of(points, measured.rasters, crs)
    outcomes = held_out_predictions(lambda: (points, ground), settings, params.seed)
    table = comparison(outcomes, settings)
    write_table(out, table.assign(simulated=measured.simulated))
    typer.echo(f"RMSE in dB{', on simulated data' * measured.simulated}:")
    typer.echo(rmse_by_split(table).to_string(float_format="%.2f"))


@app.command()
def audit(files: Files, headers: Headers = None) -> None:
    """List the cell table's entries that disagree with the measurements, as CSV."""
    from ranflow.rsrp.audit import audit

    write_table(None, audit(_points(_measurements(files, _params(headers)))[0]))


def _params(headers: list[str] | None, **options: object) -> "Params":
    from ranflow.readers.catalogue import catalogue
    from ranflow.workspace.params import params_here

    params, columns = params_here(), {}
    names = ["cell", "cell_name", "site", "time", "date", *catalogue().fields]
    for pair in headers or []:
        name, _, header = pair.partition("=")
        columns[name] = header
        if name not in names or not header:
            cause = f"no column is called {name}" if header else "this is not NAME=HEADER"
            raise InputError(f"--column {pair}", cause, f"The names are {', '.join(names)}.")
    return overridden(params, options | {"column": params.input.columns | columns}, **KEYS)


def _measurements(files: list[Path], params: "Params") -> "Measurements":
    from ranflow.rsrp.set_aside import in_words
    from ranflow.rsrp.sources import read_measurements

    measured = read_measurements(files, params.input, params.rsrp.validation.max_set_aside_share)
    for sentence in in_words(measured.set_aside):
        _warn(f"set aside: {sentence}")
    return measured


def _points(measured: "Measurements") -> tuple["pd.DataFrame", str | None]:
    """With their coordinate system."""
    from ranflow.rsrp.points import local_crs, points_of, what_is_missing

    points = points_of(measured.rows, crs := local_crs(measured.rows))
    for note in what_is_missing(points):
        _warn(note)
    return points, crs


def _warn(message: str) -> None:
    typer.echo(f"warning: {message}", err=True)
