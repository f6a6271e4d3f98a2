"""Wrong averages and totals from `add` to their tickets, and what a paper file can say of them."""

import csv

from tests.quality.checks.invented_tables import (
    add_table,
    markdown,
    scores,
    spoiled,
    turned,
    weighted,
)


def test_a_footnote_on_what_is_averaged_explains_the_row_that_it_marks(lab):
    lines = spoiled(scores(), 1, 2)
    lines[2][0] += "†"
    table = markdown([lines[0], ["-"] * len(lines[0]), *lines[1:]])
    lab.write("a.md", f"{table}\n\n† Averaged over seven tasks.")
    lab.write("b.md", f"{table}\n\n† Our own run.")
    assert (lab.command("add", "a.md", "b.md").status, lab.check()) == (0, "")
    assert lab.column("select subject from tickets") == ["b/table-1/S1†/Avg."]


def test_a_drafted_paper_gets_its_ticket_and_a_persons_word_takes_it_back(lab):
    add_table(lab, spoiled(scores(), 1, 2))
    query = "select subject || ' ' || status from tickets"
    assert lab.column(query) == ["t/table-1/S1/Avg. open"]
    lab.edit(
        "papers/t.yaml", "from: Table 1", "from: Table 1\n    columns: {Avg.: {derived: true}}"
    )
    assert (lab.check(), lab.column(query)) == ("", ["t/table-1/S1/Avg. resolved"])


def test_a_person_can_say_that_a_row_is_no_plain_average(lab):
    add_table(lab, turned(spoiled(scores(), 1, 2)), "rows: {Avg.: {derived: true}}")
    assert lab.rows("from findings") == []


def test_an_annotated_formula_that_all_rows_miss_is_itself_the_suspect(lab):
    add_table(lab, scores(weighted, rows=12), "columns: {Avg.: {derived: average}}")
    assert lab.rows("from findings") == []
    (gap,) = lab.rows("from coverage where check_name = 'arithmetic_mismatch'")
    assert (gap["subject"], gap["outcome"]) == ("t/table-1/Avg.", "not_checkable")
    assert "weighted mean" in gap["detail"]


def test_the_reading_list_gets_tickets_for_its_wrong_arithmetic_and_no_other(lab, shared):
    folder = shared / "reading-list"
    assert lab.command("add", str(folder / "papers")).status == 0
    assert lab.check() == ""
    with (folder / "faults.csv").open(encoding="utf-8") as stream:
        key = list(csv.DictReader(stream))
    kinds = ("average", "average_row", "total_row", "decimal_slip")
    faults = {
        (it["file"], it["printed"]): it["expected_or_other"] for it in key if it["kind"] in kinds
    }

    findings = lab.rows("from findings where check_name = 'arithmetic_mismatch'")
    tickets = set(lab.column("select finding_key from tickets"))
    for (file, printed), expected in faults.items():
        about = [it for it in findings if file in it["location"] and printed in it["title"]]
        assert [expected in it["title"] for it in about] == [True], (file, printed)
        assert about[0]["finding_key"] in tickets
    for fault in (it for it in key if it["kind"] == "cell_delta"):
        printed = fault["printed"].rpartition("(")[2].rstrip(")")
        stated = f"prints {printed}.", f"is {fault['expected_or_other']}."
        messages = [it["message"] for it in findings if fault["file"] in it["location"]]
        assert any(all(it in message for it in stated) for message in messages), fault
    # Beyond those: a second wrong average in the Phi-3 report, one across two tables, and seven
    # tables with wrong differences.
    assert len(findings) == len(faults) + 9
