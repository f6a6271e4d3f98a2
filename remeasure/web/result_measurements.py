"""Our own measurements, as the pages of systems and datasets show them."""

import re
from dataclasses import dataclass

from quality import wording
from quality.statistics.samples import judged_samples
from quality.verdicts.measured_studies import MeasuredStudy, Series
from quality.verdicts.units import MACHINE_METRICS
from remeasure.web.snapshot_cache import PageReader
from tasks.report.queries import MEASURED_CELLS
from warehouse.reader import Row

_MOST_STUDIES = 12
_MOST_ARMS = 24
_MOST_METRICS = 4

_RERUN_CELLS = f"""
    select cells.*, study_id, arm, verdict, reason
    from internal.study_cells
    join internal.judged_cells as cells using (cell_id)
    left join (select cell_id, study_id, verdict, reason from ({MEASURED_CELLS}))
        using (cell_id, study_id)
    where cell_id in (select unnest(?::varchar[])) and metric is not null
    order by verdict is null, verdict = 'not_comparable', study_id
"""
_STUDIES_ON = f"""
    with tested as (
        select study_id, list(distinct metric order by metric) as metrics
        from internal.study_cells join internal.judged_cells using (cell_id)
        where metric is not null group by study_id
    )
    select study_id, coalesce(metrics, []) as metrics, count(*) over () as total
    from internal.studies left join tested using (study_id)
    where dataset_id = ?
    order by scale = 'reduced', study_id limit {_MOST_STUDIES}
"""


@dataclass(frozen=True)
class Measurement:
    """One arm's values of one metric, summed up as the verdicts do it."""

    study: MeasuredStudy
    arm: str
    metric: str
    series: Series
    verdict: str | None = None
    """On the reported number that it stands beside. Only a cell's best studies give one."""
    reason: str | None = None
    rounding_tolerance: float | None = None
    """That of the reported number."""

    @property
    def comparable(self) -> bool:
        """Whether the verdict rules hold it against the reported number."""
        return self.verdict not in (None, "not_comparable")

    @property
    def seeds(self) -> int:
        return judged_samples(self.series.outcomes)[0].seeds

    @property
    def failed_seeds(self) -> int:
        return len(judged_samples(self.series.outcomes)[0].failures)

    @property
    def mean(self) -> float | None:
        """None if most seeds failed to train."""
        (sample,) = judged_samples(self.series.outcomes)
        return None if sample.fails else sample.mean

    @property
    def sd(self) -> float | None:
        (sample,) = judged_samples(self.series.outcomes)
        return sample.sd if len(sample.values) > 1 and not sample.fails else None

    @property
    def text(self) -> str:
        """The mean and its sd, with at least as many decimals as the reported number."""
        if (mean := self.mean) is None:
            return "fails"
        return wording.with_spread(mean, self.sd, self.rounding_tolerance)


def add_measurements(reader: PageReader, rows: list[Row]) -> None:
    """Give each row of `results` its `measurements`: one for each study that has rerun it."""
    measured = [it["cell_id"] for it in rows if it["is_measured"]]
    reruns = reader.grouped("cell_id", _RERUN_CELLS, measured) if measured else {}
    for row in rows:
        row["measurements"] = []
        for cell in reruns.get(row["cell_id"], ()):
            study, arm = reader.studies()[cell["study_id"]], cell["arm"]
            if series := study.series_for_cell(arm, cell):
                judged = cell["verdict"], cell["reason"], cell["rounding_tolerance"]
                row["measurements"].append(Measurement(study, arm, cell["metric"], series, *judged))


@dataclass(frozen=True)
class StudyOnDataset:
    """What one study has measured on a dataset, whether or not a paper reports the same."""

    study: MeasuredStudy
    metrics: list[str]
    """Those that a paper reports come first."""
    arms: dict[str, dict[str, Measurement]]
    """By arm, and then by metric."""
    arms_left_out: int


def studies_on(reader: PageReader, dataset_id: str | None) -> tuple[list[StudyOnDataset], int]:
    """The studies that run on a dataset, and how many more there are."""
    rows = reader.rows(_STUDIES_ON, dataset_id)
    found = [_on_dataset(reader.studies()[it["study_id"]], it["metrics"]) for it in rows]
    return found, rows[0]["total"] - len(rows) if rows else 0


def _on_dataset(study: MeasuredStudy, reported_metrics: list[str]) -> StudyOnDataset:
    # copy_bleu scores the source text, and says nothing of an arm.
    scores = [
        it for it in study.metrics() if it != "copy_bleu" and not re.search(MACHINE_METRICS, it)
    ]
    metrics = sorted(scores, key=lambda it: it not in reported_metrics)[:_MOST_METRICS]
    with_runs = [arm for arm, runs in study.runs.items() if runs]
    arms = {
        arm: {
            metric: Measurement(study, arm, metric, series)
            for metric in metrics
            if (series := study.series(arm, metric, None))
        }
        for arm in with_runs[:_MOST_ARMS]
    }
    return StudyOnDataset(study, metrics, arms, len(with_runs) - len(arms))
