"""RSRP, best server, SINR, overlap and holes, for the whole network."""

from ranflow.coverage import paths
from ranflow.coverage.calibrated import calibrated_network
from ranflow.coverage.inputs import Inputs
from ranflow.coverage.outputs import write_maps
from ranflow.coverage.params import CoverageParams
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    network = calibrated_network(stage, Inputs.of_workspace(params, stage.shared.input))
    summary = write_maps(network, paths.MAPS)
    covered = f"{summary['covered_share']:.1%} of {summary['area_km2']:.1f} km² is covered"
    stage.say(f"{covered}: see {paths.MAPS / paths.PAGE}")
