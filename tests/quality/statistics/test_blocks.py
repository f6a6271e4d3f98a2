"""Contrasts with the seed as a block: where they apply, their intervals and their error rates."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdicts import DESIGNS, simulate_effects
from quality.statistics.blocks import blocked_contrast
from quality.statistics.effects import chance_to_find, holm, judge_effect, seeds_to_find

FIRST = [31.0, 33.5, 32.1, 35.0, 30.2]
SECOND = [29.8, 32.9, 31.0, 34.1, 29.9]
THIRD = [30.1, 33.0, 30.9, 34.9, 29.5]
FOURTH = [28.0, 30.2, 29.5, 31.8, 27.6]


def by_seed(values, first=1):
    return dict(enumerate(values, first))


def estimate(first, second, *others):
    first, second, *others = (
        it if isinstance(it, dict) else by_seed(it) for it in (first, second, *others)
    )
    return holm([blocked_contrast([(1, first), (-1, second)], others)])[0]


def interval(*arms):
    found = estimate(*arms)
    return pytest.approx((found.low, found.high))


def welch(first, second, level):
    return tuple(stats.ttest_ind(first, second, equal_var=False).confidence_interval(level))


def test_two_arms_are_paired_by_seed_from_five_seeds_on_in_whichever_order_they_arrived():
    paired = tuple(stats.ttest_rel(FIRST, SECOND).confidence_interval(0.98))
    assert paired == interval(FIRST, SECOND)
    assert paired == interval(FIRST, dict(reversed(by_seed(SECOND).items())))
    assert welch(FIRST[:3], SECOND[:3], 0.99) == interval(FIRST[:3], SECOND[:3])


def test_ten_seeds_are_paired_and_borrow_nothing():
    arms = np.random.default_rng(0).normal(size=(4, 10)).tolist()
    assert tuple(stats.ttest_rel(*arms[:2]).confidence_interval(0.98)) == interval(*arms)


def test_arms_that_cannot_be_paired_get_welchs_interval():
    assert welch(FIRST, SECOND, 0.98) == interval(FIRST, by_seed(SECOND, first=2), THIRD)
    assert welch(FIRST, SECOND[:4], 0.98) == interval(FIRST, [*SECOND[:4], "diverged"], THIRD)


def test_differences_that_tie_or_nearly_tie_prove_little():
    higher = [it + 0.1 for it in FIRST]
    assert welch(higher, FIRST, 0.98) == interval(higher, FIRST, THIRD)
    assert not estimate([*higher[:4], higher[4] + 0.01], FIRST).clears_zero


def test_three_seeds_get_the_residual_variance_of_arms_by_seeds():
    arms = np.array([FIRST, SECOND, THIRD, FOURTH])[:, :3]
    residuals = arms - arms.mean(0) - arms.mean(1)[:, None] + arms.mean()
    reach = stats.t.ppf(0.995, 4) * np.sqrt((residuals**2).sum() / 6 * 2 / 3)
    gap = arms[0].mean() - arms[1].mean()
    assert interval(*arms.tolist()) == (gap - reach, gap + reach)


@pytest.mark.parametrize(
    "useless", [SECOND, [30.0] * 5, [*THIRD[:2], "diverged"], THIRD[:2], by_seed(THIRD, first=9)]
)
def test_an_arm_lends_its_noise_only_if_it_has_its_own_results_for_those_seeds(useless):
    assert welch(FIRST[:3], SECOND[:3], 0.99) == interval(FIRST[:3], SECOND[:3], useless)


def test_quiet_other_arms_never_give_a_verdict_on_noisy_ones():
    quiet = [0.0, 0.01, 0.03], [0.02, 0.0, 0.01], [0.01, 0.03, 0.0]
    level = estimate([-1.0, 0.0, 1.0], *quiet)
    assert level.high < 2 < level.cautious.high
    assert judge_effect(level, claimed=5) == "inconclusive"
    assert not estimate([2.0, 3.0, 4.0], *quiet).clears_zero
    assert estimate([9.0, 10.0, 11.0], *quiet).clears_zero


def test_a_wild_other_arm_costs_only_a_stricter_level():
    paired = stats.ttest_rel(FIRST, SECOND).confidence_interval(1 - 0.02 / 4)
    assert tuple(paired) == interval(FIRST, SECOND, [1e250, 0.0, -1e200, 5.0, 7.0])


@pytest.mark.parametrize("scale", [1e-290, 1e290])
def test_a_pooled_interval_scales_with_its_values_however_large_or_small(scale):
    arms = FIRST, SECOND, THIRD, FOURTH
    scaled = estimate(*([scale * it for it in arm] for arm in arms))
    assert interval(*arms) == (scaled.low / scale, scaled.high / scale)


@pytest.mark.parametrize(
    "name", ["two of four", "two of eight, both 3x", "two of four, other seeds", "main effect"]
)
def test_equal_arms_are_seldom_told_apart_at_any_look(name):
    # 5%, and two standard errors of this few trials.
    assert simulate_effects(DESIGNS[name], trials=500)["rule"] <= 0.07


def test_correlated_seeds_give_narrower_intervals_at_every_look():
    found = simulate_effects(DESIGNS["two of four, correlated"], trials=200)
    assert max(found[f"width_{seeds}"] for seeds in (3, 5, 10)) < 0.7


def test_the_seeds_advised_find_the_effect_about_as_often_as_promised():
    found, draw = estimate(FIRST, SECOND), np.random.default_rng(0)
    spread = np.std(np.subtract(FIRST, SECOND), ddof=1)

    def share_found(seeds):
        differences = draw.normal(0.3, spread, (4000, seeds))
        return (stats.ttest_1samp(differences, 0, axis=1).pvalue < 0.02).mean()

    assert 0.78 < share_found(seeds_to_find(found, 0.3)) < 0.86
    assert share_found(10) == pytest.approx(chance_to_find(found, 0.3, 10), abs=0.04)
