"""Boxes, words and runs of text on a page. Lengths are in points, and y grows down the page."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median


@dataclass(eq=False, slots=True)
class Box:
    """A rectangle with sides parallel to the page's."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    def overlap(self, other: "Box") -> float:
        """The width that both share; negative for the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def distance(self, other: "Box") -> float:
        """The height of the gap between them; negative where they share some height."""
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def holds(self, other: "Box", margin: float = 0) -> bool:
        """Whether the centre of `other` is inside."""
        return (
            self.left - margin <= other.centre <= self.right + margin
            and self.top - margin <= other.middle <= self.bottom + margin
        )

    def rotated(self, degrees: int) -> "Box":
        """Its bounds after an anticlockwise turn about the origin."""
        if not degrees:
            return self
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        corners = [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]
        xs = [x * cos + y * sin for x, y in corners]
        ys = [y * cos - x * sin for x, y in corners]
        return Box(min(xs), min(ys), max(xs), max(ys))


@dataclass(eq=False, slots=True)
class Word(Box):
    """Glyphs with no space between them, and their position and font size."""

    text: str
    baseline: float
    size: float
    order: int
    """Its position in the drawing order. Tables are drawn row by row, and each cell whole."""
    turned: bool = False
    bold: bool = field(default=False, kw_only=True)
    """Whether its first letter or digit is bold."""
    underlined: bool = field(default=False, kw_only=True)
    grey: bool = field(default=False, kw_only=True)


@dataclass(eq=False, slots=True)
class TextRun(Word):
    """Words that belong together: a line of the page, or one line of a cell."""

    words: Sequence[Word] = ()
    known_as_prose: bool | None = field(default=None, init=False, repr=False)
    """Where `is_prose` keeps its answer, since each line is asked about many times."""

    @classmethod
    def of(cls, words: Sequence[Word]) -> "TextRun":
        rounded = {size: round(size, 1) for size in {word.size for word in words}}
        main = max(words, key=lambda word: (rounded[word.size], word.right - word.left))
        text = " ".join([word.text for word in words])
        order = min([word.order for word in words])
        return cls(*bounds(words).edges, text, main.baseline, main.size, order, main.turned, words)


@dataclass
class Area:
    """A page, or a part of one."""

    lines: list[TextRun]
    rules: list[Box]
    """Horizontal lines."""
    bars: list[Box]
    """Vertical lines."""


def bounds(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*[box.edges for box in boxes], strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def usual_size(words: Iterable[Word]) -> float:
    return median(word.size for word in words)


def ruled_between(rules: Iterable[Box], upper: Word, lower: Word) -> bool:
    return any(
        upper.baseline < rule.middle < lower.baseline
        and rule.overlap(upper) > 0
        and rule.overlap(lower) > 0
        for rule in rules
    )
