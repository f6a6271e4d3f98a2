"""Ties each value that a sentence states to the cell that it quotes, rightly or wrongly.

A figure is a cell's number, a slip for a cell's number, or in no table. Each explanation is as
likely as the evidence for its cell, times the chance that it would have given these digits.
"""

import heapq
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from quality.statistics.quotations import quotes
from tasks.extract.figures import StatedFigure
from tasks.resolve.figures.context import Context
from tasks.resolve.figures.evidence import Evidence, FigureEvidence
from tasks.resolve.figures.label_words import stems_of
from tasks.resolve.figures.naming import (
    grounds,
    is_unrivalled,
    names_instead,
    singles_out,
    taken_from_another_row,
)
from tasks.resolve.figures.numbers import PrintedNumber, significant
from tasks.resolve.figures.slips import (
    chance_of_digits,
    chance_of_quoting,
    chance_of_slip,
    extra_digits,
    is_clear_typo,
    is_near_miss,
)
from tasks.resolve.figures.witnesses import Witnesses
from tasks.resolve.mentions import AXES, Axis

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""The log odds that each piece of evidence adds. `benchmarks.spoiled.fit` writes it."""

SLIP_RATE = 0.02
"""The share of quotations that are wrong, before anything else is known."""
_LABELS_TRIED = 3
_TABLES_TRIED = 3
_RIVALS_TRIED = 8
_MOST_CANDIDATES = 24
_AS_GOOD = 0.3
_NEAR_THE_TOP = 1.5
_CLEAR_LEAD = 3.3
"""These three are differences of log odds."""
_LIKELY_CLEAR_TYPO = 0.02
_LIKELY_MISS = 0.1
"""Probabilities that are enough for the cell with the most evidence."""
_IF_NOT_FIRST = 3


@dataclass(frozen=True)
class ValueTie:
    """A figure, and the number in a cell that it quotes."""

    figure: int
    """Its position among the figures."""
    number: PrintedNumber
    agrees: bool
    probability: float
    """That the figure stands for this number, here or in a table that repeats it."""
    belongs_to: PrintedNumber | None = None
    """If they disagree, a cell of the same row or column that does print the figure."""
    grounds: tuple[str, ...] = ()
    """If they disagree, what ties them all the same, as phrases."""
    named: bool = False
    """Whether the sentence names this one cell outright, and no cell has the figure."""
    settled: bool = False
    """Whether the evidence leaves no other cell, however low the probability."""
    mistyped: bool = False
    """Whether it is a clear typo, which another experiment would hardly give, of a settled cell."""
    witnessed: bool = False
    """Whether the rest of the sentence gives the cell, with no weighing of evidence."""
    doubt: str | None = None
    """If they disagree, why the figure may be about something else."""


@cache
def weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def worth(evidence: Evidence) -> float:
    known = weights()
    return sum(known.get(name, 0) * size for name, size in evidence.items())


class Scores:
    """The log odds of one figure's candidates."""

    def __init__(self, evidence: FigureEvidence) -> None:
        self.evidence = evidence
        self._tables: dict[str, float] = {}
        self._labels: dict[tuple[str, Axis, str], float] = {}
        self._numbers: dict[PrintedNumber, float] = {}

    def table(self, name: str) -> float:
        if name not in self._tables:
            self._tables[name] = worth(self.evidence.for_table(name))
        return self._tables[name]

    def label(self, table: str, axis: Axis, label: str) -> float:
        if (table, axis, label) not in self._labels:
            self._labels[table, axis, label] = worth(self.evidence.for_label(table, axis, label))
        return self._labels[table, axis, label]

    def number(self, number: PrintedNumber) -> float:
        if number not in self._numbers:
            labels = sum(self.label(number.table, axis, number.label(axis)) for axis in AXES)
            own = worth(self.evidence.for_number(number))
            self._numbers[number] = self.table(number.table) + labels + own
        return self._numbers[number]

    def shortlist(self, numbers: list[PrintedNumber]) -> list[PrintedNumber]:
        """Of many candidates, the few with the most evidence, so that large tables stay cheap."""
        if len(numbers) <= _MOST_CANDIDATES:
            return numbers
        about = self.evidence.about
        return heapq.nlargest(
            _MOST_CANDIDATES, numbers, key=lambda it: sum(len(about(it, axis)) for axis in AXES)
        )

    def likeliest(self, equal: Sequence[PrintedNumber] = ()) -> Iterable[PrintedNumber]:
        """The numbers where the likeliest rows and columns of the likeliest tables cross.

        A column with one of `equal` is tried too, since the figure may be from the wrong row.
        """
        context = self.evidence.context
        for table in heapq.nlargest(_TABLES_TRIED, context.tables, key=self.table):
            rows, columns = (self._likeliest_labels(table, axis) for axis in AXES)
            columns += [it.label("column") for it in equal if it.table == table][:_LABELS_TRIED]
            for row in rows:
                for column in columns:
                    yield from context.numbers.by_cell.get((table, row, column), ())

    def _likeliest_labels(self, table: str, axis: Axis) -> list[str]:
        labels = self.evidence.labels_pointed_to(table, axis)
        if axis == "column":
            labels += self.evidence.context.tables[table].grid.columns[-_LABELS_TRIED:]
        return heapq.nlargest(
            _LABELS_TRIED, dict.fromkeys(labels), key=lambda it: self.label(table, axis, it)
        )


def tie_value(context: Context, at: int) -> ValueTie | None:
    """The likeliest cell for the figure at that position, however unlikely."""
    digits = context.digits[at]
    if significant(digits) < 2 or not context.numbers.by_digits:
        return None
    evidence = FigureEvidence(context, at)
    scores = Scores(evidence)
    agreeing = _agreeing(scores)
    chances = _chances(scores, agreeing)
    if not chances:
        return None
    support = {it: scores.number(it) for it in chances}
    no_cell = worth(evidence.for_no_cell())
    odds = {it: math.exp(support[it]) * chance for it, chance in chances.items()}
    elsewhere = math.exp(no_cell) * chance_of_digits(digits)
    total = sum(odds.values()) + elsewhere
    shares: dict[str, float] = {}
    for number, each in odds.items():
        shares[number.digits] = shares.get(number.digits, 0) + each / total
    likeliest = max(shares, key=shares.__getitem__)
    number = max((it for it in odds if it.digits == likeliest), key=odds.__getitem__)
    if witnessed := Witnesses(evidence, scores.number, no_cell, agreeing).slip():
        other, holder, ground = witnessed
        share = shares.get(other.digits, 0)
        return ValueTie(at, other, False, share, holder, (ground,), settled=True, witnessed=True)
    quoted = number if quotes(digits, number.digits) else _beside(number, agreeing, digits)
    # A figure that is some cell's number is a slip only if the words point to another cell.
    rivals = heapq.nlargest(_RIVALS_TRIED, odds, key=odds.__getitem__)
    for other in (it for it in rivals if not quotes(digits, it.digits)):
        if quoted and names_instead(evidence, other, quoted, agreeing):
            found = grounds(evidence, other)
            return ValueTie(at, other, False, shares[other.digits], quoted, found)
    for other in _favourites(evidence, support, agreeing):
        if support[other] < no_cell - _CLEAR_LEAD:
            break
        # Two tables may print one result, and only one of them the figure.
        same = (other, *(it for it in context.numbers.equal(other.digits) if _repeats(it, other)))
        holder = next(
            (it for one in same if (it := taken_from_another_row(evidence, one, agreeing))), None
        )
        is_first = support[other] > max(support.values()) - _AS_GOOD
        if holder or _is_mistyped(evidence, other, shares[other.digits], is_first):
            found = grounds(evidence, other)
            tie = ValueTie(at, other, False, shares[other.digits], holder, found, settled=True)
            is_clear = is_clear_typo(digits, other.digits) and is_unrivalled(evidence, other)
            return replace(tie, mistyped=is_clear)
    if quoted:
        return ValueTie(at, quoted, True, shares[quoted.digits])
    named = not agreeing and singles_out(evidence, number)
    return ValueTie(at, number, False, shares[likeliest], None, grounds(evidence, number), named)


def _agreeing(scores: Scores) -> list[PrintedNumber]:
    """The numbers that the figure may quote rightly."""
    context, at = scores.evidence.context, scores.evidence.at
    figure, digits = context.figures[at], context.digits[at]
    agreeing = list(context.numbers.agreeing(digits))
    if significant(digits) < 3:
        # A short number is in some table by chance.
        scope = scores.evidence.scope
        cited = scope.tables if scope.basis != "paper" or len(scope.tables) == 1 else ()
        tables = {it.table for it in agreeing}
        tables = {it for it in tables if it in cited or context.named(figure.sentence, it)}
        agreeing = [it for it in agreeing if it.table in tables]
    return scores.shortlist(agreeing)


def _chances(scores: Scores, agreeing: list[PrintedNumber]) -> dict[PrintedNumber, float]:
    """For each candidate, the chance that a sentence about it has the figure's digits."""
    context, at = scores.evidence.context, scores.evidence.at
    figure, digits = context.figures[at], context.digits[at]
    chances = {it: chance_of_quoting(digits, it.digits) for it in agreeing}
    if is_precise(figure) and (not figure.hedge or (figure.hedge == "up to" and not figure.gain)):
        suspects = [*context.numbers.near_misses(digits)] if significant(digits) > 2 else []
        equal = [it for it in agreeing if it.digits == digits]
        # A slip in a gain or a count is believed only of a near miss, so no others are sought.
        likeliest = scores.likeliest(equal) if "." in digits and not figure.gain else ()
        for number in dict.fromkeys([*scores.shortlist(suspects), *likeliest]):
            if not quotes(digits, number.digits):
                beside = _beside(number, agreeing, digits)
                chances[number] = SLIP_RATE * chance_of_slip(digits, number.digits, bool(beside))
    return chances


def _favourites(
    evidence: FigureEvidence, support: Mapping[PrintedNumber, float], agreeing: list[PrintedNumber]
) -> list[PrintedNumber]:
    """The cells with the most evidence, if that is far more than any cell with the figure has."""
    digits = evidence.context.digits[evidence.at]
    if evidence.figure.gain:
        return []
    # A cell with fewer digits agrees with ten times as many figures for each.
    rival = max(
        (support[it] - extra_digits(digits, it.digits) * math.log(10) for it in agreeing),
        default=-math.inf,
    )
    least = max(max(support.values()) - _NEAR_THE_TOP, rival + _CLEAR_LEAD)
    leading = (it for it in support if support[it] >= least and not quotes(digits, it.digits))
    fitting = (it for it in leading if not evidence.is_stated_beside(it))
    return sorted(fitting, key=support.__getitem__, reverse=True)[:_RIVALS_TRIED]


def _repeats(one: PrintedNumber, other: PrintedNumber) -> bool:
    """For two equal numbers, whether they are under the same heading in two tables."""
    ours, theirs = (stems_of(it.label("column")) for it in (one, other))
    return one.table != other.table and ours == theirs


def _is_mistyped(
    evidence: FigureEvidence, number: PrintedNumber, probability: float, is_first: bool
) -> bool:
    """For one of the cells with the most evidence. `is_first` is whether none has more."""
    digits, factor = evidence.context.digits[evidence.at], 1 if is_first else _IF_NOT_FIRST
    if is_clear_typo(digits, number.digits):
        return probability > _LIKELY_CLEAR_TYPO * factor
    fits = evidence.figure.group_size == 1 or evidence.fits_its_group(number)
    return is_near_miss(digits, number.digits) and fits and probability > _LIKELY_MISS * factor


def is_precise(figure: StatedFigure) -> bool:
    """Whether it has digits enough for a slip in it to be told from another number."""
    count = significant(figure.digits)
    return count > 2 or (count == 2 and "." in figure.digits and not figure.gain)


def _beside(
    number: PrintedNumber, agreeing: list[PrintedNumber], digits: str
) -> PrintedNumber | None:
    in_line = [
        it
        for it in agreeing
        if (it.table, it.digits) == (number.table, digits)
        and any(it.label(axis) == number.label(axis) for axis in AXES)
    ]
    return min(in_line, key=lambda it: abs(it.cell.position - number.cell.position), default=None)
