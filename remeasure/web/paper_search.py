"""Finds papers as people cite them: "Henry et al.", "henry 2020", an arXiv link or title words."""

import re
import unicodedata
from dataclasses import dataclass

from tasks.read.identifiers import arxiv_in
from tasks.resolve.names import author_keys
from warehouse.reader import Reader, Row

_PAPERS = """
    select paper_id, published, version_date, authors, byline_keys, metadata.arxiv,
        metadata.first_author_keys,
        concat_ws(' ', paper_id, title, metadata.first_author, metadata.arxiv, record, citekey, doi,
            venue) as text
    from internal.papers join internal.paper_metadata as metadata using (source_id)
    order by paper_id
"""
_ET_AL = re.compile(r"\bet\.? ?al\b\.?", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:[./]\w+)*")
_YEAR = re.compile(r"((?:19|20)\d\d)[a-z]?")
_NAME_AND_YEAR = re.compile(r"(?<=[^\W\d]{2})(?=(?:19|20)\d\d(?!\d))")
_FILLERS = {"and", "arxiv"}
_MOST_WORDS = 40
# How well a word matches. In passing is within a word, or as a year or a later author.
_IN_PASSING, _WHOLE_WORD, _FIRST_AUTHOR = 1, 2, 4


@dataclass(frozen=True)
class Searchable:
    """What a paper can be found by."""

    paper_id: str
    arxiv: str | None
    text: str
    first_author: frozenset[str]
    """Keys of names. An id such as henry2020 gives one too."""
    authors: frozenset[str]
    years: frozenset[str]


@dataclass(frozen=True)
class Found:
    """The ids of the papers that were found, the best first."""

    paper_ids: list[str]
    partly: bool = False
    """No paper matches every word, so these are the ones that match the most."""


def searchable_papers(reader: Reader) -> list[Searchable]:
    return list(map(_searchable, reader.rows(_PAPERS)))


def _searchable(paper: Row) -> Searchable:
    first_author = frozenset(paper["first_author_keys"] or author_keys(paper["paper_id"])[:1])
    years = {str(it.year) for it in (paper["published"], paper["version_date"]) if it}
    if month := re.match(r"(?:.*/)?(\d\d)", paper["arxiv"] or ""):
        years.add(f"{19 if month[1] > '90' else 20}{month[1]}")
    authors = {*first_author, *paper["byline_keys"], *author_keys(" ".join(paper["authors"]))}
    return Searchable(
        paper["paper_id"],
        paper["arxiv"],
        _plain(paper["text"]),
        first_author,
        frozenset(authors),
        frozenset(years),
    )


def search(papers: list[Searchable], typed: str) -> Found:
    if arxiv := arxiv_in(typed):
        return Found([it.paper_id for it in papers if it.arxiv == arxiv.id or arxiv.id in it.text])
    before, *after = _ET_AL.split(typed, maxsplit=1)
    if after and (cited := author_keys(before)[-1:]):
        papers = [it for it in papers if cited[0] in it.first_author]
    words = [_Word(it) for it in _words(_ET_AL.sub(" ", typed))][:_MOST_WORDS]
    if not words:
        return Found([it.paper_id for it in papers if typed.strip().lower() in it.text])

    scores = {it.paper_id: [word.score(it) for word in words] for it in papers}
    whole = [it for it, each in scores.items() if all(each)]
    # With a year, a name is the first author's.
    if any(_YEAR.fullmatch(it) for it in _words(typed)):
        whole = [it for it in whole if _FIRST_AUTHOR in scores[it]] or whole
    if whole:
        return Found(sorted(whole, key=lambda it: -sum(scores[it])))
    # People cite a paper by the year of its conference, which may not be that of its preprint.
    named = {
        paper_id: sum(map(bool, each))
        for paper_id, each in scores.items()
        if _FIRST_AUTHOR in each or 2 * sum(it >= _WHOLE_WORD for it in each) > len(words)
    }
    most = max(named.values(), default=0)
    return Found([it for it, count in named.items() if count == most], partly=True)


def _words(typed: str) -> list[str]:
    plain = _plain(_NAME_AND_YEAR.sub(" ", typed))
    return [it for it in _WORD.findall(plain) if it not in _FILLERS]


def _plain(text: str) -> str:
    """In lower case, and without accents."""
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(it for it in letters if not unicodedata.combining(it))


class _Word:
    """One word of a search."""

    def __init__(self, text: str) -> None:
        year = _YEAR.fullmatch(text)
        self._text = year[1] if year else text
        self._name = next(iter(author_keys(text)), None) if text.isalpha() else None
        self._alone = re.compile(rf"(?<!\w){re.escape(self._text)}(?!\w)")

    def score(self, paper: Searchable) -> int:
        """How well it matches, or 0 if it does not."""
        if self._name in paper.first_author:
            return _FIRST_AUTHOR
        if self._text in paper.text:
            return _WHOLE_WORD if self._alone.search(paper.text) else _IN_PASSING
        return _IN_PASSING if self._text in paper.years or self._name in paper.authors else 0
