"""Ties a gain, or an end of a range of gains, to the two systems that a plain sentence names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from quality.labels import LABEL_JOINER
from quality.statistics.quotations import gaps
from tasks.extract.figures import StatedFigure
from tasks.extract.figures.clauses import Span, within
from tasks.extract.figures.comparisons import Direction
from tasks.resolve.figures.context import Context, other_axis
from tasks.resolve.figures.gaps import (
    AVERAGE,
    GainTie,
    NumberPair,
    direction_of,
    gain_reading,
    is_of_its_size,
)
from tasks.resolve.figures.label_words import least_extended
from tasks.resolve.figures.named_cells import in_order, line_of, of_metric, speaks_of_its_own
from tasks.resolve.figures.numbers import MOST_ALIKE, significant
from tasks.resolve.figures.wording import WHOLE_TABLE, is_plain, statement_of
from tasks.resolve.mentions import AXES, Axis, named_together
from tasks.resolve.metrics import metrics_in

_THE_BEST = ("best", "strongest", "next", "second", "previous", "prior", "existing", "competing")
_ALLOWED = ("average", "mean", "much", "least")
_ALLOWED_WITH_THE_BEST = (*_ALLOWED, *_THE_BEST, "baseline", "competitor", "alternative")
_OF_SIZE = re.compile(r"\b(?:smaller|larger|greater|more|less)\b")
_JOINT = re.compile(r",? and |, ")
_CHANGES: dict[Direction, re.Pattern[str]] = {
    "higher": re.compile(r"\b(?:increas|rais)(?:e[sd]|ing)\b"),
    "lower": re.compile(r"\b(?:reduc|decreas)(?:e[sd]|ing)\b|\b(?:lowers|lowered|cuts)\b"),
}
_MOST_TIMES_OFF = 6


def tie_plain_gain(context: Context, at: int) -> GainTie | None:
    """None unless the words name both sides, and nothing that the table does not have."""
    figure = context.figures[at]
    comparison = figure.comparison
    allowed = _ALLOWED_WITH_THE_BEST if comparison and comparison.over_the_best else _ALLOWED
    ties = [
        tie
        for table in context.tables_meant(figure.sentence)
        if context.named(figure.sentence, table) and is_plain(context, at, table, allowed)
        for axis in AXES
        if (tie := (_tie if comparison else _tie_ablation)(context, at, table, axis))
    ]
    return min(ties, key=lambda it: not it.reading, default=None)


def _tie(context: Context, at: int, table: str, axis: Axis) -> GainTie | None:
    figure = context.figures[at]
    by_baseline = [it for it in _pairs(context, at, table, axis) if it]
    if not by_baseline:
        return None
    text = context.sentences[figure.sentence].text[: statement_of(context, at)[1]]
    across = other_axis(axis)
    every = [pair for pairs in by_baseline for pair in pairs]
    averages = [it for it in every if AVERAGE.search(it[0].label(across))]
    others = [it for it in every if it not in averages]
    ends = _is_range(context, at) or figure.hedge == "up to"
    if len(by_baseline) > 1 and not ends:
        return None
    meant: list[tuple[NumberPair, ...]] = [(it,) for it in every]
    if len(others) > 1 and not ends:
        means = [*((it,) for it in averages), tuple(others)]
        meant = means if AVERAGE.search(text) and "overall" not in text.lower() else meant + means
    fitting = [(pairs, reading) for pairs in meant if (reading := gain_reading(figure, pairs))]
    if fitting and not (len(by_baseline) == 1 and _is_inside_range(context, at, others, text)):
        pairs, reading = fitting[0]
        sure = len(every) == 1 and figure.hedge not in ("above", "below")
        said = _direction(context, figure, pairs[0]) if sure else None
        # Of several measures, "over 2 points" is true of one by chance.
        vague = figure.hedge in ("above", "below") and len(meant) > 1
        return None if vague else GainTie(at, pairs, reading, by_name=True, direction=said)
    if len(every) > 1 and not _has_one_scale(context, at, every):
        return None
    if ends:
        by_size = sorted(others or every, key=lambda it: abs(it[0].value - it[1].value))
        if figure.unit == "%" and _is_relative(context, at, by_size):
            by_size.sort(key=lambda it: abs(it[0].value / (it[1].value or 1) - 1))
        pairs = (by_size[-1 if figure.position or figure.hedge == "up to" else 0],)
    else:
        pairs = min(meant, key=lambda it: _distance(figure, it))
    if not is_of_its_size(figure, pairs, _MOST_TIMES_OFF):
        return None
    return GainTie(at, pairs, None, by_name=True)


def _tie_ablation(context: Context, at: int, table: str, axis: Axis) -> GainTie | None:
    """For "without X, it drops by 2.3", which is right if it is the gap to any other row."""
    figure, across = context.figures[at], other_axis(axis)
    span = statement_of(context, at)
    named = [it for it in context.named_in_parts(figure.sentence, table) if within(it.start, span)]
    changed = [it for it in named if it.axis == axis]
    if len(changed) != 1 or not changed[0].change or len(context.beside(at)) > 1 or figure.hedge:
        return None
    measures = named_together([it for it in named if it.axis == across])
    measures = measures or tuple(context.labels(table, across))
    subject, systems = least_extended(changed[0].labels), context.labels(table, axis)
    if len(measures) != 1 or len(subject) != 1 or len(systems) > MOST_ALIKE:
        return None
    line = line_of(context, table, across, measures[0], systems)
    pairs = [
        (one, other)
        for one in line
        if one.label(axis) in changed[0].labels
        for other in line
        if other is not one
    ]
    own = [it for it in pairs if it[0].label(axis) == subject[0]]
    above = [it for it in own if it[1].cell.position < it[0].cell.position]
    if not above:
        return None
    # Additions build on the row above, and removals start from the first row.
    meant = above[-1 if changed[0].change == "added" else 0]
    if reading := gain_reading(figure, [meant]):
        return GainTie(at, (meant,), reading, by_name=True)
    if any(gain_reading(figure, [it]) for it in pairs) or not is_of_its_size(figure, [meant]):
        return None
    return GainTie(at, (meant,), None, by_name=True)


def _is_range(context: Context, at: int) -> bool:
    return context.figures[at].group_size == 2 and context.link(at) == "range"


def _is_inside_range(context: Context, at: int, pairs: Sequence[NumberPair], text: str) -> bool:
    """Whether a range over the whole table has one end right, and this one short of its end."""
    if not (pairs and _is_range(context, at) and WHOLE_TABLE.search(text)):
        return False
    figure = context.figures[at]
    other = context.figures[at + 1 - 2 * figure.position]
    by_size = sorted(pairs, key=lambda it: abs(it[0].value - it[1].value))
    ends = by_size[0], by_size[-1]
    right = gain_reading(other, [ends[other.position]]) == "absolute"
    return right and not gain_reading(figure, [ends[figure.position]])


def _is_relative(context: Context, at: int, pairs: Sequence[NumberPair]) -> bool:
    """Whether the other end of the range is a relative gain."""
    figure = context.figures[at]
    other = context.figures[at + 1 - 2 * figure.position] if figure.group_size == 2 else figure
    return any(gain_reading(other, [it]) == "relative" for it in pairs)


def _has_one_scale(context: Context, at: int, pairs: Sequence[NumberPair]) -> bool:
    """Whether a gain that names no one measure must be of some of these pairs."""
    figure = context.figures[at]
    # The other end of a range shows which table it is from.
    other = context.figures[at + 1 - 2 * figure.position] if _is_range(context, at) else None
    if other and significant(other.digits) > 1 and any(gain_reading(other, [it]) for it in pairs):
        return True
    cited = context.sentences[figure.sentence].passage_tables or len(context.tables) == 1
    return bool(cited) and len({it.cell.known_metric for it, _ in pairs}) == 1


def _distance(figure: StatedFigure, pairs: Sequence[NumberPair]) -> float:
    digits, stated = [(one.signed, other.signed) for one, other in pairs], abs(float(figure.digits))
    sizes = (float(it.middle) for _, it in gaps(digits, figure.unit))
    return min((abs(it - stated) for it in sizes), default=stated)


def _direction(context: Context, figure: StatedFigure, pair: NumberPair) -> Direction | None:
    if figure.comparison and figure.comparison.direction:
        return direction_of(context, figure, pair[0])
    text = context.sentences[figure.sentence].text[: figure.start]
    changes = [name for name, it in _CHANGES.items() if it.search(text)]
    alone = sum(context.figures[it].gain for it in context.by_sentence[figure.sentence]) == 1
    return changes[0] if len(changes) == 1 and alone else None


def _pairs(context: Context, at: int, table: str, axis: Axis) -> Iterator[list[NumberPair]]:
    """For each baseline that the gain is over, its pairs with the subject on the measures meant."""
    figure, across = context.figures[at], other_axis(axis)
    comparison, text = figure.comparison, context.sentences[figure.sentence].text
    assert comparison
    span = statement_of(context, at)
    named = [it for it in context.named_in_parts(figure.sentence, table) if within(it.start, span)]
    subjects, baselines = (
        [it for it in named if it.axis == axis and within(it.start, side)]
        for side in (comparison.subject, comparison.baseline)
    )
    measures = [it for it in named if it.axis == across]
    part = _own_part(context, at)
    opening, closing = (context.figures[context.beside(at)[it]].start for it in (0, -1))
    shared = [it for it in measures if it.start < opening or it.start > closing]
    if any(AVERAGE.fullmatch(text, it.start, it.end) for it in subjects):
        return
    # In "higher than A on B", only the first name is the baseline's.
    after = [it for it in named if within(it.start, comparison.baseline)]
    if baselines and after[0].start < baselines[0].start:
        return
    own_measures = [it for it in measures if within(it.start, part)]
    # A name that narrows the gain's own, as "F1" does "on Meadow", holds wherever it stands.
    narrowing = [it for it in shared if any(set(it.labels) & set(on.labels) for on in own_measures)]
    # With a measure for each gain, one that has none was named in words that were not understood.
    if not own_measures and len(named_together(measures)) > len(named_together(shared)):
        return
    if measures and not (measures := list(dict.fromkeys(own_measures + narrowing)) or shared):
        return
    if not measures and not metrics_in(text) and _OF_SIZE.search(text, figure.end, span[1]):
        return
    listed = replace(figure, group_size=1) if _is_range(context, at) else figure
    ordered = [in_order(listed, it) for it in (subjects, baselines, measures)]
    if listed.group_size > 1 and not any(ordered):
        return
    subject = ordered[0] or least_extended(named_together(subjects))
    if not subjects and speaks_of_its_own(context, at, comparison.subject):
        subject = context.mentions.own(table, axis)
    labels: Sequence[str] = ordered[2] or named_together(measures) or context.labels(table, across)
    if len(subject) != 1 or len(labels) > MOST_ALIKE:
        return
    labels = of_metric(context, table, across, labels, text[slice(*part)])
    own = line_of(context, table, axis, subject[0], labels)
    own = [it for it in own if measures or it.cell.role not in ("setting", "difference")]
    if comparison.over_the_best:
        # In a table of several blocks, "the best earlier method" is that of one block.
        if baselines or axis != context.system_axes[table] or LABEL_JOINER in subject[0]:
            return
        rivals = ((it, context.best_rivals.get((table, it.label(across)))) for it in own)
        yield [(it, rival) for it, rival in rivals if rival and rival.label(axis) != subject[0]]
    elif all(len(it.labels) == 1 for it in baselines):
        for baseline in ordered[1] or named_together(baselines):
            theirs = {
                it.label(across): it for it in line_of(context, table, axis, baseline, labels)
            }
            if baseline != subject[0]:
                yield [(it, theirs[it.label(across)]) for it in own if it.label(across) in theirs]


def _own_part(context: Context, at: int) -> Span:
    """The words that belong to one gain of "by 1.2 on A and by 3.4 on B"."""
    figure, figures = context.figures[at], context.figures
    text, first = context.sentences[figure.sentence].text, at - figure.position
    last = first + figure.group_size - 1
    gains = [it for it in context.beside(at) if figures[it].gain]
    start, end = statement_of(context, at)
    if earlier := [figures[it].end for it in gains if it < first]:
        found = _JOINT.search(text, earlier[-1], figures[first].start)
        start = found.end() if found else earlier[-1]
    if later := [figures[it].start for it in gains if it > last]:
        found = _JOINT.search(text, figures[last].end, later[0])
        end = found.start() if found else later[0]
    return start, end
