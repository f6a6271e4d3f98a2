"""`remeasure tables`: prints the cells that are read from a document."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten

from rich.cells import cell_len, set_cell_size

from quality.wording import counted
from remeasure.cli.output import Format, console, errors, plain, print_rows, say
from tasks.extract.sentences import find_sentences
from tasks.project.problems import InputError
from tasks.read.document import Document
from tasks.read.formats import read_document
from tasks.read.named_grids import NamedGrid, named_grids
from tasks.resolve.meanings import PaperText, TableMeanings
from tasks.resolve.vocabulary import Vocabulary

_COLUMNS = (
    *("table", "caption", "row_label", "column_label", "text", "value", "uncertainty", "status"),
    *("unit", "parts", "location", "system", "dataset", "metric", "shots", "bold", "underline"),
    *("split", "role"),
)
_LONGEST_CAPTION = 40


def print_tables(path: Path, name: str, style: Format, as_grids: bool) -> None:
    if as_grids and style is not Format.table:
        raise InputError("--grid prints only plain tables. Leave it out to get CSV or JSON.")
    document = read_document(path, name)
    tables = named_grids(document.tables)
    if as_grids:
        for table in tables:
            _print_grid(table)
    else:
        _print_cells(document, tables, name, style)
    cells = [cell for it in tables for row in it.grid.rows for cell in row.cells.values()]
    found = f"{counted(len(tables), 'table')}, {counted(len(cells), 'cell')}"
    as_text = sum(cell.status == "text" for cell in cells)
    hint = " --grid lays them out as tables." * (style is Format.table and not as_grids)
    say(f"{found}, {as_text:,} kept as text.{hint}", style="dim", to=errors)
    for gap in document.gaps:
        say(f"{name}: {gap}", style="yellow", to=errors)


def _print_grid(table: NamedGrid) -> None:
    """As a paper file's `grid` takes it, so that a misread table can be pasted and corrected."""
    # In Markdown, a caption keeps its "Table 1: ".
    caption = (table.printed.caption or "").removeprefix(f"{table.name}: ")
    say(": ".join(filter(None, (table.name, caption))), style="bold")
    columns = table.grid.columns
    texts = [["", *columns]] + [
        [row.label, *(row.cells[it].text if it in row.cells else "" for it in columns)]
        for row in table.grid.rows
    ]
    lines = [[" ".join(it.split()).replace("|", r"\|") for it in line] for line in texts]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        console.print(plain(f"| {' | '.join(map(set_cell_size, line, widths))} |"), soft_wrap=True)
    say()


def _print_cells(document: Document, tables: list[NamedGrid], name: str, style: Format) -> None:
    captions = {table.name: table.printed.caption for table in tables}
    if style is Format.table:
        # A caption runs to a paragraph, and stands beside every cell.
        captions = {
            key: text and shorten(text, _LONGEST_CAPTION, placeholder="…")
            for key, text in captions.items()
        }
    vocabulary = Vocabulary()
    text = PaperText(find_sentences(document, list(captions)), document.title, vocabulary)
    rows = [
        row
        for it in tables
        for row in _cell_rows(it, captions[it.name], name, TableMeanings(it, text, vocabulary))
    ]
    # A terminal has room only for what is printed.
    shown = _COLUMNS.index("system") if style is Format.table else len(_COLUMNS)
    print_rows(_COLUMNS[:shown], [row[:shown] for row in rows], style)


def _cell_rows(
    table: NamedGrid, caption: str | None, file: str, meanings: TableMeanings
) -> Iterator[tuple[object, ...]]:
    for row in table.grid.rows:
        for column, cell in row.cells.items():
            known = meanings.of_cell(row.label, column)
            yield (
                *(table.name, caption, row.label, column, cell.text),
                *(None if it is None else float(it) for it in (cell.value, cell.uncertainty)),
                *(cell.status, cell.unit, [*map(float, cell.parts)] or None, file + row.place),
                *(known.system, known.dataset, known.metric, known.shots),
                *(column in row.bold, column in row.underlined, known.split, known.role),
            )
