"""Two clones of a project, merged by git in either order."""

import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tasks import steps
from tasks.nights.history import record_unrun_night
from tasks.project.layout import Project
from tasks.tickets.journal import Journal

NOTE = "record/LIT-1.md"
STATED = '    stated_in: [{doc: LIT-1, quote: "2.3 points", caveat: mixup}]\n'
FINDING = {"finding_key": "k", "check_name": "c", "subject": "s", "title": "T", "message": "M"}


def git(folder, *arguments):
    settings = ("-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Work")


def test_two_clones_nights_merge_and_the_latest_decision_stands(lab, new_lab, tmp_path):
    lab.write("papers/vision.yaml", lab.vision_paper + STATED)
    lab.write(NOTE, "It is worth 2.3 points.")
    git(lab.root, "init")
    commit(lab.root)
    other, due = new_lab(), datetime(2026, 1, 1, tzinfo=UTC)
    shutil.copytree(lab.root, other.root, dirs_exist_ok=True)
    for clone, night_id, decision in ((other, "one", "accepted"), (lab, "two", "dismissed")):
        started = datetime.now(UTC)
        clone.check()
        steps.record_night(clone.project, night_id, started, [])
        record_unrun_night(clone.project, "due", due, "The machine was off.")
        steps.decide_tickets(
            clone.project, clone.column("select ticket_id from tickets"), decision, night_id
        )
    for text in ("It helps.", "It is worth 2.3 points."):
        other.write(NOTE, text)
        other.check()
    assert other.column("select status from tickets") == ["open"]
    for clone in (lab, other):
        commit(clone.root)

    journals = []
    for ours, theirs in ((lab, other), (other, lab)):
        merged = tmp_path / str(len(journals))
        git(tmp_path, "clone", ours.root, merged)
        git(merged, "pull", "--no-rebase", "--no-edit", theirs.root)
        journals.append(Journal.read(Project(merged)))
    first, second = journals
    assert (first.events, first.tickets) == (second.events, second.tickets)
    assert [(it.status, it.reason) for it in first.tickets.values()] == [("dismissed", "two")]
    git(other.root, "pull", "--no-rebase", "--no-edit", lab.root)
    other.check()
    assert other.column("select status from tickets") == ["dismissed"]


def line(minute, event, seen=None, **fields):
    """With `seen`, the event is a check's, which found that evidence."""
    finding = {"finding": FINDING | {"evidence": seen}} if seen else {}
    at = f"2026-01-01T00:{minute:02}:00Z"
    return json.dumps({"at": at, "ticket_id": "T-abcdef", "event": event, **finding, **fields})


CONFIRMED = line(2, "confirmed", of_info=True)


def status_after(tmp_path, *lines):
    project = Project(tmp_path)
    project.journal.write_text("\n".join([line(1, "opened", "e"), *lines]))
    return Journal.read(project).tickets["T-abcdef"].status


@pytest.mark.parametrize(
    ("ours", "theirs", "status"),
    [
        ([line(2, "accepted")], [line(3, "dismissed")], "dismissed"),
        ([line(3, "accepted")], [line(2, "dismissed")], "accepted"),
        ([line(2, "accepted")], [line(2, "dismissed")], "dismissed"),
        ([line(2, "dismissed")], [line(3, "resolved"), line(4, "reopened", "e")], "dismissed"),
        (
            [line(2, "accepted")],
            [line(3, "resolved"), line(4, "reopened", "e", undoes=[])],
            "accepted",
        ),
        ([line(3, "accepted")], [line(2, "dismissed"), line(4, "reopened", "f")], "accepted"),
        (
            [line(3, "accepted")],
            [line(2, "dismissed"), line(4, "resolved"), line(5, "dismissed", "e")],
            "accepted",
        ),
        # A person's reopening is a decision like another: the latest stands, against any check.
        ([line(2, "accepted"), line(4, "reopened")], [line(3, "dismissed")], "open"),
        ([line(2, "accepted"), line(3, "reopened")], [line(4, "dismissed")], "dismissed"),
        ([line(2, "accepted"), line(3, "reopened")], [line(3, "dismissed")], "open"),
        (
            [line(2, "dismissed"), line(3, "reopened")],
            [line(4, "resolved"), line(5, "dismissed", "e")],
            "open",
        ),
        ([CONFIRMED, line(4, "resolved", of_info=False)], [line(3, "accepted")], "resolved"),
        ([CONFIRMED, line(3, "resolved", of_info=False)], [line(4, "accepted")], "accepted"),
        (
            [CONFIRMED, line(3, "resolved", of_info=False)],
            [line(4, "opened", "e"), line(5, "confirmed", of_info=True)],
            "open",
        ),
    ],
)
def test_both_orders_give_one_state(tmp_path, ours, theirs, status):
    assert status_after(tmp_path, *ours, *theirs) == status
    assert status_after(tmp_path, *theirs, *ours) == status


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ([line(2, "accepted"), line(3, "resolved"), line(4, "reopened", "e")], "open"),
        ([line(2, "dismissed"), line(3, "reopened", "f")], "open"),
        ([line(2, "dismissed"), line(3, "resolved"), line(4, "dismissed", "e")], "dismissed"),
        ([line(0, "accepted")], "accepted"),
    ],
)
def test_an_earlier_releases_journal_keeps_its_state(tmp_path, lines, status):
    assert status_after(tmp_path, *lines) == status


def test_a_decision_overrules_one_from_a_clock_that_is_ahead(lab):
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    lab.write("tickets.jsonl", f"{line(1, 'opened', 'e')}\n{line(2, 'dismissed', at=tomorrow)}")
    steps.decide_tickets(lab.project, ["abcdef"], "accepted", None)
    assert Journal.read(lab.project).tickets["T-abcdef"].status == "accepted"
