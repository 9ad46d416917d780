"""Ranks candidate sites by what one antenna would add to the tile around it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ranflow.coverage.demand import Demand
from ranflow.coverage.field import Cell, covered_at_every_aim, trace
from ranflow.coverage.network import UNKNOWN, Network, by_mast
from ranflow.coverage.options import allowed_tilts
from ranflow.coverage.params import TILE_PIXEL_M, Limits
from ranflow.coverage.surrogate import Surrogate
from ranflow.coverage.tiles import REACH, Tile
from ranflow.radio.patterns import AZIMUTHS_DEG
from ranflow.readers.grids import within

AIMS_KEPT = 10
# Sites this near each other would fill the same hole.
RIVALS_M = 200
COLUMNS = ["site", "azimuth_deg", "tilt_deg", "gain", "covered", "screened_by"]


def screen(
    network: Network,
    sites: Sequence[Cell],
    demand: Demand,
    limits: Limits,
    surrogate: Surrogate | None = None,
) -> pd.DataFrame:
    """Each site's best aims, best first. Shares are of the whole demand.

    `gain` is newly covered, and `covered` is all that the antenna covers. The surrogate knows one
    antenna at one tilt, spreads a tile's demand evenly, and leaves a tile with holes to the sweep.
    """
    heights, model, level_dbm = network.heights, network.model, network.service.covered_dbm
    reach, frames = round(REACH * TILE_PIXEL_M / heights.grid.pixel_m), []
    for site in (sites[number] for _, numbers in by_mast(sites) for number in numbers):
        square = site.mast.window(reach)
        layers, ground = network.layers(square), heights.read(square)
        near = demand.take(within(square, demand.row, demand.column))
        weights = np.zeros(layers.server.shape)
        np.add.at(weights, (near.row - square.row_off, near.column - square.col_off), near.weights)
        weights *= (layers.server != UNKNOWN) / demand.weights.sum()
        existing = layers.rsrp_dbm >= level_dbm
        if surrogate and np.isfinite(ground.terrain_m + ground.buildings_m).all():
            tilts_deg, method = np.array([site.tilt_deg]), "surrogate"
            gain = weights.sum() * surrogate.gain(Tile(ground, existing, site.mast.height_m))
            covered = np.nan * gain
        else:
            tilts_deg, method = allowed_tilts(limits), "sweep"
            paths = trace(model, ground, heights.grid.pixel_m, site.mast)
            gain, covered = (
                covered_at_every_aim(model, site, paths, level_dbm, some, tilts_deg).ravel()
                for some in (weights * ~existing, weights)
            )
        azimuths, tilts = (one.ravel() for one in np.meshgrid(AZIMUTHS_DEG, tilts_deg))
        aims = pd.DataFrame(
            dict(zip(COLUMNS, [site.name, azimuths, tilts, gain, covered, method], strict=True))
        )
        frames.append(_ranked(aims).head(AIMS_KEPT))
    return _ranked(pd.concat(frames)) if frames else pd.DataFrame(columns=COLUMNS)


def _ranked(aims: pd.DataFrame) -> pd.DataFrame:
    return aims.sort_values(["gain", "covered"], ascending=False, kind="stable", ignore_index=True)


def shortlist(aims: pd.DataFrame, sites: Sequence[Cell], count: int, pixel_m: float) -> list[Cell]:
    """The best, but a site beside a better one waits until those that stand apart are in."""
    by_name, apart, beside = {site.name: site for site in sites}, list[Cell](), list[Cell]()
    for site in (by_name[name] for name in aims["site"].unique()):
        gaps = (
            np.hypot(site.mast.row - o.mast.row, site.mast.column - o.mast.column) for o in apart
        )
        (beside if min(gaps, default=np.inf) * pixel_m < RIVALS_M else apart).append(site)
    return (apart + beside)[:count]
