"""Small soundings with known answers."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from ranflow.channel.statistics import statistics_of
from ranflow.readers.options import InputOptions
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.soundings import read_sounding


def table_of(path, rule=None, **layout):
    return statistics_of(read_sounding(path, Layout(**layout), InputOptions()), rule).table()


def noise(shape, level_db, seed=0):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, *shape))
    return (real + 1j * imaginary) * 10 ** (level_db / 20) / np.sqrt(2)


def two_taps(snapshots=5, bins=64):
    """Equal taps 20 bins apart, so a spread of 10 bins."""
    cir = noise((snapshots, bins), -70)
    cir[:, [4, 24]] += [1, 1j]
    return cir


def wandering(count, seed=0):
    """An AR(2) about 100, whose least possible one-step RMSE is 1."""
    return 100 + lfilter([1], [1, -1.6, 0.7], np.random.default_rng(seed).normal(size=count))


def two_paths(spread_ns):
    """A list of paths whose snapshots have these delay spreads."""
    count = len(spread_ns)
    delay_ns = np.column_stack([np.zeros(count), 2 * spread_ns]).ravel()
    return pd.DataFrame(
        {"snapshot": np.arange(count).repeat(2), "delay_ns": delay_ns, "power_db": -80}
    )
