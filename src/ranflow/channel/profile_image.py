"""A sounding's power by snapshot and delay, small enough to draw."""

import numpy as np

from ranflow.arrays import Arrays
from ranflow.channel.statistics import profiles_of
from ranflow.radio.spreads import decibels
from ranflow.readers.sounding_types import PathLists, Responses, Sounding

MOST_SNAPSHOTS, MOST_DELAYS = 200, 150


def profile_image(sounding: Sounding) -> Arrays:
    """`snapshot`, `delay_ns` and `power_db` by both, noise and all. Empty for ready-made series."""
    rows = slice(None, None, -(-len(sounding.snapshots) // MOST_SNAPSHOTS))
    if isinstance(sounding, Responses):
        profiles = profiles_of(sounding, rows)
        starts = np.arange(0, bins := profiles.power_w.shape[1], -(-bins // MOST_DELAYS))
        power_w = np.maximum.reduceat(profiles.power_w, starts, axis=1)
        delay_s = profiles.start_s + starts * profiles.bin_s
    elif isinstance(sounding, PathLists):
        delays, powers = sounding.delay_s[rows], sounding.power_w[rows]
        there = (powers > 0) & np.isfinite(delays)
        edges_ns = np.histogram_bin_edges(delays[there] * 1e9, MOST_DELAYS)
        power_w, _, _ = np.histogram2d(
            there.nonzero()[0],
            delays[there] * 1e9,
            [np.arange(len(there) + 1), edges_ns],
            weights=powers[there],
        )
        delay_s = (edges_ns[:-1] + edges_ns[1:]) / 2e9
    else:
        return {}
    snapshot = sounding.snapshots["snapshot"].to_numpy()[rows]
    return {"snapshot": snapshot, "delay_ns": delay_s * 1e9, "power_db": decibels(power_w).round(1)}
