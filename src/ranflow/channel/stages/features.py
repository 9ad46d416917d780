"""Chooses each link's series, puts them on even steps, and sets their training windows apart.

While a window's values stay, its file's bytes stay, and DVC skips the search and training.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from ranflow.channel import paths
from ranflow.channel.names import SPREADS
from ranflow.channel.params import ChannelParams
from ranflow.channel.steps import steps_of, why_unfit
from ranflow.errors import InputError
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes, read_json, write_bytes, write_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: ChannelParams) -> None:
    validated = read_json(paths.VALIDATED_INDEX)
    known = {name for about in validated["links"].values() for name in about["statistics"]}
    if params.series != "auto" and (unknown := set(params.series) - known):
        fix = f"The files give {', '.join(sorted(known))}."
        raise InputError("params.yaml, channel.series", f"no link has '{min(unknown)}'", fix)

    links, windows = {}, {}
    settings = (params.series, params.training_window, params.lags)
    for link, about in validated["links"].items():
        entry = stage.cache.entry((about, settings), partial(_window, link, about, params))
        links[link] = about | entry.json("summary")
        if series := links[link]["series"]:
            write_bytes(paths.of_link(paths.TRAINING, link), entry.read("training"))
            windows[link] = {"series": series, "digest": digest(entry.read("training"))}
        for name, why in links[link]["unfit"].items():
            stage.say(f"no forecast of {name} for {link}: {why}")
    write_json(paths.FEATURES_INDEX, {"simulated": validated["simulated"], "links": links})
    write_json(paths.TRAINING_INDEX, {"simulated": validated["simulated"], "links": windows})
    stage.say(f"{sum(len(one['series']) for one in windows.values())} series to forecast")


def _window(link: str, about: Mapping[str, Any], params: ChannelParams) -> Members:
    table = read_frame(paths.of_link(paths.LINK_STATISTICS, link))
    wanted = params.series
    if wanted == "auto":
        wanted = about["statistics"] if about["kind"] == "series" else SPREADS
    rows = params.training_window.of(len(table))
    steps = steps_of(table[about["clocks"]], rows, about["file"])
    training = {
        name: steps.of(table[name])[: steps.cut] for name in about["statistics"] if name in wanted
    }
    waiting = f"it has {len(table):,} of the {rows:,} training snapshots" * (len(table) < rows)
    whys = {name: waiting or why_unfit(one, params.lags) for name, one in training.items()}
    series = [name for name, why in whys.items() if not why]
    summary = {
        "series": series,
        "unfit": {name: why for name, why in whys.items() if why},
        "training_rows": rows,
        "notes": about["notes"] + steps.notes,
    }
    return {
        "training": parquet_bytes(pd.DataFrame(training)[series]),
        "summary": json_bytes(summary),
    }
