"""Contrasts between arms that share seeds. The seed is a block, and the variance is pooled.

A seed that is lucky for one arm is often lucky for all, and that noise cancels in a difference.
Three differences say little about their own spread, so the study's other arms help to estimate it.
Plain pooling finds false effects where the compared arms are the noisy ones, so a verdict never
rests on less than the contrast's own variance. benchmarks/verdicts.py measures the error rates.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from quality.statistics.effects import Contrast, contrast
from quality.statistics.samples import FEWEST_SEEDS, Outcome, judged_samples

BySeed = Mapping[int, Outcome]
"""An arm's outcomes by seed, in the order in which they are judged."""

# At each look, the most degrees of freedom that pooling adds to the test of two arms. These keep
# false verdicts under 5% where some arms' deviation is three times the others'.
_BORROWED_FREEDOM = {3: 1.5, 5: 3}
# The other contrasts together weigh at most this many times the contrast's own variance.
_MOST_WEIGHT_OF_OTHERS = 2
# Where other arms are far noisier, the contrast stands alone, at this share of the error rate.
_UNPOOLED_SHARE = 0.25
# On a coarse metric, differences can nearly tie by chance. So blocking may shrink the standard
# error to this share of Welch's, and no further.
_LEAST_SHARE_OF_ERROR = 0.1
# Differences that agree this closely, relative to Welch's error, tie but for floating point.
_TIED = 1e-4


def blocked_contrast(
    weighted: Sequence[tuple[float, BySeed]],
    others: Iterable[BySeed] = (),
    tied_sd: float | None = None,
) -> Contrast:
    """A weighted sum of arms' means, whose weights add up to zero. `others` only lend their noise.

    It is Welch's contrast where the arms' judged seeds differ, or one of them did not train.
    """
    weights = [weight for weight, _ in weighted]
    samples = judged_samples(*(list(arm.values()) for _, arm in weighted))
    welch, count = contrast(list(zip(weights, samples, strict=True)), tied_sd), samples[0].seeds
    seeds = list(weighted[0][1])[:count]
    if len(weighted) < 2 or any(
        sample.failures or set(list(arm)[:count]) != set(seeds)
        for sample, (_, arm) in zip(samples, weighted, strict=True)
    ):
        return welch

    arms = [_deviations(arm, seeds) for _, arm in weighted]
    by_seed = [
        math.fsum(weight * it for weight, it in zip(weights, of_seed, strict=True))
        for of_seed in zip(*arms, strict=True)
    ]
    # Sums of squares go through hypot, since squaring overflows from 1e154 up.
    error = math.hypot(*by_seed) / math.sqrt(count * (count - 1))
    if error <= _TIED * welch.error:
        return welch
    floor = _LEAST_SHARE_OF_ERROR * welch.error
    own = Contrast(welch.effect, max(error, floor), count - 1, welch.alpha, count, blocked=True)
    if count not in _BORROWED_FREEDOM:
        return own

    for other in others:
        deviations = _deviations(other, seeds)
        # An arm that ignores its seed, or repeats another arm, says nothing about the noise.
        if any(deviations) and deviations not in arms:
            arms.append(deviations)
    if len(arms) == 2:
        # Pairing three seeds leaves two degrees of freedom, which costs more than it usually gains.
        return welch if count == FEWEST_SEEDS else own
    # The error that the contrast would have at the residual mean square of arms × seeds.
    residual = _residual_deviation(arms) * math.hypot(*weights) / math.sqrt(count)
    return _pooled(own, residual, len(weighted), len(arms))


def _deviations(arm: BySeed, seeds: Sequence[int]) -> list[float]:
    """Each seed's distance from their mean. Empty unless all of these seeds trained."""
    values = [it for seed in seeds if not isinstance(it := arm.get(seed, "missing"), str)]
    if len(values) < len(seeds):
        return []
    mean = fmean(values)
    return [value - mean if len(set(values)) > 1 else 0.0 for value in values]


def _residual_deviation(arms: Sequence[Sequence[float]]) -> float:
    seed_effects = [fmean(of_seed) for of_seed in zip(*arms, strict=True)]
    residuals = (it - effect for arm in arms for it, effect in zip(arm, seed_effects, strict=True))
    return math.hypot(*residuals) / math.sqrt((len(arms) - 1) * (len(seed_effects) - 1))


def _pooled(own: Contrast, residual_error: float, compared: int, arms: int) -> Contrast:
    # The residual spans arms − 1 contrasts. `ratio` is the variance of the others over this one's.
    others = arms - 2
    ratio = max(0, ((arms - 1) * min(residual_error / own.error, 1e9) ** 2 - 1) / others)
    weight = min(others, _MOST_WEIGHT_OF_OTHERS)
    error = own.error * math.sqrt((1 + weight * ratio) / (1 + weight))

    # A factorial's effect already averages over the noise of all its arms, so it may borrow more.
    borrowed = _BORROWED_FREEDOM[own.seeds] * (1 if compared == 2 else 2)
    freedom = own.degrees_of_freedom + borrowed * min(1, ratio)
    cautious = min(
        replace(own, error=max(own.error, error), degrees_of_freedom=freedom),
        replace(own, alpha=own.alpha * _UNPOOLED_SHARE),
        key=lambda it: it.half_width(it.alpha),
    )
    freedom = own.degrees_of_freedom * min(compared, 1 + weight)
    pooled = replace(own, error=error, degrees_of_freedom=freedom, cautious=cautious)
    # From five seeds on, the contrast's own variance is known well enough to give the interval too.
    is_narrower = pooled.half_width(pooled.alpha) < cautious.half_width(cautious.alpha)
    return pooled if own.seeds == FEWEST_SEEDS and is_narrower else cautious
