"""RSRP, best server, SINR, overlap and holes, for the whole network."""

from ranflow.coverage import paths
from ranflow.coverage.outputs import write_maps
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.stage_inputs import BlockCache, calibrated_network, validated_inputs
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    network = calibrated_network(stage, validated_inputs(stage, params))
    blocks = BlockCache.beside(stage)
    entries = [blocks.entry(network.only(network.reaching(one)), one) for one in network.blocks()]
    stage.build(entries, "mapped block")
    summary = write_maps(network, paths.MAPS)
    blocks.cache.prune(versioned=False)
    covered = f"{summary['covered_share']:.1%} of {summary['area_km2']:.1f} km² is covered"
    stage.say(f"{covered}: see {paths.MAPS / paths.PAGE}")
