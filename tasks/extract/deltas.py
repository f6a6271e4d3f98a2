"""Finds the rows, columns and cells that print a difference.

It says nothing of what each is a difference between. Only the table's numbers can show that.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from quality.labels import LABEL_JOINER
from tasks.extract.sentences import Sentence
from tasks.read.cells import Cell, read_cell
from tasks.read.grids import Grid
from tasks.read.named_grids import NamedGrid

Layout = Literal["beside", "column", "row"]

_LONGEST_CELL = 48
_LONGEST_LABEL = 60
_PLAIN_FORMS = str.maketrans("−–▲△⇑↗⬆▼▽⇓↘⬇x", "--↑↑↑↑↑↓↓↓↓↓×", "*$\\{}†‡∗⋆§")
_NUMBER = r"(?P<number>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+(?:,\d\d?)?)"
_CHANGE = (
    rf"(?P<before>[↑↓]? ?[-+]?|×) ?(?P<inner>[↑↓]?){_NUMBER}"
    r" ?(?P<unit>%p?|×|pp|pts?\.?)? ?\^?(?P<after>[↑↓]?)"
)
_ALONE = re.compile(rf"[(\[]? ?{_CHANGE} ?[)\]]?")
_BRACKETED = re.compile(rf"(?P<value>.*?\d.*?) ?[_^]?[(\[] ?[Δ∆]? ?{_CHANGE} ?[)\]]")
# Without a space or a mark before it, a hyphen joins the ends of a range.
_TRAILING = re.compile(
    rf"(?P<value>.*?[\d%])(?: ?[_^/] ?(?=[-+↑↓])| ?(?=[+↑↓])| (?=-[\d.]|[\d.%]+[↑↓])){_CHANGE}"
)
# Whole words only: `BiLSTM-rel`, `#Rel.` and `Δ = 300` name systems, counts and settings.
_LABEL = re.compile(
    r"(?-i:[Δ∆△▲▽∇])(?! ?=)|(?<![^\W\d])(?<![#_-])(?<!# )(?:delta|diff(?:erences?)?|gains?|gaps?"
    r"|imp(?:ro?v?|rove|rovements?|v)?|rel(?:ative|aimpr)?|speed[- ]?ups?|reductions?|changes?"
    r"|increases?|decreases?|boost|lift|margin|degradation|savings?|acceleration|(?-i:[Dd]rop))"
    r"(?![^\W\d_]|-\w| ?=)",
    re.IGNORECASE,
)
_SPEAKS_OF_CHANGES = re.compile(r"[Δ∆]|\b(?:gain|improve|differen|increase|drop|change)", re.I)


@dataclass(frozen=True)
class Delta:
    """A printed difference, percentage of change or speed-up."""

    table: str
    row: str
    column: str
    layout: Layout
    """`beside` a score in its cell, or alone in a `column` or a `row` of differences."""
    text: str
    digits: str
    """With `+` or `-` if it has a sign or an arrow."""
    unit: str | None
    """`%` or `×`."""
    score: str | None
    """The digits of the score that it stands beside."""


class _Change(NamedTuple):
    text: str
    digits: str
    unit: str | None
    score: str | None

    @property
    def is_marked(self) -> bool:
        return self.digits[0] in "+-" or self.unit == "×"


def find_deltas(tables: Sequence[NamedGrid], sentences: Sequence[Sentence]) -> list[Delta]:
    return [it for each in tables for it in deltas_in(each.name, each.grid, each.printed.caption)]


def deltas_in(name: str, grid: Grid, caption: str | None) -> list[Delta]:
    changes = {
        (row.label, column): change
        for row in grid.rows
        for column, cell in row.cells.items()
        if (change := _read_change(cell))
    }
    alone = {place: it for place, it in changes.items() if it.score is None}
    speaks_of_changes = bool(_SPEAKS_OF_CHANGES.search(caption or ""))
    # Negative numbers alone may be scores, such as log-likelihoods.
    has_changes = speaks_of_changes or any(
        it.is_marked and (it.unit or it.text[0] != "-") for it in alone.values()
    )
    rows, columns = (_signed_lines(alone if has_changes else {}, axis) for axis in (0, 1))
    # A bare number in brackets is more often a deviation or a count.
    takes_unmarked = speaks_of_changes or any(it.score and it.is_marked for it in changes.values())

    found = []
    for (row, column), change in changes.items():
        layout: Layout | None = None
        if change.score:
            layout = "beside" if change.is_marked or takes_unmarked else None
        elif names_a_difference(column):
            layout = "column"
        elif names_a_difference(row) or (row in rows and column not in columns):
            layout = "row"
        elif column in columns:
            layout = "column"
        if layout:
            found.append(Delta(name, row, column, layout, *change))
    return found


@lru_cache(maxsize=2**12)
def names_a_difference(label: str) -> bool:
    parts = label.split(LABEL_JOINER)
    return any(len(it) <= _LONGEST_LABEL and _LABEL.search(it) for it in parts)


def _signed_lines(alone: dict[tuple[str, str], _Change], axis: int) -> set[str]:
    """The labels of the rows, or of the columns, nearly all of whose numbers have a sign."""
    signed = Counter(place[axis] for place, it in alone.items() if it.is_marked)
    if not signed:
        return set()
    sizes = Counter(place[axis] for place, it in alone.items() if it.digits.strip("0."))
    return {label for label, count in signed.items() if count >= max(2, 0.75 * sizes[label])}


def _read_change(cell: Cell) -> _Change | None:
    if len(cell.text) > _LONGEST_CELL:
        return None
    text = cell.text.translate(_PLAIN_FORMS).strip()
    if found := _ALONE.fullmatch(text):
        return _change(found, None)._replace(text=text)
    if not (found := _BRACKETED.fullmatch(text) or _TRAILING.fullmatch(text)):
        return None
    score = read_cell(found["value"])
    change = _change(found, score.digits)
    is_deviation = not change.is_marked and cell.uncertainty is not None
    return None if score.digits is None or is_deviation else change


def _change(found: re.Match[str], score: str | None) -> _Change:
    marks = found["before"] + found["inner"] + found["after"]
    falls = "-" in marks or ("↓" in marks and "+" not in marks)
    sign = "-" if falls else "+" if "+" in marks or "↑" in marks else ""
    unit = "×" if "×" in marks else found["unit"] if found["unit"] in ("%", "×") else None
    text = found.string[found.start("before") : found.end("after")].strip()
    return _Change(
        text, f"{sign * (unit != '×')}{read_cell(found['number']).digits or 0}", unit, score
    )
