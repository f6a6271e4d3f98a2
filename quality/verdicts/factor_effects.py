"""Main effects and interactions, for the studies whose arms form a factorial."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from quality import wording
from quality.claims import ReportedClaim
from quality.statistics.effects import Contrast, Estimate, holm, seeds_to_find
from quality.statistics.factorials import Factorial, find_factorials
from quality.statistics.samples import judged_samples
from quality.verdicts import RULE_VERSION
from quality.verdicts.comparisons import ArmComparison
from quality.verdicts.contrasts import comparable_series, study_contrast
from quality.verdicts.measured_studies import MeasuredStudy, Series
from quality.verdicts.outlooks import outlook
from warehouse.reader import Reader, Row

Spellings = Mapping[tuple[str, str], str]


@dataclass(frozen=True)
class _Measured:
    """A factorial's arms on one metric, with the contrast for each of its terms."""

    study: MeasuredStudy
    factorial: Factorial
    metric: str
    series: dict[str, Series]
    contrasts: list[Contrast]


def estimate_factor_effects(
    reader: Reader, claims: Mapping[str, ReportedClaim], studies: Mapping[str, MeasuredStudy]
) -> list[Row]:
    """Estimate the effects on each metric that a claim, the study or the vocabulary names."""
    maximums = {it["metric"]: it["maximum"] for it in reader.rows("from internal.metrics")}
    spellings = {
        (it["factor"], it["level"]): it["spelling"] for it in reader.rows("from internal.levels")
    }
    links_by_study = reader.grouped(
        "study_id", "from internal.study_claims where baseline_arm is not null"
    )
    rows = []
    for study in studies.values():
        links = [it for it in links_by_study.get(study.study_id, ()) if it["subject"] in claims]
        tested = [claims[link["subject"]] for link in links]
        corners = [(link["baseline_arm"], link["treatment_arm"]) for link in links]
        for factorial in find_factorials(study.factors, corners):
            inside = [
                ArmComparison.of(claim, study, link)
                for claim, link, arms in zip(tested, links, corners, strict=True)
                if set(arms) <= factorial.signs.keys()
            ]
            subjects = sorted({it.claim.subject for it in inside})
            measured = list(_measure(study, factorial, tested, maximums))
            claimed = {it.claim.metric for it in inside}
            primary = [it for each in measured if each.metric in claimed for it in each.contrasts]
            for each in measured:
                # The secondary metric is a second chance to find something, so it pays for both.
                is_secondary = each.metric == study.secondary and each.metric not in claimed
                beside = primary if is_secondary else []
                estimates = holm([*beside, *each.contrasts])[len(beside) :]
                own = [it for it in inside if it.claim.metric == each.metric]
                shared = {"subjects": subjects, "outlook": _outlook(each, estimates, own)}
                rows += [row | shared for row in _rows(each, estimates, spellings)]
    return rows


def _measure(
    study: MeasuredStudy,
    factorial: Factorial,
    tested: Sequence[ReportedClaim],
    maximums: Mapping[str, float | None],
) -> Iterator[_Measured]:
    split = next((cell["split"] for claim in tested for cell in claim.treatments), None)
    tied_sds = {
        it.metric: cell["rounding_tolerance"] for it in tested for cell in it.treatments[:1]
    }
    named = {*maximums, study.secondary, *(claim.metric for claim in tested)}
    for metric in (it for it in study.metrics() if it in named):
        if series := comparable_series(study, factorial.signs, metric, split, maximums.get(metric)):
            contrasts = [
                study_contrast(study, weights, series, metric, split, tied_sds.get(metric))
                for _, weights in factorial.terms()
            ]
            yield _Measured(study, factorial, metric, series, contrasts)


def _outlook(
    measured: _Measured, estimates: Sequence[Estimate], claims: Sequence[ArmComparison]
) -> str | None:
    """Of the main effects that may be as large as claimed, what would settle the noisiest."""
    sought = min((abs(size) for it in claims if (size := it.sought())), default=None)
    if not sought:
        return None
    # More seeds would not mend a factor that does not reach the trainer.
    unsettled = [
        it
        for factor, it in zip(measured.factorial.changes, estimates, strict=False)
        if not it.clears_zero
        and abs(it.effect) + it.reach >= sought
        and not _changes_nothing(factor, measured.factorial, measured.series)
    ]
    if not unsettled:
        return None
    hardest = max(unsettled, key=lambda it: seeds_to_find(it, sought))
    seeds = {arm: len(it.outcomes) for arm, it in measured.series.items()}
    return outlook(measured.study, seeds, hardest, math.copysign(sought, hardest.effect))


def _rows(
    measured: _Measured, estimates: Sequence[Estimate], spellings: Spellings
) -> Iterator[Row]:
    study, factorial, metric = measured.study, measured.factorial, measured.metric
    samples = judged_samples(*(it.outcomes for it in measured.series.values()))
    failed = sum(len(sample.failures) for sample in samples)
    terms = zip(factorial.terms(), estimates, strict=True)
    for position, ((factors, _), estimate) in enumerate(terms):
        name, change = " × ".join(factors), None
        if len(factors) == 1:
            change = " → ".join(_spelled(name, factorial.changes[name], spellings))
        verdict = "increase" if estimate.effect > 0 else "decrease"
        conclusion = f"a clear {verdict}"
        if not estimate.clears_zero:
            verdict = conclusion = "inconclusive"
            # Beside a pooled interval, the cautious test's figure would seem to contradict it.
            if not estimate.cautious:
                detectable = wording.show(estimate.detectable)
                conclusion += f", as these seeds could detect only {detectable} or more"
        if len(factors) == 1 and _changes_nothing(name, factorial, measured.series):
            conclusion = "inconclusive, as its arms tie on every seed: it may not reach the trainer"
        if failed:
            conclusion += f"; {failed} of the runs did not train"
        found = f"{name} ({change or 'interaction'}): {estimate.describe(metric)}"
        yield {
            "study_id": study.study_id,
            "position": position,
            "factor": name,
            "change": change,
            "held_fixed": factorial.held_fixed,
            "metric": metric,
            "split": next(iter(measured.series.values())).split,
            "effect": estimate.effect,
            "ci_low": estimate.low,
            "ci_high": estimate.high,
            "detectable_effect": estimate.detectable,
            "seeds": samples[0].seeds,
            "scale": study.scale,
            "verdict": verdict,
            "summary": f"{found}, {conclusion}",
            "rule_version": RULE_VERSION,
        }


def _changes_nothing(factor: str, factorial: Factorial, series: Mapping[str, Series]) -> bool:
    """Whether every two arms that differ only in this factor tie on every seed."""
    return all(
        series[arm].ties_with(series[other])
        for arm, signs in factorial.signs.items()
        for other, others_signs in factorial.signs.items()
        if others_signs == signs | {factor: -signs[factor]}
    )


def _spelled(factor: str, levels: tuple[str, str], spellings: Spellings) -> tuple[str, ...]:
    if all((factor, level) in spellings for level in levels):
        return tuple(spellings[factor, level] for level in levels)
    return levels
