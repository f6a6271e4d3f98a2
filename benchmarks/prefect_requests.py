"""Counts the requests that one remote run adds to a Prefect worker's idle polling.

The night and the worker both reach the server through a proxy that notes each request. The run only
sleeps. Its rate is counted while it trains, and the rest of the night is counted apart.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.counting_proxy import CountingProxy
from flows.server import NO_TELEMETRY, ScheduleServerFiles, schedule_server
from remeasure.starter import create_project

_TRAINER = """\
import json, sys, time
print(time.monotonic(), file=open("{began}", "w"))
time.sleep({seconds})
metrics = [{{"name": "accuracy", "value": 50, "split": "test"}}]
json.dump({{"status": "completed", "metrics": metrics}}, open(sys.argv[2], "w"))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=180, help="of the run, and of idling")
    seconds: int = parser.parse_args().seconds
    with (
        tempfile.TemporaryDirectory() as folder,
        schedule_server(ScheduleServerFiles(Path(folder, "server")), ui=False) as server,
        CountingProxy(server.port) as proxy,
    ):
        root, began = create_project(Path(folder, "project"), empty=True)[0].root, Path(folder, "t")
        trainer = json.dumps({"command": [sys.executable, "train.py"]})
        (root / "train.py").write_text(_TRAINER.format(began=began, seconds=seconds))
        (root / "remeasure.toml").write_text("[devices]\ngpus = []\n")
        (root / "studies/s.yaml").write_text(
            f"id: s\narms: [{{depth: 2}}]\ntrainer: {trainer}\ndevice: gpu\nseeds: 1\n"
        )
        address = {
            "PREFECT_API_URL": f"http://127.0.0.1:{proxy.port}/api",
            "PREFECT_API_AUTH_STRING": server.password,
        }
        environment, command = os.environ | NO_TELEMETRY | address, [sys.executable, "-m"]
        command += ["remeasure", "-C", str(root)]
        server.wait_until_up()

        def per_minute(start: float) -> float:
            return sum(start <= at < start + seconds for at, _ in proxy.requests) * 60 / seconds

        with subprocess.Popen([*command, "worker", "--gpus", "0"], env=environment) as worker:
            try:
                while not any("get_scheduled_flow_runs" in it for _, it in proxy.requests):
                    time.sleep(1)
                idle_since = time.monotonic() + 5
                time.sleep(seconds + 5)
                night_since = time.monotonic()
                subprocess.run([*command, "nightly"], env=environment, check=True)
                minutes = (time.monotonic() - night_since) / 60
            finally:
                worker.terminate()
        idle, training = per_minute(idle_since), per_minute(float(began.read_text()))
        in_night = sum(at >= night_since for at, _ in proxy.requests) - idle * minutes
    print(f"An idle worker: {idle:.1f} requests a minute")
    print(f"The whole night of {minutes:.1f} minutes, its own flows included: {in_night:.0f} more")
    print(f"added_requests_a_minute={training - idle:.1f}")


if __name__ == "__main__":
    main()
