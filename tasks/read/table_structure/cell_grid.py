"""Resolves a table's row and column spans into a rectangular grid of cells."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from tasks.read.cells import Cell, read_cell, typed_emphasis
from tasks.read.document import PrintedCell, PrintedRow
from tasks.read.typeset import Emphasis

Kind = Literal["empty", "number", "tick", "missing", "text"]

# Limits the grid's size, so that an absurd span cannot exhaust memory.
_BASE_POSITIONS = 50_000
_POSITIONS_PER_CELL = 32
# HTML authors write colspan=100 or 1000 for "to the edge".
_WIDEST_CLOSING_SPAN = 32

_WITH_DEVIATION = re.compile(r"[-−+]?[\d.,]+%? ?±( ?[\d.]+%?)?")
# Text that counts as a value though it is not one number, such as "12 hours" or "74.5/40.3".
_QUANTITY = re.compile(r"[-−+±~≈∼<>≤≥$(\s]*\d[\d,]*(\.\d+(?![\d.])|\s*[/±]\s*\d|\s[a-z]{1,7}$)")


@dataclass(frozen=True, eq=False, slots=True)
class GridCell:
    """One printed cell. The same object is at every position that it spans."""

    cell: Cell
    kind: Kind
    cites: list[str]
    top: int
    """The `number` of the line that it starts in."""
    emphasis: Emphasis = Emphasis.NONE

    @property
    def text(self) -> str:
        return self.cell.text


@dataclass(frozen=True, eq=False, slots=True)
class Line:
    """One row of the grid, with a cell at every column. `ruled` means that a rule is above it."""

    boxes: list[GridCell]
    number: int
    place: str
    ruled: bool

    def own(self, start: int = 0, stop: int | None = None) -> list[GridCell]:
        """The boxes with text that start in this line, from column `start` on."""
        before = self.boxes[start - 1] if 0 < start <= len(self.boxes) else None
        return [
            box
            for box in dict.fromkeys(self.boxes[start:stop])
            if box.top == self.number and box.kind != "empty" and box is not before
        ]

    def starts(self, column: int) -> bool:
        """Whether the box in that column has text and does not reach in from the left."""
        box = self.boxes[column]
        return box.kind != "empty" and not (column and self.boxes[column - 1] is box)

    def columns(self, kept: list[int]) -> "Line":
        return replace(self, boxes=[self.boxes[at] for at in kept])


BLANK = GridCell(read_cell(""), "empty", [], -1)


def to_cell_grid(rows: list[PrintedRow]) -> list[Line] | None:
    """Return the grid's rows, or None if its spans would make it far larger than its cells."""
    budget = _BASE_POSITIONS + _POSITIONS_PER_CELL * sum(len(row.cells) + 1 for row in rows)
    widest = budget // max(len(rows), 1)
    closing_span = _WIDEST_CLOSING_SPAN + max((len(row.cells) for row in rows), default=0)
    taken: list[dict[int, GridCell]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        cells = _with_deviations_joined(row.cells)
        for printed in cells:
            while left in taken[top]:
                left += 1
            across = max(printed.columns, 1)
            if printed is cells[-1]:
                across = min(across, closing_span)
            below = taken[top : top + max(printed.rows, 1)]
            budget -= across * len(below)
            if left + across > widest or budget < 0:
                return None
            box = _box(printed, top)
            for places in below:
                for column in range(left, left + across):
                    places.setdefault(column, box)
            left += across
    width = max((max(places) + 1 for places in taken if places), default=0)
    return [
        Line([places.get(at, BLANK) for at in range(width)], top, row.place, row.rule_above)
        for top, (row, places) in enumerate(zip(rows, taken, strict=True))
    ]


def _with_deviations_joined(cells: list[PrintedCell]) -> list[PrintedCell]:
    """To align its signs, a table may give `92.1`, `±` and `0.3` a column each."""
    joined: list[PrintedCell] = []
    for cell in cells:
        last = joined[-1] if joined else None
        meets = last and (cell.text.startswith("±") or last.text.endswith("±"))
        text = f"{last.text} {cell.text}" if last and meets and last.rows == cell.rows == 1 else ""
        if last and _WITH_DEVIATION.fullmatch(text):
            columns, cites = last.columns + cell.columns, last.cites + cell.cites
            joined[-1] = replace(last, text=text, columns=columns, cites=cites)
        else:
            joined.append(cell)
    return joined


def without_blank_lines(lines: list[Line]) -> list[Line]:
    kept = []
    ruled = False
    for line in lines:
        ruled |= line.ruled
        if line.own() or any(box.cites and box.top == line.number for box in line.boxes):
            kept.append(replace(line, ruled=ruled))
            ruled = False
    return kept


def _box(printed: PrintedCell, top: int) -> GridCell:
    cell = read_cell(printed.text)
    return GridCell(cell, _kind(cell), printed.cites, top, emphasis_of(printed))


def emphasis_of(printed: PrintedCell) -> Emphasis:
    """What its reader saw, together with any markup that is left in its text."""
    emphasis = typed_emphasis(printed.text)
    if printed.bold:
        emphasis |= Emphasis.BOLD
    if printed.grey:
        emphasis |= Emphasis.GREY
    return emphasis | Emphasis.UNDERLINE if printed.underline else emphasis


def _kind(cell: Cell) -> Kind:
    status = cell.status
    if not cell.text:
        return "empty"
    if status == "tick":
        return "tick"
    if status == "text":
        return "number" if _QUANTITY.match(cell.text) and len(cell.text) < 40 else "text"
    return "missing" if status in ("missing", "fail") else "number"
