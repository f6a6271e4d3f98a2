"""A project whose trainer tells where it ran, and the commands that serve it."""

import json
import sys

from tests.processes import Command, eventually
from tests.tasks.runs.support import PRELUDE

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

    def diary(self, event=None):
        path = self.folder / "diary"
        entries = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        return [entry for entry in entries if event in (None, entry["event"])]

    def wait_for(self, event, count, *commands):
        eventually(lambda: len(self.diary(event)) >= count, *commands)
        return self.diary(event)

    def running(self, program, *arguments, cwd=None, **environment):
        shared = {"DIARY": self.folder / "diary", "HOLD": self.hold, "TMPDIR": self.folder}
        return Command(program, *arguments, cwd=cwd or self.folder, **shared, **environment)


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
