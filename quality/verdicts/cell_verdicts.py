"""A verdict for each reported cell that a study reruns."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from quality import wording
from quality.statistics.samples import Sample, judged_samples
from quality.verdicts import RULE_VERSION, units
from quality.verdicts.measured_studies import MeasuredStudy, Series, point_of
from quality.verdicts.numbers import (
    Reported,
    Verdict,
    judge_evaluation,
    judge_failure,
    judge_number,
    judge_rescored,
)
from warehouse.reader import Reader, Row

_RERUN_CELLS = """
    from internal.study_cells
    join internal.judged_cells using (cell_id)
    left join internal.metrics using (metric)
    where metric is not null and status in ('number', 'fail')
    order by study_id, position
"""
_ROW = ("study_id", "arm", "paper_id", "table_id", "row_label", "metric")
_SCALES_BEST_FIRST = ("full", "rescored", "reduced")
# Breaks ties: a study that reproduces a number is shown before one that does not.
_VERDICTS_BEST_FIRST = ("reproduced", "not_reproduced", "inconclusive", "not_comparable")


def judge_cells(reader: Reader, studies: Mapping[str, MeasuredStudy]) -> list[Row]:
    """One row for each cell and each study that has measured it."""
    by_row: dict[object, list[Row]] = {}
    for cell in reader.rows(_RERUN_CELLS):
        point = point_of(cell, studies[cell["study_id"]].factors[cell["arm"]])
        by_row.setdefault((*map(cell.get, _ROW), *point.items()), []).append(cell)
    return [it for row in by_row.values() for it in _judge_row(row, studies[row[0]["study_id"]])]


def best_of(verdicts: list[Row]) -> list[Row]:
    """Pick one verdict for each cell: a comparable one first, then by scale, then by seeds.

    The verdict on a released output is kept beside that on reruns, since either can open a ticket.
    """

    def rank(row: Row) -> tuple[bool, int, int, int]:
        scale = _SCALES_BEST_FIRST.index(row["scale"])
        verdict = _VERDICTS_BEST_FIRST.index(row["verdict"])
        return row["verdict"] == "not_comparable", scale, -row["seeds"], verdict

    best: dict[str, Row] = {}
    for row in sorted(verdicts, key=rank):
        shown = best.setdefault(row["cell_id"], row | {"open_in": []})
        if shown["verdict"] == row["verdict"] == "inconclusive":
            shown["open_in"].append(row["study_id"])
        if (shown["scale"], row["scale"]) == ("full", "rescored"):
            shown.setdefault(
                "released", {it: row[it] for it in ("study_id", "measured", "verdict", "reason")}
            )
    return list(best.values())


def _judge_row(cells: list[Row], study: MeasuredStudy) -> Iterator[Row]:
    """Judge the cells that one row of a table has for one metric."""
    measured = [
        (cell, series) for cell in cells if (series := study.series_for_cell(cell["arm"], cell))
    ]
    matching = [(cell, it) for cell, it in measured if not study.protocol_differences(it, cell)]
    for cell, series in measured:
        (sample,) = judged_samples(series.outcomes)
        rivals = [
            other
            for other, others_series in matching
            if other is not cell
            and (other["claimed"] or not cell["claimed"])
            and not _measured_apart(cell, series, other, others_series)
        ]
        verdict = _not_comparable(cell, series, sample, study, rivals) or _withhold_if_doubtful(
            _compare(cell, sample, study), cell, series, study
        )
        yield {
            "cell_id": cell["cell_id"],
            "study_id": study.study_id,
            "measured": None if sample.fails else sample.mean,
            "measured_sd": sample.sd if len(sample.values) > 1 and not sample.fails else None,
            "seeds": sample.seeds,
            "failed_seeds": len(sample.failures),
            "scale": study.scale,
            "rule_version": RULE_VERSION,
            "verdict": verdict.verdict,
            "reason": " ".join([verdict.reason, *series.remarks("The runs")]),
        }


def _measured_apart(cell: Row, series: Series, other: Row, others_series: Series) -> bool:
    """Whether two cells name different splits or scorings, and the runs report each separately."""
    return any(
        cell[key] and other[key] and getattr(series, key) != getattr(others_series, key)
        for key in ("split_key", "scoring_key")
    )


def _not_comparable(
    cell: Row, series: Series, sample: Sample, study: MeasuredStudy, rivals: list[Row]
) -> Verdict | None:
    """`rivals` are the row's other cells that this series might measure instead."""
    if study.scale == "reduced":
        data = f" on {study.dataset}" if study.dataset else ""
        why = f"Measured at reduced scale{data}, which says nothing about the paper's number"
    elif differences := study.protocol_differences(series, cell):
        why = f"In these runs {'; '.join(differences)}"
    elif rivals:
        why = _describe_ambiguity(cell, rivals[0], study)
    elif study.scale == "rescored" and (cell["runs"] or 1) not in (1, sample.seeds):
        why = f"The paper's number is a mean of {cell['runs']} runs, and an output is from one run"
    elif not sample.fails and (mismatch := _unit_problem(cell, series, sample)):
        why = mismatch
    else:
        return None
    failures = f" {sample.describe_failures()}." if sample.failures else ""
    return Verdict("not_comparable", f"{why}.{' The arm fails:' * sample.fails}{failures}")


def _describe_ambiguity(cell: Row, rival: Row, study: MeasuredStudy) -> str:
    """Say which column the runs might measure instead, and what would tell the two apart."""
    unreported = [
        name
        for name in ("split", "scoring")
        if cell[name] and rival[name] and cell[f"{name}_key"] != rival[f"{name}_key"]
    ]
    if unreported:
        fix = f"Have the runs report the `{unreported[0]}` of each value"
    elif not (cell["dataset"] and rival["dataset"]):
        fix = "Give each column a `dataset`" + ("" if study.dataset else ", and the study too")
    elif cell["dataset_id"] != rival["dataset_id"]:
        fix = "Give the study a `dataset`"
    else:
        fix = "Give each column its own `dataset`, `split`, `scoring` or `metric`"
    return f'The runs could measure this column or "{rival["column_label"]}". {fix}'


def _unit_problem(cell: Row, series: Series, sample: Sample) -> str | None:
    if (
        not series.unit_known
        and units.may_be_percentage(cell["metric"], cell["maximum"], cell["unit"])
        and units.look_mixed(sample.values, cell["maximum"])
    ):
        return units.MIXED
    return units.unit_mismatch(cell, cell["maximum"], sample.mean)


def _withhold_if_doubtful(
    verdict: Verdict, cell: Row, series: Series, study: MeasuredStudy
) -> Verdict:
    """Do not contradict the paper where a fault in the study would explain the gap."""
    if verdict.verdict != "not_reproduced":
        return verdict
    arm = cell["arm"]
    if mismatch := study.text_mismatch(arm, cell["metric"]):
        return Verdict("not_comparable", mismatch)
    for other in study.runs:
        if other != arm and (its := study.series_for_cell(other, cell)) and series.ties_with(its):
            return Verdict("inconclusive", f"{verdict.reason} {study.describe_tie(arm, other)}")
    return verdict


def _compare(cell: Row, sample: Sample, study: MeasuredStudy) -> Verdict:
    if cell["status"] == "fail":
        return judge_failure(sample)
    reported = Reported(cell["value"], cell["rounding_tolerance"], cell["runs"] or 1)
    judge: Callable[[float | None], Verdict] = partial(judge_number, reported, sample)
    if study.scale == "rescored" and not sample.fails:
        if study.scores_text_of(cell["arm"]):
            return judge_rescored(reported, sample.mean)
        judge = partial(judge_evaluation, reported, sample.mean)
    verdict = judge(cell["margin"])
    may_be_fractions = cell["maximum"] == 100 and cell["unit"] != "%" and reported.value <= 1
    if verdict.verdict != "reproduced" or not (may_be_fractions and cell["margin"]):
        return verdict
    # Any two fractions are within a margin of 1, which is meant in percentage points.
    strict = judge(cell["margin"] / 100)
    if strict.verdict == "reproduced":
        return strict
    return Verdict(
        "inconclusive",
        f"The mean is {wording.show(abs(sample.mean - reported.value))} away. That is within the "
        "margin only if these are percentages. If they are fractions, give the metric its own "
        "`range` and `margin`.",
    )
