"""A trainer that is `sbatch --wait`, against a stand-in for Slurm."""

import json
import sys

import pytest

from tasks.runs import processes, slurm
from tests.processes import eventually, is_alive
from tests.tasks.runs import stand_in_slurm
from tests.tasks.runs.support import Listener, StopsOnProgress, attempt, runs_of

# The first try ends as the test says, and a second one finishes with 70.
SCRIPT = """
    def ended_by_slurm(state):
        subprocess.run(["scancel", os.environ["SLURM_JOB_ID"], state])
        time.sleep(60)
    def on_sigterm(act):
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(act()))
    if tries() == 1:
        {}
    finish(70.0)
"""


@pytest.fixture
def batch_run(lab, tmp_path, monkeypatch):
    for name, value in stand_in_slurm.install(tmp_path / "slurm").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(slurm, "_POLL_SECONDS", 0)
    lab.write("train.sbatch", f'exec "{sys.executable}" -S s.py "$@"\n')
    command = ["sbatch", "--wait", "train.sbatch"]
    return lambda first_try: runs_of(lab, SCRIPT.format(first_try), command=command)[0]


@pytest.mark.parametrize(
    ("first_try", "why"),
    [
        ("ended_by_slurm('PREEMPTED')", "Slurm job 1 was preempted."),
        ("ended_by_slurm('TIMEOUT')", "Slurm job 1 reached its time limit."),
        ("ended_by_slurm('NODE_FAIL')", "Slurm job 1 lost its node."),
        ("ended_by_slurm('CANCELLED')", "Slurm job 1 was cancelled."),
        ("on_sigterm(lambda: finish(10.0)); ended_by_slurm('TIMEOUT')", "its time limit."),
        ("os.kill(os.getpid(), signal.SIGKILL)", "ended by a signal (Killed)."),
        ("sys.exit(75)", "exited with status 75."),
    ],
)
def test_a_job_that_was_cut_short_is_no_result_and_is_tried_again(lab, batch_run, first_try, why):
    listener = Listener()
    outcome = attempt(lab, batch_run(first_try), delays=[0], listener=listener)
    assert outcome.record.metrics[0].value == 70
    assert why in listener.delays[0]


def test_a_job_that_was_cancelled_in_the_queue_is_tried_again(lab, batch_run, monkeypatch):
    monkeypatch.setenv("STAND_IN_CANCELLED_IN_QUEUE", "1")
    assert attempt(lab, batch_run("pass"), delays=[0]).state == "finished"


@pytest.mark.parametrize(
    ("first_try", "why"),
    [
        ("sys.exit(1)", "The trainer exited with status 1."),
        ("os.kill(os.getpid(), signal.SIGUSR2)", "The trainer was ended by a signal"),
        ("ended_by_slurm('OUT_OF_MEMORY')", "Slurm job 1 ran out of memory."),
    ],
)
def test_a_job_that_failed_by_itself_is_not_tried_again(lab, batch_run, first_try, why):
    outcome = attempt(lab, batch_run(first_try), delays=[0])
    assert (outcome.state, outcome.detail.startswith(why)) == ("crashed", True)


def test_stopping_a_night_cancels_its_job(lab, batch_run, tmp_path, monkeypatch):
    def end_sbatch_alone(head):
        """A real job is no descendant of sbatch."""
        head.terminate()

    monkeypatch.setattr(processes, "_end_process_tree", end_sbatch_alone)
    progress = """(workdir / "progress.json").write_text('{"step": 1, "steps": 4}')"""
    outcome = attempt(lab, batch_run(f"{progress}; time.sleep(60)"), listener=StopsOnProgress())
    job = json.loads((tmp_path / "slurm/1.json").read_text())
    assert (outcome.state, job["ended_as"]) == ("waiting", "CANCELLED")
    eventually(lambda: not is_alive(job["pid"]), seconds=20)


def test_a_job_of_the_same_number_that_is_not_the_runs_is_left_alone(lab, batch_run, tmp_path):
    record = {"JobName": "other", "JobState": "CANCELLED", "WorkDir": "/elsewhere"}
    (tmp_path / "slurm/1.json").write_text(json.dumps(record))
    run = runs_of(lab, "print('Submitted batch job 1'); finish()")[0]
    assert attempt(lab, run).state == "finished"
