"""Boosted trees and a small network, cross-fitted, with a spread for each prediction.

Each member trains on all folds but one and is scored on that one. So every row gives an error
that no member was fitted to, and the members' mean is then the prediction.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls

from ranflow.arrays import Arrays, Floats, Ints
from ranflow.learn.dense import layer, random_layer, relu
from ranflow.learn.trees import NODES, boosted_arrays, sum_of_small_trees

WIDTH = 64
TREES = {
    "learning_rate": 0.12,
    "num_leaves": 15,
    "max_bin": 31,
    "bin_construct_sample_cnt": 10_000,
    "feature_fraction": 0.3,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
ROUNDS, TREE_ROWS = 80, 100_000


@dataclass(frozen=True)
class Blend:
    limits: Floats
    """Each input's least, greatest and mean value in training."""
    networks: list[Arrays]
    trees: Arrays
    """Of all the members."""
    shares: Floats
    """Of the networks and of the trees."""

    @classmethod
    def fit(
        cls, x: Floats, y: Floats, fold: Ints, *, epochs: int, decay: float, seed: int, device: str
    ) -> tuple[Self, Floats, Floats]:
        """The blend, and each row's prediction and spread by the member that never saw it.

        Inputs and `y` should be of about unit size. `x` is centred in place.
        """
        limits = np.stack([x.min(axis=0), x.max(axis=0), x.mean(axis=0, dtype=float)], dtype="f4")
        x -= limits[2]
        rng, networks, dumps = np.random.default_rng(seed), [], []
        made, spread = np.zeros((len(y), 2)), np.ones(len(y))
        for number in np.unique(fold):
            seen, unseen = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
            networks.append(_fit_network(x, y, seen, epochs, decay, rng, device))
            dumps.append(_fit_trees(x, y, seen, rng).dump_model())
            made[unseen, 0], log_spread = _outputs(networks[-1], x[unseen]).T
            made[unseen, 1] = sum_of_small_trees(boosted_arrays(dumps[-1:]), x[unseen])
            spread[unseen] = np.exp(log_spread)
        shares = nnls(made, y)[0]
        shares /= max(1, shares.sum())
        return cls(limits, networks, boosted_arrays(dumps), shares), made @ shares, spread

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """An input beyond its trained range counts as the nearest within it."""
        x = x.clip(*self.limits[:2]) - self.limits[2]
        boosted = sum_of_small_trees(self.trees, x) / len(self.networks)
        # In single precision a matrix product's last digits depend on the other rows.
        x = x.astype(np.float64)
        mean, log_spread = np.mean([_outputs(one, x) for one in self.networks], axis=0).T
        return self.shares[0] * mean + self.shares[1] * boosted, np.exp(log_spread)

    def to_arrays(self) -> Arrays:
        names = self.networks[0]
        stacked = {name: np.stack([one[name] for one in self.networks]) for name in names}
        return {"limits": self.limits, "shares": self.shares, **self.trees, **stacked}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        stacked = {name: values for name, values in arrays.items() if "." in name}
        members = zip(*stacked.values(), strict=True)
        networks = [dict(zip(stacked, member, strict=True)) for member in members]
        return cls(
            arrays["limits"], networks, {name: arrays[name] for name in NODES}, arrays["shares"]
        )


def _outputs(weights: Mapping[str, Any], x: Any) -> Any:
    """[row, (mean, log of the spread)]. Much of the answer is linear, and has a path of its own."""
    hidden = relu(layer(weights, "second", relu(layer(weights, "first", x))))
    return layer(weights, "last", hidden) + layer(weights, "linear", x)


def _fit_network(
    x: Floats,
    y: Floats,
    rows: Ints,
    epochs: int,
    decay: float,
    rng: np.random.Generator,
    device: str,
) -> Arrays:
    from ranflow.learn.descent import Schedule, descend

    def loss(weights: Mapping[str, Any], inputs: Any, targets: Any) -> Any:
        mean, log_spread = _outputs(weights, inputs).unbind(dim=1)
        spread = log_spread.exp()
        # The normal likelihood, weighted so that it does not give up on the noisier rows.
        return ((((mean - targets) / spread).square() + 2 * log_spread) * spread.detach()).mean()

    start = random_layer("first", x.shape[1], WIDTH, rng)
    start |= random_layer("second", WIDTH, WIDTH // 2, rng)
    for name, inputs in {"last": WIDTH // 2, "linear": x.shape[1]}.items():
        start |= {key: 0 * values for key, values in random_layer(name, inputs, 2, rng).items()}
    schedule = Schedule(epochs, int(np.clip(len(rows) // 100, 32, 512)), 0.004, decay=decay)
    return descend(start, loss, [x, y], schedule, int(rng.integers(2**31)), device, rows)


def _fit_trees(x: Floats, y: Floats, rows: Ints, rng: np.random.Generator) -> Any:
    import lightgbm

    rows = np.sort(rng.permutation(rows)[:TREE_ROWS])
    settings = {"min_data_in_leaf": max(20, len(rows) // 200), "seed": int(rng.integers(2**31))}
    return lightgbm.train(TREES | settings, lightgbm.Dataset(x[rows], y[rows]), ROUNDS)
