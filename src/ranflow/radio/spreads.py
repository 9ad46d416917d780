"""A channel's statistics from its paths, which lie along the last axis.

A path with no power is not there. A snapshot with no power gives NaN: it is unknown, not zero.
"""

import numpy as np

from ranflow.arrays import Floats

COHERENCE = 0.5
MOST_STEPS = 200


def first_arrival_s(delay_s: Floats, power_w: Floats) -> Floats:
    return np.fmin.reduce(np.where(power_w > 0, delay_s, np.nan), axis=-1)


def mean_delay_s(delay_s: Floats, power_w: Floats) -> Floats:
    """Power-weighted. ITU-R P.1407's average delay is this less the first arrival."""
    return _mean(delay_s, power_w)


def rms_delay_spread_s(delay_s: Floats, power_w: Floats) -> Floats:
    """Power-weighted standard deviation of delay (ITU-R P.1407)."""
    return np.sqrt(_mean(np.square(delay_s - _mean(delay_s, power_w)[..., None]), power_w))


def angle_spread_deg(angle_deg: Floats, power_w: Floats) -> Floats:
    """Circular spread `√(−2 ln |Σ p e^{jφ} / Σ p|)`, 3GPP TR 38.901 annex A.1.

    Power that comes from opposite sides in exact balance has no finite spread, and gives NaN.
    """
    length = np.abs(_mean(np.exp(1j * np.radians(angle_deg)), power_w))
    return np.degrees(np.sqrt(2 * np.log(1 / np.where(length > 1e-12, length.clip(max=1), np.nan))))


def k_factor_db(delay_s: Floats, power_w: Floats, within_s: float = 0) -> Floats:
    """The strongest path's power over that of all others, or NaN if there are none.

    In a sampled profile, one path fills the bins that are less than `within_s` from its peak.
    """
    peak = power_w.argmax(axis=-1, keepdims=True)
    strongest = np.abs(delay_s - np.take_along_axis(delay_s, peak, axis=-1)) < within_s
    np.put_along_axis(strongest, peak, True, axis=-1)
    others_w = power_w.sum(axis=-1, where=~strongest)
    return decibels(power_w.sum(axis=-1, where=strongest)) - decibels(others_w)


def coherence_bandwidth_hz(delay_s: Floats, power_w: Floats) -> Floats:
    """The least offset at which the frequency correlation falls to a half (ITU-R P.1407).

    Takes a row a snapshot. NaN if it does not fall so far, as when one path has over three
    quarters of the power.
    """
    spread_s = rms_delay_spread_s(delay_s, power_w)
    found_hz = np.full(len(power_w), np.nan)
    can_fall = 2 * power_w.max(axis=-1) <= (1 + COHERENCE) * power_w.sum(axis=-1)
    rows = np.flatnonzero(can_fall & (spread_s > 0))
    # In these units the squared correlation bends by at most 2, so a step to where that parabola
    # meets the level can never jump a crossing.
    delays = (delay_s - _mean(delay_s, power_w)[:, None])[rows] / spread_s[rows, None]
    shares = power_w[rows] / power_w[rows].sum(axis=-1, keepdims=True)
    offset = np.zeros(len(rows))
    for _ in range(MOST_STEPS):
        terms = shares * np.exp(1j * offset[:, None] * delays)
        correlation = terms.sum(axis=-1)
        above = np.abs(correlation) ** 2 - COHERENCE**2
        half_slope = (1j * (terms * delays).sum(axis=-1) * correlation.conj()).real
        offset += half_slope + np.sqrt(half_slope**2 + above.clip(0))
        done = above < 1e-9
        found_hz[rows[done]] = offset[done] / (2 * np.pi * spread_s[rows[done]])
        rows, delays, shares, offset = (one[~done] for one in (rows, delays, shares, offset))
        if not len(rows):
            break
    return found_hz


def decibels(power_w: Floats) -> Floats:
    return 10 * np.log10(np.where(power_w > 0, power_w, np.nan))


def _mean(values: Floats, power_w: Floats) -> Floats:
    total_w = power_w.sum(axis=-1)
    sums = (values * power_w).sum(axis=-1, where=power_w > 0)
    return sums * (1 / np.where(total_w > 0, total_w, np.nan))
