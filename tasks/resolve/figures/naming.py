"""Whether a sentence's words name one cell so plainly that a figure must be that cell's."""

import re
from collections.abc import Sequence

from quality.labels import LABEL_JOINER
from tasks.extract.figures.clauses import Span, within
from tasks.resolve.figures.evidence import FigureEvidence
from tasks.resolve.figures.label_words import extends, terms_of
from tasks.resolve.figures.numbers import PrintedNumber, decimals, significant
from tasks.resolve.figures.wording import DESCRIPTION
from tasks.resolve.label_spellings import bare_name
from tasks.resolve.mentions import AXES, Axis

_MOSTLY = 0.5
_CLEAR_LEAD = 0.25
_NAME_THEN_FIGURE = re.compile(
    r"(?:[^,;]{0,20}, (?:however|on the other hand|in contrast|for (?:example|instance)|which),?)?"
    r"(?:(?! and | than |, )[^;]){0,60}"
)
_FIGURE_THEN_NAME = re.compile(r"(?: [\w@-]+){0,2} (?:for|by|with|on|of) (?:the )?")
_ANOTHER_SYSTEMS = re.compile(r"\bfrom $|:")
_IS_THE_BEST = re.compile(r"\b(?:achiev|obtain|reach|attain|giv|yield|ha)\w+ the best\b")
_CONDITION = re.compile(r"\b(?:when|if|after|once)\b")


def describes_a_row(text: str) -> bool:
    """As "the best baseline" does. In "A achieves the best score", the row is A's."""
    return bool(DESCRIPTION.search(_IS_THE_BEST.sub("", text)))


def has_words_of_its_own(
    evidence: FigureEvidence, holder: PrintedNumber, number: PrintedNumber, axis: Axis, span: Span
) -> bool:
    """Whether part of the sentence has a word of the holder's label that the number's cell lacks.

    A word of the holder's group does not count where the number's own name is there.
    """
    figure, text, context = evidence.figure, evidence.sentence.text, evidence.context
    ours = {
        it.key
        for on in AXES
        for it in context.shares(text, number.table, on).get(number.label(on), ())
    }
    names = [it.label(axis).rpartition(LABEL_JOINER)[2] for it in (holder, number)]
    known = evidence.about(number, axis).keys()
    by_name = names[0] != names[1] and not known.isdisjoint(("named", "named elsewhere"))
    return any(
        within(it.start, span)
        and not figure.start <= it.start < figure.end
        and it.key not in ours
        and not (by_name and it.level)
        for it in context.shares(text, holder.table, axis).get(holder.label(axis), ())
    )


def is_unrivalled(evidence: FigureEvidence, number: PrintedNumber) -> bool:
    """Whether the clause has no more of another row's or column's label than of the number's."""
    found = (evidence.for_label(number.table, axis, number.label(axis)) for axis in AXES)
    return not any(
        size > _CLEAR_LEAD for it in found for name, size in it.items() if "behind in cl" in name
    )


def singles_out(evidence: FigureEvidence, number: PrintedNumber) -> bool:
    """Whether the paragraph cites the table, and the clause names just this row and column."""
    figure, context = evidence.figure, evidence.context
    return (
        (number.table in evidence.sentence.passage_tables or len(context.tables) == 1)
        and figure.group_size == 1
        and not figure.gain
        and evidence.states_a_result
        and decimals(number.digits) == decimals(figure.digits)
        and not evidence.is_stated_beside(number)
        and all(evidence.about(number, axis).get("singled out") for axis in AXES)
        and _is_attached(evidence, number, context.system_axes[number.table])
    )


def names_instead(
    evidence: FigureEvidence,
    number: PrintedNumber,
    quoted: PrintedNumber,
    agreeing: Sequence[PrintedNumber],
) -> bool:
    """Whether the clause names the cell of `number`, though the figure is that of `quoted`.

    The two must share a row or a column, and no other cell that has the figure may fit the clause.
    """
    differing = [axis for axis in AXES if number.label(axis) != quoted.label(axis)]
    if len(differing) != 1 or not _are_alike(number, quoted) or evidence.figure.gain:
        return False
    if quoted.digits != evidence.context.digits[evidence.at] or significant(quoted.digits) < 3:
        return False
    (axis,) = differing
    # Prose often calls `A + X` just "A".
    if _terms(number.label(axis)) <= _terms(quoted.label(axis)):
        return False
    ours, theirs = (evidence.about(it, axis) for it in (number, quoted))
    if evidence.figure.group_size > 1:
        pointed = _is_listed(evidence) and "in order" in ours and "in order" not in theirs
    else:
        lead = ours.get("label in clause", 0) - theirs.get("label in clause", 0)
        pointed = (
            lead > _CLEAR_LEAD
            and "leads in clause" in ours
            and theirs.keys().isdisjoint(("named", "ours asked for"))
            # Prose may spell out the paper's own system with words of another row's label.
            and ("named" in ours or "ours" not in theirs)
            and _words(evidence, quoted, axis).keys() <= _words(evidence, number, axis).keys()
            and not evidence.is_stated_beside(number)
            and not DESCRIPTION.search(evidence.clause)
            and _is_attached(evidence, number, axis)
        )
    twins = (it for it in agreeing if it is not quoted and it.digits == quoted.digits)
    return pointed and all(_fit(evidence, it) < _fit(evidence, number) for it in twins)


def taken_from_another_row(
    evidence: FigureEvidence, number: PrintedNumber, agreeing: Sequence[PrintedNumber]
) -> PrintedNumber | None:
    """The cell of another row that has the figure, though all else puts it in that of `number`.

    Only rows are told apart in this way. Two columns of a row share too many words.
    """
    digits = evidence.context.digits[evidence.at]
    holders = [it for it in agreeing if it.table == number.table and it.digits == digits]
    above_or_below = [it for it in holders if it.label("column") == number.label("column")]
    if not above_or_below or any(it.label("row") == number.label("row") for it in holders):
        return None
    quoted = min(above_or_below, key=lambda it: abs(it.cell.position - number.cell.position))
    if significant(digits) < 3 or quoted.aside or number.aside:
        return None
    if _draws_on_both_rows(evidence, number, quoted):
        return None
    if evidence.completes_list(number) or _is_in_row(evidence, number, above_or_below):
        return quoted
    return None


def _draws_on_both_rows(
    evidence: FigureEvidence, number: PrintedNumber, quoted: PrintedNumber
) -> bool:
    """A sentence that names neither row by itself may give the better of the two in each column."""
    context = evidence.context
    ours, theirs = (evidence.about(it, "row").get("words", 0) for it in (number, quoted))
    return ours == theirs and any(
        it.table == quoted.table and it.label("row") == quoted.label("row") and it is not quoted
        for other in context.beside(evidence.at)
        for it in context.numbers.equal(context.digits[other])
    )


def _is_in_row(
    evidence: FigureEvidence, number: PrintedNumber, holders: Sequence[PrintedNumber]
) -> bool:
    """Whether a name or another figure gives the number's row, and nothing gives a holder's."""
    figure, link = evidence.figure, evidence.context.link(evidence.at)
    ours, cell = evidence.about(number, "row"), evidence.for_number(number)
    for holder in holders:
        theirs = evidence.about(holder, "row")
        if any(it in theirs and it not in ours for it in ("named", "ours asked for")):
            return False
        if has_words_of_its_own(evidence, holder, number, "row", figure.clause):
            return False
        if extends(holder.label("row"), number.label("row")):
            return False
    if link == "range" or (link and not evidence.fits_its_group(number)):
        return False
    if "cell: gain fits" in cell or cell.get("cell: stated alike", 0) > _MOSTLY:
        return True
    # In "the best earlier method (A) gets 6.4", the description is of the row that is named.
    name = max(
        (it for it in _words(evidence, number, "row").values() if it < figure.start), default=0
    )
    start, end = max(name, figure.clause[0]), figure.clause[1]
    outside = (start, min(end, figure.rival[0])), (max(start, figure.rival[1]), end)
    if any(describes_a_row(evidence.sentence.text[slice(*it)]) for it in outside):
        return False
    # In "A raises it from 6.4 to 7.1", the first figure is not A's.
    names = {"named", "ours asked for"} & ours.keys()
    for holder in holders:
        names -= evidence.about(holder, "row").keys()
    if names and (link != "to" or figure.position):
        return _follows_its_name(evidence, name)
    context = evidence.context
    stated = (context.digits[it] for it in context.beside(evidence.at))
    return ours.get("quoted in sentence", 0) > _MOSTLY and any(
        (it.table, it.label("row")) == (number.table, number.label("row"))
        for digits in stated
        if significant(digits) > 2
        for it in context.numbers.equal(digits)
    )


def _follows_its_name(evidence: FigureEvidence, name: int) -> bool:
    """Whether nothing after the name, which starts there, gives the figure to another system.

    In "A is slower than B: 6.4", "with A it rose from 6.4" and "A falls to 6.4 when pruned", the
    figure is not that of the row that is named last.
    """
    figure, text = evidence.figure, evidence.sentence.text
    before = text[max(name, figure.clause[0]) : figure.start]
    is_from = not figure.position and _ANOTHER_SYSTEMS.search(before)
    return not (is_from or _CONDITION.search(text, figure.end, figure.clause[1]))


def grounds(evidence: FigureEvidence, number: PrintedNumber) -> tuple[str, ...]:
    """The strongest evidence for a cell, in words."""
    named, worded, beside = [], [], []
    for axis in AXES:
        known = evidence.about(number, axis)
        if known.get("named") or known.get("level in sentence", 0) > _MOSTLY:
            named.append(f"the {axis}")
        elif max(known.get(f"quoted in {it}", 0) for it in ("sentence", "passage")) > _MOSTLY:
            beside.append(f"the same {axis}")
        elif known.get("label in sentence"):
            worded.append(f"the {axis}'s")
    said = [f"names {' and '.join(named)}"] * bool(named)
    said += [f"has words of {' and '.join(worded)} label{'s' * (len(worded) > 1)}"] * bool(worded)
    found = {
        f"the sentence {' and '.join(said)}": said,
        f"numbers near it are in {' and '.join(beside)}": beside,
        "its paragraph refers to the table": number.table in evidence.sentence.passage_tables,
    }
    return tuple(phrase for phrase, holds in found.items() if holds)


def _are_alike(one: PrintedNumber, other: PrintedNumber) -> bool:
    kinds = {
        (it.table, it.cell.role, it.cell.known_metric, decimals(it.digits)) for it in (one, other)
    }
    low, high = sorted((one.value, other.value))
    return len(kinds) == 1 and not (one.aside or other.aside) and high < 3 * low


def _terms(label: str) -> set[str]:
    return {it.key for it in terms_of(bare_name(label))}


def _is_listed(evidence: FigureEvidence) -> bool:
    """Only "respectively" says that figures are in the order of their names."""
    return evidence.context.link(evidence.at) == "list" and "respectively" in evidence.clause


def _words(evidence: FigureEvidence, number: PrintedNumber, axis: Axis) -> dict[str, int]:
    """Where the clause has each word of the number's label."""
    figure = evidence.figure
    shares = evidence.context.shares(evidence.sentence.text, number.table, axis)
    return {
        it.key: it.start
        for it in shares.get(number.label(axis), ())
        if figure.clause[0] <= it.start < figure.clause[1]
        and not figure.start <= it.start < figure.end
    }


def _is_attached(evidence: FigureEvidence, number: PrintedNumber, axis: Axis) -> bool:
    """As in "A reaches 41.2" and "41.2 for A". A measure may stand anywhere in the clause."""
    figure, text = evidence.figure, evidence.sentence.text
    known = evidence.about(number, axis)
    if axis != evidence.context.system_axes[number.table] or "ours asked for" in known:
        return True
    return any(
        _NAME_THEN_FIGURE.fullmatch(text, start, figure.start)
        if start < figure.start
        else _FIGURE_THEN_NAME.fullmatch(text, figure.end, start)
        for start in _words(evidence, number, axis).values()
    )


def _fit(evidence: FigureEvidence, number: PrintedNumber) -> float:
    return sum(evidence.about(number, axis).get("level in clause", 0) for axis in AXES)
