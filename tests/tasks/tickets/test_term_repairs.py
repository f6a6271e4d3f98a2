"""`unsupported_term` in a project: its tickets, and the patches that resolve them."""

import shutil

import pytest

from tasks.tickets import repairs
from tasks.tickets.snapshot import current_snapshot

FILLER = "We train a network on text and report how well it does on each task.\n\n" * 80
CITATION = "Writer1 et al. (2020), [LIT-001](LIT-001.md) — [ARXIV-2001.00001](https://arxiv.org/abs/2001.00001)."
TICKETS = "from tickets where check_name = 'unsupported_term'"


def add_paper(lab, number, title, text, note=""):
    arxiv = f"200{number}.0000{number}"
    body = (
        f"# {title}\n\n## Abstract\n\n{text}\n\n## Method\n\n{FILLER}## Conclusion\n\nIt works.\n"
    )
    lab.write(f"sources/p{number}.md", body)
    lab.write(
        f"papers/p{number}.yaml", f"id: p{number}\narxiv: '{arxiv}'\nsource: sources/p{number}.md\n"
    )
    fields = f"title: {title}\narxiv: '{arxiv}'\nfirst_author: Writer{number}\nversion: 1\n"
    lab.write(
        f"record/LIT-00{number}.md", f"---\n{fields}published: 2020-0{number}-05\n---\n{note}"
    )


def add_practice(lab, number, title, source, origin=None):
    fields = f"title: {title}\nversion: 1\nsource: [{source}]\n"
    fields += f"introduced_by: [{origin}]\n" * bool(origin)
    lab.write(f"record/SOTA-00{number}.md", f"---\n{fields}---\n\n## Source\n\n{CITATION}\n")


@pytest.fixture(scope="module")
def repaired(new_lab):
    """The project once each first choice is applied, with its results and choices from before."""
    lab = new_lab()
    takeaways = "## Key takeaways\n\n- A network\n- Theoretical analysis\n- It trains on text\n"
    add_paper(lab, 1, "Heron", "We use dropout and PreNorm.", takeaways)
    add_paper(lab, 2, "Mixup", "We use it.", "It uses CutMix, and it is\nquick to train.\n")
    add_paper(lab, 3, "Egret", "We use mixup.", "It uses mixup.\n")
    lab.write(
        "record/LIT-004.md", "---\ntitle: RMSNorm\narxiv: '1901.00004'\n---\nIt uses mixup.\n"
    )
    add_practice(lab, 1, "Use mixup", "LIT-001", "LIT-001")
    add_practice(lab, 2, "Use mixup", "LIT-001, LIT-004")
    add_practice(lab, 3, "Use RMSNorm", "LIT-001", "LIT-001")
    assert lab.check() == ""
    results = lab.rows("from internal.check_results where check_name = 'unsupported_term'")
    with current_snapshot(lab.project) as reader:
        ids = {it["subject"]: it["ticket_id"] for it in reader.rows(TICKETS)}
        choices = {name: repairs.choices(lab.project, reader, it) for name, it in ids.items()}
    for name, ticket_id in ids.items():
        repairs.apply(lab.project, ticket_id, 1, choices[name][0].token)
    assert lab.check() == ""
    return lab, {it["subject"]: it for it in results}, choices


def test_each_document_has_its_outcome(repaired):
    lab, results, _ = repaired
    assert {name: it["outcome"] for name, it in results.items()} == {
        "LIT-001/theoreticalanalysis": "flagged",
        "LIT-002/cutmix": "flagged",
        "LIT-003": "passed",
        "LIT-004": "blocked",
        "SOTA-001/mixup": "flagged",
        "SOTA-002/mixup": "blocked",
        "SOTA-003/rmsnorm": "not_checkable",
    }
    assert "it may be in LIT-004, whose paper is not held" in results["SOTA-002/mixup"]["message"]
    query = "select check_name from tickets where document = 'SOTA-003'"
    assert lab.column(query) == ["anachronistic_origin"]


def test_a_practice_is_offered_the_notes_whose_papers_have_the_term(repaired):
    lab, _, choices = repaired
    assert [it.label for it in choices["SOTA-001/mixup"]] == [
        'Name LIT-002 as the source and the origin: its title has "mixup"',
        'Name LIT-003 as the source and the origin: its abstract has "mixup"',
    ]
    text = (lab.root / "record/SOTA-001.md").read_text(encoding="utf-8")
    assert "source: [LIT-002]\nintroduced_by: [LIT-002]\n" in text
    for old, new in (("Writer1", "Writer2"), ("LIT-001", "LIT-002"), ("2001.00001", "2002.00002")):
        assert text.count(new) >= CITATION.count(old)
    assert "Writer1" not in text


def test_only_an_item_that_says_nothing_else_is_removed(repaired):
    lab, _, choices = repaired
    first, second = ((lab.root / f"record/LIT-00{it}.md").read_text("utf-8") for it in (1, 2))
    assert first.endswith("\n- A network\n- It trains on text\n")
    assert len(choices["LIT-002/cutmix"]) == 1
    assert second.endswith('quick to train.\nThe paper itself never mentions "CutMix".\n')


def test_the_patches_resolve_their_tickets(repaired):
    assert [it["status"] for it in repaired[0].rows(TICKETS)] == ["resolved"] * 3


def test_a_real_notes_theoretical_analysis_is_ticketed_until_its_curators_repair_it(lab, shared):
    shutil.copyfile(shared / "papers/pdf/2108.12409-alibi.pdf", lab.root / "alibi.pdf")
    lab.write("papers/alibi.yaml", "id: alibi\narxiv: '2108.12409'\nsource: alibi.pdf\n")

    def lay(name):
        path = shared / "record-2" / name
        lab.write(f"record/{path.name}", path.read_text(encoding="utf-8"))

    lay("before/literature.d/LIT-048.md")
    lay("current/notes.d/NOTE-028.md")
    assert lab.check() == ""
    assert [it["title"] for it in lab.rows(TICKETS)] == [
        'LIT-048 credits its paper with "Theoretical analysis", which it never mentions'
    ]
    lay("current/literature.d/LIT-048.md")
    assert lab.check() == ""
    assert [it["status"] for it in lab.rows(TICKETS)] == ["resolved"]
