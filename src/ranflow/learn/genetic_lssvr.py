"""LS-SVM regression, with σ and γ given, from a grid, or from a genetic search."""

from collections import deque
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from ranflow.arrays import Arrays, Floats
from ranflow.learn.genetic import Population, Search, Settings, evolve
from ranflow.learn.lssvm import EXACT_ROWS, LowRank, Machine, solve_exact
from ranflow.learn.lssvm_tuning import (
    GAMMA_BITS,
    SIGMA_BITS,
    Judge,
    decoded,
    encoded,
    grid,
    wide_pairs,
)

VALIDATION_SHARE = 0.25
MOST_EXACT_ROWS = 20_000  # a kernel matrix of 3.2 GB

Solver = Literal["fast", "exact"]


class _Regressor(RegressorMixin, BaseEstimator):
    """What the three share. σ is in standard deviations of the inputs, which they standardise."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "solver": [StrOptions({"fast", "exact"})]
    }
    solver: Solver
    random_state: int | np.random.RandomState | None

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "machine_")
        x = validate_data(self, X, reset=False, dtype=np.float64)
        return self.machine_.predict((x - self.mean_) / self.scale_)

    def to_arrays(self) -> Arrays:
        """All that prediction needs, and γ."""
        learned = {
            name: np.atleast_1d(getattr(self, f"{name}_")) for name in ("mean", "scale", "gamma")
        }
        return learned | self.machine_.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        model = cls()
        model.machine_, model.gamma_ = Machine.from_arrays(arrays), float(arrays["gamma"][0])
        model.mean_, model.scale_ = arrays["mean"], arrays["scale"]
        model.sigma_, model.n_features_in_ = model.machine_.sigma, len(arrays["mean"])
        return model

    def _problem(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, int]:
        self._validate_params()
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        if self.solver == "exact" and len(x) > MOST_EXACT_ROWS:
            raise ValueError(f"solver='exact' takes up to {MOST_EXACT_ROWS:,} rows; use 'fast'")
        scaler = StandardScaler().fit(x)
        self.mean_, self.scale_ = scaler.mean_, scaler.scale_
        seed = int(check_random_state(self.random_state).randint(2**31))
        return (x - self.mean_) / self.scale_, np.asarray(y, dtype=np.float64), seed

    def _solve(self, x: Floats, y: Floats, seed: int, sigma: float, gamma: float) -> Self:
        self.sigma_, self.gamma_ = float(sigma), float(gamma)
        if self.solver == "exact":
            self.machine_ = solve_exact(x, y, sigma, gamma)
        else:
            self.machine_ = deque(LowRank(x, y, sigma, seed).machines(gamma), maxlen=1).pop()
        return self


class LSSVR(_Regressor):
    """A least-squares support vector machine with a Gaussian kernel.

    Parameters
    ----------
    sigma : the kernel's width, in standard deviations of the inputs.
    gamma : the weight of the errors against smoothness.
    solver : "fast" lets a low-rank factor stand for the kernel; "exact" solves the whole system.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_Regressor._parameter_constraints,
        "sigma": [Interval(Real, 0, None, closed="neither")],
        "gamma": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        sigma: float = 3.0,
        gamma: float = 10.0,
        *,
        solver: Solver = "fast",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.sigma = sigma
        self.gamma = gamma
        self.solver = solver
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._solve(*self._problem(X, y), self.sigma, self.gamma)


class GridLSSVR(_Regressor):
    """An `LSSVR` with the best of `steps × steps` pairs of σ and γ, judged as in `GeneticLSSVR`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_Regressor._parameter_constraints,
        "steps": [Interval(Integral, 2, None, closed="left")],
    }

    def __init__(
        self,
        steps: int = 10,
        *,
        solver: Solver = "fast",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.steps = steps
        self.solver = solver
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, y, seed = self._problem(X, y)
        pairs = grid(self.steps)
        with threadpool_limits(1):
            errors = _judge(x, y, seed, "validation")(pairs)
            self.error_ = float(errors.min())
            return self._solve(x, y, seed, *pairs[errors.argmin()])


class GeneticLSSVR(_Regressor):
    """An `LSSVR` whose σ and γ a binary genetic search picks. The defaults are the published ones.

    Rows are taken to be in time order: the search looks at the latest 3,000, and the final
    machine learns from all.

    Parameters
    ----------
    population, generations, crossover, mutation, adaptive : the search, as in
        `ranflow.learn.genetic.Settings`.
    fitness : "validation" is the RMSE on the last quarter of the rows, of a machine fitted to the
        others. "training" is the published fitness, which rewards memorising.
    solver : of the final machine, as in `LSSVR`.

    Attributes
    ----------
    sigma_, gamma_ : the pair that won.
    error_ : its RMSE in the search.
    search_history_ : `Search.history`.
    machine_ : the solution, for standardised inputs.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_Regressor._parameter_constraints,
        "population": [Interval(Integral, 2, None, closed="left")],
        "fitness": [StrOptions({"validation", "training"})],
    }

    def __init__(
        self,
        *,
        population: int = 20,
        generations: int = 200,
        crossover: float = 0.25,
        mutation: float = 0.005,
        adaptive: bool = False,
        fitness: Literal["validation", "training"] = "validation",
        solver: Solver = "fast",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.crossover = crossover
        self.mutation = mutation
        self.adaptive = adaptive
        self.fitness = fitness
        self.solver = solver
        self.random_state = random_state

    def search(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        resume: Search | None = None,
        on_generation: Callable[[Search], None] | None = None,
    ) -> Search:
        """The first half of `fit`, for those who store it apart."""
        with threadpool_limits(1):
            return self._search(*self._problem(X, y), resume, on_generation)

    def fit(self, X: ArrayLike, y: ArrayLike, *, search: Search | None = None) -> Self:
        """Search, unless `search` has, then solve."""
        x, y, seed = self._problem(X, y)
        with threadpool_limits(1):  # so that one seed gives one result on any machine
            search = search or self._search(x, y, seed, None, None)
            self.search_history_, self.error_ = search.history, float(search.history[-1, 0])
            return self._solve(x, y, seed, *decoded(search.winner.bits)[0])

    def _search(
        self,
        x: Floats,
        y: Floats,
        seed: int,
        resume: Search | None,
        on_generation: Callable[[Search], None] | None,
    ) -> Search:
        settings = Settings(self.generations, self.crossover, self.mutation, adaptive=self.adaptive)
        judge = self._judge(x, y, seed)
        bits = np.random.default_rng(seed).random((self.population, SIGMA_BITS + GAMMA_BITS)) < 0.5
        # At the published rates the search stays near where it starts, so give it one good start.
        wide = wide_pairs()
        bits[0] = encoded(wide)[judge(wide).argmin()]
        return evolve(
            lambda population: judge(decoded(population.bits)),
            resume or Population.of_bits(bits),
            settings,
            seed,
            on_generation=on_generation,
        )

    def _judge(self, x: Floats, y: Floats, seed: int) -> Callable[[Floats], Floats]:
        return _judge(x, y, seed, self.fitness)


def _judge(x: Floats, y: Floats, seed: int, fitness: str) -> Judge:
    x, y = x[-EXACT_ROWS:], y[-EXACT_ROWS:]
    if fitness == "training":
        return Judge((x, y), (x, y), seed)
    cut = int(len(x) * (1 - VALIDATION_SHARE))
    return Judge((x[:cut], y[:cut]), (x[cut:], y[cut:]), seed)
