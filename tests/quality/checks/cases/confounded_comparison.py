from tests.quality.checks.cases.papers import table


def compared(baseline, treatment, credits="a"):
    rows = {"B": baseline, "T": treatment}
    entries = {row: {"factors": factors} for row, factors in rows.items() if factors is not None}
    claim = {"id": "c", "treatment": "T", "baseline": "B", "credits": credits}
    return {"tables": [table("|_|x|;|B|1|;|T|2|", rows=entries)], "claims": [claim]}


STEP = {
    "tables": [table("|_|x|;|FixNorm|1|;|+ X|2|", rows={"+ X": {"factors": {"a": 1}}})],
    "claims": [{"id": "c", "treatment": "+ X", "baseline": "FixNorm", "credits": "a"}],
}


CASES = {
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
}
