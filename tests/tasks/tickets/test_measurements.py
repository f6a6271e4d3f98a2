"""Only a new measurement or a repair resolves a ticket that rests on runs."""

import json
import shutil

import pytest

from tasks import steps

PAPER, STUDY, NOTE = "papers/vision.yaml", "studies/s.yaml", "record/LIT-1.md"
STATED = '    stated_in: [{doc: LIT-1, quote: "2.3 points", caveat: a rerun disagrees}]\n'
REVERSED = {"Baseline": [76.0, 76.1, 76.2], "Ours": [70.0, 70.2, 70.1]}
MEASURED = "from tickets where check_name in ('effect_reversed', 'not_reproduced')"


def accept_all(lab):
    assert lab.check() == ""
    steps.decide_tickets(lab.project, lab.column(f"select ticket_id {MEASURED}"), "accepted", None)


def statuses(lab):
    assert lab.check() == ""
    return lab.column(f"select status {MEASURED} order by check_name, opened_at")


@pytest.fixture(scope="module")
def original(new_lab):
    lab = new_lab()
    lab.write(PAPER, lab.vision_paper + STATED)
    lab.write(NOTE, "It is worth 2.3 points.\n")
    lab.write("train.py", "print()\n")
    lab.write(
        STUDY,
        "id: rerun\ntests: [vision/gain]\ntrainer: {command: [python, train.py]}\n"
        "seeds: 3\nscale: full\ndataset: imagenet\n",
    )
    lab.measure(REVERSED)
    accept_all(lab)
    return lab


@pytest.fixture
def trained(lab, original):
    shutil.copytree(original.root, lab.root, dirs_exist_ok=True)
    return lab


def test_an_edited_trainer_leaves_the_tickets_until_it_has_measured_again(trained):
    history = f"from ticket_events where ticket_id in (select ticket_id {MEASURED})"
    before = trained.rows(history)
    trained.write("train.py", "print(1)  # Fixed.\n")
    assert statuses(trained) == ["accepted"] * 2
    assert all("no longer apply" in it for it in trained.column(f"select message {MEASURED}"))
    trained.measure({"Baseline": [76.0], "Ours": [78.4]})
    assert statuses(trained) == ["accepted"] * 2
    assert trained.rows(history) == before

    trained.measure({"Baseline": [76.0, 76.1, 76.2], "Ours": [78.4, 78.3, 78.5]})
    assert statuses(trained) == ["resolved"] * 2
    trained.write("train.py", "print()\n")
    assert statuses(trained) == ["accepted"] * 2
    assert not any("no longer apply" in it for it in trained.column(f"select message {MEASURED}"))


@pytest.mark.parametrize("with_run_ids", [True, False])
def test_deleted_runs_and_studies_resolve_nothing_but_a_caveat_does(trained, with_run_ids):
    if not with_run_ids:
        events = [json.loads(it) for it in trained.project.journal.read_text().splitlines()]
        for event in events:
            event.get("finding", {}).pop("runs", None)
        trained.write("tickets.jsonl", "\n".join(map(json.dumps, events)))
    for name in trained.column("select source_id from internal.runs where seed > 1"):
        (trained.root / name).unlink()
    assert statuses(trained) == ["accepted"] * 2
    (trained.root / STUDY).unlink()
    trained.write(NOTE, "It is worth 2.3 points, but a rerun disagrees.\n")
    assert statuses(trained) == ["resolved", "accepted"]
    (message,) = trained.column(f"select message {MEASURED} and status = 'accepted'")
    assert f"{STUDY} is missing" in message


def test_another_verdict_on_the_same_runs_resolves(trained):
    trained.edit(PAPER, "split: test", "split: dev")
    assert statuses(trained) == ["resolved"] * 2
    assert set(trained.column("select verdict from internal.cell_verdicts")) == {"not_comparable"}


def test_a_relabelled_row_keeps_its_ticket(trained):
    trained.edit(PAPER, "Ours", "Mine")
    assert statuses(trained) == ["accepted"] * 2
    assert "Mine" in trained.column(f"select subject {MEASURED} and document is null")[0]


def test_a_relabelled_row_with_imported_runs_keeps_its_ticket(vision):
    rows = [
        f"vision,main,{row},top-1,{seed},{value},full"
        for row, values in REVERSED.items()
        for seed, value in enumerate(values, 1)
    ]
    runs = vision.write("runs.csv", "\n".join(["paper,table,row,column,seed,value,scale", *rows]))
    assert vision.command("import-runs", str(runs)).status == 0
    accept_all(vision)
    for old, new in (("Ours", "Mine"), ("Mine", "Ours")):
        vision.edit(PAPER, old, new)
        assert statuses(vision) == ["accepted"] * 2


def test_a_users_own_check_of_runs_is_resolved_only_by_a_measurement(trained):
    def own():
        assert trained.check() == ""
        return trained.column("select status from tickets where check_name = 'low'")

    trained.write(
        "checks/low.sql",
        "select cell_id as subject, 'It is low.' as message from reported_vs_measured"
        " where measured < 72",
    )
    assert own() == ["open"]
    trained.edit(PAPER, "Ours", "Mine")
    assert own() == ["open"]
    trained.write("train.py", "print(1)\n")
    assert own() == ["open"]
    (message,) = trained.column("select message from tickets where check_name = 'low'")
    assert "no longer apply" in message
    trained.measure({"Baseline": [76.0, 76.1, 76.2]})
    assert own() == ["open"]
    trained.measure({"Mine": [78.4, 78.3, 78.5]})
    assert own() == ["resolved"]
