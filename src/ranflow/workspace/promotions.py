"""Retraining and going back. Each is a change of `params.yaml` and `dvc.lock`, committed to git."""

import subprocess
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ranflow.errors import InputError
from ranflow.pipeline.files import read_json, write_bytes, write_json
from ranflow.pipeline.raw import RAW_TRACKER
from ranflow.workspace.challenges import challenge
from ranflow.workspace.graph import one_run_at_a_time, reproduce
from ranflow.workspace.params import PARAMS, load_params, write_param
from ranflow.workspace.tracks import TRACKS

PROMOTIONS = Path("promotions.json")
Log = Callable[[str], None]


def retrain(root: Path, track: str, log: Log) -> str:
    """Promotes a challenger if it beats the champion. Returns the outcome in words."""
    _check(root, track)
    with one_run_at_a_time(root):
        reproduce(root, None, log)
        result = challenge(root, track, log)
        scores = result.comparison
        said = (
            f"error {scores.challenger_error:.4g} against the champion's "
            f"{scores.champion_error:.4g}, with a standard error of {scores.standard_error:.2g}"
        )
        if not scores.challenger_wins:
            return f"Kept {track} model {result.champion}. The challenger had {said}."
        before = getattr(load_params(root / PARAMS), track).training_window.model_dump(mode="json")
        history = [*_history(root), asdict(result) | {"window_before": before}]
        title = f"Promote {track} model {result.challenger}"
        _change(root, track, result.window, history, f"{title}\n\nIt had {said}.", log)
        return f"Promoted {track} model {result.challenger}, which had {said}."


def roll_back(root: Path, track: str, log: Log) -> str:
    """Undoes the track's last promotion."""
    _check(root, track)
    with one_run_at_a_time(root):
        history = _history(root)
        if not (ours := [one for one in history if one["track"] == track]):
            raise InputError(
                PROMOTIONS, f"it records no promotion of {track}", "There is nothing to undo."
            )
        history.remove(last := ours[-1])
        _change(
            root,
            track,
            last["window_before"],
            history,
            f"Go back to {track} model {last['champion']}",
            log,
        )
        return f"Went back to the training window of {track} model {last['champion']}."


def _check(root: Path, track: str) -> None:
    load_params(root / PARAMS)
    known = [name for name, one in TRACKS.items() if one.retrains]
    if track not in known:
        raise InputError(
            track, "no track of this name has challengers", f"Choose from {', '.join(known)}."
        )
    if not TRACKS[track].has_data(root):
        raise InputError(track, "the track has no data", "Add its files to data/raw.")


def _history(root: Path) -> list[dict[str, Any]]:
    return read_json(root / PROMOTIONS)["promotions"] if (root / PROMOTIONS).exists() else []


def _change(
    root: Path, track: str, window: dict[str, Any], history: list[Any], message: str, log: Log
) -> None:
    """If the run fails the params go back, and the next run restores the model from DVC's cache."""
    kept = {path: path.read_bytes() for path in (root / PARAMS, root / PROMOTIONS) if path.exists()}
    write_json(root / PROMOTIONS, {"format": 1, "promotions": history})
    write_param(root / PARAMS, track, "training_window", window)
    try:
        reproduce(root, None, log)
    except BaseException:
        (root / PROMOTIONS).unlink()
        for path, data in kept.items():
            write_bytes(path, data)
        raise
    paths = [PARAMS, PROMOTIONS, RAW_TRACKER, "dvc.lock", ".ranflow/code.json", "reports"]
    for command in (["add"], ["commit", "--quiet", "--message", message]):
        git = subprocess.run(
            ["git", *command, "--", *map(str, paths)], cwd=root, capture_output=True, text=True
        )
        if git.returncode:
            log(f"the change is made, but git did not commit it: {git.stderr.strip()}")
            return
