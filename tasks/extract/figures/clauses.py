"""Shares out a sentence's words among the figures in it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

Span = tuple[int, int]

COMPARISON = re.compile(
    r"\b(?:than|compar\w+ (?:to|with|against)|in comparison (?:to|with)|relative to|over|versus"
    r"|vs|v\.s|against|out-?perform\w*|under-?perform\w*|surpass\w*|exceed\w*|beat(?:s|ing)?"
    r"|behind|ahead of|(?:superior|inferior|comparable|close|similar) to)\b",
    re.IGNORECASE,
)
# Where one figure's words end and the next one's begin, the surest sign first.
_BOUNDARIES = [
    re.compile(r";|\b(?:while|whereas|whilst|but)\b"),
    re.compile(r"^[^(]{0,25}\)"),
    COMPARISON,
    re.compile(r", and\b|\bas well as\b"),
    re.compile(r"\band\b(?= (?:an? |of |to |by )?$)|,(?= $)"),
    re.compile(r",(?! (?:\d{4}|respectively))"),
    re.compile(r"\band\b|\bto\b"),
    re.compile(r"\b(?:at|with)(?= (?:only |an? [\w@-]+ of )?$)"),
]
# After "outperforms X", these words lead back to the subject's own figure.
_BACK_TO_SUBJECT = re.compile(
    r"\b(?:with|by|(?:achiev|reach|obtain|scor|attain|establish|yield|sett|improv)ing"
    r"|and (?:achiev|reach|obtain|attain|yield|get|set)\w*)\b|, (?:our|we|the proposed)\b"
)
# What a sentence concludes from a figure may name other systems.
_CONCLUSION = re.compile(
    r", (?:which (?:\w+ )?(?:suggest|indicate|show|demonstrate|confirm|mean)s?"
    r"|(?:suggest|indicat|show|demonstrat|confirm)ing)\b"
)
_LABEL = 30
"""A colon starts a new clause, unless it is this near to the figure, as in "crowd: 0.149"."""
_OPENS_WITH_COMPARISON = re.compile(r"(?:\w+, )?(?:when |as )?(?:compar|in comparison)", re.I)


def within(at: int, span: Span) -> bool:
    return span[0] <= at < span[1]


def conclusion_of(text: str, last_figure: int) -> int:
    """Where a sentence turns from its figures to what follows from them, or else its end."""
    found = _CONCLUSION.search(text, last_figure)
    return found.start() if found else len(text)


def clauses_of(text: str, figures: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """For each figure in turn, its own clause, and the words that name its subject's rival."""
    cuts = [0, *(_cut(text, one[1], other[0]) for one, other in pairwise(figures)), len(text)]
    for (start, end), (left, right) in zip(figures, pairwise(cuts), strict=False):
        left = max(
            left, text.rfind(";", left, start), text.rfind(": ", left, max(start - _LABEL, 0))
        )
        rival = (0, 0)
        right = min(right, conclusion_of(text, end))
        if after := COMPARISON.search(text, end, right):
            rival, right = (after.end(), right), after.start()
        before = [it for it in COMPARISON.finditer(text, left, start) if it.end() < start - 1]
        if before:
            marker = before[-1]
            comma = text.find(", ", marker.end(), start)
            if back := _BACK_TO_SUBJECT.search(text, marker.end(), start):
                rival = (marker.end(), back.start())
            elif comma > 0 and _OPENS_WITH_COMPARISON.match(text) and marker.start() < 25:
                rival = (marker.end(), comma)
            else:
                left = marker.end()
        yield (left, right), rival


def _cut(text: str, start: int, end: int) -> int:
    gap = text[start:end]
    for boundary in _BOUNDARIES:
        if found := boundary.search(gap):
            return start + (found.end() if found[0].endswith(")") else found.start())
    return start + max(gap.rfind("("), 0)
