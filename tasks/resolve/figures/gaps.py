"""A stated gain with the pairs of cells that it compares, and whether it follows from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from quality.statistics.quotations import Reading, gaps, reading_of
from tasks.extract.figures import StatedFigure
from tasks.extract.figures.comparisons import Direction
from tasks.resolve.figures.context import Context
from tasks.resolve.figures.numbers import PrintedNumber
from tasks.resolve.metrics import metrics_in

NumberPair = tuple[PrintedNumber, PrintedNumber]
"""A treatment and its baseline."""

AVERAGE = re.compile(r"\b(?:avg|ave|average[ds]?|mean|overall)\b", re.IGNORECASE)
# What may stand between a gain and the two values that it is the gap of.
_THEN_VALUES = re.compile(r"\)?(?: [\w@%-]+){0,3},? ?(?:\((?:from |i\.e\., )?|from )")
_THEN_GAIN = re.compile(r"(?: [\w@-]+)?(?:\)?, (?:i\.e\., )?an?(?: [\w-]+){0,3} | ?\((?:an? )?)")


@dataclass(frozen=True)
class GainTie:
    """A stated gain, and the cells that it is the mean gap between."""

    figure: int
    """Its position among the figures."""
    pairs: tuple[NumberPair, ...]
    reading: Reading | None
    """How the gain follows from the pairs. None if it does not."""
    by_name: bool = False
    """Whether the sentence names the two sides, and so says which of them is ahead."""
    doubt: str | None = None
    """Why the sentence may be about other cells."""
    direction: Direction | None = None
    """Which way the sentence says that the treatment differs, if it names the two sides."""


def gain_reading(figure: StatedFigure, pairs: Sequence[NumberPair]) -> Reading | None:
    digits = [(one.signed, other.signed) for one, other in pairs]
    return reading_of(figure.digits, figure.unit, figure.hedge, digits)


def is_bound(context: Context, gain: int, first: int) -> bool:
    """Whether the words give a gain as the gap of the pair of figures that starts at `first`."""
    figures = context.figures
    text = context.sentences[figures[gain].sentence].text
    if gain == first - 1:
        return bool(_THEN_VALUES.fullmatch(text, figures[gain].end, figures[first].start))
    between = figures[first + 1].end, figures[gain].start
    return gain == first + 2 and bool(_THEN_GAIN.fullmatch(text, *between))


def is_of_its_size(figure: StatedFigure, pairs: Sequence[NumberPair], factor: int = 3) -> bool:
    """A gain of quite another size than the gap is of something else, such as speed."""
    digits, stated = [(one.signed, other.signed) for one, other in pairs], abs(float(figure.digits))
    sizes = (it.middle for reading, it in gaps(digits, figure.unit) if reading != "error reduction")
    return any(it / factor < stated < it * factor for it in sizes)


def direction_of(context: Context, figure: StatedFigure, number: PrintedNumber) -> Direction | None:
    said = figure.comparison.direction if figure.comparison else None
    # Papers also say "higher performance" of a lower error.
    if said in ("higher", "lower") and number.cell.better == "lower":
        metrics = {it.name for it in metrics_in(context.sentences[figure.sentence].text)}
        return said if number.cell.known_metric in metrics else None
    return said
