"""The live status, and how a night reaches the history."""

import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from tasks import steps
from tasks.nights.history import record_unrun_night
from tasks.nights.live_status import live_status_path, read_live_status
from tasks.nights.recorder import NightRecorder, recorded_night
from tasks.project.problems import InputError
from tasks.project.results import result_path
from tasks.report.queries import TICKETS
from tasks.runs.outcomes import RunListener, RunOutcome
from warehouse.writer import writing


def runs(count):
    return [SimpleNamespace(run_id=f"r{at}", study_id="s", arm="a", seed=at) for at in range(count)]


def night(lab, listener=None):
    return recorded_night(lab.project, datetime.now(UTC), listener or RunListener())


def history(lab, query):
    with writing(lab.project.warehouse) as writer:
        return writer.connection.execute(query).fetchall()


@contextmanager
def files_no_longer_than(size):
    """To a writer, this is as a full disk: a write is cut short, and the next one fails."""
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


def test_the_other_listener_gets_every_event_and_can_stop_the_night(lab):
    (run,), received, other = runs(1), [], RunListener()
    events = {
        "planned": ([run],),
        "delayed": (run, "why"),
        "started": (run, "card 1"),
        "progressed": (run, float("nan")),
        "ended": (RunOutcome(run, "finished"),),
    }
    assert set(events) == {name for name in vars(RunListener) if not name.startswith("_")}
    with night(lab, other) as recorder:
        for name, arguments in events.items():
            setattr(other, name, lambda *given, name=name: received.append((name, given)))
            getattr(recorder, name)(*arguments)
        assert recorder.stop_requested is other.stop_requested
    assert received == list(events.items())
    assert read_live_status(lab.project) is None


def test_threads_share_the_live_status_and_a_change_adds_one_line(lab):
    planned = runs(2000)

    def work(run):
        recorder.started(run, "card 0")
        recorder.progressed(run, run.seed / 100)
        if run.seed % 2:
            recorder.ended(RunOutcome(run, "finished"))

    with night(lab) as recorder:
        recorder.planned(planned)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, planned[:40]))
        for _ in range(3):
            recorder.delayed(planned[40], "the card is busy")
        live = read_live_status(lab.project)
        assert (
            len(live_status_path(lab.project).read_bytes().splitlines()) == 1 + 2000 + 40 + 20 + 1
        )
    assert live.state == "running"
    assert [(it.seed, it.place, it.progress) for it in live.runs_that("running")] == [
        (seed, "card 0", seed / 100) for seed in range(0, 40, 2)
    ]
    assert (live.counts()["runs_finished"], live.counts()["runs_waiting"]) == (20, 1960)
    assert live.runs[40].detail == "the card is busy"


@pytest.mark.parametrize("room", [0, 300])
def test_a_full_disk_raises_nothing_and_the_live_status_catches_up(lab, room):
    first, second = runs(2)
    lab.project.home.mkdir()
    recorder = NightRecorder(lab.project, datetime.now(UTC), RunListener())
    with files_no_longer_than(room):
        recorder.doing("training")
        recorder.planned([first, second])
        recorder.started(first, "a core")
        recorder.progressed(first, 0.5)
        recorder.ended(RunOutcome(first, "finished"))
        behind = read_live_status(lab.project)
    recorder.started(second, "a core")
    assert not behind or not behind.runs_that("finished")
    assert [run.state for run in read_live_status(lab.project).runs] == ["finished", "running"]
    recorder.close()


def test_a_killed_night_is_recorded_once_with_what_became_of_each_run(lab):
    done, stored, running, crashed, queued, to_retry = planned = runs(6)
    with night(lab) as recorder:
        recorder.doing("training", "killed")
        recorder.planned(planned)
        for run in (done, stored, running, crashed, to_retry):
            recorder.started(run, "a core")
        recorder.delayed(to_retry, "its trainer was killed a moment before its night")
        recorder.delayed(queued, "it needs a GPU")
        recorder.ended(RunOutcome(done, "finished"))
        recorder.ended(RunOutcome(crashed, "crashed", "out of cheese"))
        lab.write(result_path(lab.project, stored.run_id), "{}")
        left = live_status_path(lab.project).read_bytes() + b'\0\0\xff\n{"format": 1, "run_'
    # The second time, the night that recorded it was killed before it had cleared the live status.
    for _ in range(2):
        live_status_path(lab.project).write_bytes(left)
        with night(lab):
            assert read_live_status(lab.project).runs == []
    counts = "runs_finished, runs_interrupted, runs_crashed, runs_waiting"
    assert history(lab, f"select night_id, state, reason, {counts} from nights") == [
        (
            "killed",
            "interrupted",
            "It was killed, or the machine went down, while training.",
            2,
            2,
            1,
            1,
        )
    ]
    assert history(lab, "select run_id, state from night_runs where reason is not null") == [
        (running.run_id, "interrupted"),
        (crashed.run_id, "crashed"),
        (queued.run_id, "waiting"),
        (to_retry.run_id, "interrupted"),
    ]

    # One that was killed while reporting had run to its end.
    steps.record_night(lab.project, "killed", datetime.now(UTC), [])
    live_status_path(lab.project).write_bytes(left)
    with night(lab):
        assert history(lab, "select state from nights") == [("finished",)]


def test_a_night_that_raises_is_failed_even_if_that_cannot_be_recorded_at_once(lab):
    with pytest.raises(InputError), night(lab) as recorder:
        recorder.started(runs(1)[0], "a core")
        raise InputError("A slip.")
    assert read_live_status(lab.project) is None

    private = lab.project.warehouse.private
    sound = private.read_bytes()
    with pytest.raises(KeyError), night(lab):
        private.write_bytes(b"damaged" * 5000)
        raise KeyError("arm")
    assert read_live_status(lab.project).state == "failed"
    private.write_bytes(sound)
    with pytest.raises(KeyboardInterrupt), night(lab):
        raise KeyboardInterrupt
    assert read_live_status(lab.project).state == "interrupted"
    assert history(lab, "select state, reason, runs_interrupted from nights") == [
        ("failed", "A slip.", 1),
        ("failed", "KeyError: 'arm'", 0),
    ]


def test_a_skipped_night_is_recorded_once_and_ages_no_ticket(vision):
    started = datetime.now(UTC)
    vision.check()
    steps.record_night(vision.project, "first", started, [], stop_requested=True)
    for reason in ("The machine was off.", "Told again."):
        record_unrun_night(vision.project, "due", started + timedelta(days=1), reason)
    record_unrun_night(vision.project, "first", started, "Told late.")
    first, due = vision.rows("from nights")
    assert (first["state"], first["tickets_opened"]) == ("stopped", 1)
    assert (due["state"], due["reason"]) == ("skipped", "The machine was off.")
    assert vision.column(f"select fresh from ({TICKETS})") == [True]

    snapshot = vision.project.warehouse.analysts_snapshot.read_bytes()
    shutil.rmtree(vision.project.home)
    record_unrun_night(vision.project, "later", started, "The machine was off.")
    assert vision.project.warehouse.analysts_snapshot.read_bytes() == snapshot
    listed = vision.command("sql", "select night_id from nights order by all").out.split()
    assert listed == ["night_id", "due", "first", "later"]
