"""Reads a reference manager's export: BibTeX, RIS, CSL JSON or Zotero's CSV."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tasks.project.layout import read_text
from tasks.project.problems import InputError, Problem
from tasks.read.bylines import first_family_name
from tasks.read.identifiers import ArxivId, arxiv_in, is_well_formed, only_doi

SUFFIXES = (".bib", ".bibtex", ".ris")
"""JSON and CSV files are told by their content."""

_BYTES_SNIFFED = 2**14
_ZOTERO_CSV = re.compile(r'"?Key"?,"?Item Type"?,')
_CSL_JSON = re.compile(r'\s*\[\s*\{(?=.*"type"\s*:)(?=.*"(?:issued|family|DOI)"\s*:)', re.DOTALL)
_RIS_LINE = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?: (.*))?$")
_RIS_FIELDS = {
    **dict.fromkeys(("TI", "T1"), "title"),
    **dict.fromkeys(("AU", "A1"), "author"),
    **dict.fromkeys(("JO", "JF", "T2"), "journal"),
    **dict.fromkeys(("L1", "L2"), "file"),
    "DO": "doi",
    "UR": "url",
    "ID": "key",
    "VL": "volume",
    "AN": "number",
}
# In the order in which they are trusted. A `note` or an abstract may cite another paper.
_ID_FIELDS = (
    *("eprint", "arxiv", "arxivid", "url", "doi", "journal", "journaltitle", "container-title"),
    *("booktitle", "volume", "number", "howpublished", "eid", "ee"),
)
_HTML_MARKUP = re.compile(r"</?(?:i|b|su[bp]|span)\b[^<>]*>")
_ID_AS_A_NOTE = re.compile(r"^\W*(?:_?eprint: *)?arxiv.*", re.IGNORECASE | re.MULTILINE)
_UNREADABLE = "This entry cannot be read. Check its braces, quotes and commas."
_FIELD_READ = f"(?i:title|author|file|pdf|{'|'.join(_ID_FIELDS)})"
_RUNS_INTO_NEXT_FIELD = re.compile(rf'(?:[}}"] *\n[ \t]*\w+|[^,\s]\s+{_FIELD_READ}) *= *[{{"]')
# Some exports have spaces in their own keys, and a line that starts with % is a comment.
_STRAY_TEXT_IN_KEY = re.compile(rf"(?!%).*[^\w-]({_FIELD_READ})")
_MEDIA_TYPE = re.compile(r":(?:[\w.+-]+/[\w.+-]+|[A-Za-z]*)$")


@dataclass(frozen=True)
class Entry:
    """One paper of an export."""

    place: str
    """The export's name, with the entry's line if its format has lines."""
    citekey: str | None
    title: str | None
    first_author: str | None
    """The family name."""
    arxiv: ArxivId | None
    doi: str | None
    files: list[str]
    """Its attachments, as paths on the machine that made the export."""


@dataclass
class ReferenceList:
    """The entries of an export, and an error for each that cannot be read."""

    entries: list[Entry] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)


def is_reference_list(path: Path) -> bool:
    suffix = path.suffix.lower()
    if not path.is_file() or suffix not in (*SUFFIXES, ".json", ".csv"):
        return False
    if suffix in SUFFIXES:
        return True
    try:
        with path.open("rb") as stream:
            start = stream.read(_BYTES_SNIFFED).decode("utf-8-sig", errors="replace")
    except OSError:
        return False  # The reader of documents reports it.
    return bool((_CSL_JSON if suffix == ".json" else _ZOTERO_CSV).match(start))


def read_reference_list(path: Path, name: str) -> ReferenceList:
    """Raises InputError if the file as a whole cannot be read, or has no entry."""
    text, found = read_text(path, name), ReferenceList()
    match path.suffix.lower():
        case ".ris":
            found.entries += _ris(text, name)
        case ".json":
            found.entries += _csl_json(text, name)
        case ".csv":
            found.entries += _zotero_csv(text, name)
        case _:
            found = _bibtex(text, name)
    if not (found.entries or found.errors):
        raise InputError(Problem("It has no entry. Export the library again.", name))
    return found


def _entry(place: str, fields: Mapping[str, str], files: list[str]) -> Entry:
    """`fields` have BibTeX's names, and plain text."""
    texts = [fields[it] for it in _ID_FIELDS if it in fields]
    texts += _ID_AS_A_NOTE.findall(fields.get("note", ""))
    ids = [it for it in map(arxiv_in, texts) if it and is_well_formed(it.id)]
    pinned = (it for it in ids if it.version and it.id == ids[0].id)
    return Entry(
        place,
        citekey=fields.get("key") or None,
        title=" ".join(_HTML_MARKUP.sub("", fields.get("title", "")).split()) or None,
        first_author=first_family_name(fields.get("author", "")),
        arxiv=next(pinned, ids[0]) if ids else None,
        doi=only_doi(fields.get("doi", "")) or only_doi(fields.get("url", "")),
        files=[unquote(it[7:]) if it.startswith("file://") else it for it in files if it],
    )


def _bibtex(text: str, name: str) -> ReferenceList:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.middlewares.names import split_multiple_persons_names

    # It logs each block that fails, and those are reported here.
    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    found = ReferenceList()
    for block in parse_string(text).blocks:
        line = (block.start_line or 0) + 1
        if isinstance(block, model.ParsingFailedBlock):
            # An entry that repeats a key or a field can still be read.
            if not block.ignore_error_block:
                found.errors.append(InputError(Problem(_UNREADABLE, name, line)))
                continue
            block = block.ignore_error_block
        if not isinstance(block, model.Entry):
            continue
        # A comment after a comma is parsed as a part of the next key.
        typed = {
            it.key.rpartition("\n")[2].strip().lower(): _unenclosed(str(it.value))
            for it in block.fields
        }
        if any(map(_RUNS_INTO_NEXT_FIELD.search, typed.values())):
            found.errors.append(InputError(Problem(_UNREADABLE, name, line)))
            continue
        strays = filter(None, map(_STRAY_TEXT_IN_KEY.fullmatch, typed))
        if lost := next((it[1] for it in strays if it[1] not in typed), None):
            message = f"This entry has stray text before its `{lost}`. Remove that text."
            found.errors.append(InputError(Problem(message, name, line)))
            continue
        fields = {key: re.sub(r"\\url|[\\{}]", "", value).strip() for key, value in typed.items()}
        author = next(iter(split_multiple_persons_names(typed.get("author", ""))), "")
        fields |= {"title": _printed(typed.get("title", "")), "author": _printed(author)}
        files = _attachments(typed.get("file") or typed.get("pdf", ""))
        found.entries.append(_entry(f"{name}:{line}", fields | {"key": block.key}, files))
    return found


def _unenclosed(value: str) -> str:
    """The parser leaves the braces on the values of an entry that repeats a key or a field."""
    return re.sub(r'^\{([^{}]*)\}$|^"(.*)"$', r"\1\2", value.strip(), flags=re.DOTALL)


def _printed(latex: str) -> str:
    from tasks.read.latex.text import TextRenderer
    from tasks.read.latex.tokens import tokenize

    # BibTeX has no comments inside a value.
    return TextRenderer(is_prose=True).text(tokenize(re.sub(r"(?<!\\)([%&#])", r"\\\1", latex)))


def _attachments(typed: str) -> list[str]:
    """Zotero, JabRef and Mendeley write `title:path:type`, and Better BibTeX only the path."""
    paths = []
    for part in re.split(r"(?<!\\);", typed.replace("$\\backslash$", "\\").replace("\n", " ")):
        part = part.strip()
        if _MEDIA_TYPE.search(part) and (three := re.split(r"(?<!\\):", part))[2:]:
            part = ":".join(three[1:-1])
        part = re.sub(r"\{(\\.[^{}]?)\}", lambda it: _printed(it[1]), part)
        paths.append(re.sub(r"\\([\\:;_&%#${}])", r"\1", part))
    return paths


def _ris(text: str, name: str) -> Iterator[Entry]:
    start, values = 0, dict[str, list[str]]()
    for number, line in enumerate([*text.splitlines(), "ER  -"], 1):
        if not (found := _RIS_LINE.match(line.strip())):
            continue
        if found[1] in ("TY", "ER"):
            if values:
                fields = {key: each[0] for key, each in values.items()}
                fields["url"] = " ".join(values.get("url", []))
                yield _entry(f"{name}:{start}", fields, values.get("file", []))
            start, values = number, {}
        elif found[1] in _RIS_FIELDS and found[2]:
            values.setdefault(_RIS_FIELDS[found[1]], []).append(found[2].strip())


def _csl_json(text: str, name: str) -> Iterator[Entry]:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(Problem(f"This is not valid JSON: {error}.", name)) from None
    for item in (it for it in items if isinstance(it, dict)):
        fields = {key.lower(): it for key, it in item.items() if isinstance(it, str)}
        # Zotero's own ids are addresses, and Better BibTeX's are citation keys.
        key = fields.get("citation-key") or fields.get("id", "")
        fields |= {"key": "" if "/" in key else key, "author": _csl_author(item.get("author"))}
        yield _entry(name, fields, [])


def _csl_author(authors: Any) -> str:
    if not (isinstance(authors, list) and authors and isinstance(first := authors[0], dict)):
        return ""
    return str(first.get("literal") or f"{first.get('family') or ''},")


def _zotero_csv(text: str, name: str) -> Iterator[Entry]:
    rows = csv.DictReader(io.StringIO(text, newline=""), restval="")
    try:
        for row in rows:
            fields = {key.lower(): value for key, value in row.items() if key}
            key = re.search(r"Citation Key: *(\S+)", fields.get("extra", ""))
            fields |= {"key": key[1] if key else "", "note": fields.get("extra", "")}
            fields["journal"] = fields.get("publication title", "")
            files = [it.strip() for it in fields.get("file attachments", "").split(";")]
            yield _entry(f"{name}:{rows.line_num}", fields, files)
    except csv.Error as error:
        raise InputError(Problem(f"It cannot be read: {error}.", name, rows.line_num)) from None
