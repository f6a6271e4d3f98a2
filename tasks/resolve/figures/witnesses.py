"""Finds the cell of a figure from the rest of its sentence, whatever the figure's own digits are.

The weights alone cannot show that a figure was taken from the wrong row: about one sound quotation
in twenty has far more evidence for another row than for its own. So each rule here needs a witness
that does not depend on them: a stated gain, the sentence's other figures, or a name at the figure.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from quality.labels import LABEL_JOINER
from quality.statistics.quotations import quotes, reading_of
from tasks.extract.figures.clauses import within
from tasks.resolve.figures.context import Context, other_axis
from tasks.resolve.figures.evidence import FigureEvidence
from tasks.resolve.figures.gaps import is_bound
from tasks.resolve.figures.label_words import extends
from tasks.resolve.figures.naming import describes_a_row, has_words_of_its_own
from tasks.resolve.figures.numbers import MOST_ALIKE, PrintedNumber, decimals, significant
from tasks.resolve.figures.slips import is_near_miss
from tasks.resolve.label_spellings import Sureness, split_change
from tasks.resolve.mentions import AXES, Axis

_MOST_VALUES = 12
_MOST_CORNERS = 3
_LEAD = 0.5
_PLAUSIBLE = 2.0
"""How far, in log odds, a cell must be ahead of the figure's own, and may be behind "no cell"."""
_CLEARLY_MORE = 0.25
_NEAR = 0.25
"""As a share of the cell's value."""
_THEN_THEIR_GAP = re.compile(r"[^;.]{0,40}\ban? (?:difference|gap) of $")
_THEN_A_NAME = re.compile(r"(?: [\w@-]+)? (?:\((?=[A-Z][^(),;]{0,30}\))|(?:for|on) (?=[A-Z]))")
_OPERAND = re.compile(r"\b(?:from|than|over|vs\.?|versus|compared (?:to|with)) (?:\w+ ){0,3}$")


class Witnessed(NamedTuple):
    """The number that a figure should be, the cell that has the figure if any, and the reason."""

    number: PrintedNumber
    holder: PrintedNumber | None
    ground: str


@dataclass(frozen=True)
class Witnesses:
    """`support` gives the log odds of a number for the figure, and `no_cell` those of none."""

    evidence: FigureEvidence
    support: Callable[[PrintedNumber], float]
    no_cell: float
    agreeing: Sequence[PrintedNumber]

    def slip(self) -> Witnessed | None:
        figure = self.evidence.figure
        if figure.gain or figure.hedge:
            return None
        if found := self._by_gain() or self._by_parallel():
            return found
        holders = [it for it in self.agreeing if it.digits == self._digits and not it.aside]
        if not holders or significant(self._digits) < 3 or "." not in self._digits:
            return None
        holder = max(holders, key=self.support)
        rules = (self._by_name_beside, self._by_figure_in_row, self._by_repetition)
        found = next((it for rule in rules if (it := rule(holder))), None)
        if found and not any(self._fits_as_well(it, found) for it in holders if it is not holder):
            return found
        return None

    @property
    def _context(self) -> Context:
        return self.evidence.context

    @property
    def _digits(self) -> str:
        return self._context.digits[self.evidence.at]

    @property
    def _values(self) -> list[int]:
        """The positions of the sentence's figures that are no gains."""
        figures = self._context.figures
        return [it for it in self._context.beside(self.evidence.at) if not figures[it].gain]

    def _by_gain(self) -> Witnessed | None:
        """In "gains 2.3 (57.3 vs. 43.0)", the cell that is 2.3 from 57.3 is the other figure's."""
        context = self._context
        if not (bound := self._gain_and_partner()):
            return None
        gain, partner = context.figures[bound[0]], context.digits[bound[1]]
        pairs = (self._digits, partner), (partner, self._digits)
        if any(reading_of(gain.digits, gain.unit, gain.hedge, [it]) for it in pairs):
            return None
        size = abs(Decimal(gain.digits))
        number = self._likeliest(
            it
            for anchor in context.numbers.equal(partner)[:_MOST_VALUES]
            for axis in AXES
            for it in self._line(anchor, axis)
            if abs(Decimal(it.digits) - Decimal(partner)) == size
        )
        if not number or any(self._is_ahead(it, number, -_LEAD) for it in self.agreeing):
            return None
        return Witnessed(number, self._holder(number), "the gain that it states fits this cell")

    def _gain_and_partner(self) -> tuple[int, int] | None:
        context, at, figure = self._context, self.evidence.at, self.evidence.figure
        paired = figure.group_size == 2 and context.link(at) in ("to", "versus")
        first = at - figure.position
        pair = [first, first + 1] if paired else self._values
        for position in context.beside(at) if len(pair) == 2 else ():
            gain = context.figures[position]
            if not gain.gain or gain.hedge or gain.group_size > 1 or gain.unit == "×":
                continue
            between = self.evidence.sentence.text[context.figures[pair[1]].end : gain.start]
            if (paired and is_bound(context, position, first)) or (
                not gain.comparison and _THEN_THEIR_GAP.fullmatch(between)
            ):
                return position, sum(pair) - at
        return None

    def _by_parallel(self) -> Witnessed | None:
        """In "A gets 7.1 and 6.4, and B 5.2 and 4.9", three of the figures place the fourth."""
        corners = list(self._fourth_corners())
        if any(quotes(self._digits, it.digits) for it in corners):
            return None
        if not (number := self._likeliest(iter(corners), any_precision=True)):
            return None
        holder = self._holder(number)
        is_near = abs(float(self._digits) - number.value) < _NEAR * number.value
        if holder and any(holder.label(it) == number.label(it) for it in AXES):
            fits = self._is_worded(number) and not self._may_be_meant(holder, number)
        elif holder:
            is_spoken_of = all(self._is_spoken_of(holder, number, it) for it in AXES)
            fits = not is_spoken_of and is_near_miss(self._digits, number.digits)
        else:
            cited = number.table in self.evidence.sentence.passage_tables
            plain = cited and is_near and not self._agrees_in(number.table)
            fits = is_near_miss(self._digits, number.digits) or (plain and not self._describes)
        ground = "its other figures are in the same rows and columns"
        return Witnessed(number, holder, ground) if fits else None

    def _agrees_in(self, table: str) -> bool:
        return any(it.table == table for it in self._context.numbers.agreeing(self._digits))

    def _fourth_corners(self) -> Iterator[PrintedNumber]:
        """The figures are read as a grid of each width that divides their number."""
        values, context = self._values, self._context
        own = values.index(self.evidence.at)
        for width in range(2, len(values) // 2 + 1) if len(values) <= _MOST_VALUES else ():
            if len(values) % width:
                continue
            along = -1 if own % width else 1
            across = -width if own >= width else width
            others = [values[own + it] for it in (along + across, along, across)]
            if sum(significant(context.digits[it]) > 2 for it in others) < 2:
                continue
            exact = next(it for it in others if significant(context.digits[it]) > 2)
            for table in context.anchors(exact):
                for known in product(*(_quoted(context, it, table) for it in others)):
                    yield from _fourth_corner(context, *known)

    def _by_name_beside(self, holder: PrintedNumber) -> Witnessed | None:
        """As in "6.4 (Alder)", "6.4 for Alder" and "6.4 on Meadow"."""
        figure, text, context = self.evidence.figure, self.evidence.sentence.text, self._context
        lead_in = _THEN_A_NAME.match(text, figure.end)
        # A name after a list or a range is that of all its figures, or the first of a list.
        if not lead_in or (figure.group_size > 1 and not lead_in[0].endswith("(")):
            return None
        for name in context.mentions.find(text, holder.table, Sureness.FRAGMENT):
            axis, label = name.axis, holder.label(name.axis)
            is_system = axis == context.system_axes[holder.table]
            if name.start != lead_in.end() or not (is_system or name.sureness > Sureness.FRAGMENT):
                continue
            number = self._likeliest(
                it for it in self._line(holder, axis) if it.label(axis) in name.labels
            )
            if not number or label in name.labels or not self._is_ahead(number, holder):
                continue
            # A row `+ X` or `w/o X` goes by the name of the row that it changes.
            changes = split_change(label.rpartition(LABEL_JOINER)[2])[1] and not name.role
            if not changes and not self._is_spoken_of(holder, number, axis):
                return Witnessed(number, holder, f"the {axis}'s name stands at the figure")
        return None

    def _by_figure_in_row(self, holder: PrintedNumber) -> Witnessed | None:
        """The sentence names one row and quotes it, and then gives another column's number."""
        context, evidence = self._context, self.evidence
        if context.link(evidence.at) in ("range", "versus"):
            return None
        rows = {
            anchor.label("row")
            for other in self._values
            if context.digits[other] != self._digits and significant(context.digits[other]) > 2
            for anchor, _ in context.anchors(other).get(holder.table, ())
        }
        named = context.named(evidence.figure.sentence, holder.table)
        names = {it.labels for it in named if it.axis == "row"}
        if holder.label("row") in rows or len(names) != 1:
            return None
        number = self._likeliest(
            it
            for it in self._line(holder, "row")
            if it.label("row") in rows and (it.label("row"),) in names
        )
        if not number or not self._is_ahead(number, holder) or self._describes:
            return None
        if self._may_be_meant(holder, number):
            return None
        return Witnessed(number, holder, "it names the row, and its other figure is in that row")

    def _by_repetition(self, holder: PrintedNumber) -> Witnessed | None:
        """A paragraph gives one number for two rows, and the table has it for one of them."""
        context, evidence = self._context, self.evidence
        figure, text = evidence.figure, evidence.sentence.text
        twice = [
            other
            for other, where in evidence.others
            if where != "nearby" and context.digits[other] == self._digits
        ]
        if not twice or figure.group_size > 1 or self._describes:
            return None
        if _OPERAND.search(text, max(0, figure.start - 40), figure.start):
            return None
        number = self._likeliest(
            it for it in self._line(holder, "row") if _clause_prefers(evidence, it, holder)
        )
        if not number or extends(holder.label("row"), number.label("row")):
            return None
        if "named" not in evidence.about(number, "row") or not self._is_ahead(number, holder):
            return None
        if any(_clause_prefers(FigureEvidence(context, it), holder, number) for it in twice):
            return Witnessed(number, holder, "the paragraph gives this figure for two rows")
        return None

    def _line(self, number: PrintedNumber, axis: Axis) -> Iterator[PrintedNumber]:
        """The numbers that differ from this one only in their row, or only in their column."""
        context, kept = self._context, number.label(other_axis(axis))
        for label in context.labels(number.table, axis)[:MOST_ALIKE]:
            row, column = (label, kept) if axis == "row" else (kept, label)
            found = context.numbers.by_cell.get((number.table, row, column), ())
            yield from (it for it in found if it is not number and not it.aside)

    def _likeliest(
        self, numbers: Iterator[PrintedNumber], any_precision: bool = False
    ) -> PrintedNumber | None:
        """Of those that the sentence does not state already, if it is plausible at all."""
        unstated = (
            it
            for it in numbers
            if not self.evidence.is_stated_beside(it)
            and not quotes(self._digits, it.digits)
            and (any_precision or self._is_written_like(it))
        )
        best = max(unstated, key=self.support, default=None)
        return best if best and self.support(best) > self.no_cell - _PLAUSIBLE else None

    def _is_written_like(self, number: PrintedNumber) -> bool:
        return abs(decimals(number.digits) - decimals(self._digits)) < 2 and "." in number.digits

    def _is_ahead(self, one: PrintedNumber, other: PrintedNumber, lead: float = _LEAD) -> bool:
        return self.support(one) > self.support(other) + lead

    def _holder(self, number: PrintedNumber) -> PrintedNumber | None:
        equal = (it for it in self._context.numbers.equal(self._digits) if it.table == number.table)
        return max(equal, key=self.support, default=None)

    @property
    def _describes(self) -> bool:
        return describes_a_row(self.evidence.sentence.text)

    def _is_worded(self, number: PrintedNumber) -> bool:
        """A system that goes unnamed may be another one for each measure."""
        axis = self._context.system_axes[number.table]
        known = self.evidence.about(number, axis)
        stated = (self._digits, "sentence") in self.evidence.stated
        return stated or not known.keys().isdisjoint(("words", "named", "ours asked for"))

    def _may_be_meant(self, holder: PrintedNumber, number: PrintedNumber) -> bool:
        """Whether the sentence may turn to the holder's row, as "the best on each task" does."""
        context = self._context
        axis = context.system_axes[holder.table]
        if holder.label(axis) == number.label(axis):
            return self._is_spoken_of(holder, number, other_axis(axis))
        if (holder.digits, "sentence") in self.evidence.stated:
            return False
        rival = context.best_rivals.get((holder.table, holder.label(other_axis(axis))))
        is_best = holder.cell.cell_id in context.best_cells or holder is rival or holder.cell.bold
        is_own = holder.label(axis) in context.mentions.own(holder.table, axis)
        return (
            "cell: gain fits" in self.evidence.for_number(holder)
            or is_best
            or is_own
            or extends(holder.label(axis), number.label(axis))
            or self._is_spoken_of(holder, number, axis)
        )

    def _is_spoken_of(self, holder: PrintedNumber, number: PrintedNumber, axis: Axis) -> bool:
        evidence, label = self.evidence, holder.label(axis)
        names = self._context.named(evidence.figure.sentence, holder.table)
        # The name of a whole group does not single out one of its rows.
        own = (it.labels for it in names if it.axis == axis and label in it.labels)
        ending = label.rpartition(LABEL_JOINER)[2]
        return (
            any(all(it.endswith(ending) for it in labels) for labels in own)
            or "ours asked for" in evidence.about(holder, axis)
            or has_words_of_its_own(
                evidence, holder, number, axis, (0, len(evidence.sentence.text))
            )
        )

    def _fits_as_well(self, twin: PrintedNumber, found: Witnessed) -> bool:
        """Whether another cell that has the figure is in a row and a column with the same names."""
        figure = self.evidence.figure
        return twin.table != found.number.table and all(
            any(
                twin.label(it.axis) in it.labels and not within(it.start, figure.rival)
                for it in self._context.named(figure.sentence, twin.table)
                if it.axis == axis
            )
            or twin.label(axis) == found.number.label(axis)
            for axis in AXES
        )


def _clause_prefers(evidence: FigureEvidence, one: PrintedNumber, other: PrintedNumber) -> bool:
    ours, theirs = (evidence.about(it, "row") for it in (one, other))
    if "named" in ours or "named" in theirs:
        return "named" not in theirs
    return ours.get("label in clause", 0) > theirs.get("label in clause", 0) + _CLEARLY_MORE


def _quoted(context: Context, at: int, table: str) -> list[PrintedNumber]:
    digits = context.digits[at]
    if significant(digits) > 2:
        likeliest = sorted(context.anchors(at).get(table, ()), key=lambda it: -it[1])
        return [it for it, _ in likeliest[:_MOST_CORNERS]]
    agreeing = (it for it in context.numbers.agreeing(digits) if it.table == table)
    return list(agreeing)[:_MOST_CORNERS] if significant(digits) == 2 else []


def _fourth_corner(
    context: Context, opposite: PrintedNumber, one: PrintedNumber, other: PrintedNumber
) -> Iterator[PrintedNumber]:
    """The number that differs from `one` as `other` does from `opposite`, level by level."""
    corners = (opposite, one, other)
    if len(set(corners)) < len(corners):
        return
    labels = []
    for axis in AXES:
        levels = [it.label(axis).split(LABEL_JOINER) for it in corners]
        if len(set(map(len, levels))) > 1:
            levels = [[it.label(axis)] for it in corners]
        if any(first not in rest for first, *rest in zip(*levels, strict=True)):
            return
        labels.append(
            LABEL_JOINER.join(c if a == b else b for a, b, c in zip(*levels, strict=True))
        )
    by_cell = context.numbers.by_cell
    first, *rest = (
        by_cell[it.table, it.label("row"), it.label("column")].index(it) for it in corners
    )
    found = by_cell.get((opposite.table, labels[0], labels[1]), [])
    if first in rest:
        yield from (it for it in found[sum(rest) - first :][:1] if it not in corners)
