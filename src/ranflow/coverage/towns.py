"""Simulated towns of varied form, for the surrogate to learn from."""

import numpy as np
from scipy.ndimage import gaussian_filter, zoom
from scipy.spatial import KDTree

from ranflow.arrays import Floats
from ranflow.coverage.heights import Heights
from ranflow.coverage.tiles import TOWN_SIDE as SIDE


def simulate_town(rng: np.random.Generator) -> Heights:
    """Flat or hilly, low or tall, dense or open, on a street grid or on crooked lanes."""
    relief_m = rng.choice([0, 3, 12, 30]) * rng.uniform(0.5, 1.5)
    terrain_m = relief_m * _hills(rng, int(rng.integers(5, 14)))
    south, east = np.mgrid[:SIDE, :SIDE]
    block, street = rng.uniform(8, 30), rng.uniform(1.2, 5)
    if rng.random() < 0.5:
        turn = rng.uniform(0, np.pi)
        along = east * np.cos(turn) + south * np.sin(turn)
        across = south * np.cos(turn) - east * np.sin(turn)
        inward = np.minimum(along % block, across % (block * rng.uniform(0.6, 1.6)))
    else:
        inward = np.diff(_nearest(rng, block, 2)[0])[..., 0]
    # Buildings line the streets, and a deep block has a yard.
    built = (inward > street) & (inward < street + rng.uniform(3, 16))

    plot = _nearest(rng, rng.uniform(3, 12), 1)[1][..., 0]
    typical_m, spread = np.exp(rng.uniform(np.log(6), np.log(28))), rng.uniform(0.1, 0.6)
    plots_m = typical_m * rng.lognormal(0, spread, plot.max() + 1)
    plots_m[rng.random(len(plots_m)) < rng.uniform(0, 0.5)] = 0
    settled = _hills(rng, int(rng.integers(6, 16))) > rng.uniform(-2.5, 0.7)
    buildings_m = plots_m[plot] * built * settled
    return Heights(*(one.round(1).astype(np.float32) for one in (terrain_m, buildings_m)))


def _hills(rng: np.random.Generator, across: int) -> Floats:
    coarse = gaussian_filter(rng.standard_normal((across, across)), 0.8)
    field: Floats = zoom((coarse - coarse.mean()) / coarse.std(), SIDE / across, order=2)
    return field


def _nearest(rng: np.random.Generator, apart: float, count: int) -> tuple[Floats, np.ndarray]:
    """From each pixel to the nearest of some random points."""
    points = KDTree(rng.uniform(0, SIDE, (int((SIDE / apart) ** 2), 2)))
    return points.query(np.mgrid[:SIDE, :SIDE].transpose(1, 2, 0), k=range(1, count + 1))
