import numpy as np
import pytest
from scipy import stats

from quality.statistics.spreads import readings


@pytest.mark.parametrize("runs", [3, 5, 10])
def test_a_range_gives_the_standard_error_on_average(runs):
    half_ranges = np.ptp(np.random.default_rng(1).normal(size=(20_000, runs)), axis=1) / 2
    assert half_ranges.mean() * readings("range", runs)[0] == pytest.approx(runs**-0.5, rel=0.04)


def test_an_interval_may_use_either_quantile():
    quantiles = stats.t.ppf(0.975, 4), stats.norm.ppf(0.975)
    assert readings("ci95", 5) == pytest.approx([1 / each for each in quantiles])


@pytest.mark.parametrize("kind", ["sd", "se", "ci95"])
@pytest.mark.parametrize("runs", [2, 3, 10])
def test_an_unknown_kind_allows_every_usual_one(kind, runs):
    least, most = readings(kind, runs)
    narrowest, widest = readings(None, runs)
    assert narrowest <= least <= most <= widest


@pytest.mark.parametrize("runs", [None, 1])
def test_uncounted_runs_are_two_to_ten(runs):
    assert readings("sd", runs) == pytest.approx((10**-0.5, 2**-0.5))
    assert readings(None, runs) == pytest.approx((10**-0.5, 1))
