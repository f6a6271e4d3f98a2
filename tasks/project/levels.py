"""When two spellings are the same name or the same level, and what a level means to a trainer."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal

_TRUTHS = dict.fromkeys(("true", "yes", "on", "✓", "✔"), True) | dict.fromkeys(
    ("false", "no", "off", "✗", "✘"), False
)
_NUMBER = re.compile(r"[-+]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d{1,2})?", re.IGNORECASE)
_EXPONENTS = {"k": "e3", "K": "e3", "M": "e6", "B": "e9"}
_DECORATION = re.compile(r"[\s_*`†‡∗‐-―−-]+")


def name_key(spelling: str) -> str:
    """Equal for `Pre-Norm`, `pre norm` and `**PreNorm**`."""
    return _DECORATION.sub("", unicodedata.normalize("NFKC", spelling).casefold()) or spelling


def typed_level(level: str) -> bool | int | float | str:
    if level.lower() in _TRUTHS:
        return _TRUTHS[level.lower()]
    if _NUMBER.fullmatch(level):
        return int(level) if level.lstrip("+-").isdigit() else float(level)
    return level


def level_key(level: str) -> str:
    """Equal for `yes` and `true`, `none` and `false`, `8k` and `8e3`, and spellings of one name."""
    if level[-1:] in _EXPONENTS and re.fullmatch(r"[-+]?\d*\.?\d+", level[:-1]):
        level = level[:-1] + _EXPONENTS[level[-1]]
    meaning = False if level.lower() == "none" else typed_level(level)
    if isinstance(meaning, bool):
        return str(meaning).lower()
    return name_key(level) if isinstance(meaning, str) else str(Decimal(level).normalize())


def system_key(factors: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset((name_key(factor), level_key(level)) for factor, level in factors.items())
