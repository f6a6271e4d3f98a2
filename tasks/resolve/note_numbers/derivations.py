"""Whether a note may have worked a number out, from its own numbers or from cells that it names."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

from tasks.extract.notes.quantities import Quantity
from tasks.extract.notes.results import NoteNumber
from tasks.resolve.figures.context import other_axis
from tasks.resolve.mentions import AXES, Axis
from tasks.resolve.note_numbers.cell_fit import CellFit
from tasks.resolve.note_numbers.paper import PaperNumbers

_MOST_OPERANDS = 24
_LONGEST_LINE = 60
# Seconds, minutes, hours and days; bytes and bits; binary prefixes.
_UNIT_FACTORS = (60, 3600, 24, 8, 1024)
_TERM = r"(\d{1,9}(?:,\d{3}){0,3}(?:\.\d{1,6})?)"
# With two terms only.
_EQUATION = re.compile(
    rf"(?<![\w.,^*/+−-])(?<![-−+×x*/] ){_TERM} ([-−+×x*]) {_TERM} = {_TERM}"
    r"(?![\w%]|[.,]\d| [-−+×x*/] )"
)
_MEAN = re.compile(r"\b(?:averag\w+|avg|mean|across|overall)\b", re.IGNORECASE)
_WORKED_OUT = re.compile(
    r"\b(?:averag\w+|avg|mean|median|totals|totall?ing|in total|sums?|per|i\.e|impl(?:y|ies|ying)"
    r"|works? out|equivalent|amounts|computed|calculat\w+|estimat\w+|derived?|convert\w+|ratio)\b"
    r"|[÷≈]|\d ?[×x*/+] ?\d[^=]{0,20}=|\) ?= ?\d",
    re.IGNORECASE,
)


def is_worked_out(number: NoteNumber) -> bool:
    """Whether its clause says that it is a mean, a total or the result of some arithmetic."""
    start, end = number.clause
    start, end = max(start, number.start - 70), min(end, number.end + 22)
    return bool(_WORKED_OUT.search(number.sentence.text, start, end))


def from_pair(number: NoteNumber, one: Quantity, other: Quantity, exactly: bool = False) -> bool:
    """As their difference, ratio or percentage, or for a number that is no gain, their sum too."""
    stated = number.quantity
    low, high = sorted((one.value, other.value))
    if low <= 0 or low == high:
        return False
    if stated.unit == "×":
        return _gives(stated, high / low) or _gives(stated, low / high)
    is_alike = (one.scale == 1) == (other.scale == 1) and bool(one.decimals) == bool(other.decimals)
    if stated.unit == "%" and (is_alike or one.scale != 1):
        shares = [(high - low) / low, (high - low) / high, low / high, high / low]
        if number.is_gain and high < 100:
            shares.append((high - low) / (100 - low))
        if any(_gives(stated, 100 * it) for it in shares):
            return True
    if number.is_gain and not exactly:
        # The note may have subtracted the numbers before they were rounded for print.
        slack = (one.step * bool(one.decimals) + other.step * bool(other.decimals)) / 2
        gaps = [(high - low, slack), *[(100 * (high - low), 100 * slack)] * (high <= 1)]
        return any(_gives(stated, *it) for it in gaps)
    results = [high - low, high + low] * is_alike
    if not exactly and (not stated.decimals or stated.scale != 1 or is_worked_out(number)):
        results += [high * low, *[high / low] * (not stated.decimals or is_worked_out(number))]
    if not exactly and is_worked_out(number):
        results += [low / high, (low + high) / 2]
    if stated.decimals or stated.scale != 1 or number.is_approximate or is_worked_out(number):
        return any(abs(it - stated.value) <= 0.501 * stated.step for it in results)
    return stated.value in results


def from_numbers(number: NoteNumber, around: Sequence[NoteNumber]) -> list[NoteNumber]:
    """The numbers of the note that it follows from, nearest first. Empty if there are none."""
    stated = number.quantity
    others = [it for it in around if it.quantity.value != stated.value and not it.is_gain]
    others.sort(key=lambda it: (abs(it.line - number.line), abs(it.start - number.start)))
    others = others[:_MOST_OPERANDS]
    for one, other in combinations(others, 2):
        if from_pair(number, one.quantity, other.quantity):
            return [one, other]
    own = [it for it in number.sentence.numbers if it is not number]
    for it in own if stated.unit or not stated.decimals or is_worked_out(number) else ():
        value = it.quantity.value
        results = [value * factor**sign for factor in _UNIT_FACTORS for sign in (1, -1)]
        if stated.unit and it.quantity.unit:
            results += [100 - value, 100 * (value - 1), 1 + value / 100]
        if stated.significant > 1 and any(_gives(stated, on) for on in results):
            return [it]
    values = [it.quantity.value for it in own if not it.is_gain]
    totals = (sum(values), fmean(values)) if len(values) > 2 and is_worked_out(number) else ()
    return own if any(_gives(stated, it) for it in totals) else []


def implied_operand(number: NoteNumber) -> Quantity | None:
    """For the 62.3 of "28.4 - 62.3 = 2.1", the 26.3 that would make the equation hold."""
    stated, text = number.quantity, number.sentence.text
    if stated.scale != 1 or "=" not in text:
        return None
    for found in _EQUATION.finditer(text):
        if number.start not in (found.start(1), found.start(3)):
            continue
        left, right, result = (float(found[it].replace(",", "")) for it in (1, 3, 4))
        is_first = number.start == found.start(1)
        other = right if is_first else left
        if found[2] in "-−":
            value = result + other if is_first else other - result
        else:
            value = result - other if found[2] == "+" else result / (other or 1)
        digits = f"{value:.{stated.decimals}f}"
        implied = Quantity(digits, digits)
        is_exact = value > 0 and abs(implied.value - value) < 1e-9 * value
        if is_exact and implied.significant > 2 and abs(value - stated.value) > 1.5 * stated.step:
            return implied
    return None


def from_named_cells(paper: PaperNumbers, number: NoteNumber, fit: CellFit, least: float) -> bool:
    """Whether it is a gap between, or the mean of, cells whose lines fit at least that well."""
    is_gap, is_mean = _may_be_gap(number), _may_be_mean(number)
    for line in _named_lines(paper, fit, least) if is_gap or is_mean else ():
        if is_mean and len(line) > 1 and _gives(number.quantity, fmean(it.value for it in line)):
            return True
        if is_gap and any(from_pair(number, *it) for it in combinations(line, 2)):
            return True
    return False


def from_a_named_line(paper: PaperNumbers, number: NoteNumber, fit: CellFit) -> bool:
    """Whether it is a gap between a named cell and another of its line, or a line's mean."""
    is_gap, is_mean = _may_be_gap(number), _may_be_mean(number)
    for table in fit.tables if is_gap or is_mean else ():
        for axis in AXES:
            across = other_axis(axis)
            every = paper.context.labels(table, across)[:_LONGEST_LINE]
            for label in fit.likely_lines(table, axis):
                line = _line(paper, table, axis, label, every)
                if is_mean and line and _gives(number.quantity, fmean(it.value for it in line)):
                    return True
                named = _line(paper, table, axis, label, fit.likely_lines(table, across)[:3])
                if is_gap and any(from_pair(number, it, on) for it in named for on in line):
                    return True
    return False


def is_a_gap_in_a_column(paper: PaperNumbers, stated: Quantity) -> bool:
    """Whether two larger cells of a column differ by it. That excuses it but supports nothing."""
    columns: dict[tuple[str, str], set[int]] = {}
    for (table, _, column), (first, *_) in paper.by_cell.items():
        if first.quantity.decimals == stated.decimals and first.quantity.value > stated.value:
            steps = round(first.quantity.value / stated.step)
            columns.setdefault((table, column), set()).add(steps)
    gap = round(stated.value / stated.step)
    return any(it + gap in column for column in columns.values() for it in column)


def _may_be_gap(number: NoteNumber) -> bool:
    stated = number.quantity
    return number.is_gain or (stated.unit == "%" and stated.significant < 3)


def _may_be_mean(number: NoteNumber) -> bool:
    return bool(_MEAN.search(number.sentence.text))


def _named_lines(paper: PaperNumbers, fit: CellFit, least: float) -> Iterator[list[Quantity]]:
    for table in fit.tables:
        for axis in AXES:
            if len(across := fit.likely_lines(table, other_axis(axis), least)) > 1:
                for label in fit.likely_lines(table, axis, least):
                    yield _line(paper, table, axis, label, across)


def _line(
    paper: PaperNumbers, table: str, axis: Axis, label: str, across: Sequence[str]
) -> list[Quantity]:
    return [found[0].quantity for it in across if (found := paper.at(table, axis, label, it))]


def _gives(stated: Quantity, result: float, slack: float = 0) -> bool:
    """The note may round the result, or cut it short."""
    slack *= 0.99
    return -0.501 * stated.step - slack <= result - stated.value < 0.99 * stated.step + slack
