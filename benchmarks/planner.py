"""The coverage planner against exhaustive and greedy search, and its memory on a large city."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._cities import cells_at, lattice, real_city, write_map
from benchmarks.harness import Result, peak_memory_gb, timed
from ranflow.coverage.demand import Demand
from ranflow.coverage.heights import Heights
from ranflow.coverage.map_files import MapFiles, open_map
from ranflow.coverage.network import Network
from ranflow.coverage.options import Options
from ranflow.coverage.outcomes import Outcome
from ranflow.coverage.outputs import write_maps
from ranflow.coverage.params import CoverageParams, Limits, Maps, Propagation
from ranflow.coverage.planning import POINTS_PER_CELL, plan
from ranflow.coverage.problem import Problem
from ranflow.coverage.search import Planner
from ranflow.coverage.tiles import TOWN_SIDE
from ranflow.coverage.towns import simulate_town

ROUNDS = CoverageParams().plan.rounds
SMALL_CASES = 24
LARGE_SIDE, LARGE_SITES_ACROSS = 10_000, 33


def _served(problem: Problem) -> float:
    everyone = np.arange(len(problem.plan))
    return problem.group(everyone).served(problem.plan[None])[0]


def _small_case(heights, case: int) -> Planner:
    """In turn: 3 cells, 4 cells of which 2 may change, and 1 cell with 1 of 2 new sites."""
    rng = np.random.default_rng(case)
    middle = rng.integers(150, 530, 2)
    cells = cells_at(heights, middle + rng.integers(-60, 60, (3, 2)), rng)
    free, new, most_changes, limits = [
        ([0, 1, 3], [], None, Limits(tilt_step_deg=2, turn_deg=60, turn_step_deg=20)),
        ([0, 1, 2, 3], [], 2, Limits(tilt_step_deg=6, turn_deg=60, turn_step_deg=30)),
        ([0], [3, 6], None, Limits(tilt_step_deg=6, turn_deg=60, turn_step_deg=30)),
    ][case % 3]
    limits = limits.model_copy(update={"power_change_db": (0, 0)})
    kept = [0, 1, 2, *new] if new else range(len(cells))
    choose = dict.fromkeys(free, Options.within) | dict.fromkeys(new, Options.of_new)
    options = [
        choose[n](cells[n], limits) if n in choose else Options.fixed(cells[n]) for n in kept
    ]
    network = Network(heights, [cells[n] for n in kept], Propagation(reach_m=500))
    problem = Problem(network, options, Demand.of_area(network.window).sampled(2000, 0), 0)
    return Planner(problem, most_changes, 1)


def bench_small_cases() -> Iterator[Result]:
    heights, served, plans = real_city("bilbao"), [], []
    for case in range(SMALL_CASES):
        planner = _small_case(heights, case)
        before = _served(planner.problem)
        best = before + planner.best_of_all(planner.free)[0]
        planner.search(ROUNDS, case)
        served.append([before, _served(planner.problem), best])
        plans.append(planner.problem.sizes[planner.free].prod())
    before, found, best = np.array(served).T
    details = {
        "cases": SMALL_CASES,
        "plans": [int(min(plans)), int(max(plans))],
        "optimum_found": int(np.sum(found > best * (1 - 1e-5))),
        "worst_share_of_gain": ((found - before) / (best - before)).min(),
    }
    yield Result(
        "planner, worst small case", "exhaustive search", (found / best).min(), 0.99, details
    )


def bench_hundred_cells() -> Iterator[Result]:
    yield _against_greedy("turns of 30°", Limits())


def bench_hundred_free_cells() -> Iterator[Result]:
    yield _against_greedy("any azimuth", Limits(turn_deg=180, turn_step_deg=20))


def _against_greedy(name: str, limits: Limits) -> Result:
    """Greedy search spends the time that it has left on restarts, and may finish the last."""
    heights, rng = real_city("bilbao"), np.random.default_rng(0)
    network = Network(heights, cells_at(heights, lattice(6, 680, rng), rng)[:100])
    demand = Demand.of_area(network.window)
    options = [Options.within(cell, limits) for cell in network.cells]
    problem = Problem(network, options, demand.sampled(100 * POINTS_PER_CELL, 0), 0)
    planner, before = Planner(problem, None, 0), _served(problem)
    planner.best_of_all(planner.free[:1])  # compiles

    ours_s = timed(lambda: planner.search(ROUNDS, 0), 1)[0]
    ours, tries = (_served(problem), problem.plan.copy()), []
    start, deadline = problem.standing, time.perf_counter() + ours_s
    while time.perf_counter() < deadline:
        problem.choose(planner.free, start[planner.free])
        planner.one_at_a_time()
        tries.append((_served(problem), problem.plan.copy()))
        start = rng.integers(problem.sizes)
    greedy = max(tries, key=lambda one: one[0])
    plans = {"before": problem.standing, "ours": ours[1], "greedy": greedy[1]}
    details = {
        "s": ours_s,
        "peer_s": ours_s + time.perf_counter() - deadline,
        "greedy_starts": len(tries),
    } | {
        f"{name}_on_every_pixel": Outcome.of(
            replace(network, cells=problem.cells(one)), demand
        ).served.mean()
        for name, one in plans.items()
    }
    ratio = (ours[0] - before) / (greedy[0] - before)
    return Result(
        f"planner's gain, 100 cells, {name}", "greedy search at equal time", ratio, 1, details
    )


def bench_large_map() -> Iterator[Result]:
    yield _large("maps")


def bench_large_plan() -> Iterator[Result]:
    yield _large("plan")


def _large(work: str) -> Result:
    """One simulated town, repeated over 50 km."""
    town, beyond = simulate_town(np.random.default_rng(3)), (0, LARGE_SIDE - TOWN_SIDE)
    with TemporaryDirectory() as folder:
        city = (np.pad(one, beyond, "symmetric") for one in vars(town).values())
        write_map(Path(folder), "", Heights(*city), "EPSG:32626", 475_000, 3_350_000)
        code = f"from benchmarks.planner import work_large; work_large({folder!r}, {work!r})"
        seconds, peak_gb = timed(lambda: peak_memory_gb(code), 1)
    details = {"peak_gb": peak_gb, "s": seconds, "cells": 3 * LARGE_SITES_ACROSS**2}
    return Result(f"coverage {work} memory, 50 x 50 km", "4 GB", 4 / peak_gb, 1, details)


def work_large(folder: str, work: str) -> None:
    heights, rng = (
        open_map(MapFiles.by_name(Path(folder).iterdir()), Maps()),
        np.random.default_rng(0),
    )
    cells = cells_at(heights, lattice(LARGE_SITES_ACROSS, LARGE_SIDE, rng), rng)
    network = Network(heights, cells, Propagation(reach_m=1000))
    if work == "maps":
        write_maps(network, Path(folder, "maps"))
    else:
        plan(network, [], Demand.of_reach(network), CoverageParams(plan={"rounds": 0}))
