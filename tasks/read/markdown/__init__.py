"""Reads Markdown, including Nougat's `.mmd`, and text that was pasted from a browser."""

import re
from pathlib import Path

from tasks.project.layout import read_text
from tasks.read.cells import read_cell
from tasks.read.document import Document
from tasks.read.identifiers import only_doi
from tasks.read.leaderboards import model_index_tables
from tasks.read.markdown.passages import read_passages
from tasks.read.markdown.tables import find_tables
from tasks.read.notes import Note, parse_note
from tasks.read.references import parse_printed_references
from tasks.read.running_text import complete

_TABLE_IMAGE = re.compile(r"!\[+(?:[^\]\n]*\]\()?[^\]\n)]*?(?<![a-z])table(?![a-z])", re.IGNORECASE)


def read(path: Path, name: str) -> Document:
    note = parse_note(read_text(path, name), name)
    document = note_document(note, name)
    document.passages = read_passages(note.body, document.tables)
    entries = [(it.text, it.place) for it in document.passages if it.kind == "reference"]
    document.references = parse_printed_references(entries)
    complete(document, note.body)
    document.gaps += _tables_passed_over(note, name)
    return document


def _tables_passed_over(note: Note, name: str) -> list[str]:
    """Gaps for the tables that are images, or stand in fenced code."""
    body = note.body.split("\n")
    gaps = [
        f"Line {at} shows a table as an image, which is not read."
        for at, line in enumerate(body, 1)
        if "![" in line and _TABLE_IMAGE.search(line)
    ]
    head = max((lines.stop for lines in note.field_lines.values()), default=1) - 1
    pairs = list(zip(note.lines, body, strict=False))[head:]
    code = "\n" * head + "\n".join("" if shown else line for line, shown in pairs)
    # An HTML table in code is more likely an example of markup than a result.
    return gaps + [
        f"Line {table.rows[0].place[1:]} starts a table inside a code block. Remove the fence "
        "around it to have it read."
        for table in find_tables(code.replace("<table", ""), name, [])
        if any(read_cell(cell.text).digits for row in table.rows[1:] for cell in row.cells[1:])
    ]


def note_document(note: Note, name: str) -> Document:
    """Read a note's metadata and tables, but not its passages, which take longer.

    A model card's `model-index` comes first, then the body's tables in order.
    """
    document = Document(
        model_index_tables(note.front_matter) if "model-index" in note.fields else [],
        title=note.title,
        first_author=note.field("first_author"),
        arxiv=note.field("arxiv"),
        doi=only_doi(note.field("doi") or ""),
    )
    document.tables += find_tables(note.body, name, document.gaps)
    return document
