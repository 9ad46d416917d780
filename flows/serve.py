"""Starts a Prefect server on loopback, and serves the deployments of `prefect.yaml` from here."""

from ranflow.workspace.params import read_yaml  # first: it switches off Prefect's telemetry

# isort: split
import argparse
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[1]


def wait_for(server: subprocess.Popen[bytes], api: str) -> None:
    while server.poll() is None:
        try:
            httpx.get(f"{api}/health").raise_for_status()
        except httpx.HTTPError:
            time.sleep(0.5)
        else:
            return
    sys.exit("The Prefect server did not start. If the port is taken, choose one with --port.")


def serve_deployments() -> None:
    from prefect import serve
    from prefect.flows import load_flow_from_entrypoint
    from prefect.schedules import Cron

    deployments = [
        load_flow_from_entrypoint(one["entrypoint"]).to_deployment(
            one["name"],
            parameters=one.get("parameters"),
            schedules=[
                Cron(at["cron"], timezone=at["timezone"]) for at in one.get("schedules", [])
            ],
        )
        for one in read_yaml(ROOT / "prefect.yaml")["deployments"]
    ]
    serve(*deployments, limit=1)  # type: ignore[arg-type]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=4200)
    port = parser.parse_args().port
    api = os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{port}/api"
    os.chdir(ROOT)
    start = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1"]
    with subprocess.Popen([*start, "--port", str(port)], stdin=subprocess.DEVNULL) as server:
        try:
            wait_for(server, api)
            serve_deployments()
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
