"""Gaussian kernel PCA that keeps a share of the variance, without forming the n × n kernel."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh_tridiagonal
from scipy.linalg.lapack import sormqr, ssytrd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from ranflow.arrays import Arrays, Floats
from ranflow.learn.landmarks import CHUNK_VALUES, ROUNDING, LandmarkSpan, gaussian_kernel

SAMPLE_ROWS = 10_000
FIRST_LANDMARKS = 32
GROWTH = 0.4
# With this much variance outside the span of a fifth of the rows, nearly all would be needed.
FLAT_LOSS = 0.08
# Given room for this many columns, LAPACK works on blocks of them.
LAPACK_BLOCK = 128


class KernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The fewest principal components, in a Gaussian kernel's space, that pass `variance`.

    Rows are projected on the span of some of them, the landmarks, which are added until more
    would hardly raise the share. A projection only loses variance, so the share reported for the
    training rows is never above the exact one. Standardise the inputs first.

    Parameters
    ----------
    variance : share of the variance to keep.
    gamma : the kernel is `exp(-gamma |a - b|²)`. The default is 1 / features.
    tolerance : how far the kept share may fall below that of as many exact components.
    max_landmarks : bounds time and memory. Reaching it short of `variance` gives a warning.

    Attributes
    ----------
    n_components_, explained_variance_ratio_, landmarks_
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "variance": [Interval(Real, 0, 1, closed="right")],
        "gamma": [Interval(Real, 0, None, closed="neither"), None],
        "tolerance": [Interval(Real, 0, 1, closed="left")],
        "max_landmarks": [Interval(Integral, 2, None, closed="left")],
    }

    def __init__(
        self,
        variance: float = 0.9,
        *,
        gamma: float | None = None,
        tolerance: float = 0.005,
        max_landmarks: int = 4096,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.variance = variance
        self.gamma = gamma
        self.tolerance = tolerance
        self.max_landmarks = max_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        variances = self._fit(X)
        if variances is None:
            return self.transform(X)
        # Exact weights are eigenvectors of the kernel, so multiplying by it only scales them.
        return self.weights_ * (len(self.weights_) * variances)

    def _fit(self, X: ArrayLike) -> Floats | None:
        """Gives the components' variances if they were found exactly."""
        self._validate_params()
        x = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.gamma_ = float(self.gamma or 1 / x.shape[1])
        self.mean_ = x.mean(axis=0)  # far from the origin the kernel's squares would cancel
        x = x - self.mean_
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        sample = x if len(x) <= SAMPLE_ROWS else rng.choice(x, SAMPLE_ROWS, replace=False)

        span = self._span(sample, rng, may_be_exact=len(x) <= self.max_landmarks)
        if span is None:
            self.landmarks_ = x
            spreads, total, weights, offsets = _exact_components(x, self.gamma_, self.variance)
        else:
            self.landmarks_ = span.landmarks
            mean, covariance = span.moments() if sample is x else span.moments_of(x)
            spreads, axes = (part[..., ::-1] for part in np.linalg.eigh(covariance))
            total, weights, offsets = _total_variance(mean), span.whitening @ axes, mean @ axes

        shares = spreads / total
        count = self.n_components_ = _count_to_pass(shares, self.variance)
        self.explained_variance_ratio_ = shares[:count].clip(0)
        # An eigenvector's sign is arbitrary: fix it.
        signs = np.sign(weights[np.abs(weights[:, :count]).argmax(axis=0), range(count)])
        self.weights_, self.offset_ = weights[:, :count] * signs, offsets[:count] * signs
        kept = self.explained_variance_ratio_.sum()
        if kept < self.variance - self.tolerance and len(self.landmarks_) >= self.max_landmarks:
            warnings.warn(
                f"{self.max_landmarks} landmarks hold only {kept:.1%} of the variance. "
                "Lower gamma, or standardise the inputs.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return spreads[:count] if span is None else None

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, X, dtype=np.float64, reset=False) - self.mean_
        components = np.empty((len(x), self.n_components_))
        for rows in gen_batches(len(x), CHUNK_VALUES // len(self.landmarks_)):
            components[rows] = (
                gaussian_kernel(x[rows], self.landmarks_, self.gamma_) @ self.weights_
            )
        components -= self.offset_
        return components

    def to_arrays(self) -> Arrays:
        """All that `transform` needs."""
        learned = ("gamma", "mean", "landmarks", "weights", "offset")
        return {name: np.atleast_1d(getattr(self, f"{name}_")) for name in learned}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        model = cls()
        model.gamma_, model.mean_ = float(arrays["gamma"][0]), arrays["mean"]
        model.landmarks_, model.weights_ = arrays["landmarks"], arrays["weights"]
        model.offset_ = arrays["offset"]
        model.n_features_in_, model.n_components_ = len(model.mean_), len(model.offset_)
        return model

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _span(
        self, x: Floats, rng: np.random.Generator, *, may_be_exact: bool
    ) -> LandmarkSpan | None:
        """Enough landmarks, or None where so many are needed that the exact way is quicker."""
        span = LandmarkSpan(x, self.gamma_)
        before, lost_before = np.zeros(1), 1.0
        while len(span) < self.max_landmarks:
            wanted = max(FIRST_LANDMARKS, int(len(span) * GROWTH))
            if not span.grow(min(wanted, self.max_landmarks - len(span)), rng):
                break
            total = _total_variance(span.features.mean(axis=0))
            lost = span.residuals.mean() / total
            if lost <= min(self.tolerance, 1 - self.variance):
                break
            if may_be_exact and lost > FLAT_LOSS and len(span) > len(x) / 5:
                return None
            if lost > 1 - self.variance:
                continue
            shares = np.linalg.eigvalsh(span.moments()[1])[::-1] / total
            count = _count_to_pass(shares, self.variance)
            # Each round's gain goes less to the leading components than the last one's did, so
            # the last round's ratio bounds what they would get of all that is still lost.
            gain = shares[:count].sum() - before[:count].sum()
            if lost * gain <= self.tolerance * (lost_before - lost):
                break
            before, lost_before = shares, lost
        return span


def _total_variance(mean_feature: Floats) -> float:
    """`1 - mean(K)`, since every row has length 1 in the kernel's space."""
    return max(1 - float(mean_feature @ mean_feature), ROUNDING)


def _count_to_pass(shares: Floats, variance: float) -> int:
    passing = int(np.searchsorted(shares.clip(0).cumsum(), variance)) + 1
    return max(1, min(passing, int((shares > ROUNDING).sum())))


def _exact_components(
    x: Floats, gamma: float, variance: float
) -> tuple[Floats, float, Floats, Floats]:
    """Their variances, the total one, weights and offsets. Single precision suits a flat spectrum.

    These are the steps of `eigh`, with the last one taken only for the vectors that are kept.
    """
    size = len(x)
    kernel = np.empty((size, size), np.float32)
    for rows in gen_batches(size, CHUNK_VALUES // size):
        kernel[rows] = gaussian_kernel(x[rows], x, gamma)
    centre = kernel.mean(axis=1, dtype=np.float64)
    half = (centre - centre.mean() / 2).astype(np.float32)
    kernel -= half
    kernel -= half[:, None]
    room = LAPACK_BLOCK * (size + LAPACK_BLOCK)
    reflectors, *bands, scales, _ = ssytrd(kernel.T, lower=True, lwork=room, overwrite_a=True)
    values, vectors = (part[..., ::-1] for part in eigh_tridiagonal(*bands))
    spreads, total = values[values > values[0] * 1e-5].astype(float) / size, 1 - centre.mean()
    count = _count_to_pass(spreads / total, variance)
    spreads, vectors = spreads[:count], vectors[:, :count]
    vectors[1:] = sormqr("L", "N", reflectors[1:, :-1], scales, vectors[1:], room)[0]
    weights = vectors / np.sqrt(size * spreads)
    return spreads, total, weights, centre @ weights
