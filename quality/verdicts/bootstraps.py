"""Verdicts on pairs of released outputs, from the p-values of sacrebleu's paired bootstrap."""

from collections.abc import Mapping

from models.protocol import PAIRED_P_VALUE
from quality import wording
from quality.statistics.effects import two_sided_bootstrap_p
from quality.verdicts.comparisons import ArmComparison
from quality.verdicts.numbers import Verdict
from warehouse.reader import Reader

# Released outputs are tested once, so one test may use the whole error rate.
ALPHA = 0.05

_P_VALUES = """
    select arm, point['against'] as against, point['metric'] as scored, value
    from internal.study_runs join internal.run_metrics using (run_id)
    where study_id = ? and metric = ? and value is not null
"""


def judge_released(
    reader: Reader, study_id: str, comparisons: Mapping[int, ArmComparison]
) -> dict[int, Verdict]:
    """Judge those of a study's comparisons that have a p-value, Holm-adjusted over them."""
    stored = {
        (row["arm"], row["against"], row["scored"]): row["value"]
        for row in reader.rows(_P_VALUES, study_id, PAIRED_P_VALUE)
    }
    verdicts, p_values = {}, []
    for at, comparison in comparisons.items():
        if mismatch := comparison.one_sided_text_mismatch():
            verdicts[at] = Verdict("inconclusive", mismatch)
        elif (key := (*comparison.arms, comparison.claim.metric)) in stored:
            treatment, baseline = comparison.arms
            baselines = comparison.study.outputs.get(treatment, {}).get("baselines", {})
            if text := baselines.get(baseline):
                p_values.append((two_sided_bootstrap_p(stored[key], text["differing_lines"]), at))
    adjusted = 0.0
    for rank, (p_value, at) in enumerate(sorted(p_values)):
        adjusted = min(1.0, max(adjusted, p_value * (len(p_values) - rank)))
        verdicts[at] = _verdict(comparisons[at], adjusted)
    return verdicts


def _verdict(comparison: ArmComparison, p_value: float) -> Verdict:
    effect, claimed = comparison.effect or 0.0, comparison.claimed()
    gap = wording.show(effect, sign=True, rounding=comparison.claim.rounding)
    found = (
        f"The released outputs differ by {gap} {comparison.measure} "
        f"(paired bootstrap, p = {p_value:.3f})."
    )
    limit = "The test covers the choice of sentences, and not of seeds."
    if p_value >= ALPHA or not claimed:
        return Verdict("inconclusive", f"{found} {limit}")
    verdict = "same_direction" if (effect > 0) == (claimed > 0) else "reversed"
    return Verdict(verdict, f"{found} {wording.conclusion(verdict)} {limit}")
