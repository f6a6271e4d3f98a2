"""Finds the sentences that credit a result to a change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tasks.extract.credits import wording
from tasks.extract.credits.wording import Cue
from tasks.extract.figures import figures_in
from tasks.extract.notes.amounts import numbers_in
from tasks.extract.sentences import Sentence
from tasks.read.named_grids import NamedGrid

_MOST_NUMBERS = 12
_BEFORE_A_RESULT = re.compile(
    r"\b(?:from|to|by|of|vs\.?|versus|against|costs|adds|gains|worth) $|[→+] ?$"
)
_BEFORE_A_GAIN = re.compile(
    r"(?:\b(?:by|(?:cost|add|gain|yield|bring|buy|net|earn|save|shave|cut|explain)(?:s|ed)?|worth"
    r"|brought|(?:contribut|giv|provid|los)(?:es?|ed)|gave|lost|(?:account(?:s|ed)?"
    r"|responsible) for)(?: (?:us|an?|the|about|around|only|just|another|further|extra|additional"
    r"|roughly|nearly))* |\+)$"
)
_AFTER_A_GAIN = re.compile(
    r"-(?:point|pt|pp)\b|-[A-Za-z]+ (?:gain|drop|improvement|boost|gap)| (?:more|fewer) [a-z]"
    r"| extra points"
)
_A_SHARE = re.compile(
    r" (?:of (?:the |its |all )?)?(?:(?:more|fewer|less|extra|additional|training|trainable) )*"
    r"(?:param\w*|data|tokens|labels|compute|FLOPs|memory|epochs|steps|samples|examples)\b"
)
_JOINS_SCORES = re.compile(r"[^\d]{0,25}(?:\bto|→|->|⇒) ?|[^\d]{0,30}\b(?:vs\.?|versus|against) ")


@dataclass(frozen=True)
class Amount:
    """A number that may be a score, or the gap between two scores."""

    digits: str
    printed: str
    percent: bool = False
    gain: bool = False
    """Whether the words around it call it a change."""
    at_least: bool = False
    paired: bool = False
    """Whether it is set against the amount before it, as in `from 1.2 to 3.4` or `1.2 vs. 3.4`."""


@dataclass(frozen=True)
class Phrase:
    """The words for what is credited."""

    words: str
    cue: Cue


@dataclass(frozen=True)
class StatedCredit:
    """A sentence that may credit a change. Whether it does depends on the rows that it fits."""

    sentence: int
    """The position of the sentence."""
    phrases: tuple[Phrase, ...]
    """Empty if it gives a change in a score, in a wording that does not show the cause."""
    amounts: tuple[Amount, ...]
    removes: bool = False
    continues: int | None = None
    """The sentence before it, if one of the two has the cause and the other the figures."""


def find_credits(tables: Sequence[NamedGrid], sentences: Sequence[Sentence]) -> list[StatedCredit]:
    credits = []
    for at, sentence in enumerate(sentences if tables else ()):
        text = sentence.text
        reports = wording.reports_an_effect(text)
        if not (reports or wording.SETS_NUMBERS_APART.search(text)) or wording.DENIES.search(text):
            continue
        phrases, amounts, continues = wording.credited_in(text), _amounts(text), None
        if at and sentences[at - 1].passage == sentence.passage:
            before = sentences[at - 1].text
            if not amounts and phrases and wording.POINTS_BACK.match(text):
                amounts, continues = _amounts(before), at - 1
            elif amounts and wording.CONTINUES.match(text):
                phrases, continues = phrases + wording.credited_in(before), at - 1
        is_exact = any("." in it.digits or it.percent or it.gain for it in amounts)
        if (reports and (phrases or amounts)) or is_exact:
            said = tuple(Phrase(*it) for it in phrases)
            removes = bool(wording.REMOVES.search(text))
            credits.append(StatedCredit(at, said, amounts, removes, continues))
    return credits


def _amounts(text: str) -> tuple[Amount, ...]:
    amounts = tuple(_numbers(text)) if any(map(str.isdigit, text)) else ()
    return amounts if len(amounts) <= _MOST_NUMBERS else ()


def _numbers(text: str) -> Iterator[Amount]:
    """The sentence's figures, and the whole numbers that stand where a result would."""
    figures = {it.start: it for it in figures_in(text)}
    spans = {it.start: (it.end, it.digits, it.unit) for it in figures.values()}
    for start, end, _, cell, _ in numbers_in(text):
        is_placed = _BEFORE_A_RESULT.search(text[max(0, start - 9) : start])
        if cell.digits and not cell.power and (is_placed or _AFTER_A_GAIN.match(text, end)):
            spans.setdefault(start, (end, cell.digits, cell.unit))
    last = None
    for start, (end, digits, unit) in sorted(spans.items()):
        figure = figures.get(start)
        if _A_SHARE.match(text, end):
            continue
        if (
            unit == "×"
            or text.endswith("factor of ", 0, start)
            or (figure and figure.link == "range")
        ):
            continue
        gain = bool(figure and (figure.gain or unit == "points")) or bool(
            _BEFORE_A_GAIN.search(text[max(0, start - 45) : start])
            or _AFTER_A_GAIN.match(text, end)
        )
        paired = last is not None and bool(
            (figure and figure.link in ("to", "versus"))
            or _JOINS_SCORES.fullmatch(text, last, start)
        )
        at_least = bool(figure and figure.hedge == "above")
        yield Amount(digits, text[start:end], unit == "%", gain, at_least, paired and not gain)
        last = None if gain else end
