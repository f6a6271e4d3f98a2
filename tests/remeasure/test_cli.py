import csv
import io
import json
import subprocess
import sys

import pytest
from rich.console import Console

from remeasure.cli import output


@pytest.fixture
def ticket_id(vision):
    vision.check()
    return vision.column("select ticket_id from tickets")[0]


def test_check_is_strict_only_when_asked_and_only_about_open_tickets(vision):
    first = vision.command("check")
    assert (first.status, "new  confounded_comparison  vision/gain" in first.out) == (0, True)
    second = vision.command("check", "--strict")
    assert (second.status, "confounded_comparison" in second.out) == (1, False)
    vision.command("tickets", "accept", vision.column("select ticket_id from tickets")[0])
    assert vision.command("check", "--strict").status == 0


def test_a_records_changelog_is_not_counted_among_its_notes(lab):
    lab.write("record/LIT-1.md", "---\nstatus: Active\n---\nA note.")
    lab.write("record/changelog.d/repair.md", "A repair.")
    assert "Audited 0 papers, 1 note," in lab.command("check").out


def test_reviewing_a_ticket(vision, ticket_id):
    assert ticket_id in vision.command("tickets", "list").out
    assert vision.command("tickets", "dismiss", ticket_id[2:6], "--reason", "[b]Fine").status == 0
    assert vision.command("tickets", "list", "--format", "json").json == []
    assert "dismissed" in vision.command("tickets", "list", "--all").out
    shown = vision.command("tickets", "show", ticket_id.lower()).out
    for words in ("augment (crop → mixup)", "papers/vision.yaml:16", "dismissed: [b]Fine"):
        assert words in shown
    (ticket,) = vision.command("tickets", "show", ticket_id, "--format", "json").json
    assert [event["event"] for event in ticket["history"]] == ["opened", "dismissed"]


def test_bad_usage_exits_2_and_changes_nothing(vision, ticket_id):
    journal = vision.project.journal.read_text()
    for arguments, expected in (
        (["tickets", "dismiss", ticket_id], "--reason"),
        (["tickets", "dismiss", ticket_id, "--reason", " "], "needs a reason"),
        (["tickets", "accept", ticket_id, "T-nope"], 'no ticket "T-nope"'),
        (["tickets", "show", ""], "no ticket"),
        (["sql", "from claim_verdict"], "claim_verdicts"),
        (["sql", "select 1", "--format", "xml"], "xml"),
        (["nightly", "--budget", "10"], "Give its unit"),
        (["init", "."], "already a project"),
        (["-C", str(vision.root.parent), "check"], "is not a project"),
        (["-C", str(vision.root / "absent"), "check"], "no folder"),
    ):
        finished = vision.command(*arguments)
        assert (finished.status, finished.out) == (2, ""), arguments
        assert expected in finished.err
    assert vision.project.journal.read_text() == journal


def test_a_query_in_a_new_project_builds_the_warehouse_and_opens_no_ticket(vision):
    (row,) = vision.command("sql", "from reported limit 1", "--format", "json").json
    assert (row["value"], row["factors"]) == (76.1, {"augment": "crop", "backbone": "resnet"})
    assert not vision.project.journal.exists()


def test_json_is_valid_whatever_the_query_returns(lab):
    query = (
        "select 'nan'::double as a, 1.50 as a, date '2020-10-08' as d, [now()][2] as t, now() as n"
    )
    (row,) = lab.command("sql", query, "--format", "json").json
    assert list(row.values())[:4] == [None, 1.5, "2020-10-08", None]


@pytest.mark.parametrize("text", ["±\x1b😀", "caf\udce9.pdf"])
def test_json_is_ascii_and_keeps_every_digit(capsys, text):
    row = [text, 0.1 + 0.2, 1e-7, 2**100, {"step": [1.0, None]}, {"norm": "pre"}]
    output.print_rows([*"abcdefg"], [[*row, float("inf")]], output.Format.json)
    printed = capsys.readouterr().out
    assert printed.isascii() and [*json.loads(printed)[0].values()] == [*row, None]


def test_text_stays_text_in_spreadsheets_and_terminals(capsys):
    texts = [
        "=1+1",
        "@A1",
        "+ FixNorm",
        "-1+cmd|x",
        "-2+3",
        "+0.45",
        "-4e-05",
        "a\x1b[2Jb",
        "[red]c",
    ]
    output.print_rows(["=text"], [[text] for text in texts], output.Format.csv)
    cells = [cell for (cell,) in csv.reader(io.StringIO(capsys.readouterr().out))]
    assert cells[:6] == ["'=text", "'=1+1", "'@A1", "'+ FixNorm", "'-1+cmd|x", "'-2+3"]
    assert cells[6:8] == ["+0.45", "-4e-05"]
    output.print_rows(["text"], [[text] for text in texts], output.Format.table)
    assert capsys.readouterr().out.endswith("a\ufffd[2Jb\n[red]c\n")


@pytest.mark.parametrize(("columns", "lines"), [(2, 3), (12, 13)])
def test_a_terminal_gets_a_table_if_it_fits_and_records_if_not(monkeypatch, columns, lines):
    screen = io.StringIO()
    monkeypatch.setattr(output, "console", Console(file=screen, force_terminal=True, width=60))
    names = [f"column_{at}" for at in range(columns)]
    output.print_rows(names, [[0.1 + 0.2] * columns], output.Format.table)
    assert (screen.getvalue().count("\n"), screen.getvalue().count("0.3")) == (lines, columns)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["sql", "from claim_verdicts"], "great_expectations pandas polars prefect scipy"),
        (["tickets", "list"], "great_expectations pandas polars prefect scipy"),
        (["check"], "great_expectations prefect scipy"),
    ],
)
def test_commands_import_only_what_they_need(vision, ticket_id, arguments, unwanted):
    vision.write("record/edited.md", "| | a |\n|-|-|\n| x | 1.0 |")
    command = [sys.executable, "-X", "importtime", "-m", "remeasure", *arguments]
    finished = subprocess.run(command, cwd=vision.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"torch", *unwanted.split()}
