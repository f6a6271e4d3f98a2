"""Markdown tables, and the tab-separated ones in text that was pasted from a browser."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tasks.ingest.notes import Note, parse_note
from tasks.ingest.readers.leaderboards import model_index_tables
from tasks.ingest.readers.printed import Document, PrintedCell, PrintedRow, PrintedTable
from tasks.project.layout import read_text

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark")

_MARGIN = re.compile(r"^[\s>]*(?:[-*+] +(?=\|))?")
_MARKUP = re.compile(r"[*_`\[<\\&]")
_CAPTION = re.compile(r"[*_]*Table \w{1,4}[*_]*[:.]")
_BULLET = re.compile(r"[-*+•◦·]|\d+[.)]")
_TAGS = {"<br>": " ", "<br/>": " ", "<br />": " ", "<sup>": "^"}


def read(path: Path, name: str) -> Document:
    note = parse_note(read_text(path, name), name)
    return Document(
        note_tables(note),
        title=note.title,
        first_author=note.field("first_author"),
        arxiv=note.field("arxiv"),
    )


def note_tables(note: Note) -> list[PrintedTable]:
    """A model card's `model-index` first, then the body's tables in order."""
    tables = model_index_tables(note.front_matter) if "model-index" in note.fields else []
    lines = note.body.split("\n")
    piped = _pipe_tables(lines) if "|" in note.body else ()
    tabbed = _tab_tables(lines) if "\t" in note.body else ()
    found = sorted([*piped, *tabbed], key=lambda rows: _line(rows[0]))
    captions = _Captions(lines)
    return tables + [
        PrintedTable(rows, caption=captions.of(_line(rows[0]), _line(rows[-1])), header_rows=1)
        for rows in found
    ]


def _line(row: PrintedRow) -> int:
    return int(row.place.removeprefix(":"))


def _pipe_tables(lines: list[str]) -> Iterator[list[PrintedRow]]:
    """Only runs of lines with bars are parsed, since parsing the prose takes far longer."""
    for barred, group in groupby(enumerate(lines, 1), key=lambda numbered: "|" in numbered[1]):
        if not barred:
            continue
        numbers, block = zip(*group, strict=True)
        rows: list[PrintedRow] = []
        for token in _BLOCKS.parse("\n".join(_MARGIN.sub("", line) for line in block)):
            if token.type == "tr_open" and token.map:
                rows.append(PrintedRow([], f":{numbers[token.map[0]]}"))
            elif token.type == "inline" and rows:
                rows[-1].cells.append(_cell(token.content))
            elif token.type == "table_close":
                yield rows
                rows = []


def _cell(source: str) -> PrintedCell:
    if not _MARKUP.search(source):
        return PrintedCell(source)
    tokens = _INLINE.parseInline(source)[0].children or []
    links = [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]
    text = "".join(
        _shown(token, before) for before, token in zip([None, *tokens], tokens, strict=False)
    )
    return PrintedCell(" ".join(text.split()), cites=[it for it in links if it.startswith("http")])


def _shown(token: Token, before: Token | None) -> str:
    if token.type == "html_inline":
        return _TAGS.get(token.content.lower(), "_" * (token.content.lower() == "<sub>"))
    # The stars in 2*3*4 are no emphasis, and dropping them would make it 234.
    if (
        token.markup in ("*", "_")
        and token.nesting > 0
        and before
        and before.content[-1:].isdigit()
    ):
        return token.markup
    return token.content


def _tab_tables(lines: list[str]) -> Iterator[list[PrintedRow]]:
    for tabbed, group in groupby(enumerate(lines, 1), key=lambda numbered: "\t" in numbered[1]):
        block = [(number, [text.strip() for text in line.split("\t")]) for number, line in group]
        body = [fields for _, fields in block[1:]]
        # An indented paragraph and a pasted list have tabs too.
        has_values = any(sum(map(bool, fields)) > 1 for fields in body)
        if not tabbed or not has_values or all(_BULLET.fullmatch(fields[0]) for fields in body):
            continue
        if all(len(fields) == len(block[0][1]) + 1 for fields in body):
            block[0][1].insert(0, "")
        yield [PrintedRow([*map(PrintedCell, fields)], f":{number}") for number, fields in block]


class _Captions:
    """A `Table 2:` line right above or below a table, or else the heading that it stands under."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._heading: str | None = None
        self._read_to = 0

    def of(self, first: int, last: int) -> str | None:
        for line in self._lines[self._read_to : first]:
            if line.startswith("#"):
                self._heading = line.strip("# ")
        self._read_to = first
        around = [*self._lines[max(0, first - 3) : first - 1], *self._lines[last : last + 2]]
        caption = next((line for line in around if _CAPTION.match(line.strip())), self._heading)
        return _cell(caption.strip()).text if caption else None
