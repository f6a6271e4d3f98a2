"""Arranges a table's stored lines into HTML rows, with spans that fit the part which is shown."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from warehouse.reader import Row
from warehouse.rows.layouts import StoredBox

_LONGEST_LABEL = 60
_TYPED_EMPHASIS = re.compile(r"\*\*|</?(?:b|strong|u|ins)>")
_RAISED = re.compile(r"\^(?:([-−]?\d+)(?![.\w])|(?=[*∗†‡§¶⋆]))")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


@dataclass(frozen=True)
class Line:
    """A row of `internal.printed_lines`, with its JSON parsed."""

    number: int
    role: str
    boxes: list[StoredBox]
    rule_above: bool = False
    headings: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, row: Row) -> Self:
        boxes = [StoredBox(*it) for it in json.loads(row["boxes"])]
        return cls(
            row["number"], row["role"], boxes, row["rule_above"], json.loads(row["headings"])
        )

    def placed(self) -> Iterator[tuple[range, StoredBox]]:
        """Each box, with the columns that it covers."""
        start = 0
        for box in self.boxes:
            yield range(start, start + box.columns), box
            start += box.columns

    def cells(self) -> list[int]:
        return [box.cell for box in self.boxes if box.cell is not None]


@dataclass(slots=True)
class HtmlCell:
    """A `td` or `th`. `cell` is the cell that was read from it, with `text` as it is printed."""

    text: str
    styles: str
    columns: int
    cell: Row | None
    is_label: bool
    is_pinned: bool
    """Whether it is a label in the first column, which stays in sight while the table scrolls."""
    rows: int = 1


@dataclass(slots=True)
class HtmlRow:
    """A `tr`. `skipped` counts the lines that are left out just above it."""

    cells: list[HtmlCell]
    role: str
    rule_above: bool
    skipped: int


def arrange(
    lines: Iterable[Line], cells: Mapping[int, Row], hidden: Collection[int] = ()
) -> list[HtmlRow]:
    """Lay out these lines without the `hidden` columns. `cells` are by position."""
    rows: list[HtmlRow] = []
    above: dict[int, HtmlCell] = {}
    following, skipped, ruled = 0, 0, False
    for line in lines:
        skipped += line.number - following
        following, ruled = line.number + 1, ruled or line.rule_above
        if not any(box.text and not box.continued for box in line.boxes):
            # A blank line is only spacing, but a cell that was read from it still has its marks.
            for columns, box in line.placed():
                if columns.start in above:
                    _prefer_marked(above[columns.start], cells, box)
            if not (line.cells() and skipped):
                continue
        # In HTML, no cell reaches from the header into the body.
        if skipped or (rows and rows[-1].role == "header" != line.role):
            above = {}
        row, here = HtmlRow([], line.role, ruled, skipped), {}
        for columns, box in line.placed():
            if box.continued and (spanning := above.get(columns.start)):
                spanning.rows += 1
                _prefer_marked(spanning, cells, box)
                here[columns.start] = spanning
            elif width := sum(it not in hidden for it in columns) if hidden else box.columns:
                here[columns.start] = _html_cell(box, cells, width, not columns.start)
                row.cells.append(here[columns.start])
        rows.append(row)
        above, skipped, ruled = here, 0, False
    return rows


def _html_cell(box: StoredBox, cells: Mapping[int, Row], width: int, first: bool) -> HtmlCell:
    text = as_printed(box.text, box.styles)
    cell = None if box.cell is None else cells.get(box.cell)
    is_label = not cell and bool(text) and (first or any(map(str.isalpha, text)))
    if cell and cell["text"] != text:
        cell = cell | {"text": text}
    # Of a sentence, a reader knows only the emphasis of the first word.
    styles = "sentence" if len(text) > _LONGEST_LABEL else box.styles
    # A sentence is too wide to leave room for the values on a phone.
    is_pinned = first and not cell and width == 1 and styles != "sentence"
    return HtmlCell(text, styles, width, cell, is_label, is_pinned)


def _prefer_marked(shown: HtmlCell, cells: Mapping[int, Row], box: StoredBox) -> None:
    """A value that spans rows is a cell of each. Show the one that has a mark or a ticket."""
    cell = cells.get(box.cell) if box.continued and box.cell is not None else None
    if cell and not (shown.cell and _is_marked(shown.cell)) and _is_marked(cell):
        shown.cell = cell | {"text": shown.text}


def _is_marked(cell: Row) -> bool:
    return any(cell.get(it) for it in ("mark", "ticket_id", "verdict"))


def as_printed(text: str, styles: str = "") -> str:
    """Raise what a reader put after `^`, and drop typed markup that `styles` already shows."""
    if styles:
        text = _TYPED_EMPHASIS.sub("", text) if text.count("**") != 1 else text
    if "^" in text:
        text = _RAISED.sub(lambda it: (it[1] or "").translate(_SUPERSCRIPTS), text)
    return text
