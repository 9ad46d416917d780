"""Which bins of a delay profile are paths, and which are noise."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ranflow.arrays import Bools, Floats
from ranflow.radio.delay_profiles import Profiles

LEAST_BINS = 24
"""Independent ones. A shorter profile does not show its noise."""
BLOCKS, LEAST_BLOCK_BINS = 8, 8
FALSE_ALARM = 1e-4
"""The chance that a snapshot of noise alone is taken for a path."""
NEAR_BINS = 8
WRAP_SHARE = 1 / 8


@dataclass(frozen=True)
class Detected:
    """The bins that count as paths, a row a snapshot, padded with paths of no power."""

    delay_s: Floats
    power_w: Floats
    noise_w: Floats
    """Of one bin. NaN if it could not be estimated."""
    wrapped: Bools
    """Whether the response ran over the start of the window and into its end."""


def detect(
    profiles: Profiles, margin_db: float, range_db: float, noise_w: float | None = None
) -> Detected:
    """Keeps what is `margin_db` over the noise and within `range_db` of the peak.

    Among many bins, noise itself passes the margin now and then, and one such bin far out can
    double a delay spread. So a bin that noise could explain counts only near those it could not.
    """
    power_w, bins = profiles.power_w, np.arange(profiles.power_w.shape[1])
    stride = max(1, round(profiles.resolution_s / profiles.bin_s))
    if noise_w is None:
        noise, samples = noise_floor_w(power_w[:, ::stride], profiles.freedom)
    else:
        noise, samples = np.full(len(power_w), noise_w), np.full(len(power_w), 1e9)
    floor_w, peak_w = np.nan_to_num(noise)[:, None], power_w.max(axis=1, keepdims=True)
    kept = (power_w > floor_w * 10 ** (margin_db / 10)) & (
        power_w >= peak_w * 10 ** (-range_db / 10)
    )
    # The constant false alarm rate threshold for a noise level that is itself an estimate.
    sure_factor = 2 / profiles.freedom * samples * ((FALSE_ALARM / len(bins)) ** (-1 / samples) - 1)
    sure = kept & (power_w > floor_w * sure_factor[:, None])

    wrapped = kept[:, 0] & kept[:, -1] & kept[:, -2] & ~kept.all(axis=1)
    place = bins - len(bins) * (wrapped[:, None] & (bins >= (1 - WRAP_SHARE) * len(bins)))
    first = place.min(axis=1, where=sure, initial=len(bins), keepdims=True)
    last = place.max(axis=1, where=sure, initial=-len(bins), keepdims=True)
    reach = np.maximum(last - first, NEAR_BINS * stride)
    kept &= (place >= first - reach) & (place <= last + reach) & sure.any(axis=1, keepdims=True)

    order = np.argsort(~kept, axis=1, kind="stable")[:, : max(1, kept.sum(axis=1).max())]
    place, power_w = (np.take_along_axis(one, order, axis=1) for one in (place, power_w * kept))
    return Detected(profiles.start_s + place * profiles.bin_s, power_w, noise, wrapped)


def noise_floor_w(power_w: Floats, freedom: int = 2) -> tuple[Floats, Floats]:
    """Each snapshot's mean noise power in a bin, and how many bins that estimate is worth.

    It comes from the quietest stretches, wherever they lie. Noise power is chi-squared, so its
    median gives its mean, and a median is blind to the odd path.
    """
    # Zeros that pad the end of every snapshot were never measured.
    count = len(np.trim_zeros(power_w.max(axis=0), "b"))
    if count < LEAST_BINS:
        return np.full(len(power_w), np.nan), np.ones(len(power_w))
    size = max(LEAST_BLOCK_BINS, count // BLOCKS)
    blocks = power_w[:, count % size : count].reshape(len(power_w), -1, size)
    levels = np.median(blocks, axis=2)
    median = chdtri(freedom, 0.5) / freedom
    scatter = 1 / median / np.sqrt(size)  # about that of the logarithm of a block's median
    quiet = levels <= levels.min(axis=1, keepdims=True) * np.exp(5 * scatter)
    ranked = np.sort(np.where(quiet[..., None], blocks, np.inf).reshape(len(blocks), -1))
    used = quiet.sum(axis=1) * size
    return ranked[np.arange(len(ranked)), used // 2] / median, used * median**2
