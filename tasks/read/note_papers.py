"""What a note says of the paper that it is about, in the fields that people and plugins write.

Beside the record's own `first_author`, `arxiv` and `doi`, these are those of Obsidian's Zotero
Integration and Citations plugins, in the front matter or as Dataview's `key:: value` lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tasks.read.bylines import first_family_name
from tasks.read.identifiers import ArxivId, arxiv_in, only_doi
from tasks.read.notes import PLACEHOLDER, Note

_CITEKEYS = ("citekey", "citationkey", "bibtexkey", "bibkey")
_AUTHORS = ("authors", "author", "authorstring", "creators")
_ARXIV_IDS = ("arxiv", "arxivid", "eprint")
_LINKS = ("url", "link", "doi", "paperurl", "pdfurl", "archiveid", "extra")
_VENUES = ("journal", "publication", "publicationtitle", "containertitle", "venue")
_FIELD_IN_BODY = re.compile(r"[>\s*+-]*([A-Za-z][A-Za-z _-]{1,20})[*_]*(::?)[*_]*\s+(\S.*)")
_WIKILINK = re.compile(r"\[\[([^\[\]|#]*)[^\[\]|]*(?:\|([^\[\]]*))?\]\]")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_LINES_SEARCHED = 60
_LONGEST_VALUE = 1000


class Field(NamedTuple):
    """A value as a note gives it."""

    name: str | None
    """As typed in the front matter. None for a line of the body."""
    line: int
    values: list[str]

    @property
    def text(self) -> str:
        return self.values[0]


@dataclass(frozen=True)
class NotedPaper:
    """The paper that a note describes. Anything that the note does not say is None."""

    title: Field | None
    other_titles: list[str]
    """Its heading, its aliases and its file's name, any of which may be the paper's title."""
    first_author: str | None
    author_field: Field | None
    arxiv: ArxivId | None
    arxiv_field: Field | None
    doi: str | None
    citekey: str | None
    year: Field | None
    url: str | None


def linked_notes(note: Note, field: str) -> list[str]:
    """The ids in a field, each of which may be written as `[[folder/Note#Section|shown]]`."""
    return [_link_target(it) for it in _texts(note.fields.get(field))]


def _link_target(typed: str) -> str:
    found = _WIKILINK.fullmatch(typed.strip())
    return found[1].rpartition("/")[2].removesuffix(".md").strip() if found else typed


def noted_paper(note: Note, file_stem: str) -> NotedPaper:
    fields = {
        _key(name): Field(name, note.front_matter.line((name,)), values)
        for name, value in note.fields.items()
        if (values := list(_texts(value)))
    }
    is_imported = file_stem.startswith("@") or any(it in fields for it in _CITEKEYS)
    fields = _fields_in_body(note, is_imported) | fields

    def given(*keys: str) -> list[Field]:
        return [fields[it] for it in keys if it in fields]

    citekey = next((it.text for it in given(*_CITEKEYS)), file_stem * file_stem.startswith("@"))
    # In the front matter of a blog, a lone author is the note's own.
    authors = [it for it in given(*_AUTHORS) if citekey or "year" in fields or _names_several(it)]
    author_field = next(iter(given("firstauthor") + authors), None)
    first_author = note.field("first_author") or (
        author_field and first_family_name(_shown(author_field.text))
    )
    # Obsidian's Web Clipper keeps the page's address as `source`.
    clipped = given("source") if "clippings" in note.listed("tags") else []
    addresses = [it for it in given("paper") + clipped if it.text.startswith("http")]
    with_ids = given(*_ARXIV_IDS, *_LINKS, *_VENUES) + addresses
    ids = [(found, it) for it in with_ids if (found := arxiv_in(it.text))]
    arxiv, arxiv_field = ids[0] if ids else (None, None)
    if arxiv:
        versions = {it.version for it, _ in ids if it.id == arxiv.id and it.version}
        arxiv = ArxivId(arxiv.id, versions.pop() if len(versions) == 1 else None)
    title = fields.get("title")
    others = [note.heading or "", *(it for each in given("aliases", "alias") for it in each.values)]
    others = [re.sub(rf"^{re.escape(file_stem)}\s*[:—–]\s*", "", it) for it in others]
    return NotedPaper(
        title=title and title._replace(values=[_shown(title.text)]),
        other_titles=[_shown(it) for it in (*others, file_stem) if _is_filled_in(it)],
        first_author=first_author or None,
        author_field=author_field if first_author else None,
        arxiv=arxiv,
        arxiv_field=arxiv_field,
        doi=next(filter(None, (only_doi(it.text) for it in given("doi", "url"))), None),
        citekey=_shown(citekey).strip("@[]` ") or None,
        year=next((it for it in given("year") if re.fullmatch(r"(19|20)\d\d", it.text)), None),
        url=next((it.text for it in given("url")), None),
    )


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _is_filled_in(text: str) -> bool:
    return bool(text.strip()) and not PLACEHOLDER.search(text[:_LONGEST_VALUE])


def _texts(value: Any) -> Iterator[str]:
    """An unquoted `[[Ada Lovelace]]` is a list in a list, and CSL gives a name in parts."""
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        parts = (value.get(it) for it in ("family", "lastName", "literal", "name"))
        yield from _texts(next((it for it in parts if isinstance(it, str)), None))
    elif isinstance(value, str) and _is_filled_in(value):
        yield value.strip()[:_LONGEST_VALUE]


def _shown(text: str) -> str:
    text = _WIKILINK.sub(lambda it: it[2] or it[1].rpartition("/")[2], text)
    return _MARKDOWN_LINK.sub(r"\1", text).strip()


def _names_several(authors: Field) -> bool:
    return len(authors.values) > 1 or bool(re.search(r";|,.*,|\band\b|\bet al", authors.text))


def _fields_in_body(note: Note, is_imported: bool) -> dict[str, Field]:
    """A line with one colon counts only in a note that was imported from a reference manager."""
    if not (is_imported or "::" in note.body):
        return {}
    start = max((it.stop for it in note.field_lines.values()), default=1)
    lines = note.body.split("\n")[start - 1 : start - 1 + _LINES_SEARCHED]
    fields: dict[str, list[Field]] = {}
    for number, line in enumerate(lines, start):
        found = _FIELD_IN_BODY.match(line[:_LONGEST_VALUE])
        if found and (is_imported or found[2] == "::") and _is_filled_in(found[3]):
            fields.setdefault(_key(found[1]), []).append(Field(None, number, [found[3].strip()]))
    # A field that is repeated belongs to a list of papers.
    return {key: each[0] for key, each in fields.items() if len(each) == 1}
