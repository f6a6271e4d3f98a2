"""Patches for stale sentences and uncorrected copies, on one project."""

import subprocess

import pytest

from tasks.project.problems import InputError
from tasks.project.settings import load_settings
from tasks.tickets import repairs
from tasks.tickets.snapshot import current_snapshot
from tests.quality.checks.invented_records import CHECKS, note, paper
from tests.tasks.tickets.support import offered

RECORD = {
    "papers/LIT-001": paper(
        "Oak",
        "2020-03-10",
        "Soups: averaging",
        arxiv="2003.00001",
        history=[{"version": 2, "note": "Said 9.75 BLEU; the paper has 0.75."}],
    ),
    "papers/LIT-002": paper("Elm", "2021-01-05", "Stews: mixing", arxiv="2101.00002"),
    "SOTA-001": note(status="Active", source="LIT-003"),
}
# A document's name, its text, and what the patch makes of the stale words.
PATCHES = {
    "bold": (
        "See [it](LIT-003.md).\n\n**The antecedent is still\nunheld.** Oak (`2003.00001`) is it.",
        "**The antecedent was still\nunheld.** The paper 2003.00001 is now filed as "
        "[LIT-001](papers/LIT-001.md). Oak",
    ),
    "two papers": (
        "It is late. The record lacks <!-- why --> Soups and Stews. ^gap",
        "The record lacked <!-- why --> Soups and Stews. Soups is now filed as LIT-001. "
        "Stews is now filed as LIT-002. ^gap",
    ),
    "cell": ("| a | b |\n|-|-|\n| x | **not held** — `2003.00001` |", "**now held as LIT-001** —"),
    "vault": (
        "Like [[Other]].\r\n\r\n- We have no note on soups\r\n- Next",
        "- We had no note on soups. On soups there is now [[LIT-001]].\n- Next",
    ),
    "folded field": (
        "---\nconsensus_note: >-\n  Soups, which this record does not\n  yet hold.\n---\n",
        "Soups, which this record did not\n  yet hold. Soups is now filed as LIT-001.",
    ),
    "quoted field": (
        "---\nsummary: 'The record lacks Soups.'\n---\n",
        "summary: 'The record lacked Soups. Soups is now filed as LIT-001.'",
    ),
    "LIT-003": (
        paper("Fir", "2019-01-05", body="Nothing is sourced to this paper."),
        "Nothing was sourced to this paper. SOTA-001 now has it as a source.",
    ),
    "LIT-004": (
        paper("Ash", "2019-02-05", body="**Not filed as a practice.** It is small."),
        "**At first not filed as a practice.** SOTA-002 now has it as a source. It is small.",
    ),
    "SOTA-002": (
        note("Nobody disputes it.", source="LIT-004", contested_by="LIT-002"),
        "Nobody disputed it. LIT-002 now contests it.",
    ),
    "status": ("SOTA-001 is `Proposed`.", "SOTA-001 was `Proposed`. SOTA-001 is now Active."),
    "status in brackets": ("The rule (SOTA-001, `Proposed`) holds.", "(SOTA-001, `Active`)"),
    "copy": (
        "LIT-001 takes 19.75 hours and\ngains **9.75** BLEU.",
        "19.75 hours and\ngains **0.75**",
    ),
}
NO_PATCH = note("Why *Proposed*: one group.", status="Active")


@pytest.fixture(scope="module")
def repaired(new_lab):
    lab = new_lab()
    lab.write("remeasure.toml", '[conventions]\nchangelog_folder = "Changes"\n')
    for name, text in (RECORD | {it: PATCHES[it][0] for it in PATCHES}).items():
        lab.write(f"record/{name}.md", text)
    lab.write("record/reasons.md", NO_PATCH)
    assert lab.check() == ""
    tickets = lab.rows("from tickets where list_contains(?, check_name)", list(CHECKS))
    tickets = {it["document"]: it["ticket_id"] for it in tickets}
    applied = tickets.pop("copy")
    with current_snapshot(lab.project) as reader:
        choices = [
            it for each in tickets.values() for it in repairs.choices(lab.project, reader, each)
        ]
    repairs.apply(lab.project, applied, 1, offered(lab, applied)[0].token)
    # Applying a ticket takes a second, so the others are applied as the diffs that are shown.
    for choice in choices:
        command = ["git", "apply", "--exclude=record/Changes/*"]
        subprocess.run(command, input=choice.diff.encode(), cwd=lab.root, check=True)
    assert lab.check() == ""
    return lab


@pytest.mark.parametrize("name", PATCHES)
def test_a_patch_mends_the_sentence_where_it_stands(repaired, name):
    assert PATCHES[name][1] in (repaired.root / f"record/{name}.md").read_text(encoding="utf-8")


def test_the_patches_resolve_their_tickets_and_raise_no_others(repaired):
    query = "select subject from findings where list_contains(?, check_name)"
    assert repaired.column(query, list(CHECKS)) == ["reasons/status"]
    assert (repaired.root / "record/reasons.md").read_text(encoding="utf-8") == NO_PATCH


def test_the_changelog_is_where_the_conventions_say(repaired):
    (entry,) = (repaired.root / "record/Changes").iterdir()
    assert 'This note said "9.75"' in entry.read_text(encoding="utf-8")


@pytest.mark.parametrize("folder", ["..", "../elsewhere", ""])
def test_a_changelog_outside_the_record_is_refused(lab, folder):
    lab.write("remeasure.toml", f'[conventions]\nchangelog_folder = "{folder}"\n')
    with pytest.raises(InputError, match="directly inside the record"):
        load_settings(lab.project)


def test_a_real_antecedent_is_ticketed_with_the_curators_note(lab, shared):
    for layer in ("current", "before"):
        for path in (shared / "record-2" / layer).rglob("*.md"):
            lab.write(f"record/{path.parent.name}/{path.name}", path.read_text(encoding="utf-8"))
    assert lab.check() == ""
    (ticket,) = lab.rows("from tickets where list_contains(?, check_name)", list(CHECKS))
    assert ticket["subject"] == "LIT-tmpy02tv/LIT-699"
    (choice,) = offered(lab, ticket["ticket_id"])
    assert (
        "+**The antecedent was still unheld.** The paper 2105.05233 is now filed as" in choice.diff
    )
    assert "[LIT-699](LIT-699.md)" in choice.diff
