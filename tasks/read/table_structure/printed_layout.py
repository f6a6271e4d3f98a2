"""Records a table's lines as they are printed, with the part that each one was found to play."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from tasks.read.layout import Box, LayoutLine
from tasks.read.table_structure.cell_grid import BLANK, Line
from tasks.read.table_structure.sections import Section


def layout_of(
    lines: list[Line], header_length: int, sections: Iterable[Section]
) -> list[LayoutLine]:
    stands_under: dict[int, tuple[int, ...]] = {}
    headings: set[int] = set()
    for section in sections:
        later_header = [line.number for header in section.headers[1:] for line in header]
        above = (*later_header, *section.group_lines)
        headings.update(above)
        stands_under |= {line.number: above for line in section.lines}
    # With side-by-side panels, a line may head a group in one and hold values in another.
    headings -= stands_under.keys()
    return [
        LayoutLine(
            list(_boxes(line)),
            "header" if at < header_length else "heading" if at in headings else "body",
            line.ruled,
            stands_under.get(at, ()),
        )
        for at, line in enumerate(lines)
    ]


def _boxes(line: Line) -> Iterator[Box]:
    for box, covered in groupby(line.boxes):
        columns = len(list(covered))
        if box is BLANK:
            yield from [Box("", box.emphasis)] * columns
        else:
            yield Box(box.text, box.emphasis, columns, box.top < line.number)
