"""The names by which a row or column is recognized in another table, of any paper."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from quality.labels import LABEL_JOINER
from tasks.extract.provenance import MARK
from tasks.resolve.names import join_tokens, prose_key, spelling_key, tokens_of
from tasks.resolve.vocabulary import Vocabulary

_MOST_TOKENS_IN_NAME = 8
_MOST_WORDS_IN_SYSTEM = 3
_FEWEST_WORDS_IN_TITLE, _MOST_WORDS_IN_TITLE = 7, 40

_REPEAT_NUMBER = re.compile(r" #\d+$")
_CITATION = re.compile(
    r"\[[\d,;– -]+\]|[(\[][^()\[\]]{0,80}(?:\bet al\b|\b(?:19|20)\d\d[a-z]?\b)[^()\[\]]{0,20}[)\]]"
    r"|(?<=\w )[A-Z][\w-]+ et al\b\.?"
)
_REMARK = re.compile(
    r"[(\[](?:ours?|this (?:work|paper)|proposed|%|[↑↓])[)\]]|[%↑↓#]", re.IGNORECASE
)
_ONLY_SIZE = re.compile(r"[\d.]+ ?[BM]|tiny|small|base|medium|large|xx?l", re.IGNORECASE)
# Tables of architectures and hyperparameters head one setting in many ways.
_SETTINGS = {
    "layers": r"(?:n|num|no|numberof)?(?:hidden)?layers?",
    "heads": r"(?:n|num|no|numberof)?(?:attention|attn)?heads?",
    "hidden size": r"hidden(?:size|dim(?:ension)?)|(?:model)?dim(?:ension)?|dmodel",
    "parameters": r"(?:n|num|no|numberof)?param(?:eter)?s?(?:count)?",
    "learning rate": r"lr|learningrate",
    "sequence length": r"(?:seq(?:uence)?|context)len(?:gth)?",
    "vocabulary size": r"vocab(?:ulary)?(?:size)?",
    "accuracy": r"acc(?:uracy)?",
    "average": r"avg|average",
}
_SETTING = re.compile("|".join(f"({it})" for it in _SETTINGS.values()))


class LineName(NamedTuple):
    """A label without its citations, marks and "(ours)"."""

    key: str
    last_key: str
    """Of its last part, without the headings of its groups."""
    words: list[str]


def line_name(label: str, vocabulary: Vocabulary, own_system: str | None = None) -> LineName:
    """A label that is only a size, such as `7B`, means that size of the paper's own system."""
    parts = bare_parts(label)
    if own_system and len(parts) == 1 and _ONLY_SIZE.fullmatch(parts[0]):
        parts = [f"{own_system} {parts[0]}"]
    parts = [_usual_spelling(it) for it in parts]
    whole = " ".join(parts)
    key = vocabulary.label_key
    return LineName(key(whole), key(parts[-1]), sorted(set(tokens_of(whole))))


def bare_parts(label: str) -> list[str]:
    parts = []
    for part in _REPEAT_NUMBER.sub("", label).split(LABEL_JOINER):
        part = _REMARK.sub("", MARK.sub("", part)).strip()
        uncited = _CITATION.sub("", part).strip()
        # In "Lee et al. (2020)" the citation is the name.
        parts.append(uncited if uncited and "et al" not in uncited else part)
    return [it for it in parts if it] or [label]


def _usual_spelling(part: str) -> str:
    found = _SETTING.fullmatch(spelling_key(part))
    return list(_SETTINGS)[found.lastindex - 1] if found and found.lastindex else part


def system_in_title(title: str | None) -> str | None:
    """The name before the colon in "Falcon: ...", or in "Falcon Technical Report"."""
    name, *rest = re.split(r":| [-–—] | Technical Report", title or "", maxsplit=1)
    return name.strip() if rest and 0 < len(name.split()) <= _MOST_WORDS_IN_SYSTEM else None


def shortened_title_keys(title: str) -> list[str]:
    """A short word or a number is never left out, since `II`, `not` or `2` makes another paper."""
    words = title.split()
    if not _FEWEST_WORDS_IN_TITLE <= len(words) <= _MOST_WORDS_IN_TITLE:
        return []
    optional = (at for at, word in enumerate(words) if word.isalpha() and len(word) > 3)
    return [prose_key(" ".join(words[:at] + words[at + 1 :])) for at in optional]


def starts_with_name(part: str, name: str) -> bool:
    """`Falcon-7B` starts with Falcon, and `FalconX` does not."""
    tokens = tokens_of(part)[:_MOST_TOKENS_IN_NAME]
    return spelling_key(name) in {join_tokens(tokens[:end]) for end in range(1, len(tokens) + 1)}


def spelling_keys_in(text: str) -> Iterator[str]:
    """The `spelling_key` of every short run of words, for looking labels up in a sentence."""
    tokens = tokens_of(text)
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _MOST_TOKENS_IN_NAME, len(tokens)) + 1):
            yield join_tokens(tokens[start:end])
