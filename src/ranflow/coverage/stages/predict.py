"""Holds each week's samples against the field model, cell by cell."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.coverage import paths
from ranflow.coverage.field_model import model_id
from ranflow.coverage.network import Network, cell_keys
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.residuals import by_cell, fingerprints, sample_keys
from ranflow.coverage.stage_inputs import calibrated_network, signal_digest, validated_inputs
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import keep_folder, read_json
from ranflow.pipeline.frames import among, parquet_bytes, read_frame, write_frame
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    network = calibrated_network(stage, validated_inputs(stage, params))
    periods = read_json(paths.VALIDATED_INDEX)["periods"]
    files = {period: period_file(paths.PERIOD_SAMPLES, period) for period in periods}
    # The cells are not among an entry's inputs: where one changes, only its row is done again.
    entries = {
        period: stage.cache.entry(
            (about["digest"], signal_digest(network)), partial(_predicted, network, files[period])
        )
        for period, about in periods.items()
    }
    stage.build(entries.values(), "predicted week")

    listed, keys, jobs = fingerprints(network), cell_keys(network.cells), []
    for period, entry in entries.items():
        cells = read_frame(entry.read("cells"))
        if (changed := cells["listed"] != cells["key"].map(listed).fillna("")).any():
            theirs = network.only(np.flatnonzero(among(keys, cells["key"][changed])))
            build = partial(_predicted, theirs, files[period], cells[~changed])
            jobs.append(replace(entry, build=build).fill)
    list(stage.run(jobs, "predicted the changed cells of week"))

    keep_folder(paths.PREDICTED)
    for period, entry in entries.items():
        cells = read_frame(entry.read("cells")).drop(columns="listed")
        labelled = cells.assign(period=period, model=model_id(network.model))
        write_frame(period_file(paths.PREDICTED, period), labelled)
    if entries and cells["error_db"].count():
        stage.say(f"in {period} the median cell's error is {cells['error_db'].median():.1f} dB")


def _predicted(network: Network, file: Path, known: pd.DataFrame | None = None) -> Members:
    samples = read_frame(file)
    if known is not None:
        samples = samples[~among(sample_keys(samples), known["key"])]
    return {
        "cells": parquet_bytes(pd.concat([known, by_cell(network, samples)]).sort_values("key"))
    }
