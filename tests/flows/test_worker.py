"""Nights through Prefect's own process worker, which has a clone of the project."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from unittest.mock import patch

import psutil
import pytest

from benchmarks.counting_proxy import CountingProxy
from tasks.runs.outcomes import STOPPED_PARTWAY
from tasks.runs.scheduler import RunScheduler
from tests.flows.support import SAME_ROWS, Machine, most_on_one_card, write_image_study
from tests.processes import PATIENCE_SECONDS, eventually, survivors
from tests.tasks.runs.support import Listener

SETTINGS = 'retry_delays = ["1s", "10m"]\n[devices]\ngpus = []\npool = "{}"\n'
POOL = "flows.executors.prefect_pool"


def test_a_worker_needs_a_server_and_real_cards_names(lab, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    alone, mistyped = lab.command("worker"), lab.command("worker", "--gpus", "cuda:0")
    assert (alone.status, "Start `remeasure schedule`" in alone.err) == (1, True)
    assert (mistyped.status, '--gpus: "cuda:0" names no card' in mistyped.err) == (2, True)


class Team:
    """A project with no card of its own, its work pool, and a clone on the workers' machine."""

    def __init__(self, lab, folder, server, running):
        self.lab, self.machine, self.api, self.running = lab, Machine(folder), server, running
        self.pool = folder.name
        lab.write("remeasure.toml", SETTINGS.format(self.pool))
        write_image_study(lab, seeds=1)
        self.clone = shutil.copytree(lab.root, folder / "clone")
        (self.clone / "tasks.py").write_text("OWNER = 'the researcher'")

    def start(self, *arguments, **environment):
        quick = {"PREFECT_WORKER_QUERY_SECONDS": 1, "PREFECT_HOME": self.machine.folder / "prefect"}
        environment = self.api.environment | quick | environment
        worker = self.machine.running(*arguments, cwd=self.clone, **environment)
        self.running.enter_context(worker).wait_to_say("started!")
        worker.wait_until(lambda: "READY" in [it["status"] for it in self.queues()])
        return worker

    def queues(self):
        return self.api.call("POST", f"work_pools/{self.pool}/queues/filter", {})

    def remote_runs(self):
        ours = {"name": {"any_": [self.pool]}}
        return self.api.all("flow_runs", work_pools=ours, sort="EXPECTED_START_TIME_ASC")

    def states(self):
        return [run["state_type"] for run in self.remote_runs()]

    def notice_lost_heartbeat(self, night):
        """Only while no worker is alive, so that a slow machine cannot look like a lost worker."""
        with patch(f"{POOL}.SILENT_POLLS", 2):
            eventually(lambda: "CRASHED" in self.states(), night)


@pytest.fixture
def team(lab, tmp_path, shared_server, monkeypatch):
    with shared_server.in_this_process():
        monkeypatch.setattr(f"{POOL}.POLL_SECONDS", 0.5)
    monkeypatch.setattr(f"{POOL}.SILENT_POLLS", 10_000)
    with ExitStack() as running:
        yield Team(lab, tmp_path, shared_server, running)


@pytest.mark.slow
def test_a_stock_worker_that_is_killed_leaves_a_local_nights_rows(team, new_lab):
    lab, machine = team.lab, team.machine
    stock = ("prefect", "worker", "start", "--pool", team.pool, "--type", "process")
    machine.hold.touch()
    killed = team.start(*stock, CUDA_VISIBLE_DEVICES=0)
    with team.api.night(lab.project) as night:
        machine.wait_for("began", 1, killed, night)
        eventually(lambda: "card 0 of the worker" in lab.command("status").out, night)
        for member in killed.family():
            with suppress(psutil.NoSuchProcess):
                member.kill()
        team.notice_lost_heartbeat(night)
        machine.hold.unlink()
        team.start(*stock, CUDA_VISIBLE_DEVICES=0)
        night.result(PATIENCE_SECONDS)

    local = new_lab()
    write_image_study(local, seeds=1)
    local.write("remeasure.toml", "[devices]\ngpus = [0]\n")
    with patch.dict(os.environ, machine.environment), team.api.night(local.project) as night:
        night.result(PATIENCE_SECONDS)
    for query in SAME_ROWS:
        ordered = f"from ({query}) order by all"
        assert lab.rows(ordered) == local.rows(ordered) != []

    eventually(lambda: sorted(team.states()) == ["COMPLETED", "COMPLETED", "CRASHED"])
    assert all(run["parent_task_run_id"] for run in team.remote_runs())
    assert not (team.clone / "results").exists()
    run_id = machine.events("ended")[0]["run"]
    assert "training seed" in (lab.project.workdir(run_id) / "log.txt").read_text()
    on_server = str([team.api.all("artifacts"), team.api.all("logs")])
    assert "card 0 of the worker" in on_server
    assert "training seed" not in on_server


@pytest.mark.slow
def test_runs_can_be_cancelled_and_outlast_a_stopped_worker_and_429s(team):
    lab, machine = team.lab, team.machine
    machine.hold.touch()
    proxy = team.running.enter_context(CountingProxy(team.api.port))
    address = f"http://127.0.0.1:{proxy.port}/api"
    stopped = team.start("remeasure", "worker", "--gpus", "1")
    assert [it["concurrency_limit"] for it in team.queues() if it["name"].endswith("-gpus-1")] == [
        1
    ]
    with team.api.night(lab.project, address) as night:
        machine.wait_for("began", 1, stopped, night)
        cancelled = team.remote_runs()[0]["id"]
        team.api.call("POST", f"flow_runs/{cancelled}/set_state", {"state": {"type": "CANCELLING"}})
        machine.wait_for("began", 2, stopped, night)

        family = stopped.family()
        stopped.terminate()
        machine.wait_for("checkpointed", 2, night)
        eventually(lambda: not survivors(family))
        assert stopped.wait() == 0
        team.notice_lost_heartbeat(night)
        worker = team.start("remeasure", "worker", "--gpus", "1", PREFECT_API_URL=address)
        machine.wait_for("began", 3, worker, night)

        proxy.refusing = True
        eventually(lambda: len(proxy.refused) > 4)
        # Were a 429 taken for silence, the run would now be given up.
        with patch(f"{POOL}.SILENT_POLLS", 1):
            machine.hold.unlink()
            eventually(lambda: proxy.refused.count("POST /api/artifacts/") > 1)
            eventually(lambda: len(proxy.refused) > 12)
        proxy.refusing = False
        night.result(PATIENCE_SECONDS)

    assert lab.rows("select state, reason from night_runs order by state") == [
        {"state": "finished", "reason": None},
        {"state": "waiting", "reason": "its flow run was cancelled in Prefect"},
    ]
    assert [it["card"] for it in machine.events("began")] == ["1"] * 3
    assert most_on_one_card(machine.events()) == 1
    eventually(lambda: team.states()[::2] == ["CANCELLED", "COMPLETED"])


class BarePool:
    """A work pool and its executor, with no worker. A test sets the states that a worker would."""

    def __init__(self, team):
        from prefect import get_client

        from flows.executors.prefect_pool import PrefectPoolExecutor
        from flows.executors.prefect_worker import create_queue

        self.team, self.listener = team, Listener()
        self.client = team.running.enter_context(get_client(sync_client=True))
        create_queue(self.client, team.pool, "gpus", 1)
        team.api.call("POST", f"work_pools/{team.pool}/get_scheduled_flow_runs", {})
        eventually(lambda: {it["status"] for it in team.queues()} == {"READY"})
        self.executor = PrefectPoolExecutor(team.lab.project, team.pool, self.client)

    def start_run(self):
        """Returns the Future of the night's outcomes."""
        scheduler = RunScheduler([self.executor], PATIENCE_SECONDS, [], self.listener)
        thread = self.team.running.enter_context(ThreadPoolExecutor(1))
        self.team.running.callback(self.listener.stop_requested.set)
        return thread.submit(copy_context().run, scheduler.work, self.team.lab.plan()[:1])

    def set_state(self, kind):
        (sent,) = eventually(self.team.remote_runs)
        state = {"state": {"type": kind}, "force": True}
        self.team.api.call("POST", f"flow_runs/{sent['id']}/set_state", state)


@pytest.fixture
def pool(team):
    with team.api.in_this_process():
        yield BarePool(team)


@pytest.mark.slow
def test_a_run_that_is_killed_while_its_night_stops_has_not_crashed(pool):
    night = pool.start_run()
    pool.set_state("RUNNING")
    pool.listener.stop_requested.set()
    eventually(lambda: pool.team.states() == ["CANCELLING"], night)
    pool.set_state("CANCELLED")
    assert [(it.state, it.detail) for it in night.result()] == [("waiting", STOPPED_PARTWAY)]


@pytest.mark.slow
def test_a_worker_that_cannot_start_the_flow_crashes_no_run(pool):
    night = pool.start_run()
    pool.set_state("CRASHED")
    (outcome,) = night.result()
    assert (outcome.state, "this release of remeasure?" in outcome.detail) == ("waiting", True)


@pytest.mark.slow
def test_a_deleted_deployment_crashes_no_run(pool):
    pool.executor.slots()
    (ours,) = pool.team.api.all("deployments", work_pools={"name": {"any_": [pool.team.pool]}})
    pool.client.delete_deployment(ours["id"])
    (outcome,) = pool.start_run().result()
    assert (outcome.state, "did not take it" in outcome.detail) == ("waiting", True)


@pytest.mark.slow
def test_a_paused_pool_has_no_slots(pool):
    pool.team.api.call("PATCH", f"work_pools/{pool.team.pool}", {"is_paused": True})
    assert pool.executor.slots() == []
