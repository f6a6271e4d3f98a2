"""The files in nights/."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from tasks.nights.history import record_unrun_night, store_night
from tasks.nights.night import Night, NightRun
from tasks.report.queries import TICKETS
from tasks.runs.outcomes import STOPPED_PARTWAY

DUE = datetime(2026, 3, 1, 2, tzinfo=UTC)


def store(lab, night_id):
    runs = [
        NightRun("r1", "study", "Ours", 1, "crashed", 'It said "naïve".\nThen it died.'),
        NightRun("r2", "study", "Ours", 2, "finished"),
    ]
    store_night(lab.project, Night(night_id, DUE, DUE, "finished", runs=runs))


def test_a_night_is_one_file_whatever_its_id(lab):
    for night_id in ("first", "../not/a name", "first"):
        store(lab, night_id)
    assert len(list(lab.project.nights.iterdir())) == 2
    stored = json.loads((lab.project.nights / "2026-03-01-first.json").read_text())
    assert (stored["format"], stored["runs_crashed"], len(stored["runs"])) == (1, 1, 2)
    assert lab.check() == ""
    with_runs = lab.column("select distinct night_id from night_runs order by all")
    assert with_runs == ["../not/a name", "first"]


def test_a_night_has_failed_if_every_run_that_it_tried_crashed(lab):
    lab.check()
    crashed, untried = ("crashed", "It exited."), ("waiting", "it needs a GPU")
    cases = {
        "all crashed": ("finished", [crashed, crashed], "failed"),
        "the rest were not tried": ("finished", [crashed, untried], "failed"),
        "one gave a result": ("finished", [crashed, ("finished", "")], "finished"),
        "one made progress": ("finished", [crashed, ("waiting", STOPPED_PARTWAY)], "finished"),
        "none was tried": ("finished", [untried], "finished"),
        "nothing to do": ("finished", [], "finished"),
        "stopped early": ("stopped", [crashed], "stopped"),
    }
    for name, (state, ends, _) in cases.items():
        runs = [NightRun(f"r{seed}", "study", "Ours", seed, *end) for seed, end in enumerate(ends)]
        store_night(lab.project, Night(name, DUE, DUE, state, runs=runs))
    stored = {night["night_id"]: night for night in lab.rows("from nights")}
    assert {name: it["state"] for name, it in stored.items()} == {
        name: expected for name, (*_, expected) in cases.items()
    }
    assert stored["all crashed"]["reason"] == "Every run that the night tried crashed (2 runs)."


def test_tickets_stop_being_new_after_a_night_in_which_every_run_crashed(vision):
    vision.check()
    later = datetime.now(UTC)
    store_night(vision.project, Night("broken", later, later, "failed", "The disk is full."))
    assert vision.column(f"select fresh from ({TICKETS})") == [True]
    runs = [NightRun("r1", "study", "Ours", 1, "crashed", "It exited.")]
    store_night(vision.project, Night("crashed", later, later, "finished", runs=runs))
    assert vision.column(f"select fresh from ({TICKETS})") == [False]


def test_two_clones_nights_merge_even_if_both_skipped_the_same_one(lab, new_lab):
    clone = new_lab()
    for each, name in ((lab, "here"), (clone, "there")):
        store(each, name)
        record_unrun_night(each.project, "due", DUE, f"The machine {name} was off.")
    lab.check()
    for path in clone.project.nights.iterdir():
        assert not (lab.project.nights / path.name).exists()
        shutil.copy(path, lab.project.nights)
    assert "problem" not in lab.command("status", "--format", "csv").out
    assert lab.column("select night_id from nights order by all") == ["due", "here", "there"]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("{\n", "<<<<<<< HEAD\n", "This is not valid JSON"),
        ('"format": 1', '"format": 2', "Upgrade it"),
        ('"state": "crashed"', '"state": "fine"', 'not "fine"'),
        ('"seed": 1', '"seed": 99999999999', "seed"),
        ('"Ours"', '"\\ud800"', "arm"),
        ("2026-03-01T02:00:00+00:00", "0001-01-01T00:00:00+01:00", "started_at"),
    ],
)
def test_a_damaged_file_is_named_and_hides_no_other_night(lab, old, new, complaint):
    store(lab, "damaged")
    store(lab, "sound")
    lab.edit("nights/2026-03-01-damaged.json", old, new)
    shutil.rmtree(lab.project.home)
    problems = lab.check()
    assert problems.startswith("nights/2026-03-01-damaged.json")
    assert complaint in problems
    assert lab.column("select night_id from nights") == ["sound"]
