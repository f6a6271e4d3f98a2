"""What a document says of the record itself, and what it has taken back."""

import re
from pathlib import Path

from tasks.extract.notes.absences import absences_in
from tasks.extract.notes.assertions import Assertion, assertions_in, documents_named, links_in
from tasks.extract.notes.contradictions import restatements_in
from tasks.extract.notes.corrections import corrections_in
from tasks.extract.notes.field_statements import field_statements_in
from tasks.extract.notes.passages import DOCUMENT_ID, plain, word_set
from tasks.load.notes.linked_papers import LinkedNote
from tasks.project.conventions import Conventions
from tasks.read.notes import Note
from tasks.resolve.names import phrase, prose_key, surname_key
from tasks.resolve.techniques import techniques_of
from warehouse.rows.notes import DocumentRow
from warehouse.rows.record_statements import AssertionRow, DocumentRoleRow

_TIMESTAMP = re.compile(r"\d{4}-?\d\d-?\d\d(?:[-_T]\d{4,6})?")
# They do not show that two sentences are about the same thing.
_COMMON_WORDS = word_set(
    """the and are was were for with that this from its has have had not but than then into over
    which when both all any can does did said read gave give gives says note paper table practice
    document version summary reports reported corrected correction corrects should wrong typo fixed
    now number value figure previously earlier source lit sota remeasure"""
)


def standing_of(note: Note, file: Path, conventions: Conventions) -> str:
    """`file` is relative to the record, whose own folder and those above it may have any name."""
    retired = map(str.casefold, conventions.retired_statuses)
    if note.listed("superseded_by") or (note.field("status") or "").casefold() in retired:
        return "retired"
    journals = set(map(_folder_key, conventions.journal_folders))
    is_journal = "status" not in note.fields and (
        not journals.isdisjoint(map(_folder_key, (*file.parent.parts, file.stem)))
        or _TIMESTAMP.fullmatch(file.stem)
    )
    return "journal" if is_journal else "current"


def _folder_key(name: str) -> str:
    return name.casefold().rstrip("/").removesuffix(".d")


def add_record_statements(linked: LinkedNote) -> None:
    conventions = linked.conventions
    note, file_rows, paragraphs = linked.note, linked.file_rows, linked.paragraphs
    document, standing = file_rows.identity, file_rows.of(DocumentRow)[0].standing
    file_rows.add(_role_row(document, note, conventions))
    if standing != "retired":
        for correction in corrections_in(document, note, is_journal=standing == "journal"):
            correction.old_key = phrase(correction.old)
            correction.new_key = phrase(correction.new or "")
            context = re.sub(DOCUMENT_ID, "", f"{correction.context} {correction.old}")
            correction.context_words = _telling_words(context)
            file_rows.add(correction)

    assertions = list(assertions_in(paragraphs))
    technique_name = techniques_of(linked.vocabulary).first_spelling
    for absence in absences_in(document, assertions, conventions, technique_name):
        absence.name_key = (surname_key if absence.kind == "author" else prose_key)(absence.name)
        file_rows.add(absence)
    file_rows.extend(field_statements_in(document, assertions, conventions))
    file_rows.extend(restatements_in(document, paragraphs, assertions))
    file_rows.extend(_assertion_rows(document, note, assertions))


def _role_row(document: str, note: Note, conventions: Conventions) -> DocumentRoleRow:
    status = (note.field("status") or "").casefold()
    statuses = (*conventions.statuses, *conventions.retired_statuses)
    names = note.listed("aliases") + [document] * (not re.fullmatch(DOCUMENT_ID, document))
    is_empty = not (note.fields or note.body.strip())
    return DocumentRoleRow(
        document=document,
        role=conventions.role_of(document, note.fields),
        is_read=status in map(str.casefold, conventions.read_statuses),
        has_known_status=status in map(str.casefold, statuses),
        name_keys=[] if is_empty else sorted(set(map(prose_key, names)) - {""}),
        links=list(links_in(note.body)),
    )


def _assertion_rows(document: str, note: Note, assertions: list[Assertion]) -> list[AssertionRow]:
    rows, named = [], {}
    for assertion in assertions:
        paragraph, sentence = assertion.paragraph, assertion.sentence
        if paragraph.start not in named:
            named[paragraph.start] = documents_named(paragraph)
        text = plain(sentence.typed)
        rows.append(
            AssertionRow(
                document=document,
                line=sentence.line,
                paragraph=paragraph.line,
                in_summary=paragraph.line in note.field_lines.get("summary", ()),
                sentence=text,
                key=phrase(text if sentence.own == sentence.typed else plain(sentence.own)),
                beside=named[paragraph.start],
            )
        )
    return rows


def _telling_words(text: str) -> list[str]:
    words = (it for it in phrase(text).split() if len(it) > 2 and it.isalpha())
    return list(dict.fromkeys(it for it in words if it not in _COMMON_WORDS))
