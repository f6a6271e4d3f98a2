"""The ways in which running text may spell a table's label, as keys to look up."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from tasks.resolve.names import join_tokens

MOST_WORDS = 12
"""Longer labels are descriptions, which no sentence repeats."""

Change = Literal["added", "removed"]


class Sureness(IntEnum):
    """How sure it is that some words name a label."""

    FRAGMENT = 1
    """A few words of the label, a bare number, or the X of a `w/o X` row. It needs other proof."""
    SHORTENED = 2
    """The label without its brackets or size, its initials, or a role such as "our model"."""
    RESPELLED = 3
    """All of one level of the label, reordered, in the plural or with abbreviations written out."""
    EXACT = 4
    """All of one level of the label, apart from case, spaces, punctuation and citations."""


class Word(NamedTuple):
    """A number, a run of letters or a sign, and where it stands in its text."""

    text: str
    start: int
    end: int
    meaning: str
    """Equal for a word, its plural and its abbreviation. Empty for one such as "the" or "model"."""
    is_cut: bool = False
    """Whether `meaning` is only its beginning, as a label may abbreviate it."""


class Spelling(NamedTuple):
    """A key under which a label is found."""

    key: str
    sureness: Sureness
    change: Change | None = None


def _by_word(groups: str) -> dict[str, str]:
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


_LANGUAGES = _by_word(
    "en english eng, de german deu, fr french fra, es spanish spa, zh chinese ch, ru russian,"
    "ro romanian, cs czech, ja japanese jp, it italian, pt portuguese, nl dutch, ar arabic,"
    "tr turkish, fi finnish, vi vietnamese, ko korean, hi hindi, he hebrew, et estonian,"
    "lv latvian, pl polish, sv swedish, th thai, el greek, bg bulgarian, hu hungarian"
)
_ABBREVIATIONS = _by_word(
    "accuracy acc accuracies, average avg ave averaged, precision prec, recall rec,"
    "perplexity ppl, parameter param params, dev development, validation val valid,"
    "error err, attention attn att, embedding emb embed, character char, sentence sent,"
    "document doc, correlation corr, similarity sim, finetune ft finetuned finetuning,"
    "iteration iter,"
    "pretrain pretrained pretraining, 0 zero, 1 one, 2 two, 3 three, 4 four, 5 five,"
    "+ with w/ plus adding add added using incorporating including addition,"
    "- without w/o wo no minus removing remove removed removal excluding dropping ablating"
    " omitting discarding disabling"
)
_MEANINGS = _LANGUAGES | _ABBREVIATIONS
_FILLER = re.compile(
    r"the|an?|of|to|our|ours|proposed|(?:model|method|system|approach|dataset|task|set|score"
    r"|metric|benchmark|variant|version|setting|module|component|measure|value)(?:e?s)?|corpus"
)
FUNCTION_WORD = re.compile(
    r"an?d?|the|of|to|in|on|at|by|for|from|or|as|is|it|be|we|no|not|all|both|each|only|per|vs|than"
    r"|with|without|best|other|others|same|none|this|that|our|ours|et|al|more|most|over|one|two"
    r"|yes|our|new|high|low|higher|lower|better|performance|results?|table|\W"
)
_WORD = re.compile(
    r"(?i:\bw/o\b|\bw/(?![^\W\d_]/)|\b(?:fine[- ]tun|pre-train)(?:ed?|ing)?\b)"
    r"|\d+(?:\.\d+)*|[^\W\d_]+|[+&]"
)
_SMALL_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789" * 2)
_REFERENCE = r"[^()\[\]]*(?:\bet al\b|[^\W\d_],? \(?(?:19|20)\d\d[a-z]?\b)[^()\[\]]*"
_CITATION = re.compile(
    rf"\[[\d,;\s–-]+\]|\[[A-Z][A-Za-z+]*\d\d[a-z]?\]|[(\[]{_REFERENCE}[)\]]"
    r"|\((?:19|20)\d\d[a-z]?\)|(?<=\s)[A-Z][\w-]+ et al\b.*"
)
_AUTHORS = re.compile(r"([A-Z][\w-]+ (?:et al\b|(?:and|&) [A-Z][\w-]+))\W{0,4}(\d{4}[a-z]?)?")
_REMARK = re.compile(
    r" #\d+$|^\(?(?:\d{1,2}|[a-z])[).:] |\((?:ours?|proposed|this (?:work|paper)|%)\)"
    r"|\^(?:[+\d,]+|[a-z])$",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_SIZE = re.compile(r"[-_ ]\(?(?:\d+x)?\d+(?:\.\d+)?[BbMm]\b\)?")
_MINUS = re.compile(r"(?:^|(?<=\s))[-−–—]+\s*(?=[^\W\d_])|−")
_SPACED_DASH = re.compile(r"(?<=\S) [-–—] (?=\S)")
_LETTER_METRICS = {"P": "precision", "R": "recall", "F": "F1", "F1": "F", "EM": "exact match"}


@lru_cache(maxsize=2**14)
def _plain(word: str) -> tuple[str, str]:
    text = unicodedata.normalize("NFKC", word).casefold().replace("&", "and")
    text = text.replace("-", "").replace(" ", "")
    if _FILLER.fullmatch(text):
        return text, ""
    singular = text.removesuffix("s") if len(text) > 3 and not text.endswith("ss") else text
    return text, _MEANINGS.get(text) or _MEANINGS.get(singular, singular)


def words_of(text: str) -> list[Word]:
    return list(_words(text))


@lru_cache(maxsize=2**9)
def _words(text: str) -> tuple[Word, ...]:
    """Cached, since a sentence is read again for each table."""
    words = []
    for found in _WORD.finditer(text.translate(_SMALL_DIGITS)):
        plain, meaning = _plain(found[0])
        words.append(Word(plain, found.start(), found.end(), meaning))
    return tuple(words)


def exact_key(words: Sequence[Word]) -> str:
    return "=" + join_tokens([it.text for it in words])


def loose_key(words: Sequence[Word]) -> str:
    """Ignores the order of words, except between languages and around "with" and "without"."""
    sign = ""
    meanings, languages = [], []
    for word in words:
        if word.meaning in ("+", "-"):
            sign = word.meaning
        elif word.meaning in _LANGUAGES:
            languages.append(sign + word.meaning)
        elif word.meaning:
            meanings.append(sign + word.meaning)
    # A last sign belongs to the name, as in HumanEval+.
    last = [sign] if words and words[-1].meaning == sign != "" else []
    return " ".join([*sorted(meanings), *languages, *last])


def bare_name(level: str) -> str:
    """One level of a label without its citation, its row number and remarks such as "(ours)"."""
    name = _REMARK.sub("", level).strip()
    return _CITATION.sub("", name).strip() or name


@lru_cache(maxsize=2**12)
def split_change(level: str) -> tuple[str, Change | None]:
    """What stands before the last "+" or "w/o" of a label's level, and which of them it is."""
    name = _MINUS.sub(" w/o ", bare_name(level))
    for word in reversed(words_of(name)[:-1]):
        if word.meaning in ("+", "-"):
            return name[: word.start].strip(" (,-_"), "added" if word.meaning == "+" else "removed"
    return name, None


@lru_cache(maxsize=2**12)
def spellings_of(level: str) -> tuple[Spelling, ...]:
    """For one level of a label: the `BLEU` or the `En-De` of `En-De / BLEU`."""
    best: dict[str, Spelling] = {}
    for spelling in _spellings(level):
        known = best.get(spelling.key)
        if spelling.key.strip("=+-") and (not known or known.sureness < spelling.sureness):
            best[spelling.key] = spelling
    return tuple(best.values())


def _spellings(level: str) -> Iterator[Spelling]:
    # A dash between two spaces may only separate the parts of a name.
    if (joined := _SPACED_DASH.sub(" ", level)) != level:
        yield from _spellings(joined)
    name = _MINUS.sub(" w/o ", bare_name(level)).strip()
    words = words_of(name)
    if len(words) > MOST_WORDS:
        return
    signs = [at for at, it in enumerate(words[:-1]) if it.meaning in ("+", "-")]
    changes: dict[int, Change] = {
        at: "added" if words[at].meaning == "+" else "removed" for at in signs
    }
    change = changes[signs[-1]] if signs else None
    if not any(it.text.isalpha() for it in words):
        yield Spelling(exact_key(words), Sureness.FRAGMENT)
        return
    for whole in {level, bare_name(level), name}:
        if whole == name or not _MINUS.search(whole):
            yield Spelling(exact_key(words_of(whole)), Sureness.EXACT, change)
    yield Spelling(loose_key(words), Sureness.RESPELLED, change)
    for shorter in _shortened(level, name):
        yield from _both_keys(words_of(shorter), Sureness.SHORTENED, change)
    for at, end in zip(signs, [*signs[1:], len(words)], strict=False):
        yield Spelling(loose_key(words[at:end]), Sureness.SHORTENED, changes[at])
        bare = Sureness.SHORTENED if changes[at] == "added" else Sureness.FRAGMENT
        yield from _both_keys(words[at + 1 : end], bare, changes[at])
    for value in re.findall(r"= ?(\d[\d.]*)", name):
        yield Spelling(exact_key(words_of(value)), Sureness.FRAGMENT)
    yield from _fragments(words[: signs[0]] if signs else words)
    for at, end in zip(signs, [*signs[1:], len(words)], strict=False):
        for word in words[at + 1 : end]:
            if len(word.meaning) > 2 and not FUNCTION_WORD.fullmatch(word.text):
                yield Spelling(loose_key([words[at], word]), Sureness.FRAGMENT, changes[at])


def _both_keys(words: Sequence[Word], sureness: Sureness, change: Change | None) -> list[Spelling]:
    if not any(it.text.isalpha() and it.meaning for it in words):
        return []
    return [Spelling(key(words), sureness, change) for key in (exact_key, loose_key)]


def _shortened(level: str, name: str) -> Iterator[str]:
    outside = _BRACKETS.sub(" ", name).strip()
    yield outside
    yield _SIZE.sub("", name)
    yield _SIZE.sub("", outside)
    if number := re.match(r"([A-Z]{1,2}\d{1,2}): ", level):
        yield number[1]
    if authors := _AUTHORS.search(level):
        yield from (authors[0], authors[1])
    if outside in _LETTER_METRICS:
        yield _LETTER_METRICS[outside]
    if rouge := re.fullmatch(r"R-?([12L])", outside):
        yield f"ROUGE-{rouge[1]}"
    initials = "".join(it[0] for it in re.findall(r"[^\W\d_]+", outside))
    if len(initials) >= 3 and initials.isupper():
        yield initials
    for inside in _BRACKETS.findall(name):
        if inside.isupper() and inside.isalpha() and inside[0] == outside[:1] and len(inside) > 1:
            yield inside


def _fragments(words: Sequence[Word]) -> Iterator[Spelling]:
    """Each run of up to four words that cuts no word such as `GPT4` or `7B` in two."""
    cuts = [at for at in range(1, len(words)) if words[at].start > words[at - 1].end]
    cuts = [0, *cuts, len(words)]
    for number, start in enumerate(cuts):
        for end in cuts[number + 1 : number + 5]:
            run = words[start:end]
            if not all(FUNCTION_WORD.fullmatch(it.text) or not it.meaning for it in run):
                yield from _both_keys(run, Sureness.FRAGMENT, None)
