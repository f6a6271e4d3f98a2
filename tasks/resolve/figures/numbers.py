"""Looks up the numbers that a paper's cells print, and compares them with a sentence's figure."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain

from quality.statistics.quotations import quotes
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.typing_errors import mistypings
from warehouse.rows.papers import CellRow

MOST_ALIKE = 60
"""A number that more cells print tells nothing about which one is meant."""

_DECIMAL = re.compile(r"(?<![\w.])\d*\.\d+(?!\.?\d)")


@dataclass(frozen=True, eq=False, slots=True)
class PrintedNumber:
    """One of the numbers in a cell. `57.3 (+22.3)` and `84.2/83.4` have two each."""

    table: str
    """The table's name."""
    cell: CellRow
    digits: str
    """Without a sign."""
    value: float
    aside: bool = False
    """Whether it stands beside the cell's value, as a spread or a gain does."""

    @property
    def signed(self) -> str:
        return f"-{self.digits}" if self.cell.value == -self.value != 0 else self.digits

    def label(self, axis: str) -> str:
        return self.cell.row_label if axis == "row" else self.cell.column_label or ""


def unsigned(digits: str) -> str:
    return f"{abs(Decimal(digits)):f}"


def decimals(digits: str) -> int:
    return len(digits.partition(".")[2])


def significant(digits: str) -> int:
    return len(digits.replace(".", "").lstrip("+-0"))


class NumberIndex:
    """The numbers of some tables, by value and by cell."""

    def __init__(self, tables: Iterable[LoadedTable]) -> None:
        self.by_cell: dict[tuple[str, str, str], list[PrintedNumber]] = {}
        self.by_digits: dict[str, list[PrintedNumber]] = {}
        for table in tables:
            for row, cells in table.cells.items():
                for column, cell in cells.items():
                    self.by_cell[table.name, row, column] = found = _numbers(table.name, cell)
                    for number in found:
                        self.by_digits.setdefault(number.digits, []).append(number)
        self._digits = sorted(self.by_digits, key=float)
        self._values = list(map(float, self._digits))

    def equal(self, digits: str) -> list[PrintedNumber]:
        """Those printed with the same digits, unless they are too many to tell anything."""
        found = self.by_digits.get(digits, [])
        return found if len(found) <= MOST_ALIKE else []

    def agreeing(self, digits: str) -> Iterator[PrintedNumber]:
        """Those that the digits may quote: as they are, rounded, cut short, or as a percentage."""
        value, step = float(digits), 10.0 ** -decimals(digits)
        coarser = (f"{value:.{places}f}" for places in range(decimals(digits)))
        near = dict.fromkeys(it for it in (digits, *coarser) if it in self.by_digits)
        for scale in (1, 0.01, 100):
            low = bisect_left(self._values, (value - step) * scale)
            high = bisect_right(self._values, (value + step) * scale)
            near.update(dict.fromkeys(self._digits[low : min(high, low + MOST_ALIKE)]))
        for printed in near:
            if quotes(digits, printed):
                yield from self.by_digits[printed][:MOST_ALIKE]

    def near_misses(self, digits: str) -> Iterator[PrintedNumber]:
        """Those that differ in one digit, or by two neighbouring digits that changed places."""
        found = [self.equal(it) for it in mistypings(digits)]
        # Where every number has many near misses, being one tells nothing.
        if sum(map(len, found)) <= 2 * MOST_ALIKE:
            yield from chain.from_iterable(found)


def _numbers(table: str, cell: CellRow) -> list[PrintedNumber]:
    if cell.power or (cell.value is None and not cell.parts):
        return []
    printed = [unsigned(it) for it in _DECIMAL.findall(cell.text)]
    if cell.digits:
        own = [unsigned(cell.digits)]
    else:
        by_value = {float(it): it for it in printed}
        own = [by_value.get(abs(it), f"{abs(it):.0f}") for it in cell.parts or ()]
    return [
        PrintedNumber(table, cell, digits, float(digits), digits not in own)
        for digits in dict.fromkeys(own + printed)
        if math.isfinite(float(digits))
    ]
