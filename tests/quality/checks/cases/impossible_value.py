from tests.quality.checks.cases.papers import paper, table, two_rows, value


def column(*cells, **more):
    rows = ";".join(f"|r{at}|{cell}|" for at, cell in enumerate(cells))
    return {"tables": [table(f"|_|x|;{rows}", **more)]}


def beside(heading, *cells, **more):
    rows = ";".join(f"|r{at}|7{at}.5|{cell}|" for at, cell in enumerate(cells))
    return {"tables": [table(f"|_|top|{heading}|;{rows}", **more)]}


CASES = {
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
}
