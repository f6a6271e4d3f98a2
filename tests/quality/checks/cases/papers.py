"""Small paper files, as data. In a grid, `;` ends a row."""

# Levels like these are a paper's own, so no case finds its reversal in another.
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


def value(number, **claim):
    return {"claims": [{"id": "c", "kind": "value", "value": number, **claim}]}


def noisy(before, after, claim=None, **more):
    return paper(two_rows(before, after, **more), **claim or {})
