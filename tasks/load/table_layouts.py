"""Turns a table's printed layout into rows, and ties each box to the cell that was read from it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from tasks.read.layout import LayoutLine
from tasks.read.named_grids import NamedGrid
from tasks.read.typeset import Emphasis
from warehouse.rows.base import FileRow
from warehouse.rows.layouts import PrintedLineRow, PrintedTableRow, StoredBox
from warehouse.rows.papers import CellRow


def layout_rows(table: NamedGrid, cells: Mapping[str, Mapping[str, CellRow]]) -> Iterator[FileRow]:
    """`cells` are the table's loaded cells, by row label and then by column label."""
    positions: dict[int, dict[int, int]] = defaultdict(dict)
    for row in table.grid.rows:
        for column, cell in cells[row.label].items():
            positions[row.line][row.starts[column]] = cell.position
    every = [it for line in positions.values() for it in line.values()]
    if not every:
        return
    layout = table.grid.layout
    yield PrintedTableRow(
        table_id=table.name,
        name=table.printed.name,
        caption=table.printed.caption,
        position=table.position,
        first_cell=min(every),
        cells=len(every),
        lines=len(layout),
        width=max(sum(it.columns for it in line.boxes) for line in layout),
    )
    for number, line in enumerate(layout):
        yield PrintedLineRow(
            table_id=table.name,
            number=number,
            role=line.role,
            rule_above=line.rule_above,
            headings=line.headings,
            boxes=list(_boxes(line, positions[number])),
        )


def _boxes(line: LayoutLine, positions: Mapping[int, int]) -> Iterator[StoredBox]:
    start = 0
    for text, emphasis, columns, continued in line.boxes:
        yield StoredBox(text, columns, continued, _styles(emphasis), positions.get(start))
        start += columns


@cache
def _styles(emphasis: Emphasis) -> str:
    return " ".join(str(it.name).lower() for it in emphasis)
