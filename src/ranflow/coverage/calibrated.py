"""The calibrated network that the later stages share."""

from dataclasses import replace

from rasterio.windows import Window

from ranflow.coverage import paths
from ranflow.coverage.inputs import Inputs, with_calibration
from ranflow.coverage.network import Layers, Network, cover
from ranflow.pipeline import store
from ranflow.pipeline.files import read_json
from ranflow.pipeline.stage import Stage


def calibrated_network(stage: Stage, inputs: Inputs) -> Network:
    """A block of its layers is worked out again only if something within its reach has changed."""
    fit, files = store.load(paths.FIELD_MODEL).manifest, read_json(paths.NETWORK_INDEX)["files"]
    network = with_calibration(inputs.network(), fit["numbers"], fit["record"])
    shared = (files["maps"], inputs.params.maps, inputs.options.crs, network.model, network.service)

    def cached(near: Network, window: Window) -> Layers:
        cells = [replace(cell, name="", site="") for cell in near.cells]
        described = [vars(cell) | {"pattern": cell.pattern.fingerprint} for cell in cells]
        entry = stage.cache.entry(
            (shared, window.flatten(), described),
            lambda: {"layers": store.pack({"": vars(cover(near, window))})},
        )
        return Layers(**store.unpack(entry.read("layers"))[""])

    return replace(network, cover=cached)
