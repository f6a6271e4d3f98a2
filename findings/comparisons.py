"""Comparisons that no paper's claim covers, judged by the same rules as claims' verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass

from findings.seeds import Reading, Seeds
from quality import wording
from quality.statistics.blocks import BySeed, blocked_contrast
from quality.statistics.effects import Contrast, Estimate, holm, judge_by_failures
from quality.statistics.samples import FEWEST_SEEDS, Sample, judged_samples
from quality.verdicts.numbers import too_few_seeds


@dataclass(frozen=True)
class MeasuredResult:
    """The measured result and verdict in one row of the page."""

    text: str
    verdict: str = "not_run"
    study: str | None = None
    seeds: int = 0


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A value to estimate: one arm's mean, or the first arm's mean minus the second's."""

    arms: list[str]
    reading: Reading
    unit: str
    sign: int = 0
    """The sign that the paper reports, where higher is better, or 0 if it reports none."""


def judge(seeds: Seeds, study: str, family: Mapping[str, Comparison]) -> dict[str, MeasuredResult]:
    """Judge each comparison, with Holm's adjustment over all of them."""
    samples = {
        name: judged_samples(*(seeds.outcomes(study, arm, each.reading) for arm in each.arms))
        for name, each in family.items()
    }
    contrasts = {
        name: _contrast(seeds, study, each)
        for name, each in family.items()
        if not any(sample.fails or too_few_seeds(sample) for sample in samples[name])
    }
    estimates = dict(zip(contrasts, holm(list(contrasts.values())), strict=True))
    findings = {}
    for name, each in family.items():
        arms = dict(zip(each.arms, samples[name], strict=True))
        text, verdict = (
            _from_estimate(each, arms, estimates[name])
            if name in estimates
            else _from_seeds(each, arms)
        )
        findings[name] = MeasuredResult(text, verdict, study, samples[name][0].seeds)
    return findings


def _contrast(seeds: Seeds, study: str, comparison: Comparison) -> Contrast:
    def read(arm: str) -> BySeed:
        return seeds.by_seed(study, arm, comparison.reading)

    others = (read(arm) for arm in seeds.arms(study) if arm not in comparison.arms)
    return blocked_contrast(list(zip((1, -1), map(read, comparison.arms), strict=False)), others)


def _from_estimate(
    comparison: Comparison, arms: Mapping[str, Sample], estimate: Estimate
) -> tuple[str, str]:
    text = f"{estimate.describe(comparison.unit)}." + "".join(
        f" {arm}: {sample.describe_failures()}." for arm, sample in arms.items() if sample.failures
    )
    if not estimate.clears_zero:
        return f"{text} {wording.conclusion('inconclusive', estimate.detectable)}", "inconclusive"
    if not comparison.sign:
        return text, "increase" if estimate.effect > 0 else "decrease"
    return text, "same_direction" if estimate.effect * comparison.sign > 0 else "reversed"


def _from_seeds(comparison: Comparison, arms: Mapping[str, Sample]) -> tuple[str, str]:
    """The text and verdict where there is no interval, as an arm fails or has too few seeds."""
    first, *others = arms.values()
    if not first.seeds:
        return "The study has not yet measured every arm.", "not_run"
    text = " ".join(_describe(arm, sample, comparison.unit) for arm, sample in arms.items())
    if first.seeds < FEWEST_SEEDS or not any(sample.fails for sample in arms.values()):
        return (
            f"{text} {next(filter(None, map(too_few_seeds, arms.values()))).reason}",
            "inconclusive",
        )
    if not others or first.fails == others[0].fails:
        return text, "inconclusive"
    if not comparison.sign:
        return text, "decrease" if first.fails else "increase"
    return text, judge_by_failures(first, others[0], comparison.sign > 0)


def _describe(arm: str, sample: Sample, unit: str) -> str:
    if sample.fails:
        return f"{arm} fails: {sample.describe_failures()}."
    failures = f", and {sample.describe_failures()}" if sample.failures else ""
    return f"{arm} gives {wording.show(sample.mean)} {unit}{failures}."
