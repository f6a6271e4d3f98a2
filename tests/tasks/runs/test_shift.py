import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import psutil
import pytest

from tasks.project.settings import Devices
from tasks.runs import processes
from tasks.runs.devices import Slots
from tasks.runs.shift import Shift, Watcher

PRELUDE = """\
import json, os, pathlib, signal, subprocess, sys, time
job = json.load(open(sys.argv[-2]))
workdir = pathlib.Path(job["workdir"])
def finish(value=50.0, status="completed", **more):
    metrics = [{"name": "accuracy", "value": value, "split": "test"}]
    json.dump({"status": status, "metrics": metrics, **more}, open(sys.argv[-1], "w"))
"""


def runs_of(lab, script, study=""):
    lab.write("train.py", PRELUDE + dedent(script))
    trainer = json.dumps({"command": [sys.executable, "train.py"]})
    lab.write(
        "studies/s.yaml", f"id: s\narms: [{{depth: 2, wide: yes}}]\ntrainer: {trainer}\n{study}"
    )
    return lab.unrun()


def shift(lab, budget=60, cards=(), watcher=None, **devices):
    return Shift(lab.project, Slots(Devices(**devices), list(cards)), budget, watcher or Watcher())


class StopsOnProgress(Watcher):
    def progressed(self, run, share):
        self.share = share
        self.called_off.set()


def test_a_command_gets_its_job_in_the_projects_folder_and_its_result_is_kept(lab):
    script = 'finish(versions={"cwd": os.getcwd(), "job": json.dumps(job)})'
    run = runs_of(lab, script, 'config: {rate: 1e-3, tag: "007", sizes: [1, 2]}')[1]
    assert shift(lab).attempt(run).state == "finished"
    lab.check()
    (row,) = lab.rows("from measured")
    assert (row["value"], row["seed"], row["status"], row["device"]) == (50, 2, "completed", "cpu")
    assert row["versions"]["cwd"] == str(lab.root)
    assert json.loads(row["versions"]["job"]) == {
        "format": 1,
        "run_id": run.run_id,
        "factors": {"depth": 2, "wide": True},
        "config": {"rate": 0.001, "tag": "007", "sizes": [1, 2]},
        "seed": 2,
        "corpus": {},
        "device": "cpu",
        "workdir": str(lab.project.workdir(run.run_id)),
    }


def test_a_nan_counts_as_diverged_for_its_own_metric_only(lab):
    script = 'finish(metrics=[{"name": "f1", "value": 9}, {"name": "x", "value": float("nan")}])'
    shift(lab).attempt(runs_of(lab, script)[0])
    lab.check()
    rows = lab.rows("select metric, value, status from measured order by metric")
    assert [tuple(row.values()) for row in rows] == [
        ("f1", 9, "completed"),
        ("x", None, "diverged"),
    ]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("finish(); 1 / 0", "exited with status 1.*log.txt ends:(.|\n)*ZeroDivisionError"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "ended by a signal"),
        ("pass", "wrote no result"),
        ('open(sys.argv[-1], "w").write("{")', "result.json: This is not valid JSON"),
        ('finish(status="ok")', "status: It should be 'completed'"),
        ('finish("high")', r"metrics\[0\].value: Give a number"),
        ("finish(metrics=[])", "needs at least one"),
        ('finish(metrics=[{"name": "f1", "value": 1}] * 2)', "gives f1 twice"),
    ],
)
def test_a_crashed_run_is_no_result(lab, script, expected):
    outcome = shift(lab).attempt(runs_of(lab, script)[0])
    assert outcome.state == "crashed"
    assert re.search(expected, outcome.detail)
    assert not lab.project.results.exists()


def test_a_command_that_does_not_exist_crashes_its_run_only(vision):
    vision.write("studies/s.yaml", vision.vision_study.replace("[train]", "[./absent]"))
    outcome = shift(vision).attempt(vision.plan()[0])
    assert (outcome.state, "./absent" in outcome.detail) == ("crashed", True)


def test_a_stopped_run_leaves_no_process_and_no_half_result_and_goes_on_later(lab):
    run = runs_of(
        lab,
        """
        if (workdir / "child").exists():
            sys.exit(finish(70.0))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(finish(10.0)))
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        (workdir / "child").write_text(str(child.pid))
        (workdir / "progress.json").write_text('{"step": 1, "steps": 4}')
        time.sleep(60)
        """,
    )[0]
    watcher = StopsOnProgress()
    assert shift(lab, watcher=watcher).attempt(run).state == "waiting"
    assert watcher.share == 0.25
    assert has_ended(int((lab.project.workdir(run.run_id) / "child").read_text()))
    assert shift(lab).attempt(run).record.metrics[0].value == 70


def has_ended(pid):
    try:
        psutil.Process(pid).wait(timeout=1)
    except psutil.TimeoutExpired:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass
    return True


def test_runs_wait_for_time_or_for_a_card(lab):
    first, second, _ = runs_of(lab, "time.sleep(60)", "max_hours: 0.00001")
    assert "budget is spent" in shift(lab, budget=0).attempt(first).detail
    limited = shift(lab)
    assert "stopped partway" in limited.attempt(first).detail
    assert "max_hours" in limited.attempt(second).detail
    assert "needs a GPU" in shift(lab).attempt(runs_of(lab, "finish()", "device: gpu")[0]).detail


def test_each_card_serves_one_run_at_a_time(lab):
    script = """
        card = os.environ["CUDA_VISIBLE_DEVICES"]
        taken = pathlib.Path(f"card{card}")
        taken.touch(exist_ok=False)
        time.sleep(0.3)
        taken.unlink()
        finish(device=job["device"] + card)
    """
    night = shift(lab, cards=["3", "5"])
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(night.attempt, runs_of(lab, script, "seeds: 4")))
    assert {outcome.record.device for outcome in outcomes} == {"cuda3", "cuda5"}


def test_a_trainer_that_outlived_its_night_is_ended_but_a_stranger_is_not(lab):
    sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
    with subprocess.Popen(sleeper) as orphan, subprocess.Popen(sleeper) as stranger:
        processes.remember(orphan.pid, lab.project.workdir("a") / "process.json")
        lab.write(".remeasure/runs/b/process.json", json.dumps([stranger.pid, 1.0]))
        shift(lab)
        survived = [child.poll() is None for child in (orphan, stranger)]
        stranger.kill()
        orphan.kill()
    assert survived == [False, True]


@pytest.mark.slow
def test_a_built_in_run_that_is_cut_short_checkpoints_and_goes_on_the_next_night(lab):
    lab.write("text.txt", "".join(f"line {n % 7} of verse {n % 5}\n" for n in range(2000)))
    config = "{layers: 1, width: 16, heads: 1, steps: 500, batch_tokens: 64, max_length: 16}"
    study = f"trainer: language_model\ncorpus: {{path: text.txt}}\nconfig: {config}\nseeds: 1"
    lab.write("studies/s.yaml", f"id: s\narms: [{{positions: learned}}]\n{study}")
    (run,) = lab.plan()
    checkpoint = lab.project.workdir(run.run_id) / "checkpoint.pt"
    assert shift(lab, watcher=StopsOnProgress()).attempt(run).state == "waiting"
    assert (checkpoint.exists(), lab.plan()) == (True, [run])

    assert shift(lab).attempt(run).record.status == "completed"
    assert (lab.check(), checkpoint.exists(), lab.plan()) == ("", False, [])
    probes = lab.rows("from measured where metric = 'loss_by_length'")
    assert {it["point"]["length"] for it in probes if it["value"] is None} == {"32", "64"}
