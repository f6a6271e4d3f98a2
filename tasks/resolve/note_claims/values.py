"""Finds the cell that a note's figure quotes rightly.

A paper's rules weigh every cell that a figure might misquote, which a claim has no need of.
"""

from collections.abc import Sequence

from tasks.extract.figures import StatedFigure
from tasks.extract.sentences import Sentence
from tasks.resolve.figures.numbers import NumberIndex, PrintedNumber, significant, unsigned
from tasks.resolve.mentions import MentionIndex

_FEWEST_DIGITS = 3
_DIGITS_BEYOND_CHANCE = 4


def quoted_cell(
    figure: StatedFigure, sentence: Sentence, numbers: NumberIndex, mentions: MentionIndex
) -> PrintedNumber | None:
    """The cell with the same digits whose labels the sentence names best, if one stands out."""
    digits = unsigned(figure.digits)
    if (
        figure.gain
        or figure.hedge
        or figure.link == "range"
        or significant(digits) < _FEWEST_DIGITS
    ):
        return None
    equal = [it for it in numbers.equal(digits) if not it.aside]
    equal = [it for it in equal if it.table in sentence.tables] or equal
    named = {it: _axes_named(it, sentence.text, mentions) for it in equal}
    most = max(named.values(), default=0)
    if not most and significant(digits) < _DIGITS_BEYOND_CHANCE:
        return None
    return _only([it for it in equal if named[it] == most])


def _axes_named(number: PrintedNumber, text: str, mentions: MentionIndex) -> int:
    found = mentions.find(text, number.table)
    return len({it.axis for it in found if number.label(it.axis) in it.labels})


def _only(numbers: Sequence[PrintedNumber]) -> PrintedNumber | None:
    """Two tables may print one result."""
    places = {(it.cell.row_label_key, it.cell.column_label_key) for it in numbers}
    return numbers[0] if len(places) == 1 else None
