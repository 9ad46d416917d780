"""Chooses each link's series, puts them on even steps, and sets their training windows apart.

While a window's values stay, its file's bytes stay, and DVC skips the search and training.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from ranflow.channel import paths
from ranflow.channel.names import SPREADS
from ranflow.channel.params import FULL_WINDOW, ChannelParams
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

    entries = {}
    for link, about in validated["links"].items():
        rows = params.training_window.of_link(link, about["snapshots"])
        inputs = (about, params.series, rows, params.lags)
        entries[link] = stage.cache.entry(inputs, partial(_window, link, about, rows, params))
    stage.build(entries.values(), "set apart the training window of link")

    links, windows = {}, {}
    for link, entry in entries.items():
        links[link] = validated["links"][link] | entry.json("summary")
        if series := links[link]["series"]:
            write_bytes(paths.of_link(paths.TRAINING, link), entry.read("training"))
            windows[link] = {
                "series": series,
                "rows": links[link]["training_rows"],
                "digest": digest(entry.read("training")),
            }
        for name, why in links[link]["unfit"].items():
            stage.say(f"no forecast of {name} for {link}: {why}")
    write_json(paths.FEATURES_INDEX, {"simulated": validated["simulated"], "links": links})
    write_json(paths.TRAINING_INDEX, {"simulated": validated["simulated"], "links": windows})
    stage.say(f"{sum(len(one['series']) for one in windows.values())} series to forecast")
    short = [link for link, one in windows.items() if len(range(*one["rows"])) < FULL_WINDOW]
    if short and not params.training_window.snapshots:
        stage.say(
            f"links that retrain if their files grow, until {FULL_WINDOW:,} snapshots train: "
            f"{len(short):,}, such as {short[0]}"
        )


def _window(
    link: str, about: Mapping[str, Any], rows: tuple[int, int], params: ChannelParams
) -> Members:
    table = read_frame(paths.of_link(paths.LINK_STATISTICS, link))
    wanted = params.series
    if wanted == "auto":
        wanted = about["statistics"] if about["kind"] == "series" else SPREADS
    start, end = rows
    steps = steps_of(table[about["clocks"]], end, about["file"])
    window = slice(steps.after(start), steps.cut)
    training = {
        name: steps.of(table[name])[window] for name in about["statistics"] if name in wanted
    }
    waiting = f"it has {len(table):,} snapshots, and trains on up to {end:,}" * (len(table) < end)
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
