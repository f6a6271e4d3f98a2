"""How each table is printed. The review pages show tables from these rows. No check reads them."""

from typing import NamedTuple

from warehouse.rows.base import FileRow, Json, table


@table("printed_tables")
class PrintedTableRow(FileRow):
    """A table of a paper or a note."""

    table_id: str
    name: str | None
    """As its document numbers it. A paper file may give it another id."""
    caption: str | None
    position: int | None
    """Its place among its document's tables. Null for one that is typed in a paper file."""
    first_cell: int
    """The `position` of its first cell."""
    cells: int
    lines: int
    width: int


class StoredBox(NamedTuple):
    """A printed cell in one line. It is stored as a JSON array, since there are very many."""

    text: str
    columns: int
    continued: bool
    """Whether it starts in a line above."""
    styles: str
    """Any of `bold`, `underline` and `grey`, with spaces between."""
    cell: int | None
    """The `position` of the cell that was read from it. None for a heading, label or blank."""


@table("printed_lines")
class PrintedLineRow(FileRow):
    """One line of a table."""

    table_id: str
    number: int
    role: str
    """`header`, `body`, or `heading` for a group's name or a second header within the body."""
    rule_above: bool
    headings: Json
    """The numbers of the `heading` lines that it stands under."""
    boxes: Json
    """A `StoredBox` for each printed cell that it crosses, from the left."""
