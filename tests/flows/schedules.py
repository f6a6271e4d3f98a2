"""A project with runs to do and a daily schedule, and commands started in it."""

import json
import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tasks.nights.schedule import Schedule
from tests.processes import Command

TRAINER = """\
import json, pathlib, signal, sys, time
import models, tasks
job = json.load(open(sys.argv[1]))
def note(what):
    with open("calls.log", "a") as calls:
        print(what, job["run_id"], file=calls)
def checkpoint(*_):
    time.sleep(1)
    note("checkpointed")
    sys.exit(1)
signal.signal(signal.SIGTERM, checkpoint)
note("started")
while pathlib.Path("hold").exists():
    time.sleep(0.05)
if pathlib.Path("crash").exists():
    sys.exit("out of cheese")
metrics = [{"name": "accuracy", "value": 70 + job["seed"], "split": "test"}]
json.dump({"format": 1, "status": "completed", "metrics": metrics}, open(sys.argv[2], "w"))
note("finished")
"""


def add_study(lab, name):
    trainer = json.dumps({"command": [sys.executable, "train.py"]})
    more = f"seeds: 1\nseparate: false\nconfig: {{name: {name}}}\n"
    lab.write(
        f"studies/{name}.yaml", f"id: {name}\ntests: [vision/gain]\ntrainer: {trainer}\n{more}"
    )


def add_runs(lab):
    """Two runs to do, in a folder with its own `models` and `tasks`."""
    for theirs in ("models/__init__.py", "tasks.py"):
        lab.write(theirs, "OWNER = 'the researcher'")
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("train.py", TRAINER)
    lab.write("calls.log", "")
    add_study(lab, "first")
    return lab


def calls(lab, what):
    lines = map(str.split, (lab.root / "calls.log").read_text().splitlines())
    return [run_id for done, run_id in lines if done == what]


def nights(lab, state):
    return lab.rows("from nights where state = ? order by started_at", state)


def running(lab, *arguments, environment=None):
    return Command(*arguments, cwd=lab.root, PYTHONPATH=lab.root, **(environment or {}))


def scheduling(lab, *flags, environment=None):
    eager = {"PREFECT_RUNNER_POLL_FREQUENCY": 1} | (environment or {})
    return running(lab, "remeasure", "schedule", *flags, environment=eager)


def active_runs(api):
    return api.all("flow_runs", flow_runs={"state": {"type": {"any_": ["PENDING", "RUNNING"]}}})


def schedule_in_hours(lab, hours, timezone="UTC"):
    """Sets a daily schedule that is not due for hours. Returns it, and its last due time."""
    due = (datetime.now(ZoneInfo(timezone)) + timedelta(hours=hours)).replace(
        second=0, microsecond=0
    )
    cron = f"{due.minute} {due.hour} * * *"
    with (lab.root / "remeasure.toml").open("a") as settings:
        settings.write(f'\n[schedule]\ncron = "{cron}"\ntimezone = "{timezone}"\n')
    return Schedule(cron, timezone), due - timedelta(days=1)
