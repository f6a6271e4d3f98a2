"""Scheduled nights on a team's Prefect server, through `schedule` and through a prefect.yaml."""

import json
import os
import re
import shutil
import signal
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from flows.errors import NightError
from remeasure.cli.schedule import ENTRYPOINT
from tasks.nights.schedule import Schedule, ScheduleState, read_schedule_state, write_schedule_state
from tests.flows.schedules import (
    add_runs,
    calls,
    nights,
    running,
    schedule_in_hours,
    scheduling,
)
from tests.processes import survivors

pytestmark = pytest.mark.slow

DAY = timedelta(days=1)


@pytest.fixture
def register(lab, shared_server):
    """Registers a project's deployment in this process. No runner takes its flow runs."""
    with shared_server.in_this_process():
        from flows.connection import project_key
        from flows.deployment import NightDeployment

        def registered(schedule, project=lab.project):
            project.home.mkdir(exist_ok=True)
            return NightDeployment(project, schedule, ENTRYPOINT, project_key(project))

        yield registered


def overdue(server, deployment):
    """When each of the deployment's overdue flow runs was due."""
    chosen = {
        "deployment_id": {"any_": [str(deployment.id)]},
        "expected_start_time": {"before_": datetime.now(UTC).isoformat()},
    }
    runs = server.all("flow_runs", flow_runs=chosen, sort="EXPECTED_START_TIME_ASC")
    return [datetime.fromisoformat(run["expected_start_time"]) for run in runs]


def create_late_run(server, deployment_id, due):
    state = {"type": "SCHEDULED", "state_details": {"scheduled_time": due.isoformat()}}
    return server.call("POST", f"deployments/{deployment_id}/create_flow_run", {"state": state})


def test_after_a_long_sleep_the_newest_night_gets_one_flow_run(lab, register, shared_server):
    """Prefect had planned the first of four nights. That flow run will skip itself."""
    lab.check()
    daily, newest = schedule_in_hours(lab, 12, "Asia/Kathmandu")
    deployment, first = register(daily), newest - 3 * DAY
    slept = ScheduleState(daily, until=first - timedelta(hours=1))
    write_schedule_state(lab.project, slept)
    create_late_run(shared_server, deployment.id, first)
    for _ in range(2):
        deployment.add_missed_night()
    assert overdue(shared_server, deployment) == [first, newest]
    skipped = [night["started_at"].replace(tzinfo=UTC) for night in nights(lab, "skipped")]
    assert skipped == [first + DAY, first + 2 * DAY]
    # Neither has started, so they are still due after a restart.
    register(daily)
    assert read_schedule_state(lab.project) == slept


def test_a_paused_or_changed_schedule_makes_up_for_nothing(lab, register, shared_server):
    daily, newest = schedule_in_hours(lab, 12)
    deployment, behind = register(daily), ScheduleState(daily, until=newest - DAY)
    write_schedule_state(lab.project, behind)
    for action in ("pause", "resume"):
        shared_server.call("POST", f"deployments/{deployment.id}/{action}_deployment")
        deployment.add_missed_night()
    write_schedule_state(lab.project, behind)
    register(Schedule(daily.cron, "Europe/Berlin")).add_missed_night()
    assert overdue(shared_server, deployment) == []


def test_a_deleted_deployment_or_folder_is_an_error(lab, register, shared_server):
    daily, newest = schedule_in_hours(lab, 12)
    deployment = register(daily)
    write_schedule_state(lab.project, ScheduleState(daily, until=newest - DAY))
    shared_server.call("DELETE", f"deployments/{deployment.id}")
    with pytest.raises(NightError, match="The deployment was deleted"):
        deployment.add_missed_night()
    shutil.rmtree(lab.project.home)
    with pytest.raises(NightError, match="remeasure was deleted"):
        deployment.add_missed_night()


def test_a_request_that_the_server_refuses_is_a_plain_error(shared_server):
    with shared_server.in_this_process():
        from flows.connection import connected

        with pytest.raises(NightError, match="422"), connected() as client:
            client.read_flow_runs(limit=10**6)


def test_ctrl_c_on_a_teams_server_stops_one_project_and_its_night_resumes(
    lab, new_lab, register, shared_server
):
    add_runs(lab)
    daily, newest = schedule_in_hours(lab, 12)
    # Another project, in a folder of the same name.
    ours, theirs = register(daily), register(daily, new_lab().project)
    write_schedule_state(lab.project, ScheduleState(daily, until=newest - DAY))
    lab.write("hold", "")

    def is_paused(deployment):
        return shared_server.call("GET", f"deployments/{deployment.id}")["paused"]

    with scheduling(lab, environment=shared_server.environment) as first:
        first.wait_until(lambda: calls(lab, "started"))
        family = first.family()
        os.killpg(first.pid, signal.SIGINT)
        assert "ended: Stopped" in first.succeeds()
    assert (is_paused(ours), is_paused(theirs)) == (True, False)
    assert not survivors(family)
    assert len(nights(lab, "stopped")) == 1
    assert sorted(calls(lab, "checkpointed")) == sorted(calls(lab, "started"))
    assert not (lab.project.home / "prefect/schedule").exists()

    with scheduling(lab, environment=shared_server.environment) as second:
        second.wait_until(lambda: len(overdue(shared_server, ours)) == 2)
        assert not is_paused(ours)

    wrong = shared_server.environment | {"PREFECT_API_AUTH_STRING": "remeasure:stale"}
    with scheduling(lab, environment=wrong) as refused:
        assert refused.status() == 1
    assert "does not let us in" in refused.output


def test_the_documented_prefect_yaml_runs_only_the_newest_late_night(lab, shared_server, tmp_path):
    add_runs(lab)
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    (documented,) = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert f"entrypoint: {ENTRYPOINT}\n" in documented
    lab.write("prefect.yaml", documented.replace("/srv/record", json.dumps(str(lab.root))))
    environment = shared_server.environment | {
        "PREFECT_HOME": tmp_path,
        "PREFECT_WORKER_QUERY_SECONDS": 1,
    }
    deploy = ("prefect", "--no-prompt", "deploy", "--all")
    worker = ("prefect", "worker", "start", "--pool", "record", "--type", "process")

    with running(lab, *worker, environment=environment) as working:
        working.wait_until(
            lambda: shared_server.all("work_pools", work_pools={"name": {"any_": ["record"]}})
        )
        with running(lab, *deploy, environment=environment) as deploying:
            deploying.succeeds()
        (deployment,) = shared_server.all("deployments", deployments={"name": {"any_": ["record"]}})

        def late_by(days):
            return create_late_run(shared_server, deployment["id"], datetime.now(UTC) - days * DAY)

        def states():
            runs = [shared_server.call("GET", f"flow_runs/{run['id']}") for run in late]
            return all(run["end_time"] for run in runs) and [run["state_name"] for run in runs]

        late = [late_by(1), late_by(2)]
        assert working.wait_until(states) == ["Completed", "Skipped"], working.output
        assert (len(nights(lab, "finished")), len(nights(lab, "skipped"))) == (1, 1)
        assert lab.column("select value from measured where metric = 'accuracy'") == [71, 71]

        # A night that cannot use the warehouse fails in the words that the command would use.
        lab.project.warehouse.private.write_bytes(b"damaged" * 1000)
        late = [late_by(0)]
        assert working.wait_until(states) == ["Failed"], working.output
        message = shared_server.call("GET", f"flow_runs/{late[0]['id']}")["state"]["message"]
        assert message.startswith("The warehouse cannot be written")
