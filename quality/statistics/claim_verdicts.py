"""A verdict for each claim, in each study that tests it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from quality.statistics import RULE_VERSION, wording
from quality.statistics.effects import (
    Contrast,
    Estimate,
    contrast,
    holm,
    judge_by_failures,
    judge_effect,
)
from quality.statistics.numbers import Verdict, too_few, unit_mismatch
from quality.statistics.reported_claims import ReportedClaim
from quality.statistics.samples import FEWEST_SEEDS, Sample, take_look
from quality.statistics.studies import MeasuredStudy
from warehouse.reader import Reader, Row


def judge_claims(
    reader: Reader,
    claims: Mapping[str, ReportedClaim],
    studies: Mapping[str, MeasuredStudy],
    cell_verdicts: list[Row],
) -> list[Row]:
    by_cell = {(row["study_id"], row["cell_id"]): row for row in cell_verdicts}
    rows = []
    for study_id, links in reader.grouped("study_id", "from internal.study_claims").items():
        trials = [
            _Trial.of(claims[link["subject"]], studies[study_id], link)
            for link in links
            if link["subject"] in claims
        ]
        contrasts = {at: each for at, trial in enumerate(trials) if (each := trial.contrast())}
        estimates = dict(zip(contrasts, holm(list(contrasts.values())), strict=True))
        for at, trial in enumerate(trials):
            cell = (
                by_cell.get((study_id, trial.claim.treatments[0]["cell_id"]))
                if trial.arms
                else None
            )
            rows.append(trial.row(estimates.get(at), cell))

    tested = {row["subject"] for row in rows}
    for subject, claim in claims.items():
        if subject not in tested:
            rows.append(_row(claim, Verdict("not_run", "No loaded study tests this claim.")))
    return rows


def _row(claim: ReportedClaim, verdict: Verdict) -> Row:
    effect = claim.effect()
    return {
        "subject": claim.subject,
        "reported_effect": None if effect is None else float(effect),
        "seeds": 0,
        "failed_seeds": 0,
        "rule_version": RULE_VERSION,
        **verdict._asdict(),
    }


@dataclass
class _Trial:
    """A claim beside one study's runs of its arms."""

    claim: ReportedClaim
    study: MeasuredStudy
    arms: dict[str, Sample] = field(default_factory=dict)
    """The treatment, then the baseline if there is one. Empty until every arm has a run."""
    measure: str = ""
    """The split and the metric, in words."""
    departures: list[str] = field(default_factory=list)
    partial: bool = False
    """The claim averages over datasets, and is cut down here to the one that was run."""

    @classmethod
    def of(cls, claim: ReportedClaim, study: MeasuredStudy, link: Row) -> "_Trial":
        names = [name for name in (link["treatment_arm"], link["baseline_arm"]) if name]
        if not claim.treatments or not claim.metric:
            return cls(claim, study)
        whole, metric, claim = claim, claim.metric, claim.on(study.dataset)
        cell = claim.treatments[0]
        series = [each for name in names if (each := study.series(name, metric, cell["split"]))]
        if len(series) < len(names):
            return cls(claim, study)
        samples = take_look(*(each.outcomes for each in series))
        departures = [it for each in claim.treatments for it in study.departures(series[0], each)]
        arms, measure = dict(zip(names, samples, strict=True)), f"{series[0].split or ''} {metric}"
        return cls(claim, study, arms, measure.strip(), departures, partial=claim != whole)

    def contrast(self) -> Contrast | None:
        samples = list(self.arms.values())
        if len(samples) < 2 or any(each.fails or too_few(each) for each in samples):
            return None
        tied_sd = self.claim.treatments[0]["half_digit"]
        return contrast([(1, samples[0]), (-1, samples[1])], tied_sd)

    def row(self, estimate: Estimate | None, cell_verdict: Row | None) -> Row:
        place = {"study_id": self.study.study_id, "scale": self.study.scale}
        if not self.arms:
            waiting = f"The study has not yet measured {self.claim.metric} for every arm."
            if self.study.outdated:
                waiting = "The study no longer loads, and the paper has changed since it did."
            return _row(self.claim, Verdict("not_run", waiting)) | place

        samples = list(self.arms.values())
        if self.claim.kind == "value" and cell_verdict:
            verdict = Verdict(cell_verdict["verdict"], cell_verdict["reason"])
        else:
            verdict = self._with_scale(
                self._from_estimate(estimate) if estimate else self._from_seeds()
            )
        row = _row(self.claim, verdict) | place
        row |= {"seeds": samples[0].seeds, "failed_seeds": sum(len(s.failures) for s in samples)}
        if len(samples) == 2 and not any(each.fails for each in samples):
            row["measured_effect"] = samples[0].mean - samples[1].mean
        if estimate:
            row |= {"ci_low": estimate.low, "ci_high": estimate.high}
            row["detectable_effect"] = estimate.detectable
        return row

    def _from_estimate(self, estimate: Estimate) -> Verdict:
        treatment, baseline = self.arms.values()
        found = f"Measured {estimate.describe(self.measure)} over {treatment.seeds} seeds."
        failures = "".join(
            f" {name}: {sample.describe_failures()}."
            for name, sample in self.arms.items()
            if sample.failures
        )
        claimed = self.claim.effect()
        if self.claim.kind == "failure" or not claimed:
            why = "The paper's cells give no direction"
            why = "Both arms train here" if self.claim.treatment_better() is not None else why
            return Verdict("inconclusive", f"{why}. {found}{failures}")
        if self.claim.relative:
            # A percentage carries over to other hardware and data; its size in seconds does not.
            claimed *= Decimal(abs(baseline.mean)) / (self.claim.baseline_size() or 1)
        verdict = judge_effect(estimate, float(claimed))
        mismatch = unit_mismatch(self.claim.baselines[0], self.claim.maximum, baseline.mean)
        if verdict == "negligible" and mismatch and not self.claim.relative:
            verdict = "inconclusive"
        conclusion = {
            "same_direction": "That is the reported direction.",
            "reversed": "That is opposite to the reported direction.",
            "negligible": "That is less than half of the reported effect.",
            "inconclusive": "The smallest effect that these seeds could detect is "
            f"{wording.show(estimate.detectable)}.",
        }[verdict]
        return Verdict(verdict, f"{found}{failures} {conclusion}")

    def _from_seeds(self) -> Verdict:
        """With no interval to go by: an arm fails, or has too few seeds."""
        treatment, *others = self.arms.values()
        found = " ".join(self._describe(name, sample) for name, sample in self.arms.items())
        if treatment.seeds < FEWEST_SEEDS or not any(each.fails for each in self.arms.values()):
            shortfall = next(filter(None, map(too_few, self.arms.values())), None)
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
        return f"{arm} trains, to {wording.show(sample.mean)} {self.measure}{failures}."

    def _with_scale(self, verdict: Verdict) -> Verdict:
        if self.partial:
            part = f"Of the claim's datasets, this is judged on {self.study.dataset} alone."
            verdict = verdict._replace(reason=f"{verdict.reason} {part}")
        if self.study.scale == "reduced":
            return verdict._replace(reason=f"{verdict.reason} {wording.REDUCED}")
        if self.departures:
            caveat = f"Here {self.departures[0]}, so this speaks only to the effect's direction."
            return verdict._replace(reason=f"{verdict.reason} {caveat}")
        return verdict
