"""A file's stretches as one frame."""

import pandas as pd

from ranflow.readers.records import stream_counters, stream_samples


def read_counters(path, names, options):
    return pd.concat(stream_counters(path, names, options), ignore_index=True)


def read_samples(path, options):
    return pd.concat(stream_samples(path, options), ignore_index=True)
