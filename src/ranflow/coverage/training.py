"""Makes the tiles and trains the surrogate, in steps that an interrupted run resumes from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from ranflow.arrays import Arrays, Floats
from ranflow.coverage.params import Surrogate as Settings
from ranflow.coverage.planes import POLAR_FEATURES, polar_samples, published_planes
from ranflow.coverage.surrogate import PERCENT, Examples, Surrogate, errors, existing_shares
from ranflow.coverage.tiles import Tiles
from ranflow.learn import alexnet, polar_net
from ranflow.learn.descent import Schedule, descend
from ranflow.radio.patterns import AZIMUTHS, AZIMUTHS_DEG

HELD_OUT_SHARE = 0.05
# Adam's rate rises and falls once in each step, so a step is several epochs long.
POLAR_STEP_EPOCHS, POLAR_BATCH = 4, 8

Progress = dict[str, Arrays]
"""The `state` in training, the `best` weights of the finished rates, and the `curve` so far."""


@dataclass(frozen=True)
class Split:
    """By town, so that no two parts share a street."""

    training: Examples
    validation: Examples
    test: Examples

    @classmethod
    def of(cls, towns: Sequence[Tiles]) -> "Split":
        held = max(1, round(HELD_OUT_SHARE * len(towns)))
        return cls(*map(Examples.of, [towns[2 * held :], towns[:held], towns[held : 2 * held]]))


@dataclass(frozen=True)
class Trainer:
    split: Split
    settings: Settings
    seed: int

    def train(
        self, progress: Progress | None = None, on_step: Callable[[Progress], None] = lambda _: None
    ) -> tuple[Surrogate, Floats]:
        """The weights of the rate that ends best, and rows of rate, epoch and validation RMSE."""
        settings, progress = self.settings, progress or {"curve": {"rows": np.zeros((0, 3))}}
        every = POLAR_STEP_EPOCHS if settings.model == "polar" else 1
        starts = range(0, settings.epochs, every)
        steps = [(rate, start) for rate in settings.rates for start in starts]
        means = self.split.training.means()
        for rate, start in steps[len(progress["curve"]["rows"]) :]:
            end, rows = min(start + every, settings.epochs), progress["curve"]["rows"]
            state = self._step(progress["state"] if start else self._first(), rate, start, end)
            weights = {k: v for k, v in state.items() if not k.startswith(alexnet.VELOCITY)}
            so_far = Surrogate(settings.model, weights, settings.device)
            rmse = errors(so_far, self.split.validation, means)["rmse"]
            finals = np.nan_to_num(rows[rows[:, 1] == settings.epochs, 2], nan=np.inf)
            if end == settings.epochs and rmse < finals.min(initial=np.inf):
                progress = progress | {"best": weights}
            rows = np.vstack([rows, [rate, end, rmse]])
            progress = progress | {"state": state, "curve": {"rows": rows}}
            on_step(progress)
        return Surrogate(settings.model, progress.get("best", {})), progress["curve"]["rows"]

    def _first(self) -> Arrays:
        rng = np.random.default_rng(self.seed)
        if self.settings.model == "polar":
            return polar_net.first_weights(POLAR_FEATURES, AZIMUTHS, rng)
        return alexnet.first_weights(next(self._batches(rng))[0], rng)

    def _step(self, state: Arrays, rate: float, start: int, end: int) -> Arrays:
        rng, device = np.random.default_rng([self.seed, start]), self.settings.device
        seed = int(rng.integers(2**32))
        if self.settings.model == "alexnet":
            return alexnet.trained(state, self._batches(rng), rate, seed, device)
        return descend(
            state,
            lambda weights, x, y: (polar_net.outputs(weights, x, torch) - y).square().mean().sqrt(),
            [self._samples, self.split.training.gain],
            Schedule(end - start, POLAR_BATCH, rate * (1 - start / self.settings.epochs)),
            seed,
            device,
        )

    @cached_property
    def _samples(self) -> Floats:
        return np.stack([polar_samples(tile) for tile in self.split.training.tiles])

    def _batches(self, rng: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
        """One epoch for AlexNet: every tile once, at a random azimuth."""
        tiles, gain = self.split.training.tiles, self.split.training.gain
        order = rng.permutation(len(tiles))
        for batch in np.split(order, range(alexnet.BATCH, len(order), alexnet.BATCH)):
            chosen, azimuths = [tiles[n] for n in batch], rng.integers(AZIMUTHS, size=len(batch))
            images = np.stack(list(map(published_planes, chosen, AZIMUTHS_DEG[azimuths])))
            yield images, PERCENT * (gain[batch, azimuths] + existing_shares(chosen)[:, 0])
