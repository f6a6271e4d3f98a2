"""Ties a setting in the label of a note's row, such as `h=16`, to the row that it copies."""

import re
from collections.abc import Sequence

from tasks.extract.notes.results import NoteNumber
from tasks.resolve.figures.context import other_axis
from tasks.resolve.note_numbers.cell_fit import is_telling, lines_holding
from tasks.resolve.note_numbers.paper import Line, PaperNumber, PaperNumbers, agrees, is_binary
from tasks.resolve.note_numbers.ties import Tie

_SYMBOL = re.compile(r"(\w{1,20})\W{0,2}=\W?$")
_PUNCTUATION = re.compile(r"[\W_]+")


def setting_tie(paper: PaperNumbers, number: NoteNumber, row: Sequence[NoteNumber]) -> Tie:
    """`row` has the numbers of the cells that follow the label."""
    stated, results = number.quantity, [it for it in row if is_telling(it)]
    if len(results) < 2 or number.sentence.doubt:
        return Tie(number)
    lines = sorted(set.intersection(*(lines_holding(paper, it) for it in results)))
    symbol = _SYMBOL.search(number.sentence.text, 0, number.start)
    printed = [_under(paper, it, symbol[1]) for it in lines] if symbol else []
    if any(agrees(stated, it.quantity) for each in printed for it in each):
        return Tie(number, agrees=True)
    if len(printed) == 1 and len(printed[0]) == 1:
        return Tie(number, fault="differs", meant=(printed[0][0],))
    is_absent = paper.is_whole and not (paper.prints(stated) or is_binary(stated))
    return Tie(number, fault="absent" if lines and is_absent and stated.significant > 2 else None)


def _under(paper: PaperNumbers, line: Line, symbol: str) -> list[PaperNumber]:
    """The line's numbers that have the symbol as their heading."""
    table, axis, label = line
    return [
        printed
        for heading in paper.context.labels(table, other_axis(axis))
        if _PUNCTUATION.sub("", heading) == _PUNCTUATION.sub("", symbol)
        for printed in paper.at(table, axis, label, heading)
    ]
