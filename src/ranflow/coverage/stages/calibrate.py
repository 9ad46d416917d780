"""Fits the field model to the training window's samples."""

from ranflow import __version__
from ranflow.coverage import paths
from ranflow.coverage.calibration import Calibrated, calibrate, enough, unlisted
from ranflow.coverage.field_model import model_id, parts_of
from ranflow.coverage.inputs import with_calibration
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.stage_inputs import signal_digest, validated_inputs
from ranflow.pipeline import store
from ranflow.pipeline.files import json_bytes, read_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    network = validated_inputs(stage, params).network()
    every = read_frame(paths.TRAINING_SAMPLES)
    heard, samples = enough(network, every)
    inputs = {
        "samples": digest(parquet_bytes(samples)),
        "cells": digest([(cell.name, cell.fingerprint) for cell in heard.cells]),
        "map_and_params": signal_digest(network),
    }
    entry = stage.cache.entry(inputs, lambda: {"fit": json_bytes(vars(calibrate(heard, samples)))})
    fit = Calibrated({}, {"status": "it is switched off"})
    if params.calibration.use:
        fit = Calibrated(**entry.json("fit"))
        fit.record.update(unlisted(network, every))
    network = with_calibration(network, fit.numbers, fit.record)
    manifest = {
        "ranflow": __version__,
        "code": stage.cache.code,
        "simulated": network.heights.simulated,
        **read_json(paths.TRAINING_INDEX),
        "inputs": inputs,
        "params": params.propagation.model_dump(),
        **vars(fit),
    }
    store.save(paths.FIELD_MODEL, store.Stored(manifest, parts_of(network.model)))
    for note in [f"the field model is {model_id(network.model)}", *network.notes]:
        stage.say(note)
