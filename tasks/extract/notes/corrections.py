"""Finds the words and numbers that a document's history, or a changelog, has taken back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tasks.extract.notes.assertions import links_in
from tasks.extract.notes.passages import DOCUMENT_ID, all_paragraphs, plain, word_set
from tasks.read.notes import Note
from warehouse.rows.record_statements import CorrectionRow

_LONGEST_ENTRY = 4000
_NUMBER = r"(?<![\w.§#/-])[-+−]?(?:\d{1,3}(?:,\d{3})+|\d{1,9})(?:\.\d{1,6})?(?![.,/-]?\d|\w)"
_OLD, _NEW = rf"(?P<old>{_NUMBER})", rf"(?P<new>{_NUMBER})"
_UNIT = r"(?: ?%| [\w-]{1,20}){0,3}?"
_SAID = r"(?:said|read|claimed|stated|called|gave|wrote|credited|carried|had|used to (?:say|read))"
_THE_NOTE = (
    r"(?:v\d+|(?:[Tt]his|[Tt]he|[Ii]ts|[Aa]n|Our|My|v\d+['’]s) (?:[\w\"“”'’-]+ ){0,4}?"
    r"(?:note|document|practice|reading|page|entry|version|draft|revision|summary|title|body"
    r"|section|bullet|sentence|line|takeaway|stub)s?)"
)
_ONCE = r"(?:(?:previously|formerly|originally|wrongly|mistakenly|incorrectly|first|once) )"
# The paper's own words are quoted too, so only what the document itself said counts.
_IT_SAID = (
    rf"(?:(?:^|(?<=[.:;] )){_ONCE}?(?:Said|Gave|Claimed|Stated|Was)"
    rf"|\b(?:{_THE_NOTE}|[Ii]t|[Tt]his|I|[Ww]e|{DOCUMENT_ID}) {_ONCE}?{_SAID}"
    rf"|\b(?i:{_ONCE})(?:{_SAID}|reported|quoted|listed))\b"
)
_QUOTED = r"[\"“](?P<old>[^\"“”]{3,400}?)[.,]?[\"”]"
_NOW_QUOTED = r"[\"“](?P<new>[^\"“”]{1,400}?)[.,]?[\"”]"
_RIGHT = (
    r"(?:(?:[Tt]he|[Ii]ts) (?:paper|source|table)(?:['’]s \w+)?|Table \d+|[Ii]t now)"
    r" (?:has|gives?|says|reports|reads|prints|is)"
    r"|(?:[Ii]t|[Tt]he (?:\w+ )?(?:value|figure|number)) is|should (?:be|read)|[Cc]orrected to"
)
_OLD_WORDS = (
    re.compile(
        rf"{_IT_SAID}:?(?P<lead>(?: [\w-]+){{0,8}}) {_QUOTED}"
        rf"(?:[^\"“]{{0,80}}?(?:[Ii]t now (?:says|reads)|should (?:be|read)|[Cc]orrected to"
        rf"|tables give):? {_NOW_QUOTED})?"
    ),
    re.compile(rf"(?i:corrected|replaced|fixed):? {_QUOTED} (?:to|with|by|→) {_NOW_QUOTED}"),
    re.compile(rf"{_QUOTED} (?:(?:is|was) (?:wrong|false|incorrect|corrected|withdrawn))\b"),
    re.compile(rf"{_QUOTED} should (?:be|read) {_NOW_QUOTED}"),
)
# Two takeaways that this note carried were another paper's. "X" and "Y" describe …
_OPENING_QUOTES = re.compile(
    rf"(?:(?<=\. )|(?<=[\"”] and )){_QUOTED}(?= and [\"“]| (?:are|is) |"
    r" describes? | belongs? )"
)
_OLD_NUMBERS = (
    re.compile(
        rf"{_IT_SAID}[^\d.;]{{0,80}}{_OLD}(?P<between>[^\d]{{0,120}}?)(?:{_RIGHT}):? [\"“]?{_NEW}"
    ),
    re.compile(
        rf"(?i:correct(?:ed|s|ion)|fixe[ds])\b[^\d.;]{{0,80}}{_OLD}{_UNIT} (?:to|→|->) {_NEW}"
    ),
    re.compile(rf"{_OLD}{_UNIT} (?:should (?:be|read|have been)|(?:is|was) a typo for) {_NEW}"),
)
_NOT_THE_OLD = re.compile(rf"{_NEW}{_UNIT}(?:,| \(| —)? ?not {_OLD}(?!%? (?:as in|of)\b)")
_STRUCK = re.compile(r"~~([^~]{1,400})~~")
_STRUCK_NUMBER = re.compile(rf"~~{_OLD}{_UNIT}~~ (?:→ )?{_NEW}")
_SAID_IT = re.compile(_IT_SAID)
_ERROR = re.compile(
    r"(?i:\b(?:wrong|false|incorrect|correct(?:s|ed|ions?)|errat|error|mistak|misread|misquot|typo"
    r"|overstat|fix(?:es|ed)\b|no longer|never|not\b|should (?:be|read)|withdrawn|retract))"
    rf"|(?:another|different) paper|{_RIGHT}"
)
_MAY_CORRECT = re.compile(r"~~|orrect|rratum|wrong|said|typo|mistak|used to|previously|carried")
_MISATTRIBUTED = re.compile(r"(?:another|different|other|separate) (?:\w+ )?paper|belongs? to")
# In the body, "it gave 71.2" is as likely to be about a model.
_OF_ITSELF = re.compile(
    rf"\b(?:Correct(?:ed|ion)|CORRECT|Erratum|typo|(?:was|were) wrong|{_THE_NOTE} {_ONCE}?{_SAID})"
)
_PAPER_SAID = re.compile(rf"\b(?:paper|authors|abstract|al\.)(?:['’]s \w+)? {_ONCE}?{_SAID}\b")
_PLAIN_ERROR = re.compile(r"correct|wrong|typo|\bmis|fix|error|\bsaid", re.IGNORECASE)
_POINTER = re.compile(r"(?:Table|Fig(?:ure|\.)|Section|App(?:endix|\.)|[Ee]q\.|version|step) $")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!al\.) (?=[A-Z])")
_DOCUMENT_ID = re.compile(DOCUMENT_ID)
# Copied to another document, a sentence with one of these would be about something else.
_RELATIVE_WORDS = word_set(
    "this here we our nobody nothing record held unheld filed unfiled sourced hold holds"
)


class _Old(NamedTuple):
    kind: str
    old: str
    new: str | None
    context: str


def corrections_in(document: str, note: Note, is_journal: bool) -> Iterator[CorrectionRow]:
    for line, typed, is_log in _entries(note, is_journal):
        text = plain(typed)
        named = [*_DOCUMENT_ID.findall(text), *links_in(typed)]
        corrected = next(iter(named), None) if is_journal else document
        found = {it.old: it for it in reversed([*_taken_back(text, is_log, corrected)])}
        for kind, old, new, context in found.values():
            yield CorrectionRow(
                document=document,
                line=line,
                corrected=corrected,
                kind=kind,
                old=old,
                new=new,
                context=context,
                entry=text,
                is_misattribution=bool(_MISATTRIBUTED.search(text)),
            )


def _entries(note: Note, is_journal: bool) -> Iterator[tuple[int, str, bool]]:
    """The line and text of what may tell of a correction, and whether it is in a log of changes."""
    history = note.fields.get("history")
    for at, entry in enumerate(history if isinstance(history, list) else ()):
        text = entry.get("note") if isinstance(entry, dict) else entry
        if isinstance(text, str) and len(text) <= _LONGEST_ENTRY:
            yield note.front_matter.line(("history", at)) or 1, text, True
    for paragraph, in_history in all_paragraphs(note.body):
        text, is_log = paragraph.text, is_journal or in_history
        if len(text) <= _LONGEST_ENTRY and (is_log or _MAY_CORRECT.search(text)):
            yield paragraph.line, re.sub(r"(?m)^[ \t]*(?:>|[-*+] )", "", text), is_log


def _taken_back(text: str, is_log: bool, corrected: str | None) -> Iterator[_Old]:
    def is_its_own(found: re.Match[str]) -> bool:
        """What a paper or another document said is disputed here, and not corrected."""
        if speaker := _DOCUMENT_ID.match(found[0]):
            return speaker[0] == corrected
        return not _PAPER_SAID.search(text, max(0, found.start() - 30), found.start("old"))

    for found in _STRUCK_NUMBER.finditer(text):
        yield from _number(found)
    for found in _STRUCK.finditer(text):
        # A question that has been answered, or a task that has been done, was no error.
        if not found[1].endswith("?") and _ERROR.search(text[found.end() :][:200]):
            yield from _words(found[1].rstrip("."), None, "")
    own_words = re.sub(r"[\"“][^\"“”]*[\"”]", "", text)
    if not (_ERROR.search(own_words) and (is_log or _OF_ITSELF.search(text))):
        return
    for pattern in (*_OLD_NUMBERS, *([_NOT_THE_OLD] if _PLAIN_ERROR.search(own_words) else ())):
        for found in pattern.finditer(text):
            yield from _number(found) if is_its_own(found) else ()
    for pattern in _OLD_WORDS:
        for found in filter(is_its_own, pattern.finditer(text)):
            parts = found.groupdict()
            yield from _words(found["old"], parts.get("new"), parts.get("lead") or "")
    said = _SAID_IT.search(text)
    for found in _OPENING_QUOTES.finditer(text, said.end()) if said else ():
        yield from _words(found["old"], None, "")


def _words(old: str, new: str | None, lead: str) -> Iterator[_Old]:
    if not _RELATIVE_WORDS.isdisjoint(re.findall(r"\w+", old.lower())):
        return
    # A wrong author is left to `author_mismatch`.
    if len(old.split()) >= 3 and old != new and "et al" not in old:
        yield _Old("words", old, new, lead.strip())


def _number(found: re.Match[str]) -> Iterator[_Old]:
    text, old, new = found.string, found["old"].lstrip("+"), found["new"].lstrip("+")
    first = min(found.start("old"), found.start("new"))
    if old == new or _POINTER.search(text[max(0, first - 12) : first]):
        return
    starts = [it.end() for it in _SENTENCE_END.finditer(text, 0, first)]
    end = _SENTENCE_END.search(text, found.end())
    yield _Old("number", old, new, text[max(starts, default=0) : end.start() if end else None])
