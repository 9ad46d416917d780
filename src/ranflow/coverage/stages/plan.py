"""The best changes and new sites for the whole network."""

from ranflow.coverage import paths
from ranflow.coverage.outputs import in_words, write_plan
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.planning import plan, with_sites
from ranflow.coverage.stage_inputs import calibrated_network, validated_inputs
from ranflow.coverage.surrogate import Surrogate
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    inputs = validated_inputs(stage, params)
    network, sites = inputs.with_candidates(calibrated_network(stage, inputs))
    area = with_sites(network, sites)
    demand = inputs.demand(area, read_frame(paths.TRAINING_SAMPLES))
    surrogate = Surrogate.load(paths.SURROGATE) if params.plan.screen == "surrogate" else None
    found = plan(
        network, sites, demand, params, seed=stage.shared.seed, surrogate=surrogate, say=stage.say
    )
    write_plan(network, found, area.window, paths.PLAN)
    stage.say(f"{in_words(found.summary)}: see {paths.PLAN / 'changes.csv'}")
