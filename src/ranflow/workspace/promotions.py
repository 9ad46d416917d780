"""Retraining and going back. Each is a change of `params.yaml` and `dvc.lock`, committed to git."""

import subprocess
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ranflow.errors import InputError
from ranflow.pipeline.files import read_json, write_bytes, write_json
from ranflow.pipeline.raw import RAW_TRACKER
from ranflow.workspace.challenges import Contest, challenge, moved_window
from ranflow.workspace.commands import Log
from ranflow.workspace.graph import one_run_at_a_time, reproduce
from ranflow.workspace.params import PARAMS, load_params, write_param
from ranflow.workspace.tracks import TRACKS, with_challengers

PROMOTIONS = Path("promotions.json")


def retrain(root: Path, track: str, log: Log) -> str:
    """Promotes each challenger that beats its champion. Returns the outcome in words."""
    _check(root, track)
    with one_run_at_a_time(root):
        reproduce(root, log)
        contests = challenge(root, track, log)
        said = "\n".join(_outcome(track, one) for one in contests)
        if winners := [one for one in contests if one.comparison.challenger_wins]:
            window = moved_window(root, track, {one.link: one.trained_on for one in winners})
            before = getattr(load_params(root / PARAMS), track).training_window
            promotion = {
                "track": track,
                "window": window,
                "window_before": before.model_dump(mode="json", include=set(window)),
                "contests": [asdict(one) for one in winners],
            }
            title = f"Promote {_models(track, [one.challenger for one in winners])}"
            _change(root, track, window, [*_history(root), promotion], f"{title}\n\n{said}", log)
        return said or "No challenger could be trained on the latest periods."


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
        models = _models(track, [one["champion"] for one in last["contests"]])
        _change(root, track, last["window_before"], history, f"Go back to {models}", log)
        return f"Went back to the training window of {models}."


def _outcome(track: str, contest: Contest) -> str:
    scores, name = contest.comparison, f"{track} {contest.link}".strip()
    said = (
        f"error {scores.challenger_error:.4g} against the champion's "
        f"{scores.champion_error:.4g}, with a standard error of {scores.standard_error:.2g}"
    )
    if scores.challenger_wins:
        return f"Promoted {name} model {contest.challenger}, which had {said}."
    return f"Kept {name} model {contest.champion}. The challenger had {said}."


def _models(track: str, ids: list[str]) -> str:
    return f"{track} model {ids[0]}" if len(ids) == 1 else f"{len(ids)} {track} models"


def _check(root: Path, track: str) -> None:
    load_params(root / PARAMS)
    if track not in (known := with_challengers()):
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
        reproduce(root, log)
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
