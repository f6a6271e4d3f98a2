"""Plots of what several papers report, beside what we measured.

An axis holds one dataset, one metric and one unit. Shots, splits and scorings may differ along it,
and each row is then marked with its own. Nothing is converted. A measurement joins a reported
number only where the verdict rules compare the two, and otherwise has a plot of its own.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import shorten
from typing import TypeVar

from quality import wording
from quality.verdicts.units import may_be_percentage
from remeasure.web.result_listing import Aspect, Section
from remeasure.web.result_measurements import Measurement, StudyOnDataset
from tasks.report.plots import Strip, Strips
from tasks.report.study_plots import scale_of
from warehouse.reader import Row

T = TypeVar("T")

_MOST_ROWS = 25
_LONGEST_MARK = 12
_LONGEST_NUMBER = 24
_FRACTIONS = "printed from 0 to 1"
# How to show each condition of a result, and what to show where it is not known.
_CONDITIONS = {
    "shots": ("{}-shot", "?-shot"),
    "split": ("{}", "split?"),
    "scoring": ("{}", "scoring?"),
}


def section_plots(section: Section, aspect: Aspect) -> list[Strips]:
    if not section.comparable:
        return []
    by_unit = _grouped(section.rows, _unit)
    plots = [
        _reported(rows[start : start + _MOST_ROWS], unit, aspect, len(by_unit) > 1)
        for unit, rows in by_unit.items()
        if len(rows) > 1 or any(it.comparable for it in rows[0]["measurements"])
        for start in range(0, len(rows), _MOST_ROWS)
    ]
    apart = [it for row in section.rows for it in row["measurements"] if not it.comparable]
    by_study = _grouped(apart, lambda it: (it.study.study_id, it.series.split, it.series.scoring))
    caption = "These runs are not compared with the papers' numbers, so they have their own axis."
    return plots + [_measured(each, caption) for each in by_study.values()]


def study_plots(found: StudyOnDataset) -> list[Strips]:
    """One plot of the study's first metric, or none if it has measured nothing."""
    measured = [
        it[first] for first in found.metrics[:1] for it in found.arms.values() if first in it
    ]
    caption = "The mean is over the judged seeds that trained."
    if found.study.scale == "reduced":
        caption += " At reduced scale, these values are not comparable with a paper's."
    return [_measured(measured, caption)] if measured else []


def _grouped(items: Iterable[T], key: Callable[[T], object]) -> dict[object, list[T]]:
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _unit(row: Row) -> str | None:
    """None for a percentage, and for a plain number that does not look like a fraction."""
    if row["unit"]:
        return None if row["unit"] == "%" else f"in {row['unit']}"
    table = row["table"]
    is_fraction = table["largest"] <= 1 and may_be_percentage(row["metric"], table["maximum"])
    return _FRACTIONS if is_fraction else None


def _reported(rows: Sequence[Row], unit: object, aspect: Aspect, has_other_units: bool) -> Strips:
    varying = [name for name in _CONDITIONS if len({it[name] for it in rows}) > 1]
    first = rows[0]
    shared = [_mark(first, it) for it in _CONDITIONS if it not in varying and first[it] is not None]
    strips = tuple(strip for row in rows for strip in _strips(row, aspect, varying))
    caption = ["Each number is drawn as it is printed."]
    if varying:
        caption.append(
            f"The rows may differ in {wording.in_words(varying)}. Compare those marked alike."
        )
    if any(it[name] is None for it in rows for name in varying):
        caption.append("“?” marks what is not known.")
    if has_other_units:
        caption.append("Numbers that are printed on another scale are left off this axis.")
    if any(it["tickets"] for it in rows):
        caption.append("“!” marks a number that a ticket concerns.")
    measure = wording.joined(", ", first["metric"], unit)
    return Strips(
        title=f"{first['dataset']}: {measure}",
        scale=" · ".join([f"Reported on {first['dataset']}", *shared]),
        caption=" ".join(caption),
        axis=measure,
        rows=strips,
        centre_label="our mean ± 1 sd",
    )


def _mark(row: Row, condition: str) -> str:
    known, unknown = _CONDITIONS[condition]
    return unknown if row[condition] is None else known.format(row[condition])[:_LONGEST_MARK]


def _strips(row: Row, aspect: Aspect, varying: Sequence[str]) -> Iterator[Strip]:
    """A row for the reported number, and one under it for each measurement that is compared."""
    if aspect == "system":
        label = wording.joined(" · ", row["paper_id"], row["table_id"])
    else:
        label = f"{row['system'] or row['row_label']} · {row['paper_id']}"
    marks = [_mark(row, it) for it in varying]
    if row["origin"] in ("quoted", "rerun"):
        marks.append(row["origin"])
    number = (
        f"{'! ' * bool(row['tickets'])}{shorten(row['text'], _LONGEST_NUMBER, placeholder='…')}"
    )
    yield Strip(label, reported=row["value"], note=" · ".join([*marks, number]))
    for measurement in row["measurements"]:
        if measurement.comparable:
            yield replace(_strip(measurement), label=f"↳ ours, in {measurement.study.study_id}")


def _strip(measurement: Measurement) -> Strip:
    mean, sd, failed = measurement.mean, measurement.sd, measurement.failed_seeds
    return Strip(
        measurement.arm,
        centre=mean,
        interval=None if mean is None or sd is None else (mean - sd, mean + sd),
        seeds=() if measurement.study.scale == "rescored" else tuple(measurement.series.values),
        failed_seeds=failed,
        note=f"✕ {failed} of {measurement.seeds} failed" if failed else measurement.text,
    )


def _measured(measurements: Sequence[Measurement], caption: str) -> Strips:
    """Of one study, metric, split and scoring. An arm that reruns several cells is drawn once."""
    first = measurements[0]
    measure = wording.measure(first.series.split, first.metric)
    distinct = {(it.arm, tuple(it.series.outcomes)): it for it in measurements}
    return Strips(
        title=f"Our {measure}, in {first.study.study_id}",
        scale=scale_of(first.study),
        caption=caption,
        axis=measure,
        rows=tuple(map(_strip, distinct.values())),
        centre_label="our mean ± 1 sd",
    )
