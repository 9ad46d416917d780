"""A workspace to test in. DVC decides for real what to run, but the stages run in this process."""

import shlex
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from dvc.exceptions import ReproductionError
from dvc.repo import Repo
from ruamel.yaml import YAML

from ranflow.pipeline.files import read_json
from ranflow.workspace.create import create_workspace
from ranflow.workspace.runner import run_stage


@dataclass
class Workspace:
    root: Path

    @classmethod
    def create(cls, root):
        create_workspace(root)
        return cls(root)

    def __truediv__(self, relative):
        return self.root / relative

    def set(self, values):
        """Changes params.yaml: `{"poi.period": "day"}`."""
        yaml = YAML(typ="safe")
        yaml.sort_base_mapping_type_on_output = False
        params = yaml.load(self / "params.yaml")
        for dotted, value in values.items():
            *parents, key = dotted.split(".")
            section = params
            for parent in parents:
                section = section[parent]
            section[key] = value
        yaml.dump(params, self / "params.yaml")

    def repro(self, *targets):
        """The stages that ran, but for `setup`. Raises what a stage raises."""
        ran = []

        def run(_shell, command, **_):
            ran.append(shlex.split(command)[-1])
            run_stage(ran[-1])

        with chdir(self.root), patch("dvc.stage.run._run", run), Repo(".") as repo:
            try:
                repo.reproduce(list(targets) or None)
            except ReproductionError as error:
                raise error.__cause__ from None
        return [name for name in ran if name != "setup"]

    def json(self, relative):
        return read_json(self / relative)

    def outputs(self):
        """DVC's hash of every output."""
        stages = YAML(typ="safe").load(self / "dvc.lock")["stages"]
        return {out["path"]: out["md5"] for stage in stages.values() for out in stage["outs"]}
