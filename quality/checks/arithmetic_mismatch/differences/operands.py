"""Lists the pairs of cells that a table's printed differences may have been computed from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quality.checks.arithmetic_mismatch.paper_tables import PrintedCell, PrintedDelta
from quality.checks.arithmetic_mismatch.summary_tables import SummaryTable
from quality.headings import COST, suggests
from quality.labels import LABEL_JOINER, parts
from quality.statistics.arithmetic import rounding_tolerance
from quality.statistics.formulas import Flags, Floats

Indexes = NDArray[np.intp]

# These bound the work for each difference, whatever the size of its table.
_FARTHEST_BEFORE, _FARTHEST_AFTER = 12, 3
_MOST_FIXED_BASELINES = 24
WIDEST_SEARCH = 30
# A paper may print several variants of its own system between the baselines and their gain.
_MOST_VARIANTS = 3


class Operand(NamedTuple):
    """One number for each difference. It is NaN for a difference that has no such operand."""

    values: Floats
    tolerances: Floats
    lines: Indexes
    positions: Indexes
    """With `lines`, where each stands. Both are -1 for a number that is not in this table."""
    in_same_line: bool = False
    """For a baseline, whether it stands in its score's line."""
    sources: Mapping[int, PrintedCell] | None = None
    """Given for an implied baseline: by difference, the cell of another table that prints it."""


@dataclass(frozen=True)
class DifferenceTable:
    """A table with its differences of one layout and unit, turned so that none fills a row.

    A line is then a row, and a position a column. Rows of differences swap the two.
    """

    grid: SummaryTable
    deltas: Sequence[PrintedDelta]
    lines: Indexes
    positions: Indexes
    stated: Floats
    stated_tolerances: Floats
    signed: Flags
    has_difference: Flags
    """For each place of the grid, whether it prints a difference of any layout, other than zero."""

    @classmethod
    def of(
        cls,
        cells: Sequence[PrintedCell],
        chosen: Sequence[PrintedDelta],
        every: Sequence[PrintedDelta],
    ) -> "DifferenceTable":
        by_cell = {it.cell_id: it for it in every}
        grid = SummaryTable(
            (_with_its_number(it, by_cell.get(it.cell_id)) for it in cells),
            "row" if chosen[0].layout == "row" else "column",
        )
        places = grid.places()
        has_difference = np.zeros(grid.values.shape, dtype=bool)
        for it in every:
            has_difference[places[it.cell_id]] = float(it.digits) != (it.unit == "×")
        lines, positions = np.array([places[it.cell_id] for it in chosen]).T
        return cls(
            grid,
            chosen,
            lines,
            positions,
            np.array([float(it.digits) for it in chosen]),
            np.array([float(rounding_tolerance(Decimal(it.digits))) for it in chosen]),
            np.array([it.digits[0] in "+-" for it in chosen]),
            has_difference,
        )

    @property
    def is_beside_scores(self) -> bool:
        return self.deltas[0].layout == "beside"

    def at(self, lines: Indexes, positions: Indexes, in_same_line: bool = False) -> Operand:
        height, width = self.grid.values.shape
        inside = (lines >= 0) & (lines < height) & (positions >= 0) & (positions < width)
        if not self.is_beside_scores:
            inside &= np.not_equal(positions.T, self.positions).T
        lines, positions = np.where(inside, lines, -1), np.where(inside, positions, -1)
        values = np.where(inside, self.grid.values[lines, positions], np.nan)
        tolerances = self.grid.tolerances[lines, positions]
        return Operand(values, tolerances, lines, positions, in_same_line)

    def groupings(self) -> list[list[str]]:
        """Ways to group the lines by their labels: the name of each line's group, for each way."""
        labels = list(map(parts, self.grid.line_labels))
        ways = [
            [""] * len(labels),
            [it[0] for it in labels],
            [LABEL_JOINER.join(it[:-1]) for it in labels],
            [it[-1] for it in labels],
        ]
        distinct = {tuple(numbered(it)): it for it in reversed(ways) if len(set(it)) < len(labels)}
        return list(reversed(distinct.values()))


def numbered(keys: Sequence[object]) -> Indexes:
    """Equal keys get equal numbers, from zero."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(it, len(numbers)) for it in keys], dtype=np.intp)


def _with_its_number(cell: PrintedCell, delta: PrintedDelta | None) -> PrintedCell:
    if not delta:
        return replace(cell, parts=None) if cell.parts else cell
    number = Decimal(delta.score or delta.digits)
    return replace(cell, value=float(number), rounding_tolerance=float(rounding_tolerance(number)))


def scores(table: DifferenceTable) -> Iterator[Operand]:
    """The numbers whose change the differences may give, the nearest first."""
    offsets = [*range(-1, -_FARTHEST_BEFORE - 1, -1), *range(1, _FARTHEST_AFTER + 1)]
    for offset in [0] if table.is_beside_scores else offsets:
        score = table.at(table.lines, table.positions + offset)
        if not np.isnan(score.values).all():
            yield score


def printed_baselines(table: DifferenceTable, score: Operand) -> Iterator[Operand]:
    """The cells that those scores may be compared with, the most usual first."""
    lines, positions = table.lines, score.positions
    yield from (table.at(it, positions) for it in _other_lines(table, score))
    others = [positions + it for it in _offsets(_FARTHEST_BEFORE)]
    if table.is_beside_scores:
        others += _nearest_without_difference(table, score, axis=1)
    others += [np.full_like(lines, it) for it in range(_MOST_VARIANTS)]
    if (np.abs(positions - table.positions) <= _MOST_VARIANTS).any():
        others += _best_of_others(table, score, axis=1)
    for it in others:
        yield table.at(lines, np.where(it == positions, -1, it), in_same_line=True)


def _offsets(farthest: int) -> list[int]:
    return [sign * it for it in range(1, farthest + 1) for sign in (-1, 1)]


def _other_lines(table: DifferenceTable, score: Operand) -> list[Indexes]:
    lines = table.lines
    found = _nearest_without_difference(table, score, axis=0)
    for groups in map(numbered, table.groupings()):
        found.append(np.unique(groups, return_index=True)[1][groups[lines]])
    found += [lines + it for it in _offsets(_FARTHEST_BEFORE if table.is_beside_scores else 1)]
    plain = np.flatnonzero(~table.has_difference[:, np.unique(table.positions)].any(axis=1))
    found += [np.full_like(lines, it) for it in plain[:_MOST_FIXED_BASELINES]]
    if (np.abs(score.positions - table.positions) <= 1).any():
        found += _best_of_others(table, score, axis=0)
    return [np.where(it == lines, -1, it) for it in found]


def _window(table: DifferenceTable, score: Operand, axis: int) -> tuple[Indexes, Floats, Flags]:
    """Around each score on one axis: the indexes, their numbers, and which have a difference."""
    reach = min(WIDEST_SEARCH, table.grid.values.shape[axis])
    steps = np.arange(-reach, reach + 1)
    lines = table.lines[:, None] + steps * (axis == 0)
    positions = score.positions[:, None] + steps * (axis == 1)
    near = table.at(lines, positions)
    of_difference = table.positions[:, None] if axis == 0 else near.positions
    is_inside = (near.lines if axis == 0 else near.positions) >= 0
    marked = table.has_difference[near.lines, of_difference] & is_inside
    return (lines, positions)[axis], near.values, marked


def _nearest_without_difference(table: DifferenceTable, score: Operand, axis: int) -> list[Indexes]:
    """The nearest such score before each, and the nearest after it."""
    values, marked = table.grid.values, table.has_difference
    used, each = np.unique(score.positions, return_inverse=True)
    if axis == 0:
        of_difference = np.zeros_like(used)
        of_difference[each] = table.positions
        plain = ~np.isnan(values[:, used]) & ~marked[:, of_difference]
        own, across = table.lines, each
    else:
        plain, own, across = (~np.isnan(values) & ~marked).T, score.positions, table.lines
    index = np.arange(len(plain))[:, None]
    before = np.maximum.accumulate(np.where(plain, index, -1))
    after = np.minimum.accumulate(np.where(plain, index, len(plain))[::-1])[::-1]
    return [
        before[np.maximum(own - 1, 0), across],
        after[np.minimum(own + 1, len(plain) - 1), across],
    ]


def _best_of_others(table: DifferenceTable, score: Operand, axis: int) -> list[Indexes]:
    """The highest and the lowest of the other scores: of all, and of those in the same block."""
    indexes, values, marked = _window(table, score, axis)
    labels = table.grid.labels if axis else table.grid.line_labels
    is_cost = np.array([suggests(COST, it.rpartition(LABEL_JOINER)[2]) for it in labels])
    middle = indexes.shape[1] // 2
    steps = np.arange(indexes.shape[1]) - middle
    usable = ~np.isnan(values) & ~marked & (steps != 0)
    usable &= ~is_cost[np.clip(indexes, 0, len(labels) - 1)]
    # A block ends with its differences, so the next one starts after them.
    last_usable = np.where(usable & (steps < 0), steps, -middle).max(axis=1, keepdims=True)
    start = np.where(marked & (steps < last_usable), steps, -middle - 1).max(axis=1, keepdims=True)
    in_block = usable & (steps > start)
    choices = [in_block & (steps < -it) for it in range(_MOST_VARIANTS + 1)]
    choices += [usable & (steps < 0), usable]
    # Where each system has several columns, an F1 is compared with the other systems' F1.
    if 1 < len(set(names := [parts(it)[-1] for it in labels])) < len(names):
        kinds = numbered(names)[np.clip(indexes, 0, len(labels) - 1)]
        choices.append(usable & (kinds == kinds[:, [middle]]))
    each = np.arange(len(values))
    return [
        np.where(
            it.any(axis=1), indexes[each, np.where(it, sign * values, -np.inf).argmax(axis=1)], -1
        )
        for it in choices
        for sign in (1, -1)
    ]
