"""Ties the values and gains that sentences state to the cells of a paper's tables.

`named_cells` takes the cell that a sentence names, if its `wording` has nothing else. For other
sentences `values` weighs the `evidence` for each cell, and `naming` says when the words single one
out. `named_gains` and `gains` find the two sides of a gain in the same two ways.
`witnesses` finds a figure's cell from the sentence's gain, its other figures or a name beside it.
`doubts` tries the innocent explanations of a figure that differs from its cells.
"""

from collections.abc import Iterator
from dataclasses import replace

from tasks.resolve.figures.context import Context
from tasks.resolve.figures.doubts import (
    another_experiment,
    doubt_about,
    is_of_something_else,
    is_table_known,
)
from tasks.resolve.figures.gains import tie_gain
from tasks.resolve.figures.gaps import GainTie
from tasks.resolve.figures.named_cells import tie_named_value
from tasks.resolve.figures.slips import is_typo
from tasks.resolve.figures.values import ValueTie, tie_value

__all__ = ["Context", "GainTie", "ValueTie", "tie_figures", "tie_sentence"]

LIKELY_QUOTATION = 0.8
"""The probability from which a figure is taken to quote a cell that it agrees with."""
LIKELY_SLIP = {"typo": 0.08, "another cell": 0.015, "named": 0.02, "count": 0.85, "other": 0.6}
"""By kind of slip, the probability from which a figure is taken to misquote its cell.

The probabilities take a number that is in no table to be anywhere. In real papers it is near the
table's numbers, and a count is near another count, so each kind has its own threshold. The two
lowest apply only where `naming` has settled the cell.
"""
POSSIBLE_SLIP = 0.4
"""The probability from which a doubtful slip is still worth listing."""


def tie_figures(context: Context) -> Iterator[ValueTie | GainTie]:
    """The figures that can be tied to cells, whether or not they agree with them."""
    for sentence in context.by_sentence:
        yield from tie_sentence(context, sentence)


def tie_sentence(context: Context, sentence: int) -> Iterator[ValueTie | GainTie]:
    figures, positions = context.figures, context.by_sentence.get(sentence, [])
    values = {at: tie for at in positions if (tie := _value(context, at))}
    yield from values.values()
    # A gain that was computed from a misquoted value has the same cause.
    if all(it.agrees for it in values.values()):
        quoted = {at: it for at, it in values.items() if not figures[at].gain}
        for at in positions:
            if figures[at].gain and at not in values and (gain := tie_gain(context, at, quoted)):
                yield gain


def _value(context: Context, at: int) -> ValueTie | None:
    if not (named := tie_named_value(context, at)):
        return _likely_value(context, at)
    if named.agrees:
        return named
    return replace(named, doubt=doubt_about(context, at, named.number, sure=True))


def _likely_value(context: Context, at: int) -> ValueTie | None:
    tie = tie_value(context, at)
    if not tie or tie.agrees:
        return tie if tie and tie.probability >= LIKELY_QUOTATION else None
    if tie.witnessed:
        return replace(tie, doubt=doubt_about(context, at, tie.number, sure=True))
    digits = context.digits[at]
    sure = tie.probability >= LIKELY_SLIP["other"]
    if is_of_something_else(context, at, tie.number, sure):
        return None
    typo = is_typo(digits, tie.number.digits)
    kinds = {"typo": typo, "another cell": tie.belongs_to, "named": tie.named, "other": True}
    lowest = min(LIKELY_SLIP[kind] for kind, applies in kinds.items() if applies)
    threshold = lowest if "." in digits else LIKELY_SLIP["count"]
    if tie.settled:
        threshold = 0
    if tie.probability < min(threshold, POSSIBLE_SLIP):
        return None
    doubt = doubt_about(context, at, tie.number, sure)
    doubt = doubt or another_experiment(context, at, tie.number)
    located = tie.belongs_to or tie.mistyped or is_table_known(context, at, tie.number)
    if not doubt and tie.probability < (
        threshold if located else max(threshold, LIKELY_SLIP["other"])
    ):
        doubt = "its words do not single out this cell"
    return None if doubt and tie.probability < POSSIBLE_SLIP else replace(tie, doubt=doubt)
