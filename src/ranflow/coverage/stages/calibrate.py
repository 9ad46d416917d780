"""Fits the field model to the window's samples."""

from ranflow.coverage import paths
from ranflow.coverage.calibration import Calibrated, calibrate
from ranflow.coverage.inputs import Inputs, with_calibration
from ranflow.coverage.params import CoverageParams
from ranflow.pipeline import store
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    network = Inputs.of_workspace(params, stage.shared.input).network()
    fit = Calibrated({}, {"status": "it is switched off"})
    if params.calibration.use:
        fit = calibrate(network, read_frame(paths.SAMPLES))
    manifest = {"simulated": network.heights.simulated, **vars(fit)}
    store.save(paths.FIELD_MODEL, store.Stored(manifest))
    for note in with_calibration(network, fit.numbers, fit.record).notes:
        stage.say(note)
