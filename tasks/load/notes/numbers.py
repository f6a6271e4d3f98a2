"""The numbers that a note gives as its paper's, each with what the paper says to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from tasks.extract.notes.passages import Paragraph
from tasks.extract.notes.quantities import Quantity
from tasks.extract.notes.results import NoteNumber, NoteResults
from tasks.load.notes.linked_papers import LinkedNote
from tasks.load.papers import PaperCells
from tasks.load.papers.source import numbers_and_words
from tasks.project.conventions import Conventions
from tasks.read.document import Document
from tasks.read.notes import Note
from tasks.resolve.note_numbers import NoteTies, PaperNumber, PaperNumbers, Tie
from tasks.resolve.note_numbers.paper import is_near_miss
from tasks.resolve.note_numbers.typed_claims import TypedClaim, typed_claims
from tasks.resolve.techniques import techniques_of
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Row
from warehouse.rows.note_numbers import NoteResultRow
from warehouse.rows.notes import DocumentRow
from warehouse.rows.papers import CellRow, ClaimCellRow, ClaimRow, SourceTextRow, StatementRow

_QUOTED_CHARACTERS = 45
_LONGEST_REFERENCE = 600
_WHOLE = re.compile(r"\d+")
_FAR = 1.5
"""Two versions of one result are seldom this many times apart."""


class IndexedPaper(NamedTuple):
    """A paper, ready for its notes' numbers to be looked up."""

    numbers: PaperNumbers
    claims: list[TypedClaim]
    source: str
    """The name of its source, if it has one."""


def add_numbers(linked: LinkedNote) -> None:
    links = [it for it in linked.links if it.position == 1 and it.relation != "introduced_by"]
    if not (links and linked.paragraphs):
        return
    file_rows = linked.file_rows
    (document,) = file_rows.of(DocumentRow)
    names = {file_rows.identity, links[0].note, document.arxiv_id or "", f"@{document.citekey}"}
    cells = file_rows.of(CellRow)
    # A paper may have a file for each of its versions. The check picks the note's.
    for link in (it for it in links if it.relation == links[0].relation):
        paper = indexed(linked.paper(link), linked.vocabulary)
        is_practice = link.relation == "source"
        ties = note_ties(
            paper, linked.note, linked.paragraphs, cells, names, linked.conventions, is_practice
        )
        entries, ids = linked.paper(link).sentence_entries, [document.document, *document.formerly]
        kept = [
            it
            for it in ties.ties()
            if not entries.of(it.number.sentence.text, it.number.quantity.text, ids)
        ]
        file_rows.extend(result_rows(paper, link.file, kept))


@lru_cache(maxsize=4)
def indexed(paper: PaperCells, vocabulary: Vocabulary) -> IndexedPaper:
    read, rows = paper.read, paper.file_rows
    numbers = PaperNumbers(
        paper.mentions,
        read.statements.sentences if read else [],
        _text_of(read.document) if read else None,
        techniques_of(vocabulary),
        read.document.first_author if read else None,
    )
    claims = typed_claims(numbers, rows.of(ClaimRow), rows.of(ClaimCellRow), rows.of(StatementRow))
    return IndexedPaper(numbers, claims, read.name if read else "")


def _text_of(document: Document) -> SourceTextRow:
    """Without the whole numbers of its bibliography, which are pages and volumes."""
    text = numbers_and_words(document)
    entries = (it.text for it in document.passages if it.kind == "reference")
    pages = {
        number for it in entries if len(it) < _LONGEST_REFERENCE for number in _WHOLE.findall(it)
    }
    pages.difference_update(_WHOLE.findall(document.other_text))
    return replace(text, numbers=[it for it in text.numbers if it not in pages])


def note_ties(
    paper: IndexedPaper,
    note: Note,
    paragraphs: Sequence[Paragraph],
    cells: Sequence[CellRow],
    names: set[str],
    conventions: Conventions,
    is_practice: bool = False,
) -> NoteTies:
    """`names` are the ids of the note and of its paper, and `cells` those of the note's tables."""
    papers = note.listed("paper") or note.listed("source")
    if len(papers) > 1:
        # A number that names none of several sources may be from any of them.
        paragraphs = [it for it in paragraphs if papers[0] in it.ids]
    author = note.field("first_author") or paper.numbers.first_author or ""
    names = {*names, *note.listed("formerly"), *papers[:1], author, *author.split()}
    sentences = list(NoteResults(paragraphs, names, conventions).sentences(cells))
    return NoteTies(paper.numbers, paper.claims, sentences, names, is_practice)


def result_rows(paper: IndexedPaper, file: str, ties: Sequence[Tie]) -> Iterator[NoteResultRow]:
    at_fault = {it.number.quantity.text for it in ties if it.fault}
    for position, tie in enumerate(ties):
        number, text = tie.number, tie.number.quantity.text
        if not (tie.agrees or text in at_fault or _is_a_result(number)):
            continue
        outcome = tie.fault or ("agrees" if tie.agrees else "unknown")
        row = NoteResultRow(
            paper_file=file, position=position, line=number.line, text=text, outcome=outcome
        )
        if text in at_fault:
            row.is_gap = number.is_gain
            if cell := number.cell:
                row.table_id, row.row_label = cell.table_id, cell.row_label
                row.column_label = cell.column_label
            else:
                row.sentence = number.sentence.text
        if tie.fault:
            _describe_fault(paper, tie, row)
        yield row


def _is_a_result(number: NoteNumber) -> bool:
    """Whether `coverage` should say that it could not be checked."""
    quantity = number.quantity
    is_measured = quantity.decimals or quantity.unit or quantity.significant > 2
    is_guess = number.is_approximate or number.is_setting or number.sentence.doubt
    return bool(is_measured and not is_guess)


def _describe_fault(paper: IndexedPaper, tie: Tie, row: NoteResultRow) -> None:
    stated = tie.number.quantity
    candidates = [_candidate(paper, stated, it) for it in tie.meant]
    if tie.gap:
        candidates = [_gap(paper, stated, *tie.gap)]
    row.candidates = candidates
    if tie.holder:
        split = f"the {'development' if tie.split == 'dev' else tie.split} set, in " * bool(
            tie.split
        )
        row.printed_for = f"{split}{_place(paper, tie.holder)} ({_location(paper, tie.holder)})"
    meant = [it for it in tie.meant if isinstance(it, PaperNumber)]
    if meant and meant[0].cell:
        row.paper_column = f"{meant[0].table}: {meant[0].label('column')}"
    sizes = [float(it["text"].replace(",", "")) / (float(stated.digits) or 1) for it in candidates]
    if (sizes and not any(1 / _FAR < it < _FAR for it in sizes)) or tie.is_outlier:
        row.slip = "size"
    elif tie.holder:
        row.slip = "place"
    elif any(is_near_miss(stated, it.quantity) for it in meant):
        row.slip = "digit"
    # Few real titles with a whole number have been tried, so these are listed with no ticket.
    if tie.number.sentence.is_title and not stated.decimals:
        row.severity = "info"


def _candidate(paper: IndexedPaper, stated: Quantity, meant: PaperNumber | ClaimRow) -> Row:
    if isinstance(meant, ClaimRow):
        cells = next(it.cells for it in paper.claims if it.row is meant)
        return {
            "text": (meant.stated or "").lstrip("+-"),
            "cell_id": None,
            "why": f"the claim {meant.subject}",
            "location": meant.location,
            "second_hand": any(it.cell.second_hand for it in cells if it.cell),
        }
    size = Decimal(meant.quantity.digits)
    if meant.quantity.scale != stated.scale:
        size = (size * Decimal(f"{meant.quantity.scale / stated.scale:.0e}")).normalize()
    has_separator = "," in stated.text and "," not in stated.text[-3:]
    return {
        "text": f"{size:,f}" if has_separator else f"{size:f}",
        "cell_id": meant.cell.cell_id if meant.cell else None,
        "why": _place(paper, meant),
        "location": _location(paper, meant),
        "second_hand": bool(meant.cell and meant.cell.second_hand),
    }


def _gap(paper: IndexedPaper, stated: Quantity, one: PaperNumber, other: PaperNumber) -> Row:
    ours, theirs = Decimal(one.quantity.digits), Decimal(other.quantity.digits)
    text, kind = f"{abs(ours - theirs):f}", "difference between"
    if stated.unit == "×" and min(ours, theirs):
        text, kind = f"{max(ours, theirs) / min(ours, theirs):.{stated.decimals}f}", "ratio of"
    why = f"the {kind} {ours} for {_place(paper, one)} and {theirs} for {_place(paper, other)}"
    return _candidate(paper, one.quantity, one) | {"text": text, "why": why}


def _place(paper: IndexedPaper, printed: PaperNumber) -> str:
    if cell := printed.cell:
        return f'"{cell.row_label}", "{cell.column_label}" in {cell.table_id}'
    text = paper.numbers.sentences[printed.sentence].text
    start = text.rfind(" ", 0, max(0, printed.start - _QUOTED_CHARACTERS)) + 1
    end = f"{text} ".find(" ", min(len(text), printed.end + _QUOTED_CHARACTERS))
    return f'the words "{"…" * bool(start)}{text[start:end]}{"…" * (end < len(text))}"'


def _location(paper: IndexedPaper, printed: PaperNumber) -> str:
    if printed.cell:
        return printed.cell.location
    return paper.source + paper.numbers.sentences[printed.sentence].place
