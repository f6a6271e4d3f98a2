"""A tie between a sentence and two systems, and the rules for how far to trust one."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from tasks.extract.credits import Amount
from tasks.resolve.credits.accounts import Account, Credit, only_describes
from tasks.resolve.credits.changes import METHOD, is_step
from tasks.resolve.credits.tables import FactorTable
from tasks.resolve.row_factors import System
from tasks.resolve.row_factors.labels import BASELINE, FULL

Basis = Literal["scores", "gain", "score", "names"]
"""What a sentence gives: both scores, their gap, one score, or no number."""

_FEW_COLUMNS = 4
# Among more pairs of cells than this, a gain of one decimal is likely to fit some by chance.
_FEW_PAIRS = 120


@dataclass(frozen=True)
class Tie:
    """The two systems that a sentence compares, and what it makes of their changes."""

    table: FactorTable
    baseline: System
    treatment: System
    column: str
    account: Account
    basis: Basis
    sure: bool = True
    """Whether the sentence can hardly mean two other systems."""
    gain: Amount | None = None
    relative: bool = False

    @property
    def is_confounded(self) -> bool:
        return bool(self.account.having("uncredited"))

    @property
    def credited(self) -> set[str]:
        return {it.factor for it in self.account.having("credited")}

    def isolating(self) -> tuple[System, System] | None:
        """A baseline and a treatment of the same table that differ only in what is credited."""
        credited, scores = self.account.having("credited"), self.table.scores[self.column]
        excused = {it.factor for it in self.account.having("follows")}
        found = [
            (before, after)
            for pair in self.table.pairs_by_factor.get(credited[0].factor, ())
            for before, after in (pair, pair[::-1])
            if before in scores and after in scores
            if [it for it in self.table.changes(before, after) if it.factor not in excused]
            == credited
        ]
        return max(found, key=lambda it: self.baseline in it or self.treatment in it, default=None)


def is_worth_storing(tie: Tie) -> bool:
    """A doubtful tie to a doubtful change is noise, and a fair comparison of rivals a ranking."""
    is_sure = tie.sure and tie.account.plain and not tie.account.guessed
    if uncredited := tie.account.having("uncredited"):
        quotes_both = tie.sure and tie.basis == "scores" and METHOD not in tie.credited
        return (
            is_sure
            or (quotes_both and not tie.account.guessed)
            or any(it.sure or it.table for it in uncredited)
        )
    if any(it.table and it.kind for it in tie.account.having("admitted")):
        return True
    if tie.basis in ("names", "score") and not _is_one_technique(tie):
        return False
    return tie.account.plain and not tie.account.guessed


def _is_one_technique(tie: Tie) -> bool:
    """Whether the rows differ just in having what is credited. Only then are names enough."""
    credited = tie.account.having("credited")
    are_switched = all((it.starts or it.ends) and it.source != "name" for it in credited)
    return are_switched and not (tie.account.having("admitted") or tie.account.having("shared"))


def is_named_in_full(credit: Credit, tie: Tie) -> bool:
    return all(
        credit.text.has(it.words) or (not it.is_switch and credit.text.has(it.after))
        for it in tie.account.having("credited")
    )


def are_siblings(tie: Tie) -> bool:
    """As `+ A` and `+ B` are, unless the table shows whether the second has the first."""
    one, other = tie.baseline, tie.treatment
    return bool(one.base and one.base is other.base and one.levels.keys() != other.levels.keys())


def likelihood(tie: Tie) -> tuple[bool, int, bool, int, bool]:
    credited = tie.account.having("credited")
    cells = [tie.table.cell(it, tie.column) for it in (tie.baseline, tie.treatment)]
    before, after = (cell.position if cell else 0 for cell in cells)
    return (
        not tie.account.unnamed,
        sum(it.starts - it.ends for it in credited if it.source != "name"),
        bool(FULL.search(tie.treatment.name)) or not BASELINE.search(tie.treatment.name),
        -len(tie.account.having("uncredited")),
        after > before,
    )


def most_innocent(ties: Sequence[Tie]) -> Tie | None:
    def guilt(tie: Tie) -> tuple[bool, int, int, bool]:
        uncredited = tie.account.having("uncredited") + tie.account.having("admitted")
        is_step = tie.baseline is tie.treatment.step_from or tie.treatment is tie.baseline.step_from
        return tie.account.guessed, sum(it.sure for it in uncredited), len(uncredited), not is_step

    return min(ties, key=guilt, default=None)


def may_rest_on_gain(tie: Tie, is_cited: bool) -> bool:
    """A gain alone says too little where the words fit loosely, unless there are few rows."""
    # `w/o A` and `w/o B` are each compared with the whole, and not with one another.
    if any(
        it.source == "name" and is_step(it.before) and is_step(it.after)
        for it in tie.account.having("credited")
    ):
        return False
    if tie.account.unnamed:
        return is_cited and tie.table.is_tiny
    return tie.table.is_tiny or not any(it.replaced for it in tie.account.having("follows"))


def are_related(credit: Credit, table: FactorTable, one: System, other: System) -> bool:
    """Whether one is a variant of the other, or the sentence names both."""
    return all(
        (it.source == "name" and only_describes(it))
        or (credit.text.has(it.before) and credit.text.has(it.after))
        for it in table.changes(one, other)
        if it.source == "group" or (it.source == "name" and not table.has_ticks)
    )


def is_precise(tie: Tie) -> bool:
    """Whether the gain is exactly the gap between the cells, or has a decimal."""
    before, after = (tie.table.scores[tie.column][it] for it in (tie.baseline, tie.treatment))
    gain = abs(Decimal(tie.gain.digits)) if tie.gain else None
    return bool(tie.gain and "." in tie.gain.digits) or abs(after - before) == gain


def is_no_chance(tie: Tie, credit: Credit, is_cited: bool) -> bool:
    table = tie.table
    pairs = len(table.pairs_by_factor.get(min(tie.credited), ()))
    if not (is_precise(tie) or (tie.relative and "relative" in credit.text.text)):
        return is_cited and pairs <= 2 and len(table.main_columns) <= _FEW_COLUMNS
    return pairs * len(table.main_columns) <= _FEW_PAIRS // (1 if is_cited else 3)
