"""Finds the numbers in a note's prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tasks.read.cells import MULTIPLIER, UNIT, Cell, read_cell

_CONTEXT_CHARACTERS = 60

_AMOUNT = (
    r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,3}(?:\ 000)+|\d+,\d\d?(?![\d,])|\d+|(?=\.\d))(?:\.\d+)?"
)
_SUFFIX = (
    r"(?:[eE][-+−]?\d\d?|(?:\ ?[·×x]\ ?10)?(?:\^[-−]?\d\d?|⁻?[⁰¹²³⁴-⁹]+))?"
    rf"(?:\ ?(?:{MULTIPLIER})\b|[%×]|(?:\ (?!x))?{UNIT}\b)?"
)
_REFERENCES = (
    *("Table", "Tables", "Figure", "Figures", "Fig.", "Section", "Sections", "Eq.", "Equation"),
    *("Appendix", "Theorem", "Plate", "§", "#"),
)
_REFERENCE = "|".join(map(re.escape, _REFERENCES))
# The first alternatives use up digits that are names and not amounts.
_TOKEN = re.compile(
    rf"""\]\([^)\s]*\) | https?://\S+
    | (?:{_REFERENCE})\s?[\d.]+
    | (?:^|(?<=\ \ )|(?<=>\ ))\d+[.)](?=\ )
    | \d{{4}}-\d\d(?:-\d\d)?\b | \d{{4}}\.\d{{4,5}}(?:v\d+)?
    | (?:19[5-9]|20[0-3])\d(?![\d%]|[.,]\d|\ ?[KMGT]B\b|[MB]\b)
    | (?P<number>(?<![\w.^])(?<![^\W\d][-–'’])
        (?:(?<![\d%])[-+−–])?{_AMOUNT}{_SUFFIX}
        (?:[*\s]*(?:±|\+/-)[*\s]*{_AMOUNT}%?|[–-]{_AMOUNT}{_SUFFIX}|(?:/{_AMOUNT})+)?
        (?![\w^]|\.\d|/√))
    | \d[\w.]*""",
    re.VERBOSE | re.MULTILINE,
)
_DIGIT = re.compile(r"\d")
_LONGEST_LEAD = max(map(len, _REFERENCES))


class Amount(NamedTuple):
    """A number in prose, with its offsets and its line."""

    start: int
    end: int
    line: int
    cell: Cell
    context: str
    """The text around it, as typed."""


def numbers_in(prose: str) -> Iterator[Amount]:
    """The numbers in a text, without its years, ids and dates."""
    line, counted_to, end = 1, 0, 0
    # Trying the whole pattern only near digits is several times quicker than trying it everywhere.
    while digit := _DIGIT.search(prose, end):
        word = max(prose.rfind(" ", end, digit.start()), end)
        lead = _LONGEST_LEAD if prose.endswith(_REFERENCES, end, word) else 0
        if not (found := _TOKEN.search(prose, max(end, word - lead))):
            return
        start, end = found.span()
        if found["number"]:
            line, counted_to = line + prose.count("\n", counted_to, start), start
            around = prose[max(0, start - _CONTEXT_CHARACTERS) : end + _CONTEXT_CHARACTERS]
            cell = read_cell(found["number"].replace("*", ""))
            yield Amount(start, end, line, cell, around)
