"""Finds the rule that a table's differences follow: which two numbers, and which operation."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quality.checks.arithmetic_mismatch.differences.implied_baselines import (
    OtherTables,
    implied_baselines,
    named_baselines,
)
from quality.checks.arithmetic_mismatch.differences.operands import (
    DifferenceTable,
    Indexes,
    Operand,
    numbered,
    printed_baselines,
    scores,
)
from quality.checks.arithmetic_mismatch.summary_formulas import ENOUGH_EVIDENCE
from quality.statistics.formulas import Flags, Floats

_FLOAT_ERROR = 1e-9
# How many times rarer the other operations are than a difference or a relative change.
_RARER = 4
# Of two or three signed differences, one that fits makes the usual rule likely enough.
_MOST_IN_A_SHORT_TABLE, _EVIDENCE_IN_A_SHORT_TABLE = 3, math.log(8)


class Operation(NamedTuple):
    """How a difference is computed from a score and its baseline."""

    name: str
    apply: Callable[[Floats, Floats], Floats]


DIFFERENCE = Operation("difference", lambda score, base: score - base)
_RATIOS = [
    Operation("ratio", lambda score, base: score / base),
    Operation("ratio", lambda score, base: base / score),
]
_CHANGES = [
    DIFFERENCE,
    Operation("relative change", lambda score, base: 100 * (score - base) / np.abs(base)),
    Operation("difference in points", lambda score, base: 100 * (score - base)),
    Operation("relative change", lambda score, base: 100 * (score - base) / np.abs(score)),
    Operation(
        "relative change of the error", lambda score, base: 100 * (score - base) / (100 - base)
    ),
]


def operations(table: DifferenceTable) -> list[Operation]:
    if table.deltas[0].unit == "×":
        return _RATIOS
    return _CHANGES if table.deltas[0].unit or table.signed.any() else [*_CHANGES, *_RATIOS]


@dataclass(frozen=True)
class Rule:
    """What one operation on one choice of operands gives for each difference, signs aside."""

    score: Operand
    baseline: Operand
    operation: Operation
    computed: Floats
    slack: Floats
    """How far the rounding of its operands may have moved that."""
    excess: Floats
    """How far the stated size lies outside all that rounding allows. NaN without operands."""
    surprise: Floats
    """For a fit, minus the log of the chance that other operands would come as close."""

    @property
    def fits(self) -> Flags:
        return self.excess <= 0

    @property
    def misses(self) -> Flags:
        return self.excess > 0


class Proof(NamedTuple):
    """A rule that most differences of one column, one line or the whole table follow."""

    rule: Rule
    members: Indexes


def prove(table: DifferenceTable, others: OtherTables, caption: str) -> list[Proof]:
    """The best rule for each set of differences, where it fits too well for a coincidence."""
    count = len(table.deltas)
    kinds = [np.zeros(count, dtype=np.intp), table.positions, table.lines]
    sets = numbered([(kind, it) for kind, its in enumerate(kinds) for it in its.tolist()])
    size = sets.max() + 1
    log_factorial = np.concatenate([[0], np.cumsum(np.log(np.arange(1, count + 1)))])

    def totals(each: Floats | Flags) -> Floats:
        return np.asarray(np.bincount(sets, np.tile(each, len(kinds)), size), dtype=float)

    is_short = count <= _MOST_IN_A_SHORT_TABLE and bool(table.signed.all())
    needed = _EVIDENCE_IN_A_SHORT_TABLE if is_short else ENOUGH_EVIDENCE
    best, chosen = np.full(size, needed), np.full(size, None)
    for rule, rivals in _rules(table, others, caption, needed):
        fits, misses = totals(rule.fits).astype(int), totals(rule.misses).astype(int)
        choices = log_factorial[fits + misses] - log_factorial[fits] - log_factorial[misses]
        evidence = totals(rule.surprise) - choices - math.log(rivals)
        is_most = (fits > np.maximum(misses, 1)) | (is_short and count == 2) & (fits * misses == 1)
        is_better = is_most & (evidence > best + _FLOAT_ERROR)
        best[is_better], chosen[is_better] = evidence[is_better], rule
    members = np.split(np.argsort(sets, kind="stable") % count, np.cumsum(np.bincount(sets)))
    return [Proof(rule, its) for rule, its in zip(chosen, members, strict=False) if rule]


def _rules(
    table: DifferenceTable, others: OtherTables, caption: str, needed: float
) -> Iterator[tuple[Rule, int]]:
    """The rules that may be proven, each with the number of those that are at least as usual."""
    usual, named = operations(table)[:2], others.rows_named_in(caption)
    for nearness, score in enumerate(scores(table), 1):
        distinct: dict[bytes, Operand] = {}
        for it in (
            *printed_baselines(table, score),
            *named_baselines(table, score, named),
            *implied_baselines(table, score, others),
        ):
            if not np.isnan(it.values).all():
                distinct.setdefault(it.values.tobytes(), it)
        if not (baselines := list(distinct.values())):
            continue
        values = np.array([it.values for it in baselines])
        tolerances = np.array([it.tolerances for it in baselines])
        # An implied baseline was chosen to fit, so its fits say less than a printed one's.
        weights = np.array([[1 if it.sources is None else 0.6] for it in baselines])
        in_line = np.array([it.in_same_line for it in baselines])
        ranks = 2 * np.where(in_line, np.cumsum(in_line), np.cumsum(~in_line))
        for operation in operations(table):
            computed, slack, excess, surprise = _fit(table, operation, score, values, tolerances)
            surprise *= weights
            rivals = nearness * ranks * (1 if operation in usual else _RARER)
            for at in np.flatnonzero(surprise.sum(axis=1) > needed + np.log(rivals)):
                fitted = (each[at].copy() for each in (computed, slack, excess, surprise))
                yield Rule(score, baselines[at], operation, *fitted), int(rivals[at])


def _fit(
    table: DifferenceTable, operation: Operation, score: Operand, values: Floats, tolerances: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    stated, own = np.abs(table.stated), table.stated_tolerances
    with np.errstate(all="ignore"):
        computed = operation.apply(score.values, values)
        ends = [
            operation.apply(score.values + sign * score.tolerances, values - sign * tolerances)
            for sign in (-1, 1)
        ]
        slack = np.maximum(np.abs(ends[0] - computed), np.abs(ends[1] - computed))
        gap = np.abs(np.abs(computed) - stated)
        excess = gap - slack - own - _FLOAT_ERROR
        excess[~np.isfinite(excess)] = np.nan
        spread = np.abs(stated - 1) if operation.name == "ratio" else stated
        if not table.signed.any():
            # Numbers with no sign that are all alike may be scores, as their neighbours are.
            spread = np.minimum(spread, np.ptp(table.stated) + 4 * own)
        odds = np.maximum(spread / (gap + own + slack / 4), 1)
        surprise = np.where(excess <= 0, np.log(odds), 0)
    return computed, slack, excess, surprise
