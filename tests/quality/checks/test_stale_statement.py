"""Sentences that the record's own fields contradict, and their look-alikes."""

import pytest

from tests.quality.checks.invented_records import checked, note, paper, raised

# Each case has a paper, a reading of it, and two practices that rest on it, all with its number.
PAPER, READING, PRACTICE = "LIT", "NOTE", "SOTA"
STALE = [
    (PAPER, "Nothing is sourced to this paper; RoPE won.", "practices"),
    (
        READING,
        "**Nothing is sourced to this paper and this reading files no practice.**",
        "practices",
    ),
    (READING, "- No practice is sourced from this paper. R1 is sound.", "practices"),
    (PAPER, "No practice is sourced here, deliberately — it is a null result.", "practices"),
    (PAPER, "**This note sources no practice and no theory.**", "practices"),
    (PAPER, "**Not filed as a practice here.** No report trains this way.", "practices"),
    (PAPER, "It is not filed as a practice.", "practices"),
    (PAPER, "**No practice from it.** Its numbers come from one split.", "practices"),
    (PAPER, "No practice cites this paper.", "practices"),
    (PAPER, "The only practice sourced to this paper is SOTA-N.", "practices"),
    (PRACTICE, "This is the only practice that cites LIT-N.", "LIT-N/practices"),
    (PAPER, "Skimmed: the layer and the appendix. No NOTE\nis filed.", "reading"),
    (PRACTICE, "LIT-N is skimmed and unread.", "LIT-N/reading"),
    (PRACTICE, "One group ran it, and nobody has contradicted it.", "contested_by"),
    (PRACTICE, "Nobody disputes it.", "contested_by"),
    (PAPER, "SOTA-N remains uncontested.", "SOTA-N/contested_by"),
    (PRACTICE, "Why *Proposed*: one group and one paper.", "status"),
    (PRACTICE, "`Proposed` because there is one paper.", "status"),
    (PRACTICE, "## Why `Proposed` and `unreplicated`", "status"),
    (PAPER, "The reason is [SOTA-N](SOTA-N.md), which is `Proposed`.", "SOTA-N/status"),
    (PAPER, "`SOTA-N` (QK-Clip) is still Proposed and says so.", "SOTA-N/status"),
    (PAPER, "The sibling is the residual (SOTA-N, now Deferred): it attends.", "SOTA-N/status"),
    (PAPER, "`SOTA-N` stays `emerging` and says why.", "SOTA-N/consensus"),
    (PRACTICE, "LIT-N is its only source.", "source"),
    (PRACTICE, "This practice rests on a single source.", "source"),
    (PAPER, "This paper is the only source of SOTA-N.", "SOTA-N/source"),
    (PAPER, "It sources SOTA-N (the rule) and SOTA-900.", "SOTA-900/source"),
    (PRACTICE, "That is why this is filed under `model-architecture`.", "tags"),
]
DOUBTFUL = [
    (PRACTICE, "SOTA-900 is the other route.\n\n**Nobody has compared them.**", "compared_against"),
    (PAPER, "Accuracy goes 81.35 → 82.87 (+1.25).", "change 1.25"),
    (PAPER, "There are three causes:\n\n- depth\n  - at 12\n- width\n\nSo.", "count three"),
    (PAPER, "The large model reaches 84.2 accuracy on Cora.", "summary 82.4"),
]
SOUND = [
    (PAPER, "Nothing was sourced to this paper."),
    (PAPER, 'Its reading ends "nothing is sourced to this paper".'),
    (PAPER, "Nothing is sourced to this paper. SOTA-N now has it as a source."),
    (PAPER, "If nothing is sourced to this paper, retire it."),
    (PAPER, "Nothing is sourced to this paper's appendix."),
    (READING, "- **R4** — hold tasks out. **Not filed as a practice**, because it is untested."),
    (READING, "## Recommendations\n\nNot filed as a practice. Nobody runs it."),
    (PAPER, "It sources SOTA-N.\n\nThe second trick is narrow. Not filed as a practice."),
    (PAPER, "The warmup trick is not filed as a practice."),
    (PAPER, "Chen et al. try it too. It sources no practice."),
    (PAPER, "Both practices sourced here are confirmed."),
    (PAPER, "Three practices are sourced to this paper."),
    (PAPER, "- Chen (2018). Not yet read."),
    (PRACTICE, "The speedup is real, and nobody disputes it."),
    (PRACTICE, "It is fast and nobody disputes it; what is contested is why."),
    (PRACTICE, "Nobody disputes that it is fast."),
    (PRACTICE, "By the letter of the rule this should now be *Proposed*."),
    (PAPER, "SOTA-N is `Active` with `consensus: contested`."),
    (PAPER, "SOTA-N is emerging as the default."),
    (PAPER, "The practice that comes from LIT-N is Proposed."),
    (PAPER, "It is the successor to SOTA-N, which is Proposed."),
    (PAPER, "SOTA-999 is `Proposed`."),
    (PRACTICE, "Proposed because of one paper, the method spread."),
    (PRACTICE, "The gate is its only source of noise."),
    (PRACTICE, "This practice has two sources."),
    (PRACTICE, "This practice has three sources."),
    (PAPER, "The source of SOTA-900 (LIT-900) disagrees."),
    (PAPER, "One practice sourced here is wrong."),
    (PAPER, "Not read: the proofs."),
    (READING, "Nothing is sourced to this paper.\n\n> **Overtaken.** R2 is now SOTA-N."),
    (PAPER, "It gives SOTA-N. `Proposed` because there is one paper."),
    (PRACTICE, "SOTA-999 is its sibling. `Proposed` because there is one paper."),
    (PRACTICE, "`Proposed` rather than this would be too weak."),
    (READING, "- **R1** — test it. Filed as SOTA-N (`Proposed`)."),
    (PRACTICE, "Filed under `encoding` alongside BPE."),
    (PRACTICE, "It is filed under `ADR-053`."),
    (PAPER, "Accuracy goes 81.35 → 82.87 (+1.5), or from 50.0 to 55.0 (+10.0%)."),
    (PAPER, "There are two causes:\n\n1. depth\n\n   It is deep.\n2. width"),
    (PAPER, "Two things follow for three models:\n\n- a\n- b\n- c"),
    (PAPER, "The large model reaches 82.41 accuracy on Cora."),
    (PAPER, "The small model reaches 79.0 accuracy on Pubmed."),
]
NUMBERS = {case[:2]: f"{at:03}" for at, case in enumerate([*STALE, *DOUBTFUL, *SOUND])}


def documents_of(kind, text, number):
    body = {kind: text.replace("-N", f"-{number}")}.get
    own, summary = f"LIT-{number}", "The large model reaches 82.4 accuracy on Cora."
    return {
        own: paper("Oak", "2020-03-10", body=body(PAPER, ""), summary=summary),
        f"NOTE-{number}": note(body(READING, ""), status="Read", paper=own),
        f"SOTA-{number}": note(
            body(PRACTICE, ""),
            status="Active",
            consensus="contested",
            source=[own, "LIT-900"],
            contested_by=["LIT-901"],
            compared_against=["SOTA-900"],
            tags=["encoding"],
        ),
        f"SOTA-tmp{number}": note(status="Active", source=own),
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    documents = {
        "LIT-900": paper("Elm", "2021-01-05"),
        "SOTA-900": note(status="Active", source="LIT-900", tags=["model-architecture"]),
    }
    for case, number in NUMBERS.items():
        documents |= documents_of(*case, number)
    return checked(tmp_path_factory.mktemp("statements"), documents)["stale_statement"]


@pytest.mark.parametrize(("kind", "text", "subject"), STALE + DOUBTFUL)
def test_a_statement_that_a_field_contradicts_is_flagged(results, kind, text, subject):
    number = NUMBERS[kind, text]
    severity = "warning" if (kind, text, subject) in STALE else "info"
    assert raised(results, f"{kind}-{number}") == {subject.replace("-N", f"-{number}"): severity}


@pytest.mark.parametrize(("kind", "text"), SOUND)
def test_a_look_alike_raises_nothing(results, kind, text):
    assert raised(results, f"{kind}-{NUMBERS[kind, text]}") == {}


def test_a_finding_names_the_field_and_rests_on_its_files(results):
    finding = results["LIT-000/practices"]
    assert finding.title == (
        "LIT-000 says that nothing is sourced to LIT-000, "
        "but SOTA-000 and SOTA-tmp000 have it under `source`"
    )
    assert finding.rests_on == ["record/SOTA-000.md", "record/SOTA-tmp000.md"]


def test_a_vault_needs_no_ids_and_a_retired_or_missing_document_proves_nothing(tmp_path):
    unsourced = "No practice is sourced to this paper."
    results = checked(
        tmp_path,
        {
            "Deep Nets": note(unsourced, arxiv="2001.00001"),
            "Go deep": note(status="Accepted", source="[[Deep Nets]]"),
            "Plan": "[[Go deep|The rule]] is still `Draft`. [[Go wide]] is `Draft`.",
            "Wide Nets": note(unsourced, arxiv="2001.00002"),
            "Go wider": note(status="Rejected", source="[[Wide Nets]]"),
            "WHY-001": note(source="[[Wide Nets]]"),
        },
        theory_prefixes="WHY",
    )["stale_statement"]
    assert raised(results) == {"Deep Nets/practices": "warning", "Plan/Go deep/status": "warning"}
    assert results["Plan/Go wide/status"].outcome == "not_checkable"
