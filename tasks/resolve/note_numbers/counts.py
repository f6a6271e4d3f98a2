"""Judges counts and sizes of one or two digits, whose absence from a paper says little alone."""

import re
from collections.abc import Callable

from tasks.resolve.note_numbers.derivations import is_worked_out
from tasks.resolve.note_numbers.paper import PaperNumber, is_outlier
from tasks.resolve.note_numbers.prose import ProseNumber

_PARAMETERS = re.compile(r"[ -]param")


def is_a_strange_count(found: ProseNumber, rivals: Callable[[], list[PaperNumber]]) -> bool:
    """A short count or size that the paper lacks, far from those that it has of the same noun."""
    number, stated, paper = found.number, found.stated, found.paper
    is_size = stated.unit not in (None, "%", "×")
    is_count = not stated.unit and stated.significant == 2 and stated.scale == 1
    is_short = stated.significant < 3 and stated.value > 12 and not (stated.decimals or stated.part)
    if not (paper.is_whole and is_short and (is_size or is_count)):
        return False
    if number.is_gain or number.is_approximate or number.sentence.doubt or is_worked_out(number):
        return False
    same = (it.quantity for it in found.holders if it.quantity.value == stated.value)
    if any(it.unit in (None, stated.unit) for it in same) or found.is_elsewhere:
        return False
    alike = [
        it.quantity
        for it in rivals()
        if not it.cell
        and found.fit(it) > 1.9
        and (
            any(map(found.sentences.has_noun, paper.holders(it.quantity)))
            if is_size
            else found.sentences.touches(it) >= (1 if found.beside else 1.5)
        )
    ]
    is_far = is_outlier(stated, alike) and any(it.significant > 2 for it in alike)
    return is_far and found.has_its_names and not found.is_supported


def is_the_models_size(found: ProseNumber) -> bool:
    """As the "42M parameters" of a sentence whose other numbers describe the paper's model."""
    number = found.number
    if found.stated.scale < 1e6 or not _PARAMETERS.match(number.sentence.text, number.end):
        return False
    # A second size in the sentence is what another model is set beside.
    sizes = sum(it.quantity.scale >= 1e6 for it in number.sentence.numbers)
    return sizes == 1 and len(found.beside) > 1 and found.is_witnessed
