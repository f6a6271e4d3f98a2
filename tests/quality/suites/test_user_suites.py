import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import great_expectations.expectations as gxe
import pytest
from great_expectations.expectations.row_conditions import Column

from quality.checks import suite_findings
from quality.suites import checkpoint
from quality.suites.views import VIEWS
from tests.quality.suites.support import save_suite, tickets

SUBJECT = "vision/main/value.column_values_to_be_between"
NOTE = "---\ntitle: A note\n---\n\n| | top-1 |\n|-|-|\n| Theirs | 81.0 |\n"


def at_most(bound, **more):
    return gxe.ExpectColumnValuesToBeBetween(column="value", max_value=bound, **more)


def findings(lab):
    return {it["subject"]: it for it in lab.rows("from findings where check_name = 'own'")}


def test_a_failure_opens_a_ticket_that_names_its_row_and_the_repair_resolves_it(vision):
    vision.edit("papers/vision.yaml", "76.1", "761")
    save_suite(vision, "own", "reported", at_most(100, description="Scores are percentages."))
    assert vision.check() == ""
    (ticket,) = vision.rows("from tickets where check_name = 'own'")
    assert (ticket["subject"], ticket["status"]) == (SUBJECT, "open")
    assert ticket["title"] == "Scores are percentages: not met by 1 row of vision/main"
    assert "vision/main/Baseline/top-1: value is 761.0 (papers/vision.yaml:10)" in ticket["message"]
    assert "Ours" not in ticket["message"]
    assert "761" in vision.command("tickets", "show", ticket["ticket_id"]).out
    (result,) = vision.rows("from validation_results where suite = 'own'")
    assert (result["success"], result["unexpected_rows"]) == (False, ["vision/main/Baseline/top-1"])

    vision.edit("papers/vision.yaml", "761", "76.1")
    vision.check()
    assert tickets(vision) == {SUBJECT: "resolved"}
    assert vision.column("select outcome from coverage where check_name = 'own'") == ["passed"]
    assert vision.column("select success from validation_results where suite = 'own'") == [True]


def test_the_manuals_example_opens_the_ticket_that_it_shows(vision, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/expectations.md").read_text(encoding="utf-8")
    code, shown, *_ = re.findall(r"```(?:python|text)\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(vision.root)
    exec(code, {})
    vision.edit("papers/vision.yaml", "76.1", "761")
    vision.check()
    (ticket,) = vision.rows("from tickets where check_name = 'plausible_scores'")
    title, row = shown.strip().split("\n\n")
    assert (ticket["title"], row in ticket["message"]) == (title, True)


def test_a_dismissal_holds_until_the_rows_change(vision):
    save_suite(vision, "own", "reported", at_most(77))
    vision.check()
    (ticket_id,) = vision.column("select ticket_id from tickets where check_name = 'own'")
    vision.command("tickets", "dismiss", ticket_id, "--reason", "It is right.")

    other = gxe.ExpectColumnValuesToNotBeNull(column="text")
    save_suite(vision, "own", "reported", other, at_most(78, description="Reworded"))
    vision.edit("papers/vision.yaml", "tables:", "\n\ntables:")
    shutil.rmtree(vision.project.home)
    vision.check()
    assert tickets(vision) == {SUBJECT: "dismissed"}

    vision.edit("papers/vision.yaml", "78.4", "79.4")
    vision.check()
    assert tickets(vision) == {SUBJECT: "open"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_mostly_conditions_parameters_and_severities_are_those_of_the_library(vision):
    def longer_than(column, **more):
        return gxe.ExpectColumnValueLengthsToBeBetween(column=column, max_value=4, **more)

    save_suite(
        vision,
        "own",
        "reported",
        longer_than("row_label", mostly=0.5),
        longer_than("cell_id", mostly=0.5, severity="warning"),
        longer_than("dataset", severity="info"),
        at_most(77, row_condition=(Column("row_label") == "Baseline") & (Column("value") > 0)),
        at_most({"$PARAMETER": "top"}, row_condition='text != "78.4"', condition_parser="pandas"),
        gxe.ExpectColumnValuesToBeBetween(column="shots", min_value=0),
        suite_parameters={"top": 70},
    )
    vision.check()
    results = vision.rows("from validation_results where suite = 'own'")
    assert [it["success"] for it in results] == [True, False, False, True, False, True]
    assert [it["unexpected_count"] for it in results] == [1, 2, 2, 0, 1, 0]

    def severities():
        found = findings(vision).items()
        return {subject.split("/")[2].split(".")[0]: it["severity"] for subject, it in found}

    assert severities() == {"cell_id": "warning", "dataset": "info", "value": "error"}
    assert len(tickets(vision)) == 2
    # No row has `shots`, so nothing has agreed.
    query = "select outcome from coverage where subject like 'reported/shots%'"
    assert vision.column(query) == ["not_checkable"]

    vision.write("remeasure.toml", '[checks]\nown = "warning"')
    assert vision.check() == ""
    assert severities() == {"cell_id": "warning", "dataset": "info", "value": "warning"}


def test_expectations_of_a_whole_column_or_table_give_what_was_observed(vision):
    save_suite(
        vision,
        "own",
        "results",
        gxe.ExpectTableRowCountToBeBetween(min_value=3),
        gxe.ExpectColumnMeanToBeBetween(column="value", max_value=50),
        gxe.ExpectColumnToExist(column="absent"),
        gxe.ExpectColumnDistinctValuesToEqualSet(column="row_label", value_set=["Ours", "Big"]),
    )
    save_suite(vision, "empty", "results")
    vision.check()
    found = {subject: it["message"] for subject, it in findings(vision).items()}
    assert found.pop("results/table_row_count_to_be_between").endswith("Observed: 2")
    assert found.pop("results/value.column_mean_to_be_between").endswith("Observed: 77.25")
    assert found.pop("results/row_label.column_distinct_values_to_equal_set").endswith(
        'Observed: {"missing": ["Big"], "unexpected": ["Baseline"]}'
    )
    assert list(found) == ["results/absent.column_to_exist"]
    outcomes = vision.column("select outcome from coverage where check_name = 'empty'")
    assert outcomes == ["not_checkable"]


def test_a_date_is_compared_with_a_date(vision):
    vision.write("record/old.md", "---\npublished: 2019-03-04\n---\n")
    vision.write("record/undated.md", NOTE)
    recent = gxe.ExpectColumnValuesToBeBetween(column="published", min_value=date(2020, 1, 1))
    save_suite(vision, "own", "documents", recent)
    vision.check()
    assert [it["document"] for it in findings(vision).values()] == ["old"]


def test_two_bounds_on_one_column_share_a_ticket_that_shows_both(vision):
    at_least = gxe.ExpectColumnValuesToBeBetween(column="value", min_value=77, severity="warning")
    save_suite(vision, "own", "reported", at_least, at_most(77))
    vision.check()
    (finding,) = findings(vision).values()
    assert finding["severity"] == "error"
    assert all(f"value is {it}" in finding["message"] for it in (76.1, 78.4))


def test_past_the_cap_there_is_one_ticket_and_earlier_ones_stay(vision, monkeypatch):
    monkeypatch.setattr(suite_findings, "MAX_TICKETS_PER_EXPECTATION", 2)
    save_suite(vision, "own", "reported", at_most(77))
    vision.write("record/a.md", NOTE)
    vision.check()
    before = tickets(vision)
    assert {it["document"] for it in findings(vision).values()} == {None, "a"}

    vision.write("record/b.md", NOTE)
    vision.check()
    shared = "reported/value.column_values_to_be_between"
    assert tickets(vision) == before | {shared: "open"}
    assert "3 rows of reported, in 3 places" in findings(vision)[shared]["title"]

    (vision.root / "record/a.md").unlink()
    vision.check()
    after = {subject.partition("/")[0]: status for subject, status in tickets(vision).items()}
    assert after == {"vision": "open", "a": "resolved", "b": "open", "reported": "resolved"}


@pytest.mark.parametrize("how", ["deleted", "off"])
def test_the_tickets_of_a_suite_that_no_longer_runs_stay_as_they_are(vision, how):
    save_suite(vision, "own", "reported", at_most(77))
    vision.check()
    if how == "deleted":
        (vision.root / "expectations/own.json").unlink()
    else:
        vision.write("remeasure.toml", '[checks]\nown = "off"')
    assert vision.check() == ""
    assert (tickets(vision), findings(vision)) == ({SUBJECT: "open"}, {})
    assert vision.rows("from validation_results where suite = 'own'") == []


def test_a_ticket_about_runs_stays_while_those_runs_are_missing(vision):
    vision.write("studies/s.yaml", vision.vision_study)
    vision.measure({"Ours": [70, 99]})
    save_suite(vision, "own", "measured", at_most(90))
    vision.check()
    (finding,) = findings(vision).values()
    assert "rerun, Ours, seed 2, test, accuracy: value is 99.0" in finding["message"]
    shutil.rmtree(vision.project.results)
    vision.check()
    assert tickets(vision) == {"rerun/value.column_values_to_be_between": "open"}


def test_a_suite_on_tickets_follows_decisions_and_never_judges_its_own(vision):
    vision.check()
    (ticket_id,) = vision.column("select ticket_id from tickets")
    none_open = gxe.ExpectColumnValuesToNotBeInSet(column="status", value_set=["open"])
    save_suite(vision, "own", "tickets", none_open)
    subject = "tickets/confounded_comparison/status.column_values_to_not_be_in_set"
    for _ in range(2):
        vision.check()
        assert tickets(vision) == {subject: "open"}

    # The first audit of a rebuilt database sees no tickets, which must not pass for a repair.
    shutil.rmtree(vision.project.home)
    for _ in range(2):
        vision.check()
    assert vision.column("select distinct event from ticket_events") == ["opened"]

    vision.command("tickets", "accept", ticket_id)
    vision.check()
    assert tickets(vision) == {subject: "resolved"}


def test_every_public_view_can_be_validated_and_its_rows_named(vision):
    vision.write("studies/s.yaml", vision.vision_study)
    vision.measure({"Ours": [78, 79, 80], "Baseline": [75, 76, 77]})
    vision.write("record/LIT-1.md", NOTE + "\nIt gains 2.3 points on LIT-2.\n")
    vision.check()
    columns = "select table_name, column_name from duckdb_columns() where schema_name = 'main'"
    first = dict(map(dict.values, vision.rows(f"{columns} and not internal and column_index = 1")))
    assert set(first) == set(VIEWS)
    filled = {view for view in VIEWS if vision.rows(f"from {view} limit 1")}
    for view, column in first.items():
        save_suite(vision, f"of_{view}", view, gxe.ExpectColumnValuesToBeNull(column=column))
    assert vision.check() == ""
    flagged = vision.column("select check_name from findings where check_name like 'of_%'")
    assert set(flagged) == {f"of_{view}" for view in filled}
    assert len(filled) > 10


def test_only_a_change_to_what_a_suite_reads_validates_it_again(vision, monkeypatch):
    vision.write("record/a.md", NOTE)
    save_suite(vision, "own", "reported", at_most(80))
    vision.check()
    with monkeypatch.context() as patch:
        patch.delattr(checkpoint, "run_checkpoint")
        vision.edit("record/a.md", "| | top-1", "A new line.\n\n| | top-1")
        vision.check()
        assert [it["location"] for it in findings(vision).values()] == ["record/a.md:9"]
    vision.edit("record/a.md", "81.0", "79.0")
    vision.check()
    assert list(tickets(vision).values()) == ["resolved"]


STEPS_WITH_NOTHING_TO_VALIDATE = """
import sys
from datetime import UTC, datetime
from datetime import date
from pathlib import Path

from remeasure.cli.app import app
from tasks import steps
from tasks.project.layout import Project
from tasks.report.page import write_report

project = Project(Path.cwd())
steps.check(project)
Path("record/new.md").write_text("A note with no table.")
steps.check(project)
for night in ("one", "two"):
    steps.ingest_files(project)
    steps.audit_warehouse(project)
    steps.settle_tickets(project)
    steps.plan_runs(project)
    steps.record_night(project, night, datetime.now(UTC), [])
    write_report(project, [])
app(["audit", "record"], standalone_mode=False)
assert "great_expectations" not in sys.modules
"""


def test_the_library_is_not_imported_while_nothing_is_new(vision):
    """Even with a failing suite, one that crashes, and a file that a gate has rejected."""
    vision.write("studies/s.yaml", vision.vision_study)
    vision.measure({"Ours": [70, 140]})
    save_suite(vision, "own", "reported", at_most(77))
    save_suite(
        vision, "crash", "reported", gxe.ExpectColumnMeanToBeBetween(column="text", min_value=0)
    )
    assert "crash could not run" in vision.command("check").err
    command = [sys.executable, "-c", STEPS_WITH_NOTHING_TO_VALIDATE]
    subprocess.run(command, cwd=vision.root, check=True)
    assert tickets(vision) == {SUBJECT: "open"}
