"""A real record, before and after its curators repaired it."""

import json
import shutil

import pytest

from tasks.tickets.repairs import choices
from tests.tasks.add.local_arxiv import Version, serving
from warehouse.snapshots import reading

RECORD_CHECKS = ["anachronistic_origin", "author_mismatch", "stale_absence", "unsupported_number"]
RECORD_CHECKS += ["duplicate_document", "metadata_mismatch"]


def findings(lab):
    assert lab.check() == ""
    query = "from internal.findings where list_contains(?, check_name)"
    return {(it["check_name"], it["subject"]): it for it in lab.rows(query, RECORD_CHECKS)}


@pytest.fixture(scope="module")
def history(new_lab, shared):
    """With the starter's paper files. The test of the curators' repairs has none."""
    lab = new_lab(empty=False)
    record = lab.root / "record"

    def lay(name):
        for path in (shared / "record" / name).rglob("*.md"):
            lab.write(record / path.parent.name / path.name, path.read_text(encoding="utf-8"))

    shutil.rmtree(record, ignore_errors=True)
    lay("current")
    lay("before")
    (record / "literature.d/LIT-640.md").unlink()
    before = findings(lab)
    (record / "literature.d/LIT-tmp5bev1.md").unlink()
    lay("current")
    # The note on Narang et al. has a later version's SuperGLUE scores, and the paper file has v1.
    always = {("author_mismatch", "LIT-088"), ("unsupported_number", "LIT-711")}
    return lab, before, findings(lab), always


def test_both_wrong_origins_are_found_and_nothing_else(history):
    _, before, _, always = history
    origins = {("anachronistic_origin", "SOTA-032"), ("anachronistic_origin", "SOTA-192")}
    assert set(before) == origins | always
    pre_norm, qk_norm = (json.loads(before[it]["facts"]) for it in sorted(origins))
    assert pre_norm == {
        "technique": "PreNorm",
        "introduced_by": ["LIT-114"],
        "earlier": [{"document": "LIT-651", "published": "2019-10-14"}],
    }
    assert qk_norm["technique"] == "QKNorm"
    assert [it["document"] for it in qk_norm["earlier"]] == ["LIT-tmp5bev1"]


def test_the_curators_repairs_resolve_them_and_leave_the_wrong_author(history):
    lab, _, current, always = history
    assert set(current) == always
    query = "select subject, status from tickets where check_name = 'anachronistic_origin'"
    assert {it["subject"]: it["status"] for it in lab.rows(query)} == {
        "SOTA-032": "resolved",
        "SOTA-192": "resolved",
    }
    assert json.loads(current["author_mismatch", "LIT-088"]["facts"]) == {
        "recorded": "Zhai",
        "others": [{"name": "Dehghani", "document": "SOTA-192", "line": 126}],
    }


FAULTS = """
    select check_name, subject, ticket_id from tickets where status = 'open'
        and check_name in ('author_mismatch', 'metadata_mismatch', 'duplicate_document')
"""
GQA = "GQA: Training Generalized Multi-Query Transformer Models from Multi-Head Checkpoints"
MQA = "Fast Transformer Decoding: One Write-Head is All You Need"
ALIBI = "Train Short, Test Long: Attention with Linear Biases Enables Input Length Extrapolation"
ON_ARXIV = {
    "1911.02150": [Version(MQA, ["Noam Shazeer"], "2019-11-06", has_source=False)],
    "2305.13245": [Version(GQA, ["Joshua Ainslie", "James Lee-Thorp"], "2023-05-22")],
}


def test_wrong_authors_and_titles_get_the_curators_values(lab, shared, monkeypatch):
    """Two papers come from arXiv, and ALiBi from a PDF that has no stamp."""

    def lay(name):
        for path in (shared / "record-2" / name).rglob("*.md"):
            lab.write(f"record/{path.parent.name}/{path.name}", path.read_text(encoding="utf-8"))

    lay("current")
    lay("before")
    shutil.copyfile(shared / "papers/pdf/2108.12409-alibi.pdf", lab.root / "paper.pdf")
    with serving(lab, monkeypatch, ON_ARXIV, '[notes]\npapers_folder = "paper.pdf"'):
        assert "2 added, 1 with metadata only" in lab.command("add", "--record").out
    assert lab.check() == ""
    with reading(lab.project.warehouse) as reader:
        patches = {
            it["subject"]: choices(lab.project, reader, it["ticket_id"])[0].diff
            for it in reader.rows(FAULTS)
        }
    expected = {
        "LIT-024": "+first_author: 'Shazeer'",
        "LIT-100": "+first_author: 'Ainslie'",
        "SOTA-109/LIT-100": "+Ainslie et al. (2023), [LIT-100]",
        "LIT-100/title": f"+title: '{GQA}'",
        "LIT-048/title": f"+title: '{ALIBI}'",
    }
    assert patches.keys() == expected.keys()
    assert all(line in patches[subject] for subject, line in expected.items())
    assert expected["SOTA-109/LIT-100"] in patches["LIT-100"]
    lay("current")
    assert (lab.check(), lab.rows(FAULTS)) == ("", [])
