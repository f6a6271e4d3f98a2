"""Splits a document's running text into sentences, and finds the tables that each refers to."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import sentencex

from tasks.read.document import Document, PassageKind

LONGEST_SENTENCE = 1500
"""Longer ones are listings or prompts, and are left out."""

# The splitter knows general English, and ends a sentence at these.
_ABBREVIATION = re.compile(
    r"\b(?:tabs?|tbl|figs?|eqs?|eqn|secs?|app|appx|alg|avg|acc|resp|approx|cf|vs|v\.s|al)\.\s*$",
    re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"\s*(?:(?:[•▪◦●‣⁃]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\))\s*)+")
_BULLET = re.compile(r"(?<=[;:,] )(?=[•▪◦●‣⁃] )")
_LIST_DEPTH = 2
_NUMBER = r"(?:[A-Z]\.?)?\d+(?:\.\d+)?|[IVX]+\b"
_TABLE_REFERENCE = re.compile(
    rf"\b(?i:tables?|tabs?\.?|tbl\.)\s*((?:{_NUMBER})"
    rf"(?:[a-z]?\s*(?:,\s*and|,|and|&)\s*(?:\d{{1,2}}(?![\d%]|\.\d)|[IVX]+\b))*)"
)


@dataclass(frozen=True)
class Sentence:
    """A sentence of the abstract, the text, a caption or a footnote."""

    text: str
    passage: int
    """The position of its passage in the document."""
    kind: PassageKind
    place: str
    section: str | None = None
    tables: tuple[str, ...] = ()
    """The names of the tables that it refers to, with all their parts. In a caption, its own."""
    passage_tables: tuple[str, ...] = ()
    """Those that its whole passage refers to."""


def find_sentences(document: Document, table_names: Collection[str]) -> list[Sentence]:
    parts: dict[str, list[str]] = {}
    for name in table_names:
        if number := re.match(rf"(?i:table) ({_NUMBER})", name):
            parts.setdefault(number[1], []).append(name)
    sentences = []
    for at, passage in enumerate(document.passages):
        if passage.kind in ("title", "heading", "reference"):
            continue
        around = _tables_named(passage.text, parts)
        label = _TABLE_REFERENCE.match(passage.text) if passage.kind == "caption" else None
        own = _tables_named(label[0], parts) if label else ()
        for text in split_sentences(passage.text):
            if len(text) <= LONGEST_SENTENCE:
                named = tuple(dict.fromkeys(own + _tables_named(text, parts)))
                sentences.append(
                    Sentence(text, at, passage.kind, passage.place, passage.section, named, around)
                )
    return sentences


def split_sentences(text: str) -> Iterator[str]:
    pieces: list[str] = []
    for piece in _segments(text, _LIST_DEPTH):
        pieces.append(piece)
        if not _ABBREVIATION.search(piece[-12:]):
            yield "".join(pieces).strip()
            pieces.clear()
    if pieces:
        yield "".join(pieces).strip()


def _segments(text: str, depth: int) -> Iterator[str]:
    """The splitter keeps a list's item whole, so each is split again without its marker."""
    for piece in (it for whole in sentencex.segment("en", text) for it in _BULLET.split(whole)):
        marker = _LIST_MARKER.match(piece) if depth else None
        if marker and (inner := list(_segments(piece[marker.end() :], depth - 1))):
            yield from (marker[0] + inner[0], *inner[1:])
        else:
            yield piece


def _tables_named(text: str, parts: dict[str, list[str]]) -> tuple[str, ...]:
    numbers = (it for found in _TABLE_REFERENCE.findall(text) for it in re.findall(_NUMBER, found))
    return tuple(dict.fromkeys(name for number in numbers for name in parts.get(number, ())))
