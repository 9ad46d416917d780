"""What each of the surrogate's networks is shown of a tile."""

from functools import cache

import numpy as np

from ranflow.arrays import Floats, Ints
from ranflow.coverage.params import TILE_PIXEL_M
from ranflow.coverage.tiles import REACH, SIDE, Tile
from ranflow.radio.antennas import sector_attenuation_db
from ranflow.radio.geometry import bearing_deg
from ranflow.radio.patterns import AZIMUTHS_DEG

# The planes have units of their own. At these scales the middle published rates are stable.
PLANE_SCALES = (0.1, 0.1, 8, 0.1)
POLAR_FEATURES = 8
# Out to the tile's corners. The horizon sees every pixel on a ray, and the network every other.
RANGES, EVERY = 112, 2


def published_planes(tile: Tile, azimuth_deg: float) -> Floats:
    """Terrain from the antenna's level, buildings, existing coverage, and the beam's direction."""
    terrain_m = tile.heights.terrain_m - tile.heights.terrain_m[REACH, REACH] - tile.height_m
    beam_db = sector_attenuation_db(_bearings_deg() - azimuth_deg, np.zeros(1))
    planes: list[Floats] = [
        terrain_m,
        tile.heights.buildings_m,
        tile.existing.astype(np.float32),
        -beam_db,
    ]
    return np.stack(
        [k * one for k, one in zip(PLANE_SCALES, planes, strict=True)], dtype=np.float32
    )


def polar_samples(tile: Tile) -> Floats:
    """[azimuth, range, feature]. The last feature is the share that a sample could add."""
    index, range_m, area = _rays()
    terrain_m, buildings_m = (one.ravel()[index] for one in vars(tile.heights).values())
    ground_m = terrain_m - (tile.heights.terrain_m[REACH, REACH] + np.float32(tile.height_m))
    top_m = ground_m + buildings_m
    horizon = np.maximum.accumulate(top_m / range_m, axis=1)
    here, before, earlier = (slice(first, RANGES - 2 + first, EVERY) for first in (2, 1, 0))
    ground_m, range_m = ground_m[:, here], range_m[here]
    shadow_m = horizon[:, before] * range_m - ground_m
    features = [
        np.log(range_m / 200),
        np.arcsinh(ground_m / range_m * 8),
        np.arcsinh(shadow_m / 2) / 2,
        np.arcsinh(shadow_m / range_m * 30) / 2,
        np.arcsinh((top_m[:, before] - ground_m) / 2) / 2,
        np.arcsinh((top_m[:, earlier] - ground_m) / 2) / 2,
        buildings_m[:, here] > 0,
        np.arcsinh((horizon[:, before] - horizon[:, earlier]) * range_m) / 2,
        area[:, here] * EVERY * ~tile.existing.ravel()[index[:, here]],
    ]
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)


@cache
def _bearings_deg() -> Floats:
    south, east = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].astype(np.float32)
    return bearing_deg(east, -south)


@cache
def _rays() -> tuple[Ints, Floats, Floats]:
    """Each sample's pixel, its range, and the share of the tile that it stands for."""
    bearing, steps = np.radians(AZIMUTHS_DEG)[:, None], np.arange(1, RANGES + 1)
    offsets = np.rint([-np.cos(bearing) * steps, np.sin(bearing) * steps]).astype(int)
    area = steps * (np.abs(offsets) <= REACH).all(axis=0)
    row, column = offsets.clip(-REACH, REACH) + REACH
    range_m = (steps * TILE_PIXEL_M).astype(np.float32)
    return row * SIDE + column, range_m, (area / area.sum()).astype(np.float32)
