"""A workspace to test in. DVC decides for real what to run, but the stages run in this process."""

import os
import re
import shlex
import shutil
import subprocess
import sys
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
from ranflow.workspace.tracks import TRACKS

ROOT = Path(__file__).parents[1]
GIT_IDENTITY = {
    f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}
SMALL_CITY = {
    **{f"{track}.training_window.periods": 5 for track in ("poi", "rsrp", "coverage")},
    "poi.grading.window.periods": 5,
    "poi.network.hidden": 4,
    "rsrp.compare.models": ["mean", "cost231_calibrated", "forest", "ga_elman"],
    "rsrp.compare.splits": ["block", "site"],
    "rsrp.compare.max_rows": 1500,
    "rsrp.search.generations": 3,
    "channel.search.generations": 5,
    "coverage.propagation.reach_m": 600,
    "coverage.surrogate.tiles": 200,
    "coverage.surrogate.epochs": 1,
    "coverage.plan.rounds": 1,
}
"""Takes every track through a city of scale 0.25 and six weeks in a minute or two."""


def params_in_manual(page, heading):
    """The first YAML example under a heading, in the form that `Workspace.set` takes."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8").split(f"## {heading}")[1]
    sections = YAML(typ="safe").load(re.search(r"```yaml(.*?)```", text, re.DOTALL)[1])
    return {f"{name}.{key}": one for name, keys in sections.items() for key, one in keys.items()}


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

    def keep_only(self, *tracks):
        """DVC spends time on every stage, even on those of a track with no data."""
        others = "|".join(TRACKS.keys() - set(tracks))
        yaml = YAML(typ="safe")
        yaml.sort_base_mapping_type_on_output = False
        stages = yaml.load(self / "dvc.yaml")["stages"]
        stages = {name: one for name, one in stages.items() if not re.match(others, name)}
        deps = stages["report"]["deps"]
        stages["report"]["deps"] = [path for path in deps if not re.search(f"/({others})", path)]
        yaml.dump({"stages": stages}, self / "dvc.yaml")
        return self

    def twin(self, root):
        """A workspace that has never run, with the same graph, params and raw files."""
        twin = Workspace.create(root)
        shutil.copytree(self / "data/raw", twin / "data/raw", dirs_exist_ok=True)
        for name in ("dvc.yaml", "params.yaml"):
            shutil.copy(self / name, twin / name)
        return twin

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

    def start(self, *command, **variables):
        """A command of the installed environment, as a user would start it."""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        home = {"PATH": path, "PREFECT_HOME": str(self.root.parent / "prefect")}
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=os.environ | GIT_IDENTITY | home | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *command, **variables):
        """Returns its output."""
        with self.start(*command, **variables) as process:
            printed = process.communicate()[0]
        assert process.returncode == 0, printed
        return printed

    def json(self, relative):
        return read_json(self / relative)

    def outputs(self):
        """DVC's hash of every output."""
        stages = YAML(typ="safe").load(self / "dvc.lock")["stages"]
        return {out["path"]: out["md5"] for stage in stages.values() for out in stage["outs"]}
