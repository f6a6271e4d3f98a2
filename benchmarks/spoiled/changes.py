"""Chooses the numbers to spoil, by rules that share nothing with the checks, and spoils them."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from tasks.read.cells import Cell
from tasks.read.document import Document, PrintedTable
from tasks.read.grids import GridRow
from tasks.read.named_grids import NamedGrid

AVERAGE = "average, one digit"
ONE_DIGIT = "sentence, one digit"
SWAPPED = "sentence, swapped digits"
NEIGHBOUR = "sentence, the neighbouring cell"
SLIPS = (ONE_DIGIT, SWAPPED, NEIGHBOUR)

_DECIMAL = re.compile(r"(?<![\w.,-])\d*\.\d+(?![^\W_]|\.\d)")
_REFERENCE = re.compile(r"(?:\b(?:sec|fig|tab|eq|appendix|version)[a-z]*\.?|§) ?$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bal)[.!?] (?=[A-Z])")
_WORD = re.compile(r"[^\W_]{3,}")
_COMMON_WORDS = {"the", "and", "for", "with", "from", "all", "model", "models"}
_AVERAGE_LABEL = re.compile(r"(?:.* / )?(?:avg|average|mean)\.?", re.IGNORECASE)
_FEWEST_OPERANDS = 3
_ROUNDING_STEPS = 2.5


@dataclass(frozen=True)
class Slip:
    """A passage in which one quoted number is wrong."""

    kind: str
    passage: int
    text: str
    spoiled: str


@dataclass(frozen=True)
class SpoiledAverage:
    """A table in which one average is wrong, as a document with the passages that refer to it."""

    document: Document
    spoiled: str


class _Place(NamedTuple):
    table: NamedGrid
    row: int
    column: str


def slips(document: Document, tables: Sequence[NamedGrid], draw: random.Random) -> Iterator[Slip]:
    """One of each kind, for each number in prose that quotes a cell."""
    places: dict[str, list[_Place]] = {}
    for table in tables:
        for at, row in enumerate(table.grid.rows):
            for column, cell in row.cells.items():
                places.setdefault(_digits(cell), []).append(_Place(table, at, column))
    for at, passage in enumerate(document.passages):
        if passage.kind not in ("abstract", "paragraph", "caption"):
            continue
        for found, place in _quotations(passage.text, places):
            number, text = found[0], passage.text
            wrong = _one_digit(number, draw), _swapped(number, draw), _neighbour(place, draw)
            for kind, spoiled in zip(SLIPS, wrong, strict=True):
                if spoiled:
                    changed = text[: found.start()] + spoiled + text[found.end() :]
                    yield Slip(kind, at, changed, spoiled)


def _quotations(
    passage: str, places: Mapping[str, Sequence[_Place]]
) -> Iterator[tuple[re.Match[str], _Place]]:
    """The decimals of three significant digits or more that a cell prints, and not by chance.

    It is taken to be no chance if the number has four significant digits, if the passage refers to
    the cell's table, if the sentence has a word of the cell's row or column label, or if another of
    the sentence's numbers is in the same row or column. The cell with most of these is the quoted.
    """
    ends = [0, *(it.end() for it in _SENTENCE_END.finditer(passage)), len(passage)]
    for start, end in pairwise(ends):
        printed = {
            found: places.get("0" * found[0].startswith(".") + found[0], ())
            for found in _DECIMAL.finditer(passage, start, end)
            if len(_significant(found[0])) > 2
            and not _REFERENCE.search(passage[: found.start()][-12:])
        }
        words = _words(passage[start:end]) if printed else set()
        for found, candidates in printed.items():
            others = [it for other, each in printed.items() if other[0] != found[0] for it in each]
            signs = [_signs(it, passage, words, others) for it in candidates]
            most = max(signs, default=0)
            if most or (signs and len(_significant(found[0])) > 3):
                yield found, candidates[signs.index(most)]


def _signs(place: _Place, passage: str, words: set[str], others: Sequence[_Place]) -> int:
    """How many things, besides its number, tie a sentence to a cell."""
    table, row, column = place
    return (
        _refers_to(passage, table.printed)
        + bool(words & _words(table.grid.rows[row].label))
        + bool(words & _words(column))
        + any(it.table is table and (it.row == row or it.column == column) for it in others)
    )


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower())) - _COMMON_WORDS


def _refers_to(text: str, table: PrintedTable) -> bool:
    number = re.escape((table.name or "").rpartition(" ")[2])
    return bool(number and re.search(rf"\b(?i:tab(?:les?|\.)?) ?{number}\b", text))


def _neighbour(place: _Place, draw: random.Random) -> str:
    """The number just above or below."""
    rows = place.table.grid.rows
    own = _digits(rows[place.row].cells[place.column])
    around = (
        _digits(it.cells.get(place.column)) for it in rows[max(0, place.row - 1) : place.row + 2]
    )
    return draw.choice([it for it in around if it and it != own] or [""])


def spoiled_averages(
    document: Document, tables: Sequence[NamedGrid], draw: random.Random
) -> Iterator[SpoiledAverage]:
    """An average rests on its own table, so the rest of the paper is left out to save time."""
    for table in tables:
        if averages := list(_averages_that_hold(table)):
            printed = table.printed
            parts = (
                [it for it in document.tables if it.name == printed.name]
                if printed.name
                else [printed]
            )
            passages = [it for it in document.passages if _refers_to(it.text, printed)]
            excerpt = Document(parts, passages=passages)
            for row, average in averages:
                if change := _in_average(excerpt, printed, row, average, draw):
                    yield change


def _averages_that_hold(table: NamedGrid) -> Iterator[tuple[GridRow, Cell]]:
    """Those that are the plain mean of the rest of their row, or of their column."""
    rows = table.grid.rows
    for row in rows:
        for column, cell in row.cells.items():
            if _AVERAGE_LABEL.fullmatch(column):
                others = [it for label, it in row.cells.items() if label != column]
            elif _AVERAGE_LABEL.fullmatch(row.label):
                others = [it.cells[column] for it in rows if it is not row and column in it.cells]
            else:
                continue
            values = [float(it.value) for it in others if it.value is not None]
            digits = _digits(cell)
            enough = "." in digits and len(values) >= _FEWEST_OPERANDS
            if enough and abs(fmean(values) - float(digits)) <= _step(digits):
                yield row, cell


def _in_average(
    document: Document, table: PrintedTable, row: GridRow, average: Cell, draw: random.Random
) -> SpoiledAverage | None:
    digits = _digits(average)
    places = [
        (line, at)
        for line, printed in enumerate(table.rows)
        for at, cell in enumerate(printed.cells)
        if printed.place == row.place and digits in _DECIMAL.findall(cell.text)[:1]
    ]
    spoiled = _one_digit(digits, draw)
    # A change that rounding could explain is no fault.
    if len(places) != 1 or abs(float(spoiled) - float(digits)) < _ROUNDING_STEPS * _step(digits):
        return None
    ((line, at),) = places
    cells, rows = table.rows[line].cells.copy(), table.rows.copy()
    cells[at] = replace(cells[at], text=cells[at].text.replace(digits, spoiled, 1))
    rows[line] = replace(rows[line], cells=cells)
    tables = [replace(it, rows=rows) if it is table else it for it in document.tables]
    return SpoiledAverage(replace(document, tables=tables), spoiled)


def _digits(cell: Cell | None) -> str:
    return f"{abs(cell.value):f}" if cell and cell.value is not None and not cell.power else ""


def _step(digits: str) -> float:
    return 10.0 ** -len(digits.partition(".")[2])


def _significant(number: str) -> list[int]:
    """The positions of its significant digits."""
    first = len(number) - len(number.lstrip("0."))
    return [at for at in range(first, len(number)) if number[at] != "."]


def _one_digit(number: str, draw: random.Random) -> str:
    at = draw.choice(_significant(number) or [len(number) - 1])
    digit = draw.choice([it for it in "0123456789"[at == 0 :] if it != number[at]])
    return number[:at] + digit + number[at + 1 :]


def _swapped(number: str, draw: random.Random) -> str:
    places, swaps = _significant(number), []
    for at, to in pairwise(places):
        if number[at] != number[to] and (at or number[to] != "0"):
            digits = list(number)
            digits[at], digits[to] = digits[to], digits[at]
            swaps.append("".join(digits))
    return draw.choice(swaps or [""])
