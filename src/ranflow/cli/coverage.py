"""`coverage map` and `coverage plan`."""

from collections.abc import Callable, Mapping
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from ranflow.cli.options import overridden

if TYPE_CHECKING:
    from ranflow.coverage.request import Request

app = typer.Typer(no_args_is_help=True, help="Coverage maps, and where antennas should point.")

Files = list[Path] | None
Number = float | None
Degrees = Annotated[Number, Option(help="Of one antenna, in degrees.")]
Metres = Annotated[Number, Option(help="Of one antenna, in the map's metres.")]
Command = Callable[..., None]

# The key under `coverage` in params.yaml that each option overrides.
KEYS = {
    "flat": "maps.flat",
    "unknown_building": "maps.unknown_building_m",
    "fill_terrain": "maps.fill_terrain_m",
    "pixel": "maps.pixel_m",
    "inside_building": "antennas.inside_building",
    "reach": "propagation.reach_m",
    "path_loss": "propagation.path_loss",
    "diffraction": "propagation.diffraction",
    "frequency": "new_site.frequency_mhz",
    "power": "new_site.power_dbm",
    "sectors": "new_site.sectors",
    "weight": "plan.weight",
    "most_changes": "plan.most_changes",
    "new_sites": "plan.new_sites",
    "tilt_range": "limits.tilt_deg",
    "lock": "limits.locked",
    "antenna": "antennas.file",
    "surrogate": "plan.screen",
}
OF_ONE_ANTENNA = {"cells": ("azimuth", "tilt", "frequency", "power"), "candidates": ()}
SHOWN = 10


def _shared(
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    terrain: Annotated[Files, Option(help="GeoTIFF of the ground. Repeat it for tiles.")] = None,
    buildings: Annotated[Files, Option(help="GeoTIFF above the ground, or footprints.")] = None,
    surface: Annotated[Files, Option(help="GeoTIFF of roofs and ground above sea level.")] = None,
    cells: Annotated[Files, Option(help="The cell table.")] = None,
    antenna: Annotated[Files, Option(help="MSI file for every cell, or a folder of them.")] = None,
    measurements: Annotated[Files, Option(help="Samples of RSRP to calibrate to.")] = None,
    longitude: Degrees = None,
    latitude: Degrees = None,
    x: Metres = None,
    y: Metres = None,
    height: Annotated[Number, Option(help="Of that antenna, in metres above the ground.")] = None,
    frequency: Annotated[Number, Option(help="In MHz. By default coverage.new_site's.")] = None,
    power: Annotated[Number, Option(help="Of the reference signal, in dBm. Likewise.")] = None,
    flat: Annotated[bool | None, Option("--flat", help="With no terrain: it is flat.")] = None,
    unknown_building: Annotated[Number, Option(help="Metres to assume for one.")] = None,
    fill_terrain: Annotated[Number, Option(help="Fill its holes from this many metres.")] = None,
    inside_building: Annotated[Literal["stop", "roof"] | None, Option(help="For antennas.")] = None,
    pixel: Annotated[Number, Option(help="In metres.")] = None,
    reach: Annotated[Number, Option(help="Metres each way from a mast.")] = None,
    path_loss: Literal["free_space", "uma", "umi", "rma"] | None = None,
    diffraction: Literal["dominant_edge", "bullington", "none"] | None = None,
    seed: Annotated[int | None, Option(min=0, help="By default that of params.yaml.")] = None,
) -> None:
    """The options of both commands."""


def _with_shared_options(command: Command) -> Command:
    """Typer reads a command's signature, where these take the place of its `**shared`."""
    *own, _ = signature(command).parameters.values()
    command.__signature__ = Signature([*signature(_shared).parameters.values(), *own])  # type: ignore[attr-defined]
    return command


@app.command("map")
@_with_shared_options
def map_(
    *,
    cell: Annotated[list[str] | None, Option(help="Draw only this cell or site.")] = None,
    azimuth: Annotated[Number, Option(help="Clockwise from north. None is all round.")] = None,
    tilt: Annotated[Number, Option(help="The beam's whole downtilt, in degrees.")] = None,
    **shared: Any,
) -> None:
    """Write RSRP, best server, SINR, overlap and holes, for one antenna or a network.

    With no map given, it works on this workspace's data/raw.
    """
    out = shared["out"]
    summary = _request(locals() | shared, "cells").map(out, cell or [])
    _say_notes(summary)
    typer.echo(
        f"{summary['covered_share']:.1%} of {summary['area_km2']:.2f} km² is covered. "
        f"Open {out / 'index.html'}, or the GeoTIFFs beside it."
    )


@app.command()
@_with_shared_options
def plan(
    *,
    candidates: Annotated[Files, Option(help="A table of sites that could be built.")] = None,
    new_sites: Annotated[int | None, Option(help="The most candidates to build.")] = None,
    sectors: Annotated[int | None, Option(help="The most cells on a new site.")] = None,
    most_changes: Annotated[int | None, Option(help="The most existing cells to change.")] = None,
    tilt_range: Annotated[tuple[float, float] | None, Option(help="Least and most.")] = None,
    lock: Annotated[list[str] | None, Option(help="A cell or site to leave as it is.")] = None,
    weight: Annotated[Literal["area", "traffic", "poi"] | None, Option()] = None,
    traffic: Annotated[Files, Option(help="GeoTIFF of traffic, to weight by.")] = None,
    places: Annotated[Files, Option(help="POI outlines, to weight by.")] = None,
    surrogate: Annotated[Path | None, Option(help="Screen candidates with this model.")] = None,
    **shared: Any,
) -> None:
    """Choose azimuths, tilts, powers and new sites. One antenna's position is a candidate.

    With no map given, it works on this workspace's data/raw.
    """
    weight = weight or ("traffic" if traffic else "poi" if places else None)
    out = shared["out"]
    summary = _request(locals() | shared, "candidates").plan(out, surrogate, typer.echo)
    from ranflow.coverage.outputs import in_words

    _say_notes(summary)
    for name, words, gain in summary["changes"][:SHOWN]:
        typer.echo(f"{100 * gain:6.2f} points  {name}: {words}")
    if not summary["changes"]:
        typer.echo("No change within the limits gains enough.")
    typer.echo(f"{in_words(summary)}. See {out / 'changes.csv'} and {out / 'index.html'}.")


def _say_notes(summary: Mapping[str, Any]) -> None:
    model = f"The field model is {summary['model']}"
    for note in ["Simulated data"] * summary["simulated"] + [model, *summary["notes"]]:
        typer.echo(f"note: {note}.")


def _request(given: Mapping[str, Any], typed_as: str) -> "Request":
    """An antenna that is typed on the command line takes the place of the table `typed_as`."""
    from dataclasses import replace

    from ranflow.coverage.inputs import Inputs
    from ranflow.coverage.map_files import MapFiles
    from ranflow.coverage.request import Request
    from ranflow.coverage.tables import typed_row
    from ranflow.pipeline.raw import files_in
    from ranflow.workspace.params import PARAMS, params_here

    shared = params_here()
    values = {option: given.get(option) for option in KEYS}
    values["surrogate"] = given.get("surrogate") and "surrogate"
    if values["lock"]:
        values["lock"] += shared.coverage.limits.locked
    typed = any(given[name] is not None for name in ("longitude", "latitude", "x", "y", "height"))
    if typed and not given["cells"]:  # one antenna is quickly mended, unlike a table of thousands
        values["inside_building"] = given["inside_building"] or "stop"
    antennas = given["antenna"] or []
    values["antenna"] = (
        antennas[0].name if len(antennas) == 1 and not antennas[0].is_dir() else None
    )
    params = overridden(shared.coverage, values, **KEYS)

    maps = MapFiles(*(given[name] or [] for name in ("terrain", "buildings", "surface")))
    in_workspace = not (maps.terrain or maps.buildings or maps.surface)
    if in_workspace and not PARAMS.exists():
        raise typer.BadParameter("give --terrain and --buildings, or go to a workspace")
    inputs = Inputs(maps, params=params, options=shared.input)
    inputs = Inputs.of_workspace(params, shared.input) if in_workspace else inputs
    files = {name: given.get(name) for name in ("cells", "candidates", "places")}
    files["antennas"] = [one for path in antennas for one in files_in(path) or [path]]
    chosen = {name: paths for name, paths in files.items() if paths}
    chosen["maps"] = replace(inputs.maps, traffic=given.get("traffic") or inputs.maps.traffic)
    if typed:
        if given[typed_as]:
            raise typer.BadParameter(f"give --{typed_as} or one antenna's position, not both")
        chosen[typed_as] = typed_row(given, params)
    elif unused := [name for name in OF_ONE_ANTENNA[typed_as] if given[name] is not None]:
        raise typer.BadParameter(f"--{unused[0]} needs one antenna's position and --height")
    inputs = replace(inputs, **chosen)
    if not len(inputs.cells) and not len(getattr(inputs, typed_as)):
        raise typer.BadParameter("give --cells, or one antenna's position and --height")
    seed = shared.seed if given["seed"] is None else given["seed"]
    return Request(inputs, given["measurements"] or [], seed, in_workspace)
