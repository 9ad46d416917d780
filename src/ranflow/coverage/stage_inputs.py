"""The network as the later stages take it: validated, calibrated, and with its blocks cached."""

from dataclasses import dataclass, replace
from functools import partial

from rasterio.windows import Window

from ranflow.coverage import paths
from ranflow.coverage.inputs import Inputs, with_calibration
from ranflow.coverage.network import Layers, Network, cover
from ranflow.coverage.params import CoverageParams
from ranflow.pipeline import store
from ranflow.pipeline.cache import Entry, Members, PartitionCache
from ranflow.pipeline.files import read_json
from ranflow.pipeline.fingerprints import code_digest, digest
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage


def validated_inputs(stage: Stage, params: CoverageParams) -> Inputs:
    return replace(Inputs.of_workspace(params, stage.shared.input), cells=read_frame(paths.CELLS))


def calibrated_network(stage: Stage, inputs: Inputs) -> Network:
    """A block of its layers is worked out again only if something within its reach has changed."""
    fit = store.load(paths.FIELD_MODEL).manifest
    network = with_calibration(inputs.network(), fit["numbers"], fit["record"])
    return replace(network, cover=BlockCache.beside(stage))


def signal_digest(network: Network) -> str:
    """Of all that decides the signal of a cell on the validated map, but the cell."""
    return digest(read_json(paths.NETWORK_INDEX)["map"], network.model)


@dataclass(frozen=True)
class BlockCache:
    """One for all stages, so that a plan or a fix starts from the blocks of the maps."""

    cache: PartitionCache

    @classmethod
    def beside(cls, stage: Stage) -> "BlockCache":
        folder = stage.cache.folder.with_name("coverage-blocks")
        return cls(PartitionCache(folder, code_digest(__name__)))

    def __call__(self, near: Network, block: Window) -> Layers:
        return Layers(**store.unpack(self.entry(near, block).read("layers"))[""])

    def entry(self, near: Network, block: Window) -> Entry:
        """`near` has the cells that reach the block."""
        cells = [cell.fingerprint for cell in near.cells]
        inputs = (signal_digest(near), near.service, block.flatten(), cells)
        return self.cache.entry(inputs, partial(_packed, replace(near, cover=cover), block))


def _packed(near: Network, block: Window) -> Members:
    return {"layers": store.pack({"": vars(cover(near, block))})}
