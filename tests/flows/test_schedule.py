"""`remeasure schedule` through the installed command, with its own server and real signals."""

import json
import re
import stat
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import httpx
import pytest

from flows.server import ScheduleServerFiles
from remeasure.cli.schedule import choose_schedule
from tasks.nights.schedule import Schedule, ScheduleState, next_night, write_schedule_state
from tests.flows.schedules import (
    active_runs,
    add_runs,
    add_study,
    calls,
    nights,
    running,
    schedule_in_hours,
    scheduling,
)
from tests.flows.support import PrefectApi
from tests.processes import eventually, survivors

ALL_CRASHED = "Every run that the night tried crashed (2 runs)."


@pytest.mark.slow
def test_a_schedule_catches_up_and_survives_kills_failures_and_manual_nights(lab, shared_server):
    """One scenario, because each start of `schedule` and each night costs seconds of imports."""
    shared_server.copy_empty_database(
        ScheduleServerFiles.under(lab.project.home / "prefect").folder
    )
    add_runs(lab)
    daily, newest = schedule_in_hours(lab, 12, "Asia/Kathmandu")
    # As an earlier release stored it.
    progress = {"until": (newest - timedelta(days=2, hours=1)).isoformat(), "night_owed": False}
    lab.write(".remeasure/schedule.json", json.dumps({"format": 1} | vars(daily) | progress))
    hold = lab.write("hold", "")

    with scheduling(lab, "--cron", daily.cron, "--timezone", daily.timezone) as killed:
        killed.wait_to_say("Next night:")
        api = PrefectApi.of(lab.project)
        check_the_server_is_private(killed, api)
        assert f'"{daily.cron}" in Asia/Kathmandu.' in killed.output
        assert re.search(r"Next night: .+ [\d-]+ \d\d:\d\d \+0545", killed.output)
        assert next_night(lab.project).served

        killed.wait_until(lambda: calls(lab, "started"))
        for rival, refusal in (("nightly", "Another night"), ("schedule", "served already")):
            refused = lab.command(rival)
            assert (refused.status, refusal in refused.err) == (1, True)

        abandoned = {run["id"] for run in active_runs(api)}
        (first,) = [run for run in active_runs(api) if run["deployment_id"]]
        # The trainers are killed with it. The night and the server must notice by themselves.
        family = killed.family()
        for member in (killed, *(it for it in family if "train.py" in it.cmdline())):
            member.kill()
        eventually(lambda: not survivors(family))
    assert datetime.fromisoformat(first["expected_start_time"]) == newest
    assert [night["started_at"].replace(tzinfo=UTC) for night in nights(lab, "skipped")] == [
        newest - timedelta(days=2),
        newest - timedelta(days=1),
    ]

    lab.write("calls.log", "")
    with scheduling(lab) as schedule:
        check_the_night_resumes_and_survives_its_server(lab, schedule, hold)
        # The port and the password are those of before.
        states = {run["id"]: run["state_type"] for run in api.all("flow_runs")}
        assert {states[run_id] for run_id in abandoned} == {"CRASHED"}
        assert not active_runs(api)
        assert len(api.all("deployments")) == 1

        check_a_night_fails_with_its_reason(lab, schedule, api)
        lab.write("crash", "")
        check_due_nights_wait_for_a_manual_one(lab, schedule, api, hold, first["deployment_id"])
        check_both_nights_failed_and_still_reported(lab)

        # Stopping the schedule stops a manual night before the server that it uses.
        finished = len(calls(lab, "started"))
        with manual_night(lab, hold, "third") as manual:
            family = schedule.family() + manual.family()
            schedule.terminate()
            assert (schedule.status(), manual.status()) == (0, 1), manual.output
    assert not survivors(family)
    assert not next_night(lab.project).served
    assert len(nights(lab, "stopped")) == 1
    assert sorted(calls(lab, "checkpointed")) == sorted(calls(lab, "started")[finished:])
    assert len(calls(lab, "finished")) == len(set(calls(lab, "finished"))) == 2
    assert lab.column("select count(*) from tickets where subject = 'vision/gain'") == [1]
    held = lab.rows("from nights where state not in ('skipped', 'interrupted') order by started_at")
    assert all(one["finished_at"] <= other["started_at"] for one, other in pairwise(held))


def check_the_server_is_private(schedule, api):
    address = api.url.removesuffix("/api")
    password_file = Path(re.search("Sign in with the line in (.*)", schedule.output)[1])
    assert f"Prefect's UI: {address}" in schedule.output
    assert api.password not in schedule.output
    assert password_file.read_text().strip() == api.password
    assert stat.S_IMODE(password_file.stat().st_mode) == 0o600
    with httpx.Client(trust_env=False, timeout=120) as stranger:
        page = stranger.get(address, headers={"Accept": "text/html"}, follow_redirects=True)
        assert "<title>Prefect" in page.text
        assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
        refused = stranger.post(f"{api.url}/flows/filter", headers={"Origin": "http://127.0.0.1:1"})
        assert refused.status_code == 401
        assert "Access-Control-Allow-Origin" not in refused.headers
    listening = [it for it in schedule.family()[0].net_connections() if it.status == "LISTEN"]
    assert {it.laddr.ip for it in listening} == {"127.0.0.1"}
    settings = api.call("GET", "admin/settings")["server"]
    assert not settings["analytics_enabled"]
    assert "flow_runs" in settings["services"]["db_vacuum"]["enabled"]


def check_the_night_resumes_and_survives_its_server(lab, schedule, hold):
    schedule.wait_until(lambda: calls(lab, "started"))
    (server,) = [it for it in schedule.family() if "flows.server_process" in it.cmdline()]
    server.kill()
    schedule.wait_to_say("is started again")
    hold.unlink()
    schedule.wait_to_say("ended: Completed")
    assert lab.column("select value from measured where metric = 'accuracy'") == [71, 71]
    (interrupted,) = nights(lab, "interrupted")
    assert interrupted["runs_interrupted"] >= 1
    assert len(nights(lab, "finished")) == 1
    assert len(nights(lab, "skipped")) == 2


def check_a_night_fails_with_its_reason(lab, schedule, api):
    """The night is one that Prefect planned from the cron expression, brought forward to now."""
    lab.edit("remeasure.toml", 'budget = "8h"', 'budget = "soon"')
    planned = schedule.wait_until(
        lambda: [it for it in api.all("flow_runs") if it["auto_scheduled"]]
    )
    now = {"type": "SCHEDULED", "state_details": {"scheduled_time": datetime.now(UTC).isoformat()}}
    api.call("POST", f"flow_runs/{planned[0]['id']}/set_state", {"state": now, "force": True})
    schedule.wait_to_say("ended: Failed")
    assert '"soon" is not a length of time' in nights(lab, "failed")[0]["reason"]
    assert '"soon"' in schedule.output.partition("ended: Failed")[2]
    assert any(run["auto_scheduled"] and run["start_time"] for run in api.all("flow_runs"))
    lab.edit("remeasure.toml", 'budget = "soon"', 'budget = "8h"')


def check_due_nights_wait_for_a_manual_one(lab, schedule, api, hold, deployment_id):
    """The manual night uses the schedule's server. Of two that come due meanwhile, one runs."""
    start_now = ("POST", f"deployments/{deployment_id}/create_flow_run", {})
    with manual_night(lab, hold, "second") as manual:
        assert active_runs(api)
        due = [api.call(*start_now)]
        schedule.wait_until(lambda: api.all("logs", logs={"text": {"query": "waits"}}))
        due.append(api.call(*start_now))
        schedule.wait_to_say("ended: Skipped")
        hold.unlink()
        assert manual.status() == 1
    assert manual.output.endswith(f"The night failed. {ALL_CRASHED}\n")
    schedule.wait_to_say("ended: Failed", times=2)
    schedule.wait_until(lambda: not active_runs(api))
    older, newer = [api.call("GET", f"flow_runs/{run['id']}")["state"] for run in due]
    assert (older["name"], newer["name"]) == ("Skipped", "Failed")
    assert ALL_CRASHED in newer["message"]
    assert len(nights(lab, "skipped")) == 3
    assert not (lab.project.home / "prefect/prefect.db").exists()


def check_both_nights_failed_and_still_reported(lab):
    assert [night["reason"] for night in nights(lab, "failed")[1:]] == [ALL_CRASHED] * 2
    assert "The trainer exited with status 1" in lab.project.report.read_text()


@contextmanager
def manual_night(lab, hold, new_study):
    """Yields `remeasure nightly` once it is training. It trains until `hold` is deleted."""
    hold.touch()
    add_study(lab, new_study)
    started = len(calls(lab, "started"))
    with running(lab, "remeasure", "nightly") as night:
        night.wait_until(lambda: len(calls(lab, "started")) > started)
        yield night


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ((), "Say when nights are to run"),
        (("--cron", "0 2 * *"), '--cron: "0 2 * *" has 4 of cron\'s 5 fields'),
        (("--cron", "0 24 * * *"), "has a bad hour"),
        (("--cron", "@daily", "--timezone", "Berlin"), 'Did you mean "Europe/Berlin"?'),
    ],
)
def test_a_bad_schedule_is_refused_before_anything_starts(lab, flags, complaint):
    refused = lab.command("schedule", *flags)
    assert (refused.status, complaint in refused.err) == (2, True), refused.err
    assert not (lab.project.home / "prefect").exists()
    assert next_night(lab.project) is None


def test_flags_come_before_the_settings_and_those_before_the_last_schedule(lab, monkeypatch):
    def chosen(cron=None, timezone=None):
        schedule, remark = choose_schedule(lab.project, cron, timezone)
        return f"{schedule.cron} in {schedule.timezone}{remark}"

    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "America/Lima")
    write_schedule_state(
        lab.project, ScheduleState(Schedule("0 1 * * *", "UTC"), datetime.now(UTC))
    )
    assert chosen() == "0 1 * * * in UTC, as last time"
    assert chosen("0 2 * * *").startswith("0 2 * * * in America/Lima, this machine's time zone")

    lab.write("remeasure.toml", '[schedule]\ncron = " 0  3 * * * "\ntimezone = "asia/tokyo"')
    assert chosen() == "0 3 * * * in Asia/Tokyo"
    assert chosen("@daily") == "0 0 * * * in Asia/Tokyo"
    assert chosen(timezone="utc") == "0 3 * * * in UTC"

    lab.write("remeasure.toml", 'schedule = "0 5 * * *"')
    assert chosen(timezone="CET") == "0 5 * * * in CET"

    lab.write("remeasure.toml", '[schedule]\ncron = "0 3 * *"')
    assert chosen("0 4 * * *", "UTC") == "0 4 * * * in UTC"
    assert "remeasure.toml:2: schedule.cron: " in lab.command("schedule").err
