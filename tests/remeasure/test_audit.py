import json
from textwrap import dedent

import pytest

from quality.checks import runner
from quality.checks.base import Check
from tasks.load import document_cache

PAPER = """\
    # Kelp counting

    ## Results

    Table 1 gives the accuracy of each model. KelpNet reaches {said} on Reef.

    Table 1: Accuracy on three surveys.

    | Model | Reef | Bay | Shore | Avg. |
    |---|---|---|---|---|
    | Linear | 61.3 | 55.8 | 70.4 | 62.5 |
    | Forest | 66.9 | 60.2 | 74.5 | 67.2 |
    | Boosted | 68.4 | 63.7 | 75.8 | 69.3 |
    | ConvNet | 71.6 | 64.9 | 79.2 | 71.9 |
    | KelpNet | 74.8 | 69.1 | 81.4 | {average} |
"""
SOUND = dedent(PAPER.format(said="74.8", average="75.1"))
FAULTY = dedent(PAPER.format(said="74.3", average="79.1"))


def audit(lab, *arguments):
    return lab.command("audit", *arguments)


def test_a_sound_paper_passes_and_leaves_no_file(lab):
    lab.write("sound.md", SOUND)
    before = sorted(lab.root.rglob("*"))
    done = audit(lab, "sound.md", "--strict")
    assert done.status == 0
    assert done.out.startswith("Audited 1 document with 1 table, 20 cells and 1 claim: 0 alarms")
    assert sorted(lab.root.rglob("*")) == before


def test_findings_come_by_importance_with_their_numbers_and_places(lab):
    lab.write("list/kelp.md", FAULTY)
    done = audit(lab, "list", "--format", "json")
    assert done.status == 0
    fields = ("check_name", "file", "location", "table", "row_label", "column_label")
    assert [[it[key] for key in fields] for it in done.json] == [
        ["arithmetic_mismatch", "list/kelp.md", "list/kelp.md:15", "Table 1", "KelpNet", "Avg."],
        ["prose_mismatch", "list/kelp.md", "list/kelp.md:5", "Table 1", "KelpNet", "Reef"],
    ]
    assert [(it["printed"], it["expected"], it["sentence"]) for it in done.json] == [
        ("79.1", "75.10", None),
        ("74.3", "74.8", "KelpNet reaches 74.3 on Reef."),
    ]
    assert all(it["severity"] == "warning" and it["ruled_out"] for it in done.json)

    done = audit(lab, "list", "--strict")
    assert done.status == 1
    assert done.out.count("KelpNet reaches 74.3 on Reef.") == 1
    assert 'Table 1, row "KelpNet", column "Avg."' in done.out
    assert "Ruled out: " in done.out
    assert "2 alarms" in done.out.splitlines()[-1]


def test_a_project_opens_tickets_for_the_same_findings(lab):
    lab.write("kelp.md", FAULTY)
    found = audit(lab, "kelp.md", "--format", "json").json
    assert lab.command("add", "kelp.md").status == 0
    assert lab.check() == ""
    tickets = lab.rows("select check_name, title from tickets order by check_name")
    assert tickets == [{key: it[key] for key in ("check_name", "title")} for it in found]
    assert lab.rows("select kind, treatment, stated, method, sentence from claims") == [
        {
            "kind": "value",
            "treatment": "KelpNet",
            "stated": "74.3",
            "method": "rule",
            "sentence": "KelpNet reaches 74.3 on Reef.",
        }
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.pdf", b"%PDF-1.5\n1 0 obj", "cut.pdf: "),
        ("empty.md", b"", "empty.md: Nothing was read in it."),
        ("slides.pptx", b"PK", "slides.pptx: Its format is unknown."),
        ("absent.pdf", None, "absent.pdf: There is no such file or folder."),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_stops_no_other(lab, name, content, cause):
    lab.write("kelp.md", FAULTY)
    if content is not None:
        (lab.root / name).write_bytes(content)
    done = audit(lab, name, "kelp.md", "--strict", "--format", "json")
    assert done.status == 2
    assert cause in done.err
    assert {it["file"] for it in done.json} == {"kelp.md"}


def test_with_nothing_readable_the_output_is_still_json(lab):
    done = audit(lab, "absent.pdf", "--format", "json")
    assert (done.status, json.loads(done.out)) == (2, [])


def test_files_of_one_name_are_told_apart_and_a_file_named_twice_counts_once(lab):
    lab.write("a/main.md", FAULTY)
    lab.write("b/main.md", SOUND.replace("Kelp counting", "Counting urchins"))
    done = audit(lab, "a", "b", "a/main.md", "--format", "json")
    assert [it["file"] for it in done.json] == ["a/main.md"] * 2
    assert "Audited 2 documents" in done.err


def test_a_paper_that_breaks_a_rule_fails_alone(lab, monkeypatch):
    extract = document_cache.extract_statements

    def failing(document):
        return [][0] if "urchins" in document.text else extract(document)

    monkeypatch.setattr(document_cache, "extract_statements", failing)
    lab.write("kelp.md", FAULTY)
    lab.write("odd.md", SOUND.replace("Kelp counting", "Counting urchins"))
    done = audit(lab, "odd.md", "kelp.md", "--format", "json")
    assert done.status == 2
    assert "odd.md: A fault in remeasure" in done.err
    assert len(done.json) == 2


def test_a_check_that_crashes_is_named_and_stops_no_other(lab, monkeypatch):
    load = runner.load_checks
    broken = Check(name="broken", run=lambda reader: 1 / 0, unaided=True)
    monkeypatch.setattr(runner, "load_checks", lambda reader: [broken, *load(reader)])
    lab.write("kelp.md", FAULTY)
    done = audit(lab, "kelp.md", "--format", "json")
    assert (done.status, len(done.json)) == (2, 2)
    assert "stopped the check broken" in done.err


def test_a_papers_text_stays_text(lab):
    lab.write("kelp.md", FAULTY.replace("| KelpNet", "| =Kelp\x1b[2JNet"))
    assert "\x1b" not in audit(lab, "kelp.md").out
    assert ",'=Kelp" in audit(lab, "kelp.md", "--format", "csv").out
