"""`tables` and `add`: the commands that start from a document."""

from collections import Counter
from pathlib import Path

from remeasure.cli.output import Format, counted, errors, print_rows, say
from remeasure.cli.place import command_for, shortest
from tasks.ingest.documents import named_grids
from tasks.ingest.readers import read_document
from tasks.project.layout import Project

_COLUMNS = (
    *("table", "caption", "row_label", "column_label", "text", "value", "uncertainty", "status"),
    *("unit", "parts", "location"),
)


def print_tables(path: Path, name: str, style: Format) -> None:
    document = read_document(path, name)
    tables = named_grids(document.tables)
    rows = [
        (
            *(table.name, table.printed.caption, row.label, column, cell.text),
            *(None if it is None else float(it) for it in (cell.value, cell.uncertainty)),
            *(cell.status, cell.unit, [*map(float, cell.parts)] or None, name + row.place),
        )
        for table in tables
        for row in table.grid.rows
        for column, cell in row.cells.items()
    ]
    print_rows(_COLUMNS, rows, style)
    statuses = Counter(row[7] for row in rows)
    found = f"{counted(len(tables), 'table')}, {counted(len(rows), 'cell')}"
    say(f"{found}, {statuses['text']:,} kept as text.", style="dim", to=errors)
    for gap in document.gaps:
        say(f"{name}: {gap}", style="yellow", to=errors)


def draft_paper(project: Project, typed: str, file: Path, paper_id: str | None) -> None:
    from tasks.drafts.add import add_paper

    added = add_paper(project, typed, file, paper_id)
    found = f"{counted(added.tables, 'table')} and {counted(added.cells, 'cell')}"
    say(
        f"Drafted {shortest(added.path)}, with {found}. Its TODO lines say what is left to fill in."
    )
    say(f"Next: {command_for(project)} check")
