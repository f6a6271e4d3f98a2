"""Infers what a table's cells mean: their role, system, dataset, metric, shots and split.

`parts` and `label_reader` read each level of a label, `axes` decides which axis lists the systems,
and `roles` sets aside the sizes and settings. `system_names` names the systems, `measured_labels`
reads the other axis, and `from_text` adds what only the caption and the paper say.

A name is never stripped: "LLaMA-7B + LoRA" is not LLaMA 7B, and "MMLU / STEM" is not MMLU.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tasks.read.named_grids import NamedGrid
from tasks.resolve.labels import read_heading
from tasks.resolve.meanings.axes import (
    Aspect,
    Line,
    Meaning,
    Meanings,
    Role,
    read_axes,
    systems_are_columns,
)
from tasks.resolve.meanings.from_text import TextMeanings
from tasks.resolve.meanings.label_reader import LabelReader
from tasks.resolve.meanings.measured_labels import (
    narrowed,
    read_measured_axis,
    read_system_axis,
    take_as_subsets,
)
from tasks.resolve.meanings.paper_text import PaperText, TableText
from tasks.resolve.meanings.parts import read_part
from tasks.resolve.meanings.roles import (
    gives_results,
    is_spread,
    set_column_roles,
    set_row_roles,
    table_role,
)
from tasks.resolve.meanings.system_names import SystemNamer, joint_name
from tasks.resolve.metrics import Direction, unlisted_metric
from tasks.resolve.vocabulary import Vocabulary

__all__ = ["Aspect", "CellMeaning", "Meaning", "Meanings", "PaperText", "TableMeanings"]


class CellMeaning(NamedTuple):
    """What is inferred of one cell. Whatever is not known is None."""

    role: Role | None
    better: Direction | None
    system: str | None
    dataset: str | None
    metric: str | None
    shots: int | None
    split: str | None
    joint: Meanings
    """Those that rest on its row and its column together."""


class TableMeanings:
    """The meanings of one table's rows and columns, from which each cell's follow."""

    def __init__(self, table: NamedGrid, paper: PaperText, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        text = paper.about(table.name, table.printed)
        rows, columns = read_axes(table, LabelReader(text, paper, vocabulary).read_axis)
        self.rows = {it.label: it for it in rows}
        self.columns = {it.label: it for it in columns}
        self._corner = read_part(rows[0].heading if rows else "", vocabulary)
        set_column_roles(columns)
        self._is_leaderboard = bool(table.printed.dataset)
        self._turned = not self._is_leaderboard and systems_are_columns(
            rows, [it for it in columns if not it.role]
        )
        set_row_roles(rows, are_systems=not self._turned)
        systems, measured = (columns, rows) if self._turned else (rows, columns)
        self._spreads = {it for it in systems if is_spread(it)}
        self._infer(systems, measured, text, paper)
        for line in (*rows, *columns):
            if line.role in (None, "score") and line.is_signed:
                line.role = "difference"

        printed = table.printed
        stated: dict[Aspect, str | None] = {"dataset": printed.dataset, "split": printed.split}
        self.stated = {aspect: Meaning(it, "rule", it) for aspect, it in stated.items() if it}
        """What the file says of the whole table in fields of its own, as a leaderboard does."""
        self.headed = {it.label: self._add_heading(it) for it in columns}
        """By column, the metric and the split of a heading that names nothing else."""

    def _infer(
        self, listed: Sequence[Line], measured: Sequence[Line], text: TableText, paper: PaperText
    ) -> None:
        systems = [it for it in listed if not (it.role or it in self._spreads)]
        for line in (*systems, *measured):
            for part in reversed(line.parts):
                line.better = line.better or part.arrow
                line.know("shots", part.shots, part.text)
        read_system_axis(systems, measured, text.title.datasets)
        if len(text.title.systems) == 1:
            take_as_subsets(systems, measured)
        labelled = [it for it in measured if it.role in (None, "difference") or it.is_cost]
        read_measured_axis(labelled, text.title.systems, self._vocabulary)
        for line in labelled:
            # The columns of a leaderboard are its metrics, whatever they are called.
            if self._is_leaderboard and any(it.name for it in line.parts):
                line.measure(unlisted_metric(line.label), line.label)
            for part in reversed(line.parts):
                line.know("split", part.split, part.text)
        for line in (*systems, *labelled):
            line.better = line.better or (line.metric and line.metric.better)

        role = table_role(listed, measured, text)
        SystemNamer(text, paper, self._vocabulary).name(systems, only_known=bool(role))
        scored = [it for it in labelled if not (it.is_cost or is_spread(it))]
        if role or not gives_results(systems, scored, text):
            for line in scored:
                line.role = line.role or role
            return
        from_text = TextMeanings(text, paper, self._vocabulary)
        from_text.add_corner(self._corner, systems, scored)
        from_text.add_criteria(scored)
        from_text.add_datasets(systems, scored)
        if not any(it.metric for it in systems):
            by_system = any(it.value("dataset") for it in systems)
            from_text.add_metrics(
                systems if by_system and not any(it.metric for it in scored) else scored
            )
        from_text.add_shots(systems, scored)
        from_text.add_splits(systems, scored)
        from_text.add_directions(systems if any(it.metric for it in systems) else scored)
        for line in scored:
            line.role = line.role or ("size" if line.metric and line.metric.is_cost else "score")

    def _add_heading(self, column: Line) -> Meanings:
        metric, split = read_heading(column.label, self._vocabulary)
        named: dict[Aspect, str | None] = {"metric": metric, "split": split}
        found = {aspect: Meaning(it, "rule", column.label) for aspect, it in named.items() if it}
        column.meanings |= found
        return found

    def of_cell(self, row_label: str, column_label: str) -> CellMeaning:
        row, column = self.rows[row_label], self.columns[column_label]
        system, measure = (column, row) if self._turned else (row, column)
        role = "setting" if column.role == "setting" else system.role or measure.role
        if system in self._spreads:
            role = None
        joint = {}
        if measure.variant or row.subset or column.subset:
            joint = self._joint(system, measure)
        known = {**row.meanings, **column.meanings, **joint, **self.stated}
        is_measured = role in ("score", "difference", None) or (role == "size" and measure.metric)
        is_measured = is_measured and system.role != "size"
        get = known.get
        name, dataset, shots, split = get("system"), get("dataset"), get("shots"), get("split")
        metric = get("metric") if is_measured or "metric" in self.headed[column_label] else None
        return CellMeaning(
            role,
            measure.better or system.better if is_measured and role != "difference" else None,
            name.value if name else None,
            dataset.value if dataset else None,
            metric.value if metric else None,
            int(shots.value) if shots else None,
            split.value if split else None,
            joint,
        )

    def _joint(self, system: Line, measure: Line) -> Meanings:
        joint: Meanings = {}
        name = system.meanings.get("system")
        if measure.variant and (value := joint_name(system, measure.variant, self._vocabulary)):
            words = name.words if name else system.label
            joint["system"] = Meaning(value, "rule", f"{words}; {measure.label}")
        for one, other in ((system, measure), (measure, system)):
            if other.subset and (name := one.meanings.get("dataset")):
                value = narrowed(name.value, other.subset, self._vocabulary)
                joint["dataset"] = Meaning(value, "rule", f"{name.words}; {other.label}")
        return joint
