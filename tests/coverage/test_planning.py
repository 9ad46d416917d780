from dataclasses import replace

import numpy as np
import pytest

from ranflow.coverage import links
from ranflow.coverage.causes import cause_of
from ranflow.coverage.demand import Demand
from ranflow.coverage.options import Options
from ranflow.coverage.outcomes import Outcome
from ranflow.coverage.params import CoverageParams, Fix, Limits
from ranflow.coverage.planning import plan
from ranflow.coverage.problem import Problem
from ranflow.coverage.search import Planner
from ranflow.errors import InputError
from tests.coverage.small import cell, field, network, town

CELLS = cell("a1", 51, 51, 90), cell("a2", 51, 51, 200, 11), cell("b1", 151, 141, 20, 1)
AREA = Demand.of_area(town().grid.whole)


def planned(cells=CELLS, sites=(), demand=AREA, heights=None, limits=(), **settings):
    params = CoverageParams(
        plan={"rounds": 1, **settings}, limits=dict(limits), new_site={"sectors": 1}
    )
    return plan(network(heights or town(), *cells), sites, demand, params)


def test_the_fused_score_is_what_the_maps_serve(monkeypatch):
    monkeypatch.setattr(links, "FAINT_DB", np.inf)
    cells = [*CELLS, cell("c1", 101, 101, frequency=1800), cell("d1", 21, 181, frequency=1800)]
    before, demand = network(town(), *cells), AREA.sampled(3000, 0)
    problem = Problem(before, [Options.within(one, Limits()) for one in cells], demand, 0)
    plans = np.random.default_rng(0).integers(problem.sizes, size=(3, *problem.sizes.shape))
    for one in plans:
        wanted = (
            Outcome.of(replace(before, cells=problem.cells(one)), demand).served @ demand.weights
        )
        problem.choose(np.array([1, 2, 4]), one[[1, 2, 4]])
        assert problem.group(np.array([0, 3])).served(one[None, [0, 3]]) == pytest.approx(
            wanted, rel=1e-4
        )


@pytest.mark.parametrize("most_changes", [None, 1, 2])
def test_the_genetic_search_reaches_the_exhaustive_optimum(most_changes):
    limits = Limits(tilt_step_deg=6, turn_deg=90, turn_step_deg=45, power_change_db=(0, 0))
    options = [Options.within(one, limits) for one in CELLS]
    problem = Problem(network(town(), *CELLS), options, AREA.sampled(1500, 0), 0)
    planner = Planner(problem, most_changes, 0)
    gain, best = planner.best_of_all(planner.free)
    planner.search(1, 0)
    found, optimum = problem.group(planner.free).scores(np.array([problem.plan, best]))
    assert found == pytest.approx(optimum, abs=0.01 * gain)
    assert gain > 0


def test_a_new_site_is_the_one_by_the_demand_and_points_at_it():
    demand = AREA.take((abs(AREA.row - 100) < 6) & (AREA.column > 150))
    sites = [
        replace(cell(n, 100, c, power=-15), site=n) for n, c in {"far": 5, "near": 110}.items()
    ]
    found = planned([], sites, demand, field())
    assert found.changes[["site", "azimuth_deg"]].to_numpy().tolist() == [["near", 90]]
    assert found.aims["site"][0] == "near"
    assert found.summary["served_before"] == 0 < found.summary["served_after"]


def test_the_limits_hold_and_the_figures_are_the_full_maps():
    limits = {"locked": ["b"], "tilt_deg": (3, 5), "turn_deg": 20}
    found = planned(limits=limits, most_changes=1, least_gain=0.001)
    (change,) = found.changes.itertuples()
    assert change.cell != "b1"
    assert 3 <= change.tilt_deg <= 5
    assert abs(change.azimuth_deg - change.was_azimuth_deg) <= 20
    assert found.summary["covered_after"] == pytest.approx(
        np.mean(found.after.layers().rsrp_dbm >= -95)
    )
    gain = found.summary["served_after"] - found.summary["served_before"]
    assert change.gain == pytest.approx(gain, rel=0.2)


def test_nothing_changes_for_too_little_and_a_misspelt_lock_stops_it():
    assert planned(least_gain=1).changes.empty
    with pytest.raises(InputError, match="called b7"):
        planned(limits={"locked": ["b7"]})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"z.mr_coverage": -3, "z.dl_prb_use": -2.5}, "coverage"),
        ({"z.mr_coverage": -1.5, "z.dl_prb_use": -4}, "load"),
        ({"z.mr_coverage": 0, "z.dl_prb_use": 0, "missed_targets": "dl_prb_use > 0.7"}, "load"),
        ({"z.mr_coverage": -3, "silent_cells": "a1"}, "outage"),
        ({"z.mr_coverage": 0, "z.dl_prb_use": -1.2}, "other"),
        ({}, "unknown"),
    ],
)
def test_causes(row, cause):
    assert cause_of({"silent_cells": "", "missed_targets": ""} | row, Fix()) == cause


def test_ground_that_no_cell_reaches_is_no_part_of_a_plans_shares():
    apart = network(field(600), cell("a", 50, 50), cell("b", 540, 540), reach_m=200)
    demand = Demand.of_reach(apart)
    assert demand.weights.sum() == 2 * 81**2
    found = plan(apart, [], demand, CoverageParams(plan={"most_changes": 0}))
    levels_dbm = apart.layers().rsrp_dbm
    mapped = np.mean(levels_dbm[~np.isnan(levels_dbm)] >= -95)
    assert found.summary["covered_before"] == pytest.approx(mapped)


def test_a_new_site_does_not_follow_the_indoor_cells():
    carriers = [(2330, -10)] * 19 + [(1815, 15), (1815, 18), (800, 21)] * 6
    assert CoverageParams().new_site.carrier(carriers) == {"frequency_mhz": 1815, "power_dbm": 15}
