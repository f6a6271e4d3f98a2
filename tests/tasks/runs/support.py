"""Command trainers in a few lines, and schedulers that run them."""

import json
import sys
from textwrap import dedent

from flows.executors.local import LocalExecutor
from tasks.project.settings import Devices
from tasks.runs.outcomes import RunListener
from tasks.runs.scheduler import RunScheduler

PRELUDE = """\
import json, os, pathlib, signal, subprocess, sys, time
job = json.load(open(sys.argv[-2]))
workdir = pathlib.Path(job["workdir"])
def finish(value=50.0, status="completed", **more):
    metrics = [{"name": "accuracy", "value": value, "split": "test"}]
    json.dump({"status": status, "metrics": metrics, **more}, open(sys.argv[-1], "w"))
def tries():
    with open(workdir / "tries", "a") as tally:
        tally.write("x")
    return (workdir / "tries").stat().st_size
def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.02)
"""


def write_study(lab, script, study="", name="s", **trainer):
    lab.write(f"{trainer.get('folder', '.')}/{name}.py", PRELUDE + dedent(script))
    trainer = json.dumps({"command": [sys.executable, f"{name}.py"]} | trainer)
    arms = "[{depth: 2, wide: yes}]"
    lab.write(f"studies/{name}.yaml", f"id: {name}\narms: {arms}\ntrainer: {trainer}\n{study}")


def runs_of(lab, script, study="", **trainer):
    write_study(lab, script, study, **trainer)
    return lab.unrun()


def scheduler(lab, budget=60, listener=None, delays=(), **devices):
    machine = LocalExecutor(lab.project, Devices(**devices))
    return RunScheduler([machine], budget, delays, listener or RunListener())


def attempt(lab, run, **settings):
    (outcome,) = scheduler(lab, **settings).work([run])
    return outcome


class Listener(RunListener):
    def __init__(self):
        super().__init__()
        self.starts, self.delays = [], []

    def started(self, run, where):
        self.starts.append((run, where))

    def delayed(self, run, why):
        self.delays.append(why)


class StopsOnProgress(Listener):
    def progressed(self, run, share):
        self.share = share
        self.stop_requested.set()


ACCURACY = {"name": "accuracy", "split": "test", "output": r"accuracy (\S+)"}


def write_unmodified(lab, script, study="arms: [{depth: 2}]\nseeds: 1", **trainer):
    """A study of code/train.py, which knows nothing of remeasure. A key of None is left out."""
    lab.write("code/train.py", "import json, os, sys, time\n" + dedent(script))
    command = [sys.executable, "train.py", "{depth}", "{seed}"]
    trainer = {"command": command, "folder": "code", "metrics": [ACCURACY]} | trainer
    lab.write("studies/s.yaml", f"id: s\ntrainer: {json.dumps(trainer)}\n{dedent(study)}")
