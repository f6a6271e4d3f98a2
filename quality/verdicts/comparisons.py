"""Judges a claimed difference between two arms by one study's runs of them."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from quality import wording
from quality.claims import ReportedClaim
from quality.statistics.effects import (
    Contrast,
    Estimate,
    judge_by_failures,
    judge_effect,
    seeds_to_detect,
    seeds_to_find,
)
from quality.statistics.samples import FEWEST_SEEDS, Sample, judged_samples
from quality.verdicts import units
from quality.verdicts.contrasts import study_contrast
from quality.verdicts.measured_studies import MeasuredStudy, Series
from quality.verdicts.numbers import ANSWERS, Verdict, too_few_seeds
from quality.verdicts.outlooks import outlook
from warehouse.reader import Row


@dataclass
class ArmComparison:
    """One comparison of a claim, with one study's samples of its treatment and its baseline."""

    claim: ReportedClaim
    study: MeasuredStudy
    arms: dict[str, Sample] = field(default_factory=dict)
    """The treatment, then the baseline if there is one. Empty until every arm has a run."""
    measure: str = ""
    """The split and the metric, in words."""
    protocol_differences: list[str] = field(default_factory=list)
    series: dict[str, Series] = field(default_factory=dict)
    partial: bool = False
    """The claim spans datasets, and only the one that was run is judged."""

    @classmethod
    def of(cls, claim: ReportedClaim, study: MeasuredStudy, link: Row) -> "ArmComparison":
        names = [name for name in (link["treatment_arm"], link["baseline_arm"]) if name]
        if claim.kind == "range" and link["pair"] is not None:
            pair = claim.comparisons[link["pair"] : link["pair"] + 1]
            claim = replace(claim, kind="difference", comparisons=pair)
        if not (names and claim.treatments and claim.metric):
            return cls(claim, study)
        whole, metric, claim = claim, claim.metric, claim.on(study.dataset_id)
        split, cells = claim.treatments[0]["split"], [claim.treatments[0], *claim.baselines[:1]]
        series = [
            each
            for name, cell in zip(names, cells, strict=False)
            if (each := study.series(name, metric, split, cell))
        ]
        if len(series) < len(names):
            return cls(claim, study)
        samples = judged_samples(*(each.outcomes for each in series))
        differences = [
            it for cell in claim.treatments for it in study.protocol_differences(series[0], cell)
        ]
        if all(study.text_mismatch(name, metric) for name in names):
            differences.append("the outputs are not prepared as the references or the scoring need")
        arms = dict(zip(names, samples, strict=True))
        measure = wording.measure(series[0].split, metric)
        by_arm = dict(zip(names, series, strict=True))
        return cls(claim, study, arms, measure, differences, by_arm, partial=claim != whole)

    @property
    def effect(self) -> float | None:
        """Treatment minus baseline, if both have a mean and these are in one unit."""
        samples = list(self.arms.values())
        if len(samples) < 2 or any(each.fails for each in samples) or self._has_mixed_units():
            return None
        return samples[0].mean - samples[1].mean

    def claimed(self) -> float | None:
        """The paper's effect. A relative one is applied to the measured baseline."""
        claimed, samples = self.claim.effect(), list(self.arms.values())
        if claimed and self.claim.relative and self.effect is not None:
            # A percentage carries over to other hardware and data; its size in seconds does not.
            claimed *= Decimal(abs(samples[1].mean)) / (self.claim.baseline_size() or 1)
        return float(claimed) if claimed else None

    def contrast(self) -> Contrast | None:
        samples = list(self.arms.values())
        if self.effect is None or any(too_few_seeds(each) for each in samples) or self._tie():
            return None
        cell, weights = self.claim.treatments[0], dict(zip(self.arms, (1, -1), strict=True))
        metric, tied_sd = self.claim.metric or "", cell["rounding_tolerance"]
        return study_contrast(
            self.study, weights, self.series, metric, cell["split"], tied_sd, cell
        )

    def sought(self) -> float | None:
        """The claimed effect, if it is in the unit of the runs."""
        return None if self.effect is None or self._paper_has_other_unit() else self.claimed()

    def seeds_needed(self, estimate: Estimate | None = None) -> int | None:
        """Estimated from the runs' spread, or from the paper's until each arm has two runs."""
        if not (claimed := self.claimed()) or self.study.scale == "rescored":
            return None
        if self.effect is not None and all(len(it.values) > 1 for it in self.arms.values()):
            if not self.sought():
                return None
            measured = [sample.sd for sample in self.arms.values()]
            return (
                seeds_to_find(estimate, claimed) if estimate else seeds_to_detect(claimed, measured)
            )
        printed = [it["uncertainty_kind"] == "sd" and it["uncertainty"] for it in self.claim.cells]
        if len(printed) == 2 and all(printed):
            return seeds_to_detect(float(self.claim.effect() or 0), printed)
        return None

    def verdict(self, estimate: Estimate | None) -> Verdict:
        """The verdict, with the answer in plain words. `details` has the interval."""
        verdict, reason = self._from_estimate(estimate) if estimate else self._without_interval()
        remarks = [
            it for arm, each in self.series.items() for it in each.remarks(f"The runs of {arm}")
        ]
        return Verdict(verdict, " ".join([reason, *remarks]))

    def outlook(self, estimate: Estimate) -> str | None:
        """What would settle an inconclusive verdict, if the paper claims an effect to look for."""
        seeds = {arm: len(each.outcomes) for arm, each in self.series.items()}
        return outlook(self.study, seeds, estimate, self.sought()) if self.claimed() else None

    def details(self, estimate: Estimate) -> str:
        treatment, _ = self.arms.values()
        paired = (
            ", compared seed by seed" if estimate.contrast and estimate.contrast.blocked else ""
        )
        failures = "".join(
            f" {name}: {sample.describe_failures()}."
            for name, sample in self.arms.items()
            if sample.failures
        )
        found = f"Measured {estimate.describe(self.measure)} over {treatment.seeds} seeds"
        return f"{found}{paired}.{failures}"

    def describe_gap(self, estimate: Estimate, measure: str) -> str:
        treatment, baseline = self.arms
        size = wording.show(abs(estimate.effect), estimate.high - estimate.low or None)
        if not float(size):
            return f'"{treatment}" and "{baseline}" have the same {measure}'
        side = "higher" if estimate.effect > 0 else "lower"
        return f'"{treatment}" has {size} {side} {measure} than "{baseline}"'

    def one_sided_text_mismatch(self) -> str | None:
        """Why one of two released outputs is scored at a disadvantage, if one is."""
        found = [self.study.text_mismatch(arm, self.claim.metric or "") for arm in self.arms]
        return None if all(found) else next(filter(None, found), None)

    def _tie(self) -> str | None:
        series = list(self.series.values())
        tied = len(series) == 2 and series[0].ties_with(series[1])
        return self.study.describe_tie(*self.series) if tied else None

    def _has_mixed_units(self) -> bool:
        claim = self.claim
        if all(it.unit_known for it in self.series.values()):
            return False
        values = [value for sample in self.arms.values() for value in sample.values]
        printed = [cell["value"] for cell in claim.cells if cell["value"] is not None]
        return (
            units.may_be_percentage(claim.metric or "", claim.maximum, claim.treatments[0]["unit"])
            and units.look_mixed(values, claim.maximum)
            # The paper itself may report that one arm scores next to nothing.
            and not units.look_mixed(printed, claim.maximum)
        )

    def _paper_has_other_unit(self) -> bool:
        baseline = list(self.arms.values())[1]
        mismatch = units.unit_mismatch(self.claim.baselines[0], self.claim.maximum, baseline.mean)
        return bool(mismatch) and not self.claim.relative

    def _from_estimate(self, estimate: Estimate) -> Verdict:
        gap, claimed = self.describe_gap(estimate, self.measure), self.claimed()
        reach = f"give or take {wording.show((estimate.high - estimate.low) / 2)}"
        failed = sum(len(sample.failures) for sample in self.arms.values())
        failures = f" {failed} of the runs did not train." if failed else ""
        if not claimed:
            undirected = self.claim.treatment_better() is None
            why = "The paper's cells give no direction" if undirected else "Both arms train here"
            return Verdict("inconclusive", f"{why}. {gap}, {reach}.{failures}")
        verdict = judge_effect(estimate, claimed)
        if verdict == "negligible" and self._paper_has_other_unit():
            verdict = "inconclusive"
        answer = f"{ANSWERS[verdict]}: {gap}{'' if estimate.clears_zero else f', {reach}'}."
        return Verdict(verdict, answer + failures)

    def _without_interval(self) -> Verdict:
        """The verdict where arms tie or differ in unit, or one fails or has too few seeds."""
        treatment, *others = self.arms.values()
        if tie := self._tie():
            return Verdict("inconclusive", tie)
        if others and not (treatment.fails or others[0].fails) and self._has_mixed_units():
            return Verdict("inconclusive", f"{units.MIXED}.")
        if self.study.scale == "rescored" and self.effect is not None:
            gap = wording.show(self.effect, sign=True, rounding=self.claim.rounding)
            return Verdict(
                "inconclusive",
                f"The two scores differ by {gap} {self.measure}. To test that, a study needs both "
                "systems' text as `outputs`.",
            )
        found = " ".join(self._describe(name, sample) for name, sample in self.arms.items())
        if treatment.seeds < FEWEST_SEEDS or not any(each.fails for each in self.arms.values()):
            shortfall = next(filter(None, map(too_few_seeds, self.arms.values())), None)
            return Verdict("inconclusive", f"{found} {shortfall.reason}" if shortfall else found)
        if not others:
            return Verdict("same_direction", found)
        return Verdict(
            judge_by_failures(treatment, others[0], self.claim.treatment_better()), found
        )

    def _describe(self, arm: str, sample: Sample) -> str:
        if sample.fails:
            return f"{arm} fails: {sample.describe_failures()}."
        failures = f", and {sample.describe_failures()}" if sample.failures else ""
        sd = sample.sd if len(sample.values) > 1 else None
        mean = wording.show(sample.mean, sd, rounding=self.claim.rounding)
        return f"{arm} trains, to {mean} {self.measure}{failures}."
