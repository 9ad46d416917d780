"""Antenna patterns as look-up tables, and what one antenna covers at every aim.

Angles are counted in whole steps, so a map and the planner read the very same table entries.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from ranflow.arrays import Floats, Ints
from ranflow.radio.antennas import sector_attenuation_db
from ranflow.radio.geometry import wrapped_deg

STEPS_PER_DEG = 50
TURN = 360 * STEPS_PER_DEG
AZIMUTHS = 72
AZIMUTHS_DEG = np.arange(AZIMUTHS) * 360 / AZIMUTHS
_APART = TURN // AZIMUTHS
_ANGLES_DEG = wrapped_deg(np.arange(TURN) / STEPS_PER_DEG)

Cut = tuple[Floats, Floats]
"""Angles in degrees, and the loss at each in dB."""


def steps(angle_deg: ArrayLike) -> Ints:
    return np.rint(np.multiply(angle_deg, STEPS_PER_DEG)).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Pattern:
    """The loss below `gain_dbi` is the sum of two cuts, up to `floor_db`, as in TR 38.901."""

    gain_dbi: float
    horizontal_db: Floats
    """By steps clockwise from the azimuth."""
    vertical_db: Floats
    """By steps below the beam."""
    floor_db: float
    tilt_deg: float = 0.0
    """The electrical tilt at which it was measured."""

    @classmethod
    def sector(
        cls,
        gain_dbi: float = 15.0,
        horizontal_width_deg: float = 65.0,
        vertical_width_deg: float = 10.0,
        floor_db: float = 30.0,
    ) -> Self:
        shape, zeros = (horizontal_width_deg, vertical_width_deg, floor_db), np.zeros(TURN)
        horizontal = sector_attenuation_db(_ANGLES_DEG, zeros, *shape).astype(np.float32)
        vertical = sector_attenuation_db(zeros, _ANGLES_DEG, *shape).astype(np.float32)
        return cls(gain_dbi, horizontal, vertical, floor_db)

    @classmethod
    def measured(cls, gain_dbi: float, horizontal: Cut, vertical: Cut) -> Self:
        """The vertical cut's angles grow downwards, and its front half serves every bearing."""
        angles_deg, loss_db = wrapped_deg(vertical[0]), vertical[1]
        front = np.abs(angles_deg) <= 90
        least_db = loss_db[front].min()
        tilt_deg = float(np.median(angles_deg[front & (loss_db == least_db)]))
        # Cuts that miss the peak both hold that shortfall, which must count once.
        twice_db = max(least_db, horizontal[1].min())
        across = np.interp(_ANGLES_DEG, *horizontal, period=360)
        down = np.interp(_ANGLES_DEG + tilt_deg, *vertical, period=360) - twice_db
        floor_db = float(max(across.max(), loss_db.max()))
        return cls(gain_dbi, across.astype(np.float32), down.astype(np.float32), floor_db, tilt_deg)

    def omnidirectional(self) -> Self:
        """The same power spread all round, which costs a 65° sector 7 dB of its gain."""
        spread_db = 10 * np.log10(np.mean(10 ** (-self.horizontal_db / 10)))
        flat = np.zeros_like(self.horizontal_db)
        return replace(
            self, gain_dbi=self.gain_dbi + round(float(spread_db), 2), horizontal_db=flat
        )

    def scaled(self, share: float) -> Self:
        """With this share of each loss: among buildings, echoes fill a pattern's nulls."""
        return replace(
            self,
            horizontal_db=share * self.horizontal_db,
            vertical_db=share * self.vertical_db,
            floor_db=share * self.floor_db,
        )

    def across_db(self, bearing: Ints, azimuth_deg: ArrayLike) -> Floats:
        return self.horizontal_db.take(bearing - steps(azimuth_deg), mode="wrap")

    def down_db(self, depression: Ints, tilt_deg: ArrayLike) -> Floats:
        return self.vertical_db.take(depression - steps(tilt_deg), mode="wrap")

    def attenuation_db(
        self, bearing: Ints, depression: Ints, azimuth_deg: ArrayLike, tilt_deg: ArrayLike
    ) -> Floats:
        """Towards directions given in `steps`. The tilt is the whole downtilt of the beam."""
        both_db = self.across_db(bearing, azimuth_deg) + self.down_db(depression, tilt_deg)
        return np.minimum(both_db, self.floor_db)

    def covered_at_every_aim(
        self, bearing: Ints, depression: Ints, margin_db: Floats, weights: Floats, tilts_deg: Floats
    ) -> Floats:
        """[tilt, `AZIMUTHS_DEG`]: the weight of the points that lose no more than their margin."""
        points = (one.ravel() for one in (bearing, depression, margin_db, weights))
        floor_db = np.float32(self.floor_db)
        return _covered(*points, self._by_azimuth, self.vertical_db, floor_db, steps(tilts_deg))

    @cached_property
    def fingerprint(self) -> str:
        numbers = np.hstack([self.gain_dbi, self.horizontal_db, self.vertical_db, self.floor_db])
        return sha256(numbers.tobytes()).hexdigest()

    @cached_property
    def _by_azimuth(self) -> Floats:
        """The horizontal cut, laid out so that a bearing's losses at all azimuths are adjacent."""
        return self.across_db(np.arange(_APART)[:, None], np.tile(AZIMUTHS_DEG, 2))


@njit(cache=True, nogil=True)
def _covered(
    bearing: Ints,
    depression: Ints,
    margin_db: Floats,
    weights: Floats,
    by_azimuth: Floats,
    vertical_db: Floats,
    floor_db: float,
    tilts: Ints,
) -> Floats:
    covered, always = np.zeros((len(tilts), AZIMUTHS), np.float32), 0.0
    least_db = by_azimuth.min() + vertical_db.min()
    across_db = np.empty(AZIMUTHS, np.float32)
    for point in range(len(bearing)):
        margin, weight = margin_db[point], weights[point]
        if margin >= floor_db:
            always += weight
        elif margin >= least_db and weight > 0:
            sector, within = divmod(bearing[point] % TURN, _APART)
            row = by_azimuth[within, AZIMUTHS - sector :]
            for azimuth in range(AZIMUTHS):
                across_db[azimuth] = row[azimuth]
            for tilt in range(len(tilts)):
                left_db = margin - vertical_db[depression[point] - tilts[tilt]]
                for azimuth in range(AZIMUTHS):
                    covered[tilt, azimuth] += weight * np.float32(across_db[azimuth] <= left_db)
    return covered + always
