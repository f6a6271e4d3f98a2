"""Intervals for contrasts between arms, and what an interval says about a claim."""

import math
import sys
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from statistics import NormalDist

from quality import wording
from quality.statistics.arithmetic import rounding_tolerance
from quality.statistics.samples import FEWEST_SEEDS, LOOKS, Sample

POWER = 0.8
_MOST_SEEDS_COUNTED = 1_000_000


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of arms' means, with its standard error and the error rate to test it at."""

    effect: float
    error: float
    degrees_of_freedom: float
    alpha: float
    seeds: int = FEWEST_SEEDS
    blocked: bool = False
    """Whether the arms were compared seed by seed."""
    cautious: "Contrast | None" = None
    """Where `error` assumes that all arms are equally noisy, the test that does not."""

    @property
    def p_value(self) -> float:
        return t_two_sided_p(self.degrees_of_freedom, self.effect / self.error)

    def half_width(self, alpha: float) -> float:
        return t_quantile(self.degrees_of_freedom, 1 - alpha / 2) * self.error


@dataclass(frozen=True)
class Estimate:
    """A measured effect with its confidence interval."""

    effect: float
    low: float
    high: float
    confidence: float
    detectable: float
    """The smallest true effect whose interval would clear zero four times in five."""
    contrast: Contrast | None = None
    cautious: "Estimate | None" = None
    """The wider interval that a verdict must rest on, if that is not this one."""

    @property
    def clears_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def reach(self) -> float:
        """Half the width of the interval that a verdict must rest on."""
        cautious = self.cautious or self
        return cautious.high / 2 - cautious.low / 2

    def describe(self, metric: str) -> str:
        effect, low, high = (
            wording.show(value, self.high - self.low or None, sign=True)
            for value in (self.effect, self.low, self.high)
        )
        return f"{effect} {metric} ({100 * self.confidence:.4g}% interval {low} to {high})"


def contrast(weighted: Sequence[tuple[float, Sample]], tied_sd: float | None = None) -> Contrast:
    """A weighted sum of arms' means, with Welch–Satterthwaite degrees of freedom.

    Distinct runs can tie on a small test set. If those of every arm do, `tied_sd` is used as their
    deviation: by default, half the last digit of the values themselves.
    """
    tied = not any(sample.sd for _, sample in weighted)
    tied_sd = tied_sd or float(
        min(rounding_tolerance(Decimal(repr(it.values[0]))) for _, it in weighted)
    )
    errors = [
        abs(weight) * (tied_sd if tied else sample.sd) / math.sqrt(len(sample.values))
        for weight, sample in weighted
    ]
    # Squaring a deviation would overflow from 1e154 up, and give zero from 1e-162 down.
    errors = [max(each, sys.float_info.min) for each in errors]
    error = math.hypot(*errors)
    freedom = 1 / sum(
        (each / error) ** 4 / (len(sample.values) - 1)
        for each, (_, sample) in zip(errors, weighted, strict=True)
    )
    effect = math.fsum(weight * sample.mean for weight, sample in weighted)
    return Contrast(effect, error, freedom, weighted[0][1].alpha, weighted[0][1].seeds)


def two_sided_bootstrap_p(sacrebleu_p: float, differing_lines: int) -> float:
    """A two-sided p-value from that of sacrebleu's paired bootstrap, which counts only one tail.

    A bootstrap also understates the spread of a small sample, and only the lines in which two
    outputs differ are a sample of their difference. So the tail is read from Student's t.
    """
    if differing_lines < 2 or sacrebleu_p >= 0.5:
        return 1.0
    statistic = NormalDist().inv_cdf(max(sacrebleu_p, sys.float_info.min))
    p_value = t_two_sided_p(differing_lines - 1, statistic * math.sqrt(1 - 1 / differing_lines))
    # BLEU is no mean of its lines, so t is only approximate, and least exact on few lines. This
    # factor keeps false positives under 5% in benchmarks/verdicts.py.
    return min(1.0, (1.25 + 20 / differing_lines) * p_value)


def holm(contrasts: Sequence[Contrast]) -> list[Estimate]:
    """Intervals that clear zero exactly where Holm's step-down test rejects."""
    estimates = {}
    remaining, still_rejecting = len(contrasts), True
    tests = [each.cautious or each for each in contrasts]
    for at in sorted(range(len(tests)), key=lambda it: tests[it].p_value / tests[it].alpha):
        estimates[at] = _estimate(contrasts[at], remaining)
        still_rejecting = still_rejecting and estimates[at].clears_zero
        remaining -= still_rejecting
    return [estimates[at] for at in range(len(contrasts))]


def _estimate(contrast: Contrast, tests: int) -> Estimate:
    effect, alpha = contrast.effect, contrast.alpha / tests
    reach = contrast.half_width(alpha)
    detectable = reach + t_quantile(contrast.degrees_of_freedom, POWER) * contrast.error
    estimate = Estimate(effect, effect - reach, effect + reach, 1 - alpha, detectable, contrast)
    if not contrast.cautious:
        return estimate
    cautious = _estimate(contrast.cautious, tests)
    if cautious.clears_zero != estimate.clears_zero:
        return cautious
    return replace(estimate, detectable=cautious.detectable, cautious=cautious)


def detectable_in_deviations(seeds: int) -> float:
    """The smallest effect that two arms of this many seeds show, in seed deviations."""
    alpha = LOOKS[max(look for look in LOOKS if look <= seeds)]
    freedom = 2 * seeds - 2
    return (t_quantile(freedom, 1 - alpha / 2) + t_quantile(freedom, POWER)) * math.sqrt(2 / seeds)


def seeds_to_detect(effect: float, deviations: Sequence[float]) -> int:
    """The fewest seeds an arm with which a true effect of this size shows four times in five."""
    pooled = math.hypot(*deviations) / math.sqrt(len(deviations))
    counts = range(FEWEST_SEEDS, _MOST_SEEDS_COUNTED)
    enough = bisect_left(
        counts, True, key=lambda seeds: pooled * detectable_in_deviations(seeds) <= abs(effect)
    )
    return counts.start + enough


def seeds_to_find(estimate: Estimate, effect: float) -> int:
    """As `seeds_to_detect`, but at the noise, the design and the Holm level of an estimate."""
    counts = range(FEWEST_SEEDS, _MOST_SEEDS_COUNTED)
    enough = bisect_left(counts, True, key=lambda it: chance_to_find(estimate, effect, it) >= POWER)
    return counts.start + enough


def chance_to_find(estimate: Estimate, effect: float, seeds: int) -> float:
    """How likely a true effect of this size is to show with this many seeds an arm."""
    if not (now := estimate.contrast):
        raise ValueError("Only an estimate that `holm` made has a standard error.")
    holm_share = (1 - estimate.confidence) / now.alpha
    alpha = holm_share * LOOKS[max(look for look in LOOKS if look <= seeds)]
    freedom = (seeds - 1) * (1 if now.blocked else now.degrees_of_freedom / (now.seeds - 1))
    shift = abs(effect) / now.error * math.sqrt(seeds / now.seeds)
    beyond = shift - t_quantile(freedom, 1 - alpha / 2)
    tail = t_two_sided_p(freedom, beyond) / 2
    return 1 - tail if beyond > 0 else tail


def judge_effect(estimate: Estimate, claimed: float) -> str:
    if estimate.clears_zero and claimed:
        return "same_direction" if (estimate.effect > 0) == (claimed > 0) else "reversed"
    cautious = estimate.cautious or estimate
    if max(abs(cautious.low), abs(cautious.high)) < abs(claimed) / 2:
        return "negligible"
    return "inconclusive"


def judge_by_failures(treatment: Sample, baseline: Sample, treatment_better: bool | None) -> str:
    """Where an arm fails there is no interval, but the arm that trains is the better one."""
    if treatment_better is None or treatment.fails == baseline.fails:
        return "inconclusive"
    if baseline.fails == treatment_better:
        return "same_direction"
    # Contradicting a paper takes every seed of both arms.
    failing, training = (treatment, baseline) if treatment.fails else (baseline, treatment)
    return "inconclusive" if failing.values or training.failures else "reversed"


@lru_cache(maxsize=2**12)
def t_quantile(degrees_of_freedom: float, probability: float) -> float:
    # scipy takes most of a second to import, and a project with no runs and no ± never needs it.
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, probability))


def t_two_sided_p(degrees_of_freedom: float, statistic: float) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(statistic)))
