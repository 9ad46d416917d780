"""A trained network that guesses how much of a tile an antenna would newly cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ranflow.arrays import Arrays, Floats, Ints
from ranflow.batches import slices
from ranflow.coverage.planes import polar_samples, published_planes
from ranflow.coverage.tiles import Tile, Tiles
from ranflow.errors import InputError
from ranflow.learn import polar_net
from ranflow.pipeline import store
from ranflow.radio.patterns import AZIMUTHS, AZIMUTHS_DEG

# AlexNet learns the covered share in percent, the scale at which the published rates work.
PERCENT = 100


@dataclass(frozen=True)
class Surrogate:
    model: str
    weights: Arrays
    device: str = "cpu"

    @classmethod
    def load(cls, folder: Path) -> "Surrogate":
        stored = store.load(folder)
        if stored.manifest.get("model") not in {"polar", "alexnet"}:
            raise InputError(folder, "this model is no surrogate", "Give coverage-train's output.")
        return cls(stored.manifest["model"], stored.parts["weights"])

    def gain(self, tile: Tile) -> Floats:
        """The share of the tile that is newly covered, at each of the 72 azimuths."""
        return self.gains([tile], np.arange(AZIMUTHS)[None])[0]

    def gains(self, tiles: Sequence[Tile], azimuths: Ints) -> Floats:
        """For some of each tile's azimuths: [tile, position in `AZIMUTHS_DEG`]."""
        existing = existing_shares(tiles)
        if self.model == "polar":
            every = np.array([polar_net.outputs(self.weights, polar_samples(one)) for one in tiles])
            return np.take_along_axis(every, azimuths, 1).clip(0, 1 - existing)
        from ranflow.learn import alexnet  # torch is slow to import

        shown = [(tile, at) for tile, some in zip(tiles, azimuths, strict=True) for at in some]
        batches = (
            np.stack([published_planes(tile, AZIMUTHS_DEG[at]) for tile, at in shown[batch]])
            for batch in slices(len(shown), alexnet.BATCH)
        )
        shares = (
            alexnet.predict(self.weights, batches, self.device).reshape(len(tiles), -1) / PERCENT
        )
        return (shares - existing).clip(0, 1 - existing)


@dataclass(frozen=True)
class Examples:
    tiles: Sequence[Tile]
    gain: Floats
    """[tile, azimuth]"""

    @classmethod
    def of(cls, towns: Sequence[Tiles]) -> "Examples":
        tiles = [town[number] for town in towns for number in range(len(town))]
        return cls(tiles, np.array([gain for town in towns for gain in town.gain]))

    def means(self) -> dict[str, float]:
        share = self.gain + existing_shares(self.tiles)
        return {"gain": float(self.gain.mean()), "share": float(share.mean())}


def existing_shares(tiles: Sequence[Tile]) -> Floats:
    return np.array([[np.count_nonzero(tile.existing) / tile.existing.size] for tile in tiles])


def errors(surrogate: Surrogate, examples: Examples, means: dict[str, float]) -> dict[str, float]:
    """Its RMSE, which is the same for covered share and gain, beside that of the training means.

    AlexNet takes a pass for each azimuth, so it is judged on one a tile, as published.
    """
    every = np.tile(np.arange(AZIMUTHS), (len(examples.tiles), 1))
    azimuths = (
        every if surrogate.model == "polar" else 29 * np.arange(len(every))[:, None] % AZIMUTHS
    )
    gain, guess = (
        np.take_along_axis(examples.gain, azimuths, 1),
        surrogate.gains(examples.tiles, azimuths),
    )
    misses = {
        "rmse": guess - gain,
        "rmse_of_mean_share": means["share"] - gain - existing_shares(examples.tiles),
        "rmse_of_mean_gain": means["gain"] - gain,
    }
    found = {name: float(np.sqrt(np.mean(miss**2))) for name, miss in misses.items()}
    return {"tiles": len(gain), **found}
