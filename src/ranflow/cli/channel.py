"""`channel stats`, `channel forecast` and `channel compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ranflow.cli.options import overridden
from ranflow.cli.outputs import spare_inputs, table_option, write_table
from ranflow.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from ranflow.channel.forecasts import Trace
    from ranflow.report.charts import Chart
    from ranflow.workspace.params import Params

app = typer.Typer(no_args_is_help=True, help="Statistics and forecasts of a link's soundings.")

Out = Annotated[Path | None, table_option("Without it, the table is printed.")]
Plots = Annotated[Path | None, typer.Option(metavar="HTML", help="Also write a page of charts.")]
Column = Annotated[str | None, typer.Option(help="Not needed if the file has only one series.")]
Horizon = Annotated[int, typer.Option(min=1, max=100, help="Steps ahead.")]
Preset = Annotated[Literal["default", "published"] | None, typer.Option(help="As channel.preset.")]
Model = Literal["auto", "ga_lssvm", "grid_lssvm", "bp", "ar", "smoothing", "last_value"]


@app.command()
def stats(
    file: Path,
    out: Out = None,
    plots: Plots = None,
    variable: Annotated[str | None, typer.Option(help="The one that holds the response.")] = None,
    delay_axis: Annotated[int | None, typer.Option(help="Or the subcarriers'. From 0.")] = None,
    snapshot_axis: Annotated[int | None, typer.Option(help="If there are antenna axes.")] = None,
    bin_ns: Annotated[float | None, typer.Option(help="Of an impulse response.")] = None,
    subcarrier_khz: Annotated[float | None, typer.Option(help="Of a frequency response.")] = None,
    values: Annotated[
        Literal["amplitude", "power", "db"] | None, typer.Option(help="What real values are.")
    ] = None,
    margin_db: Annotated[float | None, typer.Option(help="Over the noise. Default 10.")] = None,
    range_db: Annotated[float | None, typer.Option(help="Under the peak. Default 30.")] = None,
    floor_db: Annotated[float | None, typer.Option(help="A bin's noise, if known.")] = None,
) -> None:
    """Path gain, delay and angle spreads and the rest, a row for each snapshot."""
    from ranflow.channel.charts import profile_charts, series_charts
    from ranflow.channel.profile_image import profile_image
    from ranflow.channel.statistics import statistics_of
    from ranflow.readers.sounding_types import KINDS
    from ranflow.readers.soundings import read_sounding

    params = _params(file, out, plots)
    axes = {"variable": variable, "delay_axis": delay_axis, "snapshot_axis": snapshot_axis}
    units = {"bin_ns": bin_ns, "subcarrier_khz": subcarrier_khz, "values": values}
    layout = overridden(params.channel.layout_of(file), axes | units)
    levels = {"margin_db": margin_db, "range_db": range_db, "floor_db": floor_db}
    rule = overridden(params.channel.noise, levels)
    sounding = read_sounding(file, layout, params.input)
    found = statistics_of(sounding, rule)
    _say(
        [f"{len(found.values):,} snapshots of {KINDS[type(sounding)]}", *found.notes],
        sounding.simulated,
    )
    write_table(out, found.table())
    if plots:
        charts = profile_charts(profile_image(sounding), found.notes)
        _draw(
            plots, file, charts + series_charts(found.snapshots, found.values), sounding.simulated
        )


@app.command()
def forecast(
    file: Path,
    column: Column = None,
    horizon: Horizon = 1,
    model: Annotated[Model | None, typer.Option(help="Default auto, the blend.")] = None,
    preset: Preset = None,
    backtest: Annotated[
        bool, typer.Option("--backtest", help="Forecast the last 30% rather than what follows.")
    ] = False,
    out: Out = None,
    plots: Plots = None,
) -> None:
    """The next steps of a series, with intervals."""
    from ranflow.channel.charts import forecast_charts, search_chart
    from ranflow.channel.metrics import verdict

    trace, simulated = _trace(file, column, _params(file, out, plots), preset)
    chosen, interval = model or trace.params.forecast.model, trace.params.forecast.coverage
    tested = trace.backtest(horizon, chosen)
    coming = tested[:0] if backtest else trace.forecast(horizon, chosen)
    said = verdict(trace.scores(tested, horizon), interval)
    notes = [*trace.steps.notes, *_unscored(tested)]
    _say(
        [*notes, f"Backtest of {chosen}, {horizon} ahead, on {len(tested):,} rows: {said}"],
        simulated,
    )
    rows = tested if backtest else coming
    write_table(out, rows.assign(simulated=True) if simulated else rows)
    if plots:
        charts = forecast_charts(trace.name, tested, coming, said)
        if chosen in {"auto", "ga_lssvm"}:
            fitted = trace.forecaster([chosen], trace.steps.cut - horizon + 1, horizon).fitted
            charts.append(search_chart({trace.name: fitted["ga_lssvm"]["history"]}))
        _draw(plots, file, charts, simulated)


@app.command()
def compare(
    file: Path, column: Column = None, horizon: Horizon = 1, preset: Preset = None, out: Out = None
) -> None:
    """Every model's error and time on the last 30% of a series."""
    from ranflow.channel.metrics import shown

    trace, simulated = _trace(file, column, _params(file, out), preset)
    table = trace.compare(horizon)
    _say(trace.steps.notes, simulated)
    typer.echo(table.to_string(index=False, float_format=shown, na_rep="undefined"))
    if out:
        write_table(out, table.assign(simulated=True) if simulated else table)


def _params(file: Path, *outputs: Path | None) -> "Params":
    from ranflow.workspace.params import params_here

    spare_inputs(list(outputs), file)
    return params_here()


def _trace(
    file: Path, column: str | None, params: "Params", preset: str | None
) -> tuple["Trace", bool]:
    from ranflow.readers.soundings import read_series

    series = read_series(file, column, params.input)
    if len(names := series.values.columns) > 1:
        raise InputError(
            file, f"it holds several series: {', '.join(names)}", "Choose with --column."
        )
    from ranflow.channel.forecasts import Trace

    settings, where = overridden(params.channel, {"preset": preset}), f"{file}, column {names[0]}"
    trace = Trace.of(
        series.values[names[0]], series.snapshots, settings, seed=params.seed, where=where
    )
    return trace, series.simulated


def _unscored(tested: "pd.DataFrame") -> list[str]:
    counts = {
        "rows have no value, and are not scored": tested["actual"].isna().sum(),
        "rows come too long after the last value to be forecast": tested["predicted"].isna().sum(),
    }
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def _say(notes: Sequence[str], simulated: bool) -> None:
    for note in ["Simulated data"] * simulated + list(notes):
        typer.echo(f"{note.removesuffix('.')}.", err=True)


def _draw(page: Path, file: Path, charts: Sequence["Chart"], simulated: bool) -> None:
    from ranflow.pipeline.files import write_bytes
    from ranflow.report.charts import chart_page

    write_bytes(page, chart_page(f"Channel: {file.name}", charts, simulated=simulated).encode())
