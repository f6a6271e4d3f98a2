"""Checks a table whose caption calls its cells averages against a table that has their parts.

Labels tie them together: the row `50k` in `EN` is the mean of `BPE 50k` and `Unigram 50k` in `EN`.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from statistics import mode

import numpy as np

from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, PrintedCell
from quality.checks.arithmetic_mismatch.summary_findings import REPAIR, as_printed
from quality.checks.arithmetic_mismatch.summary_formulas import ENOUGH_EVIDENCE, label_words
from quality.checks.base import Discrepancy, Flagged, Passed, Result, Subject
from quality.labels import LABEL_JOINER
from quality.statistics.formulas import Fit, Formula, Lines, fit
from quality.wording import counted

_SAYS_AVERAGED = re.compile(r"\b(?:averag\w*|avg|means?)\b", re.IGNORECASE)
_WITNESSES_OF_A_MISS = 3
# These bound the work for each table.
_FARTHEST_TABLE = 20
_MOST_AVERAGES, _MOST_PARTS = 300, 3000
_MOST_PARTS_SHOWN = 24

Words = frozenset[str]
Average = tuple[PrintedCell, list[PrintedCell]]


class _WordedTable:
    """A table's numbers, and the words of their labels."""

    def __init__(self, table: PaperTable) -> None:
        self.table = table
        # A column of settings may be part of the rows' labels too.
        self.cells = [
            it
            for it in table.cells
            if it.value is not None and it.text not in it.row_label.split(LABEL_JOINER)
        ]
        labels = {label for it in self.cells for label in (it.row_label, it.column_label)}
        self._words = {it: frozenset(label_words(it)) for it in labels}
        self.words = frozenset().union(*self._words.values())

    def grouped(self, shared: Words) -> dict[Words, list[PrintedCell]]:
        """Its cells, by those of the shared words that their labels have."""
        of_label = {label: words & shared for label, words in self._words.items()}
        groups: dict[Words, list[PrintedCell]] = {}
        for it in self.cells:
            groups.setdefault(of_label[it.row_label] | of_label[it.column_label], []).append(it)
        return groups


def check_means_across_tables(
    paper_id: str, tables: Sequence[PaperTable], reported: Collection[str] = ()
) -> Iterator[Result]:
    worded = [_WordedTable(it) for it in tables if len(it.cells) <= _MOST_PARTS]
    for at, own in enumerate(worded):
        if len(own.cells) > _MOST_AVERAGES or not _SAYS_AVERAGED.search(own.table.caption):
            continue
        near = worded[max(0, at - _FARTHEST_TABLE) : at + _FARTHEST_TABLE + 1]
        matched = [(it, found) for it in near if it is not own and (found := _averages(own, it))]
        fits = [(other, averages, _fit(averages)) for other, averages in matched]
        proven = [it for it in fits if it[2].evidence() - math.log(len(fits)) >= ENOUGH_EVIDENCE]
        agreeing = {it[1][line][0].cell_id for it in proven for line in np.flatnonzero(it[2].close)}
        if not proven:
            continue
        other, averages, best = max(proven, key=lambda it: it[2].evidence())
        if not best.missed.any():
            yield Passed(
                Subject(f"{own.table.key}/from another table", paper_id, own.cells[0].location)
            )
        elif best.witnesses >= _WITNESSES_OF_A_MISS * best.missed.sum():
            for line in np.flatnonzero(best.missed):
                cell, parts = averages[line]
                is_known = any(it.cell_id in reported for it in (cell, *parts))
                is_explained = cell.cell_id in agreeing or "derived" in own.table.typed(cell)
                if not (is_known or is_explained):
                    yield _finding(own.table, other.table, averages[line], best, int(line))


def _averages(own: _WordedTable, other: _WordedTable) -> list[Average]:
    """Each cell whose labels pick out several cells of the other table, as many as for the rest."""
    if len(shared := own.words & other.words) < _WITNESSES_OF_A_MISS:
        return []
    single = {words: it[0] for words, it in own.grouped(shared).items() if len(it) == 1}
    parts = other.grouped(shared) if len(single) >= _WITNESSES_OF_A_MISS else {}
    found = [(it, parts[words]) for words, it in single.items() if len(parts.get(words, ())) > 1]
    if len(found) < _WITNESSES_OF_A_MISS:
        return []
    size = mode(len(it) for _, it in found)
    return [it for it in found if len(it[1]) == size]


def _fit(averages: Sequence[Average]) -> Fit:
    rows = [[cell, *parts] for cell, parts in averages]
    values = np.array([[it.value for it in row] for row in rows])
    tolerances = np.array([[it.rounding_tolerance for it in row] for row in rows])
    formula = Formula("mean", tuple(range(1, values.shape[1])))
    return fit(formula, Lines(values[:, 0], tolerances[:, 0], values, tolerances))


def _finding(
    table: PaperTable, other: PaperTable, average: Average, best: Fit, line: int
) -> Flagged:
    cell, parts = average
    printed = as_printed(cell)
    decimals = max(2, len((cell.digits or "").partition(".")[2]))
    expected = f"{best.computed[line]:.{decimals}f}"
    listed = "; ".join(map(as_printed, parts[:_MOST_PARTS_SHOWN]))
    listed += "; …" * (len(parts) > _MOST_PARTS_SHOWN)
    is_slight = best.excess[line] <= 3 * (cell.rounding_tolerance or 0)
    return Flagged(
        Subject(f"{cell.cell_id}/average", table.paper_id, cell.location),
        title=f"The average is printed as {printed}, but another table's cells give {expected}",
        message=f'"{cell.row_label}" in "{cell.column_label}" is printed as {printed}, and the '
        f"caption speaks of averages. The mean of {counted(len(parts), 'cell')} of {other.id}, "
        f'from "{parts[0].row_label}" in "{parts[0].column_label}" to "{parts[-1].row_label}" '
        f'in "{parts[-1].column_label}", is {expected} ({listed}).\n\n'
        f"{counted(best.witnesses, 'other cell')} follow from that table in the same way. "
        + (
            "Still, the gap is so small that it may be only a slip in rounding."
            if is_slight
            else "So either that number or one of those cells seems to be wrong."
        ),
        repair=REPAIR,
        evidence=f"{cell.digits}|{','.join(str(it.digits) for it in parts)}",
        severity="info" if is_slight else None,
        cells=[it.cell_id for it in (cell, *parts)],
        discrepancy=Discrepancy(
            kind="mean_of_other_table",
            printed_cells=[cell.cell_id],
            printed=printed,
            expected=expected,
            table=table.id,
            row_label=cell.row_label,
            column_label=cell.column_label,
            ruled_out=()
            if is_slight
            else ["rounding", "other runs or weights for the whole table"],
        ),
    )
