"""Taking decisions back, being done, and what an update says."""

import shutil
from datetime import UTC, datetime

import pytest

from tasks import steps
from tasks.tickets.digests.changes import read_changes
from tasks.tickets.journal import Journal
from warehouse.snapshots import reading

HINT = "-- severity: info\nselect 'vision/top' as subject, 'A hint.' as message"


@pytest.fixture(scope="module")
def original(new_lab):
    lab = new_lab()
    lab.write("papers/vision.yaml", lab.vision_paper)
    lab.write("studies/s.yaml", lab.vision_study)
    lab.write("checks/top.sql", HINT)
    lab.check()
    lab.ticket, lab.hint = lab.column(
        "select ticket_id from tickets"
        " union all select confirm_as from findings where check_name = 'top'"
    )
    return lab


@pytest.fixture
def checked(lab, original):
    shutil.copytree(original.root, lab.root, dirs_exist_ok=True)
    lab.ticket, lab.hint = original.ticket, original.hint
    return lab


def tickets(lab, *arguments):
    finished = lab.command("tickets", *arguments)
    assert finished.status == 0, finished.err
    return finished.out


def state(lab, ticket_id):
    """As the warehouse has it, which must be what a replay of the journal gives."""
    (row,) = lab.rows("select status, done from tickets where ticket_id = ?", ticket_id)
    replayed = Journal.read(lab.project).tickets[ticket_id]
    assert (replayed.status, replayed.done) == tuple(row.values())
    return replayed.status, replayed.done


def waits(lab):
    return lab.column("select confirm_as from findings where check_name = 'top'") == [lab.hint]


def test_an_acceptance_and_a_dismissal_are_taken_back_and_stay_so(checked):
    ticket = checked.ticket
    assert "no decision to take back" in tickets(checked, "reopen", ticket)
    tickets(checked, "accept", ticket)
    assert state(checked, ticket) == ("accepted", True)
    assert "accepted, done" in tickets(checked, "list")
    assert tickets(checked, "reopen", ticket[2:6]) == f"{ticket} is open again.\n"
    assert state(checked, ticket) == ("open", False)

    tickets(checked, "dismiss", ticket, "--reason", "Known.")
    assert checked.command("tickets", "reopen", ticket, "T-none").status == 2
    assert state(checked, ticket) == ("dismissed", True)
    tickets(checked, "reopen", ticket, "--reason", "Not known after all.")
    checked.check()
    assert state(checked, ticket) == ("open", False)
    assert checked.column("select reason from tickets") == ["Not known after all."]

    (checked.root / "studies/s.yaml").unlink()
    checked.edit("papers/vision.yaml", "[backbone]", "[backbone, augment]")
    checked.check()
    assert "is resolved" in checked.command("tickets", "reopen", ticket).err


def test_an_info_finding_goes_back_one_decision_at_a_time(checked):
    hint, digest = checked.hint, checked.root / "sent.json"

    def sent():
        with reading(checked.project.warehouse) as reader:
            changes = read_changes(checked.project, reader, digest, datetime.now(UTC))
        changes.mark_sent(digest)
        return [[it["ticket_id"] for it in part] for part in (changes.new, changes.resolved)]

    sent()
    tickets(checked, "dismiss", hint, "--reason", "No.")
    assert not waits(checked)
    assert "back among the findings" in tickets(checked, "reopen", hint)
    assert waits(checked) and sent() == [[], []]
    assert "no decision to take back" in tickets(checked, "reopen", hint)

    tickets(checked, "confirm", hint)
    assert sent() == [[hint], []]
    tickets(checked, "accept", hint)
    tickets(checked, "reopen", hint)
    assert state(checked, hint) == ("open", False) and not waits(checked)
    tickets(checked, "reopen", hint)
    checked.check()
    assert waits(checked) and sent() == [[], [hint]]
    assert checked.column("select confirmed from findings where check_name = 'top'") == [False]


def test_an_update_says_what_changed_and_only_runs_or_evidence_are_news(checked):
    def latest():
        checked.check()
        (event,) = checked.rows("from ticket_events order by event_number desc limit 1")
        (news,) = checked.column("select news from internal.tickets")
        return event["event"], event["reason"], news

    checked.edit("papers/vision.yaml", "id: vision", "# A line more.\nid: vision")
    event, reason, news = latest()
    assert news is None and (event == "opened" or "files or lines" in reason)

    tickets(checked, "accept", checked.ticket)
    checked.measure({"Baseline": [70, 70.1, 70.2], "Ours": [75, 75.1, 75.2]})
    event, reason, news = latest()
    assert (event, news) == ("updated", reason)
    verdict = "The verdict at reduced scale: same direction."
    assert reason.startswith(f"6 new runs in the study rerun. {verdict}")

    journal = checked.project.journal.read_text()
    checked.check()
    assert checked.project.journal.read_text() == journal
    steps.mark_tickets_seen(checked.project, [checked.ticket])
    assert latest() == ("seen", None, None)

    checked.edit("papers/vision.yaml", "augment: mixup", "augment: cutmix")
    assert latest()[2].startswith("The reported evidence has changed. Its title was “")
    assert state(checked, checked.ticket) == ("accepted", True)
