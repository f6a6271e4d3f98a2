"""A table seen from one of its averages or totals, so that rows and columns are treated alike."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from quality.alignment.numbers import printed_parts
from quality.checks.arithmetic_mismatch.paper_tables import Axis, PrintedCell
from quality.labels import REPEAT_NUMBER
from quality.statistics.formulas import Floats, Lines

_MOST_ZEROS = 9


class SummaryTable:
    """For a summary column, the lines are the table's rows and the operands are its columns.

    For a summary row, it is the other way round.
    """

    def __init__(self, cells: Iterable[PrintedCell], axis: Axis) -> None:
        self.axis = axis
        self.line_axis: Axis = "row" if axis == "column" else "column"
        self._cells = {
            (it.row_label, it.column_label)
            if axis == "column"
            else (it.column_label, it.row_label): it
            for it in cells
        }
        self._cells = _with_halves_joined(self._cells)
        self.line_labels = _in_printed_order((item, line) for line, item in self._cells)
        self.labels = _in_printed_order(self._cells)
        self._line_at = {label: at for at, label in enumerate(self.line_labels)}
        self.label_at = {label: at for at, label in enumerate(self.labels)}
        self.values = np.full((len(self.line_labels), len(self.labels)), np.nan)
        self.tolerances = self.values.copy()
        self.numbers_per_cell = [1] * len(self.labels)
        for (line, label), cell in self._cells.items():
            if cell.status == "multiple" and cell.parts:
                self.numbers_per_cell[self.label_at[label]] = len(cell.parts)
            place = self._line_at[line], self.label_at[label]
            self.values[place], self.tolerances[place] = _number(cell)
        self.tolerances = _without_padding(self.values, self.tolerances)

    def cell(self, line: int, at: int) -> PrintedCell | None:
        return self._cells.get((self.line_labels[line], self.labels[at]))

    def places(self) -> dict[str, tuple[int, int]]:
        """By a cell's id, its line and its position in that line."""
        return {
            cell.cell_id: (self._line_at[line], self.label_at[label])
            for (line, label), cell in self._cells.items()
        }

    def lines(self, summary_at: int) -> Lines:
        results = self.values[:, summary_at]
        return Lines(results, self.tolerances[:, summary_at], self.values, self.tolerances)


def with_pairs_apart(cells: Iterable[PrintedCell], axis: Axis) -> Iterator[PrintedCell]:
    """The cells that print two numbers, such as EM/F1, with a line of its own for each number."""
    for cell in (it for it in cells if it.parts and len(it.parts) == 2):
        numbers = printed_parts(cell.text, cell.parts or [])
        for which, number in zip((", first number", ", second number"), numbers, strict=False):
            yield replace(
                cell,
                row_label=cell.row_label + which * (axis == "column"),
                column_label=cell.column_label + which * (axis == "row"),
                text=number.text,
                digits=number.text,
                value=number.value,
                rounding_tolerance=number.tolerance,
                parts=None,
                status="number",
            )


def _with_halves_joined(
    cells: dict[tuple[str, str], PrintedCell],
) -> dict[tuple[str, str], PrintedCell]:
    """A wide table is often printed as two, one above the other, whose rows repeat."""
    lines: dict[str, dict[str, PrintedCell]] = {}
    for (line, label), cell in cells.items():
        lines.setdefault(line, {})[label] = cell
    for line in list(lines):
        first = REPEAT_NUMBER.sub("", line)
        if first in lines and lines[first].keys().isdisjoint(lines[line]):
            lines[first] |= lines.pop(line)
    return {(line, label): cell for line, its in lines.items() for label, cell in its.items()}


def _in_printed_order(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The second labels. Empty cells are absent, so no one line need have them all."""
    following: dict[str | None, str | None] = {None: None}
    previous: dict[str, str] = {}
    for line, label in pairs:
        if label not in following:
            before = previous.get(line)
            if before is None and len(following) > 1:
                before = next(reversed(following))
            following[label], following[before] = following[before], label
        previous[line] = label
    ordered, current = [], following[None]
    while current is not None:
        ordered.append(current)
        current = following[current]
    return ordered


def _number(cell: PrintedCell) -> tuple[float, float]:
    """GLUE's `84.2/83.4` counts as the mean of its two numbers."""
    if cell.value is not None and cell.rounding_tolerance is not None:
        return cell.value, cell.rounding_tolerance
    if cell.status == "multiple" and cell.parts:
        decimals = min(map(len, re.findall(r"\.(\d+)", cell.text)), default=0)
        return sum(cell.parts) / len(cell.parts), 0.5 * 10**-decimals
    return np.nan, np.nan


def _without_padding(values: Floats, tolerances: Floats) -> Floats:
    """Where all of a line's numbers end in zero, as in 61.20 or 3,000, that digit says nothing."""
    absent = np.isnan(values)
    for _ in range(_MOST_ZEROS):
        with np.errstate(all="ignore"):
            steps = values / (20 * tolerances)
        ends_in_zero = absent | (np.abs(steps - np.round(steps)) < 1e-6)
        # One number may differ, since a mean of padded numbers has a further digit.
        padded = ((~ends_in_zero).sum(axis=1) <= 1) & ((~absent).sum(axis=1) > 3)
        padded &= np.nansum(np.abs(values) * ends_in_zero, axis=1) > 0
        tolerances = np.where(
            padded[:, None] & ends_in_zero & (values != 0), tolerances * 10, tolerances
        )
    return tolerances
