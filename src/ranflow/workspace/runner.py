"""Runs one stage of `dvc.yaml` in the current folder."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from ranflow.errors import InputError, NoDataError
from ranflow.pipeline.cache import CACHE, PartitionCache
from ranflow.pipeline.files import keep_folder, write_bytes, write_json
from ranflow.pipeline.stage import Stage
from ranflow.workspace.code import stage_digests
from ranflow.workspace.params import PIPELINE, load_params, read_yaml
from ranflow.workspace.tracks import TRACKS, module_of, stage_names


def run_stage(name: str) -> None:
    try:
        params = load_params()
    except InputError:
        import_module(module_of("privacy")).hold_unchecked()
        raise
    module, stages = module_of(name), read_yaml(PIPELINE)["stages"]
    if name not in stages or name not in stage_names():
        raise InputError(name, "there is no such stage", f"Choose from {', '.join(stages)}.")
    stage = Stage(name, params, PartitionCache(CACHE / name, stage_digests()[name]))
    track = name.rpartition("-")[0]
    if not track:
        import_module(module).run(stage)
    else:
        try:
            if not TRACKS[track].has_data():
                raise NoDataError("no data")
            import_module(module).run(stage, getattr(params, track))
        except NoDataError as lack:
            _write_empty_outputs(stages[name], str(lack))
            stage.say(str(lack))
    stage.cache.prune(versioned=stage.cache.folder in outputs_of(stages[name], "outs"))


def outputs_of(definition: Mapping[str, Any], *kinds: str) -> list[Path]:
    """The paths under these keys of a stage in `dvc.yaml`, with or without options."""
    listed = [one for kind in kinds for one in definition.get(kind, [])]
    return [Path(one if isinstance(one, str) else next(iter(one))) for one in listed]


def _write_empty_outputs(definition: Mapping[str, Any], status: str) -> None:
    for path in outputs_of(definition, "outs", "metrics", "plots"):
        if path.suffix == ".json":
            write_json(path, {"status": status})
        elif path.suffix:
            write_bytes(path, b"\n")  # DVC warns of an empty file
        else:
            keep_folder(path)
