import re
from pathlib import Path

import pytest

from quality.checks import user_queries

HIGH = "select cell_id as subject, text || ' is high' as message from reported where value > 78;"


def tickets(lab, check="high"):
    return lab.rows("from tickets where check_name = ?", check)


def test_a_users_query_opens_and_resolves_tickets(vision):
    vision.write("checks/high.sql", f"\ufeff--Severity: Error\r\n{HIGH} -- done")
    assert vision.check() == ""
    (ticket,) = tickets(vision)
    assert (ticket["subject"], ticket["title"]) == ("vision/main/Ours/top-1", "78.4 is high")
    assert vision.column("select severity from findings where check_name = 'high'") == ["error"]

    vision.edit("checks/high.sql", "78", "79")
    vision.check()
    assert tickets(vision)[0]["status"] == "resolved"
    assert vision.column("select outcome from coverage where check_name = 'high'") == ["passed"]


def test_the_documented_example_gives_one_ticket_for_a_whole_table(vision):
    page = (Path(__file__).parents[3] / "docs" / "own-checks.md").read_text(encoding="utf-8")
    vision.write("checks/scoring.sql", re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1])
    vision.edit("papers/vision.yaml", "accuracy", "bleu")
    vision.check()
    (ticket,) = tickets(vision, "scoring")
    assert (ticket["subject"], ticket["repair"]) == ("vision/main", "Add `scoring` to the table.")


def test_a_finding_about_a_note_keeps_its_ticket_when_the_note_is_renamed(lab):
    lab.write("record/LIT-tmpab.md", "---\ntitle: A\n---\n")
    lab.write(
        "checks/dated.sql",
        "select document as subject, document, filed is not null as holds, 'No date.' as message"
        " from documents",
    )
    lab.check()
    (lab.root / "record/LIT-tmpab.md").unlink()
    lab.write("record/LIT-001.md", "---\ntitle: A\nformerly: [LIT-tmpab]\n---\n")
    lab.check()
    (ticket,) = tickets(lab, "dated")
    assert (ticket["subject"], ticket["status"]) == ("LIT-001", "open")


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


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("checks/source_mismatch.sql", HIGH, "is a built-in check"),
        ("checks/a: b.sql", HIGH, "only letters"),
        ("checks/high.sql", f"-- severity: warnin\n{HIGH}", 'Did you mean "warning"'),
        ("checks/high.sql", f"```sql\n{HIGH}\n```", "Remove the ```"),
        ("remeasure.toml", '[checks]\nsource_mismach = "off"', 'Did you mean "source_mismatch"'),
    ],
)
def test_a_slip_is_named(lab, name, text, expected):
    lab.write(name, text)
    assert expected in lab.check()


def test_off_leaves_tickets_alone_and_info_resolves_them(vision):
    def with_severity(severity):
        vision.write("remeasure.toml", f"[checks]\nconfounded_comparison = {severity}")
        vision.check()
        found = vision.column("select severity from findings")
        return found, tickets(vision, "confounded_comparison")[0]["status"]

    assert with_severity('"Error"') == (["error"], "open")
    assert with_severity("false") == ([], "open")
    query = "select outcome from coverage where check_name = 'confounded_comparison'"
    assert vision.column(query) == ["off"]
    assert with_severity('"info"') == (["info"], "resolved")


def test_a_check_with_nothing_to_look_at_says_so(vision):
    vision.check()
    (row,) = vision.rows("from coverage where check_name = 'source_mismatch'")
    assert (row["outcome"], row["detail"]) == ("idle", "No row of a paper file `quotes` another.")
