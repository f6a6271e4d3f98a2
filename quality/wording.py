"""Numbers, counts and lists as checks, verdicts and reports word them."""

import math
import re
from collections.abc import Sequence

REDUCED = "At reduced scale, this speaks only to the effect's direction, not to the paper's number."
# Larger and smaller numbers are shown with an exponent.
LONGEST_IN_FULL = 1e15
_SMALLEST_IN_FULL = 1e-7
_MOST_DECIMALS = 8


def show(
    value: float, beside: float | None = None, sign: bool = False, rounding: float | None = None
) -> str:
    """With at least two decimals, and enough for two digits of `beside`, the size that matters.

    `rounding` is the rounding tolerance of a paper's number that this one is compared with. It
    then has at least as many decimals as that number.
    """
    plus = "+" if sign else ""
    size = min(abs(beside or value), 1)
    decimals = max(2, 1 - math.floor(math.log10(size))) if size else 2
    if rounding:
        decimals = max(decimals, round(-math.log10(2 * rounding)))
    if not abs(value) < LONGEST_IN_FULL or 0 < max(size, abs(value)) < _SMALLEST_IN_FULL:
        return f"{value:{plus}.3g}"
    return f"{value:{plus}.{min(decimals, _MOST_DECIMALS)}f}"


def with_spread(mean: float, sd: float | None, rounding: float | None = None) -> str:
    """As in "1.23410 ± 0.00049": both with the same decimals."""
    shown = (show(it, sd or mean, rounding=rounding) for it in (mean, sd) if it is not None)
    return " ± ".join(shown)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def seeds(count: int) -> str:
    return counted(count, "seed")


def measure(split: str | None, metric: str) -> str:
    return f"{split} {metric}" if split else metric


def conclusion(verdict: str, detectable: float = 0) -> str:
    return {
        "same_direction": "That is the reported direction.",
        "reversed": "That is opposite to the reported direction.",
        "negligible": "That is less than half of the reported effect.",
        "inconclusive": f"The smallest effect that these seeds could detect is {show(detectable)}.",
    }[verdict]


SECOND_HAND = " The figures here are second-hand."

_NEEDS_QUOTES = re.compile(r"""["'(),:=\[\\\]{}]|\A\s|\s\Z|\A(null)?\Z""", re.ASCII | re.IGNORECASE)


def joined(separator: str, *parts: object) -> str:
    """Leaves out the parts that are None."""
    return separator.join(str(part) for part in parts if part is not None)


def in_words(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def list_text(items: Sequence[object]) -> str:
    """A list as DuckDB 2.0 casts it to text. Stored evidence has this form, so it cannot change."""
    return f"[{', '.join(map(_item_text, items))}]"


def _item_text(item: object) -> str:
    if item is None:
        return "NULL"
    if isinstance(item, list | tuple):
        return list_text(item)
    text = str(item)
    if not _NEEDS_QUOTES.search(text):
        return text
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
