"""Tuning and solving an LS-SVM on plain arrays, with no scikit-learn, which is slow to import."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from ranflow.arrays import Arrays, Floats
from ranflow.learn import lssvm_tuning as tuning
from ranflow.learn.genetic import Population, Search, Settings, evolve
from ranflow.learn.lssvm import EXACT_ROWS, LowRank, Machine, solve_exact

VALIDATION_SHARE = 0.25
GRID_STEPS = 10

Errors = Callable[[Floats], Floats]
"""Of each pair of σ and γ."""


@dataclass(frozen=True)
class Solution:
    machine: Machine
    """For standardised inputs."""
    mean: Floats
    scale: Floats
    gamma: float

    def predict(self, x: Floats) -> Floats:
        return self.machine.predict((x - self.mean) / self.scale)

    def to_arrays(self) -> Arrays:
        own = {"mean": self.mean, "scale": self.scale, "gamma": np.array([self.gamma])}
        return own | self.machine.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Machine.from_arrays(arrays), arrays["mean"], arrays["scale"], arrays["gamma"][0])


class Problem:
    """Rows in time order. It works on one thread, so that one seed gives one result anywhere."""

    def __init__(self, x: Floats, y: Floats, rng: np.random.RandomState) -> None:
        self.mean, spread = x.mean(axis=0), x.std(axis=0)
        only_rounding = spread <= len(x) * np.spacing(np.abs(self.mean))
        self.scale = np.where(only_rounding, 1, spread)
        self.x, self.y, self.seed = (x - self.mean) / self.scale, y, int(rng.randint(2**31))

    def solve(self, sigma: float, gamma: float, *, exact: bool = False) -> Solution:
        with threadpool_limits(1):
            if exact:
                machine = solve_exact(self.x, self.y, sigma, gamma)
            else:
                machine = deque(LowRank(self.x, self.y, sigma, self.seed).machines(gamma), 1).pop()
        return Solution(machine, self.mean, self.scale, float(gamma))

    def judge(self, fitness: str) -> Errors:
        x, y = self.x[-EXACT_ROWS:], self.y[-EXACT_ROWS:]
        if fitness == "training":
            return tuning.Judge((x, y), (x, y), self.seed)
        cut = int(len(x) * (1 - VALIDATION_SHARE))
        return tuning.Judge((x[:cut], y[:cut]), (x[cut:], y[cut:]), self.seed)

    def best_of_grid(self, steps: int = GRID_STEPS) -> tuple[Floats, float]:
        """σ and γ, and their error."""
        with threadpool_limits(1):
            errors = self.judge("validation")(pairs := tuning.grid(steps))
        return pairs[errors.argmin()], float(errors.min())

    def search(
        self,
        population: int,
        settings: Settings,
        fitness: str,
        resume: Search | None = None,
        on_generation: Callable[[Search], None] | None = None,
    ) -> Search:
        shape = (population, tuning.SIGMA_BITS + tuning.GAMMA_BITS)
        bits, wide = np.random.default_rng(self.seed).random(shape) < 0.5, tuning.wide_pairs()
        with threadpool_limits(1):
            judge = self.judge(fitness)
            # At the published rates the search stays near where it starts, so give it a good start.
            bits[0] = tuning.encoded(wide)[judge(wide).argmin()]
            return evolve(
                lambda genomes: judge(tuning.decoded(genomes.bits)),
                resume or Population.of_bits(bits),
                settings,
                self.seed,
                on_generation=on_generation,
            )


def winning_pair(search: Search) -> Floats:
    return tuning.decoded(search.winner.bits)[0]
