"""Picks the sentences in which a note asserts something of a paper, and says of which paper."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tasks.extract.notes.citations import REFERENCE, first_authors
from tasks.extract.notes.passages import (
    PROSE_FIELDS,
    Paragraph,
    Sentence,
    ids_named,
    linked_speakers,
    plain,
    word_set,
)

CAVEAT = re.compile(r'Caveat\s+on\s+"([^"]*)"')
"""The opening of a caveat that a repair added, with the words that it is about."""

_SUPPOSED_OR_OWN_WORK = word_set(
    """if would could should might may suppose expect predict assuming hypothetical whether todo
    we our my rerun reruns reran replication reproduction blog leaderboard readme"""
)
_FIRST_PERSON = re.compile(r"\bI (?=[a-z])|\bI['’]")
_MAY_CITE = re.compile(r"et al\b|[(,] ?(?:19|20)\d\d")
_AS_A_BASELINE = re.compile(
    r"\b(?:against|over|than|versus|vs\.?|relative to|compared (?:to|with)|beats?|outperforms?"
    r"|baseline (?:is|of|from))\b[^,;:.]{0,40}$",
    re.IGNORECASE,
)
_ANOTHER_WORK = re.compile(
    r"\b(?:later|earlier|another|other|follow-up|subsequent|prior|previous|concurrent) (?:\w+ )?"
    r"(?:papers?|works?|stud(?:y|ies)|authors|groups?)\b",
    re.IGNORECASE,
)
_THIS_PAPER = re.compile(r"\b[Tt]his (?:paper|work|study)\b")
_OTHER = ""
_SENTENCES_BACK = 2
_END_OF_LEAD_IN = 500


@dataclass(frozen=True)
class ClaimSentence:
    """A sentence that may make a claim."""

    text: str
    """On one line, without markup or quotations."""
    typed: Sentence
    paragraph: int
    """Its position among the note's paragraphs."""
    in_summary: bool
    """Whether it is in the front matter."""
    before: Sequence[Sentence]
    """The last few before it in its paragraph, whether or not they assert anything."""

    @property
    def lead_up(self) -> list[str]:
        """Their texts, the nearest first."""
        return [plain(it.own) for it in reversed(self.before)]


def sentences_by_paper(
    paragraphs: Sequence[Paragraph], names: Mapping[str, Collection[str]], kinds: Collection[str]
) -> dict[str, list[ClaimSentence]]:
    """`names` has the ids and first author of each paper that the note is about. A sentence is
    about the paper named last in its paragraph, its lead-in or its heading, and else the first.

    `kinds` are the prefixes of the ids of notes on papers, as against those of practices.
    """
    citations, default = _Citations(names, kinds), next(iter(names))
    found: dict[str, list[ClaimSentence]] = {}
    headings: list[tuple[int, str]] = []
    for at, paragraph in enumerate(paragraphs):
        opening = paragraph.text.lstrip()
        if depth := len(opening) - len(opening.lstrip("#")):
            headings = [it for it in headings if it[0] < depth]
            # The title is that of the note's own paper, whatever it names.
            if depth > 1 and (paper := citations.speaker(paragraph.own)) is not None:
                headings.append((depth, paper))
            continue
        if opening.startswith("|") or paragraph.is_history:
            continue
        about = headings[-1][1] if headings else default
        lead_in = paragraph.lead_in and paragraph.lead_in.own[-_END_OF_LEAD_IN:]
        if lead_in and (paper := citations.speaker(lead_in)) is not None:
            about = paper
        for position, sentence in enumerate(_before_caveats(paragraph)):
            if (paper := citations.speaker(sentence.own)) is not None:
                about = paper
            elif len(names) == 1 and _THIS_PAPER.search(sentence.own):
                about = default
            if about != _OTHER and _is_asserted(sentence):
                in_summary = opening.startswith(tuple(f"{it}:" for it in PROSE_FIELDS))
                before = paragraph.sentences[max(0, position - _SENTENCES_BACK) : position]
                claim = ClaimSentence(plain(sentence.own), sentence, at, in_summary, before)
                found.setdefault(about, []).append(claim)
    return found


def _before_caveats(paragraph: Paragraph) -> Iterator[Sentence]:
    """A caveat quotes the numbers of reruns and of other comparisons."""
    caveat = CAVEAT.search(paragraph.text)
    end = caveat.start() if caveat else len(paragraph.text)
    return (it for it in paragraph.sentences if it.start + len(it.typed) // 2 < end)


def _is_asserted(sentence: Sentence) -> bool:
    return (
        _SUPPOSED_OR_OWN_WORK.isdisjoint(sentence.words)
        and not sentence.recalls
        and not sentence.own.rstrip("*_ \n").endswith("?")
        and not _FIRST_PERSON.search(sentence.own)
    )


class _Citations:
    """Tells the note's own papers from the others that it cites."""

    def __init__(self, names: Mapping[str, Collection[str]], kinds: Collection[str]) -> None:
        self._papers = {name.casefold(): paper for paper in names for name in names[paper]}
        self._kinds = kinds

    def speaker(self, typed: str) -> str | None:
        """The paper that a text speaks of, if it names one other than as a baseline.

        It is `_OTHER` for one that the note is not about, and for several.
        """
        papers = {self._papers.get(it.casefold(), _OTHER) for it in linked_speakers(typed)}
        text = plain(typed)
        cites = ids_named(text) or _MAY_CITE.search(text)
        for found in [*(REFERENCE.finditer(text) if cites else ()), *_ANOTHER_WORK.finditer(text)]:
            if not _AS_A_BASELINE.search(text[max(0, found.start() - 60) : found.start()]):
                papers |= self._cited(found) if found.re is REFERENCE else {_OTHER}
        return (papers.pop() if len(papers) == 1 else _OTHER) if papers else None

    def _cited(self, found: re.Match[str]) -> set[str]:
        ids = [
            it.casefold()
            for it in ids_named(found[0])
            if it[0].isdigit() or it.partition("-")[0] in self._kinds
        ]
        authors = found["authors"] or ""
        # "Mixup and Cutout" may be two systems.
        is_citation = ids or found["year"] or "et al" in authors
        names = [it.casefold() for it in first_authors(authors)] if is_citation else []
        known = {self._papers[it] for it in ids or names if it in self._papers}
        if len(known) == 1:
            # From here on, these authors mean that paper without its id.
            self._papers = dict.fromkeys(names, min(known)) | self._papers
        return known or ({_OTHER} if is_citation else set())
