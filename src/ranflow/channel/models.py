"""The models that are fitted once, on a series' training window. Each is stored as plain arrays."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ranflow.arrays import Arrays, Floats
from ranflow.channel.params import ChannelParams
from ranflow.channel.steps import filled, usable
from ranflow.learn.genetic import Search, Settings
from ranflow.learn.lssvm_problem import Problem, Solution, winning_pair
from ranflow.learn.running import fading_mean, recent, shifted

SMOOTHING_MEMORIES = (1.1, 1.25, 1.5, 2, 3, 5, 10, 20, 50, 200)
BP_HIDDEN, BP_ROWS = 500, 5000
BP_CHUNK_ROWS = 4000


@dataclass(frozen=True)
class Examples:
    """Each value `y` beside those before it, in standard deviations from the training mean."""

    x: Floats
    y: Floats
    mean: float
    scale: float

    @classmethod
    def of(cls, training: Floats, lags: int) -> "Examples":
        mean, scale = float(np.nanmean(training)), float(np.nanstd(training))
        scale = scale or np.spacing(abs(mean) or 1.0)  # of a constant series
        windows = recent((filled(training) - mean) / scale, lags + 1, np.nan)[
            usable(training, lags)
        ]
        return cls(windows[:, :-1], windows[:, -1], mean, scale)

    def problem(self, seed: int) -> Problem:
        return Problem(self.x, self.y, np.random.RandomState(seed))


def searched(
    problem: Problem,
    params: ChannelParams,
    resume: Search | None = None,
    on_generation: Callable[[Search], None] | None = None,
) -> Search:
    """The genetic search for the LS-SVM's σ and γ."""
    one = params.search
    settings = Settings(one.generations, one.crossover, one.mutation, adaptive=one.adaptive)
    return problem.search(one.population, settings, one.fitness, resume, on_generation)


def fit(
    name: str, training: Floats, params: ChannelParams, seed: int, search: Search | None = None
) -> Arrays:
    if name == "last_value":
        return {}
    if name == "smoothing":
        errors = [training - shifted(fading_mean(training, one), 1) for one in SMOOTHING_MEMORIES]
        best = np.nanmean(np.square(errors), axis=1).argmin()
        return {"memory": np.array([SMOOTHING_MEMORIES[best]], dtype=float)}
    examples = Examples.of(training, params.lags)
    x, y, problem = examples.x, examples.y, examples.problem(seed)
    if name == "ar":
        arrays = {"weights": np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y)[0]}
    elif name == "bp":
        arrays = _network(x[-BP_ROWS:], y[-BP_ROWS:], seed)
    elif name == "grid_lssvm":
        arrays = problem.solve(*problem.best_of_grid()[0]).to_arrays()
    else:
        search = search or searched(problem, params)
        arrays = problem.solve(*winning_pair(search)).to_arrays()
        arrays["history"] = search.history[:, :2] * examples.scale
    return arrays | {"series": np.array([examples.mean, examples.scale, params.lags])}


def next_value(name: str, arrays: Arrays) -> Callable[[Floats], Floats]:
    """What a fitted model makes of rows of recent values, both in the series' own unit."""
    mean, scale, _ = arrays["series"]

    def predict(x: Floats) -> Floats:
        if name == "ar":
            return x @ arrays["weights"][:-1] + arrays["weights"][-1]
        if name == "bp":
            parts = np.array_split(x, 1 + len(x) // BP_CHUNK_ROWS)
            hidden = (expit(part @ arrays["first"] + arrays["first_bias"]) for part in parts)
            return (
                np.concatenate([one @ arrays["second"][:, 0] for one in hidden])
                + arrays["second_bias"]
            )
        return Solution.from_arrays(arrays).predict(x)

    return lambda x: predict((x - mean) / scale) * scale + mean


def _network(x: Floats, y: Floats, seed: int) -> Arrays:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor
    from threadpoolctl import threadpool_limits

    network = MLPRegressor(
        hidden_layer_sizes=(BP_HIDDEN,),
        activation="logistic",
        solver="lbfgs",
        max_iter=100,
        random_state=seed,
    )
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        network.fit(x.astype(np.float32), y.astype(np.float32))
    names = ("first", "second", "first_bias", "second_bias")
    return dict(zip(names, network.coefs_ + network.intercepts_, strict=True))
