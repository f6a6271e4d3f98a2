"""What a study's secondary metric says about a claim's two arms. It never changes a verdict."""

from collections.abc import Mapping, Sequence

from quality import wording
from quality.statistics.effects import Contrast, holm
from quality.verdicts.comparisons import ArmComparison
from quality.verdicts.contrasts import comparable_series, study_contrast
from warehouse.reader import Row


def secondary_results(
    comparisons: Mapping[int, ArmComparison], primary: Sequence[Contrast]
) -> dict[int, Row]:
    """For one study's comparisons, the sentences `secondary` and `secondary_details`.

    Holm's adjustment spans `primary`, the study's claims, too. Those keep their own levels.
    """
    results: dict[int, Row] = {}
    found: dict[int, tuple[Contrast, str]] = {}
    for at, comparison in comparisons.items():
        study, metric = comparison.study, comparison.study.secondary
        if not metric or metric == comparison.claim.metric or not comparison.contrast():
            continue
        split, maximum = comparison.claim.treatments[0]["split"], study.secondary_maximum
        if series := comparable_series(study, comparison.arms, metric, split, maximum):
            weights = dict(zip(series, (1, -1), strict=True))
            measure = wording.measure(next(iter(series.values())).split, metric)
            found[at] = study_contrast(study, weights, series, metric, split), measure
        elif metric not in study.metrics() and not study.is_all_imported():
            results[at] = {"secondary": f"No run gives the study's secondary metric, {metric}."}

    estimates = holm([*primary, *(contrast for contrast, _ in found.values())])[len(primary) :]
    for (at, (_, measure)), estimate in zip(found.items(), estimates, strict=True):
        comparison = comparisons[at]
        sentence = f"The secondary metric, {measure}, shows no clear difference."
        if estimate.clears_zero:
            sentence = (
                f"On the secondary metric, {comparison.describe_gap(estimate, measure)}. "
                f"That is no verdict on {comparison.claim.metric}."
            )
        details = f"Secondary: {estimate.describe(measure)}."
        results[at] = {"secondary": sentence, "secondary_details": details}
    return results
