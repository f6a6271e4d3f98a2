"""Holds a table's cells while their rows and columns are worked out, then makes printed rows."""

from dataclasses import dataclass

from tasks.read.document import PrintedCell
from tasks.read.pdf.geometry import Box, TextRun, bounds
from tasks.read.pdf.text_patterns import is_number, unwrapped


@dataclass(eq=False)
class Block:
    """The phrases of one cell, and the columns and rows that it spans."""

    phrases: list[TextRun]
    """In reading order."""
    columns: range
    rows: range = range(0)

    @property
    def box(self) -> Box:
        return bounds(self.phrases)

    @property
    def text(self) -> str:
        texts = [phrase.text for phrase in self.phrases]
        # With only a space between them, 100 and 200 would be read as 100200.
        if len(texts) > 1 and all(map(is_number, texts)):
            return "; ".join(texts)
        return unwrapped(texts)

    def cell(self) -> PrintedCell:
        words = self.phrases[0].words
        first = next((word for word in words if any(map(str.isalnum, word.text))), words[0])
        size = len(self.columns), len(self.rows)
        return PrintedCell(
            self.text, *size, bold=first.bold, underline=first.underlined, grey=first.grey
        )


def intersect(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def room_around(span: range, others: list[range], width: int) -> range:
    """The free columns between a span's nearest neighbours, never including the label column."""
    first = max((it.stop for it in others if it.stop <= span.start), default=1)
    last = min((it.start for it in others if it.start >= span.stop), default=width)
    return range(first, last)


def cell_rows(blocks: list[Block], height: int, width: int) -> list[list[PrintedCell]]:
    """Make rows of cells. Blocks that overlap are merged, so that no text is lost or shifted."""
    places: dict[tuple[int, int], Block] = {}
    for block in sorted(blocks, key=lambda it: (it.phrases[0].baseline, it.box.left)):
        while occupant := next((places[at] for at in _places(block) if at in places), None):
            for at in _places(occupant):
                del places[at]
            block = Block(
                occupant.phrases + block.phrases,
                _union(occupant.columns, block.columns),
                _union(occupant.rows, block.rows),
            )
        places |= dict.fromkeys(_places(block), block)
    rows: list[list[PrintedCell]] = [[] for _ in range(height)]
    for row, cells in enumerate(rows):
        for column in range(width):
            if (found := places.get((row, column))) is None:
                cells.append(PrintedCell(""))
            elif (row, column) == (found.rows.start, found.columns.start):
                cells.append(found.cell())
    return rows


def _places(block: Block) -> list[tuple[int, int]]:
    return [(row, column) for row in block.rows for column in block.columns]


def _union(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))
