"""Trains a challenger on a later window, apart from the champion, and compares the two.

A track's `retraining` module has `STEPS`, the stages that lead to its predictions, and
`record(root)`. One with a model for each link has `records(root)` and `moved_window(root, periods)`
instead, and each link has a contest of its own.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from shutil import copy, copytree, rmtree
from types import ModuleType
from typing import Any

from ranflow.errors import InputError
from ranflow.pipeline.cache import CACHE
from ranflow.pipeline.files import read_json
from ranflow.pipeline.findings import UNTRUSTWORTHY
from ranflow.pipeline.periods import event_in, first_day, last_day
from ranflow.pipeline.raw import RAW
from ranflow.pipeline.retraining import Comparison, Record, compare
from ranflow.workspace.commands import Log, run_logged
from ranflow.workspace.params import PARAMS, PIPELINE, Params, load_params, write_param

SCRATCH = CACHE.with_name("challenger")
WHOLE_TRACK = ""


@dataclass(frozen=True)
class Contest:
    link: str
    """Or `WHOLE_TRACK`."""
    champion: str
    challenger: str
    trained_on: list[str]
    tested_on: list[str]
    comparison: Comparison


class NoChallengeError(InputError):
    """There is nothing sound to train a challenger on yet."""


def challenge(root: Path, track: str, log: Log) -> list[Contest]:
    """The workspace must be up to date, and is left as it is. The caller holds its lock."""
    params = load_params(root / PARAMS)
    champions, splits, refusals = _records(root, track), {}, []
    for link, champion in champions.items():
        try:
            splits[link] = _split(root, track, link, champion, params)
        except NoChallengeError as refusal:
            refusals.append(refusal)
    if not splits:
        raise refusals[0] if refusals else _untested(track)
    for reason in refusals:
        log(f"no challenger: {reason}")
    for trained, tested in splits.values():
        log(f"training a challenger on {_span(trained)}, to test on {_span(tested)}")

    window = moved_window(root, track, {link: split[0] for link, split in splits.items()})
    with _apart(root, track) as scratch:
        write_param(scratch / PARAMS, track, "training_window", window)
        for step in _retraining(track).STEPS:
            run_logged([sys.executable, "-m", "ranflow", "stage", f"{track}-{step}"], scratch, log)
        challengers = _records(scratch, track)
    return [
        Contest(link, old.model, new.model, *splits[link], compare(old, new, splits[link][1]))
        for link, old in champions.items()
        if link in splits and (new := challengers.get(link))
    ]


def moved_window(root: Path, track: str, periods: Mapping[str, list[str]]) -> dict[str, Any]:
    """What changes in the track's `training_window`, for each link to train on these periods."""
    if WHOLE_TRACK not in periods:
        return _retraining(track).moved_window(root, periods)
    first, last = first_day(periods[WHOLE_TRACK][0]), last_day(periods[WHOLE_TRACK][-1])
    return {"start": str(first), "end": str(last), "periods": None}


def _retraining(track: str) -> ModuleType:
    return import_module(f"ranflow.{track}.retraining")


def _records(root: Path, track: str) -> dict[str, Record]:
    module = _retraining(track)
    return {WHOLE_TRACK: module.record(root)} if hasattr(module, "record") else module.records(root)


@contextmanager
def _apart(root: Path, track: str) -> Iterator[Path]:
    """A workspace with the same raw files and params, and links to the track's cache entries."""
    rmtree(scratch := root / SCRATCH, ignore_errors=True)  # as a killed run leaves it
    try:
        (scratch / RAW).parent.mkdir(parents=True)
        (scratch / RAW).symlink_to((root / RAW).resolve())
        for folder in [*(root / CACHE).glob(f"{track}-*"), *(root / CACHE).glob("file-digests")]:
            copytree(folder, scratch / CACHE / folder.name, copy_function=os.link)
        for name in (PARAMS, PIPELINE):
            copy(root / name, scratch)
        yield scratch
    finally:
        rmtree(scratch, ignore_errors=True)


def _split(
    root: Path, track: str, link: str, champion: Record, params: Params
) -> tuple[list[str], list[str]]:
    """As many periods as the champion had, and after them the latest, which neither has seen."""
    if not champion.trained:
        raise _untested(track)
    # A link's stretches have no dates.
    usable = [one for one in champion.usable if link or not event_in(one, params.calendar)]
    later = [period for period in usable if period > champion.trained[-1]]
    if len(later) <= (count := params.retrain.test_periods):
        raise NoChallengeError(
            link or track,
            f"a challenger needs {count + 1} complete periods after the model's training "
            f"window, and there are {len(later)}",
            "Try again when they have arrived.",
        )
    trained, tested = usable[:-count][-len(champion.trained) :], later[-count:]
    _refuse_broken_data(root, track, [*trained, *tested])
    return trained, tested


def _untested(track: str) -> NoChallengeError:
    return NoChallengeError(
        track, "no model has been tested on a later period yet", "Add more periods."
    )


def _refuse_broken_data(root: Path, track: str, periods: list[str]) -> None:
    for path in (root / "reports" / track / "drift" / f"{period}.json" for period in periods):
        for finding in read_json(path)["findings"] if path.exists() else []:
            if finding["kind"] in UNTRUSTWORTHY:
                raise NoChallengeError(
                    path.relative_to(root),
                    f"{finding['kind']}: {finding['message']}",
                    "Mend the data or put the period in the calendar. If the change is real, move "
                    f"{track}.training_window past it yourself.",
                )


def _span(periods: list[str]) -> str:
    return " to ".join(dict.fromkeys([periods[0], periods[-1]]))
