"""Chooses the numbers to change, and changes them, by rules that share nothing with the check.

A number is chosen if it has three significant digits or more, is no year, id or reference, is not
in quotation marks, and stands with the same digits in the paper.
"""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from tasks.read.document import Document

KINDS = ("digit slip", "neighbouring cell", "absurd value")

_NUMBER = re.compile(r"(?<![\w.,/#§^-])\d+(?:,\d{3})*(?:\.\d+)?(?![.,/-]?\d)")
_UNREAD = re.compile(
    r"<!--.*?-->|```.*?```|\"[^\"]{1,400}\"|\]\([^)]*\)|https?://\S+|^ *>[^\n]*|^# [^\n]*",
    re.DOTALL | re.MULTILINE,
)
_NO_AMOUNT = re.compile(r"(?:19|20)\d\d|\d{4}\.\d{4,5}")
_REFERENCE = re.compile(r"(?:Sections?|Tables?|Figures?|Appendix|Lemma|Theorem)\s$")


class Change(NamedTuple):
    """One number of a note, and what it is changed to."""

    kind: str
    start: int
    old: str
    new: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.start + len(self.old) :]


def changes(note: str, paper: Document, chance: random.Random) -> Iterator[Change]:
    printed = {it.replace(",", "") for it in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", paper.text)}
    neighbours = _neighbours(paper)
    for found in _NUMBER.finditer(_without_unread(note)):
        old, start = found[0], found.start()
        digits = old.replace(",", "")
        significant = digits.replace(".", "") if "." in digits else digits.rstrip("0")
        if len(significant.lstrip("0")) < 3 or _NO_AMOUNT.fullmatch(old):
            continue
        if digits not in printed or _REFERENCE.search(note[max(0, start - 10) : start]):
            continue
        yield Change(KINDS[0], start, old, _slipped(old, chance))
        if old in neighbours:
            yield Change(KINDS[1], start, old, chance.choice(neighbours[old]))
        yield Change(KINDS[2], start, old, _absurd(old, chance))


def _without_unread(note: str) -> str:
    """Blanks quotations, comments, code, links, the title, and front matter but the summary."""
    head = re.match(r"---\n.*?\n---\n", note, re.DOTALL)
    front = head[0] if head else ""
    summary = re.search(r"^summary:.*?(?=^\S)", front, re.DOTALL | re.MULTILINE)
    kept = (" " * summary.start() + summary[0]) if summary else ""
    return _UNREAD.sub(lambda it: " " * len(it[0]), kept.ljust(len(front)) + note[len(front) :])


def _slipped(old: str, chance: random.Random) -> str:
    """One digit is changed, or one time in four, two neighbouring ones are swapped."""
    places = [at for at, it in enumerate(old) if it.isdigit()]
    while True:
        digits, at = list(old), chance.randrange(len(places))
        if chance.random() < 0.25 and at:
            one, other = places[at - 1 : at + 1]
            digits[one], digits[other] = digits[other], digits[one]
        else:
            digits[places[at]] = str(chance.randrange(10))
        new = "".join(digits)
        if new != old and (new[0] != "0" or old[0] == "0"):
            return new


def _absurd(old: str, chance: random.Random) -> str:
    """Three to eight times as large or as small, in the same form."""
    value = float(old.replace(",", "")) * chance.uniform(3, 8) ** chance.choice((1, 1, -1))
    return f"{value:{',' * (',' in old)}.{len(old.partition('.')[2])}f}"


def _neighbours(paper: Document) -> dict[str, list[str]]:
    """For each decimal of a table, those above, below and beside its first cell that differ."""
    found: dict[str, list[str]] = {}
    for table in paper.tables:
        rows = [[re.match(r"\d+\.\d+", it.text) for it in row.cells[::-1]] for row in table.rows]
        grid = {(r, c): it[0] for r, row in enumerate(rows) for c, it in enumerate(row) if it}
        for (r, c), number in grid.items():
            around = (grid.get(it) for it in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)))
            if others := [it for it in around if it and it != number]:
                found.setdefault(number, others)
    return found
