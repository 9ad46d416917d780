import os
import signal
import threading

import pytest
from distributed import Client

from tests.workspaces import SMALL_CITY


def kill_a_worker_at_work(address, killed, finished):
    with Client(address, set_as_default=False) as client:
        processes = client.run(os.getpid)
        while not killed and not finished.wait(0.5):
            for worker in [worker for worker, jobs in client.processing().items() if jobs][:1]:
                os.kill(processes[worker], signal.SIGKILL)
                killed.append(worker)


@pytest.mark.slow
def test_every_track_gives_the_same_bytes_with_helpers_and_on_a_cluster(
    workspace, cluster, tmp_path, request
):
    """The cluster loses a worker on the way."""
    workspace.set(SMALL_CITY)
    workspace.run("ranflow", "demo", "--scale", "0.25", "--weeks", "6")
    spread = workspace.twin(tmp_path / "spread")
    spread.set({"cluster": cluster})
    killed, finished = [], threading.Event()
    killer = threading.Thread(target=kill_a_worker_at_work, args=(cluster, killed, finished))
    killer.start()
    try:
        spread.repro()
    finally:
        finished.set()
        killer.join()
    workspace.repro()
    assert killed
    assert spread.outputs() == workspace.outputs()
    request.getfixturevalue("eager_helpers")
    helped = workspace.twin(tmp_path / "helped")
    helped.repro()
    assert helped.outputs() == workspace.outputs()
