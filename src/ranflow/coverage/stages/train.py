"""Trains the surrogate at each learning rate, and keeps the best on the validation towns."""

from dataclasses import replace

import pandas as pd

from ranflow import __version__
from ranflow.coverage import paths
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.surrogate import errors
from ranflow.coverage.tiles import Tiles
from ranflow.coverage.training import Progress, Split, Trainer
from ranflow.errors import InputError
from ranflow.pipeline import store
from ranflow.pipeline.frames import write_csv
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: CoverageParams) -> None:
    settings, tiles, seed = (
        params.surrogate.with_preset(),
        store.load(paths.TILES),
        stage.shared.seed,
    )
    split = Split.of([Tiles.from_arrays(town) for town in tiles.parts.values()])
    inputs = {
        "tiles": tiles.manifest["id"],
        "seed": seed,
        **settings.model_dump(exclude={"device"}),
    }
    checkpoint = stage.cache.entry(inputs, lambda: {"progress": store.pack({})})

    def save(progress: Progress) -> None:
        replace(checkpoint, build=lambda: {"progress": store.pack(progress)}).fill()
        rate, epoch, rmse = progress["curve"]["rows"][-1]
        stage.say(
            f"rate {rate:g}, epoch {epoch:g} of {settings.epochs}: validation RMSE {rmse:.4f}"
        )

    surrogate, curve = Trainer(split, settings, seed).train(
        store.unpack(checkpoint.read("progress")), save
    )
    if not surrogate.weights:
        where = "params.yaml, coverage.surrogate.rates"
        raise InputError(where, "training diverged at every rate", "Give lower ones.")
    means = split.training.means()
    manifest = {
        "ranflow": __version__,
        "code": stage.cache.code,
        "model": settings.model,
        "inputs": inputs,
        "means": means,
        "simulated_towns": errors(surrogate, split.test, means),
    }
    store.save(paths.SURROGATE, store.Stored(manifest, {"weights": surrogate.weights}))
    write_csv(
        paths.TRAINING_PLOT, pd.DataFrame(curve, columns=["rate", "epoch", "validation_rmse"])
    )
