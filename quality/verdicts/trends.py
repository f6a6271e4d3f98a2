"""Judges a claimed trend: each seed gives one slope, and the slopes give an interval."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from quality.claims import ReportedClaim
from quality.statistics.effects import Contrast, Estimate, contrast
from quality.statistics.samples import Outcome, Sample, is_overflow, judged_samples
from quality.verdicts import units
from quality.verdicts.measured_studies import (
    ARMS_TIE,
    MeasuredStudy,
    are_identical,
    describe_identical,
)
from quality.verdicts.numbers import ANSWERS, Verdict, too_few_seeds
from quality.verdicts.outlooks import outlook
from warehouse.reader import Reader, Row

_VALUES = """
    select run_id, coalesce(split_key, '') as split_key, point, value from internal.run_metrics
    where metric = ? and value is not null
        and run_id in (select run_id from internal.study_runs where study_id = ?)
"""
_NUMBER = re.compile(r"([-+]?\d*\.?\d+(?:e[-+]?\d\d?)?)([kmb]?)", re.IGNORECASE)
_MULTIPLIERS = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9}

Reading = tuple[object, float, float]
"""What else was held fixed, the factor's level, and the metric's value."""


@dataclass(frozen=True)
class Trend:
    """A claim that a metric rises or falls with a factor, and the slopes measured for it."""

    study: MeasuredStudy
    seeds: dict[str, int]
    """For each arm that it is read from, how many seeds have given a slope or failed."""
    metric: str
    factor: str
    rises: bool
    slopes: Sample | None
    """None until a seed has the metric at two levels."""
    protocol_differences: list[str]
    fault: str | None = None
    """Why the slopes say nothing about the claim, if the runs show a fault in the study."""

    @classmethod
    def of(cls, claim: ReportedClaim, study: MeasuredStudy, link: Row, reader: Reader) -> "Trend":
        """Measure the slopes, along a probe's axis such as `layer` or a factor of the arms."""
        direction, _, factor = link["trend"].partition(" with ")
        values = reader.grouped("run_id", _VALUES, link["metric"], study.study_id)
        splits = {it["split_key"] for run in values.values() for it in run}
        split = "test" if "test" in splits else min(splits, default="")

        def readings(arm: str, run: Row) -> list[Reading]:
            return [
                (frozenset((place | {factor: None}).items()), level, row["value"])
                for row in values.get(run["run_id"], ())
                if row["split_key"] == split
                # A curve's points count only if the trend runs along that curve.
                and (not row["point"] or factor in row["point"])
                and (place := study.factors[arm] | (row["point"] or {}))
                and (level := _number(place.get(factor))) is not None
            ]

        # Missing or failed runs of the study's other arms must not affect the trend.
        arms = [
            arm
            for arm, runs in study.runs.items()
            if arm in (link["trend_arms"] or ())
            and (factor in study.factors[arm] or any(readings(arm, run) for run in runs))
        ]
        outcomes: list[Outcome] = []
        results, peaks = [], []
        for runs in zip(*(study.runs[arm] for arm in arms), strict=False):
            if failed := [run["status"] for run in runs if run["status"] != "completed"]:
                outcomes.append(failed[0])
                continue
            by_run = [readings(arm, run) for arm, run in zip(arms, runs, strict=True)]
            if (slope := _slope([it for each in by_run for it in each])) is not None:
                outcomes.append(slope)
                results.append(
                    tuple(
                        (run["checksum"], *(value for _, _, value in each))
                        for run, each in zip(runs, by_run, strict=True)
                    )
                )
                peaks += [max(value for _, _, value in each) for each in by_run if each]

        fault, metric = None, link["metric"]
        factor_of_arms = any(factor in study.factors[arm] for arm in arms)
        if are_identical(outcomes) and are_identical(results):
            fault, outcomes = describe_identical("The runs", len(outcomes)), outcomes[:1]
        elif factor_of_arms and len(results) > 1 and all(map(are_identical, results)):
            fault = f"The arms {ARMS_TIE}, so {factor} may not reach the trainer."
        elif claim.maximum in (1, 100) and units.look_mixed(peaks, claim.maximum):
            fault, outcomes = f"{units.MIXED}.", []
        slopes = judged_samples(outcomes)[0] if outcomes else None
        differences = _outside_scope(claim, study, split)
        seeds = dict.fromkeys(arms, len(outcomes))
        return cls(study, seeds, metric, factor, direction == "rises", slopes, differences, fault)

    def contrast(self) -> Contrast | None:
        if self.fault or not self.slopes or self.slopes.fails or too_few_seeds(self.slopes):
            return None
        return contrast([(1, self.slopes)])

    def verdict(self, estimate: Estimate | None) -> Verdict:
        if self.fault:
            return Verdict("inconclusive", self.fault)
        if not self.slopes:
            wanted = f"{self.metric} at two numeric levels of {self.factor}"
            return Verdict("not_run", f"No run of the study gives {wanted}.")
        if not estimate:
            return too_few_seeds(self.slopes) or Verdict(
                "inconclusive", f"There is no slope, since {self.slopes.describe_failures()}."
            )
        verdict, moves = "inconclusive", "neither clearly rises nor clearly falls"
        if estimate.clears_zero:
            verdict = "same_direction" if (estimate.effect > 0) == self.rises else "reversed"
            moves = "rises" if estimate.effect > 0 else "falls"
        return Verdict(verdict, f"{ANSWERS[verdict]}: {self.metric} {moves} with {self.factor}.")

    def details(self, estimate: Estimate) -> str:
        slope = estimate.describe(f"{self.metric} for each unit of {self.factor}")
        failures = self.slopes.describe_failures() if self.slopes else ""
        found = f"Measured {slope} over {self.slopes.seeds if self.slopes else 0} seeds."
        return f"{found} {failures}." if failures else found

    def outlook(self, estimate: Estimate) -> str:
        return outlook(self.study, self.seeds, estimate, claimed=None)


def _outside_scope(claim: ReportedClaim, study: MeasuredStudy, split_key: str) -> list[str]:
    """A phrase for the runs' dataset and for their split, if the claim's scope leaves it out."""
    outside = {}
    datasets = claim.scope.get("dataset")
    if study.dataset and datasets and study.dataset_id not in datasets["values"]:
        outside["dataset"] = study.dataset
    if split_key and "split" in claim.scope and split_key not in claim.scope["split"]["values"]:
        outside["split"] = split_key
    return [f"the {name} is {used}, outside the claim's scope" for name, used in outside.items()]


def _number(level: str | None) -> float | None:
    found = _NUMBER.fullmatch(level or "")
    number = float(found[1]) * _MULTIPLIERS[found[2].lower()] if found else None
    return None if number is None or is_overflow(number) else number


def _slope(readings: Sequence[Reading]) -> Outcome | None:
    """The least-squares slope within groups, so that a gap between groups does not count."""
    if any(is_overflow(value) for _, _, value in readings):
        return "diverged"
    groups: defaultdict[object, list[tuple[float, float]]] = defaultdict(list)
    for group, level, value in readings:
        groups[group].append((level, value))
    centred = []
    for points in groups.values():
        mean_level, mean_value = (fmean(axis) for axis in zip(*points, strict=True))
        centred += [(level - mean_level, value - mean_value) for level, value in points]
    # Dividing before multiplying keeps large values from overflowing.
    if not (spread := math.hypot(*(level for level, _ in centred))):
        return None
    slope = math.fsum(level / spread * value for level, value in centred) / spread
    return "diverged" if is_overflow(slope) else slope
