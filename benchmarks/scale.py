"""`dvc repro` on a national network, and beside the same pipeline without ranflow."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._nation import Nation
from benchmarks.harness import ROOT, Cost, Result, cost_of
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


def repro(workspace: Workspace) -> Cost:
    return cost_of("dvc", "repro", cwd=workspace.root)


def bench_national_week() -> Iterator[Result]:
    """One whole week, after a training window of light ones. It needs 20 GB of disk."""
    drops = {}
    for cells in (NATIONAL_CELLS // 10, NATIONAL_CELLS):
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
    small, large = (one.seconds for one in drops.values())
    yield Result("Ten times the week", "12 times the time", 12 * small / large, 1)


def bench_peer_pipeline() -> Iterator[Result]:
    """51 weeks from nothing, then the 52nd."""
    nation = Nation.of(PEER_CELLS)
    with workspace_of(nation, "poi") as ours, workspace_of(nation) as theirs:
        for file in (ROOT / "benchmarks/_peer").glob("*.*"):
            shutil.copy(file, theirs.root)
        for name, weeks, target in [("51 weeks", range(51), 5), ("the 52nd week", [51], 20)]:
            for week in weeks:
                nation.write_week(ours / "data/raw", week)
                for file in (ours / "data/raw").glob(f"*/{week:03}.*"):
                    (theirs / file.relative_to(ours.root)).hardlink_to(file)
            mine, peer = repro(ours), repro(theirs)
            details = {"ranflow": mine.summary(), "peer": peer.summary()}
            ratio = peer.seconds / mine.seconds
            yield Result(f"dvc repro, {name}", "the stack without ranflow", ratio, target, details)
