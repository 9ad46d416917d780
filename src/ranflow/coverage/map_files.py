"""The user's map files, on whatever grids, as one `HeightMap`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

import numpy as np
from rasterio.fill import fillnodata
from rasterio.windows import Window, union

from ranflow.arrays import Floats
from ranflow.coverage.heights import HeightMap, Heights
from ranflow.coverage.params import Maps
from ranflow.errors import InputError
from ranflow.pipeline.raw import all_simulated
from ranflow.readers.footprints import Footprints
from ranflow.readers.grids import Grid, overlap, part, widened
from ranflow.readers.layers import is_layer_file
from ranflow.readers.measurements import RASTER_SUFFIXES
from ranflow.readers.options import InputOptions
from ranflow.readers.raster_windows import HEIGHT_LIMITS_M, Raster
from ranflow.readers.rasters import layer_of

MOST_PIXELS = 20_000**2
# A surface model and its terrain differ by this much on open ground.
LEAST_BUILDING_M = 2.0
SAMPLED_SIDE = 400
ROLES = {"ground_m": "terrain", "building_m": "buildings", "clutter": ""}

Layer = Raster | Footprints


@dataclass(frozen=True)
class MapFiles:
    """A layer may come in several tiles."""

    terrain: Sequence[Path] = ()
    buildings: Sequence[Path] = ()
    """Rasters of heights above the ground, or footprints."""
    surface: Sequence[Path] = ()
    traffic: Sequence[Path] = ()

    @classmethod
    def by_name(cls, paths: Iterable[Path]) -> Self:
        """Files of other formats, such as a shapefile's companions, are passed over."""
        roles = {path: _role(path) for path in paths}
        return cls(*([path for path in roles if roles[path] == one.name] for one in fields(cls)))


def _role(path: Path) -> str:
    if path.suffix.lower() not in RASTER_SUFFIXES:
        return "buildings" if is_layer_file(path) else ""
    layer = layer_of(path)
    return ROLES.get(layer, layer)


def open_map(files: MapFiles, options: Maps, declared: InputOptions | None = None) -> HeightMap:
    _check_layers(files, options)
    terrain = [Raster.open(path) for path in files.terrain]
    above: list[Layer] = [
        Footprints.open(path, options.storey_m, declared or InputOptions())
        if is_layer_file(path)
        else Raster.open(path)
        for path in [*files.buildings, *files.surface]
    ]
    simulated = all_simulated({str(one.path): one.simulated for one in [*terrain, *above]})
    grid, notes = _shared_grid(terrain, above, options.pixel_m), list[str]()
    for number, layer in enumerate(above):
        if isinstance(layer, Footprints):
            above[number] = _with_every_height(layer, options, notes).on(grid)
            if layer.undrawn:
                notes.append(f"In {layer.path.name}, {layer.undrawn:,} features have no area")
        elif layer.nodata == 0 and files.buildings:
            above[number] = replace(layer, nodata=np.nan)
            notes.append(f"{layer.path.name} marks 0 as no data; that is taken as open ground")
    source = _Source(grid, terrain, above, bool(files.surface), options)
    _check_heights(source)
    return HeightMap(grid, source, simulated, notes + _assumed(source))


@dataclass(frozen=True)
class _Source:
    grid: Grid
    terrain: Sequence[Raster]
    above: Sequence[Layer]
    is_surface: bool
    options: Maps

    def __call__(self, window: Window) -> Heights:
        terrain_m, above_m = self.layers(window)
        if self.is_surface:
            above_m = np.where(above_m < LEAST_BUILDING_M, 0, above_m)
        if self.options.unknown_building_m is not None:
            above_m[np.isnan(above_m)] = self.options.unknown_building_m
        return Heights(terrain_m, above_m.clip(0))

    def layers(self, window: Window) -> tuple[Floats, Floats]:
        """The terrain, and how far the other layer rises above it."""
        margin = int(np.ceil(self.options.fill_terrain_m / self.grid.pixel_m))
        wide = widened(window, margin)
        terrain_m = self._mosaic(self.terrain, wide, smooth=True)
        if margin:
            known = ~np.isnan(terrain_m)
            terrain_m = fillnodata(terrain_m, known, margin)[part(window, wide)]
        return terrain_m, self._mosaic(self.above, window) - (terrain_m if self.is_surface else 0)

    def _mosaic(self, layers: Sequence[Layer], window: Window, *, smooth: bool = False) -> Floats:
        values = np.full((window.height, window.width), np.nan if layers else 0, np.float32)
        for one in layers:
            if isinstance(one, Footprints):
                values = np.fmax(values, one.read(self.grid, window))
            elif overlap(widened(self.grid.window_of(one.bounds, one.crs), 1), window):
                values = np.fmax(values, one.read(self.grid, window, smooth=smooth))
        low_m, high_m = HEIGHT_LIMITS_M
        return np.where((values < low_m) | (values > high_m), np.float32("nan"), values)


def _check_layers(files: MapFiles, options: Maps) -> None:
    if files.buildings and files.surface:
        cause = f"{files.buildings[0]} gives the buildings too"
        raise InputError(files.surface[0], cause, "Keep one of them.")
    if files.surface and not files.terrain:
        cause = "a surface model does not say where the ground is"
        raise InputError(files.surface[0], cause, "Add the terrain.")
    if not files.terrain and not files.buildings:
        raise InputError("the map", "there is no terrain and there are no buildings", "Add one.")
    if not files.terrain and not options.flat:
        raise InputError(
            files.buildings[0],
            "the height of the ground under these buildings is unknown",
            "Add the terrain, or say that it is flat: coverage.maps.flat, or --flat.",
        )


def _shared_grid(terrain: Sequence[Layer], above: Sequence[Layer], pixel_m: float) -> Grid:
    """Where both layers have values. Footprints do not show how far their survey went."""
    first, *others = [*terrain, *above]
    for other in others:
        if (first.crs is None) != (other.crs is None):
            without, placed = (first, other) if other.crs else (other, first)
            cause = f"it has no coordinate system, but {placed.path} has one"
            raise InputError(without.path, cause, "Assign it, as with `gdal_edit -a_srs`.")
    grid = Grid.over(first.bounds, first.crs, pixel_m)
    ground, built = (
        union(*(grid.window_of(one.bounds, one.crs) for one in layers))
        for layers in (terrain or above, above or terrain)
    )
    if not (shared := overlap(ground, built)):
        raise InputError(
            above[0].path,
            f"it does not overlap {first.path}",
            "Check that they are of one place, and that each has its true coordinate system.",
        )
    grid = grid.cropped(ground if any(isinstance(one, Footprints) for one in above) else shared)
    if grid.rows * grid.columns > MOST_PIXELS:
        raise InputError(
            first.path,
            f"the map would be {grid.rows:,} × {grid.columns:,} pixels, over {MOST_PIXELS:,}",
            "Crop it, or use larger pixels: coverage.maps.pixel_m, or --pixel.",
        )
    return grid


def _with_every_height(footprints: Footprints, options: Maps, notes: list[str]) -> Footprints:
    unknown = np.isnan(footprints.height_m)
    if not unknown.any():
        return footprints
    lacking = f"{unknown.sum():,} of {len(unknown):,} buildings have no height and no storeys"
    if (assumed_m := options.unknown_building_m) is None:
        known_m = footprints.height_m[~unknown]
        hint = f" The median of the others is {np.median(known_m):.0f} m." if len(known_m) else ""
        fix = "Say what to assume: coverage.maps.unknown_building_m, or --unknown-building."
        raise InputError(footprints.path, lacking, fix + hint)
    notes.append(f"In {footprints.path.name}, {lacking}")
    return replace(footprints, height_m=np.where(unknown, assumed_m, footprints.height_m))


def _check_heights(source: _Source) -> None:
    """On a coarse view of the whole map, that each layer is what it is said to be."""
    if not source.above or isinstance(layer := source.above[0], Footprints):
        return
    grid = source.grid
    pixel_m = grid.pixel_m * max(1, max(grid.rows, grid.columns) / SAMPLED_SIDE)
    coarse = Grid.over(grid.bounds(grid.whole), None, pixel_m)
    coarse = replace(coarse, crs=grid.crs)
    _, above_m = replace(source, grid=coarse).layers(coarse.whole)
    known_m = above_m[~np.isnan(above_m)]
    if source.is_surface and np.sum(known_m < -LEAST_BUILDING_M) > len(known_m) / 4:
        cause = "much of this surface lies under the terrain"
        raise InputError(
            layer.path, cause, "If it is heights above the ground, give it as buildings."
        )
    no_ground = np.sum(known_m < LEAST_BUILDING_M) < len(known_m) / 100
    if no_ground and len(known_m) > 0.9 * above_m.size:
        raise InputError(
            layer.path,
            "it shows no open ground",
            "Give it the terrain's datum and unit."
            if source.is_surface
            else "If it is heights above sea level, give it as the surface.",
        )


def _assumed(source: _Source) -> list[str]:
    options, grid = source.options, source.grid
    notes = {
        "The ground is taken to be flat": not source.terrain,
        "There is no buildings layer, so only the terrain blocks the signal": not source.above,
        f"Buildings of unknown height are taken to be {options.unknown_building_m} m high": (
            options.unknown_building_m is not None
        ),
        f"Holes in the terrain are filled from up to {options.fill_terrain_m:g} m away": (
            options.fill_terrain_m > 0
        ),
    }
    if spans := [
        grid.window_of(o.bounds, o.crs) for o in source.above if isinstance(o, Footprints)
    ]:
        span = union(*spans).intersection(grid.whole)
        share = span.width * span.height / (grid.rows * grid.columns)
        notes[f"The footprints span {share:.0%} of the map; the rest is taken as open"] = (
            share < 0.9
        )
    return [note for note, holds in notes.items() if holds]
