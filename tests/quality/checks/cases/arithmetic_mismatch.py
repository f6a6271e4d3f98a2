from tests.quality.checks.cases.papers import ARMS, noisy, paper, table, two_rows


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


def averaged(heading, cell, average, **claim):
    rows = f"|B|70.0|80.0|{cell}|75.0|;|T|70.0|82.0|{cell}|{average}|"
    columns = {"Avg": {"derived": "average"}}
    return paper(table(f"|_|a|b|{heading}|Avg|;{rows}", rows=ARMS, columns=columns), **claim)


def span(low, high, **claim):
    timings = two_rows("200.0|100.0", "160.0|70.0", metric="seconds")
    pairs = [{"column": "c0"}, {"column": "c1"}]
    return paper(timings, kind="range", pairs=pairs, low=low, high=high, **claim)


def failure(before, after, **more):
    return paper(two_rows(before, after, **more), kind="failure")


def trend(*rows, **claim):
    grid = "|_|a2|a4|a8|;" + ";".join(f"|r{at}|{row}|" for at, row in enumerate(rows))
    entries = {f"r{at}": {"factors": {"net": at}} for at in range(len(rows))}
    columns = {f"a{depth}": {"factors": {"depth": depth}} for depth in (2, 4, 8)}
    claim = {"id": "c", "kind": "trend", "metric": "accuracy", "factor": "Depth", **claim}
    return {"tables": [table(grid, rows=entries, columns=columns)], "claims": [claim]}


def tally(after, metric="accuracy", **claim):
    return paper(two_rows("70.0|70.0|70.0", after, metric=metric), kind="tally", **claim)


PERCENT_OF_B = {"baseline_row": "B", "measure": "relative_percent"}


CASES = {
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
    "sizes in no mean": (averaged("Params (M)", "25", "76.0", difference=1), "passed passed"),
    "words in no mean": (averaged("Type", "Tuned", "76.0", difference=1), "passed passed"),
    "a wrong mean beside sizes": (averaged("Params", "25", "77.0"), "passed flagged"),
    "a task named Time": (averaged("Time", "75.0", "75.7"), "passed passed"),
    "a word for a score": (averaged("c", "OOM", "50.7"), "not_checkable blocked"),
    "a task named DROP": (averaged("DROP", "75.0", "75.7"), "passed passed"),
    "a range in percent": (span("20%", "30%"), "passed"),
    "a range in seconds": (span(30, 40), "passed"),
    "a range in neither": (span(20, 60), "flagged"),
    "a range in the other measure": (span(20, 30, measure="difference"), "flagged"),
    "a difference in percent": (noisy("50.0", "55.0", {"difference": "+10%"}), "passed"),
    "a percentage as points": (noisy("50.0", "55.0", {"difference": "+10"}), "flagged"),
    "it fails": (failure("28.3", "diverged"), "passed"),
    "it collapses": (failure("28.3", "5.76"), "passed"),
    "it trails": (failure("28.3", "18.3"), "not_checkable"),
    "it trains": (failure("28.3", "28.1"), "flagged"),
    "its loss explodes": (failure("2.1", "9.5", metric="loss"), "passed"),
    "its baseline fails": (failure("fail", "fail"), "flagged"),
    "it trains with no baseline": (
        paper(two_rows("28.3", "28.1"), kind="failure", baseline=None),
        "flagged",
    ),
    "rises": (trend("10.0|9.0|14.0"), "passed"),
    "falls": (trend("14.0|12.0|10.0"), "flagged"),
    "falls as claimed": (trend("14.0|12.0|10.0", direction="falls"), "passed"),
    "falls within its spread": (trend("14.0±3|12.0±3|10.0±3"), "not_checkable"),
    "rises at first": (trend("14.0|18.0|10.0"), "not_checkable"),
    "both ways": (trend("10.0|12.0|14.0", "14.0|12.0|10.0"), "not_checkable"),
    "one way in scope": (trend("10.0|12.0|14.0", "14.0|12.0|10.0", scope={"net": 0}), "passed"),
    "no cells": (trend("14.0|12.0|10.0", factor="width"), "not_checkable"),
    "wins all": (tally("71.0|72.0|73.0"), "passed"),
    "loses one": (tally("71.0|69.0|73.0"), "flagged"),
    "wins two": (tally("71.0|69.0|73.0", holds_in=2), "passed"),
    "wins two in error": (tally("71.0|69.0|73.0", "error", holds_in=2), "flagged"),
    "a tie may be a win": (tally("71.0|70.0|73.0"), "passed"),
    "within": (tally("69.5|69.4|75.0", within="0.5"), "passed"),
    "not within": (tally("69.5|69.2|70.0", within="0.5"), "flagged"),
    "within a percentage": (
        tally("69.0|68.0|70.0", within=3, measure="relative_percent"),
        "passed",
    ),
    "wins in an unknown metric": (tally("71.0|69.0|73.0", "fid"), "not_checkable"),
    "better": (paper(two_rows("70.0", "72.0")), "passed"),
    "maybe meant to be worse": (paper(two_rows("72.0", "70.0")), "not_checkable"),
}
