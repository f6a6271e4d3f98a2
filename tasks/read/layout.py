"""Where a table prints each heading, label and value, so that it can be shown as it is printed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tasks.read.cells import typed_emphasis
from tasks.read.typeset import Emphasis


class Box(NamedTuple):
    """A printed cell, as it appears in one of the lines that it spans."""

    text: str
    emphasis: Emphasis
    columns: int = 1
    continued: bool = False
    """Whether it starts in a line above."""


@dataclass(frozen=True, slots=True)
class LayoutLine:
    """One printed line of a table. Its boxes, blank ones too, are in order from the left."""

    boxes: list[Box]
    role: Literal["header", "heading", "body"] = "body"
    """A `heading` is in the body: it names a group of rows, or is a second header."""
    rule_above: bool = False
    headings: Sequence[int] = ()
    """The numbers of the `heading` lines that it stands under."""


def plain_layout(lines: Sequence[Sequence[str]]) -> list[LayoutLine]:
    """The layout of a table that has one header line and no spans."""
    width = max(map(len, lines))
    return [
        LayoutLine(
            [Box(it, typed_emphasis(it)) for it in (*texts, *[""] * (width - len(texts)))],
            "body" if number else "header",
        )
        for number, texts in enumerate(lines)
    ]
