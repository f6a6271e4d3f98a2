import re
from pathlib import Path

import pytest

from quality.checks import user_queries
from warehouse.snapshots import reading

HIGH = "select cell_id as subject, text || ' is high' as message from reported where value > 78;"


@pytest.fixture(scope="module")
def audits(new_lab):
    """The tickets, findings and coverage before and after a check and a note change."""
    lab = new_lab()

    def audit():
        assert lab.check() == ""
        views = ("tickets", "findings", "coverage")
        with reading(lab.project.warehouse) as reader:
            return {view: reader.grouped("check_name", f"from {view}") for view in views}

    page = (Path(__file__).parents[3] / "docs" / "own-checks.md").read_text(encoding="utf-8")
    lab.write("papers/vision.yaml", lab.vision_paper.replace("accuracy", "bleu"))
    lab.write("record/LIT-tmpab.md", "---\ntitle: A\n---\n")
    lab.write("checks/high.sql", f"\ufeff--Severity: Error\r\n{HIGH} -- done")
    lab.write("checks/scoring.sql", re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1])
    lab.write(
        "checks/dated.sql",
        "select document as subject, document, filed is not null as holds, 'No date.' as message"
        " from documents",
    )
    before = audit()
    lab.edit("checks/high.sql", "78", "79")
    (lab.root / "record/LIT-tmpab.md").unlink()
    lab.write("record/LIT-001.md", "---\ntitle: A\nformerly: [LIT-tmpab]\n---\n")
    return before, audit()


def test_a_users_query_opens_and_resolves_tickets(audits):
    before, after = audits
    (ticket,) = before["tickets"]["high"]
    assert (ticket["subject"], ticket["title"]) == ("vision/main/Ours/top-1", "78.4 is high")
    assert [it["severity"] for it in before["findings"]["high"]] == ["error"]
    assert [it["status"] for it in after["tickets"]["high"]] == ["resolved"]
    assert [it["outcome"] for it in after["coverage"]["high"]] == ["passed"]


def test_the_documented_example_gives_one_ticket_for_a_whole_table(audits):
    (ticket,) = audits[0]["tickets"]["scoring"]
    assert (ticket["subject"], ticket["repair"]) == ("vision/main", "Add `scoring` to the table.")


def test_a_finding_about_a_note_keeps_its_ticket_when_the_note_is_renamed(audits):
    (ticket,) = audits[1]["tickets"]["dated"]
    assert (ticket["subject"], ticket["status"]) == ("LIT-001", "open")


def test_a_check_with_nothing_to_look_at_says_so(audits):
    (row,) = audits[0]["coverage"]["source_mismatch"]
    assert row["outcome"] == "idle" and row["detail"].startswith("No row `quotes` another")


def test_queries_that_cannot_be_checks_fail_alone_and_touch_nothing(vision, monkeypatch):
    monkeypatch.setattr(user_queries, "MAX_SECONDS", 1)
    secret = vision.write("secret.txt", "private")
    literal = str(secret).replace("'", "''")
    faults = {
        "writes": ("delete from internal.cells", "only reads"),
        "two": (f"{HIGH} drop view reported", "exactly one query"),
        "reads": (f"select 1 as subject, content as message from read_text('{literal}')", "disabl"),
        "endless": (
            "select 1 subject, sum(hash(range)) message from range(10e15::int8)",
            "seconds",
        ),
        "unnamed": ("select 1 as subject", "column named `message`"),
        "nobody": ("select null as subject, 'x' as message", "empty `subject`"),
        "typo": ("select subject from reportd", "reportd"),
    }
    for name, (query, _) in faults.items():
        vision.write(f"checks/{name}.sql", query)
    assert vision.command("check").status == 1
    errors = {it["check_name"]: it["detail"] for it in vision.rows("from coverage")}
    for name, (_, expected) in faults.items():
        assert expected in errors[name]
    assert vision.column("select check_name from tickets") == ["confounded_comparison"]
    assert vision.column("select count(*) from reported") == [2]


def test_a_slip_is_named(lab):
    slips = {
        "checks/a: b.sql": (HIGH, "only letters"),
        "checks/fenced.sql": (f"```sql\n{HIGH}\n```", "Remove the ```"),
        "checks/high.sql": (f"-- severity: warnin\n{HIGH}", 'Did you mean "warning"'),
        "checks/source_mismatch.sql": (HIGH, "is a built-in check"),
        "remeasure.toml": ('[checks]\nsource_mismach = "off"', 'Did you mean "source_mismatch"'),
    }
    for name, (text, _) in slips.items():
        lab.write(name, text)
    for problem, (_, expected) in zip(lab.check().splitlines(), slips.values(), strict=True):
        assert expected in problem


def test_off_leaves_tickets_alone_and_info_resolves_them(vision):
    def with_severity(severity):
        vision.write("remeasure.toml", f"[checks]\nconfounded_comparison = {severity}")
        vision.check()
        found = vision.column("select severity from findings")
        return found, vision.column("select status from tickets")[0]

    assert with_severity('"Error"') == (["error"], "open")
    assert with_severity("false") == ([], "open")
    query = "select outcome from coverage where check_name = 'confounded_comparison'"
    assert vision.column(query) == ["off"]
    assert with_severity('"info"') == (["info"], "resolved")


def test_a_finding_about_no_paper_opens_beside_a_paper_file_that_never_loaded(lab):
    lab.write("papers/broken.yaml", "id: [")
    lab.write("checks/high.sql", "select 'the record' as subject, 'It is thin.' as message")
    assert "broken.yaml" in lab.check()
    assert lab.column("select status from tickets") == ["open"]
