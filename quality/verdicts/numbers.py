"""Judges one reported number, or a reported failure, against comparable runs."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from quality import wording
from quality.statistics.effects import t_quantile
from quality.statistics.samples import FEWEST_SEEDS, Sample

# How far hardware and batching may move one evaluation of the same weights: as a share of the
# metric's margin, or where it has none, of the printed number.
_TOLERANCE_OF_MARGIN = 0.1
_TOLERANCE_OF_VALUE = 0.001

# How the reason for a verdict on an effect begins.
ANSWERS = {
    "same_direction": "The runs show the reported direction",
    "reversed": "The runs show the opposite of the reported direction",
    "negligible": "The effect is less than half of the reported one",
    "inconclusive": "These seeds do not settle it",
}


class Verdict(NamedTuple):
    """A verdict's name, as docs/verdicts.md lists them, and the sentences that explain it."""

    verdict: str
    reason: str


@dataclass(frozen=True)
class Reported:
    """A number as its paper prints it."""

    value: float
    rounding_tolerance: float
    runs: int = 1
    """How many runs the paper averaged."""


def too_few_seeds(sample: Sample) -> Verdict | None:
    """An `inconclusive` verdict if the sample has too few seeds to be judged."""
    if sample.seeds < FEWEST_SEEDS:
        reason = f"Only {wording.seeds(sample.seeds)}; a verdict needs {FEWEST_SEEDS}."
    elif len(sample.values) < FEWEST_SEEDS and not sample.fails:
        reason = f"{sample.describe_failures()}; a verdict needs {FEWEST_SEEDS} that trained."
    else:
        return None
    return Verdict("inconclusive", reason)


def judge_number(reported: Reported, sample: Sample, margin: float | None) -> Verdict:
    """Compare seeds with a printed number, which has seed noise of its own."""
    if verdict := too_few_seeds(sample):
        return verdict
    if sample.fails:
        reason = f"The arm fails ({sample.describe_failures()}), where the paper has a number."
        return Verdict("inconclusive" if sample.values else "not_reproduced", reason)

    count, rounding = len(sample.values), reported.rounding_tolerance
    error = max(sample.sd, rounding) * math.sqrt(1 / reported.runs + 1 / count)
    gap = abs(sample.mean - reported.value)
    at_most = gap + rounding + t_quantile(count - 1, 1 - sample.alpha) * error
    noise = t_quantile(count - 1, 1 - sample.alpha / 2) * error

    found = f"The mean of {wording.seeds(count)} is {wording.show(gap, error)} away"
    if sample.failures:
        found = f"{sample.describe_failures()}. {found}"
    if margin is not None and at_most < margin:
        return Verdict("reproduced", f"{found}, within the margin of {margin:g} even with noise.")
    if gap - rounding > max(margin or 0, noise):
        beyond = "seed noise" if margin is None else f"both the margin of {margin:g} and seed noise"
        return Verdict("not_reproduced", f"{found}, beyond {beyond} (±{wording.show(noise)}).")
    unsettled = (
        "the metric has no margin within which to call it reproduced"
        if margin is None
        else f"that leaves open whether it is within the margin of {margin:g}"
    )
    return Verdict(
        "inconclusive", f"{found}. Seed noise is ±{wording.show(noise)}, and {unsettled}."
    )


def judge_failure(sample: Sample) -> Verdict:
    """Judge a cell that says that its arm fails to train."""
    if sample.seeds < FEWEST_SEEDS and (verdict := too_few_seeds(sample)):
        return verdict
    if sample.fails:
        return Verdict("reproduced", f"It fails here too: {sample.describe_failures()}.")
    if sample.failures:
        return Verdict("inconclusive", f"Only {sample.describe_failures()}.")
    return Verdict("not_reproduced", f"All {sample.seeds} seeds trained, where the paper's failed.")


def judge_rescored(reported: Reported, score: float) -> Verdict:
    """Judge text that remeasure scored itself, where only rounding can explain a gap."""
    scored = f"The released outputs score {wording.show(score, 10 * reported.rounding_tolerance)}"
    if abs(score - reported.value) <= reported.rounding_tolerance * (1 + 1e-9):
        return Verdict("reproduced", f"{scored}, which rounds to the printed number.")
    return Verdict(
        "not_reproduced", f"{scored}. They may come from a rerun, or be scored otherwise."
    )


def judge_evaluation(reported: Reported, score: float, margin: float | None) -> Verdict:
    """Judge one evaluation of released weights, which hardware and batching move a little."""
    tolerance = (
        _TOLERANCE_OF_MARGIN * margin if margin else _TOLERANCE_OF_VALUE * abs(reported.value)
    )
    gap, rounding = abs(score - reported.value), reported.rounding_tolerance
    found = f"The evaluation is {wording.show(gap, rounding=rounding)} away"
    allowed = f"rounding and a tolerance of {tolerance:.3g} for hardware and batching"
    if gap <= (rounding + tolerance) * (1 + 1e-9):
        return Verdict("reproduced", f"{found}, within {allowed}.")
    if margin is None:
        return Verdict("inconclusive", f"{found}, beyond {allowed}. The metric has no margin.")
    if gap - rounding > margin:
        return Verdict("not_reproduced", f"{found}, beyond the margin of {margin:g}.")
    return Verdict(
        "inconclusive", f"{found}, beyond {allowed}, but within the margin of {margin:g}."
    )
