"""A study's seeds and effects as plots, from the same samples that its verdicts rest on."""

from dataclasses import dataclass

from quality import wording
from quality.statistics.samples import judged_samples
from quality.verdicts.measured_studies import MeasuredStudy, Series
from tasks.report.plots import Plot, Strip, Strips
from tasks.report.queries import MEASURED_CELLS
from warehouse.reader import Reader, Row

MOST_ROWS = 24

# The metrics that its claims are about, each on the split that the paper reports.
_CLAIMED = """
    select metric, min(cells.split) as split
    from internal.study_claims
    join (select subject, treatment_cell as cell_id from internal.claim_cells) using (subject)
    join internal.cells using (cell_id)
    where study_id = ? and metric is not null
    group by metric order by metric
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
_COPYING = """
    select min(value) from measured
    where study_id = ? and metric = 'copy_bleu' and split is not distinct from ?
"""


def scale_of(study: MeasuredStudy) -> str:
    scale = "Rescored outputs" if study.scale == "rescored" else f"Measured at {study.scale} scale"
    return f"{scale}, on {study.dataset}" if study.dataset else scale


@dataclass
class StudyPlots:
    """Builds one study's plots: its seeds by arm, its claims' effects and its factors' effects."""

    reader: Reader
    study: MeasuredStudy

    def __post_init__(self) -> None:
        study_id = self.study.study_id
        self.claimed = {it["metric"]: it["split"] for it in self.reader.rows(_CLAIMED, study_id)}
        self._comparable = self.reader.rows(_COMPARABLE, study_id)

    @property
    def _rescored(self) -> bool:
        """Whether the study scores released outputs, which have one score each and no seeds."""
        return self.study.scale == "rescored"

    def metrics(self) -> list[str]:
        """The study's metrics, with those that its claims are about first."""
        others = (it for it in self.study.metrics() if it != "copy_bleu")
        return list(dict.fromkeys([*self.claimed, *others]))

    def series(self, metric: str) -> dict[str, Series]:
        split = self.claimed.get(metric) or next(iter(self.claimed.values()), None)
        found = ((arm, self.study.series(arm, metric, split)) for arm in self.study.runs)
        return {arm: series for arm, series in found if series}

    def seeds(self, metric: str) -> list[Strips]:
        by_arm = self.series(metric)
        rows = [self._arm(arm, metric, series) for arm, series in by_arm.items()]
        split = next((it.split for it in by_arm.values()), None)
        measure = wording.measure(split, metric)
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
                axis=measure,
                rows=tuple(rows[start : start + MOST_ROWS]),
                centre_label="rescored" if self._rescored else "mean ± 1 sd",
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
        subject = f"{verdict['paper_id']}/{verdict['claim_id']}"
        cells = {it["cell_id"] for it in self._comparable}
        pairs = self.reader.rows("from internal.claim_cells where subject = ?", subject)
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
                title="The measured effect"
                + ("" if self._rescored else f", over {wording.seeds(verdict['seeds'])} an arm"),
                scale=scale_of(self.study),
                caption=caption,
                axis=f"the slope of {verdict['metric']}"
                if verdict["kind"] == "trend"
                else f"{verdict['metric']}, treatment minus baseline",
                rows=(row,),
                centre_label=legend,
                reference=(0, ""),
                reported_sign=None if comparable else reported,
            )
        ]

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
