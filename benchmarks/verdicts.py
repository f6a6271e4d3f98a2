"""Simulates papers and reruns with a known truth, and counts the verdicts that they get."""

import argparse
from collections import Counter
from dataclasses import dataclass

import numpy as np

from models import scoring
from models.rescoring import paired_p_value
from quality.statistics.blocks import blocked_contrast
from quality.statistics.effects import contrast, holm, two_sided_bootstrap_p
from quality.statistics.samples import FEWEST_SEEDS, LOOKS, judged_samples
from quality.verdicts.bootstraps import ALPHA
from quality.verdicts.numbers import Reported, judge_number

TRUE_SCORE = 30.0
MARGIN = 1.0


def simulate(deviation: float, off_by: float, trials: int) -> dict[str, float]:
    """The share of each verdict at ten seeds, and of numbers `ever_accused` at any look.

    The paper prints one run, to two decimals, of a system that is `off_by` from the one rerun.
    """
    draws = np.random.default_rng(0).normal(TRUE_SCORE, deviation, (trials, 1 + max(LOOKS)))
    counts: Counter[str] = Counter()
    for theirs, *ours in draws.tolist():
        reported = Reported(round(theirs + off_by, 2), rounding_tolerance=0.005)
        verdicts = [
            judge_number(reported, judged_samples(ours[:seeds])[0], MARGIN).verdict
            for seeds in LOOKS
        ]
        counts[verdicts[-1]] += 1
        counts["ever_accused"] += "not_reproduced" in verdicts
    names = ("ever_accused", "reproduced", "inconclusive", "not_reproduced")
    return {name: counts[name] / trials for name in names}


@dataclass(frozen=True)
class Design:
    """A study's arms, their noise, and the contrast that is tested."""

    deviations: tuple[float, ...]
    """Each arm's own noise. The first arms are those that `weights` compare."""
    weights: tuple[float, ...] = (1, -1)
    shared: float = 0
    """The deviation of a seed's effect on all arms."""
    by_level: float = 0
    """The deviation of a seed's effect on the gap itself, as where a level shares its weights."""
    same_seeds: bool = True


_MAIN_EFFECT = (0.5, -0.5, 0.5, -0.5)
DESIGNS = {
    "two arms": Design((1, 1)),
    "two arms, correlated": Design((1, 1), shared=1.5),
    "two of four": Design((1, 1, 1, 1)),
    "two of four, correlated": Design((1, 1, 1, 1), shared=1.5),
    "two of four, other seeds": Design((3, 1, 1, 1), shared=1.5, same_seeds=False),
    "two of four, one 3x": Design((3, 1, 1, 1)),
    "two of four, one 8x": Design((8, 1, 1, 1)),
    "two of eight, both 3x": Design((3, 3, 1, 1, 1, 1, 1, 1)),
    "two of four, a third 4x": Design((1, 1, 4, 1)),
    "main effect": Design((1, 1, 1, 1), _MAIN_EFFECT),
    "main effect, correlated": Design((1, 1, 1, 1), _MAIN_EFFECT, shared=1.5),
    "main effect, one 3x": Design((3, 1, 1, 1), _MAIN_EFFECT),
    "main effect, correlated by level": Design((1, 1, 1, 1), _MAIN_EFFECT, by_level=1),
}


def simulate_effects(design: Design, trials: int) -> dict[str, float]:
    """How often arms with equal means are told apart at any look, by the rule and by Welch's test.

    `first_misses` is how often the interval at the first look would miss a large true effect.
    `width_N` is the rule's median interval at N seeds, as a share of Welch's.
    """
    draw, arms, most = np.random.default_rng(0), len(design.deviations), max(LOOKS)
    levels = np.sign([*design.weights, *[0] * (arms - len(design.weights))])[:, None]
    draws = draw.normal(size=(trials, arms, most)) * np.array(design.deviations)[:, None]
    draws += draw.normal(0, design.shared, (trials, 1 if design.same_seeds else arms, most))
    draws += draw.normal(0, design.by_level, (trials, 1, most)) * levels

    counts: Counter[str] = Counter()
    widths: dict[int, list[tuple[float, float]]] = {look: [] for look in LOOKS}
    for study in draws.tolist():
        found = set()
        for look in LOOKS:
            by_seed = [
                dict(enumerate(arm[:look], 0 if design.same_seeds else at * most))
                for at, arm in enumerate(study)
            ]
            weighted = list(zip(design.weights, by_seed, strict=False))
            tested = blocked_contrast(weighted, by_seed[len(weighted) :])
            samples = judged_samples(*(arm[:look] for arm in study))
            (ours,) = holm([tested])
            (welch,) = holm([contrast(list(zip(design.weights, samples, strict=False)))])
            found |= {name for name, it in (("rule", ours), ("welch", welch)) if it.clears_zero}
            if look == FEWEST_SEEDS and tested.p_value < tested.alpha:
                found.add("first_misses")
            widths[look].append((ours.high - ours.low, welch.high - welch.low))
        counts.update(found)
    medians = {look: np.median(pairs, axis=0) for look, pairs in widths.items()}
    return {name: counts[name] / trials for name in ("rule", "welch", "first_misses")} | {
        f"width_{look}": float(ours / welch) for look, (ours, welch) in medians.items()
    }


def simulate_outputs(
    lines: int, differing: int, trials: int, resamples: int = 1000
) -> dict[str, float]:
    """How often two equally good systems are told apart by BLEU, by either p-value.

    Each gets a word wrong with the same probability. Only `differing` of their lines are drawn
    independently, and they share the rest.
    """
    draw, scorer = np.random.default_rng(0), scoring.scorer("bleu", "tokenized", lowercase=False)

    def translate(references: list[list[str]]) -> list[str]:
        return [" ".join(it if draw.random() > 0.3 else "x" for it in line) for line in references]

    counts: Counter[str] = Counter()
    for _ in range(trials):
        words = [
            [f"w{it}" for it in draw.integers(500, size=draw.integers(5, 25))] for _ in range(lines)
        ]
        first = translate(words)
        second = translate(words[:differing]) + first[differing:]
        references = [[" ".join(line) for line in words]]
        p_value, _ = paired_p_value(scorer, first, second, references, resamples)
        different = sum(one != other for one, other in zip(first, second, strict=True))
        counts["sacrebleu"] += p_value < ALPHA
        counts["two_sided"] += two_sided_bootstrap_p(p_value, different) < ALPHA
    return {name: count / trials for name, count in counts.items()}


def _listed(shares: dict[str, float]) -> str:
    return "  ".join(f"{name}={share:.2%}" for name, share in shares.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20_000)
    parser.add_argument("--pairs", type=int, default=600, help="pairs of outputs for each size")
    parser.add_argument("--studies", type=int, default=5000, help="studies for each design")
    arguments = parser.parse_args()
    for deviation in (0.3, 0.6):
        for off_by in (0, 2):
            shares = simulate(deviation, off_by, arguments.trials)
            print(f"deviation={deviation} off_by={off_by}  {_listed(shares)}")
    for name, design in DESIGNS.items():
        print(f"{name}  {_listed(simulate_effects(design, arguments.studies))}", flush=True)
    for lines, differing in ((20, 20), (100, 100), (40, 5)):
        shares = simulate_outputs(lines, differing, arguments.pairs)
        print(f"lines={lines} differing={differing}  {_listed(shares)}", flush=True)


if __name__ == "__main__":
    main()
