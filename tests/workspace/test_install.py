"""The package in an empty environment. `RANFLOW_TEST_PYTHON` names another Python to try."""

import os
import subprocess
import sys

import pandas as pd
import pytest

from tests.workspaces import ROOT, SMALL_CITY, Workspace

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_outside_the_checkout(source, tmp_path):
    def run(*command, cwd=tmp_path):
        variables = {name: one for name, one in os.environ.items() if name != "PYTHONPATH"}
        variables |= {
            "PATH": os.pathsep.join([str(tmp_path / "venv/bin"), os.defpath]),
            "PREFECT_HOME": str(tmp_path / "prefect"),
        }
        done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(os.environ.get("RANFLOW_TEST_PYTHON", sys.executable), "-m", "venv", "venv")
    wanted = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("pip", "wheel", "--no-deps", ROOT)
        [wanted] = tmp_path.glob("*.whl")
    run("pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", wanted)
    [package] = tmp_path.glob("venv/lib/*/site-packages/ranflow")
    assert (package / "py.typed").exists()
    assert list(package.parent.glob("ranflow-*/licenses/LICENSE"))

    run("ranflow", "init", "city")
    city = Workspace(tmp_path / "city")
    for name in ("dvc.yaml", "params.yaml", "flows/weekly.py", ".dvc/config", ".gitignore"):
        assert (city / name).read_bytes() == (ROOT / name).read_bytes()
    city.set(SMALL_CITY)
    run("ranflow", "demo", "--scale", "0.25", "--weeks", "6", cwd=city.root)
    run("dvc", "repro", cwd=city.root)
    run("ranflow", "demo", "--next-week", cwd=city.root)
    run("python", "flows/weekly.py", cwd=city.root)

    assert "2026-W08" in (city / "reports/index.html").read_text(encoding="utf-8")
    assert pd.read_csv(city / "reports/poi/grades.csv")["p_low"].notna().any()
    for track in ("poi", "rsrp", "coverage"):
        assert (city / f"reports/{track}/drift/2026-W08.html").exists()
