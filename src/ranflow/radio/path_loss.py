"""Empirical path loss, in dB. Distances are horizontal, and heights are above the ground."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ranflow.arrays import Bools, Floats

LIGHT_M_PER_S = 3e8  # as TR 38.901 rounds it

Values = Floats | float
Range = tuple[float, float]
ANY: Range = (0, np.inf)


def free_space_loss_db(
    distance_m: Floats, frequency_mhz: Values, tx_height_m: Values = 0, rx_height_m: Values = 0
) -> Floats:
    """Between isotropic antennas, over the slant distance (ITU-R P.525)."""
    slant_m = np.hypot(distance_m, tx_height_m - rx_height_m)
    return 20 * np.log10(4e6 * np.pi / LIGHT_M_PER_S * slant_m * frequency_mhz)


def okumura_hata_loss_db(
    distance_m: Floats, frequency_mhz: Values, tx_height_m: Values, rx_height_m: Values
) -> Floats:
    """Hata's 1980 formula for the built-up area of a small or medium city."""
    shared_db = _hata_db(distance_m, frequency_mhz, tx_height_m, rx_height_m)
    return 69.55 + 26.16 * np.log10(frequency_mhz) + shared_db


def cost231_loss_db(
    distance_m: Floats,
    frequency_mhz: Values,
    tx_height_m: Values,
    rx_height_m: Values,
    metropolitan: bool = False,
) -> Floats:
    """COST-231's extension of Hata's formula. A metropolitan centre adds 3 dB."""
    shared_db = _hata_db(distance_m, frequency_mhz, tx_height_m, rx_height_m)
    return 46.3 + 33.9 * np.log10(frequency_mhz) + shared_db + 3 * metropolitan


def _hata_db(
    distance_m: Floats, frequency_mhz: Values, tx_height_m: Values, rx_height_m: Values
) -> Floats:
    log_f, log_height = np.log10(frequency_mhz), np.log10(tx_height_m)
    handset_db = (1.1 * log_f - 0.7) * rx_height_m - (1.56 * log_f - 0.8)
    slope_db = 44.9 - 6.55 * log_height
    return slope_db * np.log10(distance_m / 1000) - 13.82 * log_height - handset_db


def spm_loss_db(
    distance_m: Floats,
    frequency_mhz: Values,
    tx_height_m: Values,
    rx_height_m: Values,
    diffraction_db: Values = 0,
    diffraction_share: float = 0.2,
) -> Floats:
    """The Standard Propagation Model: Hata's form with a share of the diffraction loss.

    Its constants are meant to be calibrated. Until then they are Okumura-Hata's below 1,500 MHz
    and COST-231's from there.
    """
    link = (distance_m, frequency_mhz, tx_height_m, rx_height_m)
    hata_db = np.where(frequency_mhz < 1500, okumura_hata_loss_db(*link), cost231_loss_db(*link))
    return hata_db + diffraction_share * diffraction_db


def uma_loss_db(
    distance_m: Floats,
    frequency_mhz: Values,
    tx_height_m: Values,
    rx_height_m: Values,
    line_of_sight: Bools | bool,
) -> Floats:
    """Urban macro, 3GPP TR 38.901 table 7.4.1-1, with an environment height of 1 m."""
    drop_m = tx_height_m - rx_height_m
    log_distance = np.log10(np.hypot(distance_m, drop_m))
    frequency_db = 20 * np.log10(frequency_mhz / 1000)
    break_m = _break_m(frequency_mhz, tx_height_m, rx_height_m)
    far = 40 * log_distance - 9 * np.log10(break_m**2 + drop_m**2)
    clear = 28 + frequency_db + np.where(distance_m <= break_m, 22 * log_distance, far)
    blocked = 13.54 + 39.08 * log_distance + frequency_db - 0.6 * (rx_height_m - 1.5)
    return np.where(line_of_sight, clear, np.maximum(clear, blocked))


def umi_loss_db(
    distance_m: Floats,
    frequency_mhz: Values,
    tx_height_m: Values,
    rx_height_m: Values,
    line_of_sight: Bools | bool,
) -> Floats:
    """Urban micro in a street canyon, 3GPP TR 38.901 table 7.4.1-1."""
    drop_m = tx_height_m - rx_height_m
    log_distance, log_f = np.log10(np.hypot(distance_m, drop_m)), np.log10(frequency_mhz / 1000)
    break_m = _break_m(frequency_mhz, tx_height_m, rx_height_m)
    far = 40 * log_distance - 9.5 * np.log10(break_m**2 + drop_m**2)
    clear = 32.4 + 20 * log_f + np.where(distance_m <= break_m, 21 * log_distance, far)
    blocked = 22.4 + 35.3 * log_distance + 21.3 * log_f - 0.3 * (rx_height_m - 1.5)
    return np.where(line_of_sight, clear, np.maximum(clear, blocked))


def _break_m(frequency_mhz: Values, tx_height_m: Values, rx_height_m: Values) -> Values:
    return 4 * (tx_height_m - 1) * (rx_height_m - 1) * frequency_mhz * 1e6 / LIGHT_M_PER_S


def rma_loss_db(
    distance_m: Floats,
    frequency_mhz: Values,
    tx_height_m: Values,
    rx_height_m: Values,
    line_of_sight: Bools | bool,
    building_height_m: float = 5,
    street_width_m: float = 20,
) -> Floats:
    """Rural macro, 3GPP TR 38.901 table 7.4.1-1."""
    slant_m, roof_m = np.hypot(distance_m, tx_height_m - rx_height_m), building_height_m
    break_m = 2 * np.pi * tx_height_m * rx_height_m * frequency_mhz * 1e6 / LIGHT_M_PER_S
    near_m = np.where(distance_m <= break_m, slant_m, break_m)
    clear = (
        free_space_loss_db(near_m, frequency_mhz)
        + min(0.03 * roof_m**1.72, 10) * np.log10(near_m)
        - min(0.044 * roof_m**1.72, 14.77)
        + 0.002 * np.log10(roof_m) * near_m
        + 40 * np.log10(slant_m / near_m)
    )
    blocked = (
        161.04
        - 7.1 * np.log10(street_width_m)
        + 7.5 * np.log10(roof_m)
        - (24.37 - 3.7 * (roof_m / tx_height_m) ** 2) * np.log10(tx_height_m)
        + (43.42 - 3.1 * np.log10(tx_height_m)) * (np.log10(slant_m) - 3)
        + 20 * np.log10(frequency_mhz / 1000)
        - (3.2 * np.log10(11.75 * rx_height_m) ** 2 - 4.97)
    )
    return np.where(line_of_sight, clear, np.maximum(clear, blocked))


@dataclass(frozen=True)
class Formula:
    """A model, and the ranges for which its source says that it holds."""

    loss_db: Callable[..., Floats]
    distance_m: Range = ANY
    frequency_mhz: Range = ANY
    tx_height_m: Range = ANY
    rx_height_m: Range = ANY
    takes: str = ""
    """The name of a fifth argument, after the four that all share."""

    def holds(
        self, distance_m: Floats, frequency_mhz: Values, tx_height_m: Values, rx_height_m: Values
    ) -> Bools:
        inside = np.ones(np.shape(distance_m), dtype=bool)
        for values, (low, high) in [
            (distance_m, self.distance_m),
            (frequency_mhz, self.frequency_mhz),
            (tx_height_m, self.tx_height_m),
            (rx_height_m, self.rx_height_m),
        ]:
            inside &= (low <= values) & (values <= high)
        return inside


_hata = partial(Formula, distance_m=(1000, 20_000), tx_height_m=(30, 200), rx_height_m=(1, 10))
_tr38901 = partial(Formula, distance_m=(10, 5000), takes="line_of_sight")
# For UMa and UMi the table gives one mast height, 25 m and 10 m. The ranges around them are ours.
FORMULAS = {
    "free_space": Formula(free_space_loss_db),
    "okumura_hata": _hata(okumura_hata_loss_db, frequency_mhz=(150, 1500)),
    "cost231": _hata(cost231_loss_db, frequency_mhz=(1500, 2000)),
    "spm": _hata(spm_loss_db, frequency_mhz=(150, 3500), takes="diffraction_db"),
    "uma": _tr38901(
        uma_loss_db, frequency_mhz=(500, 100_000), tx_height_m=(10, 150), rx_height_m=(1.5, 13)
    ),
    "umi": _tr38901(
        umi_loss_db, frequency_mhz=(500, 100_000), tx_height_m=(3, 25), rx_height_m=(1.5, 22.5)
    ),
    "rma": _tr38901(
        rma_loss_db, frequency_mhz=(500, 30_000), tx_height_m=(10, 150), rx_height_m=(1, 10)
    ),
}
