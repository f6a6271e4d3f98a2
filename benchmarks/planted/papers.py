"""An invented paper, a later one that quotes and reruns it, and a study of it.

Without a fault they are sound, but full of what an eager check would flag: rounding, unknown
factors, other spellings, fractions, and reversals that are small or out of scope.
"""

import math
import random
from dataclasses import dataclass
from statistics import fmean
from typing import Any

Yaml = dict[str, Any]

# With the sign of a better value.
_METRICS = {"bleu": 1, "accuracy": 1, "f1": 1, "error": -1}


def grid(columns: list[str], rows: dict[str, list[str]]) -> str:
    lines = [["", *columns], *([label, *cells] for label, cells in rows.items())]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


@dataclass
class Result:
    """A technique's true scores, and how its paper prints them."""

    name: str
    chance: random.Random
    fault: str | None

    def __post_init__(self) -> None:
        chance = self.chance
        self.metric = chance.choice(list(_METRICS))
        self.decimals = chance.choice((1, 2))
        self.deviation, self.runs = chance.uniform(0.15, 0.3), chance.choice((2, 3, 5))
        self.datasets = [f"{self.name}-{it}" for it in "abcde"[: chance.randint(3, 5)]]
        gain = chance.uniform(2, 5)
        if self.fault == "within_noise":
            self.deviation, gain = chance.uniform(1, 2), chance.uniform(0.2, 0.4)
        self.gain = gain * _METRICS[self.metric]
        self.baseline = [chance.uniform(20, 80) for _ in self.datasets]
        self.treatment = [it + self.gain * chance.uniform(0.8, 1.2) for it in self.baseline]

    def printed(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}.{self.decimals}f}"

    def slip(self, value: float, least_digits: int) -> float:
        """Off by a few units of the last digit, up to a few whole points."""
        least = least_digits * 10.0**-self.decimals
        size = math.exp(self.chance.uniform(math.log(least), math.log(3)))
        return value + self.chance.choice((-1, 1)) * size

    @property
    def difference(self) -> float:
        return self.treatment[0] - self.baseline[0]

    @property
    def percentages(self) -> list[float]:
        return [
            100 * (new / old - 1) for new, old in zip(self.treatment, self.baseline, strict=True)
        ]


def paper(result: Result) -> Yaml:
    chance, fault = result.chance, result.fault
    wrong_number = (
        chance.choice(("difference", "average")) if fault == "arithmetic_mismatch" else ""
    )
    stated = (
        result.slip(result.difference, 3) if wrong_number == "difference" else result.difference
    )
    arms = {"table": "main", "treatment": "Ours", "baseline": "Baseline", "credits": [result.name]}
    sizes = sorted(map(abs, result.percentages))
    return {
        "id": result.name,
        "published": "2020-03-10",
        "arxiv_version": "v1",
        "record": f"LIT-{result.name[1:]}1",
        "tables": [_main_table(result, wrong_number), _other_settings(result), _fractions(result)],
        "claims": [
            {"id": "gain", **arms, "column": result.datasets[0]}
            | {"difference": result.printed(stated, "+"), "scope": {"dataset": result.datasets}},
            {"id": "span", "kind": "range", **arms, "measure": "relative_percent"}
            | {"low": f"{sizes[0]:.1f}", "high": f"{sizes[-1]:.1f}"}
            | {"pairs": [{"column": it} for it in result.datasets]}
            | {"scope": {"dataset": result.datasets}},
        ],
    }


def whole_text(tables: list[Yaml]) -> str:
    """The paper itself, for those whose file names its `source`."""
    parts = (table["grid"].partition("\n") for table in tables)
    printed = (f"{head}\n|{'---|' * (head.count('|') - 1)}\n{rows}" for head, _, rows in parts)
    prose = "We try a technique on several datasets, and report what it scores on each. " * 200
    return "\n\n".join(["# Abstract", prose, *printed, "# References", "None."])


def _main_table(result: Result, wrong_number: str) -> Yaml:
    chance, fault, name = result.chance, result.fault, result.name

    def row(values: list[float], average: float) -> list[str]:
        cells = [f"{result.printed(it)} ± {result.deviation:.2f}" for it in values]
        return [*cells, result.printed(average), f"{chance.randint(101, 900)}M"]

    average = fmean(result.treatment)
    rows = {
        "Baseline": row(result.baseline, fmean(result.baseline)),
        "Ours": row(
            result.treatment, result.slip(average, 3) if wrong_number == "average" else average
        ),
    }
    for other in ("Earlier", "Rival", "Simple"):
        values = [it + chance.uniform(-9, 9) for it in result.baseline]
        rows[other] = row(values, fmean(values))
    if fault == "impossible_value":
        value = result.baseline[1]
        typed = (f"{value + 100:.1f}", f"{value / 100:.3f}", f"{-value:.1f}", f"{value * 10:.1f}")
        rows["Slipped"] = [result.printed(result.baseline[0]), chance.choice(typed)]
        rows["Slipped"] += [*map(result.printed, result.baseline[2:]), "", ""]

    baseline: Yaml = {"factors": {name: "off", "warmup": "8k", "optimizer": "AdamW"}}
    ours: Yaml = {"factors": {name: "on", "warmup": "8000", "optimizer": "adamw"}}
    baseline["split"], ours["split"] = chance.choice((("test", "Test"), ("validation", "dev")))
    baseline["scoring"], ours["scoring"] = "tokenised", "tokenized"
    if fault == "confounded_comparison":
        ours["factors"] |= chance.choice(({"warmup": "16k"}, {"optimizer": "SGD"}))
    elif fault == "incomparable_protocol":
        baseline |= chance.choice(({"split": "train"}, {"scoring": "other"}, {"dataset": "other"}))
    elif chance.random() < 0.3:
        ours["factors"]["augment"] = "mixup"
    columns: Yaml = {it: {"dataset": it} for it in result.datasets}
    columns["Avg."] = {"derived": {"of": result.datasets}}
    return {
        "id": "main",
        "metric": result.metric,
        "runs": result.runs,
        "uncertainty_kind": "sd",
        "grid": grid([*columns, "Params"], rows),
        "rows": {"Baseline": baseline, "Ours": ours},
        "columns": columns,
    }


def _other_settings(result: Result) -> Yaml:
    """The effect holds in a larger model, dips a hair in a tiny one, and reverses out of scope."""
    chance, before = result.chance, result.baseline[1]
    shares = {"large": chance.uniform(0.5, 1.5), "tiny": -0.03, "elsewhere": -1.0}
    if result.fault == "fragile_effect":
        shares["large"] = -chance.uniform(0.7, 2)
    cells = {
        "Baseline": [before] * 3,
        "Ours": [before + it * result.gain for it in shares.values()],
    }
    inside = result.datasets[1]
    return {
        "id": "settings",
        "metric": result.metric,
        "grid": grid(list(shares), {row: [*map(result.printed, it)] for row, it in cells.items()}),
        "rows": {
            "Baseline": {"factors": {result.name: "off"}},
            "Ours": {"factors": {result.name: "on"}},
        },
        "columns": {
            "large": {"dataset": inside, "factors": {"size": "large"}},
            "tiny": {"dataset": inside, "factors": {"size": "tiny"}},
            "elsewhere": {"dataset": "elsewhere"},
        },
    }


def _fractions(result: Result) -> Yaml:
    rows = {f"Probe {at}": [f"{result.chance.uniform(0.3, 1):.3f}"] for at in range(5)}
    return {"id": "probes", "metric": "accuracy", "grid": grid(["probe"], rows)}


def later_paper(result: Result) -> Yaml:
    chance, fault = result.chance, result.fault
    quoted = [result.printed(it) for it in result.treatment]
    if fault == "source_mismatch":
        at = chance.randrange(len(quoted))
        quoted[at] = result.printed(result.slip(float(quoted[at]), 1))
    elif chance.random() < 0.5:
        quoted = [f"{it:.{result.decimals - 1}f}" for it in result.treatment]

    sizes = sorted(result.percentages, key=abs)
    percent = chance.uniform(sizes[0], sizes[-1])
    if fault == "rerun_disagrees":
        percent = sizes[0] * chance.uniform(0.05, 0.5)
    before = chance.uniform(40, 60)
    rerun = {"Without": [f"{before:.2f}"], "With": [f"{before * (1 + percent / 100):.2f}"]}
    origin = {"paper": result.name, "table": "main", "row": "Ours"}
    levels = {"Without": "off", "With": "on"}
    return {
        "id": f"{result.name}-later",
        "published": "2022-05-17",
        "tables": [
            {
                "id": "quoted",
                "metric": result.metric,
                "grid": grid(result.datasets, {"Prior": quoted}),
            }
            | {"rows": {"Prior": {"quotes": origin}}},
            {"id": "rerun", "metric": result.metric, "dataset": result.datasets[0]}
            | {"grid": grid(["score"], rerun)}
            | {"rows": {row: {"factors": {result.name: it}} for row, it in levels.items()}},
        ],
        "claims": [
            {"id": "rerun", "table": "rerun", "treatment": "With", "baseline": "Without"}
            | {"credits": [result.name], "reruns": f"{result.name}/span"}
            | {"scope": {"dataset": [result.datasets[0]]}}
        ],
    }


def reruns(result: Result) -> list[Yaml]:
    """Five seeds an arm at full scale. The paper's own numbers were noisy too."""
    chance = result.chance
    means = {"Baseline": result.baseline[0], "Ours": result.treatment[0]}
    error = result.deviation / result.runs**0.5
    means = {row: mean + chance.gauss(0, error) for row, mean in means.items()}
    if result.fault == "not_reproduced":
        shift = chance.choice((-1, 1)) * chance.uniform(2, 5)
        means = {row: mean + shift for row, mean in means.items()}
    elif result.fault == "effect_reversed":
        means["Ours"] = means["Baseline"] - result.gain * chance.uniform(0.5, 1.5)
    place = {"paper": result.name, "table": "main", "column": result.datasets[0], "scale": "full"}
    return [
        place | {"row": row, "seed": seed, "value": chance.gauss(mean, result.deviation)}
        for row, mean in means.items()
        for seed in range(1, 6)
    ]
