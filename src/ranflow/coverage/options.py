"""The settings that the planner may give a cell."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ranflow.arrays import Floats
from ranflow.coverage.field import Cell
from ranflow.coverage.params import Limits

OFF = -np.inf
NEW_SITE_TURN_DEG = 15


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
