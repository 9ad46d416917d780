"""GA-Elman: a genetic search picks a recurrent network, and gradient descent finishes it."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from ranflow.arrays import Arrays, Bools, Floats
from ranflow.learn.elman import Shape, outputs, without_dead
from ranflow.learn.genetic import Errors, Population, Search, Settings, evolve

VALIDATION_SHARE = 0.2
# Unless that would make fewer than 8 batches of the rows, or more than 100.
BATCH_ROWS = 256
RATE = 0.03
PREDICTED_ROWS = 4096


@dataclass(frozen=True)
class _Problem:
    x: Floats
    """[row, step, input], in random order."""
    y: Floats
    held_out: Bools
    seed: int


class GeneticElmanRegressor(RegressorMixin, BaseEstimator):
    """An Elman network of sigmoid neurons. It scales its own inputs to 0…1.

    Each row of `X` is a sequence of its own, `steps` sets of inputs side by side, so a row's
    prediction depends on no other row.

    Parameters
    ----------
    hidden : number of hidden neurons, of which the search may switch some off.
    switches : give each neuron a gene that switches it on.
    max_layers : with `n` live neurons, also try `k` layers of `n / k`, and keep the best on
        validation rows. 1 with `switches=False` is the plain GA-Elman.
    neuron_penalty : what a live neuron adds to the error, in standard deviations of `y`.
    population, generations, crossover, mutation, adaptive, patience : the search, as in
        `ranflow.learn.genetic.Settings`. `generations=0` gives a plain Elman network.
    search_rows : the search scores a random sample of at most this many rows.
    epochs : of Adam, on the squared error.
    device : "auto" uses a GPU if torch has one.

    Attributes
    ----------
    shape_ : the network that was kept.
    validation_rmse_ : by number of layers; empty when there was nothing to choose.
    search_history_ : `Search.history`, of mean absolute errors in standard deviations of `y`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **{
            name: [Interval(Integral, 1, None, closed="left")]
            for name in ("hidden", "steps", "max_layers", "search_rows")
        },
        "population": [Interval(Integral, 2, None, closed="left")],
        "epochs": [Interval(Integral, 0, None, closed="left")],
        "neuron_penalty": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        hidden: int = 16,
        *,
        steps: int = 1,
        switches: bool = True,
        max_layers: int = 3,
        neuron_penalty: float = 0.0,
        population: int = 100,
        generations: int = 100,
        crossover: float = 0.35,
        mutation: float = 0.09,
        adaptive: bool = True,
        patience: int | None = None,
        search_rows: int = 8192,
        epochs: int = 100,
        device: str = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.steps = steps
        self.switches = switches
        self.max_layers = max_layers
        self.neuron_penalty = neuron_penalty
        self.population = population
        self.generations = generations
        self.crossover = crossover
        self.mutation = mutation
        self.adaptive = adaptive
        self.patience = patience
        self.search_rows = search_rows
        self.epochs = epochs
        self.device = device
        self.random_state = random_state

    def search(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        validation: Bools | None = None,
        resume: Search | None = None,
        on_generation: Callable[[Search], None] | None = None,
    ) -> Search:
        """The first half of `fit`, for those who store it apart."""
        return self._search(self._problem(X, y, validation), resume, on_generation)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        validation: Bools | None = None,
        search: Search | None = None,
    ) -> Self:
        """Search, unless `search` has, then train.

        `validation` marks the rows that choose the winner and the layers. The default is a random
        fifth.
        """
        problem = self._problem(X, y, validation)
        search = search or self._search(problem, None, None)
        shape, genes = Shape(problem.x.shape[2], self.hidden), search.winner.reals[0]
        if (live := search.winner.bits[0]).any():
            shape, genes = without_dead(shape, genes, live)

        rng, held_out = np.random.default_rng(problem.seed), problem.held_out
        starts = {shape: genes}
        for layers in range(2, min(self.max_layers, shape.hidden // 2) + 1):
            deeper = Shape(shape.inputs, round(shape.hidden / layers), layers)
            starts[deeper] = deeper.random_genes(1, rng)[0]
        errors = {}
        if len(starts) > 1 and held_out.any():
            for one, start in starts.items():
                starts[one] = self._train(one, start, problem, ~held_out)
                misses = _predicted(one, starts[one], problem.x[held_out]) - problem.y[held_out]
                errors[one] = float(np.sqrt(np.mean(misses**2)) * self.y_scale_)
        self.shape_ = min(errors, key=errors.__getitem__, default=shape)
        self.genes_ = self._train(self.shape_, starts[self.shape_], problem, np.ones_like(held_out))
        self.validation_rmse_ = {one.layers: error for one, error in errors.items()}
        self.search_history_ = search.history
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "genes_")
        x = self._scaled(validate_data(self, X, reset=False, dtype=[np.float64, np.float32]))
        return self.y_mean_ + self.y_scale_ * _predicted(self.shape_, self.genes_, x)

    def to_arrays(self) -> Arrays:
        """All that prediction needs."""
        learned = ("low", "span", "y_mean", "y_scale", "genes")
        sizes = np.array([self.steps, self.shape_.hidden, self.shape_.layers])
        return {name: np.atleast_1d(getattr(self, f"{name}_")) for name in learned} | {
            "sizes": sizes
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        steps, hidden, layers = arrays["sizes"].tolist()
        model = cls(steps=steps)
        model.low_, model.span_, model.genes_ = arrays["low"], arrays["span"], arrays["genes"]
        model.y_mean_, model.y_scale_ = arrays["y_mean"][0], arrays["y_scale"][0]
        model.shape_ = Shape(len(model.low_), hidden, layers)
        model.n_features_in_ = steps * len(model.low_)
        return model

    def _scaled(self, x: Floats) -> Floats:
        """-0.5…0.5: the published 0…1 with the bias moved, which is easier to descend on."""
        return (x.reshape(len(x), self.steps, -1) - self.low_) / self.span_ - 0.5

    def _problem(self, X: ArrayLike, y: ArrayLike, validation: Bools | None) -> _Problem:
        self._validate_params()
        x, target = validate_data(self, X, y, dtype=[np.float64, np.float32], y_numeric=True)
        if x.shape[1] % self.steps:
            raise ValueError(f"{x.shape[1]} columns are not {self.steps} equal steps")
        inputs = x.reshape(-1, x.shape[1] // self.steps)
        self.low_, span = inputs.min(axis=0), np.ptp(inputs, axis=0)
        self.span_ = np.where(span > 0, span, np.inf).astype(x.dtype)  # a constant teaches nothing
        self.y_mean_, self.y_scale_ = float(target.mean()), float(target.std()) or 1.0
        seed = int(check_random_state(self.random_state).randint(2**31))
        order = np.random.default_rng(seed).permutation(len(x))
        if validation is None:
            held_out = np.arange(len(x)) < int(len(x) * VALIDATION_SHARE)
        elif validation.shape != order.shape or validation.dtype != bool or validation.all():
            raise ValueError("validation must be one bool a row, and leave some rows to train on")
        else:
            held_out = validation[order]
        target = (target[order] - self.y_mean_) / self.y_scale_
        return _Problem(self._scaled(x[order]), target, held_out, seed)

    def _search(
        self,
        problem: _Problem,
        resume: Search | None,
        on_generation: Callable[[Search], None] | None,
    ) -> Search:
        # numba and torch cost seconds to import, and prediction needs neither.
        from ranflow.learn.elman_population import raced, scorer_on

        shape, rng = Shape(problem.x.shape[2], self.hidden), np.random.default_rng(problem.seed)
        scorer = scorer_on(self.device, shape)
        size = self.population if self.generations else 2
        bits = rng.random((size, self.hidden * self.switches)) < 0.5
        start = Population(shape.random_genes(size, rng), bits)
        if not self.generations:
            start = start.take([0, 0])  # a plain network has no choice of start

        def sample(rows: Bools) -> tuple[Shape, Floats, Floats]:
            chosen = np.flatnonzero(rows)[: self.search_rows]
            return shape, problem.x[chosen], problem.y[chosen]

        def with_penalty(errors_of: Errors) -> Errors:
            return lambda some: errors_of(some) + self.neuron_penalty * some.bits.sum(axis=1)

        held_out = problem.held_out
        return evolve(
            with_penalty(raced(scorer, *sample(~held_out))),
            resume or start,
            Settings(
                self.generations,
                self.crossover,
                self.mutation,
                adaptive=self.adaptive,
                patience=self.patience,
            ),
            problem.seed,
            validate=with_penalty(scorer(*sample(held_out))) if held_out.any() else None,
            on_generation=on_generation,
        )

    def _train(self, shape: Shape, genes: Floats, problem: _Problem, rows: Bools) -> Floats:
        import torch

        from ranflow.learn.descent import Schedule, descend

        def loss(weights: dict[str, Any], x: Any, y: Any) -> Any:
            made = outputs(shape, weights["genes"], x.new_ones(1, 1), x.permute(1, 2, 0), torch)
            return (made[0] - y).square().mean()

        batch = int(np.clip(BATCH_ROWS, len(rows) // 100, 1 + len(rows) // 8))
        schedule = Schedule(self.epochs, batch, RATE)
        start, data = {"genes": genes[None]}, [problem.x, problem.y]
        trained = descend(start, loss, data, schedule, problem.seed, self.device, rows.nonzero()[0])
        return trained["genes"][0]


def _predicted(shape: Shape, genes: Floats, x: Floats) -> Floats:
    networks, live = genes[None].astype(np.float64), np.ones((1, 1))
    batches = (x[rows].transpose(1, 2, 0) for rows in gen_batches(len(x), PREDICTED_ROWS))
    return np.concatenate([outputs(shape, networks, live, batch)[0] for batch in batches])
