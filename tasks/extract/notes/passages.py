"""A note's paragraphs and sentences, without what it quotes or recalls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Anything longer is a pasted list or a dump, and too costly to search once for each number in it.
_LONGEST_SENTENCE = 1500

PROSE_FIELDS = ("summary", "consensus_note", "status_note", "promote_when")

_FIELD = f"(?:{'|'.join(PROSE_FIELDS)}):"
_MARKER = r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+"
_BREAK = re.compile(rf"\n(?=[ \t]*[\n#|]|{_MARKER}|{_FIELD})\n*")
_OPENING = re.compile(rf"{_FIELD}\s*(?:[>|][-+]?|[\"'])?|{_MARKER}")
_HEADING = re.compile(r"[ \t]*(#+) +(.*)")
_HISTORY_HEADING = re.compile(
    r"[\W\d]*(?:(?:revision|version|edit|change) )?"
    r"(?:history|change ?log|revisions|errat(?:a|um)|corrections?)\W*(?:$|[(\d])",
    re.IGNORECASE,
)
# A quotation that is never closed runs to the end of its paragraph.
# Patterns that run over every paragraph start with a set of characters, which is far quicker.
_QUOTATION = re.compile(
    r"""["“„«~'‘>] (?: (?<=")(?<![\w.,;!?]")(?=\S)[^"]*"? | (?<=“)[^”]*”? | (?<=„)[^“”]*[“”]?
    | (?<=«)[^»]*»? | (?<=~)~.*?~~
    | (?<=['‘])(?<![\w)\].`*].)(?=\w)(?:[^'’]|(?<=\w)['’](?=\w)){1,400}['’]
    | (?:(?<=^>)|(?<=^\ \ >)|(?<=^\ \ \ >)|(?<=^\ \ \ \ >)).* )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_SENTENCE_END = re.compile(
    r"[.!?](?=[*_)\]]*\s)(?:(?<!\bal\.)|(?=\s(?:The|This|That|It|Its|They|Their|We|So|But)\s))"
    r"(?<!\bvs\.)(?<!\bcf\.)(?<!\b\w\.\w\.)(?<!\b[A-Z]\.)(?<!\bFig\.)(?<!\bEq\.)[*_)\]]*\s"
)
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()\s]*)\)")
_MARKUP = re.compile(r"[*`\[\]]+")
_UNDERSCORES = re.compile(r"(?<!\w)_+|_+(?!\w)")

DOCUMENT_ID = r"[A-Z](?<!\w.)[A-Z]{1,9}(?<!ARXIV)-(?:\d{3,}|tmp[a-z0-9]+)\b"
ARXIV_NUMBER = r"(?<![\d.])\d\d[01]\d\.\d{4,5}(?!\d)"
ID = re.compile(f"{DOCUMENT_ID}|{ARXIV_NUMBER}")
_DOCUMENT_ID = re.compile(DOCUMENT_ID)
# As in [[@lee2020]] or Pandoc's [@lee2020]. The year tells it from a decorator or a handle.
_LINKED_NOTE_SAYS = re.compile(
    r"(?:\[\[([^\[\]|]++)[^\[\]]*+\]\]|(?<!\w)\[?@([\w:-]+)\]?)"
    r"(?:['’]s\b|\s+(?:also\s+)?(?:report|f[io]u?nd|show|claim|measure|observe|argue|say|get)s?\b)"
)
_CITATION_KEY = re.compile(r"@(?<![\w.]@)[^\W\d][\w:-]{0,80}?\d\d[\w-]{0,80}+(?![/@])")
_NAMED_DOCUMENT = re.compile(f"{DOCUMENT_ID}|{_CITATION_KEY.pattern}")
_ARXIV_SIGN = re.compile(r"\.\d{4}")

_LETTERS_ONLY = bytes(it if chr(it).isalpha() else ord(" ") for it in range(256))
_RECALLING = word_set(
    """said claimed stated wrote gave listed cited credited attributed misattributed miscited
    recorded previously formerly originally wrongly mistakenly incorrectly erroneously mistaken
    wrong incorrect typo misprint misread misquoted corrected corrects retracted withdrawn
    repointed"""
)
_RECALLING_PHRASE = re.compile(
    r"\b(?:used to|no longer|at the time|(?:it|this|note|line|sentence) (?:once )?read"
    r"|(?:earlier|old|older|previous|first|prior) (?:version|draft|note|text|wording|revision))\b"
)
_PRESENT_PASSIVE = re.compile(
    r"\b(?:is|are|most|widely|often)[\s-]+(?:\w+ly\s+)?"
    r"(?:cited|listed|credited|attributed|recorded|stated)\b|\b[Cc]ited(?=,? but\b)"
)
_PHRASE_WORDS = word_set("used longer time read earlier old older previous first prior")
_PAST = frozenset(("was", "were", "had", "wasn", "weren", "hadn"))
# A paragraph with one of these is about a past error, and asserts nothing.
_RETRACTION = re.compile(
    r"\b(?:Correct(?:ed|ion)|Erratum|Updated?|Superseded|Withdrawn)\b[^.:\n]{0,30}[.:]"
    r"|[Ww]hen\s+written|(?:was|were|is)\s+(?:wrong|a\s+(?:mistake|typo))|no\s+longer\s+true"
)
_RETRACTION_SIGNS = (
    *("Correct", "Erratum", "Update", "Superseded", "Withdrawn"),
    *("written", "wrong", "mistake", "typo", "longer"),
)


@dataclass
class Sentence:
    """A sentence of a note, as typed and with its quotations blanked."""

    start: int
    """Its offset in its paragraph."""
    line: int
    typed: str
    own: str
    """The same with its quotations blanked, character for character."""

    @cached_property
    def words(self) -> list[str]:
        return _words(self.own)

    @cached_property
    def recalls(self) -> bool:
        """Whether it tells what was once written, or that something is an error."""
        return _recalls(self.words)

    @cached_property
    def recalls_actively(self) -> bool:
        """The same, except that "is cited four times" tells how things stand today."""
        return self.recalls and _recalls(_words(_PRESENT_PASSIVE.sub("", self.own)))

    def line_of(self, words: str) -> int:
        return self.line + self.typed.count("\n", 0, max(0, self.typed.find(words)))


@dataclass
class Paragraph:
    """A paragraph of a note, or an item of a list, a heading, or a row of a table."""

    start: int
    line: int
    text: str
    lead_in: "Paragraph | None"
    """The paragraph that ends in a colon and introduces this one."""

    @cached_property
    def own(self) -> str:
        text = self.text
        if opening := _OPENING.match(text):
            text = _blank(opening) + text[opening.end() :]
        return _QUOTATION.sub(_blank, text)

    @cached_property
    def own_lines(self) -> dict[int, str]:
        return dict(enumerate(self.own.split("\n"), self.line))

    @cached_property
    def ids(self) -> list[str]:
        return sorted(set(ids_named(self.text)))

    @cached_property
    def is_history(self) -> bool:
        if self.lead_in and self.lead_in.ends_by_recalling:
            return True
        return any(it in self.text for it in _RETRACTION_SIGNS) and bool(
            _RETRACTION.search(self.own)
        )

    @cached_property
    def ends_by_recalling(self) -> bool:
        return self.is_history or any(it.recalls_actively for it in self.sentences[-1:])

    @cached_property
    def sentences(self) -> list[Sentence]:
        sentences, line, start = [], self.line, 0
        for end in [*(it.end() for it in _SENTENCE_END.finditer(self.own)), len(self.text)]:
            typed = self.text[start:end]
            if typed.strip() and len(typed) <= _LONGEST_SENTENCE:
                sentences.append(Sentence(start, line, typed, self.own[start:end]))
            line, start = line + typed.count("\n"), end
        return sentences

    def assertions(self, wanted: Callable[[str], object] = bool) -> list[Sentence]:
        """The sentences that the note still asserts. `wanted` is a fast filter on their text."""
        if not wanted(self.text) or self.is_history:
            return []
        return [it for it in self.sentences if wanted(it.own) and not it.recalls]


def paragraphs_of(prose: str) -> Iterator[Paragraph]:
    """The paragraphs, without those under a heading such as "History"."""
    return (paragraph for paragraph, in_history in all_paragraphs(prose) if not in_history)


def all_paragraphs(prose: str) -> Iterator[tuple[Paragraph, bool]]:
    """Each paragraph, and whether it is under a heading such as "History"."""
    line, start, history_depth = 1, 0, 0
    lead_in = None
    for end, following in [*(it.span() for it in _BREAK.finditer(prose)), (len(prose), 0)]:
        text = prose[start:end]
        if heading := _HEADING.match(text):
            lead_in = None
            if not history_depth or len(heading[1]) <= history_depth:
                history_depth = len(heading[1]) if _HISTORY_HEADING.match(heading[2]) else 0
        if text.strip():
            paragraph = Paragraph(start, line, text, lead_in)
            yield paragraph, bool(history_depth)
            if not (lead_in and (_OPENING.match(text) or text.lstrip().startswith("|"))):
                introduces = text.rstrip("*_ \n").endswith(":")
                lead_in = Paragraph(start, line, text, None) if introduces else None
        line, start = line + prose.count("\n", start, following), following


def ids_named(text: str) -> list[str]:
    """Documents' ids, arXiv ids and citation keys."""
    ids = (ID if _ARXIV_SIGN.search(text) else _DOCUMENT_ID).findall(text)
    return ids + _CITATION_KEY.findall(text) if "@" in text else ids


def linked_speakers(typed: str) -> list[str]:
    """The notes that a text says something in the name of, as in "[[Scaling NMT]] reports"."""
    return [it[1] or it[2] for it in _LINKED_NOTE_SAYS.finditer(typed)]


def ids_in(prose: str) -> dict[str, int]:
    """The line on which each id or citation key first stands."""
    first_lines: dict[str, int] = {}
    line, counted_to = 1, 0
    for found in (_NAMED_DOCUMENT if "@" in prose else _DOCUMENT_ID).finditer(prose):
        line, counted_to = line + prose.count("\n", counted_to, found.start()), found.start()
        first_lines.setdefault(found[0], line)
    return first_lines


def in_past_tense(words: str | list[str]) -> bool:
    return not _PAST.isdisjoint(_words(words) if isinstance(words, str) else words)


def plain(text: str) -> str:
    """The text on one line, with no markup. A link keeps the id that its address has."""
    if "](" in text:
        text = _LINK.sub(_shown, text)
    if "_" in text:
        text = _UNDERSCORES.sub("", text)
    return " ".join(_MARKUP.sub("", text).split())


def _recalls(words: list[str]) -> bool:
    if not _RECALLING.isdisjoint(words):
        return True
    return not _PHRASE_WORDS.isdisjoint(words) and bool(_RECALLING_PHRASE.search(" ".join(words)))


def _words(text: str) -> list[str]:
    return text.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().lower().split()


def _shown(link: re.Match[str]) -> str:
    target = ID.search(link[2])
    return f"{link[1]} ({target[0]})" if target and not ID.search(link[1]) else link[1]


def _blank(found: re.Match[str]) -> str:
    """Spaces in place of the match, with a full stop if it ended a sentence."""
    blanked = re.sub(r"[^\n]", " ", found[0])
    return f"{blanked[:-2]}. " if found[0][-2:-1] in (".", "?", "!") else blanked
