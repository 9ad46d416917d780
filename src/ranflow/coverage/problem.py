"""Planning as a choice among options: what a plan's settings would serve.

A plan is an array [cell, knob] of positions in each cell's options for azimuth, tilt and power.
Path loss is worked out once. Scoring the options of a few cells then takes only table look-ups.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Self

import numpy as np
from numba import njit

from ranflow.arrays import Floats, Ints
from ranflow.coverage.demand import Demand, served_chance
from ranflow.coverage.field import Cell, felt_pattern, loss_db, trace_points
from ranflow.coverage.network import Network, by_mast, linear
from ranflow.coverage.params import Limits
from ranflow.learn.fast_math import FAST_MATH

OFF = -np.inf
NEW_SITE_TURN_DEG = 15
# A link this far under the noise even in the beam's centre is dropped.
FAINT_DB = 6.0
CHUNK = 1024


@dataclass(frozen=True)
class Options:
    """For one cell, each knob's values in order, and which of them it has now."""

    values: tuple[Floats, Floats, Floats]
    standing: tuple[int, ...]
    new_site: str | None = None

    @classmethod
    def fixed(cls, cell: Cell) -> Self:
        return cls._with(cell, [], [], [])

    @classmethod
    def within(cls, cell: Cell, limits: Limits) -> Self:
        """What it has now is always allowed, even outside the limits."""
        if {cell.name, cell.site} & set(limits.locked):
            return cls.fixed(cell)
        turn_deg = limits.turn_deg if np.ptp(cell.pattern.horizontal_db) else 0
        azimuths = _steps(cell.azimuth_deg, (-turn_deg, min(turn_deg, 179)), limits.turn_step_deg)
        powers = _steps(cell.power_dbm, limits.power_change_db, limits.power_step_db)
        return cls._with(cell, azimuths, allowed_tilts(limits), powers)

    @classmethod
    def of_new(cls, cell: Cell, limits: Limits) -> Self:
        """It stands switched off."""
        azimuths, powers = np.arange(0.0, 360, NEW_SITE_TURN_DEG), np.array([OFF, cell.power_dbm])
        return cls((azimuths, allowed_tilts(limits), powers), (0, 0, 0), cell.site)

    @classmethod
    def _with(cls, cell: Cell, *others: Floats | list[float]) -> Self:
        now = (cell.azimuth_deg, cell.tilt_deg, cell.power_dbm)
        azimuths, tilts, powers = values = [
            np.union1d(*pair) for pair in zip(others, now, strict=True)
        ]
        return cls((azimuths, tilts, powers), tuple(map(int, map(np.searchsorted, values, now))))


def _steps(middle: float, ends: tuple[float, float], step: float) -> Floats:
    return middle + step * np.arange(np.ceil(ends[0] / step), np.floor(ends[1] / step) + 1)


def allowed_tilts(limits: Limits) -> Floats:
    return np.arange(limits.tilt_deg[0], limits.tilt_deg[1] + 1e-9, limits.tilt_step_deg)


@dataclass(frozen=True)
class Links:
    """From one cell to the points that it can reach."""

    point: Ints
    gain: Floats
    """RSRP in the beam's centre at 0 dBm, as a multiple of the covered level."""
    bearing: Ints
    depression: Ints


def links_of(network: Network, demand: Demand) -> tuple[list[Links], Floats]:
    """Each cell's links, and the demand's weights, which are 0 where a path is unknown."""
    model, service, links = network.model, network.service, {}
    weights = demand.weights.astype(np.float32)
    for mast, numbers in by_mast(network.cells):
        near, paths = trace_points(model, network.heights, mast, demand.row, demand.column)
        weights[near[np.isnan(paths.edges)]] = 0
        loss_at = cache(partial(loss_db, model, paths))
        for number in numbers:
            cell = network.cells[number]
            gain_db = cell.pattern.gain_dbi - loss_at(cell.frequency_mhz)
            heard = (
                gain_db + cell.power_dbm > min(service.noise_dbm, service.covered_dbm) - FAINT_DB
            )
            gain = linear(gain_db[heard] - service.covered_dbm)
            angles = paths.bearing[heard], paths.depression[heard]
            links[number] = Links(near[heard].astype(np.int32), gain, *angles)
    return [links[number] for number in sorted(links)], weights


class Problem:
    """It holds one plan, which starts as the network stands.

    A plan's score is the weight that it serves, less `cost` for each knob that it turns and each
    new sector. A point counts for no more than its `ceiling`.
    """

    def __init__(
        self,
        network: Network,
        options: Sequence[Options],
        demand: Demand,
        cost: float,
        ceiling: Floats | None = None,
    ) -> None:
        self.network, self.options, self.cost = network, options, cost
        self.links, self.weights = links_of(network, demand)
        self.ceiling = (np.ones(len(demand)) if ceiling is None else ceiling).astype(np.float32)
        self.sizes = np.array([[len(values) for values in one.values] for one in options])
        self.standing = np.array([one.standing for one in options])
        self.is_new = np.array([one.new_site is not None for one in options])
        frequencies = [cell.frequency_mhz for cell in network.cells]
        self.carrier = np.unique(frequencies, return_inverse=True)[1]

        # Every link's level under the plan, in order of point.
        counts = [len(one.point) for one in self.links]
        point = np.concatenate([one.point for one in self.links])
        order = np.argsort(point, kind="stable")
        self._starts = np.searchsorted(point[order], np.arange(len(demand) + 1))
        self._cell = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)[order]
        self._slots = np.split(np.argsort(order).astype(np.int32), np.cumsum(counts)[:-1])
        self._levels = np.zeros(len(point), np.float32)
        self.plan = self.standing.copy()
        self.choose(np.arange(len(options)), self.standing)

    def choose(self, members: Ints, settings: Ints) -> None:
        self.plan[members] = settings
        for number, setting in zip(members, settings, strict=True):
            across, down, power, floor = self._tables(number, [[at] for at in setting])
            level = np.maximum(across[0] * down[0], floor) * power[0]
            self._levels[self._slots[number]] = level

    def cells(self, plan: Ints) -> list[Cell]:
        """Every cell as the plan sets it. One that is not built has the power `OFF`."""
        cells = []
        for cell, options, setting in zip(self.network.cells, self.options, plan, strict=True):
            azimuth, tilt, power = map(float, map(np.take, options.values, setting))
            cells.append(replace(cell, azimuth_deg=azimuth % 360, tilt_deg=tilt, power_dbm=power))
        return cells

    def turned(self, members: Ints, settings: Ints) -> Ints:
        """[..., member]: how many knobs differ from how they stand. A new sector counts as one."""
        differs = settings != self.standing[members]
        return np.where(self.is_new[members], differs[..., 2], differs.sum(axis=-1))

    def group(self, members: Ints) -> "Group":
        """Scores settings of these cells, with all others as planned."""
        heard = [self.links[number].point for number in members]
        reached = np.concatenate(heard)
        first = reached.min() if len(reached) else 0
        hit = np.bincount(reached - first) > 0
        points, slot = first + np.flatnonzero(hit), np.cumsum(hit) - 1
        azimuths, tilts, powers = self.sizes[members].max(axis=0)
        # Rows of azimuths, then of tilts, then one for the pattern's floor.
        tables = np.zeros((len(members), azimuths + tilts + 1, len(points)), np.float32)
        power = np.zeros((len(members), powers), np.float32)
        for at, number in enumerate(members):
            across, down, some, floor = self._tables(number, [slice(None)] * 3)
            own = slot[heard[at] - first]
            tables[at][: len(across), own] = across
            tables[at][azimuths : azimuths + len(down), own] = down
            tables[at, -1, own], power[at, : len(some)] = floor, some
        carriers = self.carrier.astype(np.int32)
        carriers[members] = -1
        links = self._starts, self._cell, self._levels
        others = _others(points, *links, carriers, self.carrier.max() + 1)
        return Group(
            self,
            members,
            self.weights[points],
            self.ceiling[points],
            tables,
            power,
            others,
            azimuths,
        )

    def _tables(self, number: int, chosen: Sequence[Any]) -> tuple[Floats, Floats, Floats, Floats]:
        """A link's level is `max(across * down, floor) * power`."""
        links, cell = self.links[number], self.network.cells[number]
        values = self.options[number].values
        azimuths, tilts, powers = (one[at] for one, at in zip(values, chosen, strict=True))
        pattern = felt_pattern(cell.pattern, self.network.model.pattern_share)
        across = linear(-pattern.across_db(links.bearing, azimuths[:, None])) * links.gain
        down = linear(-pattern.down_db(links.depression, tilts[:, None]))
        return across, down, linear(powers), links.gain * 10 ** (-pattern.floor_db / 10)


@dataclass(frozen=True)
class Group:
    problem: Problem
    members: Ints
    weights: Floats
    ceiling: Floats
    tables: Floats
    power: Floats
    others: Floats
    """[carrier, (strongest, total), point]"""
    first_tilt: int

    def thinned(self, count: int, rng: np.random.Generator) -> Self:
        """Scores alike on about `count` points, drawn by how much these cells can sway each."""
        beams = self.tables[:, : self.first_tilt].max(axis=1)
        loudest = self.power.max(axis=1) @ beams
        sway = self.weights * loudest / (loudest + self.others[:, 1].sum(axis=0) + 1)
        chance = np.minimum(1, count * sway / max(sway.sum(), 1e-30))
        kept = np.flatnonzero(rng.random(len(chance)) < chance)
        arrays = {
            name: getattr(self, name).take(kept, -1) for name in ("ceiling", "tables", "others")
        }
        return replace(self, weights=self.weights[kept] / chance[kept], **arrays)

    def scores(self, settings: Ints) -> Floats:
        turned = self.problem.turned(self.members, settings).sum(axis=1)
        return self.served(settings) - self.problem.cost * turned

    def served(self, settings: Ints) -> Floats:
        """For [plan, member, knob]. It leaves out the points that these cells cannot reach."""
        problem, service = self.problem, self.problem.network.service
        least_sinr = 10 ** (service.least_sinr_db / 10)
        noise = 10 ** ((service.noise_dbm - service.covered_dbm) / 10)
        return _served(
            settings + np.array([0, self.first_tilt, 0]),
            problem.carrier[self.members],
            *(self.tables, self.power, self.others),
            *(self.weights, self.ceiling),
            np.float32(least_sinr * service.load),
            np.float32(least_sinr * noise),
        )


@njit(cache=True, fastmath=FAST_MATH)
def _others(
    points: Ints, starts: Ints, cell: Ints, levels: Floats, carrier: Ints, carriers: int
) -> Floats:
    """Cells that are to be left out have the carrier -1."""
    others = np.empty((carriers, 2, len(points)), np.float32)
    for at, point in enumerate(points):
        for on in range(carriers):
            strongest = total = np.float32(0)
            for link in range(np.uint64(starts[point]), np.uint64(starts[point + 1])):
                level = levels[link] * np.float32(carrier[cell[link]] == on)
                strongest, total = max(strongest, level), total + level
            others[on, 0, at], others[on, 1, at] = strongest, total
    return others


@njit(cache=True, fastmath=FAST_MATH, error_model="numpy")
def _served(
    settings: Ints,
    carrier: Ints,
    tables: Floats,
    power: Floats,
    others: Floats,
    weights: Floats,
    ceiling: Floats,
    load: float,
    noise: float,
) -> Floats:
    """`Outcome.of` for many plans, a chunk of points at a time so that its tables stay in cache."""
    served = np.zeros(len(settings))
    # Rows unpacked from one array would lose their layout in numba, and the loops their vectors.
    best, rest = np.empty(CHUNK, np.float32), np.empty(CHUNK, np.float32)
    server, against = np.empty(CHUNK, np.float32), np.empty(CHUNK, np.float32)
    for start in range(0, len(weights), CHUNK):
        count = min(CHUNK, len(weights) - start)
        weight, most = weights[start:], ceiling[start:]
        for plan in range(len(settings)):
            server[:], against[:] = 0, 0
            for on in range(len(others)):
                strongest, total = others[on, 0, start:], others[on, 1, start:]
                for i in range(count):
                    best[i], rest[i] = strongest[i], total[i] - strongest[i]
                for member in range(len(carrier)):
                    azimuth, tilt, option = settings[plan, member]
                    own, scale = tables[member], power[member, option]
                    across, down, floor = own[azimuth, start:], own[tilt, start:], own[-1, start:]
                    if carrier[member] == on and scale > 0:
                        for i in range(count):
                            level = max(across[i] * down[i], floor[i]) * scale
                            best[i], rest[i] = max(best[i], level), rest[i] + min(best[i], level)
                for i in range(count):
                    against[i] = rest[i] if best[i] > server[i] else against[i]
                    server[i] = max(server[i], best[i])
            chunk = np.float32(0)
            for i in range(count):
                chance = served_chance(server[i], server[i] / (load * against[i] + noise))
                chunk += weight[i] * min(chance, most[i])
            served[plan] += chunk
    return served
