"""An index of every number that a paper prints, in its cells and in its sentences."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tasks.extract.notes.quantities import Quantity, quantities_in
from tasks.extract.sentences import Sentence
from tasks.resolve.figures import Context
from tasks.resolve.figures.label_words import stem_of, stems_of
from tasks.resolve.label_spellings import Sureness, words_of
from tasks.resolve.mentions import AXES, Axis, Mention, MentionIndex
from tasks.resolve.techniques import Techniques
from tasks.resolve.typing_errors import mistypings, typing_error
from warehouse.rows.papers import CellRow, SourceTextRow

MOST_HOLDERS = 80
"""A number that more places print is too common for its place to tell anything."""

REPEAT = re.compile(r" #\d+$")
"""What tells apart, once read, lines that are printed with one label."""

_LONGEST_CELL = 80
_OF_A_SIZE = re.compile(
    r"param|size|count|tok|step|speed|throughput|flop|mem|cost|time|latency|hour|illion|thousand"
    r"|10\^|[(/\[] ?(?:[kmbgt]b?|m?s|h)\b",
    re.IGNORECASE,
)
_SPACED = re.compile(r"(?<![\d.])\d{1,3}(?:(?: ?, \d{3}){1,3}| \. \d{1,4})(?![\d.]\d)")

Line = tuple[str, Axis, str]
"""A table's name, and a row or a column of it."""


@dataclass(frozen=True, eq=False, slots=True)
class PaperNumber:
    """A number in one of a paper's cells, or in one of its sentences."""

    quantity: Quantity
    table: str = ""
    cell: CellRow | None = None
    sentence: int = -1
    start: int = 0
    end: int = 0
    """Its offsets in the sentence."""

    def label(self, axis: Axis) -> str:
        assert self.cell
        return self.cell.row_label if axis == "row" else self.cell.column_label or ""

    @property
    def lines(self) -> list[Line]:
        return [(self.table, axis, self.label(axis)) for axis in AXES] if self.cell else []


def agrees(stated: Quantity, printed: Quantity) -> bool:
    """Whether one is the other as it is, rounded, cut short, or in another scale."""
    if stated.unit and printed.unit and stated.unit != printed.unit:
        return stated.digits == printed.digits and stated.unit.upper() == printed.unit.upper()
    return any(
        _rounds_to(stated, printed.value * it, printed.step * it)
        for it in _conversions(stated)
        # With no sign of a percentage, 9.00 is not 0.09.
        if it != 100 or stated.unit or printed.step * it < 1.01 * stated.step
    )


def _is_a_score_for_a_size(stated: Quantity, printed: "PaperNumber") -> bool:
    """As an accuracy of 57.5 is for 57.5T, and a perplexity of 60.7 for 60 GB."""
    cell, theirs = printed.cell, printed.quantity
    is_size = stated.scale != 1 or stated.unit not in (None, "%", "×")
    if not (is_size and cell and cell.known_metric) or theirs.scale != 1:
        return False
    labels = f"{cell.row_label} {cell.column_label} {cell.known_metric}"
    return theirs.unit in (None, "%") and not _OF_A_SIZE.search(labels)


def _has_scale_in_heading(stated: Quantity, printed: "PaperNumber") -> bool:
    """As a cell of 247 under `Params (M)` has, in the paper or in the note."""
    theirs = printed.quantity
    if stated.digits != theirs.digits or (stated.scale == 1) == (theirs.scale == 1):
        return False
    return bool(printed.cell) or (stated.scale == 1 and stated.significant > 2)


def _conversions(stated: Quantity) -> tuple[float, ...]:
    if stated.scale == 1e3:
        return 1, 1000 / 1024
    if stated.scale != 1:
        return (1,)
    if stated.value < 1:
        return 1, 0.01
    return (1, 100) if stated.value <= 100 and (stated.decimals or stated.unit == "%") else (1,)


def _rounds_to(stated: Quantity, value: float, step: float) -> bool:
    off = (value - stated.value) / stated.step
    if abs(off) < 1e-6:
        return True
    if step > 0.99 * stated.step:
        return False
    may_be_cut = stated.decimals or stated.unit or stated.scale != 1
    return -0.5001 <= off < (0.9999 if may_be_cut else 0.5001)


def is_binary(stated: Quantity) -> bool:
    """A paper may write 65,536 as a power, and 1,536 as three times 512."""
    return stated.scale == 1 and stated.value % 128 == 0


def is_outlier(stated: Quantity, others: Sequence[Quantity]) -> bool:
    return bool(others) and not any(stated.value / 2 < it.value < stated.value * 2 for it in others)


def is_near_miss(stated: Quantity, printed: Quantity) -> bool:
    """One digit is changed, or two neighbours are swapped."""
    same_size = stated.scale == printed.scale and stated.digits.find(".") == printed.digits.find(
        "."
    )
    return same_size and bool(typing_error(stated.digits, printed.digits))


def _in_sentence(text: str) -> Iterator[tuple[int, int, Quantity]]:
    yield from quantities_in(text)
    # A formula comes out of a PDF as "65, 536" or "2 . 18".
    for found in _SPACED.finditer(text):
        digits = found[0].replace(" ", "").replace(",", "")
        yield *found.span(), Quantity(digits, digits)


class PaperNumbers:
    """`text` has the numbers and words of the paper's source, if it has one."""

    def __init__(
        self,
        mentions: MentionIndex,
        sentences: Sequence[Sentence],
        text: SourceTextRow | None,
        techniques: Techniques,
        first_author: str | None = None,
    ) -> None:
        self.first_author = first_author
        self.mentions = mentions
        self.tables = mentions.tables
        self.sentences = sentences
        self.techniques = techniques
        self.is_whole = bool(text and text.whole)
        self.words = frozenset(text.words if text else ())
        self.context = Context([], [], mentions)
        self.by_cell = {
            (table.name, row, column): found
            for table in self.tables.values()
            for row, cells in table.cells.items()
            for column, cell in cells.items()
            if (found := self._in_cell(table.name, row, column, cell))
        }
        self.by_sentence = {
            at: found
            for at, sentence in enumerate(sentences)
            if (
                found := [
                    PaperNumber(it, sentence=at, start=start, end=end)
                    for start, end, it in _in_sentence(sentence.text)
                ]
            )
        }
        self._by_digits: dict[str, list[PaperNumber]] = {}
        numbers = [
            it for each in (*self.by_cell.values(), *self.by_sentence.values()) for it in each
        ]
        for number in numbers:
            self._by_digits.setdefault(number.quantity.digits, []).append(number)
        self._sorted = sorted(numbers, key=lambda it: it.quantity.value)
        self._values = [it.quantity.value for it in self._sorted]
        self._anywhere = frozenset(text.numbers if text else ())
        self._holders: dict[Quantity, list[PaperNumber]] = {}
        self._mentions: dict[tuple[str, str], list[Mention]] = {}
        self._rows_with: dict[str, dict[str, list[str]]] = {}

    def holders(self, stated: Quantity) -> list[PaperNumber]:
        """The numbers that it may quote, with those of the same digits first."""
        if stated not in self._holders:
            near = self._by_digits.get(stated.digits, [])[:MOST_HOLDERS]
            for factor in _conversions(stated):
                low = bisect_left(self._values, (stated.value - 0.51 * stated.step) / factor)
                high = bisect_right(self._values, (stated.value + stated.step) / factor)
                near += self._sorted[low : min(high, low + MOST_HOLDERS)]
            if len(self._holders) > 2**13:
                self._holders.clear()
            self._holders[stated] = [
                it
                for it in dict.fromkeys(near)
                if (agrees(stated, it.quantity) or _has_scale_in_heading(stated, it))
                and not _is_a_score_for_a_size(stated, it)
            ]
        return self._holders[stated]

    def near_misses(self, stated: Quantity) -> Iterator[PaperNumber]:
        for digits in mistypings(stated.digits):
            found = self._by_digits.get(digits, [])[:MOST_HOLDERS]
            yield from (it for it in found if it.quantity.scale == stated.scale)

    def prints(self, stated: Quantity) -> bool:
        return bool(self.holders(stated)) or self.prints_outside_results(stated)

    def prints_outside_results(self, stated: Quantity) -> bool:
        """Whether a label, a formula or a figure has it, where its meaning is not known."""
        if stated.scale != 1 or stated.unit not in (None, "%"):
            # Prose may say 68 billion of what a table gives in millions.
            whole = (
                self._by_digits.get(stated.digits.partition(".")[0], []) if stated.decimals else []
            )
            is_cut = stated.value / stated.scale > 20 and any(
                it.quantity.scale == stated.scale != 1 for it in whole
            )
            if is_cut or stated.value in self._in_labels:
                return True
            if stated.significant < 3 or not stated.decimals:
                return False
        elif stated.value in self._in_labels and not stated.decimals:
            return True
        return stated.digits in self._anywhere and stated.digits not in self._by_digits

    def named_in(self, text: str, table: str) -> list[Mention]:
        """With the fragments of labels. A sentence is asked about once for each of its numbers."""
        if (text, table) not in self._mentions:
            if len(self._mentions) > 2**13:
                self._mentions.clear()
            self._mentions[text, table] = self.mentions.find(text, table, Sureness.FRAGMENT)
        return self._mentions[text, table]

    def tables_with_words_of(self, text: str) -> Counter[str]:
        """For each table, how many of the text's words its labels have."""
        return Counter(
            table for stem in stems_of(text) for table in self._tables_with.get(stem, ())
        )

    def at(self, table: str, axis: Axis, label: str, across: str) -> list[PaperNumber]:
        """The numbers of the cell where two lines cross."""
        row, column = (label, across) if axis == "row" else (across, label)
        return self.by_cell.get((table, row, column), [])

    def rows_with(self, table: str, technique: str) -> list[str]:
        if table not in self._rows_with:
            found = self._rows_with[table] = {}
            for label, cells in self.tables[table].cells.items():
                factors = next(iter(cells.values())).factors if cells else {}
                for name in self.techniques.of_factors(factors):
                    found.setdefault(name, []).append(label)
        return self._rows_with[table].get(technique, [])

    @cached_property
    def namesakes(self) -> dict[Line, list[str]]:
        """For the first of several lines with one label, the others."""
        found: dict[Line, list[str]] = {}
        for table in self.tables:
            for axis in AXES:
                for label in filter(REPEAT.search, self.context.labels(table, axis)):
                    found.setdefault((table, axis, REPEAT.sub("", label)), []).append(label)
        return found

    @cached_property
    def sentences_with(self) -> dict[str, list[int]]:
        """By the stem of a word, the sentences that have it and a number."""
        found: dict[str, list[int]] = {}
        for at in self.by_sentence:
            for stem in stems_of(self.sentences[at].text):
                found.setdefault(stem, []).append(at)
        return found

    @cached_property
    def _tables_with(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for table in self.tables:
            labels = (it for axis in AXES for it in self.context.labels(table, axis))
            for stem in {stem_of(word) for it in labels for word in words_of(it) if word.meaning}:
                found.setdefault(stem, []).append(table)
        return found

    @cached_property
    def _in_labels(self) -> Collection[float]:
        labels = (
            it for table in self.tables for axis in AXES for it in self.context.labels(table, axis)
        )
        return {it.value for label in set(labels) for *_, it in quantities_in(label)}

    def _in_cell(self, table: str, row: str, column: str, cell: CellRow) -> list[PaperNumber]:
        if cell.value is None and cell.status == "text" and len(cell.text) > _LONGEST_CELL:
            return []
        if cell.power or cell.value is None:
            found = [it for *_, it in quantities_in(cell.text)]
        else:
            unit = {"x": "×", "pp": None}.get(cell.unit or "", cell.unit)
            found = [
                Quantity(it.digits, it.digits, 1, unit, "spread" if it.aside else None)
                for it in self.context.numbers.by_cell.get((table, row, column), ())
            ]
        return [PaperNumber(it, table, cell) for it in found]
