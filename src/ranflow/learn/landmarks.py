"""A low-rank factor of a Gaussian kernel, by randomly pivoted Cholesky in blocks."""

import numpy as np
from scipy.linalg.lapack import dpstrf, dtrtri

from ranflow.arrays import Floats
from ranflow.batches import slices

CHUNK_VALUES = 2_000_000
ROUNDING = 1e-10


def gaussian_kernel(a: Floats, b: Floats, gamma: float) -> Floats:
    """`exp(-gamma |a - b|²)` for every pair of rows, with the squares folded into one product."""
    left = np.column_stack([a, np.square(a).sum(axis=1), np.ones(len(a))])
    right = np.column_stack([2 * b, -np.ones(len(b)), -np.square(b).sum(axis=1)])
    kernel: Floats = left @ (gamma * right).T
    return np.exp(kernel, out=kernel)


class LandmarkSpan:
    """The rows of `x` as coordinates in the span of a growing set of them.

    `features @ features.T` approaches the kernel matrix, `residuals` is the diagonal of what it
    lacks, and any row's features are `gaussian_kernel(row, landmarks) @ whitening`.
    """

    def __init__(self, x: Floats, gamma: float) -> None:
        self.x, self.gamma = x, gamma
        self.landmarks: Floats = x[:0]
        self.features: Floats = np.empty((len(x), 0))
        self.whitening: Floats = np.empty((0, 0))
        self.residuals: Floats = np.ones(len(x))
        self._products: Floats = np.empty((0, 0))

    def __len__(self) -> int:
        return len(self.landmarks)

    def grow(self, count: int, rng: np.random.Generator) -> bool:
        """Add up to `count` of the rows that the span holds worst. False if it holds them all."""
        # The first to finish in a race of exponentials are a weighted sample without replacement.
        rows = np.argsort(rng.exponential(size=len(self.x)) / self.residuals.clip(1e-300))[:count]
        known = self.features[rows]
        block = gaussian_kernel(self.x[rows], self.x[rows], self.gamma) - known @ known.T
        if block.diagonal().max() <= ROUNDING:
            return False
        factor, pivots, rank, _ = dpstrf(block, tol=ROUNDING)
        distinct = pivots[:rank] - 1
        rows, known = rows[distinct], known[distinct]
        inverse = dtrtri(np.triu(factor[:rank, :rank]))[0]

        missing = gaussian_kernel(self.x, self.x[rows], self.gamma)
        missing -= self.features @ known.T
        added = missing @ inverse
        self.whitening = np.block(
            [
                [self.whitening, -self.whitening @ (known.T @ inverse)],
                [np.zeros((rank, len(self))), inverse],
            ]
        )
        across = self.features.T @ added
        self._products = np.block([[self._products, across], [across.T, added.T @ added]])
        self.landmarks = np.concatenate([self.landmarks, self.x[rows]])
        self.features = np.concatenate([self.features, added], axis=1)
        self.residuals = self.residuals - np.einsum("ij,ij->i", added, added)
        return True

    def moments(self) -> tuple[Floats, Floats]:
        """The mean and covariance of the features."""
        mean = self.features.mean(axis=0)
        covariance = self._products / len(self.x) - np.outer(mean, mean)
        return mean, covariance

    def moments_of(self, x: Floats) -> tuple[Floats, Floats]:
        """`moments` over other rows, in constant memory."""
        # Summing about a value near the mean keeps the digits that whitening needs.
        near_mean = gaussian_kernel(self.x, self.landmarks, self.gamma).mean(axis=0)
        sums, products = np.zeros(len(self)), np.zeros((len(self), len(self)))
        for rows in slices(len(x), CHUNK_VALUES // len(self)):
            kernel = gaussian_kernel(x[rows], self.landmarks, self.gamma)
            kernel -= near_mean
            sums += kernel.sum(axis=0)
            products += kernel.T @ kernel
        shift = sums / len(x)
        covariance = products / len(x) - np.outer(shift, shift)
        return (near_mean + shift) @ self.whitening, self.whitening.T @ covariance @ self.whitening
