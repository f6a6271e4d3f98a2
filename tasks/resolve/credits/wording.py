"""Tells which of the changes between two systems a text speaks of.

A text seldom repeats a heading: it says "deformable convolutions" for `DCN`, and "training longer"
for `Epochs`. A change that is wrongly taken to be named only costs a finding, so this is lenient.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq

from tasks.resolve.credits.changes import Change
from tasks.resolve.label_spellings import FUNCTION_WORD, Word, words_of
from tasks.resolve.row_factors.headings import KINDS

_ENDING = re.compile(r"(?<=\w{3})(?:i[sz]ations?|ations?|ings?|ions?|ed|es|e|s)$")
_UNIT = re.compile(r"(?<=\S) ?[(\[][^()\[\]]*[)\]]")
_GENERAL = re.compile(
    r"train|test|data|loss?|learn|siz|number|num|rat|extra|use|multi|pre|self|bas|baselin|full"
    r"|network|net|layer|block|tim|scal|error|accuracy|featur|level|only"
)
"""The stems of words that name nothing by themselves."""
_HELD_FIXED = re.compile(
    r"\b(?:(?:same|identical|equal|fixed|per|each)(?: [\w-]+){0,2}|(?:to|in|into) (?:the|our"
    r"|its)) $",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"\(([A-Z][A-Za-z]{0,5}[A-Z])s?\)")
_LEGEND = re.compile(
    r"\b([A-Z][A-Za-z]{0,5})[\"”']? ?(?::|=| (?:denotes|means|stands for|refers to|indicates|is)) "
    r"([^,;.:=]{3,50})"
)

Abbreviations = Mapping[str, str]


@lru_cache(maxsize=2**14)
def stem(word: str) -> str:
    return _ENDING.sub("", word)


@lru_cache(maxsize=2**12)
def _terms(name: str) -> tuple[str, ...]:
    """The stems of the words that say something."""
    words = words_of(name)
    telling = [it for it in words if it.meaning and not FUNCTION_WORD.fullmatch(it.text)]
    return tuple(stem(it.text) for it in telling or words if it.text.isalnum() or "." in it.text)


def find_abbreviations(texts: Iterable[str], captions: Iterable[str]) -> dict[str, str]:
    """From "spatial attention (SA)" anywhere, and from "SA: spatial attention" in a caption."""
    found = {short: long for caption in captions for short, long in _LEGEND.findall(caption)}
    for text in texts:
        for short in _DEFINITION.finditer(text):
            words = re.findall(r"[^\W\d_]+", text[max(0, short.start() - 80) : short.start()])
            words = words[-len(short[1]) - 1 :]
            starts = [at for at, it in enumerate(words) if it[0].upper() == short[1][0]]
            if starts:
                found.setdefault(short[1], " ".join(words[starts[0] :]))
    return found


class Text:
    """A sentence or a phrase, in which changes are looked for."""

    def __init__(self, text: str, abbreviations: Abbreviations) -> None:
        self.text = text
        self._abbreviations = abbreviations
        self._words = words_of(text)
        self._stems = [stem(it.text) for it in self._words]
        self._by_start: dict[str, list[int]] = {}
        for at, it in enumerate(self._stems):
            self._by_start.setdefault(it[:3], []).append(at)
        self._initials = "".join(it.text[0] for it in self._words)
        self._found: dict[str, tuple[frozenset[int], bool]] = {}

    def named(self, changes: Sequence[Change], either_level: bool = False) -> list[Change]:
        """The changes that it speaks of. A word that names one in full names no other in part."""
        places = {it: self._places(it, either_level) for it in changes}
        named, taken = [], set[int]()
        for change in sorted(changes, key=lambda it: (not places[it][1], -len(places[it][0]))):
            found, whole = places[change]
            own = {at for at in found - taken if whole or not _GENERAL.fullmatch(self._stems[at])}
            # In "data augmentation", "data" is a part of the other change's name.
            if own and not (change.kind and {at + 1 for at in own} <= taken):
                named.append(change)
                taken |= found
            elif self._speaks_of_kind(change):
                named.append(change)
        return [it for it in changes if it in named]

    def credits(self, changes: Sequence[Change], either_level: bool = False) -> list[Change]:
        """Those that it names plainly: not by a stray number, or by one word of a long heading."""
        return [it for it in self.named(changes, either_level) if self._is_plain(it)]

    def _is_plain(self, change: Change) -> bool:
        if change.source == "name":
            # Beside the system Name, "Plus" is enough for Name-Plus.
            shared = _terms(change.before)
            own = [it for it in _terms(_UNIT.sub("", change.after)) if it not in shared]
            return self.has(change.after) or bool(own and all(map(self._find_term, own)))
        levels = [] if change.is_switch else [change.before, change.after]
        names = [_UNIT.sub("", change.words), *(it for it in levels if any(map(str.isalpha, it)))]
        return self._speaks_of_kind(change) or any(
            self.has(it) or 0 < len(_terms(it)) <= 2 * len(self._find(it)[0]) for it in names
        )

    def has(self, name: str) -> bool:
        """Whether it has all the words of a name, or its abbreviation."""
        return self._find(name)[1]

    def _speaks_of_kind(self, change: Change) -> bool:
        kinds = ("model", "data") if change.kind == "size" else (change.kind or "",)
        patterns = (KINDS[it].prose for it in kinds if it in KINDS)
        found = (it for pattern in patterns if pattern for it in pattern.finditer(self.text))
        return any(not self._is_held_fixed(it.start()) for it in found)

    def _is_held_fixed(self, start: int) -> bool:
        return bool(_HELD_FIXED.search(self.text[max(0, start - 30) : start]))

    def _places(self, change: Change, either_level: bool) -> tuple[frozenset[int], bool]:
        """The words that name it, and whether they name it in full."""
        options = []
        if change.source not in ("name", "size", "group"):
            found, whole = self._find(_UNIT.sub("", change.words))
            if change.kind and found and self._is_held_fixed(self._words[min(found)].start):
                found, whole = frozenset(), False
            options.append((found, whole))
        levels = [(change.after, change.before), (change.before, change.after)]
        for level, other in levels[: 1 + (either_level or change.ends)]:
            if not change.is_switch and level not in ("none", "0", ""):
                found, whole = self._find(level)
                # ResNet-101 is not named by "ResNet", when the other level is ResNet-50.
                shared = self._find(other)[0] if other else frozenset()
                if found - shared:
                    options.append((found if whole else found - shared, whole))
        places = frozenset(at for found, _ in options for at in found)
        return places, any(whole for _, whole in options)

    def _find(self, name: str) -> tuple[frozenset[int], bool]:
        if name not in self._found:
            spellings = [name, *filter(None, [self._abbreviations.get(name.strip(". "))])]
            options = [self._find_words(it) for it in spellings] + [self._find_initials(name)]
            self._found[name] = max(options, key=lambda it: (it[1], len(it[0])))
        return self._found[name]

    def _find_words(self, name: str) -> tuple[frozenset[int], bool]:
        terms = _terms(name)
        joined = self._find_term(stem("".join(terms))) if len(terms) > 1 else []
        if joined and all(len(self._stems[at]) > len(terms[0]) + 2 for at in joined):
            return frozenset(joined), True
        found = [self._find_term(it) for it in terms]
        # A bare number or letter of a name may stand in the text for any other reason.
        if not all(found):
            found = [
                its if len(it) > 2 and it.isalpha() else []
                for it, its in zip(terms, found, strict=True)
            ]
        elif len(terms) == 1 and len(terms[0]) == 1 and terms[0].isalpha():
            found = [[at for at in found[0] if self._written(self._words[at]) in name and at]]
        return frozenset(at for its in found for at in its), bool(found) and all(found)

    def _find_term(self, term: str) -> list[int]:
        places = []
        for at in self._by_start.get(term[:3], ()):
            word, following = self._stems[at], "".join(self._stems[at + 1 : at + 2])
            if len(word) < len(term) and self._words[at].text + following == term:
                places += [at, at + 1]
            elif word == term or (term.isalpha() and _is_alike(term, word)):
                places.append(at)
        return places

    def _find_initials(self, name: str) -> tuple[frozenset[int], bool]:
        letters = name.strip(". ")
        if letters.isalpha() and len(letters) < 7 and sum(map(str.isupper, letters)) > 1:
            # The last letter often stands for "module" or "network", which a sentence leaves out.
            for short in (letters, letters[:-1])[: 1 + (letters[-1] in "MNB" and len(letters) > 2)]:
                for found in re.finditer(f"(?={re.escape(short.lower())})", self._initials):
                    run = range(found.start(), found.start() + len(short))
                    capitals = (at for at, it in zip(run, short, strict=True) if it.isupper())
                    if not any(FUNCTION_WORD.fullmatch(self._words[at].text) for at in capitals):
                        return frozenset(run), True
        initials = "".join(it.text[0] for it in words_of(name)).upper()
        places = [
            at
            for at in self._by_start.get(initials[:3].lower(), ())
            if len(initials) > 1 and self._written(self._words[at]) == initials
        ]
        return frozenset(places), bool(places)

    def _written(self, word: Word) -> str:
        return self.text[word.start : word.end]


def _is_alike(term: str, word: str) -> bool:
    """`aug` is like `augment`, and `distil` like `distill`."""
    shared = sum(1 for _ in takewhile(bool, map(eq, term, word)))
    return shared == len(term) >= 3 or (shared >= 5 and shared >= min(len(term), len(word)) - 1)
