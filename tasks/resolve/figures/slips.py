"""How likely a sentence is to give some digits, when it quotes a cell rightly or wrongly."""

import math

from tasks.resolve.figures.numbers import decimals, significant
from tasks.resolve.typing_errors import typing_error


def is_near_miss(digits: str, printed: str) -> bool:
    """Whether two decimals differ by one wrong digit or two swapped ones."""
    return significant(digits) > 2 and "." in digits and bool(typing_error(digits, printed))


def is_typo(digits: str, printed: str) -> bool:
    """A near miss that is not only in the last digit, as a number from an earlier run would be."""
    return is_near_miss(digits, printed) and digits[:-1] != printed[:-1]


def is_clear_typo(digits: str, printed: str) -> bool:
    """A typo that another run would hardly give: it has the last two digits right, or a swap."""
    swapped = sorted(digits) == sorted(printed)
    same_end = digits.replace(".", "")[-2:] == printed.replace(".", "")[-2:]
    return is_typo(digits, printed) and (swapped or same_end)


def chance_of_digits(digits: str) -> float:
    """That a number of this size and precision, which is in no table, has just these digits."""
    step = 10.0 ** -decimals(digits)
    return step / max(float(digits) / 2, 5 * step)


def chance_of_quoting(digits: str, printed: str) -> float:
    """That a sentence which quotes a cell writes it in this way."""
    if digits == printed:
        return 1
    if float(digits) == float(printed) or digits.replace(".", "") == printed.lstrip("0."):
        return 0.5
    return 0.1 ** (1 + extra_digits(digits, printed))


def extra_digits(digits: str, printed: str) -> int:
    """How many more digits a figure has than a number that it agrees with: 71.9 and 0.7."""
    return max(0, significant(digits) - significant(printed))


def chance_of_slip(digits: str, printed: str, is_neighbours: bool) -> float:
    """That a sentence which misquotes `printed` gives `digits`.

    Most slips are stale numbers a step or two away, typing errors, or a neighbouring cell's number.
    """
    places = decimals(digits)
    wanted = f"{float(printed):.{places}f}"
    steps = abs(float(digits) - float(wanted)) * 10.0**places
    chance = 0.1 * math.pow(0.7, steps) + 0.15 * is_neighbours
    if float(wanted) / 2 < float(digits) < float(wanted) * 2:
        chance += 0.15 * chance_of_digits(digits)
    chance += _chance_of_typing(digits, wanted)
    return chance * (1 if places == decimals(printed) else 0.03)


def _chance_of_typing(digits: str, wanted: str) -> float:
    error = typing_error(digits, wanted)
    if error == "changed":
        return 0.3 / (9 * max(significant(wanted), 1))
    return 0.08 if error == "swapped" else 0
