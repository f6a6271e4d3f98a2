"""Nights through a real `remeasure worker`, which has a clone of the project."""

import shutil
from contextlib import ExitStack

import psutil
import pytest

from flows.environment import ScheduleServerFiles
from flows.server import schedule_server
from tests.flows.machines import Bench, most_on_one_card, succeeds, write_image_study
from tests.tasks.runs.support import eventually, is_alive


def test_a_worker_needs_a_server_and_real_cards_names(lab, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    alone, mistyped = lab.command("worker"), lab.command("worker", "--gpus", "cuda:0")
    assert (alone.status, "Start `remeasure schedule`" in alone.err) == (1, True)
    assert (mistyped.status, '--gpus: "cuda:0" names no card' in mistyped.err) == (2, True)


class Team:
    """A project with no card of its own, its server, and a clone on the workers' machine."""

    def __init__(self, lab, folder, ready_prefect_database, prefect_api, running):
        self.lab, self.bench, self.running = lab, Bench(folder), running
        lab.write("remeasure.toml", 'retry_delays = ["1s", "1s", "10m"]\n[devices]\ngpus = []\npool = "lab"\n')
        write_image_study(lab, seeds=2)
        self.clone = shutil.copytree(lab.root, folder / "clone")
        (self.clone / "tasks.py").write_text("OWNER = 'the researcher'")
        files = ScheduleServerFiles.under(lab.project.home / "prefect")
        ready_prefect_database(files.folder)
        self.server = running.enter_context(schedule_server(files, ui=False))
        self.server.wait_until_up()
        self.api = prefect_api.of(lab.project)

    def worker(self, cards):
        address = {"PREFECT_API_URL": self.api.url, "PREFECT_API_AUTH_STRING": self.api.password}
        command = self.bench.running(
            "remeasure", "worker", "--gpus", cards, cwd=self.clone, no_proxy="127.0.0.1", **address
        )
        worker = self.running.enter_context(command)
        eventually(lambda: worker.poll() is not None or "Joined" in worker.output(), seconds=600)
        assert worker.poll() is None, worker.output()
        return worker

    def night(self):
        return self.running.enter_context(
            self.bench.running("remeasure", "nightly", cwd=self.lab.root)
        )

    def lent_runs(self):
        return self.api.all("flow_runs", flows={"name": {"any_": ["lent-run"]}})


@pytest.fixture
def team(lab, tmp_path, ready_prefect_database, prefect_api):
    with ExitStack() as running:
        yield Team(lab, tmp_path, ready_prefect_database, prefect_api, running)


@pytest.mark.slow
def test_a_night_runs_on_a_workers_cards_through_a_restart_of_the_server(team):
    bench = team.bench
    bench.hold.touch()
    worker, night = team.worker("0,1"), team.night()
    began = bench.wait_for("began", 2, worker, night)
    assert {(entry["card"], entry["parent"]) for entry in began} == {
        (it, worker.pid) for it in "01"
    }

    def status():
        return team.lab.command("status").out

    eventually(lambda: "card 1 of the worker" in status())
    assert "its turn has not come" in status()
    team.server.restart()
    team.server.wait_until_up()
    bench.hold.unlink()
    succeeds(night)

    values = team.lab.column("select value from measured where device = 'cuda' order by value")
    assert values == [70.1, 70.2, 72.1, 72.2]
    assert (len(bench.diary("ended")), most_on_one_card(bench.diary())) == (4, 1)
    assert not (team.clone / "results").exists()
    queues = {run["work_queue_name"].rpartition("-")[2] for run in team.lent_runs()}
    assert queues == {"gpu0", "gpu1"}
    eventually(lambda: [run["state_type"] for run in team.lent_runs()].count("COMPLETED") == 4)

    worker.terminate()
    succeeds(worker)
    assert not list(team.clone.rglob("unstored.json"))


@pytest.mark.slow
def test_the_runs_of_a_stopped_and_of_a_killed_worker_go_to_one_that_joins_later(team):
    bench = team.bench
    bench.hold.touch()
    stopped, killed, night = team.worker("0"), team.worker("1"), team.night()
    began = bench.wait_for("began", 2, stopped, killed, night)
    family = psutil.Process(stopped.pid).children(recursive=True)
    killed.kill()
    stopped.terminate()
    succeeds(stopped)
    assert not [member for member in family if is_alive(member.pid)]
    bench.wait_for("checkpointed", 2, night)

    bench.hold.unlink()
    team.worker("1")
    succeeds(night)
    assert team.lab.column("select runs_finished from nights") == [4]
    assert (len(bench.diary("ended")), most_on_one_card(bench.diary())) == (4, 1)
    assert not [entry for entry in began if is_alive(entry["pid"])]
    assert "CRASHED" in [run["state_type"] for run in team.lent_runs()]
