"""After each fault, the next run ends as an undisturbed one does."""

import os
import random
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from unittest.mock import patch

import pytest

from ranflow.learn import genetic
from ranflow.pipeline import checkpoints
from ranflow.poi import checks
from ranflow.workspace.recovery import mend_dvc_files
from tests.poi.small import day, drop
from tests.workspaces import Workspace


def copy_of(workspace, folder):
    return Workspace(shutil.copytree(workspace.root, folder))


def raw_files(workspace):
    return {path.name: path.read_bytes() for path in (workspace / "data/raw/kpi").iterdir()}


@pytest.fixture
def pending(trained, tmp_path):
    """With a new day and a correction that retrains, and the outputs that they should give."""
    drop(trained, 8, day(8))
    drop(trained, 3, day(3, seed=1))
    undisturbed = copy_of(trained, tmp_path / "undisturbed")
    undisturbed.repro()
    return trained, undisturbed.outputs()


@pytest.mark.parametrize("kills", [1, pytest.param(50, marks=pytest.mark.slow)])
def test_killed_runs(pending, tmp_path, kills):
    """Each run gets further than the last, so that the kills fall all along the pipeline."""
    (start, expected), rng, killed = pending, random.Random(0), 0
    while killed < kills:
        workspace = copy_of(start, tmp_path / f"after {killed}")
        for _ in range(rng.randint(1, 12)):
            with workspace.start("dvc", "repro") as run:
                with suppress(subprocess.TimeoutExpired):
                    printed = run.communicate(timeout=rng.uniform(1, 7))[0]
                    assert run.returncode == 0, printed
                    break
                os.killpg(run.pid, signal.SIGKILL)
            mend_dvc_files(workspace.root)  # as every flow run does first
            if (killed := killed + 1) == kills:
                break
        workspace.repro()
        assert workspace.outputs() == expected
        assert raw_files(workspace) == raw_files(start)


def test_dvcs_own_files_left_empty(pending):
    workspace, expected = pending
    for name in (".dvc/tmp/rwlock", "data/raw.dvc", "dvc.lock"):
        (workspace / name).write_bytes(b"")
    mend_dvc_files(workspace.root)
    workspace.repro()
    assert workspace.outputs() == expected


def test_a_damaged_cache(pending):
    workspace, expected = pending
    for entry in (workspace / ".ranflow/cache").rglob("*.zip"):
        data = entry.read_bytes()
        entry.write_bytes(data[: len(data) // 2] + bytes(20) + data[len(data) // 2 + 20 :])
    workspace.repro()
    results = [path for path in expected if not path.startswith(".ranflow")]
    assert [workspace.outputs()[path] for path in results] == [expected[path] for path in results]


@pytest.mark.slow
def test_a_full_disk(pending, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        workspace = copy_of(pending[0], disk / "workspace")
        for spare in (30_000, 300_000):
            (disk / "filler").write_bytes(b"")
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - spare))
            with workspace.start("dvc", "repro") as run:
                assert "space" in run.communicate()[0]
        (disk / "filler").unlink()
        workspace.repro()
        assert workspace.outputs() == pending[1]
        assert raw_files(workspace) == raw_files(pending[0])
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.slow
def test_dvc_repro_beside_the_flow(pending):
    workspace, expected = pending
    with workspace.start("python", "flows/weekly.py") as flow:
        assert any("Running stage 'poi-validate'" in line for line in flow.stdout)
        with workspace.start("dvc", "repro") as by_hand:
            by_hand.communicate()
        printed = flow.communicate()[0]
    assert flow.returncode == 0, printed
    workspace.repro()
    assert workspace.outputs() == expected


def test_an_interrupted_search_resumes(pending, monkeypatch):
    workspace, expected = pending
    monkeypatch.setattr(checkpoints, "EVERY_S", 0)
    breed, bred = genetic._breed, []

    def failing_once(*arguments):
        bred.append(None)
        if len(bred) == 3:
            raise MemoryError
        return breed(*arguments)

    monkeypatch.setattr(genetic, "_breed", failing_once)
    with pytest.raises(MemoryError):
        workspace.repro()
    workspace.repro()
    assert len(bred) == 2 * 3 + 1  # two networks of three generations, and the failure
    assert workspace.outputs() == expected


@pytest.fixture
def s3(tmp_path):
    """The options of a remote on an S3 server on loopback."""
    if not shutil.which("rclone"):
        pytest.skip("rclone, which serves S3 here, is not on the PATH")
    (tmp_path / "s3/bucket").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = ["rclone", "serve", "s3", "--addr", f"127.0.0.1:{port}", "--auth-key", "key,hush-hush"]
    with subprocess.Popen([*serve, tmp_path / "s3"], stderr=subprocess.PIPE, text=True) as server:
        assert any("Starting s3 server" in line for line in server.stderr)
        time.sleep(0.5)
        yield {
            "endpointurl": f"http://127.0.0.1:{port}",
            "access_key_id": "key",
            "secret_access_key": "hush-hush",
            "region": "none",
        }
        server.terminate()


@pytest.mark.parametrize("kind", ["folder", pytest.param("s3", marks=pytest.mark.slow)])
def test_a_clone_has_nothing_to_run_and_stays_incremental(trained, tmp_path, request, kind):
    options = request.getfixturevalue("s3") if kind == "s3" else {}
    url = "s3://bucket/ranflow" if options else tmp_path / "remote"
    secrets = "['remote \"store\"']\n" + "".join(f"{key} = {one}\n" for key, one in options.items())
    trained.run("dvc", "remote", "add", "--default", "store", url)
    (trained / ".dvc/config.local").write_text(secrets)
    printed = trained.run("dvc", "push")
    trained.run("git", "add", "--all")
    trained.run("git", "commit", "--message", "A run")
    trained.run("git", "clone", ".", tmp_path / "clone")
    assert "hush-hush" not in printed + trained.run("git", "log", "--patch")

    clone = Workspace(tmp_path / "clone")
    (clone / ".dvc/config.local").write_text(secrets)
    clone.run("dvc", "pull")
    assert clone.repro() == []
    drop(clone, 8, day(8))
    with patch.object(checks, "stream_counters", wraps=checks.stream_counters) as reader:
        assert "poi-train" not in clone.repro()
    assert [call.args[0].name for call in reader.call_args_list] == ["8.csv"]
