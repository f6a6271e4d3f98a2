"""Decides whether the cells of one table contradict a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from warehouse.reader import Row

# A ranking with no "all" is contradicted only if it holds in at most this share of its comparisons.
_FEW = 0.25
_FEW_FOR_BEST = 0.2
_FEW_FOR_MOST = 1 / 3
# Relative leads that authors may fairly call no lead, no significant lead, and a comparable result.
_SLIGHT = 0.005
_MODEST = 0.03
_WIDE = 0.1
_NEGLIGIBLE = 0.001


class Score(NamedTuple):
    """A cell that is compared."""

    id: str
    row: str
    column: str
    digits: str
    text: str
    value: float
    tolerance: float | None
    bold: bool
    underline: bool


@dataclass(frozen=True)
class Comparison:
    """The subject's cell and the rival's, as in `internal.ranking_cells`."""

    subject: Score
    rival: Score
    sign: int
    subject_is_better: bool
    dataset: str
    is_average: bool
    open_field: bool

    @classmethod
    def of(cls, row: Row) -> "Comparison":
        rest = {it.name: row[it.name] for it in fields(cls)[2:]}
        return cls(Score(**row["subject"]), Score(**row["rival"]), **rest)

    @property
    def lead(self) -> float:
        """The subject's lead as a share of the larger number. It is 0 if rounding could hide it."""
        gap = self.sign * (self.subject.value - self.rival.value)
        coarser = max(self.subject.tolerance or 0, self.rival.tolerance or 0)
        if abs(gap) <= coarser * (1 + 1e-9):
            return 0
        return gap / max(abs(self.subject.value), abs(self.rival.value))

    @property
    def lost(self) -> bool:
        """A bold subject is the best of those that the authors count, whatever other lines say."""
        is_outranked = self.rival.bold and self.rival.underline and not self.subject.underline
        is_bold_best = self.subject_is_better and self.subject.bold and not is_outranked
        return self.lead < 0 and not (self.open_field and is_bold_best)


def counterexamples(ranking: Row, part: Sequence[Comparison]) -> list[Comparison]:
    """The comparisons that contradict one part of a ranking. None do if it can be read as true."""
    if ranking["extent"] == "average":
        part = [it for it in part if it.is_average] or part
    if ranking["negated"]:
        return _against_denial(ranking, part)
    lost = [it for it in part if it.lost]
    extent = ranking["extent"]
    if extent == "some":
        return []
    if extent == "all":
        return lost
    if extent == "all_datasets":
        held = {it.dataset for it in part if not it.lost}
        return [it for it in lost if it.dataset not in held]
    if extent == "count":
        held_in = _count(ranking, part, [it for it in part if not it.lost])
        return lost if held_in is not None and held_in < ranking["holds_in"] else []
    least = _NEGLIGIBLE if ranking["by_much"] else 0
    # A tie is enough to be the best, but not to be better.
    won = [it for it in part if it.lead > least or (it.open_field and not it.lost)]
    few = _FEW_FOR_MOST if extent == "most" else _FEW_FOR_BEST if part[0].open_field else _FEW
    if len(won) > few * len(part) or any(it.is_average and not it.lost for it in part):
        return []
    return lost if 2 * len(lost) > len(part) else []


def _against_denial(ranking: Row, part: Sequence[Comparison]) -> list[Comparison]:
    """A "does not outperform" is contradicted only by a clear lead nearly everywhere."""
    is_superlative = ranking["form"] == "superlative"
    won = [it for it in part if it.lead > 0 or (it.lead == 0 and is_superlative)]
    if ranking["extent"] == "count":
        return won if (_count(ranking, part, won) or 0) >= ranking["holds_in"] else []
    least = 0 if is_superlative else _MODEST if ranking["by_much"] else _SLIGHT
    if ranking["form"] == "parity":
        least = _WIDE
    is_clear = sum(it.lead for it in part) > least * len(part)
    is_wide = len(won) >= (1 if ranking["extent"] != "plain" else 1 - _FEW_FOR_BEST) * len(part)
    return won if is_clear and is_wide and all(it in won for it in part if it.is_average) else []


def _count(ranking: Row, part: Sequence[Comparison], held: Sequence[Comparison]) -> int | None:
    """In how many of a sentence's "5 tasks" it holds. None if the table does not have 5."""
    part, held = ([it for it in each if not it.is_average] for each in (part, held))
    if len(part) == ranking["out_of"]:
        return len(held)
    if len({it.dataset for it in part}) == ranking["out_of"]:
        return len({it.dataset for it in held})
    return None
