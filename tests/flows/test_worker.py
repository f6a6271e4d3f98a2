"""Nights through a real `remeasure worker`, which has a clone of the project."""

import shutil
from contextlib import ExitStack

import pytest

from flows.environment import ScheduleServerFiles
from flows.server import schedule_server
from tests.flows.machines import Bench, most_on_one_card, write_image_study
from tests.processes import eventually, is_alive, survivors

SETTINGS = 'retry_delays = ["1s", "1s", "10m"]\n[devices]\ngpus = []\npool = "lab"\n'


def test_a_worker_needs_a_server_and_real_cards_names(lab, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    alone, mistyped = lab.command("worker"), lab.command("worker", "--gpus", "cuda:0")
    assert (alone.status, "Start `remeasure schedule`" in alone.err) == (1, True)
    assert (mistyped.status, '--gpus: "cuda:0" names no card' in mistyped.err) == (2, True)


class Team:
    """A project with no card of its own, its server, and a clone on the workers' machine."""

    def __init__(self, lab, folder, ready_prefect_database, prefect_api, running):
        self.lab, self.bench, self.running = lab, Bench(folder), running
        lab.write("remeasure.toml", SETTINGS)
        write_image_study(lab, seeds=2)
        self.clone = shutil.copytree(lab.root, folder / "clone")
        (self.clone / "tasks.py").write_text("OWNER = 'the researcher'")
        self.files = ScheduleServerFiles.under(lab.project.home / "prefect")
        ready_prefect_database(self.files.folder)
        self.serving = running.enter_context(ExitStack())
        self.start_server()
        self.api = prefect_api.of(lab.project)

    def start_server(self):
        self.server = self.serving.enter_context(schedule_server(self.files, ui=False))
        self.server.wait_until_up()

    def worker(self, cards):
        arguments = ("remeasure", "worker", "--gpus", cards)
        return self.joined(self.bench.running(*arguments, cwd=self.clone, **self.api.environment))

    def joined(self, command):
        worker = self.running.enter_context(command)
        worker.wait_to_say("Joined")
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
    night.succeeds()

    values = team.lab.column("select value from measured where device = 'cuda' order by value")
    assert values == [70.1, 70.2, 72.1, 72.2]
    assert (len(bench.diary("ended")), most_on_one_card(bench.diary())) == (4, 1)
    assert not (team.clone / "results").exists()
    queues = {run["work_queue_name"].rpartition("-")[2] for run in team.lent_runs()}
    assert queues == {"gpu0", "gpu1"}
    eventually(lambda: [run["state_type"] for run in team.lent_runs()].count("COMPLETED") == 4)

    worker.terminate()
    worker.succeeds()
    assert not list(team.clone.rglob("unstored.json"))


@pytest.mark.slow
def test_the_runs_of_a_stopped_and_of_a_killed_worker_go_to_one_that_joins_later(team):
    bench = team.bench
    bench.hold.touch()
    stopped, killed, night = team.worker("0"), team.worker("1"), team.night()
    began = bench.wait_for("began", 2, stopped, killed, night)
    family = stopped.family()
    killed.kill()
    stopped.terminate()
    stopped.succeeds()
    assert not survivors(family)
    bench.wait_for("checkpointed", 2, night)

    bench.hold.unlink()
    team.worker("1")
    night.succeeds()
    assert team.lab.column("select runs_finished from nights") == [4]
    assert (len(bench.diary("ended")), most_on_one_card(bench.diary())) == (4, 1)
    assert not [entry for entry in began if is_alive(entry["pid"])]
    assert "CRASHED" in [run["state_type"] for run in team.lent_runs()]


@pytest.mark.slow
def test_a_lent_core_heeds_a_cancel_and_the_nights_own_goes_on_without_the_server(team):
    lab, bench = team.lab, team.bench
    lab.edit("studies/images.yaml", "device: gpu", "device: cpu")
    lab.edit("remeasure.toml", "gpus = []", "gpus = []\ncpu_runs = 1")
    bench.hold.touch()
    worker, night = team.joined(bench.running("remeasure", "worker", cwd=lab.root)), team.night()
    began = bench.wait_for("began", 2, worker, night)
    assert {entry["parent"] for entry in began} == {worker.pid, night.pid}

    (lent,) = team.lent_runs()
    team.api.call("POST", f"flow_runs/{lent['id']}/set_state", {"state": {"type": "CANCELLING"}})
    bench.wait_for("began", 3, worker, night)
    assert [entry["parent"] for entry in bench.diary("checkpointed")] == [worker.pid]

    team.serving.close()
    bench.hold.unlink()
    night.wait_until(lambda: len([*lab.root.glob("results/*.json")]) >= 2)
    team.start_server()
    night.succeeds()
    assert lab.column("select reason from night_runs where state <> 'finished'") == [
        "its flow run was cancelled in Prefect"
    ]
    assert team.api.call("GET", f"flow_runs/{lent['id']}")["state_type"] == "CANCELLED"
    worker.terminate()
    worker.succeeds()
