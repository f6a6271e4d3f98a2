"""A night's second reading against a stand-in, from the request to the confirmed ticket."""

import json
import shutil
import sys
from threading import Event

import pytest
from filelock import FileLock

from tasks.project.second_reader import ENDPOINT_VARIABLE, KEY_VARIABLE
from tasks.second_reader import ask_second_reader
from tasks.tickets.journal import Journal
from tests.tasks.second_reader.support import (
    DATASET,
    DROPPED_QUALIFIER,
    WRONG_GAIN,
    completion,
    configure,
    proposing,
    stand_in,
    write_project,
)

MODELS_FINDINGS = "from findings where method = 'model' order by document nulls last"


def night(lab):
    """The night's step. Returns what it told the user."""
    told = []
    ask_second_reader(lab.project, told.append, Event())
    return " ".join(told)


@pytest.fixture(scope="module")
def checked(new_lab):
    lab = new_lab()
    with stand_in() as server:
        write_project(lab, server.url)
        assert lab.check() == ""
        assert server.requests == []
    return lab


@pytest.fixture
def unread(checked, server):
    """The shared project, with no stored answer."""
    shutil.rmtree(checked.project.second_readings, ignore_errors=True)
    configure(checked, server.url)
    return checked


def test_it_is_off_unless_configured(unread):
    unread.write("remeasure.toml", "")
    assert night(unread) == ""
    assert "no second reader" in unread.command("second-read").err


def test_bad_replies_change_nothing(unread, server):
    views = ("findings", "claims", "results", "tickets", "coverage")
    before = [unread.rows(f"from {it} order by all") for it in views]
    for answer, told in (((429, {}, {}), "rate limit"), (None, "did not answer")):
        server.answer = lambda _, answer=answer: answer
        assert told in night(unread)
    assert len(server.requests) == 2
    assert not list(unread.project.second_readings.rglob("*.json"))

    server.answer = lambda _: completion("The note seems fine to me.")
    assert "3 answers had no list of proposals" in night(unread)
    assert night(unread) == ""
    assert len(server.requests) == 5

    invented = {"quote": "We never tried Treebank-Q.", "paper_quote": "It fails on long text."}
    server.answer = proposing(*([it | invented] for it in (DROPPED_QUALIFIER, WRONG_GAIN, DATASET)))
    retried = unread.command("second-read", "--retry")
    assert "3 with a quotation that is not in the paper" in retried.out
    assert [unread.rows(f"from {it} order by all") for it in views] == before


def test_the_limit_is_kept_and_notes_go_first(unread, server):
    planned = unread.command("second-read", "--dry-run", "--format", "json").json
    assert [it["topic"] for it in planned] == ["contradictions", "claims", "meanings"]
    assert server.requests == []
    # What the note says of another paper is not sent.
    assert json.loads(planned[0]["user"])["statements"] == [
        "Gated mixing matches attention at every length.",
        "The whole gain comes from the gate.",
        "Gives a convergence proof",
    ]

    def answer(_):
        with FileLock(unread.project.warehouse.lock, blocking=False):
            return completion('{"proposals": [', "length")

    server.answer = answer
    limit = f"tokens_per_night = {planned[0]['most_tokens']}"
    configure(unread, server.url, settings=limit)
    assert "2 questions left for another night, as `tokens_per_night`" in night(unread)
    (request,) = server.requests
    sent = [it["content"] for it in request.body["messages"]]
    assert sent == [planned[0]["system"], planned[0]["user"]]

    # An answer that was cut off is asked for again only with more room.
    configure(unread, server.url, settings="reply_tokens = 2000")
    assert "answered 3 questions" in night(unread)


def test_a_prompt_that_is_refused_stops_no_other(unread, server):
    refusal = 400, {"error": {"message": "Too long."}}, {}
    server.answer = lambda it: refusal if len(server.requests) == 1 else proposing()(it)
    told = night(unread)
    assert "answered 2 questions" in told
    assert "LIT-001 against gated" in told


def test_a_client_that_cannot_start_stops_no_night(unread, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "tasks.second_reader.client", None)
    assert "failed (ModuleNotFoundError)" in night(unread)


def test_no_answer_is_written_through_a_link(unread, server, tmp_path):
    unread.project.second_readings.symlink_to(tmp_path)
    try:
        assert "Remove the link" in night(unread)
    finally:
        unread.project.second_readings.unlink()
    assert server.requests == list(tmp_path.iterdir()) == []


def test_a_true_proposal_is_info_until_a_person_confirms_it(lab, server, monkeypatch):
    monkeypatch.setenv(ENDPOINT_VARIABLE, server.url)
    monkeypatch.setenv(KEY_VARIABLE, "key-of-the-user")
    write_project(lab, server.url, settings='[checks]\nsecond_reading = "error"')
    lab.check()
    right_gain = {"quote": "The lighter design is 1.1 points behind ours", "figure": "1.1"}
    right_gain |= {"row": "Gated small", "baseline_row": "Gated"}
    claims = [WRONG_GAIN, WRONG_GAIN | right_gain]
    server.answer = proposing([DROPPED_QUALIFIER], claims, [DATASET])
    assert "Of 4 proposals, 4 kept" in night(lab)
    assert lab.check() == ""

    of_note, of_paper = lab.rows(MODELS_FINDINGS)
    assert of_note["severity"] == of_paper["severity"] == "info"
    assert of_note["title"].startswith("A model suggests that gated says this only with a cond")
    assert of_note["location"] == "record/LIT-001.md:7"
    assert of_paper["title"].endswith("states 3.4, and Table 1 gives +2.4")
    assert "A language model, stand-in," in of_paper["message"]
    assert sorted(lab.column("select stated from claims where method = 'model'")) == ["1.1", "3.4"]
    assert lab.rows("select distinct dataset, method from results") == [
        {"dataset": "Treebank-Q", "method": "model"}
    ]
    assert lab.rows("from tickets where check_name = 'second_reading'") == []

    ticket_id = of_note["confirm_as"]
    assert lab.command("tickets", "dismiss", of_paper["confirm_as"], "--reason", "No.").status == 0
    assert f"{ticket_id}  info, from a model" in lab.command("tickets", "list", "--info").out
    assert "shorter than 64 tokens" in lab.command("tickets", "show", ticket_id[2:6]).out
    assert lab.command("tickets", "confirm", ticket_id, "--reason", "See §1.").status == 0

    def status():
        return lab.column("select status from tickets where ticket_id = ?", ticket_id)

    assert status() == ["open"]
    assert "a ticket already" in lab.command("tickets", "confirm", ticket_id).err

    # Neither a second night nor a lost database spends again, or loses the confirmation.
    shutil.rmtree(lab.project.home)
    assert night(lab) == ""
    assert len(server.requests) == 3
    lab.check()
    assert status() == ["open"]
    assert [it["confirmed"] for it in lab.rows(MODELS_FINDINGS)] == [True, False]
    assert lab.column("select status from tickets order by 1") == ["dismissed", "open"]
    assert lab.column("select confirm_as from findings where confirm_as is not null") == []

    # A repair resolves it, loads no answer again, and costs one question about one statement.
    loaded = "from internal.sources where kind = 'second_reading'"
    before = lab.rows(loaded)
    lab.edit("record/LIT-001.md", "every length.", "every length below 64 tokens.")
    lab.check()
    assert (status(), lab.rows(loaded)) == (["resolved"], before)
    server.answer = proposing()
    night(lab)
    (request,) = server.requests[3:]
    assert len(json.loads(request.body["messages"][1]["content"])["statements"]) == 1

    # Undoing the repair needs no new confirmation, and a damaged answer closes nothing.
    lab.edit("record/LIT-001.md", " below 64 tokens.", ".")
    lab.check()
    lab.write("second-readings/gated/damaged.json", "{")
    assert "damaged.json: This is not valid JSON" in lab.check()
    events = [it.event for it in Journal.read(lab.project).events if it.ticket_id == ticket_id]
    assert events == ["opened", "confirmed", "resolved", "reopened"]

    assert server.requests[0].headers["Authorization"] == "Bearer key-of-the-user"
    files = [it for it in lab.root.rglob("*") if it.is_file()]
    assert not [it for it in files if b"key-of-the-user" in it.read_bytes()]
