"""The review pages while a night, a check or another command runs."""

import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil
import pytest

from tasks import steps
from tasks.tickets.lifecycle import update_tickets
from warehouse.writer import writing


def test_a_decision_made_during_a_night_is_kept_and_no_page_waits(vision, serving):
    project, started = vision.project, datetime.now(UTC)
    vision.write("studies/s.yaml", vision.vision_study)
    vision.check()
    (ticket,) = vision.column("select ticket_id from tickets")
    vision.write("papers/other.yaml", vision.vision_paper.replace("id: vision", "id: other"))

    def states():
        return [it.split()[1] for it in client.words("/", "//*[@class='state']", status="all")]

    with serving(vision) as client, ThreadPoolExecutor() as reviewer:
        assert "No run has measured" in client.words("/studies/rerun")[0]
        vision.measure({"Baseline": [70.25]})
        steps.ingest_files(project)
        steps.audit_warehouse(project)
        with writing(project.warehouse) as night:
            # The night has added to the journal, and has not yet published.
            update_tickets(project, night)
            form = {"ticket": ticket, "decision": "dismissed", "reason": "Known."}
            decided = reviewer.submit(client.act, "/decisions", **form)
            assert states() == ["new"]
            night.publish()
            assert states() == ["new", "new"]
        assert decided.result().status_code == 303

        steps.settle_tickets(project)
        steps.record_night(project, "night", started, [])
        assert sorted(states()) == ["dismissed", "new"]
        assert "70.25" in client.words("/studies/rerun")[0]
        assert client.words(f"/tickets/{ticket}", "//*[@class='notice']") == ["Dismissed. Known."]


def test_a_busy_port_is_named(lab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        finished = lab.command("review", "--port", str(port))
    assert finished.status == 1
    assert f"Port {port} is in use" in finished.err


@pytest.mark.slow
def test_the_command_listens_on_loopback_sees_a_check_and_ends_on_ctrl_c(lab):
    lab.check()
    lab.write("tasks.py", "raise SystemExit('a file of the user')")
    command = [Path(sys.executable).with_name("remeasure"), "review", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=lab.root, **pipes) as server:
        try:
            address, token = re.search(
                r"(http://\S+)\?token=(\w+)", server.stdout.readline()
            ).groups()
            (stored,) = lab.project.home.glob("review-*.token")
            assert (stored.read_text().strip(), stored.stat().st_mode & 0o777) == (token, 0o600)
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                client.get("/", params={"token": token})
                for page in ("/", "/papers", "/studies", "/nights", "/coverage"):
                    assert 'class="empty"' in client.get(page).text
                lab.write("papers/vision.yaml", lab.vision_paper)
                lab.check()
                assert "vision/gain" in client.get("/").text
                assert "vision/gain" in client.get("/sql?q=from+tickets").text
            process = psutil.Process(server.pid)
            assert {it.laddr.ip for it in process.net_connections()} == {"127.0.0.1"}
            children = process.children()
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=60) == ("", "")
        finally:
            server.kill()
    assert (server.returncode, stored.exists()) == (0, False)
    assert children and not any(it.is_running() for it in children)
