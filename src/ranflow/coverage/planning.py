"""The best settings for existing cells and the best new sites, chosen together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ranflow.coverage.demand import Demand
from ranflow.coverage.field import Cell
from ranflow.coverage.network import Network
from ranflow.coverage.options import OFF, Options
from ranflow.coverage.outcomes import compared, outcomes
from ranflow.coverage.params import CoverageParams, Limits
from ranflow.coverage.problem import Problem
from ranflow.coverage.screening import screen, shortlist
from ranflow.coverage.search import Planner
from ranflow.coverage.surrogate import Surrogate
from ranflow.errors import InputError

POINTS_PER_CELL, LEAST_POINTS = 200, 8000
KNOBS = ("azimuth_deg", "tilt_deg", "power_dbm")
CHANGE_COLUMNS = ["cell", "site", "change", *KNOBS, *(f"was_{knob}" for knob in KNOBS)]


@dataclass(frozen=True)
class Plan:
    after: Network
    changes: pd.DataFrame
    """`CHANGE_COLUMNS` and `gain`: the served share lost if only that cell or site is undone."""
    aims: pd.DataFrame
    """The screening of the candidates."""
    summary: dict[str, Any]


def plan(
    network: Network,
    sites: Sequence[Cell],
    demand: Demand,
    params: CoverageParams,
    *,
    seed: int = 0,
    surrogate: Surrogate | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Plan:
    """It searches on a sample of the demand. The figures come from full maps before and after."""
    settings = params.plan
    check_locked(network, params.limits)
    aims = screen(network, sites, demand, params.limits, surrogate)
    count = max(settings.shortlist, 2 * settings.new_sites) * bool(settings.new_sites)
    sectors = [
        replace(site, name=f"{site.name}-{number}")
        for site in shortlist(aims, sites, count, network.heights.grid.pixel_m)
        for number in range(1, params.new_site.sectors + 1)
    ]
    if not (cells := [*network.cells, *sectors]):
        raise InputError("the plan", "there is no cell and no site to choose", "Allow a new site.")
    options = [Options.within(cell, params.limits) for cell in network.cells]
    options += [Options.of_new(cell, params.limits) for cell in sectors]

    def planner(draw: int) -> Planner:
        sample = demand.sampled(max(LEAST_POINTS, POINTS_PER_CELL * len(cells)), seed + draw)
        cost = settings.least_gain * demand.weights.sum() / len(cells)
        problem = Problem(replace(network, cells=cells), options, sample, cost)
        return Planner(problem, settings.most_changes, settings.new_sites)

    searched = planner(0)
    method = searched.solve(settings.rounds, seed, say)
    # A search gains a little from its own sample's luck, so another sample judges each change.
    judge = planner(1)
    judge.problem.choose(np.arange(len(cells)), searched.problem.plan)
    gains = judge.drop_idle_changes()
    planned = judge.problem.cells(judge.problem.plan)

    after = replace(network, cells=[cell for cell in planned if cell.power_dbm != OFF])
    shares = {planned[number].name: gain / demand.weights.sum() for number, gain in gains.items()}
    changes = changes_between(network.cells, after.cells)
    changes = changes.assign(gain=changes["cell"].map(shares).astype(float))
    was, now = outcomes(network, after, demand)
    summary = {
        "method": method,
        "weight": settings.weight,
        "unknown_share": np.average(np.isnan(was.served + now.served), weights=demand.weights),
        "changed_cells": int((changes["change"] != "build").sum()),
        "new_sites": changes.loc[changes["change"] == "build", "site"].nunique(),
        **compared(was, now, demand),
    }
    return Plan(after, changes.sort_values("gain", ascending=False, kind="stable"), aims, summary)


def with_sites(network: Network, sites: Sequence[Cell]) -> Network:
    """Its reach is the ground that a plan is about."""
    return replace(network, cells=[*network.cells, *sites])


def check_locked(network: Network, limits: Limits) -> None:
    """A misspelt name would leave its cell free to change."""
    if unknown := network.lacking(limits.locked):
        cause = f"no cell or site on the map is called {unknown[0]}"
        raise InputError("coverage.limits.locked", cause, "Check its spelling, or remove it.")


def changes_between(before: Sequence[Cell], after: Sequence[Cell]) -> pd.DataFrame:
    """`after` lists the same cells first, and then any new ones."""
    rows = []
    for number, cell in enumerate(after):
        now = [getattr(cell, knob) for knob in KNOBS]
        if number >= len(before):
            rows.append([cell.name, cell.site, "build", *now, *[np.nan] * len(KNOBS)])
        elif now != (was := [getattr(before[number], knob) for knob in KNOBS]):
            words = [
                f"{knob.partition('_')[0]} {old:g} to {new:g}{'°' if 'deg' in knob else ' dBm'}"
                for knob, old, new in zip(KNOBS, was, now, strict=True)
                if old != new
            ]
            rows.append([cell.name, cell.site, ", ".join(words), *now, *was])
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS)
