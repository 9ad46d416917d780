"""Trains a challenger on a later window, apart from the champion, and compares the two."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from shutil import copy, copytree
from tempfile import TemporaryDirectory

from ranflow.errors import InputError
from ranflow.pipeline.cache import CACHE
from ranflow.pipeline.files import read_json
from ranflow.pipeline.findings import UNTRUSTWORTHY
from ranflow.pipeline.periods import event_in, first_day, last_day, spans
from ranflow.pipeline.raw import RAW
from ranflow.pipeline.retraining import Comparison, Record, compare
from ranflow.workspace.graph import run_logged
from ranflow.workspace.params import PARAMS, PIPELINE, load_params, write_param


@dataclass(frozen=True)
class Challenge:
    track: str
    champion: str
    challenger: str
    window: dict[str, str | None]
    """The challenger's, as `params.yaml` takes it."""
    tested_on: list[str]
    comparison: Comparison


class NoChallengeError(InputError):
    """There is nothing sound to train a challenger on yet."""


def challenge(root: Path, track: str, log: Callable[[str], None]) -> Challenge:
    """The workspace must be up to date. Nothing in it changes."""
    retraining = import_module(f"ranflow.{track}.retraining")
    champion: Record = retraining.record(root)
    params = load_params(root / PARAMS)
    usable = [period for period in champion.usable if not event_in(period, params.calendar)]
    window, tested_on = _split(track, champion.trained, usable, params.retrain.test_periods)
    _refuse_broken_data(root, track, [*window, *tested_on])
    dates = {"start": str(first_day(window[0])), "end": str(last_day(window[-1])), "periods": None}
    log(f"training a challenger on {spans(window)}, to test on {spans(tested_on)}")

    with TemporaryDirectory(dir=root / CACHE.parent, prefix="challenger-") as folder:
        scratch = Path(folder)
        (scratch / RAW).parent.mkdir()
        (scratch / RAW).symlink_to((root / RAW).resolve())
        for step in retraining.STEPS[:2]:  # what the window does not change, mostly
            copytree(
                root / CACHE / f"{track}-{step}",
                scratch / CACHE / f"{track}-{step}",
                copy_function=os.link,
            )
        for name in (PARAMS, PIPELINE):
            copy(root / name, scratch)
        write_param(scratch / PARAMS, track, "training_window", dates)
        for step in retraining.STEPS:
            run_logged([sys.executable, "-m", "ranflow", "stage", f"{track}-{step}"], scratch, log)
        challenger: Record = retraining.record(scratch)
    comparison = compare(champion, challenger, tested_on)
    return Challenge(track, champion.model, challenger.model, dates, tested_on, comparison)


def _split(
    track: str, trained: list[str], usable: list[str], test_periods: int
) -> tuple[list[str], list[str]]:
    """As many periods as the champion had, and after them the latest, which neither has seen."""
    if not trained:
        raise NoChallengeError(
            track, "no model has been tested on a later period yet", "Add more periods."
        )
    later = [period for period in usable if period > trained[-1]]
    if len(later) <= test_periods:
        raise NoChallengeError(
            track,
            f"a challenger needs {test_periods + 1} complete periods after the model's training "
            f"window, and there are {len(later)}",
            "Try again when they have arrived.",
        )
    return usable[:-test_periods][-len(trained) :], later[-test_periods:]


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
