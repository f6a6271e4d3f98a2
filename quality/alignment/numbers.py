"""Compares two printed numbers, whatever their precision and scale."""

import re
from dataclasses import dataclass

_NUMBER = re.compile(r"\d*\.\d+|\d+")
_RARITY_BY_DIGITS = (0.1, 0.25, 0.5, 1, 1.5)
_SMALLEST_PERCENT_RATIO, _LARGEST_PERCENT_RATIO = 50, 200


@dataclass(frozen=True, slots=True)
class Printed:
    """A number, and how it is printed."""

    text: str
    value: float
    tolerance: float

    @property
    def digits(self) -> str:
        return "".join(filter(str.isdigit, self.text.partition("^")[0])).lstrip("0")

    @property
    def key(self) -> str:
        """Its first three digits, which two precisions and scales of it mostly share."""
        return f"{abs(self.value):.2e}"[:4]

    @property
    def rarity(self) -> float:
        """How unlikely two cells are to share it by chance. It is 1 for three digits."""
        if self.value in (0, 1) or self.value % 100 == 0:
            return 0.1
        # Scores crowd under their ceiling.
        if 0.95 <= self.value < 1 or 99 <= self.value < 100:
            return 1 if len(self.digits) > 3 else 0.25
        digits = len(self.digits if "." in self.text else self.digits.rstrip("0"))
        return _RARITY_BY_DIGITS[min(digits, len(_RARITY_BY_DIGITS) - 1)]


def printed_parts(text: str, parts: list[float]) -> list[Printed]:
    """The numbers of a cell such as `84.2/83.4`. Empty if they are not plain decimals."""
    found = {float(it): it for it in _NUMBER.findall(text)}
    if not all(it in found for it in parts):
        return []
    return [Printed(found[it], it, 0.5 / 10 ** len(found[it].partition(".")[2])) for it in parts]


def roundings_overlap(gap: float, tolerance: float, other_tolerance: float) -> bool:
    """Two roundings of one number overlap. Those that only touch, as 27.57 and 27.58 do, differ."""
    return gap <= tolerance + other_tolerance - min(tolerance, other_tolerance) / 2


def agree(one: Printed, other: Printed) -> bool:
    """Whether they can be one number: rounded or cut short, or as a fraction and a percentage."""
    if one.value == other.value:
        return True
    small, large = sorted((one, other), key=lambda it: abs(it.value))
    if small.value * large.value < 0:
        return False
    value, tolerance = abs(small.value), small.tolerance
    ratio = abs(large.value) / value if value else 0
    if value <= 1 and _SMALLEST_PERCENT_RATIO < ratio < _LARGEST_PERCENT_RATIO:
        value, tolerance = 100 * value, 100 * tolerance
    gap = abs(large.value) - value
    is_cut_short = tolerance > 2 * large.tolerance and 0 <= gap < 2 * tolerance - large.tolerance
    # 45.649 becomes 45.65 in one table, and 45.6 or 45.7 in another.
    return is_cut_short or roundings_overlap(abs(gap), tolerance, large.tolerance)


def looks_like_slip(one: Printed, other: Printed) -> bool:
    """Whether one wrong digit, two swapped digits, a sign or a moved point gives the other."""
    return one.digits == other.digits or are_one_slip_apart(one.digits, other.digits)


def are_one_slip_apart(first: str, second: str) -> bool:
    """Whether two strings of three or more digits differ in one, or by a swap of neighbours."""
    if len(first) != len(second) or len(first) < 3 or first == second:
        return False
    at = [at for at in range(len(first)) if first[at] != second[at]]
    return len(at) == 1 or (at == [at[0], at[0] + 1] and sorted(first) == sorted(second))
