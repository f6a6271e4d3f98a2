"""Both ends of a remote run in one process."""

import shutil
import threading
from dataclasses import replace

import pytest

from tasks.runs.execute import Hardware
from tasks.runs.executors import Executor, Slot
from tasks.runs.outcomes import RunOutcome
from tasks.runs.remote.workspace import WorkerWorkspace, request_for, store_reply
from tasks.runs.scheduler import RunScheduler
from tests.tasks.runs.support import Listener, runs_of


class Clones(Executor):
    """An executor with one core at each clone of a project."""

    def __init__(self, lab, *folders):
        self.project = lab.project
        self.present = [shutil.copytree(lab.root, folder) for folder in folders]
        self.is_stopped = lambda: False

    def slots(self):
        return [Slot(str(folder), "cpu", 0) for folder in self.present]

    def attempt(self, run, slot, callbacks):
        (folder,) = [it for it in self.present if str(it) == slot.place]
        stop = threading.Event()

        def keep_going():
            if self.is_stopped():
                stop.set()
            return not stop.is_set()

        on_worker = replace(callbacks, keep_going=keep_going)
        workspace = WorkerWorkspace(folder, folder / "home")
        reply = workspace.train(request_for(self.project, run), Hardware(), on_worker)
        return store_reply(self.project, run, folder.name, reply, callbacks)


def work(executor, runs, delays=()):
    return RunScheduler([executor], 60, delays, Listener()).work(runs)


@pytest.mark.parametrize("stale", ["s.py", "data/a.bin"])
def test_a_stale_clone_trains_nothing_and_the_others_take_its_runs(lab, tmp_path, stale):
    lab.write("data/a.bin", "one")
    runs = runs_of(lab, "finish(versions={'cwd': os.getcwd()})", "corpus: {path: data}")
    clones = Clones(lab, tmp_path / "old", tmp_path / "new")
    (tmp_path / "old" / stale).write_text("finish = 0")
    assert {it.record.versions["cwd"] for it in work(clones, runs)} == {str(tmp_path / "new")}

    del clones.present[1]
    outcomes = work(clones, runs)
    assert [(it.record, it.detail.lower()[:6]) for it in outcomes] == [(None, "on old")] * 3


def test_a_result_that_never_reached_its_night_is_handed_over_once_and_not_trained_again(
    lab, tmp_path
):
    runs = runs_of(lab, "finish(tries())", "seeds: 1")
    clones = Clones(lab, tmp_path / "box")
    in_the_way = lab.write("results", "")
    assert work(clones, runs)[0].state == "crashed"
    in_the_way.unlink()
    assert [work(clones, runs)[0].record.metrics[0].value for _ in range(2)] == [1, 2]


def test_a_worker_that_is_stopped_checkpoints_and_the_retry_goes_on(lab, tmp_path):
    script = """
        if os.path.exists("checkpoint"):
            sys.exit(finish(70.0))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(os.rename("began", "checkpoint")))
        pathlib.Path("began").touch()
        time.sleep(60)
    """
    runs = runs_of(lab, script, "seeds: 1")
    clones = Clones(lab, tmp_path / "box")
    clones.is_stopped = (tmp_path / "box/began").exists
    assert work(clones, runs, delays=[0])[0].record.metrics[0].value == 70


def test_a_run_that_no_worker_began_uses_up_no_try_and_none_of_its_max_hours(lab, tmp_path):
    class Leaving(Clones):
        refusals = 2

        def attempt(self, run, slot, callbacks):
            if not self.refusals:
                return super().attempt(run, slot, callbacks)
            self.refusals -= 1
            late_news.append(callbacks.started)
            assert scheduler._clocks.seconds(run.study_id) == 0
            return RunOutcome(run, "waiting", "the worker has left", retry="unstarted")

    runs, late_news = runs_of(lab, "finish()", "seeds: 1"), []
    scheduler = RunScheduler([Leaving(lab, tmp_path / "box")], 60, [], Listener())
    assert [it.state for it in scheduler.work(runs)] == ["finished"]
    trained = scheduler._clocks.seconds("s")
    late_news[0]("a core of a worker that was given up")
    assert scheduler._clocks.seconds("s") == trained > 0
