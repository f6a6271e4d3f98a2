"""Measures how much of each label a text repeats, word by word.

`mentions` finds labels that are named outright. Prose more often paraphrases them, as "our big
model" does `Transformer (big)`, and then a few shared words are all that there is to go by.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from quality.labels import LABEL_JOINER
from tasks.resolve.label_spellings import FUNCTION_WORD, Word, bare_name, words_of

_MOST_LABELS = 50
"""A word that more labels share tells too little to be worth the time."""
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|ly|ion|e|y)$")
_STEM_LENGTH = 8
_SHORT_STEM_LENGTH = 5


class Term(NamedTuple):
    """A word's stem, or two words in a row, and where it starts."""

    key: str
    start: int
    weight: float


class Share(NamedTuple):
    """A term of a text that is also in a label, and how much of the label it makes up."""

    start: int
    key: str
    level: int
    """Counted from the label's last level."""
    of_level: float
    of_label: float


@lru_cache(maxsize=2**12)
def terms_of(text: str) -> tuple[Term, ...]:
    words = [it for it in words_of(text) if it.meaning]
    terms = []
    for word in words:
        if word.meaning == "-" or not FUNCTION_WORD.fullmatch(word.text):
            is_word = len(word.meaning) > 1 and word.meaning.isalpha()
            stem = _ENDING.sub("", word.meaning)[:_STEM_LENGTH]
            terms.append(Term(stem, word.start, 1 if is_word else 0.5))
    # Joined, two words also match a label that writes them as one: MeanTeacher.
    for one, other in pairwise(words):
        terms.append(Term(one.meaning + other.meaning, one.start, 0.5))
    terms += [Term(it.meaning, it.start, 0.1) for it in words if len(it.meaning) > _STEM_LENGTH]
    return tuple(terms)


def stem_of(word: Word) -> str:
    """Short enough to be the same for "success" and "succeeds"."""
    return word.meaning[:_SHORT_STEM_LENGTH]


@lru_cache(maxsize=2**12)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(stem_of(it) for it in words_of(text) if it.meaning)


def extends(label: str, base: str) -> bool:
    """Whether `label` is `base` and more. Prose often calls `A + X` just "A"."""
    return stems_of(base) < stems_of(label)


def least_extended(labels: Sequence[str]) -> Sequence[str]:
    """Of `+ X` and `+ X + Y`, the first. Labels that do not all extend one are kept."""
    shortest = min(labels, key=len, default="")
    return (
        [shortest]
        if labels and all(it == shortest or extends(it, shortest) for it in labels)
        else labels
    )


class LabelWords:
    """The terms of the labels along one axis of a table. A rare term weighs more."""

    def __init__(self, labels: Sequence[str]) -> None:
        levels = {label: list(_levels(label)) for label in labels}
        counts = Counter(key for each in levels.values() for key in set().union(*each))
        self._postings: dict[str, list[tuple[str, int, float, float]]] = {}
        for label, each in levels.items():
            weights = [
                {key: it * math.log((len(labels) + 1) / counts[key]) for key, it in level.items()}
                for level in each
            ]
            whole = sum(sum(level.values()) for level in weights)
            for at, level in enumerate(weights):
                part = sum(level.values())
                for key, weight in level.items():
                    if counts[key] <= _MOST_LABELS:
                        posting = label, at, weight / part, weight / whole
                        self._postings.setdefault(key, []).append(posting)

    def shares(self, text: str) -> dict[str, list[Share]]:
        """By label, for the labels that have a term in common with the text."""
        found: dict[str, list[Share]] = {}
        for key, start, _ in terms_of(text):
            for label, level, of_level, of_label in self._postings.get(key, ()):
                found.setdefault(label, []).append(Share(start, key, level, of_level, of_label))
        return found


def coverage(shares: Sequence[Share]) -> tuple[float, float]:
    """How much they make up of the label's best covered level, and of the whole label."""
    if len(shares) < 2:
        return (shares[0].of_level, shares[0].of_label) if shares else (0, 0)
    levels: dict[int, float] = {}
    whole = 0.0
    for it in {(it.key, it.level): it for it in shares}.values():
        levels[it.level] = levels.get(it.level, 0) + it.of_level
        whole += it.of_label
    return max(levels.values(), default=0), whole


def _levels(label: str) -> Iterator[dict[str, float]]:
    for level in reversed(label.split(LABEL_JOINER)):
        yield {it.key: it.weight for it in terms_of(bare_name(level))}
