"""A project whose trainer tells where it ran, and the commands that serve it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.tasks.runs.support import PRELUDE, eventually

PROGRAMS = Path(sys.executable).parent

# DIARY and HOLD are outside the project, and only for the test to watch and steer by.
TRAINER = """
import scoring
def note(event):
    card = os.environ["CUDA_VISIBLE_DEVICES"]
    told = dict(event=event, run=job["run_id"], card=card, pid=os.getpid(), parent=os.getppid())
    with open(os.environ["DIARY"], "a") as diary:
        print(json.dumps(told | {"cwd": os.getcwd(), "data": job["corpus"]["path"]}), file=diary)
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


class Bench:
    """What one test's processes share: the trainer's diary, and the machine's card locks."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.hold = folder / "hold"
        self.environment = {
            **{key: it for key, it in os.environ.items() if not key.startswith("PREFECT")},
            "DIARY": str(folder / "diary"), "HOLD": str(self.hold), "TMPDIR": str(folder),
        }
        self._started = 0

    def diary(self, event=None):
        path = self.folder / "diary"
        entries = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        return [entry for entry in entries if event in (None, entry["event"])]

    def wait_for(self, event, count, *processes):
        def happened():
            for process in processes:
                assert process.poll() is None, process.output()
            return len(self.diary(event)) >= count

        eventually(happened, seconds=600)
        return self.diary(event)

    @contextmanager
    def running(self, program, *arguments, cwd=None, **environment):
        self._started += 1
        log = self.folder / f"{self._started}.log"
        with log.open("w") as stream:
            process = subprocess.Popen(
                [PROGRAMS / program, *map(str, arguments)],
                cwd=cwd or self.folder,
                env=self.environment | environment,
                stdout=stream,
                stderr=subprocess.STDOUT,
            )
        process.output = log.read_text
        try:
            yield process
        finally:
            with suppress(psutil.Error):
                for member in psutil.Process(process.pid).children(recursive=True):
                    member.kill()
            process.kill()
            process.wait()


def succeeds(process):
    assert process.wait(timeout=900) == 0, process.output()
    assert "Traceback" not in process.output(), process.output()
    return process.output()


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


def most_on_one_card(diary):
    running, most = {}, 0
    for entry in diary:
        running[entry["card"]] = running.get(entry["card"], 0) + (
            1 if entry["event"] == "began" else -1
        )
        most = max(most, running[entry["card"]])
    return most
