"""Confirming a rule's `info` finding, on the review pages and in another clone."""

import shutil

from tasks import steps

CHECK = """\
-- severity: info
select 'vision/top' as subject, '<b>' || max(text) as message, max(text) as evidence from reported
"""


def test_a_confirmation_is_shared_by_the_journal_and_follows_the_evidence(vision, serving):
    def statuses():
        return vision.column("select status from tickets where check_name = 'top'")

    vision.write("checks/top.sql", CHECK)
    assert vision.check() == ""
    unconfirmed = vision.project.journal.read_text()
    with serving(vision) as client:
        assert "To confirm 1" in client.words("/")[0]
        assert "<b>78.4" in client.words("/findings")[0]
        assert "nothing to confirm" in client.words("/findings", method="model")[0]
        (key,) = client.page("/findings").xpath("//input[@name='finding']/@value")
        assert (
            client.act("/findings/decisions", finding=key, decision="confirmed").status_code == 303
        )
        assert "nothing to confirm" in client.words("/findings")[0]
        assert client.act("/decisions", ticket=key, decision="reopened").status_code == 303
        assert "To confirm 1" in client.words("/")[0]
        client.act("/findings/decisions", finding=key, decision="confirmed")
    assert statuses() == ["open"]

    # Another clone confirms it too, and git keeps both sides' lines.
    theirs = shutil.move(vision.project.journal, vision.root / "theirs.jsonl")
    vision.project.journal.write_text(unconfirmed)
    (finding,) = steps.judge_findings(vision.project, [key], "confirmed", "Seen here too.")
    with vision.project.journal.open("a") as journal:
        journal.write(theirs.read_text())
    steps.decide_tickets(vision.project, [finding["confirm_as"]], "dismissed", "No matter.")
    steps.check(vision.project)
    assert statuses() == ["dismissed"]

    # Nobody has seen the new evidence, so it reopens nothing by itself.
    vision.edit("checks/top.sql", "max(text) as evidence", "min(text) as evidence")
    steps.check(vision.project)
    assert statuses() == ["resolved"]
    steps.judge_findings(vision.project, [finding["confirm_as"]], "confirmed", None)
    steps.check(vision.project)
    assert statuses() == ["open"]
