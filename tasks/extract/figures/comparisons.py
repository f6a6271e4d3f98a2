"""Reads who gains over whom in a sentence that states a gain."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tasks.extract.figures.clauses import COMPARISON, Span

Direction = Literal["higher", "lower", "better", "worse"]

_MARKER = re.compile(rf"{COMPARISON.pattern}|\b(?:upon|below|above|trail(?:s|ed))\b", re.IGNORECASE)
_IMPROVES_ON = re.compile(r"\bimprov(?:e[sd]?|ing) on\b")
_GAP_BETWEEN = re.compile(r"\b(?:gap|difference) between ([^,;]{1,40}?) and ")
_HEDGE_MARKER = re.compile(r" (?:an? )?[+~]?\.?\d[\d.]*(?![\w-])")
_END_OF_BASELINE = re.compile(
    r"[;:]|, (?:which|while|whereas|but|with|and (?:it|the|our|we)|\w+ing|respectively)\b"
    r"|\b(?:by|while|whereas|when|despite|which|due to|because)\b|\bwith (?:an?|\d)"
)
_NEXT_GAIN = re.compile(
    r"[^,;]{0,40}?(?:,? and|,) (?:by |(?:on|in|for) [^,;]{1,30} by |(?P<rival>[^,;]{1,30}) by )?"
)
_NEW_CLAUSE = re.compile(r"[;:]|\b(?:while|whereas|but|although)\b")
_DIRECTIONS: dict[Direction, re.Pattern[str]] = {
    "higher": re.compile(r"\b(?:higher|larger|greater|more) than\b|\bhigher\b"),
    "lower": re.compile(r"\b(?:lower|smaller|less|fewer) than\b|\blower\b"),
    "better": re.compile(r"\b(?:out-?perform|surpass|beat|better|ahead of|improve|gain|boost)"),
    "worse": re.compile(r"\b(?:under-?perform|worse|behind|lags?\b|trails?\b)"),
}
_QUANTITY = re.compile(r"\b(?:more|less|greater|higher|lower) than [+~]?\.?\d")
_NEGATION = re.compile(r"\b(?:not|no|never|neither|nor|cannot|fails?|would|could|if)\b|n[’']t\b")
_BEST = re.compile(
    r"\b(?:best|strongest|state.of.the.art|sota|runner.up|closest)\b|\b(?:previous|prior|existing)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Comparison:
    """Where a sentence names the two sides of a gain, and which way it says that the gain goes."""

    subject: Span
    baseline: Span
    direction: Direction | None
    """Of the subject. None if the sentence does not say, or says both."""
    over_the_best: bool
    """Whether the baseline is described, as "the best earlier method" is."""
    negated: bool
    """Whether the sentence denies the gain, or only supposes it."""


def comparisons_of(text: str, gains: Sequence[Span]) -> list[Comparison | None]:
    """For each of a sentence's gains. One that names no baseline has no comparison."""
    found: list[Comparison | None] = []
    for at, gain in enumerate(gains):
        own = _comparison(text, gain, gains)
        last = found[-1] if found else None
        # "Beats A by 2 on X and by 3 on Y" and "beats A by 2 and B by 3" have one verb for both.
        if last and not own and (joined := _NEXT_GAIN.fullmatch(text, gains[at - 1][1], gain[0])):
            own = replace(last, baseline=joined.span("rival")) if joined["rival"] else last
        found.append(own)
    return found


def _comparison(text: str, gain: Span, gains: Sequence[Span]) -> Comparison | None:
    left = max((end for _, end in gains if end <= gain[0]), default=0)
    right = min((start for start, _ in gains if start >= gain[1]), default=len(text))
    opening = max((it.end() for it in _NEW_CLAUSE.finditer(text, 0, gain[0])), default=0)
    closing = found.start() if (found := _NEW_CLAUSE.search(text, gain[1])) else len(text)
    before, after = (
        [it for it in _MARKER.finditer(text, *span) if not _HEDGE_MARKER.match(text, it.end())]
        for span in ((max(left, opening), gain[0]), (gain[1], min(right, closing)))
    )
    follows_by = re.search(r"\bby\b[^,]{0,25}$", text[max(0, gain[0] - 30) : gain[0]])
    if before and (follows_by or not after):
        marker, limit = before[-1], gain[0]
    elif after:
        marker, limit = after[0], min(right, closing)
    elif improves := _IMPROVES_ON.search(text, max(left, opening), gain[0]):
        marker, limit = improves, gain[0]
    elif gap := _GAP_BETWEEN.search(text, max(left, opening), gain[0]):
        negated = bool(_NEGATION.search(text, opening, gain[1]))
        return Comparison(gap.span(1), (gap.end(), gain[0]), None, False, negated)
    else:
        return None
    end = found.start() if (found := _END_OF_BASELINE.search(text, marker.end(), limit)) else limit
    subject = (opening, marker.start())
    comma = text.find(", ", marker.end(), limit)
    if (
        marker.start() < gain[0]
        and comma > 0
        and marker[0].lower().startswith(("compar", "in ", "relative"))
    ):
        end, subject = comma, (comma, gain[0])
    words = _QUANTITY.sub("", text[max(left, opening) : max(marker.end(), gain[1] + 30)].lower())
    directions = [name for name, it in _DIRECTIONS.items() if it.search(words)]
    return Comparison(
        subject=subject,
        baseline=(marker.end(), end),
        direction=directions[0] if len(directions) == 1 else None,
        over_the_best=bool(_BEST.search(text, marker.end(), end)),
        negated=bool(_NEGATION.search(text, opening, max(marker.end(), gain[1]))),
    )
