"""Against a real Prefect server, a real worker and a webhook, all on loopback."""

import json
import os
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from ranflow.workspace import alerts
from tests.poi.small import day, drop
from tests.workspace.test_retraining import seesaw
from tests.workspaces import Workspace

pytestmark = pytest.mark.slow
PATIENCE_S = 600
SAVE_BLOCK = """
from prefect.blocks.notifications import CustomWebhookNotificationBlock as Webhook
hook = Webhook(name="team", url="{url}", json_data={{"text": "{{{{subject}}}}: {{{{body}}}}"}})
hook.save("team")
"""


def until(find):
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            if found := find():
                return found
        time.sleep(1)
    raise TimeoutError


@contextmanager
def running(workspace, *command, **variables):
    with workspace.start(*command, **variables) as process:
        threading.Thread(target=sys.stdout.writelines, args=[process.stdout]).start()
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class Server:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = str(probe.getsockname()[1])
        self.url = f"http://127.0.0.1:{self.port}/api"
        self.variables = {"PREFECT_API_URL": self.url}
        self.command = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", self.port]

    def post(self, path, **body):
        """Prefect answers 503 while its database is busy, for a client to try again."""
        send = partial(httpx.post, f"{self.url}/{path}", json=body, timeout=60)
        answer = until(lambda: (one := send()).status_code != 503 and one)
        return answer.raise_for_status().json()

    def deployments(self):
        found = {one["name"]: one for one in self.post("deployments/filter")}
        return len(found) == 2 and found

    def ended(self, count):
        runs = self.post("flow_runs/filter", sort="START_TIME_ASC")
        ended = [run for run in runs if run["state_type"] in {"COMPLETED", "FAILED", "CRASHED"}]
        return len(ended) >= count and ended


@pytest.fixture
def webhook():
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(
                json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
            )
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def test_the_schedule_starts_a_served_run_that_links_pushes_and_notifies(
    trained, webhook, tmp_path
):
    server, (url, received) = Server(), webhook
    settings = (trained / "prefect.yaml").read_text().replace("0 6 * * 1", "* * * * *")
    (trained / "prefect.yaml").write_text(
        settings.replace("block: null", "block: custom-webhook/team")
    )
    trained.run("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    drop(trained, 8, day(8).eval("rrc_succ = rrc_att // 2"))
    trained.run("python", "-c", SAVE_BLOCK.format(url=url))

    with running(trained, "python", "flows/serve.py", "--port", server.port):
        run = until(lambda: server.ended(1))[0]
        links = [
            one["data"] for one in server.post("artifacts/filter") if one["type"] == "markdown"
        ]
    assert (run["state_type"], run["auto_scheduled"]) == ("COMPLETED", True)
    assert any("reports/poi/drift/2026-03-08.html" in link for link in links)
    assert "2026-03-08: network worse" in received[0]
    assert "has not arrived" in received[0]
    assert any((tmp_path / "remote").rglob("*.dir"))


def test_a_worker_runs_the_deployment_and_does_not_retry_bad_data(trained, webhook):
    server, (url, received) = Server(), webhook
    drop(trained, 8, day(8).drop(columns="rrc_succ"))
    with running(trained, *server.command):
        until(lambda: httpx.get(f"{server.url}/health").is_success)
        trained.run("python", "-c", SAVE_BLOCK.format(url=url), **server.variables)
        server.post("work_pools/", name="ranflow", type="process")
        with running(
            trained, "prefect", "worker", "start", "--pool", "ranflow", **server.variables
        ):
            until(lambda: server.post("work_pools/ranflow/workers/filter"))
            trained.run("prefect", "--no-prompt", "deploy", "--all", **server.variables)
            start = f"deployments/{server.deployments()['weekly']['id']}/create_flow_run"
            server.post(start, parameters={"block": "custom-webhook/team"})
            assert until(lambda: server.ended(1))[0]["state_type"] == "FAILED"
            tasks = until(
                lambda: [
                    one for one in server.post("task_runs/filter") if one["state_type"] == "FAILED"
                ]
            )
    assert [(task["name"].rpartition("-")[0], task["run_count"]) for task in tasks] == [
        ("poi-validate", 1)
    ]
    assert "the column for rrc_succ is gone" in received[0]


def test_the_server_stops_and_comes_back_in_the_middle_of_a_run(trained, tmp_path):
    server = Server()
    drop(trained, 8, day(8))
    undisturbed = Workspace(shutil.copytree(trained.root, tmp_path / "undisturbed"))
    undisturbed.repro()
    lock = (trained / "dvc.lock").read_text()
    with running(trained, *server.command) as process:
        until(lambda: httpx.get(f"{server.url}/health").is_success)
        with running(trained, "python", "flows/weekly.py", **server.variables) as flow:
            until(lambda: (trained / "dvc.lock").read_text() != lock)
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            with running(trained, *server.command):
                flow.wait(PATIENCE_S)
    trained.repro()
    assert trained.outputs() == undisturbed.outputs()


def test_the_flow_retries_a_passing_fault_and_challenges_a_stale_model(trained):
    trained.set({"drift.false_alarm_rate": 0.95})  # five days of twelve cells prove little
    drop(trained, 7, *map(seesaw, range(7, 16)))
    trained.repro()
    assert alerts.news(trained.root, date.today()).stale_tracks == ["poi"]
    flow, graph = trained / "flows/weekly.py", trained / "dvc.yaml"
    flow.write_text(flow.read_text().replace("[10, 60, 300]", "0"))
    command = "ranflow stage poi-features"
    graph.write_text(graph.read_text().replace(command, f"sh fails_once.sh && {command}"))
    (trained / "fails_once.sh").write_text("test -e failed || { touch failed; exit 1; }")
    printed = trained.run("python", "flows/weekly.py")
    assert printed.count("Retry 1/3 will start") == 1
    assert len(trained.json("promotions.json")["promotions"]) == 1
    assert trained.json("models/poi/train/manifest.json")["periods"][-1] == "2026-03-12"
