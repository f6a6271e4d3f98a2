from dataclasses import replace

import pytest

from quality.causes import NO_PAPER
from quality.checks import confounded_comparison
from quality.checks.base import Skipped, Subject


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (lambda reader: reader.rows("from absent"), "absent does not exist"),
        (lambda reader: [], "looked at nothing"),
        (lambda reader: [Skipped(Subject(None), NO_PAPER)], "no answer and no reason"),
        (lambda reader: [1 / 0], "division by zero"),
    ],
)
def test_a_broken_check_is_an_error_and_closes_nothing(vision, monkeypatch, run, expected):
    vision.check()
    broken = replace(confounded_comparison.CHECK, run=run)
    monkeypatch.setattr(confounded_comparison, "CHECK", broken)
    vision.edit("papers/vision.yaml", ", augment: crop", "")

    finished = vision.command("check")
    assert finished.status == 1
    assert "confounded_comparison could not run" in finished.err
    assert expected in vision.column("select detail from coverage where outcome = 'error'")[0]
    assert vision.column("select status from tickets") == ["open"]

    monkeypatch.undo()
    vision.check()
    assert vision.column("select status from tickets") == ["resolved"]


def test_a_check_that_reads_no_note_runs_again_only_for_other_edits(vision, monkeypatch):
    vision.check()
    calls = []

    def counted(reader):
        calls.append(reader)
        return confounded_comparison.run(reader)

    check = replace(confounded_comparison.CHECK, run=counted)
    monkeypatch.setattr(confounded_comparison, "CHECK", check)
    vision.write("record/new.md", "A new note.")
    vision.check()
    assert not calls
    assert vision.column("select status from tickets") == ["open"]

    vision.edit("papers/vision.yaml", ", augment: crop", "")
    vision.check()
    assert len(calls) == 1
    assert vision.column("select status from tickets") == ["resolved"]
