"""Planning as a choice among options: what a plan's settings would serve.

A plan is an array [cell, knob] of positions in each cell's options for azimuth, tilt and power.
Path loss is worked out once. Scoring the options of a few cells then takes only table look-ups.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ranflow.arrays import Floats, Ints
from ranflow.coverage.demand import Demand
from ranflow.coverage.field import Cell, felt_pattern
from ranflow.coverage.links import links_of
from ranflow.coverage.network import Network, linear
from ranflow.coverage.options import Options
from ranflow.coverage.serving import levels_of_others, served_by_plans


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
        others = levels_of_others(points, *links, carriers, self.carrier.max() + 1)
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
        loudest = (self.power.max(axis=1)[:, None] * beams).sum(axis=0)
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
        return served_by_plans(
            settings + np.array([0, self.first_tilt, 0]),
            problem.carrier[self.members],
            *(self.tables, self.power, self.others),
            *(self.weights, self.ceiling),
            np.float32(least_sinr * service.load),
            np.float32(least_sinr * noise),
        )
