"""Turns a file's records into values, or says what is wrong with each."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar, get_args

from models.protocol.scoring_rules import shots_in
from quality.suites import FLOAT_SLACK
from tasks.load.imports import fields
from tasks.load.imports.columns import Columns, without_group
from tasks.load.imports.fields import NO_RESULTS, RESULTS, FieldError
from tasks.load.imports.records import Record
from tasks.load.imports.targets import CellFinder, StudyFile, Targets
from tasks.load.imports.units import may_be_percent, shifted
from tasks.load.imports.values import VARIANT_SEPARATOR, ImportedValue, Inherited, Status
from tasks.project.problems import suggest
from tasks.resolve.names import name_key

_INHERITED: tuple[Inherited, ...] = get_args(Inherited)
_TEXTS = ("arm", "dataset", "split", "scoring", "device", "signature", "note")

Parsed = TypeVar("Parsed")


class RowReader:
    """Turns each record of an imported file into values, and counts those that it leaves out."""

    def __init__(self, columns: Columns, targets: Targets) -> None:
        self.left_out: Counter[str] = Counter()
        """The rows that are no result, by why."""
        self.absurd = 0
        """How many values were too large to be anything but a run that diverged."""
        self._columns = columns
        self._targets = targets
        self._cells = CellFinder(targets)
        self._word = cache(name_key)
        self._factors = cache(partial(fields.read_factors, vocabulary=targets.vocabulary))
        self._metrics: list[tuple[str | None, str | None, str]] = [
            (*self._metric_and_split(name, column), column) for name, column in columns.metrics
        ]

    def _metric_and_split(self, name: str, column: str) -> tuple[str, str | None]:
        """`--metric bleu=val_bleu` is still a dev score, and must not take a cell's test split."""
        vocabulary, columns = self._targets.vocabulary, self._columns
        metric, split = fields.metric_and_split(name, vocabulary)
        if not split and "split" not in {*columns.fields, *columns.constants}:
            split = fields.metric_and_split(without_group(column), vocabulary)[1]
        return metric, split

    def steps(self, record: Record) -> dict[str, str]:
        columns = self._columns.steps.items()
        return {
            name: fields.read_step(record.fields[it]) for name, it in columns if it in record.fields
        }

    def values(self, record: Record) -> list[ImportedValue]:
        """Raises FieldError."""
        given = {
            name: record.fields[column]
            for name, column in self._columns.fields.items()
            if column in record.fields
        } | {name: text for name, text in self._columns.constants.items() if text}
        status = self._status(record, given)
        if status in NO_RESULTS:
            return self._leave_out(status)
        # The view `measured` keeps the runs of a study's earlier settings, with no study_id.
        if "ran_for" in record.fields and "study" not in given:
            return self._leave_out("in no study")
        stated = RESULTS[status] if status else None
        if not (readings := list(self._readings(record, given, stated))):
            return self._leave_out("without a value")

        run = self._run(record, given)
        values = []
        for metric, split, column, number in readings:
            value = replace(run) if len(readings) > 1 else run
            value.metric, value.split = metric, split or run.split
            value.value = number if math.isfinite(number) else None
            value.status = stated or "completed"
            if value.value is None and value.status == "completed":
                value.status = "diverged"
            value.inherited = tuple(
                name
                for name in (_INHERITED if value.cell_id else ("dataset",))
                if not getattr(value, name)
            )
            self._targets.settle(value)
            if value.value is not None:
                value.fail_if_absurd()
                self.absurd += value.value is None
            self._set_unit(value, given, record.fields.get(column, given.get("value", "")), column)
            self._check(value, column)
            values.append(value)
        return values

    def _set_unit(
        self, value: ImportedValue, given: dict[str, str], typed: str, column: str
    ) -> None:
        text = "%" if typed.endswith("%") else given.get("unit", "")
        if not (self._columns.declares_unit or text.lower() in fields.UNITS):
            return
        unit, vocabulary = _read(fields.read_unit, text, "unit"), self._targets.vocabulary
        if not unit or value.value is None:
            return
        entry = vocabulary.metrics.get(value.metric or "")
        if entry and entry.range[1] == 1 and unit == "percent":
            value.value = shifted(value.value, -2)
        elif may_be_percent(value.metric, vocabulary):
            if unit == "fraction" and abs(value.value) > 1 + FLOAT_SLACK:
                message = f"{typed} is declared a fraction, and is above 1. Correct its `unit`."
                raise FieldError(column, message)
            value.unit = unit

    def _leave_out(self, why: str) -> list[ImportedValue]:
        self.left_out[why] += 1
        return []

    def _status(self, record: Record, given: dict[str, str]) -> str | None:
        """A script that diverges may well exit with an error, so that word comes first."""
        typed = {it: record.fields[it] for it in self._columns.statuses if it in record.fields}
        words = []
        for column, text in (typed or {"status": given.get("status", "")}).items():
            word = self._word(text)
            if word in RESULTS or word in NO_RESULTS:
                words.append(word)
            elif text and column in ("status", *self._columns.statuses[:1]):
                fix = suggest(text, ("completed", "diverged", "ignored_source", *NO_RESULTS))
                raise FieldError(column, f'There is no status "{text}". {fix}')
        return min(
            words, key=lambda it: (RESULTS.get(it) == "completed", it in NO_RESULTS), default=None
        )

    def _readings(
        self, record: Record, given: dict[str, str], status: Status | None
    ) -> Iterator[tuple[str | None, str | None, str, float]]:
        """Each value's metric, split, column and number."""
        for metric, split, column in self._metrics or [(given.get("metric"), None, "value")]:
            text = record.fields.get(column) if self._metrics else given.get("value")
            number = _read(fields.read_value, text, column)
            if number is not None or status not in (None, "completed"):
                yield metric, split, column, math.nan if number is None else number
            elif not (self._metrics or status):
                # pandas saves NaN so, and dropping the seeds that failed would flatter the arm.
                message = (
                    "It is empty. Write nan for a seed that diverged, or remove the row of a run "
                    "that crashed."
                )
                raise FieldError(column, message)

    def _run(self, record: Record, given: dict[str, str]) -> ImportedValue:
        """What a row's values have in common."""
        seed = _read(fields.read_seed, given.get("seed"), "seed")
        scale = _read(fields.read_scale, given.get("scale"), "scale")
        if seed is None or scale is None:
            raise FieldError("scale" if scale is None else "seed", "It is empty. Fill it in.")

        def settings(columns: dict[str, str]) -> dict[str, str]:
            return {name: record.fields[it] for name, it in columns.items() if it in record.fields}

        factors = _read(self._factors, given.get("factors"), "factors") or {}
        point = _read(fields.read_settings, given.get("point"), "point") or {}
        point = point | {k: fields.read_step(v) for k, v in settings(self._columns.points).items()}
        run = ImportedValue(
            study=given.get("study", "").partition(VARIANT_SEPARATOR)[0],
            factors=factors | settings(self._columns.factors),
            scale=scale,
            seed=seed,
            point=point or None,
            seconds=_read(fields.read_seconds, given.get("seconds"), "seconds"),
            finished_at=_read(fields.read_moment, given.get("finished_at"), "finished_at"),
            line=record.line,
        )
        for name in _TEXTS:
            setattr(run, name, given.get(name))
        self._place(run, given)
        return run

    def _place(self, run: ImportedValue, given: dict[str, str]) -> None:
        run.cell_id = given.get("cell_id")
        cell = self._cells.find(given) if "paper" in given else self._targets.cell(run.cell_id)
        if not cell:
            if not run.study and run.cell_id:
                raise FieldError("cell_id", f'No loaded paper has the cell "{run.cell_id}".')
            if not run.study:
                raise FieldError("study", "Give a study, or a cell's paper, table, row and column.")
            if not (run.factors or run.arm or run.cell_id or "factors" in given):
                message = "Give the arm's `factors`, or name their columns with --factor COLUMN."
                raise FieldError("factors", message)
            return
        if cell["derived"]:
            message = f"{cell['cell_id']} is worked out from other cells. Import runs of those."
            raise FieldError("column", message)
        shots = shots_in(run.signature)
        if None not in (shots, cell["shots"]) and shots != cell["shots"]:
            message = f"It has {shots} shots, and {cell['cell_id']} has {cell['shots']}."
            raise FieldError("signature", f"{message} Name another cell, or import it as a study.")
        run.cell_id, run.arm = cell["cell_id"], cell["row_label"]
        run.study = run.study or cell["cell_id"]
        if study := self._targets.studies.get(self._targets.study_named(run.study)):
            link = study.cells.get(cell["cell_id"])
            if not link or not (link["claimed"] or cell["dataset"]):
                message = f"{study.source_id} does not rerun {run.cell_id}. Leave the study out."
                raise FieldError("study", message)

    def _check(self, value: ImportedValue, column: str) -> None:
        if not value.metric and (value.value is not None or value.point):
            whose = f", or give one to {value.cell_id} in its paper file" * bool(value.cell_id)
            raise FieldError("metric", f"Name the metric, as with --set metric=NAME{whose}.")
        metric = self._targets.vocabulary.metrics.get(value.metric or "")
        if metric and value.value is not None:
            low = -math.inf if metric.range[0] is None else metric.range[0]
            high = math.inf if metric.range[1] is None else metric.range[1]
            if max(low - value.value, value.value - high) > FLOAT_SLACK:
                message = (
                    f"{value.value:.12g} is outside the range of {value.metric}, {low:g} to "
                    f"{high:g}. Correct it, or widen the `range` in vocabulary.yaml."
                )
                raise FieldError(column, message)
        study = self._targets.studies.get(value.study)
        if study and not study.arm_of(value):
            _refuse_unlike_arms(value, study)


def _refuse_unlike_arms(value: ImportedValue, study: StudyFile) -> None:
    """Other levels make a further arm, but other factors are more likely a typo."""
    known = {factor: None for arm in study.arms.values() for factor in arm}
    if not value.factors.keys() - study.shared.keys() and value.arm:
        fix = suggest(value.arm, study.arms)
        raise FieldError("arm", f'{study.source_id} has no arm "{value.arm}". {fix}')
    for factor in value.factors.keys() - known.keys():
        message = f'{study.source_id} has no factor "{factor}". {suggest(factor, known)}'
        raise FieldError("factors", message)
    for factor in sorted(known.keys() - value.factors.keys()):
        raise FieldError("factors", f"The arms of {study.source_id} differ in {factor}. Give it.")


def _read(parse: Callable[[str], Parsed], text: str | None, field: str) -> Parsed | None:
    try:
        return parse(text) if text else None
    except ValueError as error:
        raise FieldError(field, str(error)) from None
