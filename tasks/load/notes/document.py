"""A document of the record as rows of the warehouse. tasks/extract/notes reads its prose."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from pathlib import Path

from quality.causes import Cause
from tasks.extract.notes.amounts import numbers_in
from tasks.extract.notes.citations import citations_in
from tasks.extract.notes.passages import PROSE_FIELDS, Paragraph, ids_in, paragraphs_of
from tasks.load.cell_rows import add_unannotated, printed_columns
from tasks.load.file_rows import FileRows
from tasks.load.notes.claims import add_claims
from tasks.load.notes.identities import identity_rows
from tasks.load.notes.linked_papers import LinkedNote, PaperLink
from tasks.load.notes.numbers import add_numbers
from tasks.load.notes.record_statements import add_record_statements, standing_of
from tasks.load.notes.techniques import add_techniques
from tasks.load.notes.terms import add_terms
from tasks.project.conventions import Conventions
from tasks.project.layout import Project, read_text
from tasks.read.cells import read_cell
from tasks.read.markdown import note_document
from tasks.read.named_grids import named_grids
from tasks.read.note_papers import NotedPaper, linked_notes, noted_paper
from tasks.read.notes import Note, parse_note
from tasks.resolve.names import (
    author_keys,
    keys_within_title,
    surname_key,
    title_keys,
)
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Row
from warehouse.rows.notes import DocumentLinkRow, DocumentRow, ProseNumberRow

_RELATIONS = (
    *("source", "introduced_by", "paper", "compared_against", "contested_by", "superseded_by"),
    *("extends", "extended_by", "corrects", "corrected_by", "explains", "explained_by"),
)
_UNREAD_TABLE = Cause(
    "A table in a note could not be read whole, so its numbers are not checked.",
    "Mend the table at the line that is named.",
)
_UNREAD_FIELD = Cause(
    "A field in a note's front matter could not be read, and is left out.",
    "Write it in the form that is shown.",
)


def document_rows(
    project: Project,
    path: Path,
    in_record: Path,
    conventions: Conventions,
    links: list[PaperLink],
    vocabulary: Vocabulary,
) -> FileRows:
    """`in_record` is the path from the record's folder. Raises InputError."""
    name = project.relative(path)
    text = read_text(path, name)
    document = Path(name).stem
    note, file_rows = parse_note(text, name), FileRows(document, exclusive=False)
    prose = note.prose(*PROSE_FIELDS)
    standing = standing_of(note, in_record, conventions)
    paragraphs = list(paragraphs_of(prose)) if standing == "current" else []
    paper = noted_paper(note, document)
    file_rows.add(_document_row(note, paper, standing, paragraphs, file_rows))
    if standing != "journal":
        file_rows.extend(identity_rows(note, paper))
    file_rows.extend(_links(document, note, prose))

    printed = note_document(note, name)
    for gap in printed.gaps:
        file_rows.notice("record", document, gap, _UNREAD_TABLE)
    for table in named_grids(printed.tables):
        add_unannotated(file_rows, table, name, vocabulary, document=document, second_hand=True)
    in_tables = {row.place for table in printed.tables for row in table.rows}
    amounts = [it for it in numbers_in(prose) if f":{it.line}" not in in_tables]
    file_rows.extend(
        ProseNumberRow(
            document=document, line=it.line, context=it.context, **_number_columns(it.cell.text)
        )
        for it in amounts
    )

    for citation in citations_in(document, paragraphs):
        citation.first_author_keys = [
            key for it in citation.first_authors for key in author_keys(it)
        ]
        file_rows.add(citation)
    linked = LinkedNote(note, paragraphs, links, project, conventions, vocabulary, file_rows)
    add_techniques(linked)
    add_record_statements(linked)
    if links:
        add_numbers(linked)
        add_claims(linked)
        add_terms(linked)
    return file_rows


def _document_row(
    note: Note, paper: NotedPaper, standing: str, paragraphs: list[Paragraph], file_rows: FileRows
) -> DocumentRow:
    filed, published = _date(note, "date", file_rows), _date(note, "published", file_rows)
    arxiv_id, arxiv_version = _paper_version(note, paper, paragraphs, file_rows)
    title, author = note.title or "", paper.first_author
    return DocumentRow(
        document=file_rows.identity,
        formerly=note.listed("formerly"),
        title=note.title,
        title_keys=title_keys(title),
        keys_within_title=keys_within_title(title),
        status=note.field("status"),
        standing=standing,
        version=note.field("version"),
        filed=filed,
        published=published,
        first_author=author,
        first_author_keys=author_keys(author or ""),
        surname_key=surname_key(author or ""),
        arxiv=note.field("arxiv"),
        arxiv_id=arxiv_id,
        arxiv_version=arxiv_version,
        doi=note.field("doi") or paper.doi,
        url=paper.url,
        citekey=paper.citekey,
        year=int(paper.year.text) if paper.year else None,
        consensus=note.field("consensus"),
        tags=note.listed("tags"),
        keywords=note.listed("keywords"),
        empty_relations=[it for it in _RELATIONS if note.fields.get(it) == []],
        text=note.without_history(),
    )


def _links(document: str, note: Note, prose: str) -> Iterator[DocumentLinkRow]:
    links = [
        (relation, at, target, note.front_matter.line((relation, at)))
        for relation in _RELATIONS
        for at, target in enumerate(linked_notes(note, relation))
    ]
    mentioned = [it for it in ids_in(prose).items() if it[0] != document]
    links += [("mentions", at, target, line) for at, (target, line) in enumerate(mentioned)]
    for relation, at, target, line in links:
        yield DocumentLinkRow(
            document=document, relation=relation, position=at + 1, target=target, line=line
        )


@lru_cache(maxsize=2**16)
def _number_columns(printed: str) -> Row:
    columns = printed_columns(read_cell(printed))
    names = ("text", "status", "value", "rounding_tolerance", "parts", "unit", "uncertainty")
    return {name: columns.get(name) for name in names}


def _date(note: Note, field: str, file_rows: FileRows) -> date | None:
    if not (typed := note.field(field)):
        return None
    try:
        return date.fromisoformat(typed[:10])
    except ValueError:
        detail = f'Its `{field}`, "{typed}", is not a date such as 2020-10-08.'
        file_rows.notice("record", file_rows.identity, detail, _UNREAD_FIELD)
        return None


def _paper_version(
    note: Note, paper: NotedPaper, paragraphs: list[Paragraph], file_rows: FileRows
) -> tuple[str | None, str | None]:
    """The arXiv id, and the version in the front matter or else the only one in the prose."""
    arxiv, pinned = paper.arxiv or (None, None)
    if field := note.field("arxiv_version"):
        if number := re.fullmatch(r"v?(\d+)", field.strip(), re.IGNORECASE):
            return arxiv, f"v{number[1]}"
        detail = f'Its `arxiv_version`, "{field}", is not a version such as v2.'
        file_rows.notice("record", file_rows.identity, detail, _UNREAD_FIELD)
    versions = {pinned} if pinned else set()
    if arxiv and not versions:
        versions = {
            version
            for paragraph in paragraphs
            if f"{arxiv}v" in paragraph.text
            for sentence in paragraph.assertions()
            for version in re.findall(rf"{re.escape(arxiv)}(v\d+)", sentence.own)
        }
    return arxiv, versions.pop() if len(versions) == 1 else None
