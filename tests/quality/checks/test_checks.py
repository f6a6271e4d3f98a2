"""Each case is a small paper. One project holds them all, and is audited once."""

import json
import re

import pytest


def table(grid, **more):
    return {"id": "t", "metric": "accuracy", "grid": grid.replace(";", "\n"), **more}


def compared(baseline, treatment, credits="a"):
    rows = {"B": baseline, "T": treatment}
    entries = {row: {"factors": factors} for row, factors in rows.items() if factors is not None}
    claim = {"id": "c", "treatment": "T", "baseline": "B", "credits": credits}
    return {"tables": [table("|_|x|;|B|1|;|T|2|", rows=entries)], "claims": [claim]}


def stated(before, after, metric="accuracy", **claim):
    header = "|".join(f"c{at}" for at in range(before.count("|") + 1))
    grid = f"|_|{header}|;|B|{before}|;|T|{after}|"
    arms = {"id": "c", "treatment": "T", "baseline": "B", "credits": "a"}
    return {"tables": [table(grid, metric=metric)], "claims": [arms | claim]}


def ranged(low, high):
    pairs = [{"column": "c0"}, {"column": "c1"}]
    claim = {"kind": "range", "measure": "relative_percent", "pairs": pairs}
    return stated("200.0|100.0", "186.0|59.0", "seconds", low=low, high=high, **claim)


def beside_others(*others, **claim):
    paper = stated("70.0", "72.0", **claim)
    paper["tables"][0]["grid"] += "".join(f"\n|R{at}|{it}|" for at, it in enumerate(others))
    return paper


def derived(last, formula):
    grid = f"|_|x|y|d|;|B|10.0|20.0||;|T|12.0|25.0|{last}|"
    return {"tables": [table(grid, columns={"d": {"derived": formula}})]}


def quoting(cells, header="one|two", paper="source", row="Base", column=None, **more):
    quotes = {"Q": {"quotes": {"paper": paper, "table": "t", "row": row, "column": column}}}
    return {"tables": [table(f"|_|{header}|;|Q|{cells}|", rows=quotes, **more)]}


SOURCE = table(
    "|_|one|two|three|;|Base|20.91‡|27.3|fail|",
    split="test",
    columns={"one": {"dataset": "d1"}, "two": {"dataset": "d2"}},
)
STEP = {
    "tables": [table("|_|x|;|FixNorm|1|;|+ X|2|", rows={"+ X": {"factors": {"a": 1}}})],
    "claims": [{"id": "c", "treatment": "+ X", "baseline": "FixNorm", "credits": "a"}],
}
PERCENT_OF_B = {"baseline_row": "B", "measure": "relative_percent"}
ON_D1 = {"a": {"dataset": "d9"}, "b": {"dataset": "d1"}}
SWAPPED = {"one": {"dataset": "d2"}, "two": {"dataset": "d1"}}
ENTRY = {"model_name": "Base", "metrics": {"Accuracy": "21.40"}}
LEADERBOARD = {"task": "Sorting", "datasets": [{"dataset": "D1", "sota": {"rows": [ENTRY]}}]}
BOARD_ROWS = {"Base": {"quotes": {"paper": "source", "table": "t", "row": "Base"}}}
BOARD = {"source": "board.json", "tables": [{"id": "t", "from": "Sorting: D1", "rows": BOARD_ROWS}]}

CASES = {
    "confounded_comparison": {
        "one change": (compared({"a": 1, "b": 1}, {"a": 2, "b": 1}), "passed"),
        "two changes": (compared({"a": 1, "b": 1}, {"a": 2, "b": 2}), "flagged"),
        "both credited": (compared({"a": 1, "b": 1}, {"a": 2, "b": 2}, ["a", "B"]), "passed"),
        "only the other changes": (compared({"a": 1, "b": 1}, {"a": 1, "b": 2}), "flagged"),
        "unknown is not different": (compared({"a": 1}, {"a": 2, "b": 2}), "not_checkable"),
        "unresolved row": (compared(None, {"a": 2}), "not_checkable"),
        "spellings of one level": (
            compared(
                {"a": 1, "Norm": "LN", "lr": "1e-3", "net": "ResNet-50", "ema": "yes"},
                {"a": 2, "norm": "layernorm", "lr": "0.001", "net": "resnet50", "ema": True},
            ),
            "passed",
        ),
        "numbers and nothings": (
            compared({"a": 1, "w": "8k", "n": "none"}, {"a": 2, "w": 8000, "n": False}),
            "passed",
        ),
        "the credit by another name": (compared({"b": 1}, {"b": 2}, "norm"), "not_checkable"),
        "more than another name": (compared({"b": 1, "c": 1}, {"b": 2, "c": 2}, "norm"), "flagged"),
        "a step omits nothing": (STEP, "not_checkable"),
        "omitted technique": (compared({"a": 1}, {"a": 2, "fixnorm": True}), "flagged"),
    },
    "arithmetic_mismatch": {
        "exact": (stated("32.79", "33.24", difference="+0.45"), "passed"),
        "within rounding": (stated("32.79", "33.24", difference="+0.46"), "passed"),
        "beyond rounding": (stated("32.79", "33.24", difference="+0.47"), "flagged"),
        "wrong sign": (stated("33.24", "32.79", difference="+0.45"), "flagged"),
        "a size without a sign": (stated("33.24", "32.79", difference="0.45"), "passed"),
        "a gain in error": (stated("5.0", "4.5", "error", difference="+0.5"), "passed"),
        "a loss called a drop": (stated("4.5", "5.0", "error", difference="-0.5"), "flagged"),
        "points from fractions": (stated("0.761", "0.784", difference="+2.3"), "passed"),
        "mean of columns": (stated("10.0|20.0", "11.0|23.0", difference="+2.0"), "passed"),
        "not the mean": (stated("10.0|20.0", "11.0|23.0", difference="+3.0"), "flagged"),
        "lowest percentage": (stated("3.50", "3.68", relative_percent="4.9"), "passed"),
        "highest percentage": (stated("3.50", "3.68", relative_percent="5.4"), "passed"),
        "too high a percentage": (stated("3.50", "3.68", relative_percent="5.5"), "flagged"),
        "percent of means": (stated("10.0|90.0", "20.0|90.0", relative_percent="10"), "passed"),
        "mean of percents": (stated("10.0|90.0", "20.0|90.0", relative_percent="50"), "passed"),
        "of zero": (stated("0.0", "3.0", relative_percent="300"), "blocked"),
        "of a failure": (stated("fail", "3.0", difference="3"), "blocked"),
        "two units": (stated("1.2 s", "600 ms", "seconds", relative_percent="-50"), "blocked"),
        "the cells' multiplier": (stated("4.1G", "4.5G", "flops", difference="+0.4"), "passed"),
        "wrong in any multiplier": (stated("4.1G", "4.5G", "flops", difference="+0.7"), "flagged"),
        "range": (ranged("7", "41"), "passed"),
        "signed range": (ranged("-41", "-7"), "passed"),
        "range too wide": (ranged("7", "64"), "flagged"),
        "another row's gain": (beside_others("71.0", "75.0", difference="+5.0"), "flagged"),
        "over another row": (beside_others("67.0", difference="+5.0"), "flagged"),
        "many rows' gain": (beside_others("75.0", "75.1", "74.9", difference="+5.0"), "flagged"),
        "points that are off": (stated("0.761", "0.784", difference="+3.2"), "flagged"),
        "unsigned saving": (derived("20.0", {"of": "x", **PERCENT_OF_B}), "passed"),
        "saving with the wrong sign": (derived("-20.0", {"of": "x", **PERCENT_OF_B}), "flagged"),
        "average at the edge": (derived("18.6", "average"), "passed"),
        "average": (derived("18.5", "average"), "passed"),
        "wrong average": (derived("18.7", "average"), "flagged"),
        "mean gap": (derived("+3.5", {"baseline_row": "B"}), "passed"),
        "wrong mean gap": (derived("+3.7", {"baseline_row": "B"}), "flagged"),
        "gap between columns": (derived("13.0", {"baseline_column": "x"}), "passed"),
    },
    "source_mismatch": {
        "same": (quoting("20.91|27.3"), "passed"),
        "other rounding": (quoting("20.9|27.34"), "passed"),
        "last digit": (quoting("20.92|27.3"), "flagged"),
        "matched by dataset": (quoting("27.3|20.91", columns=SWAPPED), "passed"),
        "dataset before label": (quoting("20.91|27.3", columns=SWAPPED), "flagged"),
        "another metric": (quoting("1|2", metric="chrf"), "blocked"),
        "another dataset": (quoting("1|2", dataset="d9"), "blocked"),
        "no such column": (quoting("1|2", header="four|five"), "blocked"),
        "as fractions": (quoting("0.209|0.273"), "blocked"),
        "one source for two cells": (quoting("20.91|92.9", "one|top5", dataset="d1"), "passed"),
        "another split": (quoting("1|2", split="dev"), "blocked"),
        "a named column": (quoting("1|20.91", "a|b", column="one", columns=ON_D1), "passed"),
        "a mistyped cell": (quoting("22.O1|27.3"), "blocked"),
        "left out": (quoting("—|27.3"), "passed"),
        "a number for a failure": (quoting("5.0|27.3", header="three|two"), "flagged"),
        "both fail": (quoting("diverged|27.3", header="three|two"), "passed"),
        "paper not held": (quoting("1|2", paper="absent"), "blocked"),
        "row not held": (quoting("1|2", row="Bsae"), "blocked"),
    },
}


@pytest.fixture(scope="module")
def audited(new_lab):
    lab = new_lab()
    papers = {name: paper for cases in CASES.values() for name, (paper, _) in cases.items()}
    assert len(papers) == sum(map(len, CASES.values()))
    lab.write("board.json", json.dumps(LEADERBOARD))
    for name, paper in (papers | {"source": {"tables": [SOURCE]}, "board": BOARD}).items():
        lab.write(f"papers/{name}.yaml", json.dumps({"id": name, **paper}, ensure_ascii=False))
    assert lab.check() == ""
    return lab


@pytest.mark.parametrize(
    ("check", "name"), [(check, name) for check, cases in CASES.items() for name in cases]
)
def test_outcome_and_ticket(audited, check, name):
    about = "where check_name = ? and starts_with(subject, ?)"
    outcomes = audited.column(f"select outcome from coverage {about}", check, f"{name}/")
    tickets = audited.column(f"select status from tickets {about}", check, f"{name}/")
    expected = CASES[check][name][1]
    assert (outcomes, tickets) == ([expected], ["open"] * (expected == "flagged"))


def test_every_finding_offers_innocent_causes(audited):
    messages = audited.column("select message from findings")
    assert len(messages) > 10
    assert all(" may " in message for message in messages)


def test_a_mismatch_shows_what_the_cells_allow(audited):
    (message,) = audited.column("select message from findings where subject ^@ 'too high'")
    assert "its cells (3.50 → 3.68) give 4.85% to 5.44%" in message


def mismatch(audited, name):
    query = "from internal.findings where check_name = 'arithmetic_mismatch' and subject ^@ ?"
    (finding,) = audited.rows(query, f"{name}/")
    return finding


@pytest.mark.parametrize(
    ("name", "origins"),
    [
        ("another row's gain", ['+5.0 is what "R1" gives in place of "T"']),
        ("over another row", ['+5.0 is what "R0" gives in place of "B"']),
        ("many rows' gain", []),
    ],
)
def test_a_mismatch_names_the_row_that_gives_the_figure(audited, name, origins):
    assert re.findall(r'\S+ is what .*? of "\w+"', mismatch(audited, name)["message"]) == origins


@pytest.mark.parametrize(
    ("name", "stated", "computed"),
    [
        ("beyond rounding", ["+0.47"], ["+0.45"]),
        ("wrong sign", ["+0.45"], ["-0.45"]),
        ("points that are off", ["+3.2"], ["+2.3"]),
        ("wrong in any multiplier", ["+0.7"], ["+0.4"]),
        ("range too wide", ["7", "64"], ["7", "41"]),
        ("wrong average", ["18.7"], ["18.5"]),
        ("too high a percentage", ["5.5"], None),
    ],
)
def test_facts_give_the_cells_result_as_the_statement_would(audited, name, stated, computed):
    assert json.loads(mismatch(audited, name)["facts"]) == {"stated": stated, "computed": computed}


def test_the_evidence_that_dismissals_rest_on_is_as_released(audited):
    query = "select evidence from internal.check_results where subject = ? and check_name = ?"
    assert audited.column(query, "range too wide/c", "arithmetic_mismatch") == [
        "7 to 64%|200.0 → 186.0, 100.0 → 59.0"
    ]
    assert audited.column(query, "wrong average/t/T/d", "arithmetic_mismatch") == [
        "18.7|12.0, 25.0"
    ]
    assert audited.column(query, "last digit/t/Q", "source_mismatch") == [
        "one: 20.92 here, 20.91 there"
    ]


def test_a_leaderboard_and_the_paper_are_both_kept_and_open_one_ticket(audited):
    kept = audited.rows(
        "select text, location from reported"
        " where row_label = 'Base' and column_label in ('one', 'Accuracy') order by text"
    )
    assert [(row["text"], row["location"].partition(".")[0]) for row in kept] == [
        ("20.91‡", "papers/source"),
        ("21.40", "board"),
    ]
    (ticket,) = audited.rows("from tickets where subject ^@ 'board/'")
    assert "21.40 here, 20.91 there" in ticket["title"]
    (finding,) = audited.rows("from internal.check_results where title = ?", ticket["title"])
    assert finding["cells"] == ["board/t/Base/Accuracy", "source/t/Base/one"]
    assert finding["rests_on"] == ["papers/source.yaml"]


def test_losing_the_quoted_paper_does_not_resolve_the_mismatch(lab):
    source = lab.write("papers/source.yaml", json.dumps({"id": "source", "tables": [SOURCE]}))
    lab.write("papers/q.yaml", json.dumps({"id": "q", **quoting("22.01|27.3")}))
    lab.check()
    source.unlink()
    assert "Not checked: q/t/Q. The paper source is not loaded." in lab.command("check").out
    assert lab.column("select status from tickets") == ["open"]
