from tests.quality.checks.cases.papers import SD5, noisy

CASES = {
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
}
