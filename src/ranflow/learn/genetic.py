"""The genetic search that every genetic method shares.

A generation draws its random numbers from `(seed, generation)` alone, so a search that resumes
from a saved `Search` ends exactly where an undisturbed one does.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ranflow.arrays import Arrays, Bools, Floats, Ints

# Srinivas and Patnaik's rates fall to zero at the best individual, whose copies would then fill
# the population and never change. They too keep a floor.
LEAST_RATE_SHARE = 0.25
# A child may land this far beyond either parent, so that crossing does not shrink the population.
BLEND_REACH = 0.25
# With more genes than this in a population, and a lower chance, drawing for each is the slow way.
MANY_GENES, RARE_MUTATION = 2**15, 0.25


@dataclass(frozen=True)
class Population:
    """One row an individual. Either array may have no columns."""

    reals: Floats
    bits: Bools

    @classmethod
    def of_reals(cls, reals: Floats) -> "Population":
        return cls(reals, np.zeros((len(reals), 0), dtype=bool))

    @classmethod
    def of_bits(cls, bits: Bools) -> "Population":
        return cls(np.zeros((len(bits), 0)), bits)

    def __len__(self) -> int:
        return len(self.reals)

    def take(self, rows: Ints | list[int]) -> "Population":
        return Population(self.reals[rows], self.bits[rows])


Errors = Callable[[Population], Floats]
"""One error for each individual, lower being better. It must use no randomness."""


@dataclass(frozen=True)
class Settings:
    generations: int = 100
    crossover: float = 0.8
    """Chance that an individual is crossed with a mate."""
    mutation: float = 0.1
    """Chance that one gene mutates."""
    mutation_scale: float = 1.0
    """Largest standard deviation of a real gene's mutation."""
    tournament: int = 3
    """Individuals that compete to be each parent. More converge sooner."""
    adaptive: bool = True
    """Lower both chances for individuals better than the mean (Srinivas and Patnaik, 1994)."""
    target_error: float = -np.inf
    patience: int | None = None
    """Stop after this many generations without a lower validation error."""

    def __post_init__(self) -> None:
        if self.generations < 0:
            raise ValueError(f"generations must be 0 or more, not {self.generations}")
        for name, chance in {"crossover": self.crossover, "mutation": self.mutation}.items():
            if not 0 <= chance <= 1:
                raise ValueError(f"{name} must be between 0 and 1, not {chance}")


@dataclass(frozen=True)
class Search:
    """A search after some generations: its result so far, and all it needs to go on."""

    population: Population
    errors: Floats
    winner: Population
    """The best individual seen: by validation error if there is one, else by error."""
    history: Floats
    """A row a generation, from 0: best error, mean error, the best one's validation error."""

    @property
    def generation(self) -> int:
        return len(self.history) - 1

    def finished(self, settings: Settings) -> bool:
        stalled_for = self.generation - int(self.history[:, 2].argmin())
        return bool(
            self.generation >= settings.generations
            or self.history[-1, 0] <= settings.target_error
            or (settings.patience is not None and stalled_for >= settings.patience)
        )

    def to_arrays(self) -> Arrays:
        return {
            "reals": self.population.reals,
            "bits": self.population.bits,
            "errors": self.errors,
            "winner_reals": self.winner.reals,
            "winner_bits": self.winner.bits,
            "history": self.history,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Search":
        return cls(
            Population(arrays["reals"], arrays["bits"]),
            arrays["errors"],
            Population(arrays["winner_reals"], arrays["winner_bits"]),
            arrays["history"],
        )


def evolve(
    errors_of: Errors,
    start: Population | Search,
    settings: Settings,
    seed: int,
    *,
    validate: Errors | None = None,
    on_generation: Callable[[Search], None] | None = None,
) -> Search:
    """Minimise `errors_of` from a first population, or go on with an earlier search.

    `on_generation` sees every state: use it to show progress or to save a checkpoint.
    """
    if isinstance(start, Search):
        search = start
    elif len(start) < 2:
        raise ValueError(f"a population needs at least 2 individuals, not {len(start)}")
    else:
        blank = Search(start, _ranked(errors_of(start)), start.take([0]), np.empty((0, 3)))
        search = _recorded(blank, validate)

    while not search.finished(settings):
        rng = np.random.default_rng([seed, search.generation])
        children, parents, changed = _breed(search.population, search.errors, settings, rng)
        errors = search.errors[parents]
        if len(changed):
            errors[changed] = _ranked(errors_of(children.take(changed)))
        search = _recorded(replace(search, population=children, errors=errors), validate)
        if on_generation:
            on_generation(search)
    return search


def _ranked(errors: Floats) -> Floats:
    """An individual that cannot be scored ranks last."""
    return np.where(np.isnan(errors), np.inf, errors).astype(np.float64)


def _finite_mean(errors: Floats) -> float:
    finite = errors[np.isfinite(errors)]
    return float(finite.sum() / len(finite)) if len(finite) else np.inf


def _recorded(search: Search, validate: Errors | None) -> Search:
    row = int(search.errors.argmin())
    best, error = search.population.take([row]), search.errors[row]
    if validate is None:
        judged = error
    elif len(search.history) and error == search.history[-1, 0]:
        judged = search.history[-1, 2]  # the survivor is in row 0, so it wins ties
    else:
        judged = _ranked(validate(best))[0]
    improved = judged < search.history[:, 2].min(initial=np.inf)
    history = np.concatenate([search.history, [[error, _finite_mean(search.errors), judged]]])
    return Search(search.population, search.errors, best if improved else search.winner, history)


def rate_shares(errors: Floats) -> Floats:
    """The share of the full rates that each individual gets: all of it at or above the mean."""
    best, mean = errors.min(), _finite_mean(errors)
    if not mean > best:
        return np.ones(len(errors))
    return np.clip((errors - best) / (mean - best), LEAST_RATE_SHARE, 1.0)


def _breed(
    population: Population, errors: Floats, settings: Settings, rng: np.random.Generator
) -> tuple[Population, Ints, Ints]:
    """The next generation, each child's first parent, and the children that differ from it."""
    size = len(population)
    # Of a few ranks drawn at random the lowest wins the tournament.
    ranks = rng.integers(size, size=(settings.tournament, 2, size)).min(axis=0)
    ranks[0, 0] = 0
    parents, mates = np.argsort(errors, kind="stable")[ranks]

    shares = rate_shares(errors) if settings.adaptive else np.ones(size)
    crossover = settings.crossover * np.minimum(shares[parents], shares[mates])
    mutation = settings.mutation * shares[parents]
    crossover[0] = mutation[0] = 0  # the best individual survives untouched
    crossed = np.flatnonzero(rng.random(size) < crossover)

    children = population.take(parents)
    changed = np.zeros(size, dtype=bool)
    if (reals := children.reals).size:
        own, towards = reals[crossed], population.reals[mates[crossed]]
        changed[crossed] = (own != towards).any(axis=1)
        blend = rng.random(own.shape, dtype=np.float32)
        blend *= 1 + 2 * BLEND_REACH
        blend -= BLEND_REACH
        towards -= own
        towards *= blend
        reals[crossed] = np.add(own, towards, out=own)
        rows, genes = _mutating(reals.shape, mutation, rng)
        # Step sizes span a decade, so the same settings both explore and refine.
        steps = settings.mutation_scale * 10.0 ** -rng.random(size)
        reals[rows, genes] += steps[rows] * rng.standard_normal(len(rows))
        changed[rows] = True
    if (bits := children.bits).size:
        swap = rng.random((len(crossed), bits.shape[1])) < 0.5
        bits[crossed] = np.where(swap, population.bits[mates[crossed]], bits[crossed])
        bits[_mutating(bits.shape, mutation, rng)] ^= True
        changed |= (bits != population.bits[parents]).any(axis=1)
    return children, parents, np.flatnonzero(changed)


def _mutating(
    shape: tuple[int, ...], chance: Floats, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """The rows and columns that mutate, each with its row's chance. One may be named twice."""
    rows, genes = shape
    if rows * genes <= MANY_GENES or chance.max() > RARE_MUTATION:
        hits = np.flatnonzero(rng.random(shape, dtype=np.float32) < chance[:, None])
        return np.divmod(hits, genes)
    # A Poisson number of shots, with a mean of λ a gene, misses each gene with chance exp(-λ).
    shots = rng.poisson(-np.log1p(-chance) * genes)
    return np.arange(rows).repeat(shots), rng.integers(genes, size=shots.sum())
