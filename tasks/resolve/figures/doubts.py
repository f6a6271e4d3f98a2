"""Tries the innocent explanations of a figure that differs from the cell that it is tied to."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from tasks.extract.figures.clauses import within
from tasks.resolve.figures.context import Context, other_axis
from tasks.resolve.figures.label_words import stems_of
from tasks.resolve.figures.numbers import PrintedNumber, decimals, significant
from tasks.resolve.figures.slips import is_clear_typo
from tasks.resolve.figures.wording import foreign_condition
from tasks.resolve.mentions import AXES, Axis

_ALIKE = 0.3
_CLOSE, _FAR = 0.02, 0.2
"""As shares of a figure's size."""
CHART = re.compile(r"\bfig(?:ure)?s?\b", re.IGNORECASE)
_ATTRIBUTION = re.compile(
    r"\b(?:reported|published|claimed|quoted) (?:by|in|on)\b(?! tab)|\b(?:original|their) paper\b"
    r"|\b(?:et al\b(?:(?! by ).){0,12}|they|who|\d{4}[a-z]?\)) "
    r"(?:(?!by )\w+ )?(?:report|claim|obtain|achiev)"
    r"|\bleaderboard\b|\b(?!tab)[a-z][\w-]* reports (?:an? (?:\w+ ){1,2}of )?\.?\d",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\[\d[\d, –-]*\]|\(?(?:[A-Z][\w-]+ )?et al\b")
_NEW_EXPERIMENT = re.compile(
    r"\bwe (?:also |further |additionally )?(?:tried|experimented)\b"
    r"|\b(?:additional|another|further|separate|preliminary|a set of) experiments?\b",
    re.IGNORECASE,
)
_ORACLE = re.compile(r"\boracle (?:\w+ ){0,2}(?:is|was|of) \.?\d", re.IGNORECASE)
_AUTHOR = re.compile(r"([A-Z][\w-]+) et al\b")
_OWN_RUN = re.compile(
    r"\bwe (?:\w+ )?(?:obtain|get|got|achieve|reach|reproduce|re-?implement|re-?run)"
    r"|\bour (?:own )?(?:(?:re-?)?impl|repro|re-?run)",
    re.IGNORECASE,
)
# The "Deep" of "with Deep Alder", which is another system than Alder.
_FIRST_NAME = re.compile(r"[a-z,] ([A-Z][a-z]+) $")
_SUBJECT = re.compile(
    r"\b([A-Z][\w+-]*[A-Z][\w+-]*) (?:achiev|obtain|reach|attain|get|scor)\w* (?:\w+ ){0,4}$"
)
_MEASURE = re.compile(r"\b([A-Z][\w+-]*[A-Z][\w+-]*) (?:score|accuracy) (?:to|of|is) $")
_AFTER_A_CHANGE = re.compile(
    r"(?:This|Doing so) (?:\w+ )?(?:increas|improv|rais|boost|bring|reduc|lower|decreas)\w+ "
)
# In "it is weaker than A: 6.4", the figure may be either system's.
_AFTER_A_COMPARISON = re.compile(r"\bthan\b[^;:]{0,100}:[^;]{0,20}$")
# A sentence that names one of these is about the cell only if the table names it too.
_PROTOCOLS = {
    "the development set": r"\b(?:dev|devset|devel\w+|val|valid|validation)\b",
    "the training set": r"\btrain(?:ing)? (?:set|split|accuracy|error|loss)\b",
    "training": r"\b(?:during|in) training\b",
    "a single run": r"\b(?:best|worst|single|one) (?:seed|run|trial|fold)\b",
    "a top-k score": r"\btop.?(?:[2-9]|10)\b",
    "a subset": r"\b(?:(?<!all )subsets?|sample of|portion)\b",
    "an ensemble": r"(?<!instead of an )(?<!without )(?<!without an )\bensembl",
    "zero shots": r"\b(?:zero|0).shot",
    "a few shots": r"\b(?:few|one|[1-9]\d?).shot",
}
_PROTOCOL_PATTERNS = {name: re.compile(it, re.IGNORECASE) for name, it in _PROTOCOLS.items()}


def doubt_about(context: Context, at: int, number: PrintedNumber, sure: bool = False) -> str | None:
    """Why the figure may be about something else than this cell, as the end of a sentence.

    Another experiment gives a nearby number, so it does not explain a clear typing error in a cell
    that is `sure`.
    """
    figure, digits = context.figures[at], context.digits[at]
    sentence, cell = context.sentences[figure.sentence], number.cell
    cited = number.table in sentence.passage_tables
    lead_in = " ".join(context.lead_in(figure.sentence))
    if digits in context.beside_cells[number.table]:
        return "the table prints this number outside the cells that were read"
    if _quotes_another_paper(context, at, number):
        return "the sentence may quote another paper"
    if _ORACLE.search(sentence.text, *figure.clause) and not _ORACLE.search(cell.row_label):
        return "the sentence speaks of an oracle, and the row does not"
    if sure and is_clear_typo(digits, number.digits):
        return None
    witnessed = _is_witnessed(context, at, number)
    if not witnessed and (source := _other_source(context, at, number)):
        return source
    if CHART.search(sentence.text) and number.table not in sentence.tables:
        return "the sentence refers to a figure"
    if CHART.search(lead_in) and not cited:
        return "its paragraph refers to a figure"
    if _NEW_EXPERIMENT.search(lead_in) and not (cited or witnessed):
        return "its paragraph describes a further experiment, and refers to no table"
    if _AFTER_A_CHANGE.match(sentence.text) and not witnessed:
        return "the sentence gives the effect of a change that it does not name"
    caption = (cell.caption or "").replace(sentence.text, "")
    described = " ".join([caption, cell.row_label, cell.column_label or ""])
    # Both ends of "from 6.4 to 7.1" are on the same split.
    if context.link(at) == "to" and _is_witnessed(context, at, number, context.group(at)):
        return None
    span = figure.clause if witnessed else (0, figure.clause[1])
    ends = {it.end for it in context.named(figure.sentence, number.table)}
    for name, pattern in _PROTOCOL_PATTERNS.items():
        # "The Exam subset" is what the table calls Exam.
        stated = [
            it
            for it in pattern.finditer(sentence.text, *span)
            if name != "a subset" or it.start() - 1 not in ends
        ]
        if stated and not pattern.search(described):
            return f"the sentence speaks of {name}, and the table does not"
    if witnessed or number.table in sentence.tables or is_clear_typo(digits, number.digits):
        return None
    if said := foreign_condition(context, at, number):
        return f'the sentence says "{said}", and the table does not'
    return None


def _quotes_another_paper(context: Context, at: int, number: PrintedNumber) -> bool:
    """It is no other paper if the row cites the same authors, since the table quotes them too."""
    figure = context.figures[at]
    text = context.sentences[figure.sentence].text
    authors = _AUTHOR.search(number.label(context.system_axes[number.table]))
    return any(
        not (authors and text.endswith(f"{authors[1]} ", 0, it.start()))
        for it in _ATTRIBUTION.finditer(text, 0, figure.clause[1])
    )


def another_experiment(context: Context, at: int, number: PrintedNumber) -> str | None:
    """For a figure that is only near its cell, why its sentence may report what no table has."""
    digits = context.digits[at]
    # One of three digits is in the same row or column by chance too often.
    paired = significant(digits) > 3 and _is_witnessed(context, at, number, context.group(at))
    if paired or is_clear_typo(digits, number.digits):
        return None
    for other in (it for it in context.beside(at) if it != at and not context.figures[it].gain):
        theirs = context.digits[other]
        alike = decimals(theirs) == decimals(digits) and significant(theirs) > 2
        is_near = 0 < abs(float(theirs) - float(digits)) < _FAR * float(digits)
        if alike and is_near and not any(context.numbers.agreeing(theirs)):
            return "another of its figures is in no table either"
    if said := _unknown_name(context, at, number):
        return f'the sentence says "{said}", and the table does not'
    return None


def _unknown_name(context: Context, at: int, number: PrintedNumber) -> str | None:
    """The system or measure that the figure is given for, if the table has nothing like it."""
    figure, axis = context.figures[at], context.system_axes[number.table]
    text = context.sentences[figure.sentence].text
    named = context.named(figure.sentence, number.table)
    span = max(figure.clause[0], figure.start - 80), figure.start
    across = other_axis(axis)
    measure = context.shares(text, number.table, across).get(number.label(across), ())
    # The paper's own row may be called "Ours", and a measure may go without saying.
    is_own = number.label(axis) in context.mentions.own(number.table, axis)
    found = None if is_own else _SUBJECT.search(text, *span)
    if measure and not any(within(it.start, (figure.clause[0], figure.end)) for it in measure):
        found = found or _MEASURE.search(text, *span)
    if not found or any(within(found.start(), (it.start, it.end)) for it in named):
        return None
    known = stems_of(f"{number.label('row')} {number.label('column')} {number.cell.caption}")
    return found[1] if stems_of(found[1]).isdisjoint(known) else None


def _other_source(context: Context, at: int, number: PrintedNumber) -> str | None:
    """Why the figure may be from another run of the row's system, or from a system named alike."""
    figure, axis = context.figures[at], context.system_axes[number.table]
    text, label = context.sentences[figure.sentence].text, number.label(axis)
    cites = _CITATION.search(label) and label not in context.mentions.own(number.table, axis)
    if cites and _OWN_RUN.search(text, 0, figure.start):
        return "the sentence speaks of the authors' own run, and the table quotes another paper"
    after = _CITATION.match(text, figure.end + 1)
    if after and after[0] not in label:
        return "the sentence may quote another paper"
    if said := next(filter(None, (_longer_name(context, at, number, it) for it in AXES)), None):
        return f'the sentence says "{said}", and the table does not'
    return None


def _longer_name(context: Context, at: int, number: PrintedNumber, axis: Axis) -> str | None:
    """The name of something else, such as "Deep Alder", wherever the sentence has the label."""
    position, label = context.figures[at].sentence, number.label(axis)
    text, named = context.sentences[position].text, context.named(position, number.table)
    known = stems_of(f"{label} {number.cell.caption}")
    # A measure is often given a first name by the whole paper, as in "Brier score".
    common = () if axis == context.system_axes[number.table] else context.common_stems
    said = None
    for name in (it for it in named if it.axis == axis and label in it.labels):
        first = _FIRST_NAME.search(text, max(0, name.start - 30), name.start)
        if not first or any(it.end == first.end(1) for it in named):
            return None
        if all(it in known or it in common for it in stems_of(first[1])):
            return None
        said = text[first.start(1) : name.end]
    return said


def is_of_something_else(
    context: Context, at: int, number: PrintedNumber, sure: bool = False
) -> bool:
    """Whether the figure is no slip for the number, however alike their digits are.

    Another name does not outweigh a clear typo that is `sure`, if it has four digits or a partner.
    """
    figure, digits = context.figures[at], context.digits[at]
    is_change = number.cell.role == "difference" or re.search(
        rf"[+−↑↓-] ?0?{re.escape(number.digits.lstrip('0'))}", number.cell.text.replace("+/-", "±")
    )
    if (figure.gain or number.aside) and not is_change:
        return True
    unmistakable = (
        sure
        and is_clear_typo(digits, number.digits)
        and (significant(digits) > 3 or _is_witnessed(context, at, number, context.group(at)))
    )
    if not unmistakable and any(_names_another(context, at, number, axis) for axis in AXES):
        return True
    text = context.sentences[figure.sentence].text
    if figure.group_size == 1 and _AFTER_A_COMPARISON.search(text, 0, figure.start):
        return True
    group = [context.digits[it] for it in context.group(at) if it != at]
    telling = (it for it in group if significant(it) > 1)
    quoting = (
        _whole_table(context, it) == _whole_table(context, number)
        for on in telling
        for it in context.numbers.agreeing(on)
    )
    # Figures that stand together come from one table.
    if group and not any(quoting):
        return True
    others = [context.digits[it] for it in context.beside(at) if it != at]
    # Two close figures are compared with each other, so neither stands for a number far from both.
    stated = float(digits)
    is_far = abs(number.value - stated) > _FAR * stated and not is_clear_typo(digits, number.digits)
    if is_far and any(0 < abs(float(it) - stated) < _CLOSE * stated for it in others):
        return True
    return significant(digits) > 2 and any(
        f"{abs(Decimal(one) - Decimal(other)):f}" == digits for one, other in pairwise(others)
    )


def _whole_table(context: Context, number: PrintedNumber) -> str:
    """The parts of a table have its printed name."""
    return context.tables[number.table].printed.name or number.table


def _names_another(context: Context, at: int, number: PrintedNumber, axis: Axis) -> bool:
    """Whether the clause names another row or column, and nothing names the number's."""
    figure, label = context.figures[at], number.label(axis)
    named = [it for it in context.named(figure.sentence, number.table) if it.axis == axis]
    text = context.sentences[figure.sentence].text
    covered = context.covered(text, number.table, axis).get(label, 0)
    if any(label in it.labels for it in named) or covered > _ALIKE:
        return False
    own = (it for it in named if within(it.start, figure.clause) and not it.role)
    return any(not within(it.start, figure.rival) for it in own)


def is_table_known(context: Context, at: int, number: PrintedNumber) -> bool:
    """Whether anything gives the table besides the labels, which other tables may share."""
    sentence = context.sentences[context.figures[at].sentence]
    return (
        len(context.tables) == 1
        or number.table in sentence.passage_tables
        or _is_witnessed(context, at, number)
        or context.likeness(at, number.digits) > _ALIKE
    )


def _is_witnessed(
    context: Context, at: int, number: PrintedNumber, among: Sequence[int] = ()
) -> bool:
    """Whether the sentence has another figure that is in the number's row or column.

    Two digits are enough only in a table that the paragraph cites.
    """
    cited = number.table in context.sentences[context.figures[at].sentence].passage_tables
    return any(
        anchor.label(axis) == number.label(axis) and anchor is not number
        for other in among or context.beside(at)
        if other != at and significant(context.digits[other]) > 2 - cited
        for anchor, _ in context.anchors(other).get(number.table, ())
        for axis in AXES
    )
