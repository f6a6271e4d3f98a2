"""A real record, before and after its curators repaired it."""

import json
import shutil

import pytest

RECORD_CHECKS = ["anachronistic_origin", "author_mismatch", "stale_absence", "unsupported_number"]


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
