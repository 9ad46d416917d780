"""The user's map files, on whatever grids, as one `HeightMap`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import shapely
from rasterio.fill import fillnodata
from rasterio.windows import Window

from ranflow.arrays import Floats
from ranflow.coverage.heights import HeightMap, Heights, outline_of, window_over
from ranflow.coverage.params import Maps
from ranflow.errors import InputError
from ranflow.pipeline.raw import all_simulated
from ranflow.pipeline.workers import Once
from ranflow.readers.footprints import Footprints
from ranflow.readers.grids import Grid, overlap, part, widened
from ranflow.readers.layers import is_layer_file
from ranflow.readers.measurements import RASTER_SUFFIXES
from ranflow.readers.options import InputOptions
from ranflow.readers.rasters import LIMITS, Raster, layer_of

MOST_PIXELS = 10**9
# Any wider, and one projection's metres are no longer true to 1%.
WIDEST_M = 1_500_000
# A surface model and its terrain differ by this much on open ground.
LEAST_BUILDING_M = 2.0
SAMPLED_SIDE = 400
ROLES = {"ground_m": "terrain", "building_m": "buildings", "clutter": ""}

Layer = Raster | Footprints
Placed = tuple[Layer, Window]
"""A layer, with the part of the grid that it spans."""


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
    opened = Once(partial(_opened, [*files.buildings, *files.surface], options, declared))
    simulated = all_simulated({str(one.path): one.simulated for one in [*terrain, *opened()]})
    grid, extent = _shared_grid(terrain, opened(), options.pixel_m)
    notes = [note for layer in opened() for note in _notes_on(layer, files, options)]
    # Footprints are too many to send with every job, so a worker reads them for itself.
    above = Once(lambda: _placed([_readied(one, files, options, grid) for one in opened()], grid))
    source = _Source(grid, _placed(terrain, grid), above, bool(files.surface), options)
    heights = HeightMap(grid, source, extent, simulated, notes + _assumed(source, extent))
    _check_heights(source, heights.largest_part)
    return heights


@dataclass(frozen=True)
class _Source:
    grid: Grid
    terrain: Sequence[Placed]
    above: Callable[[], Sequence[Placed]]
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
        return terrain_m, self._mosaic(self.above(), window) - (terrain_m if self.is_surface else 0)

    def _mosaic(self, layers: Sequence[Placed], window: Window, *, smooth: bool = False) -> Floats:
        values = np.full((window.height, window.width), np.nan if layers else 0, np.float32)
        for one, span in layers:
            if isinstance(one, Footprints):
                values = np.fmax(values, one.read(self.grid, window))
            elif overlap(widened(span, 1), window):
                values = np.fmax(values, one.read(self.grid, window, smooth=smooth))
        low_m, high_m = LIMITS["ground_m"]
        return np.where((values < low_m) | (values > high_m), np.float32("nan"), values)


def _opened(paths: Sequence[Path], options: Maps, declared: InputOptions | None) -> list[Layer]:
    return [
        Footprints.open(path, options.storey_m, declared or InputOptions())
        if is_layer_file(path)
        else Raster.open(path)
        for path in paths
    ]


def _readied(layer: Layer, files: MapFiles, options: Maps, grid: Grid) -> Layer:
    """With what `_notes_on` says is assumed."""
    if isinstance(layer, Footprints):
        height_m = np.nan_to_num(layer.height_m, nan=options.unknown_building_m or 0)
        return replace(layer, height_m=height_m).on(grid)
    return replace(layer, nodata=np.nan) if layer.nodata == 0 and files.buildings else layer


def _placed(layers: Sequence[Layer], grid: Grid) -> list[Placed]:
    return [(one, grid.window_of(one.bounds, one.crs)) for one in layers]


def _extent(layers: Sequence[Placed]) -> shapely.Geometry:
    return shapely.union_all([outline_of(span) for _, span in layers])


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


def _shared_grid(
    terrain: Sequence[Layer], above: Sequence[Layer], pixel_m: float
) -> tuple[Grid, shapely.Geometry]:
    """And where on it both layers have values. Footprints do not show how far their survey went."""
    first, *others = [*terrain, *above]
    for other in others:
        if (first.crs is None) != (other.crs is None):
            without, placed = (first, other) if other.crs else (other, first)
            cause = f"it has no coordinate system, but {placed.path} has one"
            raise InputError(without.path, cause, "Assign it, as with `gdal_edit -a_srs`.")
    grid = Grid.over(first.bounds, first.crs, pixel_m)
    ground, built = (_extent(_placed(one, grid)) for one in (terrain or above, above or terrain))
    if not (shared := (ground & built).buffer(0)).area:
        raise InputError(
            above[0].path,
            f"it does not overlap {first.path}",
            "Check that they are of one place, and that each has its true coordinate system.",
        )
    extent = ground if any(isinstance(one, Footprints) for one in above) else shared
    grid = grid.cropped(window_over(extent))
    if extent.area > MOST_PIXELS:
        raise InputError(
            first.path,
            f"the map would have {extent.area:,.0f} pixels, over {MOST_PIXELS:,}",
            "Crop it, or use larger pixels: coverage.maps.pixel_m, or --pixel.",
        )
    if (width_m := max(grid.rows, grid.columns) * pixel_m) > WIDEST_M:
        cause = f"the map would be {width_m / 1000:,.0f} km across, over {WIDEST_M // 1000:,} km"
        raise InputError(first.path, cause, "Use a workspace for each region.")
    return grid, shapely.transform(extent, lambda corners: corners - extent.bounds[:2])


def _notes_on(layer: Layer, files: MapFiles, options: Maps) -> list[str]:
    """Stops at footprints of unknown height, unless `options` say what to assume."""
    name = layer.path.name
    if isinstance(layer, Raster):
        note = f"{name} marks 0 as no data; that is taken as open ground"
        return [note] if layer.nodata == 0 and files.buildings else []
    unknown = np.isnan(layer.height_m)
    lacking = f"{unknown.sum():,} of {len(unknown):,} buildings have no height and no storeys"
    if unknown.any() and options.unknown_building_m is None:
        known_m = layer.height_m[~unknown]
        hint = f" The median of the others is {np.median(known_m):.0f} m." if len(known_m) else ""
        fix = "Say what to assume: coverage.maps.unknown_building_m, or --unknown-building."
        raise InputError(layer.path, lacking, fix + hint)
    counts = {lacking: unknown.sum(), f"{layer.undrawn:,} features have no area": layer.undrawn}
    return [f"In {name}, {note}" for note, count in counts.items() if count]


def _check_heights(source: _Source, window: Window) -> None:
    """On a coarse view of this window, that each layer is what it is said to be."""
    if not source.above() or isinstance(layer := source.above()[0][0], Footprints):
        return
    grid = source.grid.cropped(window)
    pixel_m = grid.pixel_m * max(1, max(grid.rows, grid.columns) / SAMPLED_SIDE)
    coarse = replace(Grid.over(grid.bounds(grid.whole), None, pixel_m), crs=grid.crs)
    terrain, above = (
        _placed([one for one, _ in layers], coarse) for layers in (source.terrain, source.above())
    )
    seen = replace(source, grid=coarse, terrain=terrain, above=lambda: above)
    terrain_m, above_m = seen.layers(coarse.whole)
    # At sea level a surface and the buildings are the same, so only higher ground tells them apart.
    if np.mean(raised := terrain_m > 2 * LEAST_BUILDING_M) > 0.1:
        above_m = above_m[raised]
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


def _assumed(source: _Source, extent: shapely.Geometry) -> list[str]:
    options = source.options
    notes = {
        "The ground is taken to be flat": not source.terrain,
        "There is no buildings layer, so only the terrain blocks the signal": not source.above(),
        f"Buildings of unknown height are taken to be {options.unknown_building_m} m high": (
            options.unknown_building_m is not None
        ),
        f"Holes in the terrain are filled from up to {options.fill_terrain_m:g} m away": (
            options.fill_terrain_m > 0
        ),
    }
    if footprints := [one for one in source.above() if isinstance(one[0], Footprints)]:
        share = (_extent(footprints) & extent).area / extent.area
        note = f"The footprints span {share:.0%} of the map; the rest is taken as open"
        notes[note] = share < 0.9
    return [note for note, holds in notes.items() if holds]
