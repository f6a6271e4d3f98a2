"""The sentences that a note still asserts, each with its surroundings and the notes it links to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import unquote

from tasks.extract.notes.passages import DOCUMENT_ID, Paragraph, Sentence, plain

_MOST_LINKS = 100
_NEARBY = 2000
_WIKILINK = r"\[\[([^\[\]|#\\\n]{1,200})(?:[|#\\][^\[\]\n]{0,200})?\]\]"
_FILE_LINK = r"\[[^\[\]]{0,200}\]\(<?([^():#\n]{1,300}\.md)(?:#[^()\s]{0,200})?>?\)"
_LINK = re.compile(f"{_WIKILINK}|{_FILE_LINK}")
_STAND_IN = re.compile(r"LINKED-(\d{3,})")
_DOCUMENT_ID = re.compile(DOCUMENT_ID)
_OPENING = re.compile(r"^(?:(?:[-+]|\d+[.)]|\w+: ?[>|][-+]?|[a-z_]+:) )+")
_UPDATE = re.compile(r"\b(?:[Nn]ow|since|Updated?|Edit)\b")
_HYPOTHETICAL = re.compile(
    r"\b(?:if|unless|until|whether|when|whenever|suppose|supposing|false|untrue|not true|says?"
    r"|claims?|claiming|saying|would|assum(?:e|ing))\b",
    re.IGNORECASE,
)


@dataclass
class Assertion:
    """A sentence that is neither a question nor a recalled error."""

    paragraph: Paragraph
    position: int
    """Among the paragraph's sentences."""
    heading: str
    """Of its section."""
    neighbours: tuple[Paragraph | None, Paragraph | None]
    """The paragraphs before and after."""

    @property
    def sentence(self) -> Sentence:
        return self.paragraph.sentences[self.position]

    @cached_property
    def own(self) -> str:
        """Its plain text without quotations. A link to a note with a plain name reads as an id."""
        return self.with_ids(self.sentence.own)

    @cached_property
    def text(self) -> str:
        """The same with its quotations."""
        return _OPENING.sub("", self.with_ids(self.sentence.typed))

    @cached_property
    def known(self) -> list[str]:
        """The documents that its paragraph names, or that an update right below it does."""
        names = documents_named(self.paragraph)
        if (below := self.neighbours[1]) and _UPDATE.search(below.text, 0, _NEARBY):
            names += documents_named(below)
        return names

    @property
    def _links(self) -> tuple[str, ...]:
        return links_in(self.paragraph.text)

    def around(self) -> str:
        """Its paragraph without quotations, or as much of a very long one as bears on it."""
        start = self.sentence.start
        return self.paragraph.own[max(0, start - _NEARBY) : start + _NEARBY]

    def near(self, step: int) -> str:
        """The text of the paragraph's sentence that many places on, if there is one."""
        at, sentences = self.position + step, self.paragraph.sentences
        return self.with_ids(sentences[at].own) if 0 <= at < len(sentences) else ""

    def with_ids(self, typed: str) -> str:
        def stand_in(link: re.Match[str]) -> str:
            name = _target(link)
            if _DOCUMENT_ID.fullmatch(name) or name not in self._links:
                return link[0]
            return f"LINKED-{self._links.index(name):03}"

        return plain(_LINK.sub(stand_in, typed) if "[" in typed else typed)

    def link_behind(self, name: str) -> str | None:
        """The note's name, if this id stands for a link."""
        found = _STAND_IN.fullmatch(name)
        return self._links[int(found[1])] if found and int(found[1]) < len(self._links) else None

    def document(self, name: str) -> str:
        return self.link_behind(name) or name


def assertions_in(paragraphs: list[Paragraph]) -> Iterator[Assertion]:
    heading = ""
    padded = [None, *paragraphs, None]
    for before, paragraph, after in zip(padded, paragraphs, padded[2:], strict=False):
        if paragraph.text.lstrip().startswith("#"):
            heading = paragraph.text.strip().partition("\n")[0]
        if paragraph.is_history:
            continue
        for position, sentence in enumerate(paragraph.sentences):
            if not (sentence.recalls_actively or sentence.own.rstrip("*_) \n").endswith("?")):
                yield Assertion(paragraph, position, heading, (before, after))


def is_hypothetical(words_before: str) -> bool:
    """Whether these words make what follows them a condition, or another's statement."""
    return bool(_HYPOTHETICAL.search(words_before))


def documents_named(paragraph: Paragraph) -> list[str]:
    """Its ids, and the names of the notes that it links to."""
    return sorted({*paragraph.ids[:_MOST_LINKS], *links_in(paragraph.text)})


# Every sentence of a paragraph asks for these.
@lru_cache(maxsize=4)
def links_in(text: str) -> tuple[str, ...]:
    """The names of the notes that it links to, as `[[Name]]` or `[words](Name.md)`."""
    if "[" not in text:
        return ()
    return tuple(dict.fromkeys(map(_target, _LINK.finditer(text))))[:_MOST_LINKS]


def _target(link: re.Match[str]) -> str:
    return (link[1] or unquote(link[2])).rpartition("/")[2].strip().removesuffix(".md")
