"""Loads each study's finished runs, and picks from them the values that a verdict compares."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from models.protocol.scoring_rules import PROTOCOL_MARK
from quality.statistics.samples import Outcome, is_overflow
from quality.verdicts import units
from warehouse.reader import Reader, Row

ONE_RUN = "count as one run"
"""Words of the reason that a verdict gives when a trainer ignores its seed."""
ARMS_TIE = "tie on every seed"
"""Words of the reason that a verdict gives when a factor changes no run."""

_STUDIES = """
    select study_id, scale, dataset, dataset_id, study_id in (
        select study_id from internal.study_claims anti join internal.sources
            on fingerprint = paper_fingerprint
    ) as outdated, secondary, maximum as secondary_maximum,
        case when source_id in (select source_id from internal.sources where kind = 'study')
            then seeds end as most_seeds
    from internal.studies
    left join (select metric as secondary, maximum from internal.metrics) using (secondary)
    order by study_id
"""
# Imported seeds are ordered by their import. A trained seed is ordered by the time when it and all
# lower seeds had finished. So a new run never changes which seeds come first.
_RUNS = """
    with printed as (
        select distinct metric, factors
        from internal.study_cells join internal.judged_cells using (cell_id)
    ),
    finals as (
        select run_id, list({
            'metric': metric, 'split': split, 'scoring': scoring, 'point': point,
            'split_key': coalesce(split_key, ''), 'scoring_key': coalesce(scoring_key, ''),
            'value': case when not not_finite then value end,
            'from_sacrebleu': coalesce(contains(signature, 'version'), false),
            'protocol': case when starts_with(signature, ?) then note end
        } order by rowid) as finals
        from internal.run_metrics as read
        where (value is not null or not_finite) and (point is null or exists (
            from printed where printed.metric = read.metric
                and list_has_all(map_entries(factors), map_entries(point))
        ))
        group by run_id
    ),
    checksums as (
        select run_id, sum(hash(concat_ws('|', metric, split_key, scoring_key, point, value)))
            as checksum
        from internal.run_metrics
        where not regexp_matches(lower(metric), ?)
        group by run_id
    )
    select study_id, wanted.arm, wanted.seed, run_id, status, seconds, finals, checksum,
        imported_at is not null as imported,
        wanted.source_id <> studies.source_id as added_to_study_file
    from internal.study_runs as wanted
    join internal.studies using (study_id)
    join internal.runs using (run_id)
    left join finals using (run_id)
    left join checksums using (run_id)
    order by coalesce(imported_at, max(finished_at) filter (imported_at is null) over (
        partition by study_id, wanted.arm order by wanted.seed
    )), wanted.seed
"""
_ARMS = """
    select study_id, arm, factors, corpus,
        (study_id, arm) in (select (study_id, arm) from internal.undescribed_arms)
            or count(*) over (partition by study_id, factors) > 1 as has_unknown_factors
    from internal.study_arms
    order by position
"""
_CELLS = """
    select study_id, arm, metric, value, unit, split, split_key, scoring_key, maximum, direction
    from internal.study_cells
    join internal.judged_cells using (cell_id)
    left join internal.metrics using (metric)
"""
_UNNAMED_FACTOR = "/"


@dataclass(frozen=True)
class Series:
    """One metric of one arm, seed by seed."""

    split: str | None
    scoring: str | None
    split_key: str
    scoring_key: str
    seeds: list[int]
    outcomes: list[Outcome]
    results: list[object]
    """For each seed, a value that is equal only for runs that agree in every metric."""
    converted_by: float | None = None
    """The factor that put the values in the paper's unit, if they were in another."""
    unit_known: bool = False
    """Whether sacrebleu gave all the values, so that 0.3 is no fraction."""
    protocol: str | None = None
    """For a checkpoint, a sentence that gives the scoring rule, the shots and the examples."""

    @property
    def values(self) -> list[float]:
        return [it for it in self.outcomes if not isinstance(it, str)]

    @property
    def by_seed(self) -> dict[int, Outcome]:
        return dict(zip(self.seeds, self.outcomes, strict=False))

    def ties_with(self, other: "Series") -> bool:
        """Whether two arms agree in every metric, on each of two or more seeds."""
        seeds = min(len(self.results), len(other.results))
        return seeds > 1 and bool(self.values) and self.results[:seeds] == other.results[:seeds]

    def remarks(self, runs: str) -> list[str]:
        """Sentences that say what was done to the values. `runs` is their grammatical subject."""
        remarks = [self.protocol] if self.protocol else []
        if len(self.results) > len(self.outcomes):
            remarks.append(describe_identical(runs, len(self.results)))
        if self.converted_by:
            remarks.append(f"{runs} were {units.describe_conversion(self.converted_by)}.")
        return remarks


@dataclass
class MeasuredStudy:
    """A study's arms and finished runs, from which it picks one comparable series for each arm."""

    study_id: str
    scale: str
    dataset: str | None
    dataset_id: str | None
    outdated: bool
    """Its file no longer loads, and its arms were read from a paper that has changed since."""
    secondary: str | None
    secondary_maximum: float | None
    most_seeds: int | None
    """The `seeds` of its file. None for a study that imported runs make up."""
    factors: dict[str, dict[str, str]] = field(default_factory=dict)
    runs: dict[str, list[Row]] = field(default_factory=dict)
    outputs: dict[str, Row] = field(default_factory=dict)
    """By arm, the released files that remeasure scores itself."""
    scorings: set[str] = field(default_factory=set)
    """The keys of the scorings that its papers used."""
    split_keys: dict[str, str] = field(default_factory=dict)
    """The key of each spelling that its papers use for a split."""
    _chosen: dict[tuple[str, str | None], Row | None] = field(default_factory=dict)

    def metrics(self) -> list[str]:
        runs = (run for arm in self.runs.values() for run in arm)
        return sorted({final["metric"] for run in runs for final in run["finals"] or ()})

    def is_all_imported(self) -> bool:
        return all(run["imported"] for arm in self.runs.values() for run in arm)

    def series(
        self, arm: str, metric: str, split: str | None, cell: Row | None = None
    ) -> Series | None:
        """The arm's values on that split if the study measured it, or else on test, or else on any.

        Every arm gets the same split and scoring, so that their series can be compared. A probe is
        read at the point that the factors of `cell` give.
        """
        split_key = self.split_keys.get(split or "", split)
        if (metric, split_key) not in self._chosen:
            chosen = self._choose_protocol(self.runs, metric, split_key, self.scorings)
            self._chosen[metric, split_key] = chosen
        return self._series(arm, self._chosen[metric, split_key], cell)

    def series_for_cell(self, arm: str, cell: Row) -> Series | None:
        """Of the arm's own series, the one that is closest to the cell's split and scoring."""
        scorings = {cell["scoring_key"] or ""}
        chosen = self._choose_protocol([arm], cell["metric"], cell["split_key"], scorings)
        return self._series(arm, chosen, cell)

    def protocol_differences(self, series: Series, cell: Row) -> list[str]:
        """A phrase for each of dataset, split and scoring that both sides name, differently."""
        ours = (
            ("dataset", self.dataset, self.dataset_id == cell["dataset_id"]),
            ("split", series.split, series.split_key == cell["split_key"]),
            ("scoring", series.scoring, series.scoring_key == cell["scoring_key"]),
        )
        return [
            f"the {name} is {used}, and the paper's is {cell[name]}"
            for name, used, same in ours
            if used and cell[name] and not same
        ]

    def scores_text_of(self, arm: str) -> bool:
        """Whether the arm's scores come from remeasure's own scoring of a released file."""
        return arm in self.outputs and not any(run["imported"] for run in self.runs[arm])

    def text_mismatch(self, arm: str, metric: str) -> str | None:
        """Why the arm's released file and its references may not give the paper's score."""
        mismatches: dict[str, str] = (
            self.outputs[arm].get("mismatches", {}) if self.scores_text_of(arm) else {}
        )
        return mismatches.get(metric)

    def describe_tie(self, arm: str, other: str) -> str:
        first, second = self.factors[arm], self.factors[other]
        changed = sorted(
            name
            for name in first.keys() | second.keys()
            if first.get(name) != second.get(name) and not name.startswith(_UNNAMED_FACTOR)
        )
        factors = " and ".join(changed) or "what sets them apart"
        return f"{arm} and {other} {ARMS_TIE}, so {factors} may not reach the trainer."

    def _choose_protocol(
        self, arms: Iterable[str], metric: str, split_key: str | None, scorings: set[str]
    ) -> Row | None:
        """Choose a split and a scoring, and return one final value that has them."""
        examples: dict[tuple[str, str], Row] = {}
        found_in: dict[tuple[str, str], set[str]] = {}
        for arm in arms:
            for run in self.runs[arm]:
                for final in run["finals"] or ():
                    if final["metric"] == metric:
                        examples.setdefault(_protocol(final), final)
                        found_in.setdefault(_protocol(final), set()).add(arm)
        preferred = [split_key or "test", "test", "", "dev"]
        has_added_runs = any(run["added_to_study_file"] for arm in arms for run in self.runs[arm])

        def preference(protocol: tuple[str, str]) -> tuple[int, str, bool, int, bool]:
            split, scoring = protocol
            rank = preferred.index(split) if split in preferred else len(preferred)
            unstated = has_added_runs and not scoring
            return rank, split, unstated, -len(found_in[protocol]), scoring not in scorings

        return examples[min(examples, key=preference)] if examples else None

    def _series(self, arm: str, chosen: Row | None, cell: Row | None) -> Series | None:
        levels = cell["factors"].items() if cell else set()
        axes = point_of(cell, self.factors[arm]).keys() if cell else set()
        seeds: list[int] = []
        outcomes: list[Outcome] = []
        results: list[object] = []
        used: list[Row] = []
        runs = self.runs[arm]
        for run in runs:
            finals = [
                final
                for final in run["finals"] or ()
                if (point := final["point"] or {}).items() <= levels and point.keys() >= axes
            ]
            if run["status"] != "completed":
                outcomes.append(run["status"])
            elif chosen and (final := _final_like(chosen, finals, run["added_to_study_file"])):
                value = final["value"]
                outcomes.append("diverged" if value is None or is_overflow(value) else value)
                used.append(final)
            else:
                continue
            seeds.append(run["seed"])
            results.append((outcomes[-1], run["checksum"]))
        # If the seeds that trained did not report this metric, the failed ones are a biased sample.
        failed = sum(run["status"] != "completed" for run in runs)
        if not outcomes or len(outcomes) == failed < len(runs):
            return None
        series = Series(
            chosen["split"] if chosen else None,
            chosen["scoring"] if chosen else None,
            *(_protocol(chosen) if chosen else ("", "")),
            seeds,
            outcomes,
            results,
            converted_by=next((it["converted_by"] for it in used if "converted_by" in it), None),
            unit_known=all(it["from_sacrebleu"] for it in used),
            protocol=used[0]["protocol"] if used else None,
        )
        return replace(series, outcomes=outcomes[:1]) if self._is_one_run(series) else series

    def _is_one_run(self, series: Series) -> bool:
        """Whether the seed made no difference. Failures look alike, so other arms must show it."""
        if self.scale == "rescored" or not are_identical(series.results):
            return False
        if series.values:
            return True
        trained = (
            [run["checksum"] for run in runs if run["status"] == "completed"]
            for runs in self.runs.values()
        )
        repeated = [checksums for checksums in trained if len(checksums) > 1 and checksums[0]]
        return bool(repeated) and all(map(are_identical, repeated))


def are_identical(results: Sequence[object]) -> bool:
    return len(results) > 1 and len(set(results)) == 1


def describe_identical(runs: str, seeds: int) -> str:
    return (
        f"{runs} are identical for all {seeds} seeds, so they {ONE_RUN}. "
        "The trainer may ignore its seed."
    )


def _protocol(final: Row) -> tuple[str, str]:
    return final["split_key"], final["scoring_key"]


def _final_like(chosen: Row, values: list[Row], added_to_study_file: bool) -> Row | None:
    """The run's value with the metric, split and scoring of `chosen`.

    A run that was imported into a study file may leave out its split and scoring.
    """
    split, scoring = _protocol(chosen)
    most_exact_last = sorted(values, key=lambda it: len(it["point"] or ()))
    finals = {_protocol(it): it for it in most_exact_last if it["metric"] == chosen["metric"]}
    unstated = [(split, ""), ("", scoring), ("", "")] * added_to_study_file
    return next((finals[it] for it in ((split, scoring), *unstated) if it in finals), None)


def _convert_units(study: MeasuredStudy, metric: str, cells: list[Row]) -> None:
    """Put the study's trained values of one metric in the paper's unit, where that is evident."""
    finals: dict[str, dict[tuple[str, str], list[Row]]] = {arm: {} for arm in study.runs}
    imported: dict[str, list[float]] = {arm: [] for arm in study.runs}
    for arm, runs in study.runs.items():
        for run, final in ((each, it) for each in runs for it in each["finals"] or ()):
            if final["metric"] != metric or final["value"] is None:
                continue
            if run["imported"]:
                imported[arm].append(final["value"])
            else:
                finals[arm].setdefault(_protocol(final), []).append(final)
    trained = {
        arm: [[it["value"] for it in group] for group in groups.values()]
        for arm, groups in finals.items()
    }
    factors = units.conversions(trained, imported, cells, study.scale == "reduced")
    for arm, factor in factors.items():
        for final in (it for group in finals[arm].values() for it in group):
            # sacrebleu always gives percentages.
            is_percentage = final["from_sacrebleu"] and factor > 1
            if units.needs(factor, final["value"]) and not is_percentage:
                final |= {"value": round(final["value"] * factor, 12), "converted_by": factor}


def load_studies(reader: Reader) -> dict[str, MeasuredStudy]:
    studies = {row["study_id"]: MeasuredStudy(**row) for row in reader.rows(_STUDIES)}
    for arm in reader.rows(_ARMS):
        study, name = studies[arm["study_id"]], arm["arm"]
        # A factor of its own keeps an incompletely described arm out of every factorial.
        own = {f"{_UNNAMED_FACTOR}{name}": ""} if arm["has_unknown_factors"] else {}
        study.factors[name], study.runs[name] = arm["factors"] | own, []
        if arm["corpus"]:
            study.outputs[name] = json.loads(arm["corpus"])
    for run in reader.rows(_RUNS, PROTOCOL_MARK, units.MACHINE_METRICS):
        if not studies[run["study_id"]].outdated:
            studies[run["study_id"]].runs[run["arm"]].append(run)
    for study_id, cells in reader.grouped("study_id", _CELLS).items():
        study = studies[study_id]
        study.scorings = {it["scoring_key"] for it in cells if it["scoring_key"]}
        study.split_keys = {it["split"]: it["split_key"] for it in cells if it["split"]}
        numbers = [it for it in cells if it["metric"] and it["value"] is not None]
        for metric in {it["metric"] for it in numbers}:
            _convert_units(study, metric, [it for it in numbers if it["metric"] == metric])
    return studies


# The built-in trainers' probes, as docs/trainers.md lists them.
AXES = {
    "train_loss_curve": ("step",),
    "dev_loss_curve": ("step",),
    "dev_bleu_curve": ("step",),
    "scalenorm_g": ("stack", "layer", "sublayer"),
    "position_similarity": ("distance",),
    "loss_by_length": ("length",),
}
# For a probe that the default system lacks, the factor levels of the systems that have it.
READ_FROM = {"scalenorm_g": {"norm": ["scalenorm"]}}


def point_of(cell: Row, arm_factors: Mapping[str, str]) -> dict[str, str]:
    """The point at which a run must have read a probe to match the cell, such as its `layer`."""
    axes = AXES.get(cell["metric"], ())
    return {
        axis: level
        for axis, level in cell["factors"].items()
        if axis in axes and axis not in arm_factors
    }
