"""Finds the name of a technique that no list has, as in "introduces spectral token pruning".

A note's writer paraphrases freely, so a phrase counts only if it ends in a noun for a technique,
and only its words that are not everyday ones are held against the paper.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tasks.extract.notes.everyday_words import EVERYDAY_WORDS, GENERAL_WORDS
from tasks.extract.notes.passages import word_set

_TOKEN = re.compile(r"[^\W_]+(?:[-‐–'’][^\W_]+|\.\d+)*\+*|\S")
_HYPHEN = re.compile("[-‐–]")
_NOT_ITSELF = re.compile(r"^non-|-(?:free|less|like|style|era|type|inspired|shaped)$", re.I)
_DETERMINERS = word_set("a an the its their both also two three several some another one")
_CONTINUING = word_set(", and plus")
_LINKING = word_set("with alongside called named dubbed termed")
_STOPS = word_set(
    """a an the of in on at to for from with by as and or but that which who whose when where while
    is are was were be been has have had it its their this these those into onto across between
    during through throughout per within under after via using plus so such each every all both
    called named dubbed termed based applied trained used not only also up down out off alongside
    along among around about then thus here there toward towards inside instead because vs"""
)
# Nouns that say only that something is a technique.
_GENERAL_HEADS = word_set(
    """mechanism scheme method technique strategy module algorithm trick procedure approach
    framework architecture layer block component stage step phase term function rule pipeline
    protocol recipe paradigm formulation variant operator operation unit head network model system
    analysis process criterion policy pass"""
)
_HEADS = word_set(
    """attention norm loss objective regularizer regulariser penalty optimizer optimiser schedule
    scheduler sampler decoder encoder router gate tokenizer tokeniser embedding adapter activation
    convolution kernel cache memory buffer estimator prior curriculum dropout decay warmup search
    descent momentum parallelism mixture ensemble bottleneck connection residual softmax transform
    filter mask bias reward critic verifier discriminator classifier controller preconditioner
    solver quantizer noise replay retrieval reranker retriever fusion compression projection
    recurrence constraint correction selection injection expansion diffusion precision surgery
    feedback guidance transfer alignment refinement shuffle rollout prediction reconstruction
    decomposition supervision inference sparsity codebook probe reset restart"""
)
_HEAD_ENDING = re.compile(
    r"(?!finding|consisting|observation|understanding|limitation).{3,}(?:ing|ation)$"
)
_NAME = re.compile(r"[A-Z]|[a-z]+[A-Z]")
_ENDINGS = re.compile(r"(?:s|es|d|ed|ing|ly|er|est|ness|ation|able)$")
_ENDS_IN_S = re.compile(r"[a-z-]*[^sui\W](?<!bia)(?<!ic)s")
_VERB_FORM = re.compile(rf"{_ENDS_IN_S.pattern}|[a-z]+ing")
_LONGEST = 6
# So that British and American spellings are one.
_EVERYDAY = {it.replace("is", "iz") for it in EVERYDAY_WORDS | _GENERAL_HEADS | _STOPS}
_GENERAL = {it.replace("is", "iz") for it in GENERAL_WORDS}


class Phrase(NamedTuple):
    """What may be the name of a technique."""

    text: str
    span: range
    is_name: bool
    own_words: tuple[str, ...]
    """Its words that are not everyday ones."""
    telling_words: tuple[str, ...]
    """Those of them that are not the field's general words either."""


def phrases_at(
    text: str, start: int, opens_sentence: bool, is_introduced: bool
) -> Iterator[Phrase]:
    """The phrase that begins there, and those listed with it.

    What a paper is said to have introduced may end in any noun.
    """
    run: list[re.Match[str]] = []
    is_first = True
    for token in _TOKEN.finditer(f"{text} .", start):
        word = token[0].lower()
        if not run and word in _DETERMINERS:
            continue
        if word[0].isalnum() and (word not in _STOPS or _is_inside_name(text, token, run)):
            run.append(token)
            continue
        # After a comma or "and" may come another verb: "uses X, reducing Y".
        if run and not is_first and _VERB_FORM.fullmatch(run[0][0]) and len(run) > 1:
            return
        nouns = _noun_phrase(run, opens_sentence and is_first)
        if phrase := _phrase_in(text, nouns, opens_sentence, is_introduced and is_first):
            yield phrase
        if len(nouns) < len(run) or not (word in _CONTINUING or (run and word in _LINKING)):
            return
        run, is_first = [], False


def is_common_word(word: str) -> bool:
    """Whether its capital at the start of a sentence is no sign of a name."""
    word = word.lower()
    return _is_among(word, _EVERYDAY) or _is_among(word, _GENERAL) or _is_head(word, 1)


def _is_inside_name(text: str, token: re.Match[str], run: list[re.Match[str]]) -> bool:
    """As `of` is in `Mixture of Depths`."""
    following = text[token.end() + 1 : token.end() + 2]
    return token[0] == "of" and bool(run) and run[-1][0][0].isupper() and following.isupper()


def _noun_phrase(run: list[re.Match[str]], is_subject: bool) -> list[re.Match[str]]:
    """Up to the first word that is probably a verb or an adverb."""
    for at, token in enumerate(run[:_LONGEST]):
        if not at:
            continue
        word, before = token[0], run[at - 1][0]
        after_noun = _is_head(before.lower(), at - 1) or _has_inner_capital(before)
        # "Token pruning improves" is no "a layer pruning tokens".
        following = run[at + 1][0] if at + 1 < len(run) else ""
        has_object = following and not (is_subject and _ENDS_IN_S.fullmatch(following))
        is_participle = word.endswith("ed") or (word.endswith("ing") and has_object)
        is_plural = not is_subject and not following
        is_verb = _ENDS_IN_S.fullmatch(word) and not (is_plural or _is_head(word, at))
        if _ENDS_IN_S.fullmatch(before) or is_verb or (after_noun and is_participle):
            return run[:at]
        if word.endswith("ly") and after_noun:
            return run[:at]
    return run[:_LONGEST]


def _phrase_in(
    text: str, run: list[re.Match[str]], opens_sentence: bool, any_noun: bool
) -> Phrase | None:
    if name := _name_in(run, opens_sentence):
        span = range(name[0].start(), name[-1].end())
        return Phrase(text[span.start : span.stop], span, True, *_own_words(name))
    if heads := [at for at, it in enumerate(run) if _is_head(it[0].lower(), at)]:
        run = run[: heads[-1] + 1]
    elif not (any_noun and _own_words(run)[1]):
        return None
    while len(run) > 2 and _is_among(run[0][0].lower(), _EVERYDAY):
        run = run[1:]
    own, telling = _own_words(run)
    # In "Capability decays", the last word is a verb.
    if opens_sentence and len(own) == 1 and _ENDS_IN_S.fullmatch(own[0]) and own[0] == run[-1][0]:
        return None
    if not own or (len(run) < 2 and not _HYPHEN.search(run[0][0])):
        return None
    span = range(run[0].start(), run[-1].end())
    return Phrase(text[span.start : span.stop], span, False, own, telling)


def _own_words(run: list[re.Match[str]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    kept = (it[0].lower() for it in run if not _NOT_ITSELF.search(it[0]))
    words = [part for it in kept for part in _HYPHEN.split(it)]
    own = tuple(it for it in words if it.isalpha() and len(it) > 3 and not _is_among(it, _EVERYDAY))
    return own, tuple(it for it in own if not _is_among(it, _GENERAL))


def _name_in(run: list[re.Match[str]], opens_sentence: bool) -> list[re.Match[str]]:
    """The first words in a row with capitals that a sentence's start does not explain."""
    name: list[re.Match[str]] = []
    for token in run:
        if _NAME.match(token[0]) or (name and token[0] == "of"):
            name.append(token)
        elif name:
            break
    if not name or any("'" in it[0] or "’" in it[0] for it in name):
        return []
    parts = [part for it in name for part in _HYPHEN.split(it[0])]
    if opens_sentence and name[0].start() == 0 and not _has_inner_capital(parts[0]):
        # Title case alone names nothing there.
        return []
    if len(name) == 1 and len(parts) > 1 and parts[-1].islower():
        # "Gaussian-weighted" only describes.
        return []
    is_ordinary = all(
        _is_among(it.lower(), _EVERYDAY) or len(it) < 3 or it.isdigit() for it in parts
    )
    return [] if is_ordinary else name


def _has_inner_capital(word: str) -> bool:
    return word[1:] != word[1:].lower()


def _is_head(word: str, position: int) -> bool:
    *before, last = _HYPHEN.split(word)
    singular = last if last.endswith("ss") or last in ("bias", "analysis") else _singular(last)
    if singular in _HEADS or singular in _GENERAL_HEADS:
        return True
    return bool((position or before) and _HEAD_ENDING.match(singular))


def _singular(word: str) -> str:
    return re.sub(r"(?:(?<=ss)|(?<=ch))es$|s$", "", re.sub("ies$", "y", word))


def _is_among(word: str, words: set[str]) -> bool:
    """In any form."""
    if "-" in word:
        return all(len(it) < 4 or _is_among(it, words) for it in word.split("-"))
    bare = _ENDINGS.sub("", word)
    forms = (word, _singular(word), bare, f"{bare}e", bare[:-1], re.sub("i$", "y", bare))
    others = (f"{word}d", f"{bare}s", f"{bare}ed", f"{bare}ing", f"{bare}ate")
    return not words.isdisjoint(it.replace("is", "iz") for it in (*forms, *others))
