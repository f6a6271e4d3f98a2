"""Tells whether a paper has a name or a word, however it is inflected, spelled or hyphenated.

The text is searched with its spaces and hyphens removed, so `LayerNorm`, `layer norm` and a PDF's
`lay- er norm` are one. Where a rule is unsure it finds the word, since only absence accuses.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile
from string import ascii_lowercase

import snowballstemmer  # type: ignore[import-untyped]

_WORD = re.compile(r"[^\W\d_]+|\d+")
# A full stop ends a sentence only before a space, and not in "et al.".
_WORD_OR_STOP = re.compile(r"[^\W\d_]+|\d+|[,;:]|\.(?<! al\.)(?=\s)")
_ACCENT = re.compile("[\u0300-\u036f\u00ad]")
_BRITISH = (
    (re.compile(r"is(?<=\w{3}[^\Wow]is)(?=e|ing|ation)"), "iz"),
    (re.compile(r"ys(?<=alys)(?=ed|ing|e\b)"), "yz"),
    (re.compile(r"our(?<=\w{3}our)(?=s?\b|ing|ed|al|hood)"), "or"),
    (re.compile(r"ll(?<=\w{3}ell)(?=ing|ed|er)"), "l"),
    (re.compile(r"tre(?<=\w\wtre)(?=s?\b)"), "ter"),
    (re.compile(r"tr(?<=centr)(?=ed|ing)"), "ter"),
)
_PLURAL = re.compile("(?:e?s)?")
# The last letter may be doubled, as in `clipped`.
_DOUBLED = r"(?:(?<=b)b|(?<=d)d|(?<=g)g|(?<=l)l|(?<=m)m|(?<=n)n|(?<=p)p|(?<=r)r|(?<=t)t)?"
_INFLECTION = re.compile(rf"{_DOUBLED}(?:e|s|es|ed|ing|ions?|ations?)?")
_SHORT_ROOT_ENDING = re.compile(
    rf"{_DOUBLED}(?:[yi]?(?:e|s|es|ed|ings?|ers?|ions?|ations?|al|ly|y|ic|ness|ity|ive|ment|able"
    r"|[ae]nt|[ae]nce))?"
)
_ANY_ENDING = re.compile(".*")
# After a shorter root, any ending would find `gate` in `gather`.
_LONG_ROOT = 6
# A name this short is never broken over lines, and `KTO` is not in `top-k to`.
_LONGEST_UNBROKEN = 3
_PREFIX = re.compile(r"(?:re|un|de|pre|non|sub|over|under|multi)(?=\w{5})")
_CONJUNCTIONS = frozenset(("and", "or"))
_NO_PART_OF_A_NAME = frozenset(
    {*".,;:", "a", "an", "the", "of", "in", "on", "to", "for", "with", "by", "is", "are", "at"}
    | {"as", "from", "that", "we", "can", "was", "were", "be", "s"}
)
# Words that describe one thing stand no further apart than this.
_NEAR = 8
# In lower case, these names are everyday words.
_ONLY_AS_TYPED = frozenset(("zero", "lion", "reinforce", "nope", "soap", "cot", "lamb", "sam"))


def normalized(text: str) -> str:
    """In lower case and American spelling, without ligatures and accents."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("μ", "mu")
    text = text.lower()
    for british, american in _BRITISH:
        text = british.sub(american, text)
    return text


@lru_cache(maxsize=2**14)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(normalized(text)))


@lru_cache(maxsize=2**16)
def stemmed(word: str) -> str:
    """Its Snowball stem. A stemmer keeps state while it works, so threads cannot share one."""
    return str(snowballstemmer.stemmer("english").stemWord(word))


@lru_cache(maxsize=2**14)
def root_of(word: str) -> str:
    """The letters with which all its forms begin: `normal` of `normalization`."""
    pairs = zip(word, stemmed(word), strict=False)
    root = "".join(letter for letter, _ in takewhile(lambda it: it[0] == it[1], pairs))
    if not _ending(root).fullmatch(word, len(root)):
        # The stem of `initialization` is `initi`, to which no short ending leads back.
        return word[:_LONG_ROOT]
    if root.endswith(("e", "y")) and len(root) > 3:
        return root[:-1]
    return root if len(root) > 2 else word


class Words:
    """The words of a text, in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._words: list[str] = _WORD_OR_STOP.findall(normalized(text))
        self._letters = "".join(self._words)
        self._starts = list(accumulate(map(len, self._words), initial=0))
        self._forms: dict[str, list[int]] = {}

    def names(self, name: str) -> bool:
        """Whether its words stand in a row, or as in `tensor and pipeline parallelism`."""
        words = words_of(name)
        key = "".join(words)
        if key in _ONLY_AS_TYPED:
            return bool(re.search(rf"\b(?:{re.escape(name)}|{key.upper()})\b", self._text))
        if len(key) <= _LONGEST_UNBROKEN:
            return any(len(it) == len(words) for it in self._find(key, _PLURAL))
        last = words[-1]
        # Only a noun made from a verb has other forms: `adapter` is not in `adaptive`.
        if last.endswith(("ing", "ation", "ism")) and len(key) > _LONG_ROOT:
            key, ending = key.removesuffix(last) + root_of(last), _ending(root_of(last))
        else:
            key, ending = key.removesuffix("s") if len(last) > 4 else key, _PLURAL
        return any(self._find(key, ending)) or (len(words) > 1 and self._names_with_gap(words))

    def has_inflected(self, word: str) -> bool:
        """As it is, or with the ending of a verb or a plural: `critic` is not in `critical`."""
        return any(self._find("".join(words_of(word)).removesuffix("e"), _INFLECTION))

    def has_word(self, word: str) -> bool:
        """In any form, mistyped, or but for a prefix: `rescaled` is in a text with `scaling`."""
        root = root_of(word)
        if self._places(word) or (len(root) >= _LONG_ROOT and root in self._letters):
            return True
        if len(word) >= _LONG_ROOT and not self._distinct.isdisjoint(_mistypings(word)):
            return True
        prefix = _PREFIX.match(word)
        return bool(prefix and self._places(word[prefix.end() :]))

    def has_together(self, words: Sequence[str]) -> bool:
        """Whether some form of each stands near the others in one sentence, in any order."""
        if any(self._find("".join(words), _PLURAL)):
            return True
        rarest, *others = sorted(map(self._places, words), key=len)
        return any(all(self._is_near(at, places) for places in others) for at in rarest)

    def spells_out(self, acronym: str) -> bool:
        """Whether some words in a row have these initials."""
        return "".join(words_of(acronym)).removesuffix("s") in self._initials

    def abbreviates(self, words: Sequence[str]) -> bool:
        """Whether it has their initials as an acronym."""
        acronym = "".join(it[0] for it in words if it not in _NO_PART_OF_A_NAME).upper()
        return len(acronym) > 2 and bool(re.search(rf"{acronym}s?\b(?<!\w{acronym})", self._text))

    @cached_property
    def _distinct(self) -> set[str]:
        return set(self._words)

    @cached_property
    def _initials(self) -> str:
        """With and without those of `of` and `in`, which an acronym may have or leave out."""
        main = (it for it in self._words if it in ".,;:" or it not in _NO_PART_OF_A_NAME)
        return "".join(it[0] for it in (*self._words, ".", *main))

    def _places(self, word: str) -> list[int]:
        if word not in self._forms:
            root = root_of(word)
            found = {*self._find(root, _ending(root)), *self._find(word, _PLURAL)}
            self._forms[word] = sorted(it.start for it in found)
        return self._forms[word]

    def _find(self, letters: str, ending: re.Pattern[str]) -> Iterator[range]:
        """The runs of words that spell these letters and then the ending."""
        at = self._letters.find(letters)
        while at >= 0:
            first = bisect_left(self._starts, at)
            if self._starts[first] == at:
                stop = bisect_left(self._starts, at + len(letters), first)
                if ending.fullmatch(self._letters, at + len(letters), self._starts[stop]):
                    yield range(first, stop)
            at = self._letters.find(letters, at + 1)

    def _names_with_gap(self, words: Sequence[str]) -> bool:
        lasts = self._places(words[-1])
        for head in self._find("".join(words[:-1]), _PLURAL):
            following = bisect_left(lasts, head.stop + 1)
            if following == len(lasts) or lasts[following] > head.stop + 5:
                continue
            gap = self._words[head.stop : lasts[following]]
            if gap[0] in (",", *_CONJUNCTIONS) and not _CONJUNCTIONS.isdisjoint(gap[:-1]):
                gap = [it for it in gap if it != ","]
            elif len(gap) > 1:
                continue
            if _NO_PART_OF_A_NAME.isdisjoint(gap) and self._words[head[-1]] == words[-2]:
                return True
        return False

    def _is_near(self, at: int, places: list[int]) -> bool:
        following = bisect_left(places, at)
        return any(
            abs(it - at) <= _NEAR and "." not in self._words[min(it, at) : max(it, at)]
            for it in places[max(following - 1, 0) : following + 1]
        )


def _mistypings(word: str) -> Iterator[str]:
    """With a letter fewer, a letter more, or two letters swapped. The first letter stays."""
    for at in range(1, len(word)):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at : at + 2][::-1] + word[at + 2 :]
        yield from (word[:at] + letter + word[at:] for letter in ascii_lowercase)


def _ending(root: str) -> re.Pattern[str]:
    return _ANY_ENDING if len(root) >= _LONG_ROOT else _SHORT_ROOT_ENDING
