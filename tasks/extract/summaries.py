"""Finds the rows and columns of a table whose labels call them an average or a total."""

import re
from dataclasses import dataclass
from typing import Literal

from quality.labels import LABEL_JOINER
from tasks.read.cells import Cell
from tasks.read.grids import Grid

Kind = Literal["average", "total", "overall"]

_LONGEST_LABEL = 60
_LETTER = r"[^\W\d_]"
_WORDS: dict[Kind, str] = {
    "average": r"avg|ave|aver|average[ds]?|(?:geo|[ghm])?mean|macro|平均",
    "total": r"totals?|tot|sum|Σ|∑|合计|总计",
    "overall": r"overall|all",
}
_PATTERNS = {
    kind: re.compile(rf"(?<!{_LETTER})(?:{words})(?!{_LETTER})", re.IGNORECASE)
    for kind, words in _WORDS.items()
}


@dataclass(frozen=True)
class Summary:
    """A row or column that may sum up others. Only its numbers can show which, and how."""

    axis: Literal["row", "column"]
    label: str
    kind: Kind
    """An `overall` or a `total` may be a sum or a mean. An `average` is never a sum."""
    words: str
    """The part of the label that says so."""
    explicit: bool
    """It says nothing else, as `Avg.` does and `Mean Teacher` does not."""


def find_summaries(grid: Grid) -> list[Summary]:
    numeric_rows = [row for row in grid.rows if any(map(_has_numbers, row.cells.values()))]
    numeric = {label for row in numeric_rows for label, it in row.cells.items() if _has_numbers(it)}
    found = [_summary("column", label) for label in grid.columns if label in numeric]
    found += [_summary("row", row.label) for row in numeric_rows]
    return [summary for summary in found if summary]


def _has_numbers(cell: Cell) -> bool:
    """One number, or two such as `44.5/53.6`."""
    return bool(cell.digits) or (len(cell.parts) == 2 and "/" in cell.text)


def _summary(axis: Literal["row", "column"], label: str) -> Summary | None:
    for part in reversed(label.split(LABEL_JOINER)):
        for kind, pattern in _PATTERNS.items():
            if len(part) <= _LONGEST_LABEL and pattern.search(part):
                explicit = kind != "overall" and not re.search(_LETTER, pattern.sub("", part))
                return Summary(axis, label, kind, part, explicit)
    return None
