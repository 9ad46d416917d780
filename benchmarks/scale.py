"""`dvc repro` on a national network, and beside the same pipeline without ranflow."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._nation import Nation
from benchmarks._shapes import ODD_SHAPES
from benchmarks.harness import ROOT, Cost, Result, beside, cost_of
from tests.workspaces import Workspace

NATIONAL_CELLS, LIMIT_GB = 100_000, 8
# Twice as many take the peer past `LIMIT_GB`.
PEER_CELLS = 1000


@contextmanager
def workspace_of(nation: Nation, *tracks: str) -> Iterator[Workspace]:
    with TemporaryDirectory() as folder:
        workspace = Workspace.create(Path(folder)).keep_only(*tracks)
        nation.write_network(workspace / "data/raw")
        yield workspace


@contextmanager
def peer_of(nation: Nation) -> Iterator[Workspace]:
    with workspace_of(nation) as workspace:
        for file in (ROOT / "benchmarks/_peer").glob("*.*"):
            shutil.copy(file, workspace.root)
        yield workspace


def repro(workspace: Workspace, *stages: str) -> Cost:
    return cost_of("dvc", "repro", *stages, cwd=workspace.root)


def bench_national_week() -> Iterator[Result]:
    """One whole week, after a training window of light ones. It needs 20 GB of disk."""
    drops = {}
    for cells in (NATIONAL_CELLS, NATIONAL_CELLS // 10):
        with workspace_of(nation := Nation.of(cells), "poi", "rsrp") as workspace:
            for week in range(12):
                nation.write_week(workspace / "data/raw", week, light=True)
            first = repro(workspace)
            nation.write_week(workspace / "data/raw", 12)
            drop = drops[cells] = repro(workspace)
            graded = (workspace / "reports/poi/grades.csv").read_text().count("\n2026-W14,")
            assert graded == len(nation.places_m)
        details = {"drop": drop.summary(), "first run": first.summary()}
        ratio = LIMIT_GB / max(drop.gb, first.gb)
        yield Result(f"A week of {cells:,} cells, memory", f"{LIMIT_GB} GB", ratio, 1, details)
    large, small = (one.seconds for one in drops.values())
    yield Result("Ten times the week", "12 times the time", 12 * small / large, 1)


def bench_peer_pipeline() -> Iterator[Result]:
    """51 weeks from nothing, then the 52nd."""
    with workspace_of(nation := Nation.of(PEER_CELLS), "poi") as ours, peer_of(nation) as theirs:
        for name, weeks, target in [("51 weeks", range(51), 5), ("the 52nd week", [51], 20)]:
            for week in weeks:
                nation.write_week(ours / "data/raw", week)
            yield race(f"dvc repro, {name}", ours, theirs, target)


def bench_odd_shapes() -> Iterator[Result]:
    """From raw files to grades, on inputs that nothing was tuned on."""
    for name, (cells, write) in ODD_SHAPES.items():
        with workspace_of(nation := Nation.of(cells), "poi") as ours, peer_of(nation) as theirs:
            nation.write_week(ours / "data/raw", 0)
            write(nation, ours / "data/raw")
            yield race(f"Grades from {name}", ours, theirs, 2, "poi-features", "features")


def race(name: str, ours: Workspace, theirs: Workspace, target: float, *stages: str) -> Result:
    """On our raw files. `stages` are where each is to stop."""
    for file in [*(ours / "data/raw/kpi").iterdir(), *(ours / "data/raw/mdt").iterdir()]:
        if not (twin := theirs / file.relative_to(ours.root)).exists():
            twin.hardlink_to(file)
    mine, peer = repro(ours, *stages[:1]), repro(theirs, *stages[1:])
    return beside(name, mine, "the stack without ranflow", peer, target)
