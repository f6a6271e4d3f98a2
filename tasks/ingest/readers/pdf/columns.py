"""Finds a table's columns: the fewest boundaries that part the phrases of every line."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tasks.ingest.readers.pdf.geometry import Box, Run, bounds
from tasks.ingest.readers.pdf.phrases import Line, phrase_of
from tasks.ingest.readers.pdf.texts import is_number, is_value

# How much a gap speaks for a boundary, and a phrase across it against.
_GAP = 1.0
_GAP_IN_HEADER = 1.5
_GAP_BETWEEN_VALUES = 4.0
_CROSSED_CELL = 1.0
_CROSSED_HEADING = 0.2
_TIE_BREAK = 0.01

# In font sizes: a gap that is wider than an ordinary space may lie between two cells.
_ORDINARY_SPACE = 0.36
_WIDER_THAN_SPACE = 1.25
_DOUBLE_BAR = 4.0
_MOST_OVERLAP = 0.5
_STEPS = 2_000


@dataclass
class Columns:
    boundaries: list[float]
    extents: list[Box]
    """What each column's own cells cover."""

    def __len__(self) -> int:
        return len(self.extents)

    def under(self, phrase: Box) -> range:
        inset = min(_MOST_OVERLAP, phrase.width / 2)
        first = bisect(self.boundaries, phrase.left + inset)
        return range(first, bisect(self.boundaries, phrase.right - inset) + 1)

    def box(self, span: range) -> Box:
        return bounds(self.extents[span.start : span.stop])


def find_columns(
    header: list[Line], body: list[Line], bars: list[Box]
) -> tuple[Columns, list[Line], list[Line]]:
    """Also gives the lines again, with the phrases cut that were cells set too close."""
    boundaries = _boundaries(header, body, bars)
    header, body = (
        [[piece for phrase in line for piece in _cut(phrase, boundaries)] for line in lines]
        for lines in (header, body)
    )
    everything = [phrase for line in header + body for phrase in line]
    whole = bounds(everything)
    edges = [whole.left, *boundaries, whole.right]
    columns = Columns(boundaries, [Box(left, 0, right, 0) for left, right in pairwise(edges)])
    own: list[list[Run]] = [[] for _ in columns.extents]
    rows = [line for line in body if len(line) > 1]
    for phrase in (phrase for line in header[-1:] + rows for phrase in line):
        if len(span := columns.under(phrase)) == 1:
            own[span.start].append(phrase)
    for at, phrases in enumerate(own):
        phrases = phrases or [it for it in everything if columns.under(it) == range(at, at + 1)]
        if phrases:
            columns.extents[at] = bounds(phrases)
    return columns, header, body


def _boundaries(header: list[Line], body: list[Line], bars: list[Box]) -> list[float]:
    whole = bounds(phrase for line in header + body for phrase in line)
    xs = np.linspace(whole.left, whole.right, _STEPS)
    against = np.zeros(_STEPS)
    gaps: list[tuple[float, float, float]] = []
    for at, line in enumerate(header + body):
        in_header = at < len(header)
        for phrase in line:
            may_span = in_header or (len(line) == 1 and not is_number(phrase.text))
            against[_within(xs, phrase.left, phrase.right)] += (
                _CROSSED_HEADING if may_span else _CROSSED_CELL
            )
        for before, after in pairwise(line):
            values = is_value(before.text) and is_value(after.text)
            weight = _GAP_BETWEEN_VALUES if values else _GAP_IN_HEADER if in_header else _GAP
            gaps.append((before.right, after.left, weight))
    gaps += _gaps_around_loners(header + body)

    boundaries: list[float] = []
    for bar in sorted(bars, key=lambda it: it.centre):
        doubled = boundaries and bar.centre - boundaries[-1] < _DOUBLE_BAR
        if not doubled and any(left <= bar.centre <= right for left, right, _ in gaps):
            boundaries.append(bar.centre)
    while gaps := [gap for gap in gaps if not any(gap[0] <= x <= gap[1] for x in boundaries)]:
        support = np.zeros(_STEPS)
        for left, right, weight in gaps:
            support[_within(xs, left, right)] += weight
        if not (worthwhile := support > against).any():
            break
        # The clearest channel first, so that a ragged edge is never taken for one.
        score = np.where(worthwhile, _TIE_BREAK * support - against, -np.inf)
        best = np.flatnonzero(score == score.max())
        channel = np.split(best, np.flatnonzero(np.diff(best) > 1) + 1)[0]
        boundaries.append(float(xs[channel[len(channel) // 2]]))
    return sorted(boundaries)


def _gaps_around_loners(lines: list[Line]) -> list[tuple[float, float, float]]:
    """Labels that are centred between rows share a line with nothing, yet fill a column."""
    rows = [phrase for line in lines if len(line) > 1 for phrase in line]
    if not rows:
        return []
    box = bounds(rows)
    loners = [line[0] for line in lines if len(line) == 1]
    gaps = [(it.right, box.left, _GAP) for it in loners if it.right < box.left]
    return gaps + [(box.right, it.left, _GAP) for it in loners if it.left > box.right]


def _within(xs: np.ndarray, left: float, right: float) -> slice:
    return slice(int(xs.searchsorted(left)), int(xs.searchsorted(right, "right")))


def _cut(phrase: Run, boundaries: list[float]) -> list[Run]:
    if not any(phrase.left < x < phrase.right for x in boundaries) or len(phrase.words) < 2:
        return [phrase]
    spaces = [after.left - before.right for before, after in pairwise(phrase.words)]
    ordinary = _ORDINARY_SPACE * phrase.size
    pieces = [[phrase.words[0]]]
    for space, word in zip(spaces, phrase.words[1:], strict=True):
        uneven = len(spaces) == 1 or space > _WIDER_THAN_SPACE * min(spaces)
        slack = phrase.size / 2
        at_boundary = any(word.left - space - slack < x < word.left + slack for x in boundaries)
        is_whole = len(spaces) == sum(phrase.left < x < phrase.right for x in boundaries)
        if at_boundary and space > ordinary and (uneven or is_whole) and word.text[0] != "±":
            pieces.append([])
        pieces[-1].append(word)
    return [phrase_of(piece) for piece in pieces]
