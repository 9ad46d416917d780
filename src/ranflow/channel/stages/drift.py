"""A drift report for each stretch of a link after its training window: statistics and errors."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ranflow.channel import paths
from ranflow.channel.params import ChannelParams
from ranflow.channel.stretches import Stretches, backtests_of
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.drift import Watched
from ranflow.pipeline.drift_reports import History, Rows, write_histories
from ranflow.pipeline.files import json_bytes, read_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once

TRAINING, ERROR_IN = "training", "error in "


def run(stage: Stage, _: ChannelParams) -> None:
    index, predicted = read_json(paths.FEATURES_INDEX), read_json(paths.PREDICTED_INDEX)
    links = {link: one for link, one in index["links"].items() if Stretches.of(link, one).later}
    digests = {
        link: stage.cache.entry((link, about, predicted[link]), partial(_digests, link, about))
        for link, about in links.items()
    }
    stage.build(digests.values(), "divided link")
    histories = [_history(link, about, digests[link]) for link, about in links.items()]
    write_histories(stage, paths.DRIFT, histories, simulated=index["simulated"])


def _history(link: str, about: Mapping[str, Any], entry: Entry) -> History:
    table, digests = Once(partial(_table, link, about)), entry.json("json")

    def cut(rows: slice) -> pd.DataFrame:
        return table()[rows]

    parts = {
        name: Rows(digests[name], partial(cut, rows)) for name, rows in _parts(link, about).items()
    }
    errors = (Watched(ERROR_IN + name, "error") for name in about["series"])
    return History(parts.pop(TRAINING), parts, [*map(Watched, about["statistics"]), *errors])


def _digests(link: str, about: Mapping[str, Any]) -> Members:
    """Of each part, so that a file which grows is judged only where it is new."""
    values = _table(link, about).to_numpy(float)
    digests = {name: digest(values[rows].tobytes()) for name, rows in _parts(link, about).items()}
    return {"json": json_bytes(digests)}


def _parts(link: str, about: Mapping[str, Any]) -> dict[str, slice]:
    stretches = Stretches.of(link, about)
    first, *_, last = stretches.trained.values()
    return {TRAINING: slice(first.start, last.stop), **stretches.later}


def _table(link: str, about: Mapping[str, Any]) -> pd.DataFrame:
    """The link's statistics and errors in time order, with each row's stretch as its `period`."""
    errors = backtests_of(link)[1].add_prefix(ERROR_IN)
    statistics = read_frame(paths.of_link(paths.LINK_STATISTICS, link), about["statistics"])
    first = next(iter(Stretches.of(link, about).trained.values()))
    period = (np.arange(len(errors)) - first.start) // (first.stop - first.start)
    return errors.join(statistics).reset_index(drop=True).assign(period=period)
