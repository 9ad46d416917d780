"""GA-BP: a genetic search picks a network's starting weights, and back-propagation finishes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ranflow.arrays import Arrays, Bools, Floats, Ints
from ranflow.learn.genetic import Population, Search, Settings, evolve
from ranflow.learn.mlp import Shape, logits

if TYPE_CHECKING:
    from ranflow.learn.backprop import Loss, Trained

# The search only has to find a good start and a size, which a sample shows as well as all rows do.
SEARCH_ROWS = 4096
VALIDATION_SHARE = 0.2
# Weights must grow well past their first range, and have only a hundred generations to do it.
MUTATION_SCALE, TOURNAMENT = 2.0, 6


@dataclass(frozen=True)
class _Problem:
    x: Floats
    labels: Ints
    held_out: Bools
    shapes: list[Shape]
    seed: int


class GeneticMLPClassifier(ClassifierMixin, BaseEstimator):
    """A network with one hidden layer of tanh neurons. It standardises its own inputs.

    Parameters
    ----------
    hidden : number of hidden neurons, or "auto" to try `√(inputs + classes) + 1…10` and keep
        the size with the lowest log loss on validation rows, trained further on all rows.
    population, generations, crossover, mutation, adaptive : the search, as in
        `ranflow.learn.genetic.Settings`. `generations=0` gives plain back-propagation.
    epochs, target_mse : back-propagation stops at whichever comes first.
    loss : "log", or "squared" as published.
    alpha : strength of the L2 penalty.

    Attributes
    ----------
    hidden_ : the size that was kept.
    validation_loss_ : log loss by size; empty when there was nothing to choose.
    search_history_ : `Search.history` of that size.
    mse_by_epoch_ : training error of the last back-propagation, from epoch 0.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "hidden": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "population": [Interval(Integral, 2, None, closed="left")],
        "epochs": [Interval(Integral, 0, None, closed="left")],
        "loss": [StrOptions({"log", "squared"})],
        "alpha": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        hidden: int | str = "auto",
        *,
        population: int = 50,
        generations: int = 100,
        crossover: float = 0.8,
        mutation: float = 0.1,
        adaptive: bool = True,
        epochs: int = 200,
        target_mse: float = 1e-4,
        loss: "Loss" = "log",
        alpha: float = 0.01,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.population = population
        self.generations = generations
        self.crossover = crossover
        self.mutation = mutation
        self.adaptive = adaptive
        self.epochs = epochs
        self.target_mse = target_mse
        self.loss = loss
        self.alpha = alpha
        self.random_state = random_state

    def search(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        validation: Bools | None = None,
        resume: Mapping[int, Search] | None = None,
        on_generation: Callable[[int, Search], None] | None = None,
    ) -> dict[int, Search]:
        """The first half of `fit`, by hidden size, for those who store it apart."""
        return self._search(self._problem(X, y, validation), resume or {}, on_generation)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        validation: Bools | None = None,
        searches: Mapping[int, Search] | None = None,
    ) -> Self:
        """Search, unless `search` has, then train.

        `validation` marks the rows that choose the size. The default is a random fifth of each
        class; with rows in time order, mark the latest.
        """
        problem = self._problem(X, y, validation)
        searches = searches or self._search(problem, {}, None)
        genes = {shape: searches[shape.hidden].winner.reals[0] for shape in problem.shapes}
        x, labels, held_out = problem.x, problem.labels, problem.held_out

        losses = {}
        if held_out.any():
            rows = _at_most(SEARCH_ROWS, np.flatnonzero(~held_out), problem.seed)
            for shape, start in genes.items():
                genes[shape] = self._train(shape, start, x[rows], labels[rows]).genes
                log_p = log_softmax(logits(shape, genes[shape], x[held_out]), axis=1)
                losses[shape] = -float(log_p[np.arange(len(log_p)), labels[held_out]].mean())
        shape = min(losses, key=losses.__getitem__, default=problem.shapes[0])
        trained = self._train(shape, genes[shape], x, labels)

        self.hidden_, self.genes_ = shape.hidden, trained.genes
        self.validation_loss_ = {shape.hidden: loss for shape, loss in losses.items()}
        self.search_history_ = searches[shape.hidden].history
        self.mse_by_epoch_ = trained.mse_by_epoch
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "genes_")
        x = (validate_data(self, X, reset=False, dtype=np.float64) - self.mean_) / self.scale_
        shape = Shape(x.shape[1], self.hidden_, len(self.classes_))
        probabilities: Floats = softmax(logits(shape, self.genes_, x), axis=1)
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        classes: NDArray[Any] = self.classes_[best]
        return classes

    def to_arrays(self) -> Arrays:
        """All that prediction needs."""
        learned = ("classes", "mean", "scale", "genes", "hidden")
        return {name: np.atleast_1d(getattr(self, f"{name}_")) for name in learned}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        model = cls()
        model.classes_, model.genes_ = arrays["classes"], arrays["genes"]
        model.mean_, model.scale_ = arrays["mean"], arrays["scale"]
        model.hidden_, model.n_features_in_ = int(arrays["hidden"][0]), len(arrays["mean"])
        return model

    def _problem(self, X: ArrayLike, y: ArrayLike, validation: Bools | None) -> _Problem:
        self._validate_params()
        x, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        scaler = StandardScaler().fit(x)
        self.mean_, self.scale_ = scaler.mean_, scaler.scale_
        seed = int(check_random_state(self.random_state).randint(2**31))

        inputs, classes = x.shape[1], len(self.classes_)
        if self.hidden == "auto":
            held_out = _fifth_of_each(labels, seed) if validation is None else validation
            base = round((inputs + classes) ** 0.5)
            sizes = range(base + 1, base + 11) if held_out.any() else [base + 1]
        else:
            held_out, sizes = np.zeros(len(x), dtype=bool), [int(self.hidden)]
        if held_out.shape != labels.shape or held_out.dtype != bool or held_out.all():
            raise ValueError("validation must be one bool a row, and leave some rows to train on")
        shapes = [Shape(inputs, size, classes) for size in sizes]
        return _Problem((x - self.mean_) / self.scale_, labels, held_out, shapes, seed)

    def _search(
        self,
        problem: _Problem,
        resume: Mapping[int, Search],
        on_generation: Callable[[int, Search], None] | None,
    ) -> dict[int, Search]:
        # numba here and torch in `_train` cost seconds to import, and prediction needs neither.
        from ranflow.learn.mlp_population import mean_squared_errors

        settings = Settings(
            self.generations,
            self.crossover,
            self.mutation,
            MUTATION_SCALE,
            TOURNAMENT,
            self.adaptive,
        )
        rng = np.random.default_rng(problem.seed)
        rows = rng.permutation(np.flatnonzero(~problem.held_out))[:SEARCH_ROWS]
        searches = {}
        for shape in problem.shapes:
            genes = shape.random_genes(self.population, rng)
            if not self.generations:
                genes[:] = genes[0]  # plain back-propagation has no choice of start
            searches[shape.hidden] = evolve(
                mean_squared_errors(shape, problem.x[rows], problem.labels[rows]),
                resume.get(shape.hidden, Population.of_reals(genes)),
                settings,
                problem.seed + shape.hidden,
                on_generation=on_generation and partial(on_generation, shape.hidden),
            )
        return searches

    def _train(self, shape: Shape, genes: Floats, x: Floats, labels: Ints) -> "Trained":
        from ranflow.learn.backprop import train

        return train(
            shape,
            genes,
            x,
            labels,
            epochs=self.epochs,
            target_mse=self.target_mse,
            alpha=self.alpha,
            loss=self.loss,
        )


def _at_most(count: int, rows: Ints, seed: int) -> Ints:
    return np.sort(np.random.default_rng(seed).permutation(rows)[:count])


def _fifth_of_each(labels: Ints, seed: int) -> Bools:
    """Rounded down, so that a rare class keeps its few rows for training."""
    rng = np.random.default_rng(seed)
    held_out = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        held_out[rows[: int(len(rows) * VALIDATION_SHARE)]] = True
    return held_out
