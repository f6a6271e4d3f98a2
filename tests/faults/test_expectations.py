"""A check that cannot see is an error, and is taken neither for a finding nor for a clean bill."""

from dataclasses import replace
from functools import partial

import pytest

from quality.causes import NO_PAPER
from quality.checks import confounded_comparison
from quality.checks.base import Skipped, Subject

CHECK = "confounded_comparison"


def give_results(results, monkeypatch):
    broken = replace(confounded_comparison.CHECK, run=lambda reader: results)
    monkeypatch.setattr(confounded_comparison, "CHECK", broken)


FAULTS = {
    "looked at nothing": partial(give_results, []),
    "no answer and no reason": partial(give_results, [Skipped(Subject(None), NO_PAPER)]),
}


def test_no_ticket_opens_or_closes_until_the_check_can_see_again(vision):
    def statuses():
        return {it["subject"]: it["status"] for it in vision.rows("from tickets")}

    vision.check()
    vision.write("papers/other.yaml", vision.vision_paper.replace("id: vision", "id: other"))
    vision.edit("papers/vision.yaml", "augment: mixup", "augment: crop")
    for words, fault in FAULTS.items():
        with pytest.MonkeyPatch.context() as monkeypatch:
            fault(monkeypatch)
            finished = vision.command("check")
        assert (finished.status, f"{CHECK} could not run" in finished.err) == (1, True)
        (error,) = vision.rows("from coverage where outcome = 'error'")
        assert (error["check_name"], words in error["detail"]) == (CHECK, True)
        assert statuses() == {"vision/gain": "open"}

    vision.check()
    assert statuses() == {"vision/gain": "resolved", "other/gain": "open"}
