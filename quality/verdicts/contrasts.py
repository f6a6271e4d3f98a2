"""The contrast between some of a study's arms on one metric, pooled with its other arms."""

from collections.abc import Iterable, Mapping
from itertools import islice

from quality.statistics.blocks import blocked_contrast
from quality.statistics.effects import Contrast
from quality.statistics.samples import judged_samples
from quality.verdicts import units
from quality.verdicts.measured_studies import MeasuredStudy, Series
from quality.verdicts.numbers import too_few_seeds
from warehouse.reader import Row

# More would add almost nothing, and would make a study of many arms and claims quadratic.
_MOST_OTHER_ARMS = 14


def comparable_series(
    study: MeasuredStudy, arms: Iterable[str], metric: str, split: str | None, maximum: float | None
) -> dict[str, Series]:
    """The series by arm. Empty unless all have enough seeds that trained, and are in one unit."""
    found = {}
    for arm in arms:
        if not (series := study.series(arm, metric, split)):
            return {}
        found[arm] = series
    samples = judged_samples(*(it.outcomes for it in found.values()))
    if any(it.fails or too_few_seeds(it) for it in samples):
        return {}
    unit_in_doubt = units.may_be_percentage(metric, maximum) and not all(
        it.unit_known for it in found.values()
    )
    values = [value for sample in samples for value in sample.values]
    return {} if unit_in_doubt and units.look_mixed(values, maximum) else found


def study_contrast(
    study: MeasuredStudy,
    weights: Mapping[str, float],
    series: Mapping[str, Series],
    metric: str,
    split: str | None,
    tied_sd: float | None = None,
    cell: Row | None = None,
) -> Contrast:
    """`weights` and `series` are by arm. For a probe, `cell` says where other arms are read."""
    others = islice((arm for arm in study.runs if arm not in weights), _MOST_OTHER_ARMS)
    return blocked_contrast(
        [(weight, series[arm].by_seed) for arm, weight in weights.items()],
        (it.by_seed for arm in others if (it := study.series(arm, metric, split, cell))),
        tied_sd,
    )
