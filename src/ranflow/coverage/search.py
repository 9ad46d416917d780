"""Finds the best plan: by trying all where they are few, else by genetic search among neighbours.

Cells far apart hardly interact, so one genome for a whole network would spend most mutations
undoing good work elsewhere. Each search takes a handful of neighbours, starts from their present
settings, and can make the joint moves that changing one cell at a time cannot.
"""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import numpy as np

from ranflow.arrays import Bools, Ints
from ranflow.coverage.problem import Group, Problem
from ranflow.learn.genetic import Population, Settings, evolve

# Plans times points: about a second.
MOST_EXHAUSTIVE = 5e8
PLANS_AT_ONCE = 20_000
NEIGHBOURS = (4, 10)
LEAST_GROUPS, GROUPS_FOR_A_CHANGE = 12, 2
POPULATION, GENETIC_POINTS = 48, 1000
GENETIC = Settings(generations=30, mutation=0.1, mutation_scale=0.6, adaptive=False)
# Scores are sums of float32, so smaller gains may be rounding.
NOISE = 1e-6


@dataclass(frozen=True)
class Planner:
    """Improves `problem.plan` in place. A unit is an existing cell, or a new site's sectors."""

    problem: Problem
    most_changes: int | None
    new_sites: int

    def solve(self, rounds: int, seed: int, say: Callable[[str], None] = lambda _: None) -> str:
        """Returns the method that it used."""
        if not len(self.free):
            return "nothing to choose"
        plans = math.prod(self.problem.sizes[self.free].ravel().tolist())
        if plans * max(len(self.problem.weights), 1000) <= MOST_EXHAUSTIVE:
            self.problem.choose(self.free, self.best_of_all(self.free)[1])
            return "exhaustive"
        self.search(rounds, seed, say)
        return "genetic" if rounds else "one cell at a time"

    def search(self, rounds: int, seed: int, say: Callable[[str], None] = lambda _: None) -> None:
        """A round has a genetic search for every other cell, or fewer if few may change.

        One that finds nothing is the last.
        """
        self._one_pass()
        rng, most = np.random.default_rng(seed), self._room(np.arange(len(self.unit))).sum()
        groups = max(min(len(self.free) // 2, GROUPS_FOR_A_CHANGE * most), LEAST_GROUPS)
        for done in range(1, rounds + 1):
            before = self.problem.plan.copy()
            for centre in np.resize(rng.permutation(self.free), groups):
                self.evolve(centre, rng)
            say(f"searched round {done} of {rounds}")
            if np.array_equal(before, self.problem.plan):
                break
        self.one_at_a_time()

    @cached_property
    def free(self) -> Ints:
        reaching = np.array([len(one.point) > 0 for one in self.problem.links])
        permitted = np.where(self.problem.is_new, self.new_sites > 0, self.most_changes != 0)
        return np.flatnonzero((self.problem.sizes > 1).any(axis=1) & reaching & permitted)

    @cached_property
    def unit(self) -> Ints:
        """For each cell, the number of its unit's first."""
        first: dict[object, int] = {}
        sites = enumerate(one.new_site for one in self.problem.options)
        return np.array([first.setdefault(site or number, number) for number, site in sites])

    def best_of_all(self, members: Ints) -> tuple[float, Ints]:
        """The gain over the present plan, and the members' settings that give it."""
        group, sizes = self.problem.group(members), self.problem.sizes[members].ravel()
        best, plans = self.problem.plan[members], math.prod(sizes.tolist())
        present = most = group.scores(best[None])[0]
        for start in range(0, plans, PLANS_AT_ONCE):
            numbers = np.arange(start, min(start + PLANS_AT_ONCE, plans))[:, None]
            settings = (numbers // (np.cumprod(sizes) // sizes) % sizes).reshape(
                len(numbers), -1, 3
            )
            settings = settings[self._allowed(members, settings)]
            if len(settings) and (scores := group.scores(settings)).max() > most + self._noise:
                best, most = settings[scores.argmax()], scores.max()
        return most - present, best

    def one_at_a_time(self) -> None:
        """Makes the best change of a single cell until none helps."""
        while self._one_pass():
            pass

    def _one_pass(self) -> bool:
        """Whether any changed. Under a limit the best go first, as their last known gains say."""
        queue, changed = [(-np.inf, number) for number in self.free], False
        while queue:
            member = np.array([heapq.heappop(queue)[1]])
            if not self._may_change(member):
                continue
            gain, setting = self.best_of_all(member)
            if gain > 0 and self._limited and queue and gain < -queue[0][0]:
                heapq.heappush(queue, (-gain, member[0]))
            elif gain > 0:
                self.problem.choose(member, setting)
                changed = True
        return changed

    def drop_idle_changes(self) -> dict[int, float]:
        """Undoes those that serve no more. For each cell that stays changed, its unit's gain."""
        problem = self.problem
        while True:
            gains = {}
            for unit in np.unique(self.unit[self._changed()]):
                members = np.flatnonzero(self.unit == unit)
                plans = np.array([problem.plan[members], problem.standing[members]])
                planned, standing = problem.group(members).served(plans)
                gains[unit] = float(planned - standing)
            if not (idle := [unit for unit, gain in gains.items() if gain <= 0]):
                return {int(n): gains[self.unit[n]] for n in np.flatnonzero(self._changed())}
            members = np.flatnonzero(np.isin(self.unit, idle))
            problem.choose(members, problem.standing[members])

    def evolve(self, centre: int, rng: np.random.Generator) -> None:
        """One genetic search over a cell and its neighbours, kept if it gains."""
        problem, members = self.problem, self._neighbourhood(centre, rng)
        group, present = problem.group(members), problem.plan[members]
        sizes, standing = problem.sizes[members], problem.standing[members]
        units, unit_of = np.unique(self.unit[members], return_inverse=True)
        is_new, room = problem.is_new[units], self._room(members)

        def decoded(population: Population) -> Ints:
            """A gene for each knob, then one for each unit: those with the highest may change."""
            knobs, bids = np.split(population.reals, [present.size], axis=1)
            settings = (
                (knobs.reshape(-1, *present.shape) % 1 * sizes).astype(int).clip(0, sizes - 1)
            )
            outbid = (bids[:, None] > bids[..., None]) | (
                (bids[:, None] == bids[..., None]) & np.tri(len(units), k=-1, dtype=bool)
            )
            may = (outbid & (is_new == is_new[:, None])).sum(axis=2) < room[is_new.astype(int)]
            return np.where(may[:, unit_of, None], settings, standing)

        bids = np.bincount(unit_of, problem.turned(members, present)) > 0
        genes = np.concatenate([((present + 0.5) / sizes).ravel(), 0.25 + 0.5 * bids])
        # The present plan is a local peak that would take over, so each start strays from it.
        redrawn = rng.random((POPULATION, len(genes))) < np.linspace(0.3, 1, POPULATION)[:, None]
        start = Population.of_reals(np.where(redrawn, rng.random(redrawn.shape), genes))
        seed = int(rng.integers(2**32))
        thin = group.thinned(GENETIC_POINTS, rng)
        search = evolve(lambda one: -thin.scores(decoded(one)), start, GENETIC, seed)
        score, settings = self._polished(group, decoded(search.winner)[0])
        if score > group.scores(present[None])[0] + self._noise:
            problem.choose(members, settings)

    def _polished(self, group: Group, settings: Ints) -> tuple[float, Ints]:
        """After turning each cell's best knob, in turn, until none helps."""
        score, idle, members = group.scores(settings[None])[0], 0, len(settings)
        for member in cycle(range(members)):
            sizes = self.problem.sizes[group.members[member]]
            knob, value = np.nonzero(np.arange(sizes.max()) < sizes[:, None])
            trials = np.tile(settings, (len(knob), 1, 1))
            trials[np.arange(len(knob)), member, knob] = value
            trials = trials[self._allowed(group.members, trials)]
            if (scores := group.scores(trials)).max() > score + self._noise:
                score, settings, idle = scores.max(), trials[scores.argmax()], 0
            elif (idle := idle + 1) == members:
                break
        return score, settings

    def _neighbourhood(self, centre: int, rng: np.random.Generator) -> Ints:
        """Whole units. Where a limit binds, one changed unit joins, so that it can give way."""
        problem, free = self.problem, self.free
        masts = problem.network.masts
        apart = np.hypot(*(masts[:, free] - masts[:, [centre]]))
        # The offset lets cells of nearby masts compete with those of the same one.
        offset = 1 + np.median(np.sort(apart)[: 2 * max(NEIGHBOURS)])
        apart = (apart + offset) * rng.lognormal(0, 0.4, len(free))
        chosen = [centre, *free[np.argsort(apart)[: rng.integers(*NEIGHBOURS)]]]
        kind = problem.is_new[centre]
        rivals = np.flatnonzero(self._changed() & (problem.is_new == kind))
        if len(rivals) and self._room(np.zeros(0, int))[int(kind)] <= 0:
            chosen.append(rng.choice(rivals))
        return free[np.isin(self.unit[free], self.unit[chosen])]

    def _may_change(self, member: Ints) -> bool:
        other = (self.problem.standing[member] + 1) % self.problem.sizes[member]
        return bool(self._allowed(member, other[None])[0])

    def _changed(self) -> Bools:
        return self.problem.turned(np.arange(len(self.unit)), self.problem.plan) > 0

    def _room(self, members: Ints) -> Ints:
        """How many existing cells, and how many new sites, may be changed among these members."""
        changed = self._changed()
        changed[members] = False
        used = np.bincount(self.problem.is_new[np.unique(self.unit[changed])], minlength=2)
        most_changes = len(changed) if self.most_changes is None else self.most_changes
        return np.array([most_changes, self.new_sites]) - used

    def _allowed(self, members: Ints, settings: Ints) -> Bools:
        changed = self._changed()
        changed[members] = False
        # A further sector of a site that is built anyway takes no room.
        units = np.setdiff1d(self.unit[members], self.unit[changed])
        counted = (
            self.problem.turned(members, settings) @ (self.unit[members][:, None] == units) > 0
        )
        is_new = self.problem.is_new[units]
        used = counted @ np.array([~is_new, is_new], int).T
        allowed: Bools = (used <= self._room(members)).all(axis=1)
        return allowed

    @cached_property
    def _limited(self) -> bool:
        return self.most_changes is not None or bool(self.problem.is_new.any())

    @cached_property
    def _noise(self) -> float:
        return NOISE * float(self.problem.weights.sum())
