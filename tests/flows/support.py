"""A client for Prefect's API, and a project whose trainer logs where it ran."""

import json
import sys
import time

import httpx

from flows.server import NO_TELEMETRY, ScheduleServerFiles
from tests.processes import Command, eventually
from tests.tasks.runs.support import PRELUDE

# EVENTS and HOLD are files outside the project, through which the test watches and pauses it.
TRAINER = """
import scoring
def note(event):
    card = os.environ["CUDA_VISIBLE_DEVICES"]
    told = dict(event=event, run=job["run_id"], card=card, pid=os.getpid(), parent=os.getppid())
    with open(os.environ["EVENTS"], "a") as events:
        print(json.dumps(told | {"cwd": os.getcwd(), "data": job["corpus"]["path"]}), file=events)
def checkpoint(*_):
    note("checkpointed")
    sys.exit()
signal.signal(signal.SIGTERM, checkpoint)
print("training seed", job["seed"], flush=True)
note("began")
while os.path.exists(os.environ["HOLD"]):
    time.sleep(0.05)
finish(scoring.accuracy(pathlib.Path(job["corpus"]["path"]), job))
note("ended")
"""
SCORING = """
def accuracy(data, job):
    base = float((data / "labels" / "base.txt").read_text())
    return base + 2 * (job["factors"]["augment"] == "mixup") + job["seed"] / 10
"""
SAME_ROWS = [
    "select * exclude (seconds, finished_at) from measured"
    " where metric not like '%second%' and metric not like '%memory%'",
    *(f"from {view}" for view in ("reported_vs_measured", "claim_verdicts", "findings")),
    "select * exclude (opened_at, updated_at) from tickets",
    "select state, runs_finished, runs_crashed, runs_waiting from nights",
]


class PrefectApi:
    """A running server, as a test sees it."""

    def __init__(self, port, password):
        self.port = port
        self.url = f"http://127.0.0.1:{port}/api"
        self.password = password

    @classmethod
    def of(cls, project):
        """The server of the project's `schedule`."""
        files = ScheduleServerFiles.under(project.home / "prefect")
        return cls(files.port(), files.password())

    @property
    def environment(self):
        """For a command that is to use this server as a team's."""
        address = {"PREFECT_API_URL": self.url, "PREFECT_API_AUTH_STRING": self.password}
        return NO_TELEMETRY | address | {"no_proxy": "127.0.0.1"}

    def call(self, method, path, body=None):
        auth = tuple(self.password.split(":"))
        url = f"{self.url}/{path}"
        with httpx.Client(auth=auth, trust_env=False, timeout=120) as client:
            # A 503 says that SQLite is busy, and Prefect's own clients try again too.
            for _ in range(100):
                if (response := client.request(method, url, json=body)).status_code != 503:
                    break
                time.sleep(0.3)
        return response.raise_for_status().json() if response.content else None

    def all(self, kind, **filters):
        """Such as `all("flow_runs", flows={"name": {"any_": ["nightly"]}})`."""
        return self.call("POST", f"{kind}/filter", filters)


class Machine:
    """What one test's processes share: the trainer's event log, and the machine's card locks."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.hold = folder / "hold"
        paths = {"EVENTS": folder / "events", "HOLD": self.hold, "TMPDIR": folder}
        self.environment = {name: str(path) for name, path in paths.items()}

    def events(self, event=None):
        path = self.folder / "events"
        entries = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        return [entry for entry in entries if event in (None, entry["event"])]

    def wait_for(self, event, count, *commands):
        eventually(lambda: len(self.events(event)) >= count, *commands)
        return self.events(event)

    def running(self, program, *arguments, cwd=None, **environment):
        return Command(
            program, *arguments, cwd=cwd or self.folder, **self.environment, **environment
        )


def write_image_study(lab, seeds):
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("code/train.py", PRELUDE + TRAINER)
    lab.write("code/scoring.py", SCORING)
    lab.write("images/labels/base.txt", "70")
    trainer = json.dumps({"command": [sys.executable, "train.py"], "folder": "code"})
    lab.write(
        "studies/images.yaml",
        f"id: images\ntests: [vision/gain]\ntrainer: {trainer}\ncorpus: {{path: images}}\n"
        f"device: gpu\nseparate: false\nseeds: {seeds}\n",
    )


def most_on_one_card(events):
    running, most = {}, 0
    for entry in events:
        running[entry["card"]] = running.get(entry["card"], 0) + (
            1 if entry["event"] == "began" else -1
        )
        most = max(most, running[entry["card"]])
    return most
