"""The few antenna changes that help one place most."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ranflow.coverage.demand import Demand
from ranflow.coverage.links import links_of
from ranflow.coverage.network import Network
from ranflow.coverage.options import Options
from ranflow.coverage.outcomes import Outcome, compared, outcomes
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.planning import changes_between
from ranflow.coverage.problem import Problem
from ranflow.coverage.search import Planner
from ranflow.readers.grids import around

MOVABLE_CELLS = 6
POINTS_THERE, POINTS_ELSEWHERE = 1000, 8000
HECTARE_M2 = 10_000


@dataclass(frozen=True)
class Proposal:
    after: Network
    changes: pd.DataFrame
    effect: dict[str, float]
    """`compared` in the POI, and the hectares of service that other places lose and gain."""


def propose(network: Network, place: Demand, params: CoverageParams, seed: int = 0) -> Proposal:
    """The changes that best serve the place. Losses elsewhere count against them; gains do not."""
    settings, grid = params.fix, network.heights.grid
    there = place.sampled(POINTS_THERE, seed)
    movable = _strongest(network, there, params)
    rows, columns = (
        np.append(*pair)
        for pair in zip(network.masts[:, movable], (place.row, place.column), strict=True)
    )
    window = around(rows, columns, margin=network.reach).intersection(grid.whole)
    area = Demand.of_area(window)
    everywhere, inside = (one.row * grid.columns + one.column for one in (area, place))
    elsewhere = area.take(~np.isin(everywhere, inside))

    others = elsewhere.sampled(POINTS_ELSEWHERE, seed)
    others = replace(others, weights=others.weights * settings.elsewhere_weight / len(place))
    ceiling = np.append(np.ones(len(there)), np.nan_to_num(Outcome.of(network, others).served))
    near = network.reaching(window)
    local = network.only(near)
    options = [
        Options.within(cell, params.limits) if number in movable else Options.fixed(cell)
        for number, cell in zip(near, local.cells, strict=True)
    ]
    cells = list(network.cells)
    if movable:
        problem = Problem(
            local, options, Demand.joined([there, others]), settings.least_gain, ceiling
        )
        Planner(problem, settings.most_changes, 0).solve(1, seed)
        for number, cell in zip(near, problem.cells(problem.plan), strict=True):
            cells[number] = cell

    after = replace(network, cells=cells)
    was, now = outcomes(network, after, elsewhere)
    hectares = (
        np.nan_to_num(now.served - was.served) * elsewhere.weights * grid.pixel_m**2 / HECTARE_M2
    )
    effect = compared(*outcomes(network, after, place), place) | {
        "area_ha": len(place) * grid.pixel_m**2 / HECTARE_M2,
        "lost_elsewhere_ha": abs(hectares.clip(None, 0).sum()),
        "gained_elsewhere_ha": hectares.clip(0).sum(),
    }
    return Proposal(after, changes_between(network.cells, cells), effect)


def _strongest(network: Network, place: Demand, params: CoverageParams) -> list[int]:
    """The unlocked cells that would be loudest in the place, each at its best allowed aim."""
    near = network.reaching(around(place.row, place.column))
    if not len(near):
        return []
    local = network.only(near)
    loudness = {}
    for number, cell, links in zip(near, local.cells, links_of(local, place)[0], strict=True):
        azimuths, tilts, powers = Options.within(cell, params.limits).values
        if len(links.point) and len(azimuths) * len(tilts) * len(powers) > 1:
            off_db = cell.pattern.across_db(links.bearing, azimuths[:, None]) - powers.max()
            loudness[int(number)] = np.sqrt(links.gain * 10 ** (-off_db / 10)).sum(axis=1).max()
    return sorted(loudness, key=lambda number: -loudness[number])[:MOVABLE_CELLS]
