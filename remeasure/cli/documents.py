"""`tables` and `add`: the commands that start from a document."""

from collections import Counter
from pathlib import Path

from remeasure.cli.output import Format, counted, errors, print_rows, say
from tasks.ingest.documents import named_grids
from tasks.ingest.readers import read_document

_COLUMNS = (
    *("table", "caption", "row_label", "column_label", "text", "value", "uncertainty", "status"),
    *("unit", "location"),
)


def print_tables(path: Path, name: str, style: Format) -> None:
    tables = named_grids(read_document(path, name))
    rows = [
        (
            *(table.name, table.caption, row.label, column, cell.text),
            *(None if it is None else float(it) for it in (cell.value, cell.uncertainty)),
            *(cell.status, cell.unit, name + row.place),
        )
        for table in tables
        for row in table.grid.rows
        for column, cell in row.cells.items()
    ]
    print_rows(_COLUMNS, rows, style)
    statuses = Counter(row[7] for row in rows)
    found = f"{counted(len(tables), 'table')}, {counted(len(rows), 'cell')}"
    say(f"{found}, {statuses['text']:,} kept as text.", style="dim", to=errors)
