"""Tells a copy of a corrected claim from a sentence that only has the same words or number."""

import re
from collections.abc import Sequence
from itertools import pairwise

from warehouse.reader import Row

FEWEST_WORDS_REWORDED = 6
SHARE_REWORDED = 0.75

_FEWEST_WORDS_ON_ONE_PAPER = 3
_FEWEST_WORDS_ANYWHERE = 6
# A correction that is added below a paragraph leaves that paragraph as it was.
_LINES_ABOVE = 12
_DENIALS = {"not", "no", "never", "t", "neither", "nor", "unlike", "false", "cannot"}
_TELLING_WORD = re.compile(r"[^\W\d_]{3,}")


class Documents:
    """The current documents, and the papers that each is about."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._by_file = {it["source_id"]: it for it in rows}
        self._by_name = {name: it for it in rows for name in it["names"]}
        self._on_paper: dict[str, set[str]] = {}
        for row in rows:
            for paper in (row["document"], *row["papers"]):
                self._on_paper.setdefault(paper, set()).add(row["source_id"])

    def in_file(self, source_id: str | None) -> Row | None:
        return self._by_file.get(source_id or "")

    def named(self, names: Sequence[str]) -> list[Row]:
        return [found for it in names if (found := self._by_name.get(it.lower()))]

    def on_the_same_papers(self, source_id: str | None) -> list[str]:
        """The other files that rest on it or on its papers, and its papers' own notes."""
        document = self.in_file(source_id)
        papers = (document["document"], *document["papers"]) if document else ()
        return sorted({it for paper in papers for it in self._on_paper[paper]} - {source_id})


def still_stands(correction: Row, sentences: Sequence[Row]) -> bool:
    """Whether the corrected document's own body goes on to use the old words or number."""
    line = correction["line"] if correction["source_id"] == correction["corrected_file"] else 0
    return any(
        it["source_id"] == correction["corrected_file"]
        and not it["in_summary"]
        and not 0 <= line - it["line"] <= _LINES_ABOVE
        and not _denies(correction, it)
        for it in sentences
    )


def is_copy(correction: Row, sentence: Row, documents: Documents) -> bool:
    """The sentence has the old words or number."""
    if _denies(correction, sentence) or _has_the_new(correction, sentence):
        return False
    is_own = sentence["source_id"] == correction["corrected_file"]
    if is_own and not sentence["in_summary"]:
        return False
    is_related = is_own or _is_about_the_same_paper(correction, sentence, documents)
    if correction["kind"] == "number":
        return is_related and _is_the_same_quantity(correction, sentence)
    length = len(_TELLING_WORD.findall(correction["old_key"]))
    if is_related:
        return length >= _FEWEST_WORDS_ON_ONE_PAPER
    # What was wrong of one paper may be right of another.
    document = documents.in_file(sentence["source_id"])
    is_on_another_paper = document and document["role"] in ("paper", "reading")
    if correction["is_misattribution"] or is_on_another_paper:
        return False
    return length >= _FEWEST_WORDS_ANYWHERE


def is_rewording(correction: Row, sentence: Row) -> bool:
    """The sentence has most of the old words. They must be in the same order too."""
    if correction["old_key"] in sentence["key"] or _denies(correction, sentence):
        return False
    places = [sentence["key"].find(f" {it} ") for it in correction["context_words"]]
    found = [it for it in places if it >= 0]
    return sum(one > other for one, other in pairwise(found)) <= 1


def _denies(correction: Row, sentence: Row) -> bool:
    """Whether a denial comes before the old words, or anywhere if they are reworded."""
    before = sentence["key"].partition(correction["old_key"])[0]
    return bool(_DENIALS.intersection(before.split()) - set(correction["old_key"].split()))


def _has_the_new(correction: Row, sentence: Row) -> bool:
    new = correction["new_key"]
    return bool(new.strip()) and new in sentence["key"] and new not in correction["old_key"]


def _is_about_the_same_paper(correction: Row, sentence: Row, documents: Documents) -> bool:
    corrected = documents.in_file(correction["corrected_file"])
    document = documents.in_file(sentence["source_id"])
    if not (corrected and document):
        return False
    about = {corrected["document"], *corrected["papers"][:1]}
    named = documents.named(sentence["beside"])
    if not about.isdisjoint(it["document"] for it in named):
        # Its paragraph names that paper, but the sentence itself may name another.
        return not any(
            it["role"] == "paper" and it["document"] in sentence["sentence"] for it in named
        ) or any(it in sentence["sentence"] for it in about)
    authors = (it["first_author"] for it in documents.named([*about]))
    if any(it and f"{it} et al" in sentence["sentence"] for it in authors):
        return True
    if any(it["role"] == "paper" and it is not document for it in named):
        return False
    return not about.isdisjoint((document["document"], *document["papers"]))


def _is_the_same_quantity(correction: Row, sentence: Row) -> bool:
    """The fewer digits a number has, the more of the correction's words must stand beside it."""
    digits = len(re.sub(r"\D", "", correction["old"]).strip("0"))
    shared = sum(f" {it} " in sentence["key"] for it in correction["context_words"])
    if digits >= 3 and "." in correction["old"]:
        return shared >= min(1, len(correction["context_words"]))
    return shared >= (2 if digits < 2 else 1)
