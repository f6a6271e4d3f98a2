"""Finds the pairs of a table's systems that give a sentence's scores or its gain."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from quality.headings import COST, suggests
from quality.statistics.arithmetic import rounding_tolerance
from tasks.extract.credits import Amount
from tasks.resolve.credits.changes import Change, changes_between
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.mentions import Axis
from tasks.resolve.row_factors import System
from warehouse.rows.papers import CellRow

MOST_SYSTEMS = 40
"""In a longer table some pair gives any gain, so only quoted scores are looked up."""
_FEW_SYSTEMS = 4
_MOST_ALIKE = 6


class Pair(NamedTuple):
    """Two systems, and the column (in a turned table, the row) in which they are compared."""

    one: System
    other: System
    column: str
    exact: bool = True
    """False if only the rounding of the cells lets them give the gain."""
    relative: bool = False


class FactorTable:
    """A table's systems, with its scores indexed by value."""

    def __init__(self, loaded: LoadedTable, systems: Sequence[System]) -> None:
        self.loaded = loaded
        self.systems = systems
        self.is_short = len(systems) <= MOST_SYSTEMS
        self.is_tiny = len(systems) <= _FEW_SYSTEMS
        self.has_ticks = any(it.source == "tick" for each in systems for it in each.levels.values())
        self._changes: dict[tuple[System, System], list[Change]] = {}

    @property
    def axis(self) -> Axis:
        """The axis whose labels are its systems."""
        return "column" if self.systems[0].turned else "row"

    def cell(self, system: System, column: str) -> CellRow | None:
        row, column = (column, system.label) if system.turned else (system.label, column)
        return self.loaded.cells.get(row, {}).get(column)

    def changes(self, baseline: System, treatment: System) -> list[Change]:
        if (baseline, treatment) not in self._changes:
            changes = changes_between(baseline, treatment)
            added = [it for it in changes if it.is_switch and it.starts]
            self._changes[baseline, treatment] = [
                it._replace(replaced=any(self._exclude(it, other) for other in added))
                if it.is_switch and it.ends
                else it
                for it in changes
            ]
        return self._changes[baseline, treatment]

    def _exclude(self, one: Change, other: Change) -> bool:
        """Whether two techniques are alternatives. With two rows, only like names show that."""
        if len(self.systems) == 2 or not self.is_short:
            return _are_alike(one.words, other.words)
        values = (
            {it.inferred.get(one.factor), it.inferred.get(other.factor)} for it in self.systems
        )
        return all(it != {"true"} for it in values)

    @cached_property
    def scores(self) -> dict[str, dict[System, Decimal]]:
        """By column, each system's score or cost, the least first."""
        columns: dict[str, list[tuple[System, Decimal]]] = {}
        for system in self.systems:
            for column, printed in system.cells.items():
                cell = self.cell(system, column)
                if printed.value is not None and cell and _is_result(cell):
                    columns.setdefault(column, []).append((system, printed.value))
        return {name: dict(sorted(its, key=lambda it: it[1])) for name, its in columns.items()}

    @cached_property
    def main_columns(self) -> list[str]:
        """Those that a sentence may mean without naming them: no times or sizes beside scores."""
        firsts = {column: self.cell(next(iter(its)), column) for column, its in self.scores.items()}
        return [
            column
            for column, cell in firsts.items()
            if (cell and cell.role == "score") or not suggests(COST, column)
        ] or list(self.scores)

    @cached_property
    def pairs_by_factor(self) -> dict[str, list[tuple[System, System]]]:
        """The pairs that differ in each factor, those that differ in the fewest others first."""
        pairs = list(combinations(self.systems, 2)) if self.is_short else []
        found: dict[str, list[tuple[System, System]]] = {}
        for pair in sorted(pairs, key=lambda it: len(self.changes(*it))):
            for change in self.changes(*pair):
                found.setdefault(change.factor, []).append(pair)
        return found

    @cached_property
    def techniques(self) -> dict[str, str]:
        """What the table calls each factor that is switched on or off."""
        levels = (it for system in self.systems for it in system.levels.items())
        return {factor: it.words for factor, it in levels if it.value == "true" and not it.table}

    @cached_property
    def _by_value(self) -> dict[Decimal, dict[str, list[System]]]:
        index: dict[Decimal, dict[str, list[System]]] = {}
        for column, scores in self.scores.items():
            for system, value in scores.items():
                forms = {value, value * 100} if 0 < value < 1 else {value}
                # A sentence may give 76.13 as 76.1.
                forms |= {round(it, 1) for it in forms if 10 < it < 10**6}
                for it in forms:
                    index.setdefault(it, {}).setdefault(column, []).append(system)
        return index

    def with_score(self, amount: Amount) -> dict[str, list[System]]:
        """By column, the systems that have it. A value that many share names none of them."""
        found = self._by_value.get(Decimal(amount.digits), {})
        return {column: its for column, its in found.items() if len(its) <= _MOST_ALIKE}

    def with_scores(self, first: Amount, second: Amount) -> Iterator[Pair]:
        others = self.with_score(second)
        for column, systems in self.with_score(first).items():
            for one, other in product(systems, others.get(column, ())):
                if one is not other:
                    yield Pair(one, other, column)

    def with_gain(self, gain: Amount, may_be_relative: bool) -> Iterator[Pair]:
        """`one` has the lower score."""
        size = abs(Decimal(gain.digits))
        half = rounding_tolerance(size)
        low, high = (size, size + 2 * half) if gain.at_least else (size - half, size + half)
        for column, scores in self.scores.items() if self.is_short and size else ():
            systems, values = list(scores), list(scores.values())
            scales = (1, 100) if values[0] >= 0 and values[-1] <= 1 and size >= 1 else (1,)
            for one, value in scores.items():
                slack = 2 * rounding_tolerance(value)
                bounds = [(value + low / it, value + high / it, False) for it in scales]
                if may_be_relative and value > 0:
                    bounds.append((value * (1 + low / 100), value * (1 + high / 100), True))
                    if high < 100:
                        bounds.append((value / (1 - low / 100), value / (1 - high / 100), True))
                for least, most, relative in bounds:
                    start = bisect_left(values, least - slack)
                    for at in range(start, bisect_right(values, most + slack)):
                        if values[at] > value:
                            exact = least <= values[at] <= most
                            if exact or not relative:
                                yield Pair(one, systems[at], column, exact, relative)


def _is_result(cell: CellRow) -> bool:
    return cell.role == "score" or not (cell.role == "difference" or cell.power)


def _are_alike(one: str, other: str) -> bool:
    """As `BN` and `GN` are, or `Max pooling` and `Mean pooling`."""
    if one.isupper() and other.isupper():
        return one[-1] == other[-1]
    return one[:4] == other[:4] or one.rpartition(" ")[2] == other.rpartition(" ")[2]
