"""How well a network serves a demand, before and after a change."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranflow.arrays import Floats
from ranflow.coverage.demand import Demand
from ranflow.coverage.network import UNKNOWN, Network, linear
from ranflow.coverage.serving import served_chance
from ranflow.readers.grids import within


@dataclass(frozen=True)
class Outcome:
    """What each pixel of a demand gets. A pixel whose signal is unknown has NaN."""

    served: Floats
    covered: Floats
    rsrp_dbm: Floats

    @classmethod
    def of(cls, network: Network, demand: Demand) -> Self:
        layers, service = network.at(demand.row, demand.column), network.service
        level = np.nan_to_num(linear(layers.rsrp_dbm - service.covered_dbm)).astype(float)
        quality = np.nan_to_num(linear(layers.sinr_db - service.least_sinr_db)).astype(float)
        unknown = np.where(layers.server == UNKNOWN, np.nan, 0)
        covered = layers.rsrp_dbm >= service.covered_dbm
        return cls(served_chance(level, quality) + unknown, unknown + covered, layers.rsrp_dbm)


def outcomes(before: Network, after: Network, demand: Demand) -> tuple[Outcome, Outcome]:
    """Only the pixels within reach of a cell that differs are worked out twice."""
    was, near = Outcome.of(before, demand), np.zeros(len(demand), bool)
    for mast in {cell.mast for cell in set(before.cells) ^ set(after.cells)}:
        near |= within(mast.window(before.reach), demand.row, demand.column)
    now = Outcome(*map(np.copy, vars(was).values()))
    if near.any():
        for name, values in vars(Outcome.of(after, demand.take(near))).items():
            getattr(now, name)[near] = values
    return was, now


def compared(before: Outcome, after: Outcome, demand: Demand) -> dict[str, float]:
    """Weighted means before and after, over the pixels that are known in both."""
    means = {}
    for name in vars(before):
        both = np.array([getattr(before, name), getattr(after, name)])
        weights = np.where(np.isnan(both).any(axis=0), 0, demand.weights)
        with np.errstate(invalid="ignore"):
            pair = (np.nan_to_num(both) * weights).sum(axis=1) / weights.sum()
        means[f"{name}_before"], means[f"{name}_after"] = pair.tolist()
    return means
