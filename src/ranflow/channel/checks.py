"""Reads one raw file, works out its statistics, and finds its impossible snapshots."""

from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.channel.names import NEVER_NEGATIVE
from ranflow.channel.params import ChannelParams
from ranflow.channel.profile_image import profile_image
from ranflow.channel.statistics import statistics_of
from ranflow.errors import InputError
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.frames import csv_bytes, parquet_bytes
from ranflow.pipeline.rules import LARGEST, between, users_rules
from ranflow.pipeline.store import pack
from ranflow.pipeline.validation import Ruled, checked
from ranflow.readers.options import InputOptions
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.sounding_types import KINDS
from ranflow.readers.soundings import read_sounding


def check_sounding(
    path: Path, layout: Layout, params: ChannelParams, options: InputOptions
) -> Members:
    sounding = read_sounding(path, layout, options)
    statistics = statistics_of(sounding, params.noise)
    values, table = statistics.values, statistics.table()
    rules = [
        between(name, 0, LARGEST, f"{name} is negative")
        if NEVER_NEGATIVE.fullmatch(name)
        else between(name, -LARGEST, LARGEST, f"{name} is impossibly large")
        for name in values
    ]
    rules += users_rules(params.validation.expectations, table)
    outcome = next(checked([Ruled(str(path), table, rules)]))
    failed = outcome.reasons
    if len(failed) > (limit := params.validation.max_set_aside_share) * len(table):
        raise InputError(
            f"{path}, snapshot {table['snapshot'][failed.index[0]]:.0f}",
            f"{failed.iloc[0]}. In all, {len(failed):,} of its {len(table):,} snapshots are "
            f"impossible, over the {limit * 100:g}% allowed",
            "Mend or remove the file, or raise channel.validation.max_set_aside_share.",
        )
    table.loc[failed.index, values.columns] = None
    summary = {
        "kind": KINDS[type(sounding)],
        "simulated": sounding.simulated,
        "snapshots": len(table),
        "clocks": list(statistics.snapshots),
        "statistics": list(values),
        "without_values": int(table[values.columns].isna().all(axis=1).sum()),
        "notes": statistics.notes,
    }
    set_aside = pd.DataFrame({"snapshot": table["snapshot"][failed.index], "reason": failed})
    return {
        "statistics": parquet_bytes(table[[*statistics.snapshots, *values]]),
        "csv": csv_bytes(table, digits=12),
        "profile": pack({"profile": profile_image(sounding)}),
        "set_aside": parquet_bytes(set_aside),
        "results": json_bytes(outcome.results([""], np.zeros(len(table), int))),
        "summary": json_bytes(summary),
    }
