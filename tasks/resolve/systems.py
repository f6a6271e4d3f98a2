"""Resolves the names of models: the family by look-up, the size and variant by rule."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from tasks.project.vocabulary import SystemEntry
from tasks.resolve.names import (
    Beginnings,
    Name,
    join_tokens,
    spelling_key,
    tokens_of,
    unresolved,
    without_citation,
)

# Words that make another model of a family. One that the family does not list may be a loose
# name for one that it does: "Llama 2 Instruct" usually means Llama 2 Chat.
_VARIANTS = dict.fromkeys(("it", "in", "ins", "inst", "instr"), "Instruct")
_VARIANTS |= {"sft": "SFT", "dpo": "DPO"} | {
    word: word.title()
    for word in ("instruct", "chat", "python", "turbo", "preview", "cased", "uncased", "deduped")
}
_PARAMETER_COUNT = re.compile(r"(\d{1,2}x)?(\d{1,4}(?:\.\d{1,3})?)([mb])")
# v0.2, or a month and day such as 0613.
_RELEASE = re.compile(r"v\d+(?:\.\d+)?|(?:0[1-9]|1[0-2])[0-3]\d")
_MOST_TOKENS_IN_NAME = 16
_MOST_TOKENS_IN_PART = 4


class Systems:
    """The known model families. Where two entries share a spelling, the later one has it."""

    def __init__(self, entries: Mapping[str, SystemEntry]) -> None:
        families = [_Family(name, entry) for name, entry in entries.items()]
        self._families = {
            spelling_key(spelling): family
            for family in families
            for spelling in (family.name, *family.entry.spellings)
        }
        self.beginnings = Beginnings(self._families, self._families)
        self._first_letters = {key[:2] for key in self._families}

    def resolve(self, spelling: str) -> Name:
        tokens = tokens_of(without_citation(spelling))
        key = join_tokens(tokens)
        if key[:2] in self._first_letters and len(tokens) <= _MOST_TOKENS_IN_NAME:
            # The longest family that fits wins. "Gemma 2B" does not fit Gemma 2, so it is Gemma.
            for end in range(len(tokens), 0, -1):
                family = self._families.get(join_tokens(tokens[:end]))
                if family and (name := family.member(tokens[end:])):
                    return name
        return unresolved(spelling)

    def family(self, spelling: str) -> str | None:
        """The family that it names, with no size or variant."""
        found = self._families.get(spelling_key(spelling))
        return found.name if found else None

    def names_family(self, spelling: str) -> bool:
        """Whether a known family is part of a name, as LLaMA is of `Chinese-LLaMA-Plus`."""
        tokens = tokens_of(spelling)[:_MOST_TOKENS_IN_NAME]
        return any(
            join_tokens(tokens[start:end]) in self._families
            for start, token in enumerate(tokens)
            if token[:2] in self._first_letters or len(token) == 1
            for end in range(start + 1, min(start + _MOST_TOKENS_IN_PART, len(tokens)) + 1)
        )


class _Family:
    def __init__(self, name: str, entry: SystemEntry) -> None:
        self.name = name
        self.entry = entry
        self._sizes = {
            _size_key(spelling_key(spelling)): spellings[0]
            for spellings in entry.sizes
            for spelling in spellings
        }
        self._variants = _VARIANTS | {spelling_key(it): it for it in entry.variants}

    def member(self, tokens: Sequence[str]) -> Name | None:
        """The model that the tokens after the family's name pick out. None if any is unknown."""
        parts: dict[str, set[str]] = {"size": set(), "variant": set(), "release": set()}
        while tokens:
            for length in range(min(len(tokens), _MOST_TOKENS_IN_PART), 0, -1):
                if part := self._part(join_tokens(tokens[:length])):
                    parts.setdefault(part[0], set()).add(part[1])
                    tokens = tokens[length:]
                    break
            else:
                return None
        listed = [spellings[0] for spellings in self.entry.sizes]
        sizes = sorted(parts["size"]) or listed
        if len(sizes) > 1:
            return None
        words = [self.name, *sizes, *sorted(parts["variant"]), *sorted(parts["release"])]
        # A name with no release may mean any, so one with a release is not known to differ from it.
        resolved = (
            set(sizes) <= set(listed)
            and parts["variant"] <= set(self.entry.variants)
            and not (parts["release"] or self.entry.ambiguous)
        )
        shown = sorted(words, key=lambda it: it == "Preview")
        return Name(":".join(map(spelling_key, words)), resolved, " ".join(shown))

    def _part(self, key: str) -> tuple[str, str] | None:
        """Which part of a model's name this is, and its canonical spelling."""
        if size := self._sizes.get(_size_key(key)):
            return "size", size
        if _PARAMETER_COUNT.fullmatch(key):
            return "size", _size_key(key).upper().replace("X", "x")
        if key in self._variants:
            return "variant", self._variants[key]
        if _RELEASE.fullmatch(key):
            return "release", key
        # Where a family has tuned variants, its plain name already means the base model.
        is_base = key in ("base", "pt") and self.entry.variants
        return ("ignored", key) if key == "hf" or is_base else None


def _size_key(key: str) -> str:
    """Equal for 1.3B, 1.30b and 1300M."""
    if not (found := _PARAMETER_COUNT.fullmatch(key)):
        return key
    millions = Decimal(found[2]) * (1000 if found[3] == "b" else 1)
    count, unit = (millions / 1000, "b") if millions >= 1000 else (millions, "m")
    return f"{found[1] or ''}{count.normalize():f}{unit}"
