"""A study's seeds and effects as plots, from the same samples that its verdicts rest on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median_low, stdev

from quality import wording
from quality.statistics.samples import judged_samples
from quality.verdicts.measured_studies import MeasuredStudy, Series
from tasks.report.plots import Plot, Strip, Strips
from tasks.report.queries import MEASURED_CELLS
from warehouse.reader import Reader, Row

MOST_ROWS = 24

# Each claim that the study tests, with the split of its first cell, which is the one judged.
_CLAIMED = """
    with claimed as (
        select subject, claims.metric, first(split order by pairs.pair, pairs.rowid) as split
        from internal.claims
        left join internal.claim_cells as pairs using (subject)
        left join internal.cells on cell_id = treatment_cell
        where subject in (select subject from internal.study_claims where study_id = ?)
        group by all
    )
    from claimed where metric is not null order by metric, split <> 'test', split
"""
_ROUNDING = """
    select min(rounding_tolerance) from internal.study_cells join internal.cells using (cell_id)
    where study_id = ? and metric = ?
"""
# Only reported cells that the verdict rules find comparable may share an axis with measured runs.
_COMPARABLE = f"""
    select arm, cells.*
    from (select study_id, cell_id, verdict from ({MEASURED_CELLS}))
    join internal.study_cells using (study_id, cell_id)
    join internal.cells using (cell_id)
    where study_id = ? and verdict <> 'not_comparable' and value is not null
    order by claimed desc, position
"""
_PAIRS = """
    select pair, treatment_cell, baseline_cell, bool_or(second_hand) as second_hand
    from (
        select *, unnest([treatment_cell, baseline_cell]) as cell_id
        from internal.claim_cells where subject = ?
    )
    join internal.cells using (cell_id)
    group by all
"""
_EFFECTS_SPLIT = (
    "select split from internal.factor_effects where study_id = ? and metric = ? limit 1"
)
_COPYING = """
    select min(value) from measured
    where study_id = ? and metric = 'copy_bleu' and split is not distinct from ?
"""


def scale_of(study: MeasuredStudy) -> str:
    scale = "Rescored outputs" if study.scale == "rescored" else f"Measured at {study.scale} scale"
    return f"{scale}, on {study.dataset}" if study.dataset else scale


def _subject(verdict: Row) -> str:
    return f"{verdict['paper_id']}/{verdict['claim_id']}"


@dataclass(frozen=True)
class Measure:
    """A metric on one split. Values of two measures never share a table or an axis."""

    metric: str
    split_key: str
    split: str | None = field(default=None, compare=False)
    """As the runs spell it."""

    def __str__(self) -> str:
        return wording.measure(self.split, self.metric)


@dataclass(frozen=True)
class SeedTable:
    """Each arm's seeds on one measure, with what decides how many decimals they are shown with."""

    measure: Measure
    by_arm: dict[str, Series]
    rounding: float | None
    """The rounding tolerance of the paper's most precise number for this metric."""

    @cached_property
    def spread(self) -> float | None:
        """A typical arm's standard deviation or, with one value an arm, the gap between arms."""
        arms = [it.values for it in self.by_arm.values()]
        sizes = [stdev(it) for it in arms if len(set(it)) > 1]
        gaps = [high - low for low, high in pairwise(sorted({it for arm in arms for it in arm}))]
        return median_low(sizes or gaps) if gaps else None


@dataclass
class StudyPlots:
    """Builds one study's plots: its seeds by arm, its claims' effects and its factors' effects."""

    reader: Reader
    study: MeasuredStudy

    def __post_init__(self) -> None:
        study_id = self.study.study_id
        self._comparable = self.reader.rows(_COMPARABLE, study_id)
        self._of_claims = {
            it["subject"]: self.measure(it["metric"], it["split"])
            for it in self.reader.rows(_CLAIMED, study_id)
        }
        self.claimed = list(dict.fromkeys(self._of_claims.values()))
        """The measures that its claims are judged on."""

    @property
    def _rescored(self) -> bool:
        """Whether the study scores released outputs, which have one score each and no seeds."""
        return self.study.scale == "rescored"

    def measure(self, metric: str, split: str | None) -> Measure:
        """What a paper's number on this split is judged on: another split, if no run has it."""
        found = (self.study.series(arm, metric, split) for arm in self.study.runs)
        series = next(filter(None, found), None)
        return Measure(metric, series.split_key, series.split) if series else Measure(metric, "")

    def measures(self) -> list[Measure]:
        """All that the study has measured, with what its claims are judged on first."""
        runs = (run for arm in self.study.runs.values() for run in arm)
        found = {(it["metric"], it["split_key"]) for run in runs for it in run["finals"] or ()}
        ordered = sorted(found, key=lambda it: (it[0], it[1] != "test", it[1]))
        others = (self.measure(*it) for it in ordered if it[0] != "copy_bleu")
        return list(dict.fromkeys([*self.claimed, *others]))

    def seed_table(self, measure: Measure) -> SeedTable:
        metric, split = measure.metric, measure.split_key
        found = ((arm, self.study.series(arm, metric, split)) for arm in self.study.runs)
        (rounding,) = self.reader.values(_ROUNDING, self.study.study_id, metric)
        return SeedTable(measure, {arm: series for arm, series in found if series}, rounding)

    def plots(self, measure: Measure, verdicts: Iterable[Row]) -> list[Plot]:
        """The seeds and the factors' effects on one measure, and those claims that are about it."""
        own = (it for it in verdicts if self._of_claims.get(_subject(it)) == measure)
        return [
            *self._seeds(measure),
            *(
                self.effects(measure.metric)
                if self.effects_measure(measure.metric) == measure
                else ()
            ),
            *(plot for verdict in own for plot in self.claim(verdict)),
        ]

    def seeds(self, metric: str) -> list[Strips]:
        """A metric's seeds, apart for each split on which a claim or a cell is judged."""
        splits = {it["split"]: None for it in self._comparable if it["metric"] == metric}
        judged = [it for it in self.claimed if it.metric == metric]
        judged += [self.measure(metric, it) for it in splits]
        measures = dict.fromkeys(judged or [self.measure(metric, None)])
        return [plot for measure in measures for plot in self._seeds(measure)]

    def _seeds(self, measure: Measure) -> list[Strips]:
        metric, split = measure.metric, measure.split
        by_arm = self.seed_table(measure).by_arm
        rows = [self._arm(arm, metric, series) for arm, series in by_arm.items()]
        copying = None
        if metric == "bleu":
            (copying,) = self.reader.values(_COPYING, self.study.study_id, split)
        caption = "The mean is over the judged seeds that trained."
        if self._rescored:
            caption = "Each is the score of one released file, so it has no spread."
        elif self.study.scale == "reduced":
            caption += " At reduced scale, these values are not comparable with a paper's."
        return [
            Strips(
                title=f"Each {'output' if self._rescored else 'seed'}'s {measure}",
                scale=scale_of(self.study),
                caption=caption,
                axis=str(measure),
                rows=tuple(rows[start : start + MOST_ROWS]),
                centre_label="rescored" if self._rescored else "mean ± 1 sd",
                second_hand=any(
                    it["second_hand"] for it in self._comparable if it["metric"] == metric
                ),
                reference=None if copying is None else (copying, "copying the source"),
            )
            for start in range(0, len(rows), MOST_ROWS)
        ]

    def _arm(self, arm: str, metric: str, series: Series) -> Strip:
        (judged,) = judged_samples(series.outcomes)
        trained = tuple(it for it in series.outcomes if not isinstance(it, str))
        failed, count = len(series.outcomes) - len(trained), wording.seeds(len(series.outcomes))
        mean = None if judged.fails else judged.mean
        interval = None
        if mean is not None and len(judged.values) > 1:
            interval = mean - judged.sd, mean + judged.sd
        # Of an arm's cells, one at most is comparable with the series that was drawn.
        reported = (
            it["value"]
            for it in self._comparable
            if (it["arm"], it["metric"]) == (arm, metric)
            and self.study.series_for_cell(arm, it) == series
        )
        if self._rescored:
            return Strip(arm, mean, reported=next(reported, None))
        note = f"✕ {failed} of {count} failed" if failed else count
        return Strip(arm, mean, interval, trained, failed, next(reported, None), note)

    def claim(self, verdict: Row) -> list[Plot]:
        """Plot a row of `claim_verdicts`. The reported effect is drawn only if it is comparable."""
        if verdict["measured_effect"] is None:
            return []
        subject = _subject(verdict)
        measure = self._of_claims.get(subject, verdict["metric"])
        cells = {it["cell_id"] for it in self._comparable}
        pairs = self.reader.rows(_PAIRS, subject)
        comparable = len({it["pair"] for it in pairs}) == 1 and any(
            {it["treatment_cell"], it["baseline_cell"]} <= cells for it in pairs
        )
        reported = verdict["reported_effect"]
        caption = "The interval is Holm-adjusted over the study's claims."
        legend = "measured, with its interval"
        if verdict["ci_low"] is None:
            caption, legend = "It has no interval.", "measured"
        if reported is not None and not comparable:
            caption += " These runs test only the direction, so the reported size is not drawn."
        row = Strip(
            subject,
            verdict["measured_effect"],
            None if verdict["ci_low"] is None else (verdict["ci_low"], verdict["ci_high"]),
            failed_seeds=verdict["failed_seeds"],
            reported=reported if comparable else None,
            note=f"✕ {verdict['failed_seeds']} failed" if verdict["failed_seeds"] else "",
        )
        return [
            Strips(
                title=f"The measured effect on {measure}"
                + ("" if self._rescored else f", over {wording.seeds(verdict['seeds'])} an arm"),
                scale=scale_of(self.study),
                caption=caption,
                axis=f"the slope of {measure}"
                if verdict["kind"] == "trend"
                else f"{measure}, treatment minus baseline",
                rows=(row,),
                centre_label=legend,
                reference=(0, ""),
                reported_sign=None if comparable else reported,
                second_hand=any(it["second_hand"] for it in pairs),
            )
        ]

    def effects_measure(self, metric: str) -> Measure | None:
        """The factors' effects on a metric are estimated on one split only."""
        splits = self.reader.values(_EFFECTS_SPLIT, self.study.study_id, metric)
        return next(
            (it for it in self.measures() if it.metric == metric and it.split in splits), None
        )

    def effects(self, metric: str) -> list[Plot]:
        """One plot for each factorial."""
        factorials = self.reader.grouped(
            "factorial",
            "select *, held_fixed::varchar as factorial from internal.factor_effects"
            " where study_id = ? and metric = ? order by factorial, position",
            self.study.study_id,
            metric,
        )
        return [self._factorial(metric, effects) for effects in factorials.values()]

    def _factorial(self, metric: str, effects: list[Row]) -> Plot:
        measure = wording.measure(effects[0]["split"], metric)
        seeds = wording.seeds(effects[0]["seeds"])
        fixed = ", ".join(f"{name}: {level}" for name, level in effects[0]["held_fixed"].items())
        rows = (
            Strip(
                f"{it['factor']}: {it['change'] or 'interaction'}",
                it["effect"],
                (it["ci_low"], it["ci_high"]),
                note=it["verdict"],
            )
            for it in effects
        )
        return Strips(
            title=f"What each factor does to {measure}",
            scale=scale_of(self.study),
            caption=f"Intervals over {seeds} an arm, Holm-adjusted. "
            f"One that crosses zero is inconclusive.{f' Held fixed: {fixed}.' if fixed else ''}",
            axis=f"change in {measure}",
            rows=tuple(rows),
            centre_label="effect, with its interval",
            reference=(0, ""),
        )
