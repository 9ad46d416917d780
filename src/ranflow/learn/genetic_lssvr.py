"""LS-SVM regression, with σ and γ given, from a grid, or from a genetic search."""

from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from ranflow.arrays import Floats
from ranflow.learn.genetic import Settings
from ranflow.learn.lssvm_problem import GRID_STEPS, Problem, winning_pair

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
        check_is_fitted(self, "solution_")
        return self.solution_.predict(validate_data(self, X, reset=False, dtype=np.float64))

    def _problem(self, X: ArrayLike, y: ArrayLike) -> Problem:
        self._validate_params()
        x, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        if self.solver == "exact" and len(x) > MOST_EXACT_ROWS:
            raise ValueError(f"solver='exact' takes up to {MOST_EXACT_ROWS:,} rows; use 'fast'")
        return Problem(x, np.asarray(y, dtype=np.float64), check_random_state(self.random_state))

    def _solve(self, problem: Problem, sigma: float, gamma: float) -> Self:
        self.sigma_, self.gamma_ = float(sigma), float(gamma)
        self.solution_ = problem.solve(sigma, gamma, exact=self.solver == "exact")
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
        return self._solve(self._problem(X, y), self.sigma, self.gamma)


class GridLSSVR(_Regressor):
    """An `LSSVR` with the best of `steps × steps` pairs of σ and γ, judged as in `GeneticLSSVR`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_Regressor._parameter_constraints,
        "steps": [Interval(Integral, 2, None, closed="left")],
    }

    def __init__(
        self,
        steps: int = GRID_STEPS,
        *,
        solver: Solver = "fast",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.steps = steps
        self.solver = solver
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        problem = self._problem(X, y)
        pair, self.error_ = problem.best_of_grid(self.steps)
        return self._solve(problem, *pair)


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
    solution_ : all that prediction needs.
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        problem = self._problem(X, y)
        settings = Settings(self.generations, self.crossover, self.mutation, adaptive=self.adaptive)
        search = problem.search(self.population, settings, self.fitness)
        self.search_history_, self.error_ = search.history, float(search.history[-1, 0])
        return self._solve(problem, *winning_pair(search))
