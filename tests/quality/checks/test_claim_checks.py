"""Each case is a small paper, or two. One project holds them all, and is audited once."""

import json

import pytest

# Levels like these are a paper's own, so no case finds its reversal in another.
from benchmarks import audit

ARMS = {"B": {"factors": {"net": "baseline"}}, "T": {"factors": {"net": "ours"}}}
CLAIM = {"id": "c", "table": "t", "treatment": "T", "baseline": "B", "credits": "net"}
SD5 = {"uncertainty_kind": "sd", "runs": 5}


def table(grid, **more):
    return {"id": "t", "metric": "accuracy", "grid": grid.replace(";", "\n"), **more}


def two_rows(before, after, **more):
    header = "|".join(f"c{at}" for at in range(before.count("|") + 1))
    return table(f"|_|{header}|;|B|{before}|;|T|{after}|", **{"rows": ARMS} | more)


def paper(*tables, **claim):
    return {"tables": tables, "claims": [CLAIM | claim]}


def arms(before, after):
    return {"B": ARMS["B"] | before, "T": ARMS["T"] | after}


def levels(before, after):
    return arms({"factors": before}, {"factors": after})


def protocols(before, after, **claim):
    return paper(two_rows("70.0", "72.0", rows=arms(before, after)), **claim)


def column(*cells, **more):
    rows = ";".join(f"|r{at}|{cell}|" for at, cell in enumerate(cells))
    return {"tables": [table(f"|_|x|;{rows}", **more)]}


def beside(heading, *cells, **more):
    rows = ";".join(f"|r{at}|7{at}.5|{cell}|" for at, cell in enumerate(cells))
    return {"tables": [table(f"|_|top|{heading}|;{rows}", **more)]}


def value(number, **claim):
    return {"claims": [{"id": "c", "kind": "value", "value": number, **claim}]}


def noisy(before, after, claim=None, **more):
    return paper(two_rows(before, after, **more), **claim or {})


def elsewhere(before, after, claim=None, **more):
    """A gain of two points, and another table."""
    own = two_rows("70.0", "72.0", dataset="d1", split="test", factors={"depth": 6})
    other = two_rows(before, after, **{"id": "u", "dataset": "d2", "factors": {"depth": 9}} | more)
    return paper(own, other, **claim or {})


def across(level, other_level):
    own = two_rows("70.0", "72.0", rows=levels({"net": "resnet"}, {"net": level}))
    other = two_rows("60.0", "55.0", rows=levels({"Net": "Res-Net"}, {"Net": other_level}))
    return [paper(own), {"tables": [other]}]


def faster(before, after, metric="steps_per_second", original=None, **more):
    timings = two_rows("200.0|100.0", "160.0|60.0", metric="seconds", dataset="d1")
    pairs = [{"column": "c0"}, {"column": "c1"}]
    span = {"kind": "range", "measure": "relative_percent", "pairs": pairs, "low": 20, "high": 40}
    rerun = paper(two_rows(before, after, metric=metric, **more), reruns="NAME/c")
    return [paper(timings, **span | (original or {})), rerun]


def again(before, after, spread="", **more):
    original = paper(two_rows(f"70.0{spread}", f"74.0{spread}", dataset="d1", **SD5), difference=4)
    return [original, paper(two_rows(before, after, **SD5 | more), reruns="NAME/c")]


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


TRANSPOSED = table(
    "|_|old|new|;|one|70.0|72.0|;|two|60.0|55.0|",
    rows={"one": {"dataset": "d1", "factors": {}}, "two": {"dataset": "d2"}},
    columns={"old": ARMS["B"], "new": ARMS["T"]},
)
ALONG_A_ROW = {
    "treatment": {"row": "one", "column": "new"},
    "baseline": {"row": "one", "column": "old"},
}
TWO_BASELINES = table("|_|x|;|B|60.0|;|T|55.0|;|B2|50.0|", id="u", rows=ARMS | {"B2": ARMS["B"]})
SIZES = table("|_|top|Params (M)|;|B|70.0|60|;|T|72.0|25|", rows=ARMS)
NORMS = levels({"norm": "LN"}, {"norm": "RMSNorm"})


def normed(rows, original="NAME"):
    own = paper(two_rows("70.0", "74.0", metric="chrf", rows=NORMS), credits="norm", difference=4)
    rerun = two_rows("74.0", "70.0", metric="chrf", rows=rows)
    return [own, paper(rerun, credits="norm", reruns=f"{original}/c")]


def averaged(heading, cell, average, **claim):
    rows = f"|B|70.0|80.0|{cell}|75.0|;|T|70.0|82.0|{cell}|{average}|"
    columns = {"Avg": {"derived": "average"}}
    return paper(table(f"|_|a|b|{heading}|Avg|;{rows}", rows=ARMS, columns=columns), **claim)


def span(low, high, **claim):
    timings = two_rows("200.0|100.0", "160.0|70.0", metric="seconds")
    pairs = [{"column": "c0"}, {"column": "c1"}]
    return paper(timings, kind="range", pairs=pairs, low=low, high=high, **claim)


def headed(heading, **more):
    """A gain in one column, and a fall in the next."""
    return paper(table(f"|_|top|{heading}|;|B|70.0|30.0|;|T|72.0|20.0|", **more), column="top")


def quoting(cell, **more):
    own = table("|_|x|;|A|27.31|", dataset="WMT'14", split="val")
    rows = {"Q": {"quotes": {"table": "t", "row": "A"}}}
    return {"tables": [own, table(f"|_|y|;|Q|{cell}|", id="u", rows=rows, dataset="wmt14", **more)]}


def small_gain(before, after):
    original = paper(two_rows("27.0", "28.0"), difference="+1.0")
    return [original, paper(two_rows(before, after), reruns="NAME/c")]


TWO_TABLES = paper(
    table("|_|dev|;|B|70.0|"),
    table("|_|test|;|T|72.0|", id="u"),
    treatment={"table": "u", "row": "T"},
)

CASES = {
    "source_mismatch": {
        "quoted alike": (quoting("27.3", split="dev set"), "passed"),
        "misquoted under other spellings": (quoting("26.3", split="dev set"), "flagged"),
        "quoted on another split": (quoting("26.3", split="test"), "blocked"),
    },
    "incomparable_protocol": {
        "one protocol": (protocols({"split": "test"}, {"split": "Test"}), "passed"),
        "two splits": (protocols({"split": "test"}, {"split": "dev"}), "flagged"),
        "two datasets": (protocols({"dataset": "d1"}, {"dataset": "d2"}), "flagged"),
        "two scorings": (protocols({"scoring": "tokenized"}, {"scoring": "raw"}), "flagged"),
        "names of one split": (protocols({"split": "val"}, {"split": "dev"}), "passed"),
        "spellings": (protocols({"dataset": "WMT'14"}, {"dataset": "wmt-14"}), "passed"),
        "a split and its set": (protocols({"split": "test"}, {"split": "Test set"}), "passed"),
        "two tables of one column": (TWO_TABLES, "flagged"),
        "one arm is silent": (protocols({"split": "test"}, {}), "not_checkable"),
        "both are silent": (protocols({}, {}), "not_checkable"),
        "credits the scoring": (
            protocols(
                {"scoring": "a", "split": "x"}, {"scoring": "b", "split": "x"}, credits="scoring"
            ),
            "passed",
        ),
    },
    "impossible_value": {
        "the ends of the range": (column("0.0", "76.1", "100.0"), "passed"),
        "over": (column("76.1", "178.4"), "flagged"),
        "under": (column("76.1", "-3.2", "75.0"), "flagged"),
        "perplexity under one": (column("12.1", "0.8", metric="perplexity"), "flagged"),
        "fraction": (column("76.1", "0.784", "75.0"), "flagged"),
        "short fraction": (column("76.12", "0.78", "75.03"), "flagged"),
        "percentage": (column("0.761", "78.4", "0.750"), "flagged"),
        "all fractions": (column("0.761", "0.784"), "passed"),
        "chance": (column("76.10", "0.10", "75.00"), "passed"),
        "a weak score as a fraction": (column("91.2", "0.65", "90.4"), "flagged"),
        "a fraction of one figure": (column("91.2", "0.9", "90.4"), "flagged"),
        "a low-resource pair": (column("18.4", "0.2", "19.4", metric="bleu"), "passed"),
        "under attack": (column("0.01", "0.47", "45.80"), "passed"),
        "over in a table of one row": (beside("other", "131"), "passed flagged"),
        "over in a matched set": (beside("MNLI-m", "80.1", "181.2"), "passed flagged"),
        "small errors": (column("0.8", "1.2", "45.0", metric="error"), "passed"),
        "a printed percent sign": (column("76.1%", "0.78%"), "passed"),
        "percent on a unit scale": (column("76.1%", "0.78", metric="auc"), "passed"),
        "percent without its sign": (column("76.1", "0.78", metric="auc"), "flagged"),
        "gains under a baseline": (column("76.1", "+0.784", "-0.5"), "not_checkable"),
        "named sizes": (beside("#Params", "25", "60", "340"), "passed not_checkable"),
        "unnamed sizes": (beside("N", "60", "110", "340"), "passed not_checkable"),
        "multiplied sizes": (beside("N", "60M", "110M"), "passed not_checkable"),
        "deltas": (beside("Δ top", "-0.3", "0.4", "1.2"), "passed not_checkable"),
        "another metric's heading": (beside("ppl", "60", "110", "90"), "passed not_checkable"),
        "one among scores": (beside("other", "60.1", "160.2", "61.0"), "passed flagged"),
        "a column said to be scores": (
            beside("N", "110", columns={"N": {"metric": "accuracy"}}),
            "passed flagged",
        ),
        "a row of changes": ({"tables": [table("|_|x|;|A|76.1|;|w/o B|-0.5|")]}, "not_checkable"),
        "a row of sizes": ({"tables": [table("|_|x|;|A|76.1|;|# Params|340|")]}, "passed"),
        "in a claim's mean": (
            paper(two_rows("70.0|70.0", "72.0|172.0", columns={"c1": {"dataset": "d1"}})),
            "passed flagged",
        ),
        "value in range": (value("76.1", metric="accuracy"), "passed"),
        "value out of range": (value("176.1", metric="accuracy"), "flagged"),
        "value of no metric": (value("5%"), "not_checkable"),
    },
    "within_noise": {
        "clear": (noisy("70.0±0.5", "72.0±0.5", **SD5), "passed"),
        "inside": (noisy("70.0±0.5", "70.3±0.5", **SD5), "flagged"),
        "rounding may clear it": (noisy("70.0±0.5", "70.5±0.5", **SD5), "not_checkable"),
        "many runs": (noisy("70.0±0.5", "70.3±0.5", uncertainty_kind="sd", runs=100), "passed"),
        "errors need no count": (noisy("70.0±0.5", "71.0±0.5", uncertainty_kind="se"), "flagged"),
        "unknown count": (noisy("70.0±5.0", "70.1±5.0", uncertainty_kind="sd"), "flagged"),
        "a bare spread": (noisy("27.3 ± 0.5", "27.4 ± 0.5"), "flagged"),
        "ten runs would clear it": (noisy("27.3 ± 0.5", "27.8 ± 0.5"), "not_checkable"),
        "returns": (noisy("3120±1450", "4310±1900", metric="return", **SD5), "flagged"),
        "unknown kind": (noisy("70.00±0.50", "70.55±0.50", runs=5), "not_checkable"),
        "inside on any kind": (noisy("70.00±0.50", "70.40±0.50", runs=5), "flagged"),
        "clear on any reading": (noisy("70.0±0.5", "75.0±0.5"), "passed"),
        "intervals": (noisy("70.00±1.00", "71.50±1.00", uncertainty_kind="ci95", runs=5), "passed"),
        "one spread is enough": (noisy("70.0", "70.1±0.9", **SD5), "flagged"),
        "one spread clears nothing": (noisy("70.0", "75.0±0.9", **SD5), "not_checkable"),
        "no spread": (noisy("70.0", "70.1"), "not_checkable"),
        "no gain is claimed": (
            noisy("70.0±0.5", "70.0±0.5", {"difference": "0.0"}, **SD5),
            "passed",
        ),
        "a mean is steadier": (
            noisy("|".join(["70.00±0.50"] * 4), "|".join(["70.40±0.50"] * 4), **SD5),
            "passed",
        ),
    },
    "fragile_effect": {
        "holds": (elsewhere("60.0", "61.0"), "passed"),
        "reverses": (elsewhere("60.0", "58.5"), "flagged"),
        "by under half": (elsewhere("60.0", "59.2"), "passed"),
        "by half after rounding": (elsewhere("60", "58"), "passed"),
        "inside its noise": (elsewhere("60.0±2.0", "58.5±2.0", **SD5), "passed"),
        "beyond its noise": (elsewhere("60.0±0.1", "59.2±0.1", **SD5), "flagged"),
        "noise of unknown kind": (elsewhere("60.0±0.6", "58.5±0.6"), "passed"),
        "fails there": (elsewhere("60.0", "diverged"), "flagged"),
        "both fail there": (elsewhere("fail", "fail"), "not_checkable"),
        "out of scope": (elsewhere("60.0", "50.0", {"scope": {"dataset": "D1"}}), "not_checkable"),
        "in scope": (elsewhere("60.0", "50.0", {"scope": {"dataset": ["d1", "d2"]}}), "flagged"),
        "scope of a factor": (elsewhere("60.0", "50.0", {"scope": {"Depth": 6}}), "not_checkable"),
        "scope under factors": (
            elsewhere("60.0", "50.0", {"scope": {"factors": {"depth": [6, 9]}}}),
            "flagged",
        ),
        "unknown is not in scope": (
            elsewhere("60.0", "50.0", {"scope": {"dataset": "d1"}}, dataset=None),
            "not_checkable",
        ),
        "on another split": (elsewhere("60.0", "50.0", split="train"), "not_checkable"),
        "on dev data": (elsewhere("60.0", "50.0", split="dev"), "flagged"),
        "a scope keeps to its split": (
            elsewhere("60.0", "50.0", {"scope": {"dataset": ["d1", "d2"]}}, split="dev"),
            "not_checkable",
        ),
        "its own rows with no factors": (headed("Ant"), "flagged"),
        "its own rows with a confound": (
            headed("Ant", rows=levels({"net": "baseline", "k": 1}, {"net": "ours", "k": 2})),
            "flagged",
        ),
        "at four layers": (headed("4 layers", rows=ARMS), "flagged"),
        "in a column of calibration": (headed("ECE", rows=ARMS), "not_checkable"),
        "where lower is better": (headed("Forgetting ↓", rows=ARMS), "not_checkable"),
        "on a listed split": (
            elsewhere("60.0", "50.0", {"scope": {"split": ["test", "val"]}}, split="dev"),
            "flagged",
        ),
        "in another metric": (elsewhere("60.0", "50.0", metric="f1"), "not_checkable"),
        "in a listed metric": (
            elsewhere("20.0", "25.0", {"scope": {"metric": ["acc", "error"]}}, metric="error"),
            "flagged",
        ),
        "holds in a listed metric": (
            elsewhere("25.0", "20.0", {"scope": {"metric": ["acc", "error"]}}, metric="error"),
            "passed",
        ),
        "in fractions": (elsewhere("0.600", "0.550"), "flagged"),
        "beside a stray fraction": (elsewhere("60.0", "0.620"), "not_checkable"),
        "confounded there": (
            elsewhere(
                "60.0", "50.0", rows=levels({"net": "baseline", "k": 1}, {"net": "ours", "k": 2})
            ),
            "not_checkable",
        ),
        "unknown is not the same": (
            elsewhere("60.0", "50.0", rows=levels({"net": "baseline"}, {"net": "ours", "k": 2})),
            "not_checkable",
        ),
        "two rows for one system": (
            paper(two_rows("70.0", "72.0"), TWO_BASELINES),
            "not_checkable",
        ),
        "in a column of its own mean": (paper(two_rows("70.0|70.0", "76.0|68.0")), "flagged"),
        "its own cell is misprinted": (
            paper(two_rows("70.0", "0.720"), two_rows("60.0±0.1", "62.0±0.1", id="u", **SD5)),
            "not_checkable",
        ),
        "in a column of sizes": (paper(SIZES, column="top"), "not_checkable"),
        "systems as columns": (paper(TRANSPOSED, **ALONG_A_ROW), "flagged"),
        "in another paper": (across("ConvNeXt", "convnext"), "flagged"),
        "another paper's ours": (across("ours", "ours"), "not_checkable"),
        "slip in a key": (elsewhere("60.0", "61.0", {"scope": {"datset": "d1"}}), "blocked"),
        "slip in a value": (
            elsewhere("60.0", "61.0", {"scope": {"dataset": ["d1", "dd"]}}),
            "blocked",
        ),
        "scope without its cells": (
            elsewhere("60.0", "61.0", {"scope": {"dataset": "d2"}}),
            "blocked",
        ),
    },
    "rerun_disagrees": {
        "in the range": (faster("100.0", "70.0", "seconds"), "passed"),
        "below the range": (faster("100.0", "90.0", "seconds"), "flagged"),
        "the wrong way": (faster("100.0", "130.0", "seconds"), "flagged"),
        "60% faster is 37% less": (faster("10.00", "16.00"), "passed"),
        "22% faster is 18% less": (faster("10.00", "12.20"), "flagged"),
        "rounding reaches the range": (faster("10", "12"), "passed"),
        "noise reaches the range": (faster("10.00±0.50", "12.20±0.50", **SD5), "passed"),
        "unrelated metric": (faster("10.0", "11.0", "bleu"), "not_checkable"),
        "rerun out of scope": (
            faster("10.00", "10.10", original={"scope": {"dataset": "d1"}}, dataset="d2"),
            "not_checkable",
        ),
        "the same gain": (again("60.0", "64.0"), "passed"),
        "a smaller gain": (again("60.0", "62.5"), "not_checkable"),
        "no gain": (again("60.0", "60.1"), "flagged"),
        "a small gain is gone": (small_gain("27.0", "27.0"), "flagged"),
        "a small gain shrinks": (small_gain("27.0", "27.2"), "not_checkable"),
        "no gain in much noise": (again("60.0±1.0", "60.1±1.0", spread="±4.0"), "not_checkable"),
        "no gain on other data": (again("60.0", "60.1", dataset="d2"), "not_checkable"),
        "the gain in fractions": (again("0.600", "0.640"), "passed"),
        "the gain in error": (again("40.0", "36.0", metric="error"), "passed"),
        "a loss in error": (again("36.0", "40.0", metric="error"), "flagged"),
        "arms turned round": (normed(levels({"norm": "rmsnorm"}, {"norm": "layernorm"})), "passed"),
        "another value": (
            [value("30.0", metric="bleu"), value("27.0", metric="bleu", reruns="NAME/c")],
            "flagged",
        ),
        "a value with no margin": (
            [value("3.0", metric="loss"), value("2.0", metric="loss", reruns="NAME/c")],
            "not_checkable",
        ),
        "other systems": (
            normed(levels({"norm": "LN"}, {"norm": "ScaleNorm"}), "NAME 1")[::-1],
            "blocked",
        ),
        "no such claim": (paper(two_rows("1", "2"), reruns="clear/d"), "blocked"),
        "no such paper": (paper(two_rows("1", "2"), reruns="absent/c"), "blocked"),
        "itself": (paper(two_rows("1", "2"), reruns="NAME/c"), "blocked"),
    },
    "arithmetic_mismatch": {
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
    },
}


@pytest.fixture(scope="module")
def audited(new_lab):
    lab = new_lab()
    lab.write("vocabulary.yaml", "metrics: {auc: {range: [0, 1]}}")
    cases = {name: papers for cases in CASES.values() for name, (papers, _) in cases.items()}
    assert len(cases) == sum(map(len, CASES.values()))
    for number, (name, papers) in enumerate(cases.items()):
        for at, each in enumerate(papers if isinstance(papers, list) else [papers]):
            text = json.dumps({"id": f"NAME {at}" if at else "NAME", **each}, ensure_ascii=False)
            lab.write(f"papers/{number}-{at}.yaml", text.replace("NAME", name))
    lab.write("record/LIT-1.md", "| | Error |\n|---|---|\n| A | 250.3 |\n| B | 12.0 |\n")
    assert lab.check() == ""
    return lab


@pytest.fixture(scope="module")
def results(audited):
    """By check and paper: what coverage lists, the findings, and the tickets."""
    by_paper = {}
    for name in ("coverage", "internal.findings", "tickets"):
        for row in audited.rows(f"from {name} where subject is not null"):
            key = name.removeprefix("internal."), row["check_name"], row["subject"].split("/")[0]
            by_paper.setdefault(key, []).append(row)
    return by_paper


@pytest.mark.parametrize(
    ("check", "name"), [(check, name) for check, cases in CASES.items() for name in cases]
)
def test_outcome_and_ticket(results, check, name):
    expected = CASES[check][name][1].split()
    listed = results["coverage", check, name]
    assert sorted(row["outcome"] for row in listed) == sorted(expected)
    assert all(row["detail"] for row in listed if row["outcome"] != "passed")
    assert len(results.get(("tickets", check, name), [])) == expected.count("flagged")


def test_every_finding_offers_innocent_causes_a_repair_and_its_cells(audited):
    findings = audited.rows("from internal.check_results where outcome = 'flagged'")
    known = set(audited.column("select cell_id from reported"))
    assert {row["check_name"] for row in findings} >= set(CASES)
    for row in (row for row in findings if row["check_name"] in CASES):
        assert " may " in row["message"]
        assert row["repair"]
        assert set(row["cells"]) <= known
        assert row["cells"]


@pytest.mark.parametrize(
    ("check", "name", "words"),
    [
        ("impossible_value", "fraction", "0.784 looks like a fraction among percentages"),
        ("impossible_value", "percentage", "78.4 looks like a percentage among fractions"),
        ("impossible_value", "over", "178.4 is outside the range of accuracy, 0 to 100"),
        ("incomparable_protocol", "two splits", "The two arms differ in split"),
        ("within_noise", "inside", "The arms differ by 0.3 accuracy, which is within"),
        ("within_noise", "returns", "The arms differ by 1190 return,"),
        ("fragile_effect", "its own rows with no factors", "+2.0 accuracy reverses in"),
        ("fragile_effect", "slip in a key", '`scope` has "datset"'),
        ("fragile_effect", "slip in a value", 'the dataset "dd", which no loaded table has'),
        ("rerun_disagrees", "no such claim", 'Did you mean "clear/c"?'),
        ("arithmetic_mismatch", "falls", "do not show that accuracy rises with Depth"),
    ],
)
def test_coverage_says_what_is_wrong(results, check, name, words):
    (row,) = results["coverage", check, name]
    assert words in row["detail"]


def test_a_wrong_mean_is_worked_out_without_the_sizes(audited, results):
    (finding,) = results["findings", "arithmetic_mismatch", "a wrong mean beside sizes"]
    assert "its cells (70.0, 82.0) give 75.95 to 76.05" in finding["message"]
    query = "select evidence from internal.arithmetic where subject = ?"
    assert audited.column(query, finding["subject"]) == ["70.0, 82.0, 25"]


def test_a_misscaled_value_is_stored_as_printed(audited):
    query = "select value from reported where paper_id = 'percentage' order by value"
    assert audited.column(query) == [0.75, 0.761, 78.4]


def test_a_table_that_nobody_described_is_listed_and_not_accused(results):
    (row,) = results["coverage", "impossible_value", "LIT-1"]
    assert row["outcome"] == "not_checkable"
    assert "250.3" in row["detail"]


@pytest.mark.parametrize(
    ("check", "name"),
    [("fragile_effect", "in another paper"), ("rerun_disagrees", "below the range")],
)
def test_a_finding_rests_on_the_other_papers_file(audited, check, name):
    query = "select rests_on from internal.check_results where check_name = ? and paper_id = ?"
    other = audited.column("select source_id from internal.papers where paper_id = ?", f"{name} 1")
    assert audited.column(query, check, name) == [other]


def test_a_slip_in_a_scope_is_printed_and_closes_no_ticket(lab):
    def check(dataset):
        claim = {"scope": {"dataset": ["d1", dataset]}}
        lab.write("papers/p.yaml", json.dumps({"id": "p", **elsewhere("60.0", "50.0", claim)}))
        return lab.command("check").out, lab.column("select status from tickets")

    assert check("d2")[1] == ["open"]
    printed, statuses = check("d22")
    assert ('the dataset "d22"' in printed, statuses) == (True, ["open"])
    assert check("d1")[1] == ["resolved"]


def test_rows_of_papers_with_like_names_are_not_mistaken_for_each_other(lab):
    """DuckDB's `hash` gives one of these papers' rows the value of another row of the other's."""
    for number in (1740, 1749):
        tables = "".join(audit.table(number, at, fault="") for at in (2, 3))
        arms = f"treatment: System 2, baseline: System 1, credits: trick{number % 200}"
        claims = ", ".join(f"{{id: c{at}, table: t{at}, {arms}}}" for at in (2, 3))
        lab.write(f"papers/{number}.yaml", f"id: p{number}\ntables:\n{tables}claims: [{claims}]")
    assert lab.check() == ""
    outcomes = lab.column("select outcome from coverage where check_name = 'fragile_effect'")
    assert outcomes == ["passed"] * 4
