"""Ties each gain that a sentence states to the two cells, or two rows, that it compares."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, permutations

from quality.labels import LABEL_JOINER
from quality.statistics.quotations import reading_of
from tasks.extract.figures import StatedFigure
from tasks.extract.figures.clauses import within
from tasks.resolve.figures.context import Context, other_axis
from tasks.resolve.figures.doubts import doubt_about
from tasks.resolve.figures.gaps import (
    AVERAGE,
    GainTie,
    NumberPair,
    direction_of,
    gain_reading,
    is_bound,
    is_of_its_size,
)
from tasks.resolve.figures.label_words import extends
from tasks.resolve.figures.named_gains import tie_plain_gain
from tasks.resolve.figures.numbers import PrintedNumber, significant
from tasks.resolve.figures.values import ValueTie
from tasks.resolve.figures.wording import DESCRIPTION
from tasks.resolve.mentions import AXES, Axis, named_together

_MOST_LABELS = 4
_MOST_LINES = 60


def tie_gain(context: Context, at: int, values: Mapping[int, ValueTie]) -> GainTie | None:
    """`values` has the rightly quoted values of the gain's sentence, by their positions."""
    figure = context.figures[at]
    if figure.comparison and figure.comparison.negated:
        return None
    if figure.unit not in (None, "%", "points", "×") or not float(figure.digits):
        return None
    quoted = _between_quoted_values(context, at, values)
    if quoted and quoted.reading:
        return quoted
    named = _between_named_systems(context, at, values)
    if plain := tie_plain_gain(context, at):
        named = named if named and _explains(named, plain) else plain
    found = named if named and (named.reading or not quoted) else quoted
    if found and not (found.reading or found.doubt):
        # A gap between two numbers that the sentence quotes is wrong on any split.
        doubt = None if found is quoted else doubt_about(context, at, found.pairs[0][0])
        return replace(found, doubt=doubt or _other_gap(context, at, values))
    return found


def _explains(found: GainTie, plain: GainTie) -> bool:
    """Whether a gain that its named cells do not give holds in another table, or for a variant."""
    theirs, ours = found.pairs[0][0], plain.pairs[0][0]
    variant = any(extends(theirs.label(it), ours.label(it)) for it in AXES)
    return bool(found.reading and not plain.reading and (theirs.table != ours.table or variant))


def _between_quoted_values(
    context: Context, at: int, values: Mapping[int, ValueTie]
) -> GainTie | None:
    """As in "rises from 40.2 to 43.0, a gain of 2.8"."""
    figure, figures = context.figures[at], context.figures
    nearest_first = sorted(
        combinations(sorted(values), 2), key=lambda it: abs(it[0] - at) + abs(it[1] - at)
    )
    bound = None
    for first, second in nearest_first:
        pair = values[first].number, values[second].number
        linked = second == first + 1 and figures[second].link in ("to", "versus")
        if not linked and not any(pair[0].label(it) == pair[1].label(it) for it in AXES):
            continue
        later_is_own = pair[1].cell.origin == "own" != pair[0].cell.origin
        if linked and (figures[second].link == "to" or later_is_own):
            pair = pair[1], pair[0]
        for either in (pair, (pair[1], pair[0])):
            if reading := gain_reading(figure, [either]):
                return GainTie(at, (either,), reading)
        if linked and figure.group_size == 1 and is_bound(context, at, first):
            bound = GainTie(at, (pair,), None)
    return bound


def _other_gap(context: Context, at: int, tied: Collection[int]) -> str | None:
    """Pairs of figures that are both `tied` to cells have been tried, where they are comparable."""
    figure, figures = context.figures[at], context.figures
    others = [
        it for it, where in context.others(at) if where == "sentence" and not figures[it].gain
    ]
    for one, other in permutations(others, 2):
        if one in tied and other in tied:
            continue
        pair = figures[one].digits, figures[other].digits
        if reading_of(figure.digits, figure.unit, figure.hedge, [pair]):
            return "it is the gap between two other numbers of the sentence"
    return None


@dataclass(frozen=True)
class _Sides:
    """The systems of one table that a gain compares, and the measures that the sentence names."""

    table: str
    axis: Axis
    subjects: tuple[str, ...]
    baselines: tuple[str, ...]
    """Empty for "the best earlier method"."""
    measures: tuple[str, ...]
    single: bool
    """Whether each side is one system, named once."""


_Comparison = tuple[_Sides, tuple[NumberPair, ...]]


def _between_named_systems(
    context: Context, at: int, values: Mapping[int, ValueTie]
) -> GainTie | None:
    """As in "A outperforms B by 2.8 on C". It is wrong only if it follows in no table."""
    figure = context.figures[at]
    if not figure.comparison:
        return None
    sentence = context.sentences[figure.sentence]
    scope = context.mentions.scope(sentence)
    tables = sorted(context.tables, key=lambda it: it not in scope.tables)
    every = [
        sides for it in tables for axis in AXES if (sides := _sides(context, at, it, axis, values))
    ]
    meant = [(sides, pairs) for sides in every for pairs in _meant(context, figure, sides)]
    for sides, pairs in meant:
        if reading := gain_reading(figure, pairs):
            # "Over 2 points" and "2 points" are true of many cells, so need other evidence.
            vague = figure.hedge in ("above", "below") or significant(figure.digits) < 2
            if vague and not (sides.table in scope.tables and (sides.measures or len(meant) == 1)):
                return None
            alone = sum(it is sides for it, _ in meant) == 1
            by_name = sides.single and alone and not vague
            said = (
                direction_of(context, figure, pairs[0][0])
                if by_name and _is_one_gap(figure, pairs)
                else None
            )
            return GainTie(at, pairs, reading, by_name, direction=said)
    if any(gain_reading(figure, pairs) for sides in every for pairs in _possible(context, sides)):
        return None
    return _unexplained(context, at, [it for it in meant if it[0].table in scope.tables])


def _is_one_gap(figure: StatedFigure, pairs: Sequence[NumberPair]) -> bool:
    """A mean over some columns, or an item of a list, fits too easily to say who is ahead."""
    return len(pairs) == figure.group_size == 1


def _unexplained(context: Context, at: int, meant: Sequence[_Comparison]) -> GainTie | None:
    """A gain that follows from no cells is tied only if its words leave one comparison."""
    figure = context.figures[at]
    if len(meant) != 1 or figure.group_size > 1:
        return None
    if figure.unit == "×" or figure.hedge not in (None, "above"):
        return None
    ((sides, pairs),) = meant
    text = context.sentences[figure.sentence].text
    if figure.comparison and DESCRIPTION.search(text, *figure.comparison.subject):
        return None
    if not sides.single or not is_of_its_size(figure, pairs):
        return None
    doubt = None
    scope = context.mentions.scope(context.sentences[figure.sentence])
    if any(gain_reading(figure, [it]) for it in _with_another_system(context, sides, pairs[0])):
        doubt = "it is the gap between one of the two and a third system"
    elif scope.basis not in ("sentence", "passage") and len(context.tables) > 1:
        doubt = "its paragraph does not refer to the table"
    return GainTie(at, pairs, None, by_name=True, doubt=doubt)


def _with_another_system(context: Context, sides: _Sides, pair: NumberPair) -> Iterator[NumberPair]:
    measure = pair[0].label(other_axis(sides.axis))
    for system in context.labels(sides.table, sides.axis)[:_MOST_LINES]:
        if third := _number(context, sides, system, measure):
            yield from ((third, it) for it in pair if it is not third)


def _sides(
    context: Context, at: int, table: str, axis: Axis, values: Mapping[int, ValueTie]
) -> _Sides | None:
    figure = context.figures[at]
    comparison, named = figure.comparison, context.named(figure.sentence, table)
    assert comparison
    subjects, baselines = (
        [it for it in named if it.axis == axis and within(it.start, span)]
        for span in (comparison.subject, comparison.baseline)
    )
    measures = named_together([it for it in named if it.axis != axis])
    quoted = [
        it.number
        for other, it in values.items()
        if it.number.table == table and context.figures[other].start < comparison.subject[1]
    ]
    subject = named_together(subjects)
    if len(quoted) == 1 and (not subject or quoted[0].label(axis) in subject):
        subject, measures = (quoted[0].label(axis),), (quoted[0].label(other_axis(axis)),)
    # A group that is named once, as in "on MNLI, A beats B", holds for both sides.
    baseline = tuple(it for it in named_together(baselines) if it not in subject)
    if not subject or len(subject) > _MOST_LABELS or len(baseline) > _MOST_LABELS:
        return None
    if not baseline and not (comparison.over_the_best and axis == context.system_axes[table]):
        return None
    single = len(subject) == len(baseline) == 1 and axis == context.system_axes[table]
    return _Sides(table, axis, subject, baseline, measures[:_MOST_LINES], single)


def _meant(
    context: Context, figure: StatedFigure, sides: _Sides
) -> Iterator[tuple[NumberPair, ...]]:
    """The comparisons that the sentence's words point to."""
    averaged = AVERAGE.search(context.sentences[figure.sentence].text)
    for pairs in _pairs(context, sides, sides.baselines):
        other = other_axis(sides.axis)
        named = [it for it in pairs if it[0].label(other) in sides.measures] or pairs
        averages = [it for it in named if AVERAGE.search(it[0].label(other))]
        if averaged and not averages and len(named) > 1:
            yield tuple(named)
        else:
            yield from ((it,) for it in (averages if averaged and averages else named))


def _possible(context: Context, sides: _Sides) -> Iterator[tuple[NumberPair, ...]]:
    """What else a careless sentence may mean: an average, or a column that goes without saying."""
    other = other_axis(sides.axis)
    for pairs in _pairs(context, sides, sides.baselines):
        plain = [it for it in pairs if not AVERAGE.search(it[0].label(other))]
        named = [it for it in plain if it[0].label(other) in sides.measures]
        yield from ((it,) for it in pairs if not named or it not in plain or it in named)
        groups: dict[str, list[NumberPair]] = {}
        for pair in plain:
            for level in pair[0].label(other).split(LABEL_JOINER):
                groups.setdefault(level, []).append(pair)
        yield from (tuple(it) for it in (plain, named, *groups.values()) if len(it) > 1)


def _pairs(context: Context, sides: _Sides, baselines: Sequence[str]) -> Iterator[list[NumberPair]]:
    """For each subject and baseline, their numbers on each measure that both have."""
    measures = sides.measures, context.labels(sides.table, other_axis(sides.axis))
    labels = list(islice(dict.fromkeys([*measures[0], *measures[1][:_MOST_LINES]]), _MOST_LINES))
    for subject in sides.subjects:
        for baseline in baselines or [""]:
            pairs = []
            for measure in labels:
                one = _number(context, sides, subject, measure)
                other = (
                    _number(context, sides, baseline, measure)
                    if baseline
                    else context.best_rivals.get((sides.table, measure))
                )
                if one and other and other.label(sides.axis) != subject:
                    pairs.append((one, other))
            if pairs:
                yield pairs


def _number(context: Context, sides: _Sides, system: str, measure: str) -> PrintedNumber | None:
    row, column = (system, measure) if sides.axis == "row" else (measure, system)
    found = context.numbers.by_cell.get((sides.table, row, column))
    usable = found and found[0].cell.digits and found[0].cell.role not in ("setting", "difference")
    return found[0] if found and usable else None
