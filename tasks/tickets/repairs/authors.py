"""Gives a paper one first author, wherever the record and its paper files name one."""

import re
from collections import Counter
from typing import NamedTuple

from tasks.tickets.repairs.bylines import ET_AL, has_given_name, with_bylines
from tasks.tickets.repairs.cases import Case, NoteChange, Repair
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.markdown import as_markdown
from tasks.tickets.repairs.notes import read, with_field
from tasks.tickets.repairs.yaml_edits import with_value

_FIELD = "first_author"
# As in the check, authors of another year are taken for those of another paper.
_NAMINGS = """
    select source_id, document, null as line, first_author as name
    from internal.documents where document = $1 and first_author is not null
    union all
    select citations.source_id, citations.document, line, first_authors[1]
    from internal.citations
    left join internal.document_names as names on names.name = lower(target)
    left join internal.documents as cited on cited.source_id = names.file
    where coalesce(names.document, target) = $1
        and (abs(citations.year - year(cited.published)) > 1) is not true
    union all
    select paper_file, null, null, first_author
    from internal.paper_notes join internal.papers using (paper_id)
    where document = $1 and first_author is not null
    order by all
"""
_CITATIONS = """
    select citations.source_id, line, first_authors[1] as name, citations.year,
        coalesce(names.document, target) = ?
            and (abs(citations.year - year(cited.published)) > 1) is not true as is_of_paper
    from internal.citations
    left join internal.document_names as names on names.name = lower(target)
    left join internal.documents as cited on cited.source_id = names.file
"""


class _Naming(NamedTuple):
    source_id: str
    document: str | None
    """None for a paper file."""
    line: int | None
    """Of a citation. None for the field."""
    name: str


def one_name(case: Case) -> list[Repair]:
    """Offer the paper's own name. Without the paper, each name is a choice."""
    paper = case.finding["subject"].rpartition("/")[2]
    namings = Counter(_Naming(**row) for row in case.reader.rows(_NAMINGS, paper))
    if right := case.facts.get("paper"):
        document, names = case.finding["document"], [right]
        for it in list(namings):
            if it.name not in case.facts["wrong"] or document not in (paper, it.document):
                del namings[it]
    else:
        names = [*(it["name"] for it in case.facts["others"]), case.facts["recorded"]]
    repairs = (_repair_with_name(case, paper, name, namings) for name in dict.fromkeys(names))
    return [repair for repair in repairs if repair]


def _repair_with_name(
    case: Case, paper: str, name: str, namings: Counter[_Naming]
) -> Repair | None:
    wrong = {it: count for it, count in namings.items() if _parts(it.name).isdisjoint(_parts(name))}
    in_notes = [it for it in wrong if it.document]
    notes = {it.source_id: case.open_note(it.source_id) for it in in_notes}
    replaced: dict[str, dict[str, None]] = {}
    left: dict[str, None] = {}
    authors: list[str] = case.facts.get("authors", [])

    def keep(file: str, old: str, after: EditedFile) -> None:
        if after != notes[file]:
            notes[file] = after
            replaced.setdefault(file, {})[old] = None

    fields = {it: _author_field(case, it.source_id) for it in in_notes if not it.line}
    for naming in in_notes:
        if not naming.line:
            continue
        file = naming.source_id
        if after := _with_citation_name(notes[file], naming.line, naming.name, name, wrong[naming]):
            keep(file, naming.name, after)
        else:
            left[f"{naming.document}:{naming.line}"] = None
    for file, document, old in dict.fromkeys(
        (it.source_id, it.document, it.name) for it in in_notes
    ):
        after, lines = _with_bylines(case, paper, notes[file], old, name)
        keep(file, old, _without_et_al(after, name) if len(authors) == 1 else after)
        # A list of authors is replaced as a whole, below.
        field = fields.get(_Naming(file, document, None, old)) if authors else None
        in_field = read(after).field_lines.get(field or "", ())
        left |= {f"{document}:{line}": None for line in lines if line not in in_field}
    for naming, field in fields.items():
        if field != _FIELD and not (field and authors):
            left = left or {f"the authors of {naming.document}": None}
    # The field comes last. Correcting it would resolve the ticket while a byline is still wrong.
    for naming, field in () if left else fields.items():
        note = notes[naming.source_id]
        keep(naming.source_id, naming.name, _with_authors(note, str(field), name, authors))
    papers = [
        with_value(case.open(it.source_id), (_FIELD,), name) for it in wrong if not it.document
    ]

    label = f"Make {name} the first author of {paper} throughout"
    if left:
        label += f", apart from {', '.join(left)}, which you have to reword"
        label += f" before {_FIELD} is changed" * (_FIELD in fields.values())
    changes = [
        NoteChange(note, f"{_was(paper, [*replaced[file]])} It now gives {as_markdown(name)}.")
        for file, note in notes.items()
        if file in replaced
    ]
    return Repair(label, changes, papers) if changes or papers or left else None


def _author_field(case: Case, file: str) -> str | None:
    """None where the note names its authors in its body."""
    query = "select fields['author'] from internal.note_identities where source_id = ?"
    return next(iter(case.reader.values(query, file)), None)


def _with_authors(note: EditedFile, field: str, name: str, authors: list[str]) -> EditedFile:
    if field.lower().startswith("first"):
        return with_field(note, field, name)
    is_a_list = isinstance(read(note).fields[field], list)
    return with_field(note, field, authors if is_a_list else ", ".join(authors))


def _without_et_al(note: EditedFile, name: str) -> EditedFile:
    """For a paper with one author, in "Name et al. (2019)"."""
    for found in reversed(
        [*re.finditer(rf"\b{re.escape(name)}( et al\.)(?= \(\d{{4}})", note.text)]
    ):
        note = note.edited(*found.span(1), "")
    return note


def _with_bylines(
    case: Case, paper: str, note: EditedFile, old: str, new: str
) -> tuple[EditedFile, list[int]]:
    surname = _surname(old).split()[-1]
    citations = case.reader.rows(_CITATIONS, paper)
    years = {it["year"] for it in citations if it["is_of_paper"] and it["year"]}
    query = "select year(published) from internal.documents where document = ?"
    years |= set(filter(None, case.reader.values(query, paper)))
    other_lines = [
        it["line"]
        for it in citations
        if it["source_id"] == note.name and it["name"] == surname and not it["is_of_paper"]
    ]
    return with_bylines(note, surname, _surname(new), years, other_lines)


def _surname(name: str) -> str:
    return name.partition(",")[0]


def _with_citation_name(
    note: EditedFile, line: int, old: str, new: str, count: int
) -> EditedFile | None:
    """Replace the name in `Name et al.`, but only if every such citation on the line is wrong."""
    start, end = note.line_span(line)
    pattern = re.compile(rf"(?<![\w-]){re.escape(old)}(?={ET_AL})")
    found = [it for it in pattern.finditer(note.text, start) if it.start() < end]
    if len(found) != count or any(has_given_name(note.text, it.start()) for it in found):
        return None
    for each in reversed(found):
        note = note.edited(*each.span(), _surname(new))
    return note


def _parts(name: str) -> set[str]:
    """`Xiaohua Zhai` agrees with `Zhai`."""
    return {it.casefold() for it in re.findall(r"\w{2,}", name) if not it.islower()} or {name}


def _was(paper: str, names: list[str]) -> str:
    return f"This note gave the first author of `{paper}` as {as_markdown(' and '.join(names))}."
