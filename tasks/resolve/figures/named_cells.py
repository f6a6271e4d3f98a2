"""Ties a value to the one cell that a plain sentence names, with no weighing of evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from quality.statistics.quotations import allowed_by, quotes
from tasks.extract.figures import StatedFigure
from tasks.extract.figures.clauses import Span, within
from tasks.resolve.figures.context import Context, other_axis
from tasks.resolve.figures.gaps import AVERAGE
from tasks.resolve.figures.label_words import extends, least_extended
from tasks.resolve.figures.numbers import MOST_ALIKE, PrintedNumber, decimals, significant
from tasks.resolve.figures.slips import is_typo
from tasks.resolve.figures.values import ValueTie
from tasks.resolve.figures.wording import WHOLE_TABLE, is_plain, statement_of
from tasks.resolve.mentions import AXES, Axis, Mention, named_together
from tasks.resolve.metrics import metrics_in

_OUR = re.compile(r"\b(?:our|the proposed)\b", re.IGNORECASE)
_SHARE_OF_A_NAME = re.compile(r" of (?:the )?[A-Z]")
_ABOUT = Decimal("0.08")
_MOST_TIMES_OFF = 4
"""A figure that is further from the cell than this factor is of something else."""


@dataclass(frozen=True)
class _Choice:
    """The rows, or the columns, that a figure may be in."""

    labels: Sequence[str]
    own: bool = False
    """Whether they are named for this figure, and not only somewhere in its sentence."""


def tie_named_value(context: Context, at: int) -> ValueTie | None:
    """None unless the words name a cell, and nothing else. It is wrong only if wrong in all."""
    figure, digits = context.figures[at], context.digits[at]
    if figure.gain or figure.unit in ("points", "×") or figure.hedge == "up to":
        return None
    if _is_share_of_a_name(context, at):
        return None
    named = [
        found
        for table in context.tables_meant(figure.sentence)
        if context.named_in_parts(figure.sentence, table)
        and is_plain(context, at, table)
        and (found := _named_number(context, at, table))
    ]
    for number, _ in named:
        if quotes(digits, number.digits):
            return ValueTie(at, number, True, 1)
    if not named or any(_is_bounded(figure, it) for it, _ in named):
        return None
    number, own_axes = named[0]
    if _is_over_several(context, at, number):
        return None
    holder = _holder(context, digits, number)
    if not _is_of_its_kind(figure, digits, number, holder) or _is_elsewhere(context, at, number):
        return None
    differing = [it for it in AXES if holder and holder.label(it) != number.label(it)]
    if holder and any(_has_words_of(context, at, holder, number, it) for it in differing):
        return None
    others = (context.digits[it] for it in context.beside(at) if it != at)
    # A sentence that also has the right number says something else with this one, unless the two
    # have changed places.
    if any(quotes(it, number.digits) for it in others) and own_axes.isdisjoint(differing):
        return None
    return ValueTie(at, number, False, 1, holder, ("the sentence names the row and the column",))


def _is_share_of_a_name(context: Context, at: int) -> bool:
    """As in "50% of Meadow"."""
    figure = context.figures[at]
    return bool(_SHARE_OF_A_NAME.match(context.sentences[figure.sentence].text, figure.end))


def _is_over_several(context: Context, at: int, number: PrintedNumber) -> bool:
    """Whether one figure stands for several results, though the cell is no average."""
    figure = context.figures[at]
    found = WHOLE_TABLE.finditer(context.sentences[figure.sentence].text, *figure.clause)
    several = any(it.start() > figure.start or it[0].lower().startswith("across") for it in found)
    is_average = any(AVERAGE.search(number.label(it)) for it in AXES)
    return several and figure.group_size == 1 and not is_average


def speaks_of_its_own(context: Context, at: int, span: Span) -> bool:
    """Whether part of a figure's sentence has "our", or opens an abstract's sentence with "It"."""
    sentence = context.sentences[context.figures[at].sentence]
    in_abstract = "abstract" in (sentence.kind, (sentence.section or "").lower())
    opens_with_it = in_abstract and sentence.text.startswith("It ", *span)
    return (opens_with_it and not span[0]) or bool(_OUR.search(sentence.text, *span))


def _named_number(context: Context, at: int, table: str) -> tuple[PrintedNumber, set[Axis]] | None:
    """The number, and the axes on which it is named for this very figure."""
    figure = context.figures[at]
    link = context.link(at)
    if link in ("to", "versus", "range"):
        if figure.group_size > 2:
            return None
        pair = _end_of_range if link == "range" else _by_partner
        number = pair(context, at, table)
        return (number, set()) if number else None
    rows, columns = (_choice(context, at, table, axis) for axis in AXES)
    choices = dict(zip(AXES, (rows, columns), strict=True))
    own = {axis for axis in AXES if choices[axis].own}
    if not own or min(len(rows.labels), len(columns.labels)) != 1:
        return None
    if link and not any(_in_order(context, at, table, axis) for axis in AXES):
        return None
    numbers = _crossing(context, table, rows.labels, columns.labels)
    if len(rows.labels) == len(columns.labels) == 1:
        return (numbers[0], own) if numbers else None
    number = _by_holder(context, at, table, choices, numbers)
    return (number, own) if number else None


def _crossing(
    context: Context, table: str, rows: Sequence[str], columns: Sequence[str]
) -> list[PrintedNumber]:
    cells = (
        context.numbers.by_cell.get((table, row, column))
        for row in rows[:MOST_ALIKE]
        for column in columns[:MOST_ALIKE]
    )
    return [it[0] for it in cells if it and it[0].cell.digits]


def line_of(
    context: Context, table: str, axis: Axis, label: str, across: Sequence[str]
) -> list[PrintedNumber]:
    rows, columns = ([label], across) if axis == "row" else (across, [label])
    return _crossing(context, table, rows, columns)


def _mentions(context: Context, at: int, table: str, axis: Axis) -> list[Mention]:
    figure, span = context.figures[at], statement_of(context, at)
    named = context.named_in_parts(figure.sentence, table)
    # Words that name both a row and a column are not known to name either.
    twice = {it.start for it in named if it.axis != axis}
    return [
        it for it in named if it.axis == axis and within(it.start, span) and it.start not in twice
    ]


def _in_order(context: Context, at: int, table: str, axis: Axis) -> tuple[str, ...]:
    """For "A and B reach 1.2 and 3.4, respectively"."""
    figure = context.figures[at]
    named = [it for it in _mentions(context, at, table, axis) if not within(it.start, figure.rival)]
    return in_order(figure, [it for it in named if within(it.start, figure.clause)]) or in_order(
        figure, named
    )


def in_order(figure: StatedFigure, named: Sequence[Mention]) -> tuple[str, ...]:
    """The labels for a figure in a list, if the sentence lists as many names as figures."""
    distinct = list(dict.fromkeys(it.labels for it in named))
    common = set(named_together(named))
    # A name that all of them fall under, such as their metric, is no item of the list.
    items = [it for it in distinct if len(distinct) <= figure.group_size or not common <= set(it)]
    if len(items) != figure.group_size or len(items) < 2:
        return ()
    if sum(map(len, items)) > len(set().union(*items)):
        return ()
    return tuple(it for it in items[figure.position] if it in common)


def _choice(context: Context, at: int, table: str, axis: Axis) -> _Choice:
    figure = context.figures[at]
    text = context.sentences[figure.sentence].text
    clause = text[slice(*figure.clause)]
    named = [it for it in _mentions(context, at, table, axis) if not within(it.start, figure.rival)]
    own = [it for it in named if within(it.start, figure.clause)]
    if listed := _in_order(context, at, table, axis):
        labels = listed
    elif own:
        labels = named_together(own)
        if len(labels) > min(len(it.labels) for it in own):
            return _Choice(())
        # What the sentence's start says of a whole group of labels holds for each of its clauses.
        if len(labels) > 1 and (narrower := set(labels).intersection(named_together(named))):
            labels = tuple(it for it in labels if it in narrower)
        if axis == context.system_axes[table]:
            labels = tuple(least_extended(labels))
    elif speaks_of_its_own(context, at, figure.clause) and context.mentions.own(table, axis):
        labels = context.mentions.own(table, axis)
    else:
        earlier = [it for it in named if it.start < figure.start]
        # A name further on holds for this figure too in "7.1 with A and 6.4 with B on C".
        # That is not so of a system, which a table with others may also leave out.
        alone = not named and len(context.tables) == 1
        if axis == context.system_axes[table] and not (earlier or alone):
            return _Choice(())
        every = named_together(earlier or named) or context.labels(table, axis)
        return _Choice(of_metric(context, table, axis, every, clause) if not named else every)
    return _Choice(of_metric(context, table, axis, labels, clause), own=True)


def of_metric(
    context: Context, table: str, axis: Axis, labels: Sequence[str], clause: str
) -> Sequence[str]:
    """Those of the labels that have the metric which the clause names, if any have."""
    stated = {it.name for it in metrics_in(clause)}
    if len(labels) == 1 or len(labels) > MOST_ALIKE or len(stated) != 1:
        return labels
    across = context.labels(table, other_axis(axis))
    fitting = [
        label
        for label in labels
        if any(
            it.cell.known_metric in stated for it in line_of(context, table, axis, label, across)
        )
    ]
    return fitting or labels


def _by_holder(
    context: Context,
    at: int,
    table: str,
    choices: dict[Axis, _Choice],
    numbers: Sequence[PrintedNumber],
) -> PrintedNumber | None:
    """A system is named but no one measure. A figure that is another system's gives the measure."""
    digits, axis = context.digits[at], context.system_axes[table]
    if not choices[axis].own or len(choices[axis].labels) > 1 or significant(digits) < 3:
        return None
    if any(quotes(digits, it.digits) for it in numbers):
        return None
    across = other_axis(axis)
    held = {it.label(across) for it in context.numbers.equal(digits) if it.table == table}
    found = [it for it in numbers if it.label(across) in held]
    return found[0] if len(found) == 1 else None


def _by_partner(context: Context, at: int, table: str) -> PrintedNumber | None:
    """In "A beats B (7.1 vs. 6.4)", a figure that is A's leaves B for the other."""
    figure = context.figures[at]
    partner = context.digits[at + 1 - 2 * figure.position]
    if sum(not context.figures[it].gain for it in context.beside(at)) > 2:
        return None
    for axis in AXES:
        named, across = (_mentions(context, at, table, it) for it in (axis, other_axis(axis)))
        sides = list(dict.fromkeys(it.labels for it in named))
        measures = named_together(across) or context.labels(table, other_axis(axis))
        if len(sides) == 2 and len(sides[0]) == len(sides[1]) == 1:
            found = [
                number
                for (theirs,), (ours,) in (sides, sides[::-1])
                for it in line_of(context, table, axis, theirs, measures)
                if quotes(partner, it.digits)
                for number in line_of(context, table, axis, ours, [it.label(other_axis(axis))])
            ]
            if len(found) == 1:
                return found[0]
        # In "B raises it from 6.4 to 7.1", the first is another system's and the last is B's.
        if figure.link == "to" and len(sides) == len(measures) == 1 and len(sides[0]) == 1:
            line = line_of(
                context, table, other_axis(axis), measures[0], context.labels(table, axis)
            )
            before = [it.label(axis) for it in line if quotes(partner, it.digits)]
            if before and sides[0][0] not in before and axis == context.system_axes[table]:
                return next((it for it in line if it.label(axis) == sides[0][0]), None)
    return None


def _end_of_range(context: Context, at: int, table: str) -> PrintedNumber | None:
    """For "Cedar's scores range from 58.2 to 73.4", if the other end is right."""
    first = at - context.figures[at].position
    choices = [_choice(context, at, table, axis).labels for axis in AXES]
    if min(map(len, choices)) != 1 or not 1 < max(map(len, choices)) <= MOST_ALIKE:
        return None
    numbers = sorted(_crossing(context, table, *choices), key=lambda it: it.value)
    if len({it.cell.known_metric for it in numbers}) != 1:
        return None
    # The range may leave out some rows, such as the paper's own.
    if any(quotes(context.digits[at], it.digits) for it in numbers):
        return None
    rising = float(context.digits[first]) < float(context.digits[first + 1])
    ends = (numbers[0], numbers[-1])[:: 1 if rising else -1]
    other = first + (at == first)
    return ends[at - first] if quotes(context.digits[other], ends[other - first].digits) else None


def _sizes(number: PrintedNumber) -> Iterator[Decimal]:
    yield (size := Decimal(number.digits))
    if size <= 1:
        yield size * 100


def _is_bounded(figure: StatedFigure, number: PrintedNumber) -> bool:
    """Whether "about 70" or "over 70" is true of the number."""
    if figure.hedge == "about":
        return any(abs(abs(Decimal(figure.digits)) - it) <= it * _ABOUT for it in _sizes(number))
    allowed = allowed_by(figure.digits, figure.hedge)
    return bool(figure.hedge) and any(allowed.low <= it <= allowed.high for it in _sizes(number))


def _holder(context: Context, digits: str, number: PrintedNumber) -> PrintedNumber | None:
    """The nearest cell of the number's table that does print the digits."""
    return min(
        (it for it in context.numbers.equal(digits) if it.table == number.table),
        key=lambda it: (
            sum(it.label(axis) != number.label(axis) for axis in AXES),
            abs(it.cell.position - number.cell.position),
        ),
        default=None,
    )


def _is_of_its_kind(
    figure: StatedFigure, digits: str, number: PrintedNumber, holder: PrintedNumber | None
) -> bool:
    """Whether the two have the same unit, and sizes that a slip explains."""
    cell = number.cell
    if holder and holder.cell is cell:
        return False
    described = f"{cell.text} {cell.row_label} {cell.column_label} {cell.caption}"
    is_count = not decimals(number.digits) and cell.role != "score"
    if figure.unit and figure.unit not in described and (figure.unit != "%" or is_count):
        return False
    if is_typo(digits, number.digits) or digits.replace(".", "") == number.digits.replace(".", ""):
        return True
    stated = Decimal(digits)
    sizes = [Decimal(number.digits)] if holder else _sizes(number)
    return any(it / _MOST_TIMES_OFF < stated < it * _MOST_TIMES_OFF for it in sizes)


def _has_words_of(
    context: Context, at: int, holder: PrintedNumber, number: PrintedNumber, axis: Axis
) -> bool:
    """Whether the clause has a word that is in the holder's label and in no name that was found."""
    figure = context.figures[at]
    shares = context.shares(context.sentences[figure.sentence].text, number.table, axis)
    found = [(it.start, it.end) for it in context.named_in_parts(figure.sentence, number.table)]
    ours = {it.key for it in shares.get(number.label(axis), ())}
    return any(
        within(it.start, figure.clause)
        and it.key not in ours
        and not any(within(it.start, span) for span in [*found, (figure.start, figure.end)])
        for it in shares.get(holder.label(axis), ())
    )


def _is_variant(context: Context, other: PrintedNumber, number: PrintedNumber) -> bool:
    axis = context.system_axes[number.table]
    across = other_axis(axis)
    alike = other.label(across) == number.label(across)
    return alike and extends(other.label(axis), number.label(axis))


def _is_elsewhere(context: Context, at: int, number: PrintedNumber) -> bool:
    """Whether the figure is that of a variant of the system, or of the system in another table."""
    position = context.figures[at].sentence
    text = context.sentences[position].text
    for other in context.numbers.agreeing(context.digits[at]):
        if other.table == number.table:
            if _is_variant(context, other, number):
                return True
        else:
            axis = context.system_axes[other.table]
            named = {label for it in context.named(position, other.table) for label in it.labels}
            if other.label(axis) in named.union(context.shares(text, other.table, axis)):
                return True
    return False
