"""For a POI that is graded low: whether an antenna change can help, and which."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ranflow.coverage.demand import Demand, Outcome, compared, outcomes
from ranflow.coverage.network import Network
from ranflow.coverage.params import CoverageParams, Fix
from ranflow.coverage.planning import changes_between
from ranflow.coverage.problem import Options, Problem, links_of
from ranflow.coverage.search import Planner
from ranflow.readers.grids import around

NOTABLE_SIGMA, OVERLOADED_SIGMA = -1.0, -2.0
MOVABLE_CELLS = 6
POINTS_THERE, POINTS_ELSEWHERE = 1000, 8000
HECTARE_M2 = 10_000
ADVICE = {
    "outage": "No antenna change will help: a cell is silent. Restore it.",
    "load": "No antenna change will help: its cells are overloaded. Add capacity.",
    "other": "No antenna change is proposed: neither coverage nor load explains its grade.",
    "unknown": "No antenna change is proposed: it has no coverage KPI to judge by.",
}


def cause_of(graded: Mapping[str, Any], settings: Fix) -> str:
    """`coverage`, or a key of `ADVICE`, from a POI's row of standardised KPIs."""
    coverage, load = (
        pd.Series([graded.get(f"z.{name}") for name in names], dtype=float).min()
        for names in (settings.coverage_kpis, settings.load_kpis)
    )
    if graded["silent_cells"]:
        return "outage"
    missed = {target.partition(" ")[0] for target in graded["missed_targets"].split("; ")}
    overloaded = load <= OVERLOADED_SIGMA or missed & set(settings.load_kpis)
    if overloaded and not coverage < min(load, NOTABLE_SIGMA):
        return "load"
    return "unknown" if np.isnan(coverage) else "coverage" if coverage <= NOTABLE_SIGMA else "other"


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
    local = replace(network, cells=[network.cells[number] for number in near])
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
    local = replace(network, cells=[network.cells[number] for number in near])
    loudness = {}
    for number, cell, links in zip(near, local.cells, links_of(local, place)[0], strict=True):
        azimuths, tilts, powers = Options.within(cell, params.limits).values
        if len(links.point) and len(azimuths) * len(tilts) * len(powers) > 1:
            off_db = cell.pattern.across_db(links.bearing, azimuths[:, None]) - powers.max()
            loudness[int(number)] = np.sqrt(links.gain * 10 ** (-off_db / 10)).sum(axis=1).max()
    return sorted(loudness, key=lambda number: -loudness[number])[:MOVABLE_CELLS]
