"""A table seen with its systems along one axis: which are comparable, and which way is better."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from quality.headings import LOWER_IS_BETTER
from quality.labels import LABEL_JOINER
from tasks.resolve.label_spellings import bare_name, exact_key, split_change, words_of
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.mentions import Axis
from warehouse.rows.papers import CellRow

MOST_LINES = 500
"""A claim about more lines than this is not tied, so that each sentence takes bounded time."""

_CEILING = re.compile(
    r"human|oracle|upper.?bound|ceiling|skyline|topline|\bgold|ground.?truth|\bideal|\bexperts?\b"
    r"|ensemble|teacher|(?<![\w-])(?:fully.)?supervised|\breference|\bjoint\b|\breal\b|\bsota\b"
    r"|^all(?: \w+)?$|\bcombined\b",
    re.IGNORECASE,
)
_NO_SYSTEM = re.compile(
    r"^\W*(?:avg|average|mean|total|median|impr?o?v\w*|gains?|diff\w*|delta)\b|[Δ∆△]", re.IGNORECASE
)
_SPREAD = re.compile(
    r"\b(?:standard (?:deviations?|errors?)|std(?:\.? ?(?:dev|err)\w*)?|variance|p-values?)\W*$",
    re.IGNORECASE,
)
_FULL = re.compile(r"\b(?:full|all|complete|default|ours?|proposed)\b", re.IGNORECASE)
_NO_PROPOSAL = re.compile(r"baseline|random|majority|w/o|without|et al|\d{4}|^[-−–]", re.IGNORECASE)
_HIGHER_IS_BETTER = re.compile(r"\b(?:returns?|rewards?|success)\b", re.IGNORECASE)
_SWEPT = re.compile(r"(?:(?P<name>[^=]+)= ?)?(?P<value>\d+(?:\.\d+)?)")
_REPEAT = re.compile(r" #\d+$")
_DIRECTIONS = {"higher": 1, "lower": -1}


class Pairing(NamedTuple):
    """Lines that are compared with each other. Several on one side are variants of one system."""

    subjects: Sequence[str]
    rivals: Sequence[str]
    context: tuple[str, ...] = ()
    """The levels of their labels that they share, such as a group's heading."""


class SystemLines:
    """The rows or the columns of a table, taken as its systems. The other axis has conditions."""

    def __init__(self, table: LoadedTable, axis: Axis) -> None:
        self.table, self.axis = table, axis
        rows, columns = list(table.cells), table.grid.columns
        self.labels, self.conditions = (rows, columns) if axis == "row" else (columns, rows)
        self._variants: dict[str, list[str]] = {}
        self._bold_directions: dict[str, int | None] = {}

    def cell(self, label: str, condition: str) -> CellRow | None:
        """Only a cell that holds one number, and is no spread of another."""
        if _SPREAD.search(label):
            return None
        row, column = (label, condition) if self.axis == "row" else (condition, label)
        cell = self.table.cells[row].get(column)
        return cell if cell and cell.value is not None and cell.digits else None

    def cells(self, label: str) -> list[CellRow]:
        return [cell for it in self.conditions if (cell := self.cell(label, it))]

    def variants(self, label: str) -> list[str]:
        """The lines that add to its name or change it, which a sentence may call by its name."""
        if len(self.labels) > MOST_LINES:
            return []
        if label not in self._variants:
            name = self._names[label]
            is_plain = not split_change(label)[1]
            self._variants[label] = [
                it
                for it in self.labels
                if (name and name < self._names[it]) or (is_plain and label in self.bases(it))
            ]
        return self._variants[label]

    def with_additions(self, conditions: Sequence[str]) -> list[str]:
        """A condition such as `+ voting` is another way of measuring the one before it."""
        added = (self._additions.get(it) for it in conditions)
        return list(dict.fromkeys([*conditions, *filter(None, added)]))

    def with_members(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """A row with no numbers heads a group, and stands for the rows under it."""
        if self.axis != "row" or len(labels) != 1 or self.cells(labels[0]):
            return labels
        start = self._positions[labels[0]] + 1
        return tuple(takewhile(self.cells, self.labels[start : start + MOST_LINES]))

    def others(self, subjects: Collection[str], own: Collection[str]) -> list[str]:
        """What "the best" is among: no upper bound, and for the paper's own system no variant."""
        left_out = {*subjects, *(own if set(subjects) & set(own) else ())}
        return [
            it
            for it in self.labels
            if it not in left_out
            and not _CEILING.search(it)
            and not _NO_SYSTEM.search(it.rpartition(LABEL_JOINER)[2])
        ]

    def paired(self, subjects: Sequence[str], rivals: Sequence[str]) -> list[Pairing]:
        """Pair the lines within each group that has both. If none has, all are compared."""
        sides = (subjects, rivals)
        levels = [{level for it in side for level in self._levels(it)} for side in sides]
        shared = levels[0] & levels[1]
        groups: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}
        for side, labels in enumerate(sides):
            for label in labels:
                context = tuple(it for it in self._levels(label) if it in shared)
                groups.setdefault(context, ([], []))[side].append(label)
        pairings = [Pairing(*both, context) for context, both in groups.items() if all(both)]
        return pairings or [Pairing(subjects, rivals)]

    def bases(self, label: str) -> list[str]:
        """The lines that a line such as `A + X` or `w/o X` may be a change of."""
        *group, last = label.split(LABEL_JOINER)
        head, change = split_change(last)
        if not change:
            return []
        if head:
            return self._by_name.get((*group, exact_key(words_of(head))), [])
        at = self._positions[label]
        above = self._plain_above[at]
        # Each change may also be made on top of the one before it.
        bases = [above, self.labels[at - 1]] if above else []
        if change == "removed":
            bases += self._full_systems
        return [it for it in dict.fromkeys(bases) if it != label]

    def direction(self, cell: CellRow, condition: str) -> tuple[int | None, bool]:
        """1 if higher is better and -1 if lower, and whether that is known and not just usual.

        It is None where the metric and the table's bold disagree.
        """
        stated, shown = _DIRECTIONS.get(cell.better or ""), self._bold_direction(condition)
        if stated and shown and stated != shown:
            return None, False
        if stated or shown:
            return stated or shown, True
        if LOWER_IS_BETTER.search(f"{cell.row_label} {cell.column_label}"):
            return -1, False
        if self._caption_says_lower:
            return None, False
        return 1, bool(_HIGHER_IS_BETTER.search(self.table.printed.caption or ""))

    def last_proposal(self) -> tuple[str, ...]:
        """The last line, where papers print their own system, unless it is plainly none."""
        last = self.others((), ())[-1:] if len(self.labels) <= MOST_LINES else []
        cells = [cell for it in last for cell in self.cells(it)]
        is_system = any(it.system and it.system in last[0] for it in cells)
        if not is_system or _NO_PROPOSAL.search(last[0]) or LABEL_JOINER in last[0]:
            return ()
        return tuple(last)

    def _levels(self, label: str) -> list[str]:
        """Where a table repeats its labels, the columns of ticks tell its groups apart."""
        levels = _REPEAT.sub("", label).split(LABEL_JOINER)
        if self.axis == "row" and self._repeats_labels:
            ticks = [it for it in self.table.cells[label] if it not in self.numeric_conditions]
            levels += [" and ".join(ticks)] if ticks else []
        return levels

    @cached_property
    def _repeats_labels(self) -> bool:
        return any(map(_REPEAT.search, self.labels))

    def _bold_direction(self, condition: str) -> int | None:
        if condition not in self._bold_directions:
            cells = (self.cell(it, condition) for it in self.labels)
            scores = [(it.value, it.bold) for it in cells if it and it.value is not None]
            bold = {value for value, is_bold in scores if is_bold}
            top, bottom = (pick(scores)[0] in bold for pick in (max, min))
            self._bold_directions[condition] = top - bottom or None
        return self._bold_directions[condition]

    @cached_property
    def caption_words(self) -> set[str]:
        return {it.meaning for it in words_of(self.table.printed.caption or "")}

    @cached_property
    def swept(self) -> tuple[set[str], list[str]]:
        """If the rows are values of one setting, its words and the rows from least to greatest."""
        found = [_SWEPT.fullmatch(it) for it in self.labels]
        values = {it[0]: float(it["value"]) for it in found if it}
        names = {it["name"] for it in found if it}
        if not (1 < len(values) == len(found) <= MOST_LINES and len(names) == 1):
            return set(), []
        name = names.pop() or " ".join(self.table.grid.rows[0].label_parts)
        return {it.meaning for it in words_of(name)} - {""}, sorted(values, key=values.__getitem__)

    @cached_property
    def metrics(self) -> set[str | None]:
        return {cell.known_metric for row in self.table.cells.values() for cell in row.values()}

    @cached_property
    def numeric_conditions(self) -> set[str]:
        """Those with numbers, unlike a column of ticks or of names."""
        return {it for it in self.conditions if any(self.cell(on, it) for on in self.labels)}

    @cached_property
    def metric_words(self) -> set[str]:
        cells = (cell for row in self.table.cells.values() for cell in row.values())
        names = {name for it in cells for name in (it.known_metric, it.known_dataset) if name}
        return {word.meaning for it in names for word in words_of(it)}

    @cached_property
    def _caption_says_lower(self) -> bool:
        return bool(LOWER_IS_BETTER.search(self.table.printed.caption or ""))

    @cached_property
    def _additions(self) -> dict[str, str]:
        return {before: it for before, it in pairwise(self.conditions) if it.startswith("+")}

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        lasts = {it: bare_name(it.rpartition(LABEL_JOINER)[2]) for it in self.labels}
        return {
            label: {it.meaning for it in words_of(last)} - {""} for label, last in lasts.items()
        }

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {label: at for at, label in enumerate(self.labels)}

    @cached_property
    def _by_name(self) -> dict[tuple[str, ...], list[str]]:
        names: dict[tuple[str, ...], list[str]] = {}
        for label in self.labels:
            *group, last = label.split(LABEL_JOINER)
            names.setdefault((*group, exact_key(words_of(bare_name(last)))), []).append(label)
        return names

    @cached_property
    def _plain_above(self) -> list[str | None]:
        found: list[str | None] = []
        plain = None
        for label in self.labels:
            found.append(plain)
            head, change = split_change(label.rpartition(LABEL_JOINER)[2])
            if head or not change:
                plain = label
        return found

    @cached_property
    def _full_systems(self) -> list[str]:
        unchanged = [it for it in self.labels if split_change(it)[1] != "removed"]
        return unchanged if len(unchanged) == 1 else list(filter(_FULL.search, unchanged))
