"""Tells whether one number could be another one mistyped."""

from itertools import pairwise
from typing import Literal


def typing_error(typed: str, wanted: str) -> Literal["changed", "swapped"] | None:
    """Whether one character is changed, or two neighbours are swapped, perhaps across the point."""
    if len(typed) != len(wanted):
        return None
    changed = [at for at, it in enumerate(typed) if it != wanted[at]]
    if len(changed) == 1:
        return "changed"
    swapped = len(changed) == 2 and sorted(typed) == sorted(wanted)
    return "swapped" if swapped and typed[changed[0] + 1 : changed[1]] in ("", ".") else None


def mistypings(digits: str) -> list[str]:
    """Every number that is one typing error away and has its point in the same place."""
    places = [at for at, it in enumerate(digits) if it != "."]
    found = [digits[:at] + it + digits[at + 1 :] for at in places for it in "0123456789"]
    found += [
        digits[:at] + digits[to] + digits[at + 1 : to] + digits[at] + digits[to + 1 :]
        for at, to in pairwise(places)
    ]
    return [it for it in found if it != digits]
