"""The best changes and new sites for the whole network."""

from ranflow.coverage import paths
from ranflow.coverage.calibrated import calibrated_network
from ranflow.coverage.inputs import Inputs
from ranflow.coverage.outputs import in_words, write_plan
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.planning import plan, planned_window
from ranflow.coverage.surrogate import Surrogate
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    inputs = Inputs.of_workspace(params, stage.shared.input)
    network, sites = inputs.with_candidates(calibrated_network(stage, inputs))
    window = planned_window(network, sites)
    demand = inputs.demand(window, read_frame(paths.SAMPLES))
    surrogate = Surrogate.load(paths.SURROGATE) if params.plan.screen == "surrogate" else None
    found = plan(
        network, sites, demand, params, seed=stage.shared.seed, surrogate=surrogate, say=stage.say
    )
    write_plan(network, found, window, paths.PLAN)
    stage.say(f"{in_words(found.summary)}: see {paths.PLAN / 'changes.csv'}")
