"""Finds a baseline that a table leaves out. Its differences imply it, or its caption names it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from quality.checks.arithmetic_mismatch.differences.operands import DifferenceTable, Operand
from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, PrintedCell
from quality.checks.arithmetic_mismatch.summary_formulas import label_words
from quality.labels import parts
from quality.statistics.formulas import Floats

_FEWEST_IN_A_GROUP = 3
_DECIMALS_COMPARED = 6
# As a share of a score.
_LOWEST_BASELINE = 0.2
_MOST_NAMED_ROWS = 8

Cells = dict[str, PrintedCell]
"""A row's numbers, by column."""


class OtherTables:
    """The numbers of a paper's tables that print no differences, where a baseline may stand."""

    def __init__(self, tables: Sequence[PaperTable]) -> None:
        self._numbers = [
            (table.id, cell)
            for table in tables
            if not table.deltas
            for cell in table.cells
            if cell.value is not None
        ]

    @cached_property
    def _by_name_and_value(self) -> dict[tuple[str, float | None], list[PrintedCell]]:
        index: dict[tuple[str, float | None], list[PrintedCell]] = {}
        for _, cell in self._numbers:
            for name in (*parts(cell.row_label), *parts(cell.column_label)):
                if len(alike := index.setdefault((name, cell.value), [])) < _MOST_NAMED_ROWS:
                    alike.append(cell)
        return index

    @cached_property
    def _rows_by_word(self) -> dict[str, list[tuple[set[str], Cells]]]:
        rows: dict[tuple[str, str], Cells] = {}
        for table_id, cell in self._numbers:
            rows.setdefault((table_id, cell.row_label), {})[cell.column_label] = cell
        index: dict[str, list[tuple[set[str], Cells]]] = {}
        for (_, label), cells in rows.items():
            words = label_words(parts(label)[-1])
            if words and len(alike := index.setdefault(max(words), [])) < _MOST_NAMED_ROWS:
                alike.append((words, cells))
        return index

    def find(self, name: str, value: float, heading: str) -> PrintedCell | None:
        """A cell with that value, in a row or column of that name, and best under that heading."""
        cells = self._by_name_and_value.get((name, value), []) if name else []
        if len(cells) < 2:
            return next(iter(cells), None)
        words = label_words(heading.replace("_", " "))
        return max(
            cells, key=lambda it: len(words & label_words(f"{it.row_label} {it.column_label}"))
        )

    def rows_named_in(self, caption: str) -> list[Cells]:
        said = label_words(caption)
        rows = (row for word in sorted(said) for row in self._rows_by_word.get(word, ()))
        return [cells for words, cells in rows if words <= said][:_MOST_NAMED_ROWS]


def named_baselines(
    table: DifferenceTable, score: Operand, rows: Sequence[Cells]
) -> Iterator[Operand]:
    """For each of those rows of other tables, its cells under the headings of the scores."""
    labels, nowhere = table.grid.labels, np.full(len(score.values), -1)
    for row in rows:
        cells = [row.get(labels[it]) if it >= 0 else None for it in score.positions.tolist()]
        values = np.array([it and it.value for it in cells], dtype=float)
        tolerances = np.array([it and it.rounding_tolerance for it in cells], dtype=float)
        sources = {at: it for at, it in enumerate(cells) if it}
        yield Operand(values, tolerances, nowhere, nowhere, sources=sources)


def implied_baselines(
    table: DifferenceTable, score: Operand, others: OtherTables
) -> Iterator[Operand]:
    """For each way to group the lines and to undo a difference, the baseline of each group."""
    values, stated, slack = score.values, table.stated, table.stated_tolerances
    unit = table.deltas[0].unit
    with np.errstate(all="ignore"):
        undone = [(values - stated, slack), (values + stated, slack)] if unit != "×" else []
        if unit == "%":
            undone.append((values / (1 + stated / 100), np.abs(values) * slack / 100))
    for names in table.groupings():
        groups: dict[tuple[int, str], list[int]] = {}
        for at in np.flatnonzero(~np.isnan(values)).tolist():
            groups.setdefault((table.positions[at], names[table.lines[at]]), []).append(at)
        large = [
            (name, table.grid.labels[position], np.array(it))
            for (position, name), it in groups.items()
            if len(it) >= _FEWEST_IN_A_GROUP
        ]
        for implied, tolerances in undone if large else ():
            baselines = np.full(len(values), np.nan)
            sources: dict[int, PrintedCell] = {}
            for name, heading, members in large:
                width = float(np.median((tolerances + score.tolerances)[members]))
                baselines[members], source = _shared(implied[members], width, name, heading, others)
                if not (
                    source
                    or _is_plausible(baselines[members], values[members], implied[members], width)
                ):
                    baselines[members] = np.nan
                if source:
                    sources |= dict.fromkeys(members.tolist(), source)
            nowhere = np.full(len(values), -1)
            yield Operand(baselines, score.tolerances, nowhere, nowhere, sources=sources)


def _is_plausible(baselines: Floats, scores: Floats, implied: Floats, width: float) -> bool:
    """A baseline is of its scores' size, and one line printed twice does not show it."""
    agreeing = scores[np.abs(implied - baselines) <= 1.001 * width]
    return len(set(agreeing)) > 1 and bool(
        (baselines * agreeing[0] > _LOWEST_BASELINE * agreeing[0] ** 2).all()
    )


def _shared(
    implied: Floats, width: float, name: str, heading: str, others: OtherTables
) -> tuple[float, PrintedCell | None]:
    """The number that most lines imply, unless only another one is printed under their name."""
    finite = np.sort(implied[np.isfinite(implied)].round(_DECIMALS_COMPARED))
    distinct, exactly = np.unique(finite, return_counts=True)
    reach = width * 1.001
    nearly = np.searchsorted(finite, distinct + reach) - np.searchsorted(finite, distinct - reach)
    if not len(finite) or nearly.max() < 2:
        return np.nan, None
    order: Sequence[int] = np.lexsort((-exactly, -nearly)).tolist()
    most = distinct[order[0]]
    is_apart = np.abs(distinct - most) > 2 * reach
    for at in order[:2]:
        if source := others.find(name, float(distinct[at]), heading):
            return float(distinct[at]), source
    is_tied = (nearly[is_apart] >= nearly.max()).any()
    return (np.nan if is_tied else float(most)), None
