"""What a note says of its paper's identity."""

import re
from collections.abc import Iterator

from tasks.read.identifiers import is_well_formed
from tasks.read.note_papers import Field, NotedPaper
from tasks.read.notes import Note
from tasks.resolve.titles import advice_keys, title_key, title_row
from warehouse.rows.base import FileRow
from warehouse.rows.identities import NoteIdentityRow

_MOST_OTHER_TITLES = 6
# As in Zotero's file names: "Lee et al. - 2020 - The title".
_AUTHOR_AND_YEAR = re.compile(r"^[^\d:]{2,40}?[ _(-]+(?:19|20)\d\d\)?(?: - |_|: )")
_ADDRESS_OR_FILE = re.compile(r"https?://|zotero://|.*\.pdf\b", re.IGNORECASE)


def identity_rows(note: Note, paper: NotedPaper) -> Iterator[FileRow]:
    kind = _kind(note, paper)
    line = note.front_matter.line(("published",))
    fields = {
        "title": paper.title,
        "author": paper.author_field,
        "arxiv": paper.arxiv_field,
        "published": Field("published", line, []) if "published" in note.fields else None,
        "year": paper.year,
    }
    yield NoteIdentityRow(
        kind=kind,
        doi=paper.doi,
        arxiv_is_well_formed=not paper.arxiv or is_well_formed(paper.arxiv.id),
        advice_keys=advice_keys(note.title or "") if kind == "practice" else [],
        fields={name: it.name for name, it in fields.items() if it and it.name},
        lines={name: str(it.line) for name, it in fields.items() if it},
    )
    if kind != "note":
        return
    titles = [("field", paper.title.text)] if paper.title else []
    others = paper.other_titles[:-1][:_MOST_OTHER_TITLES] + paper.other_titles[-1:]
    titles += [("other", _AUTHOR_AND_YEAR.sub("", it)) for it in others]
    seen = {""}
    for role, title in titles:
        # A file's name such as LIT-001 is no title.
        if (role == "field" or " " in title or title.isalpha()) and title_key(title) not in seen:
            seen.add(title_key(title))
            yield title_row(role, title)


def _kind(note: Note, paper: NotedPaper) -> str:
    def names_a_note(field: str) -> bool:
        return bool(note.fields.get(field)) and not _ADDRESS_OR_FILE.match(note.field(field) or "")

    if names_a_note("paper"):
        return "reading"
    has_own_paper = paper.arxiv or paper.doi or paper.citekey or paper.first_author
    is_practice = "introduced_by" in note.fields or (names_a_note("source") and not has_own_paper)
    return "practice" if is_practice else "note"
