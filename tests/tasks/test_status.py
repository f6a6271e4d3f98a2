import csv
import io
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from filelock import FileLock

from tasks import steps
from tasks.nights.history import record_unrun_night, store_night
from tasks.nights.live_status import live_status_path
from tasks.nights.night import Night
from tasks.nights.recorder import recorded_night
from tasks.nights.schedule import Schedule, ScheduleState, write_schedule_state
from tasks.runs.outcomes import RunListener, RunOutcome

LOG = "The trainer exited with status 1. Its log ends:\n[bold]out of\x1b[2J cheese"
STUDY = "id: {0}\ntests: [vision/gain]\ntrainer: {{command: [{0}]}}\nseparate: false\ndevice: {0}\n"


def settle_devices(lab, devices):
    lab.write("remeasure.toml", f"[devices]\n{devices}")


def rows(lab, **wanted):
    finished = lab.command("status", "--format", "json")
    assert finished.status == 0
    return [row for row in finished.json if wanted.items() <= row.items()]


def reasons(lab, study):
    return {row["reason"] for row in rows(lab, state="waiting", study_id=study)}


@pytest.fixture(scope="module")
def planned(new_lab):
    lab = new_lab()
    settle_devices(lab, "gpus = []")
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("studies/cpu.yaml", STUDY.format("cpu"))
    lab.check()
    return lab, lab.plan()


@pytest.fixture
def lab(planned, lab):
    shutil.copytree(planned[0].root, lab.root, dirs_exist_ok=True)
    # Else the copied files would count as changed since.
    lab.project.warehouse.own_snapshot.touch()
    return lab


def test_a_new_study_that_needs_a_gpu_says_so_before_any_night(lab):
    lab.write("studies/gpu.yaml", STUDY.format("gpu"))
    assert "6 runs of gpu: it needs a GPU, and there is none" in lab.command("status").out
    assert reasons(lab, "cpu") == {"it is planned for the next night"}
    for devices in ("gpus = [0]", 'gpus = []\ncluster = "127.0.0.1:1"'):
        settle_devices(lab, devices)
        assert reasons(lab, "gpu") == {"it is planned for the next night"}

    settle_devices(lab, "gpus = []")
    refused, stranded, *_ = (run for run in lab.plan() if run.study_id == "gpu")
    lack = "it needs a GPU, and there is none"
    outcomes = [RunOutcome(refused, "waiting", "stale"), RunOutcome(stranded, "waiting", lack)]
    steps.record_night(lab.project, "last", datetime.now(UTC), outcomes)
    lack += ", unless a worker joins"
    assert reasons(lab, "gpu") == {lack, f"{lack}; last night: stale"}


@pytest.mark.slow
def test_it_rebuilds_a_deleted_home_names_a_bad_file_and_changes_no_ticket(lab):
    journal = lab.project.journal.read_bytes()
    shutil.rmtree(lab.project.home)
    lab.write("studies/gpu.yaml", "id: [")
    *waiting, problem = rows(lab)
    assert [row["study_id"] for row in waiting] == ["cpu"] * 6
    assert problem["kind"] == "problem" and "studies/gpu.yaml" in problem["reason"]
    assert lab.project.journal.read_bytes() == journal


def test_the_last_night_its_crashes_the_skipped_and_the_next(lab, planned):
    first, second, third, *_ = planned[1]
    now, day = datetime.now(UTC), timedelta(days=1)
    record_unrun_night(lab.project, "long ago", now - 4 * day, "Old news.")
    store_night(lab.project, Night("earlier", now - 3 * day, now - 3 * day, "failed", "Old news."))
    record_unrun_night(lab.project, "missed", now - 2 * day, "The machine was off.")
    outcomes = [
        *(RunOutcome(run, "crashed", LOG) for run in (first, second)),
        RunOutcome(third, "waiting", "the night's budget is spent"),
    ]
    steps.record_night(lab.project, "it's last", now - day, outcomes)
    write_schedule_state(lab.project, ScheduleState(Schedule("0 2 * * *", "Asia/Tokyo"), now))

    skipped, last, *runs, due = rows(lab)
    assert (skipped["kind"], skipped["night_id"]) == ("skipped_night", "missed")
    assert (last["kind"], last["state"], last["runs_crashed"]) == ("last_night", "failed", 2)
    assert [(it["run_id"], it["reason"]) for it in runs if it["state"] == "crashed"] == [
        (first.run_id, LOG),
        (second.run_id, LOG),
    ]
    assert (due["state"], due["due_at"][10:]) == ("unserved", "T17:00:00+00:00")
    assert len([*csv.DictReader(io.StringIO(lab.command("status", "--format", "csv").out))]) == 11

    # Bad settings are a problem to report, and hide no night.
    lab.write("remeasure.toml", "budget = 8 hours")
    broken = lab.command("status").out
    settle_devices(lab, "gpus = []")
    text = lab.command("status").out
    assert "not valid TOML" in broken and "Runs: 2 crashed, 1 waiting." in broken
    for words in (
        "[bold]out of\ufffd[2J cheese",
        "1 more run of cpu crashed",
        "1 night skipped",
        "2 runs of cpu: it crashed last night",
        "1 run of cpu: last night: the night's budget is spent",
        "02:00 JST",
        "It will not run until you start",
    ):
        assert words in text


def test_a_running_night_is_read_without_a_lock_and_a_killed_one_shows_at_once(lab, planned):
    running, delayed, *_ = runs = planned[1]
    with recorded_night(lab.project, datetime.now(UTC), RunListener()) as recorder:
        recorder.doing("training", "tonight")
        recorder.planned(runs)
        recorder.started(running, "card 1")
        recorder.progressed(running, 0.25)
        recorder.delayed(delayed, "another night holds the card")
        lab.write("studies/gpu.yaml", STUDY.format("gpu"))
        with FileLock(lab.project.warehouse.lock):
            text = lab.command("status").out
            lab.project.warehouse.own_snapshot.unlink()
            night, run, *waiting = rows(lab)
        left = live_status_path(lab.project).read_bytes()
    assert "on card 1, for " in text and "25% done" in text
    assert "1 run of cpu: another night holds the card" in text
    assert (night["kind"], night["reason"]) == ("current_night", "training")
    assert (run["run_id"], run["place"], run["progress"]) == (running.run_id, "card 1", 0.25)
    assert len(waiting) == 5

    live_status_path(lab.project).write_bytes(left)
    night, run = rows(lab, state="interrupted")
    assert (night["kind"], night["night_id"]) == ("last_night", "tonight")
    assert run["run_id"] == running.run_id


@pytest.mark.slow
def test_status_loads_no_heavy_library(lab):
    command = [sys.executable, "-X", "importtime", "-m", "remeasure", "-C", lab.root, "status"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert "6 runs of cpu" in shown.stdout and "duckdb" in loaded
    assert not loaded & {"prefect", "torch", "polars", "pandas", "scipy", "great_expectations"}
