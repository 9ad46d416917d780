"""The σ and γ that an LS-SVM's searches try, and the error that judges each pair."""

from functools import cache, lru_cache, partial

import numpy as np

from ranflow.arrays import Bools, Floats
from ranflow.learn.lssvm import LowRank, Machine

SIGMA_RANGE, GAMMA_RANGE = (0.1, 100.0), (0.01, 1e6)
# σ in steps of 12% and γ in steps of 2%: a new σ costs a kernel factor, a new γ almost nothing.
SIGMA_BITS, GAMMA_BITS = 6, 10
KEPT_FACTORS = 16
# Kernels this wide are cheap. The best of them starts the search, and is the mark to reach.
WIDE_SIGMA = 4.0
SETTLED = 0.001


def decoded(bits: Bools) -> Floats:
    """σ and γ for each genome. In Gray code, so that a neighbouring value is one mutation away."""

    def value(gray: Bools, low: float, high: float) -> Floats:
        places = 2 ** np.arange(gray.shape[1])[::-1]
        return low * (high / low) ** (
            np.logical_xor.accumulate(gray, axis=1) @ places / places.sum()
        )

    sigma, gamma = bits[:, :SIGMA_BITS], bits[:, SIGMA_BITS:]
    return np.column_stack([value(sigma, *SIGMA_RANGE), value(gamma, *GAMMA_RANGE)])


def encoded(pairs: Floats) -> Bools:
    """The genomes nearest to these σ and γ."""

    def gray(values: Floats, low: float, high: float, bits: int) -> Bools:
        number = np.round(np.log(values / low) / np.log(high / low) * (2**bits - 1)).astype(int)
        return ((number ^ number >> 1)[:, None] >> np.arange(bits)[::-1] & 1).astype(bool)

    sigma, gamma = pairs.T
    return np.hstack([gray(sigma, *SIGMA_RANGE, SIGMA_BITS), gray(gamma, *GAMMA_RANGE, GAMMA_BITS)])


def wide_pairs() -> Floats:
    pairs = decoded(encoded(grid(10)))
    return pairs[pairs[:, 0] >= WIDE_SIGMA]


def grid(steps: int) -> Floats:
    """Every pair of this many σ and γ, evenly spaced in their logarithms."""
    sigmas, gammas = np.geomspace(*SIGMA_RANGE, steps), np.geomspace(*GAMMA_RANGE, steps)
    return np.column_stack([sigmas.repeat(steps), np.tile(gammas, steps)])


class Judge:
    """The RMSE on `judged` rows of machines fitted to others. No pair is worked out twice."""

    def __init__(
        self, fitted: tuple[Floats, Floats], judged: tuple[Floats, Floats], seed: int
    ) -> None:
        self._judged = judged
        self._factor = lru_cache(KEPT_FACTORS)(partial(LowRank, *fitted, seed=seed))
        self._error = cache(self._worked_out)
        self._mark = np.inf
        self._mark = self(wide_pairs()).min()

    def __call__(self, pairs: Floats) -> Floats:
        return np.array([self._error(sigma, gamma) for sigma, gamma in pairs.tolist()])

    def _worked_out(self, sigma: float, gamma: float) -> float:
        error = np.inf
        for machine in self._factor(sigma).machines(gamma):
            before, error = error, self._rmse(machine)
            moved = abs(before - error)
            # If at this pace no rank would reach the mark, a rough error will do.
            if moved < SETTLED * error or error - 2 * moved > self._mark:
                break
        return error

    def _rmse(self, machine: Machine) -> float:
        x, y = self._judged
        return float(np.sqrt(np.mean(np.square(machine.predict(x) - y))))
