"""Splits the amounts of a text into single numbers, each with its size, precision and unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from tasks.extract.notes.amounts import numbers_in
from tasks.read.cells import MULTIPLIER, read_cell

_DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+,\d\d?(?!\d)|\d+(?:\.\d+)?|\.\d+"
_PART = re.compile(rf"({_DIGITS})(?: ?({MULTIPLIER})\b)?")
_UNIT_IN_WORDS = re.compile(r" ?(?:(%|per ?cent\b)|×(?! ?\d)|times\b|-fold\b)")
_POWER = re.compile(r"[\^⁰¹²³⁴-⁹]")
_LONGEST_NUMBER = 20


@dataclass(frozen=True, slots=True)
class Quantity:
    """An unsigned number as printed."""

    text: str
    """Without its sign, multiplier or unit: `3,072`, or the `14.8` of 14.8T."""
    digits: str
    """The same with no thousands separator, and with a decimal point."""
    scale: float = 1
    """What its multiplier or exponent stands for."""
    unit: str | None = None
    part: Literal["spread", "low", "high"] | None = None
    """For the number after ±, and for the ends of a range."""

    @property
    def value(self) -> float:
        return float(self.digits) * self.scale

    @property
    def decimals(self) -> int:
        return len(self.digits.partition(".")[2])

    @property
    def step(self) -> float:
        """What one in its last digit is worth."""
        return self.scale / 10.0**self.decimals

    @property
    def significant(self) -> int:
        digits = self.digits if "." in self.digits else self.digits.rstrip("0")
        return len(digits.replace(".", "").lstrip("0"))


def quantities_in(text: str) -> Iterator[tuple[int, int, Quantity]]:
    """Each with its offsets, which take in its multiplier and unit."""
    for start, end, _, cell, _ in numbers_in(text):
        parts = list(_PART.finditer(text, start, end))
        if end - start > 2 * _LONGEST_NUMBER or not parts:
            continue
        unit = {"x": "×", "pp": None}.get(cell.unit or "", cell.unit)
        if not unit and (word := _UNIT_IN_WORDS.match(text, end)):
            unit = "%" if word[1] else "×"
        if not unit and text.endswith("factor of ", 0, start):
            unit = "×"
        if cell.value is not None and (cell.power or len(parts) > 1) and cell.uncertainty is None:
            digits = _plain_digits(parts[0][1])
            if float(digits) and (cell.power or not _POWER.search(cell.text)):
                scale = float(f"{abs(float(cell.value)) / float(digits):.0e}")
                yield parts[0].start(), end, Quantity(parts[0][1], digits, scale, unit)
        elif not _POWER.search(cell.text) and "e" not in cell.text.lower():
            yield from _parts(parts, end, unit, cell.uncertainty is not None, cell.text)


def _parts(
    parts: list[re.Match[str]], end: int, unit: str | None, has_spread: bool, whole: str
) -> Iterator[tuple[int, int, Quantity]]:
    is_range = len(parts) == 2 and "/" not in whole and not has_spread
    for at, found in enumerate(parts):
        part: Literal["spread", "low", "high"] | None = None
        if is_range:
            part = "high" if at else "low"
        elif has_spread and at:
            part = "spread"
        scale = _scale(found[2] or (parts[-1][2] if is_range else None))
        quantity = Quantity(found[1], _plain_digits(found[1]), scale, unit, part)
        yield found.start(), end if found is parts[-1] else found.end(), quantity


def _plain_digits(text: str) -> str:
    text = text.replace(",", "." if re.fullmatch(r"\d+,\d\d?", text) else "")
    return f"0{text}" if text[0] == "." else text


@lru_cache(maxsize=16)
def _scale(multiplier: str | None) -> float:
    return 10.0 ** read_cell(f"1 {multiplier}").power if multiplier else 1
