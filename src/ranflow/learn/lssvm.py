"""The least-squares support vector machine, solved exactly or through a low-rank kernel factor.

With `K = exp(-|a - b|² / 2σ²)` it solves `[[0, 1ᵀ], [1, K + I/γ]] [b; α] = [0; y]` and predicts
`Σ αᵢ K(x, xᵢ) + b`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from ranflow.arrays import Arrays, Floats
from ranflow.batches import slices
from ranflow.learn.landmarks import CHUNK_VALUES, LandmarkSpan, gaussian_kernel

# What a factor lacks of the kernel acts as noise, beside the 1/γ that the model assumes anyway.
TOLERANCE = 0.002
FIRST_RANK, MOST_RANK = 24, 768
# Up to this many rows, a factor that outgrows a third of them gives way to the exact solve.
EXACT_ROWS = 3000
LANDMARK_ROWS = 8192


@dataclass(frozen=True)
class Machine:
    support: Floats
    alpha: Floats
    bias: float
    sigma: float

    def predict(self, x: Floats) -> Floats:
        batches = slices(len(x), max(1, CHUNK_VALUES // len(self.support)))
        parts = [_kernel(x[rows], self.support, self.sigma) @ self.alpha for rows in batches]
        return np.concatenate(parts) + self.bias

    def to_arrays(self) -> Arrays:
        return {name: np.atleast_1d(value) for name, value in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Machine":
        return cls(arrays["support"], arrays["alpha"], arrays["bias"][0], arrays["sigma"][0])


def solve_exact(x: Floats, y: Floats, sigma: float, gamma: float) -> Machine:
    """One Cholesky factor of `K + I/γ` gives both blocks of the system."""
    of_ones, of_y = _ridge(_kernel(x, x, sigma), np.column_stack([np.ones(len(y)), y]), gamma).T
    bias = of_y.sum() / of_ones.sum()
    return Machine(x, of_y - bias * of_ones, bias, sigma)


@dataclass(frozen=True)
class _Rung:
    """Ridge regression's sums over centred features, at one rank."""

    landmarks: Floats
    whitening: Floats
    mean: Floats
    products: Floats
    with_target: Floats
    lacking: float
    """The mean of the kernel's diagonal that the features miss."""


class LowRank:
    """One σ's kernel factor, which serves every γ and grows only when one needs it to."""

    def __init__(self, x: Floats, y: Floats, sigma: float, seed: int) -> None:
        self.x, self.y, self.sigma = x, y, sigma
        self._rng = np.random.default_rng(seed)
        sample = x if len(x) <= LANDMARK_ROWS else self._rng.choice(x, LANDMARK_ROWS, replace=False)
        self._span = LandmarkSpan(sample, 0.5 / sigma**2)
        self._rungs: list[_Rung] = []

    def machines(self, gamma: float) -> Iterator[Machine]:
        """Ever closer to the exact one, up to `TOLERANCE` or, with many rows, `MOST_RANK`."""
        for number in count():
            if number == len(self._rungs):
                rank = 2 * max(len(self._span), FIRST_RANK)
                if len(self.x) <= EXACT_ROWS and rank > len(self.x) / 3:
                    yield solve_exact(self.x, self.y, self.sigma, gamma)
                    return
                if not self._grow():
                    return
                # With more rows than the span holds, a rung costs a pass over them all.
                while self._span.x is not self.x and self._lacking() * gamma > TOLERANCE:
                    if not self._grow():
                        break
                self._rungs.append(self._rung())
            rung = self._rungs[number]
            weights = _ridge(rung.products.copy(), rung.with_target, gamma)
            bias = self.y.mean() - rung.mean @ weights
            yield Machine(rung.landmarks, rung.whitening @ weights, bias, self.sigma)
            if rung.lacking * gamma <= TOLERANCE:
                return

    def _lacking(self) -> float:
        return float(self._span.residuals.mean())

    def _grow(self) -> bool:
        wanted = min(max(len(self._span), FIRST_RANK), MOST_RANK - len(self._span))
        return wanted > 0 and self._span.grow(wanted, self._rng)

    def _rung(self) -> _Rung:
        span, centred = self._span, self.y - self.y.mean()
        if span.x is self.x:
            mean, covariance = span.moments()
            sums = mean, covariance * len(self.x), centred @ span.features
        else:
            sums = self._sums_in_chunks(centred)
        return _Rung(span.landmarks, span.whitening, *sums, self._lacking())

    def _sums_in_chunks(self, centred: Floats) -> tuple[Floats, Floats, Floats]:
        span, rank = self._span, len(self._span)
        sums = np.zeros((rank, rank + 2))
        for rows in slices(len(self.x), CHUNK_VALUES // rank):
            # Whitened before they are squared: a large γ needs the digits that this keeps.
            features = _kernel(self.x[rows], span.landmarks, self.sigma) @ span.whitening
            sums += features.T @ np.column_stack([features, np.ones(len(features)), centred[rows]])
        mean = sums[:, -2] / len(self.x)
        return mean, sums[:, :-2] - len(self.x) * np.outer(mean, mean), sums[:, -1]


def _kernel(a: Floats, b: Floats, sigma: float) -> Floats:
    return gaussian_kernel(a, b, 0.5 / sigma**2)


def _ridge(products: Floats, right: Floats, gamma: float) -> Floats:
    """Overwrites `products`."""
    products[np.diag_indices_from(products)] += 1 / gamma
    factor = cho_factor(products.T, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right, check_finite=False)
