"""Reads each number of a sentence with the words around it: its unit, its hedge, and whether it
is a value or a gain."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from tasks.extract.figures.clauses import Span, clauses_of
from tasks.extract.figures.comparisons import Comparison, comparisons_of
from tasks.extract.notes.amounts import numbers_in
from tasks.read.cells import read_cell

Hedge = Literal["about", "above", "below", "up to"]
Link = Literal["list", "to", "versus", "range"]

MOST_FIGURES = 40
"""A sentence with more is a table that was read as text."""
_REACH = 70

_PART = re.compile(r"\d[\d,]*(?:\.\d+)?%?|\.\d+%?")
_HEDGES: dict[Hedge, str] = {
    "up to": r"up ?to|as (?:much|high|large|many|low|little) as|at most|a maximum of",
    "about": r"about|around|approximately|approx\.|roughly|nearly|almost|close to|circa|some"
    r"|near|[~∼≈≃]",
    "above": r"over|(?:more|greater|higher|larger|better) than|above|at least|exceed\w*|beyond"
    r"|a minimum of|upwards of|[>≥]=?",
    "below": r"under|(?:less|lower|fewer|smaller) than|below|within|[<≤]=?",
}
_HEDGE = {
    hedge: re.compile(rf"(?:\b|(?=\W))(?:{words})\s*(?:an? )?$", re.IGNORECASE)
    for hedge, words in _HEDGES.items()
}
_FILLER = (
    rf"(?:(?:{'|'.join(_HEDGES.values())}|an?|only|just|another|further|additional|full|mere"
    r"|absolute|relative(?:ly)?|average|margins?|factor|large|significant|substantial|of|between"
    r"|actually|still|ranging (?:from|between))\s*){0,5}"
)
_CHANGE = (
    r"(?:improvement|gain|increase|increment|boost|drop|decrease|decline|reduction|degradation"
    r"|margin|gap|difference|advantage|lead|speed-?up|enhancement|rise|jump|lift|saving|deficit)s?"
)
_GAIN_BEFORE = re.compile(
    rf"(?:(?<!followed )(?<!achieved )(?<!obtained )\bby"
    rf"|\b{_CHANGE}(?: (?:in|on|over|of|for)(?: [\w@-]+){{1,3}})? (?:of|is|are|was|reaches)"
    rf"|\b{_CHANGE}[^,;]{{0,45}} (?:rang|var)\w+ (?:from|between)"
    r"|\b(?:gap|difference) between [^,;]{1,55} (?:is|was)"
    r"|\b(?:improve[sd]?|gain(?:s|ed|ing)?|drop(?:s|ped)?|increase[sd]?|decrease[sd]?|costs"
    r"|los(?:es|ing|t)|fell|rose)"
    rf")\s+{_FILLER}\(?$",
    re.IGNORECASE,
)
_NOT_A_UNIT = (
    r"(?!(?:and|or|with|which|while|but|is|are|was|on|for|to|an?|the|of|at|in|as|\w+ing)\b)"
)
_GAIN_AFTER = re.compile(
    rf"(?: {_NOT_A_UNIT}[\w@/-]+){{0,3}} (?:{_CHANGE}|higher|lower|better|worse|more|less|fewer"
    r"|larger|smaller|greater|faster|slower|ahead|behind|above|below|absolute|relative)\b",
    re.IGNORECASE,
)
_UNIT_AFTER = re.compile(
    r"\s?(?:(?P<points>%? ?(?:(?!data)[\w-]+ ){0,2}(?:points?|pts?|pp|p\.p)\b)"
    r"|(?P<percent>%|per ?cent\b)|(?P<times>×(?! ?\d)|times\b|-fold\b))"
)
_LINKS: dict[Link, re.Pattern[str]] = {
    "versus": re.compile(r"(?: [\w@-]+)?,? ?\(?(?:v\.?s\.?|versus|against|compared (?:to|with)) ?"),
    "to": re.compile(r"(?: [\w@-]+)?(?: \([^()]{1,40}\))? ?(?:(?:up |down )?to|→|⇒|->|−→) ?"),
    "range": re.compile(r" ?[-–—~∼] ?"),
    "list": re.compile(r" ?(?:/|,|,? and|,? or|&) ?"),
}
_BETWEEN = re.compile(r"\b(?:between|rang\w+(?: \w+)? from|var\w+ from) $", re.IGNORECASE)
_SECOND_GAIN = re.compile(r"(?: (?!from|to)[\w@()+/-]+){1,5},? and ")
_BEFORE_A_SCORE = re.compile(
    r"\b(?:(?:achiev|reach|obtain|attain|scor)(?:e[sd]?|s|ing)|(?:runs?|running|ran) at"
    r"|(?:score|rate|accuracy|[A-Z]{2,5}\d?) (?:of|is|was)) (?:only )?$"
)
_METRIC_AFTER = re.compile(r" (?:BLEU|ROUGE|F1|m?AP|m?IoU|EM|WER|FPS|fps|AUC|Elo)\b")
_P_VALUE = re.compile(r"\b[pP](?:[- ]values?)? ?[<≤>] ?$")
_TILDE_OF_A_RANGE = re.compile(r"\d[%×]? ?[~∼] ?$")
_UNSPACED_VERSUS = re.compile(r"vs\.(?=\d+\.\d)")
"""As a PDF may give "7.1 vs. 6.4"."""
_FROM = re.compile(r"\bfrom\b[^,;]{0,40}$", re.IGNORECASE)


@dataclass(frozen=True)
class StatedFigure:
    """A number in a sentence that may be a result, or the gap between two results."""

    sentence: int
    """The position of its sentence."""
    start: int
    end: int
    """Offsets in the sentence. They take in a sign and a `%`."""
    digits: str
    """As in `CellRow.digits`: with the printed precision, and a sign only if one is printed."""
    unit: str | None = None
    """`%`, `points`, `×`, or a unit that a cell may have, such as `ms`."""
    gain: bool = False
    """Whether it is a change or a ratio rather than a value."""
    hedge: Hedge | None = None
    link: Link | None = None
    """How it follows the figure before it: `1.2 and 3.4`, `from 1.2 to 3.4`, `1.2 vs. 3.4` or
    `1.2–3.4`. Figures that are linked form a group, and share a clause."""
    position: int = 0
    group_size: int = 1
    clause: Span = (0, 0)
    """The part of the sentence that says what it is a figure of."""
    rival: Span = (0, 0)
    """The part that names what its subject is compared with. It is empty if there is none."""
    comparison: Comparison | None = None
    """For a gain whose clause says what it is a gain over."""


def figures_in(text: str, sentence: int = 0) -> list[StatedFigure]:
    """The figures of one sentence. Years, references and most whole numbers are left out."""
    numbers = [_with_words(text, it) for it in _numbers(text, sentence)]
    # "Gains of 1.2 on A and 3.4 on B" says only once that they are gains.
    for at, (last, number) in enumerate(pairwise(numbers), 1):
        if numbers[at - 1].gain and _SECOND_GAIN.fullmatch(text, last.end, number.start):
            numbers[at] = replace(number, gain=True)
    groups = [it for it in _groups(text, numbers) if any(_may_be_result(text, on) for on in it)]
    if sum(map(len, groups)) > MOST_FIGURES:
        return []
    figures = []
    # A gain does not end a value's clause, as in "X falls by 4 points, to 40.5".
    for gain in (False, True):
        alike = [group for group in groups if group[0].gain == gain]
        spans = [(group[0].start, group[-1].end) for group in alike]
        comparisons = comparisons_of(text, spans) if gain else [None] * len(spans)
        clauses = clauses_of(text, spans)
        for group, (clause, rival), compared in zip(alike, clauses, comparisons, strict=True):
            figures += [
                replace(
                    it,
                    position=at,
                    group_size=len(group),
                    clause=clause,
                    rival=rival,
                    comparison=compared,
                )
                for at, it in enumerate(group)
            ]
    return sorted(figures, key=lambda it: it.start)


def _numbers(text: str, sentence: int) -> Iterator[StatedFigure]:
    for start, end, _, cell, _ in numbers_in(_UNSPACED_VERSUS.sub("vs ", text)):
        if _P_VALUE.search(text[max(0, start - 12) : start]):
            continue
        if cell.digits and not cell.power and cell.comma != "decimal":
            if cell.uncertainty is not None and (first := _PART.search(text, start, end)):
                end = first.end()
            yield StatedFigure(sentence, start, end, cell.digits, cell.unit)
        elif cell.parts and not re.search(r"[^\d.,%/–-]", text[start:end]):
            for part in _PART.finditer(text, start, end):
                if digits := read_cell(part[0]).digits:
                    yield StatedFigure(sentence, *part.span(), digits, cell.unit)


def _with_words(text: str, figure: StatedFigure) -> StatedFigure:
    before = text[max(0, figure.start - _REACH) : figure.start]
    unit = {"x": "×", "pp": "points"}.get(figure.unit or "", figure.unit)
    if unit in (None, "%") and (found := _UNIT_AFTER.match(text, figure.end)):
        unit = "points" if found["points"] else "%" if found["percent"] else "×"
    hedge = next((name for name, it in _HEDGE.items() if it.search(before[-20:])), None)
    if _TILDE_OF_A_RANGE.search(before[-5:]):
        hedge = None
    gain = (
        figure.digits.startswith("+")
        or unit == "×"
        or before.endswith(("↑", "↓"))
        or (unit == "%" and before.endswith("a loss of "))
        or bool(_GAIN_BEFORE.search(before) or _GAIN_AFTER.match(text, figure.end))
    ) and not before.endswith(("=", "= "))
    return replace(figure, unit=unit, hedge=hedge, gain=gain)


def _groups(text: str, numbers: list[StatedFigure]) -> Iterator[list[StatedFigure]]:
    group: list[StatedFigure] = []
    for number in numbers:
        link = _link(text, group[-1], number) if group else None
        if group and not link:
            yield _alike(group)
            group = []
        group.append(replace(number, link=link))
    if group:
        yield _alike(group)


def _link(text: str, last: StatedFigure, number: StatedFigure) -> Link | None:
    gap = re.sub(r"^ ?± ?[\d.]+%?", "", text[last.end : number.start])
    link = next((name for name, it in _LINKS.items() if it.fullmatch(gap)), None)
    before = text[max(0, last.start - _REACH) : last.start]
    if link in ("to", "list") and _BETWEEN.search(before):
        return "range"
    if link == "to" and gap.strip() == "to" and not _FROM.search(before):
        # "by 1.2 to 3.4 points" is a range, but "by 2 points to 79.5" is a gain and a value.
        low, high = abs(float(last.digits)), abs(float(number.digits))
        return "range" if low < high and not (last.gain and high > 10 * low) else None
    if link == "to" and last.gain and not _FROM.search(before):
        return None
    if link == "list" and last.gain != number.gain and number.digits.startswith("+"):
        return None
    # In "reaches 74.2, 0.3 points more than", the comma ends the value.
    if gap == ", " and number.gain and not last.gain:
        return None
    return link


def _alike(group: list[StatedFigure]) -> list[StatedFigure]:
    """What is said before a group's first figure, or after its last, is said of them all."""
    gain = any(it.gain for it in group)
    if any(it.link in ("to", "versus") for it in group) and not group[0].gain:
        gain = False
    unit = group[-1].unit
    return [
        replace(it, gain=gain, unit=it.unit or unit, hedge=it.hedge or group[0].hedge)
        for it in group
    ]


def _may_be_result(text: str, figure: StatedFigure) -> bool:
    if "." in figure.digits or figure.unit in ("%", "points", "×"):
        return True
    before = text[max(0, figure.start - _REACH) : figure.start]
    if len(figure.digits) > 1 and _BEFORE_A_SCORE.search(before):
        return True
    if _METRIC_AFTER.match(text, figure.end):
        return True
    # Round numbers and powers of two are nearly always settings.
    whole = abs(int(figure.digits))
    return whole > 100 and whole % 50 != 0 and whole % 64 != 0
