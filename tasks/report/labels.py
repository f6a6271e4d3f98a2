"""Fits a plot's labels into its width. A page needs the plot's size before matplotlib draws it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

LINE_HEIGHT = 15
"""In pixels, for text of either size."""
TEXT_SIZE, SMALL_TEXT_SIZE = 12, 11

_MOST_LINES = 8
# A legend entry's marker, with the gaps after it and before the next entry.
_MARKER_WIDTH = 34
_ENTRY_GAP = 3
# A line may end after a space or any of these.
_PIECE = re.compile(r"[^ ,/_-]*[,/_-]* *")


def text_width(text: str, size: int) -> float:
    """In pixels, in DejaVu Sans: the widest font that a browser is likely to use."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in " .,:;'|!/()-ijlft":
        return 0.38
    if letter in "mwMW%@…→" or unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.65 if letter.isascii() and (letter.islower() or letter.isdigit()) else 0.84


def wrapped(text: str, room: float, size: int = TEXT_SIZE) -> str:
    """Break a label into lines that fit. Control characters, which XML cannot hold, are spaces."""
    text = "".join(letter if letter.isprintable() else " " for letter in text[:1000])
    lines = [""]
    for piece in _PIECE.findall(text):
        for part in [piece] if text_width(piece, size) <= room else piece:
            if lines[-1] and text_width((lines[-1] + part).rstrip(), size) > room:
                lines.append("")
            lines[-1] += part
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = ["…"]
    return "\n".join(it.rstrip() for it in lines)


def extra_height(*labels: str) -> int:
    """How much taller than one line the tallest of these wrapped labels is."""
    return LINE_HEIGHT * max((it.count("\n") for it in labels), default=0)


@dataclass(frozen=True)
class Legend:
    """A legend's entries, in as many columns as fit. In a single column, long entries wrap."""

    entries: dict[str, str]
    """Each label, as it is wrapped."""
    columns: int

    @classmethod
    def of(cls, labels: Sequence[str], room: float) -> "Legend":
        entries = {it: wrapped(it, room - _MARKER_WIDTH, SMALL_TEXT_SIZE) for it in labels if it}
        widths = [text_width(it, SMALL_TEXT_SIZE) + _MARKER_WIDTH for it in entries]
        if sum(widths) <= room:
            return cls(entries, max(len(entries), 1))
        return cls(entries, max(int(room // max(widths)), 1))

    @property
    def height(self) -> int:
        rows = -(-len(self.entries) // self.columns)
        return rows * (LINE_HEIGHT + _ENTRY_GAP) + sum(map(extra_height, self.entries.values()))
