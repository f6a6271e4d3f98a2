from tests.quality.checks.cases.papers import table


def quoting(cells, header="one|two", paper="source", row="Base", column=None, **more):
    quotes = {"Q": {"quotes": {"paper": paper, "table": "t", "row": row, "column": column}}}
    return {"tables": [table(f"|_|{header}|;|Q|{cells}|", rows=quotes, **more)]}


def requoted(cell, **more):
    own = table("|_|x|;|A|27.31|", dataset="WMT'14", split="val")
    rows = {"Q": {"quotes": {"table": "t", "row": "A"}}}
    return {"tables": [own, table(f"|_|y|;|Q|{cell}|", id="u", rows=rows, dataset="wmt14", **more)]}


SOURCE = table(
    "|_|one|two|three|;|Base|20.91‡|27.3|fail|",
    split="test",
    columns={"one": {"dataset": "d1"}, "two": {"dataset": "d2"}},
)
ON_D1 = {"a": {"dataset": "d9"}, "b": {"dataset": "d1"}}
SWAPPED = {"one": {"dataset": "d2"}, "two": {"dataset": "d1"}}


CASES = {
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
    "quoted alike": (requoted("27.3", split="dev set"), "passed"),
    "misquoted under other spellings": (requoted("26.3", split="dev set"), "flagged"),
    "quoted on another split": (requoted("26.3", split="test"), "blocked"),
}
