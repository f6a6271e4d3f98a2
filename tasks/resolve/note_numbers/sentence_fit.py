"""Scores how well a number in one of the paper's sentences fits what a note says around its own.

The scale is that of `cell_fit`: from about 3, the two say the same thing.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from tasks.extract.notes.passages import word_set
from tasks.extract.notes.results import NoteNumber
from tasks.resolve.figures.label_words import stem_of
from tasks.resolve.label_spellings import FUNCTION_WORD, words_of
from tasks.resolve.note_numbers.paper import PaperNumber, PaperNumbers

_WINDOW = 5
_LONGEST_RANGE = 14
_MOST_SENTENCES = 12
_PAUSE = re.compile(r"[,;:.()—–]|\d")
_ASIDE = re.compile(r"\([^()]*\)")
_NOUN = re.compile(r" ([a-z]{4,})")
_EMPTY = word_set(
    """its their are was were has have had which while when where but so also than then these those
    they can into about just via per use uses used using table section figure x k m b t s"""
)


class _Surroundings(NamedTuple):
    before: list[str]
    after: list[str]
    """The stems of the words that touch the number, nearest first."""
    near: frozenset[str]


@lru_cache(maxsize=2**11)
def _stems(text: str) -> list[tuple[int, int, str]]:
    return [
        (it.start, it.end, stem_of(it))
        for it in words_of(text)
        if it.meaning.isalpha() and not FUNCTION_WORD.fullmatch(it.text) and it.text not in _EMPTY
    ]


@lru_cache(maxsize=2**12)
def _surroundings(text: str, start: int, end: int) -> _Surroundings:
    earlier = [it for it in _stems(text) if it[1] <= start][-_WINDOW:]
    later = [it for it in _stems(text) if it[0] >= end][:_WINDOW]
    return _Surroundings(
        [stem for _, stop, stem in earlier[:-3:-1] if not _PAUSE.search(text, stop, start)],
        [stem for first, _, stem in later[:3] if not _PAUSE.search(text, end, first)],
        frozenset(it[2] for it in earlier + later),
    )


class SentenceFit:
    """For one number of a note."""

    def __init__(self, paper: PaperNumbers, number: NoteNumber) -> None:
        self._paper = paper
        self._number = number
        self._own = _surroundings(number.sentence.text, number.start, number.end)
        self._words = {it[2] for it in _stems(number.sentence.text)}

    def of(self, printed: PaperNumber) -> float:
        text = self._paper.sentences[printed.sentence].text
        ours, theirs = self._own, _surroundings(text, printed.start, printed.end)
        touching = self.touches(printed)
        near = ours.near & theirs.near
        rest = self._words.intersection(it[2] for it in _stems(text)) - near
        quantity = self._number.quantity
        is_same_kind = (quantity.unit, quantity.scale) == (
            printed.quantity.unit,
            printed.quantity.scale,
        )
        return (
            touching
            + 2 * self.has_label(printed)
            + 1.2 * self._shares_other_end(printed)
            + min(1.5, 0.4 * len(near))
            + min(0.8, 0.2 * len(rest))
            + min(1.5, self._siblings.get(printed.sentence, 0))
            + 0.5 * (is_same_kind and bool(quantity.unit or quantity.scale != 1))
        )

    def has_label(self, printed: PaperNumber) -> bool:
        """For a row `Hidden dim | 768`, whether the paper says "a hidden dimension of" this."""
        cell = self._number.cell
        if not cell or printed.cell:
            return False
        label = [it[2] for it in _stems(_ASIDE.sub("", cell.row_label))]
        text = self._paper.sentences[printed.sentence].text
        earlier = [it for it in _stems(text) if it[1] <= printed.start][-len(label) - 1 :]
        words = [stem for _, stop, stem in earlier if not _PAUSE.search(text, stop, printed.start)]
        return len(label) > 1 and all(any(on.startswith(it) for on in words) for it in label)

    def has_noun(self, printed: PaperNumber) -> bool:
        """Whether its sentence has, anywhere, the word that follows the note's number."""
        noun = _NOUN.match(self._number.sentence.text, self._number.end)
        if printed.cell or not noun or noun[1] in _EMPTY or FUNCTION_WORD.fullmatch(noun[1]):
            return False
        return noun[0] in self._paper.sentences[printed.sentence].text

    def _shares_other_end(self, printed: PaperNumber) -> bool:
        """Of a range, which the paper may give as "between 1 and 2"."""
        part = self._number.quantity.part
        if part not in ("low", "high"):
            return False
        step = 1 if part == "low" else -1
        ours, theirs = self._number.sentence.numbers, self._paper.by_sentence[printed.sentence]
        here, there = ours.index(self._number) + step, theirs.index(printed) + step
        if not (0 <= here < len(ours) and 0 <= there < len(theirs)):
            return False
        is_adjacent = abs(theirs[there].start - printed.start) < _LONGEST_RANGE
        return is_adjacent and ours[here].quantity.value == theirs[there].quantity.value

    def touches(self, printed: PaperNumber) -> float:
        """Up to 1.5, if both have the same noun: "205 epochs" and "for 205 epochs"."""
        text = self._paper.sentences[printed.sentence].text
        ours, theirs = self._own, _surroundings(text, printed.start, printed.end)
        score = 0.0
        if ours.after and theirs.after:
            score += 1 if ours.after[0] in theirs.after or theirs.after[0] in ours.after else 0
        if ours.before and ours.before[0] in theirs.before:
            score += 0.5 if score else 0.8
        crossed = {*ours.after[:2]} & {*theirs.before} or {*ours.before} & {*theirs.after[:2]}
        return score or 0.6 * bool(crossed)

    def likely(self) -> Iterator[PaperNumber]:
        """The numbers of the sentences that are most like the note's."""
        likeness: dict[int, float] = dict(self._siblings)
        for stem in sorted(self._words):
            having = self._paper.sentences_with.get(stem, ())
            weight = (2 if stem in self._own.near else 1) / (2 + len(having) ** 0.5)
            for at in having:
                likeness[at] = likeness.get(at, 0) + weight
        for at in sorted(likeness, key=lambda it: -likeness[it])[:_MOST_SENTENCES]:
            yield from self._paper.by_sentence[at]

    @cached_property
    def _siblings(self) -> dict[int, float]:
        """By sentence of the paper, the weight of the note's other numbers that it has too."""
        weights: dict[int, float] = {}
        others = dict.fromkeys(it.quantity for it in self._number.sentence.numbers)
        for other in others:
            if other.value != self._number.quantity.value and other.significant > 1:
                same = (it for it in self._paper.holders(other) if it.quantity.value == other.value)
                sentences = {it.sentence for it in same if not it.cell}
                weight = 1.2 if other.significant > 2 and len(sentences) < 8 else 0.3
                for at in sorted(sentences):
                    weights[at] = weights.get(at, 0) + weight
        return weights
