"""Tells a wrong difference from one that has an innocent reason to miss its table's rule."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from quality.checks.arithmetic_mismatch.differences.findings import Miss
from quality.checks.arithmetic_mismatch.differences.implied_baselines import OtherTables
from quality.checks.arithmetic_mismatch.differences.operands import (
    WIDEST_SEARCH,
    DifferenceTable,
    Indexes,
    Operand,
)
from quality.checks.arithmetic_mismatch.differences.rules import DIFFERENCE, Rule, operations, prove
from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, PrintedCell
from quality.checks.arithmetic_mismatch.summary_formulas import label_words
from quality.labels import parts
from quality.statistics.formulas import Flags, Floats

_FEWEST_WITNESSES = 3
# Floats may put a gap that is just allowed a little beyond its tolerance.
_JUST_OVER_ONE = 1.001
# Of a table's differences that have a rule. Beyond this share, the rule itself is in doubt.
_MOST_MISSED = 0.3
# A gap of less than this share of a percentage or a ratio changes no conclusion.
_SLIGHT_SHARE = 0.02
# A star is left out, since it mostly marks significance.
_NOTE_MARK = re.compile("[†‡§¶]")


class DifferenceJudge:
    """Finds the rules of one table's differences, and the differences that miss them."""

    def __init__(self, table: DifferenceTable, whole: PaperTable, others: OtherTables) -> None:
        self._table, self._caption = table, whole.caption
        self._summaries = {it.label for it in whole.summaries}
        self.fitting: Flags = np.zeros(len(table.deltas), dtype=bool)
        # By difference: the rule that suits it best, and how many others follow that.
        self._nearest: dict[int, tuple[Rule, int]] = {}
        ranks: dict[int, tuple[bool, int, int]] = {}
        support: dict[int, Indexes] = {}
        for rule, members in prove(table, others, whole.caption):
            if id(rule) not in support:
                support[id(rule)] = self._directions_followed(rule)
            excess = rule.excess[members]
            self.fitting[members] |= excess <= 0
            witnesses = int((excess <= 0).sum())
            for at in members[~np.isnan(excess)].tolist():
                rank = bool(rule.excess[at] <= 0), int(support[id(rule)][at]), witnesses
                if at not in ranks or rank > ranks[at]:
                    ranks[at], self._nearest[at] = rank, (rule, witnesses)
        self._missed = [at for at in sorted(self._nearest) if not self.fitting[at]]
        has_rule = np.isin(np.arange(len(table.deltas)), list(self._nearest))
        self._in_line, self._in_position = (
            (np.bincount(it, has_rule), np.bincount(it, self.fitting))
            for it in (table.lines, table.positions)
        )

    def _directions_followed(self, rule: Rule) -> Indexes:
        """For each difference, 2 if both its line and its position mostly follow the rule."""
        followed = np.zeros(len(rule.excess), dtype=np.intp)
        for axis in (self._table.lines, self._table.positions):
            followed += (2 * np.bincount(axis, rule.fits) >= np.bincount(axis))[axis]
        return followed

    def misses(self) -> Iterator[Miss]:
        for at in self._missed:
            rule, witnesses = self._nearest[at]
            if not self._may_have_its_own_rule(at, rule):
                yield self._miss(at, rule, witnesses, self._doubt(at, rule, witnesses))
        for at, rule, witnesses in self._wrong_signs():
            yield self._miss(at, rule, witnesses, None)

    def _others(self, at: int) -> list[tuple[int, int]]:
        """In its line and then in its position: how many other differences fit, of how many."""
        table = self._table
        counts = (self._in_line, table.lines[at]), (self._in_position, table.positions[at])
        return [(int(fit[own]), int(every[own]) - 1) for (every, fit), own in counts]

    def _may_have_its_own_rule(self, at: int, rule: Rule) -> bool:
        if any(others and not fit for fit, others in self._others(at)):
            return True
        # The difference of an average may be the average of the differences, and a total's too.
        if not self._is_summary(at):
            return False
        return rule.operation is not DIFFERENCE or self._is_mean_of_differences(at)

    def _is_mean_of_differences(self, at: int) -> bool:
        table = self._table
        for axis in (table.lines, table.positions):
            others = np.setdiff1d(np.flatnonzero(axis == axis[at]), [at])
            # Each group of a table may end in an average of its own.
            group = list(takewhile(lambda it: not self._is_summary(it), others[others < at][::-1]))
            tolerance = 2 * table.stated_tolerances[at]
            for stated in (table.stated[others], table.stated[group]):
                if len(stated) > 1 and abs(stated.mean() - table.stated[at]) <= tolerance:
                    return True
        return False

    def _is_summary(self, at: int) -> bool:
        cell = self._cell(at)
        return not self._summaries.isdisjoint((cell.row_label, cell.column_label))

    def _doubt(self, at: int, rule: Rule, witnesses: int) -> str | None:
        """Why the miss may be innocent after all. It is then listed, and opens no ticket."""
        table, cell = self._table, self._cell(at)
        size = abs(table.stated[at])
        slight = max(2 * table.stated_tolerances[at], _SLIGHT_SHARE * size)
        if rule.operation is not DIFFERENCE and rule.excess[at] <= slight:
            return "Still, it is so small that it may be only a slip in rounding."
        if witnesses < _FEWEST_WITNESSES and not self._is_plain(at, rule, witnesses):
            return "Too few other differences show the rule."
        others = self._others(at)
        if len(self._missed) > max(1, _MOST_MISSED * len(self._nearest)) or any(
            2 * fit < of for fit, of in others
        ):
            return "So many differences miss the rule that the table may follow another."
        if _NOTE_MARK.search(cell.text):
            return "It carries a mark, whose footnote may explain it."
        score, baseline = rule.score.values[[at]], rule.baseline.values[[at]]
        usual = operations(table)[: 3 if rule.operation is DIFFERENCE else None]
        if any(self._is_given_by(at, replace(rule, operation=it), score, baseline) for it in usual):
            return "It follows by another operation, such as a percentage for a difference."
        if self._is_given_by(at, rule, score, rivals := self._other_baselines(at, rule)):
            return "It follows from another cell of the table, which may be its baseline."
        is_in_line = rule.baseline.in_same_line and not table.is_beside_scores
        if is_in_line and self._is_given_by(at, rule, rivals, baseline):
            return "It follows from another score beside it, which may be the one meant."
        (fit_in_line, _), _ = others
        if rule.baseline.sources is not None and not fit_in_line:
            return "The table prints no baseline, and this row or column may have its own."
        return None

    def _is_plain(self, at: int, rule: Rule, witnesses: int) -> bool:
        """Whether it is a signed difference from a printed baseline, and alone misses the rule.

        With only one witness, the caption or the difference's label must name that baseline.
        """
        is_usual = rule.operation is DIFFERENCE and rule.baseline.sources is None
        if not (is_usual and self._table.signed[at] and len(self._missed) == 1):
            return False
        cell, baseline = self._cell(at), self._cell(at, rule.baseline)
        score = self._cell(at, rule.score)
        is_row = baseline.row_label != score.row_label
        name = label_words(parts(baseline.row_label if is_row else baseline.column_label)[-1])
        said = label_words(f"{self._caption} {cell.row_label if is_row else cell.column_label}")
        return witnesses > 1 or bool(name and name <= said)

    def _other_baselines(self, at: int, rule: Rule) -> Floats:
        """The scores near its own that have no difference themselves, and the one before it."""
        table, line, position = self._table, self._table.lines[at], rule.score.positions[at]
        if rule.baseline.in_same_line:
            own, values, marked = position, table.grid.values[line], table.has_difference[line]
        else:
            own, values = line, table.grid.values[:, position]
            marked = table.has_difference[:, table.positions[at]]
        near = np.arange(max(0, own - WIDEST_SEARCH), min(len(values), own + WIDEST_SEARCH))
        is_before = (near == own - 1) & (rule.baseline.sources is None)
        return np.asarray(values[near[(near != own) & (~marked[near] | is_before)]])

    def _is_given_by(self, at: int, rule: Rule, scores: Floats, baselines: Floats) -> bool:
        """As closely as the table's others are: with all that rounding allows, any cell might."""
        table = self._table
        with np.errstate(all="ignore"):
            computed = rule.operation.apply(scores, baselines)
        gaps = np.abs(np.abs(computed) - abs(table.stated[at]))
        allowed = table.stated_tolerances[at]
        near = _near(at)
        own_gaps = np.abs(np.abs(rule.computed[near]) - np.abs(table.stated[near]))
        if (own_gaps > _JUST_OVER_ONE * table.stated_tolerances[near])[
            rule.excess[near] <= 0
        ].any():
            allowed += rule.slack[at]
        return bool(table.stated[at] and (gaps <= _JUST_OVER_ONE * allowed).any())

    def _wrong_signs(self) -> Iterator[tuple[int, Rule, int]]:
        """Only differences from one baseline must agree: a plus may mean that an error fell."""
        table = self._table
        conventions: dict[tuple[int, bool, float], list[tuple[int, bool]]] = {}
        for at, (rule, _) in self._nearest.items():
            gap = rule.score.values[at] - rule.baseline.values[at]
            is_clear = (
                abs(gap) > 2 * _JUST_OVER_ONE * rule.baseline.tolerances[at]
                and table.stated[at] != 0
            )
            if self.fitting[at] and table.signed[at] and is_clear:
                same_line = rule.baseline.in_same_line
                shared = table.lines[at] if same_line else table.positions[at]
                key = shared, same_line, rule.baseline.values[at]
                conventions.setdefault(key, []).append((at, gap * table.stated[at] > 0))
        for members in conventions.values():
            votes = Counter(it for _, it in members)
            for at, convention in members:
                if votes[convention] == 1 and votes[not convention] > 1:
                    rule, witnesses = self._nearest[at]
                    if not self._has_baseline_opposite(at, rule):
                        yield at, rule, witnesses - 1

    def _has_baseline_opposite(self, at: int, rule: Rule) -> bool:
        others, score = self._other_baselines(at, rule), rule.score.values[[at]]
        opposite = others[(others - score) * (rule.baseline.values[at] - score) < 0]
        return self._is_given_by(at, rule, score, opposite)

    def _cell(self, at: int, operand: Operand | None = None) -> PrintedCell:
        place = operand or self._table
        cell = self._table.grid.cell(place.lines[at], place.positions[at])
        assert cell
        return cell

    def _miss(self, at: int, rule: Rule, witnesses: int, doubt: str | None) -> Miss:
        table, sources = self._table, rule.baseline.sources
        if self.fitting[at]:
            expected = -np.copysign(rule.computed[at], table.stated[at])
        else:
            # With the sign that the differences near it use.
            near = _near(at)
            agreement = np.sign(rule.computed[near] * table.stated[near])[rule.excess[near] <= 0]
            expected = rule.computed[at] * (-1 if agreement.sum() < 0 else 1)
        return Miss(
            delta=table.deltas[at],
            cell=self._cell(at),
            score=self._cell(at, rule.score),
            score_digits=_digits(rule.score, at),
            baseline=self._cell(at, rule.baseline) if sources is None else sources.get(at),
            baseline_digits=_digits(rule.baseline, at),
            is_implied=sources is not None,
            operation=rule.operation.name,
            computed=float(expected),
            witnesses=witnesses,
            doubt=doubt,
        )


def _near(at: int) -> slice:
    return slice(max(0, at - WIDEST_SEARCH), at + WIDEST_SEARCH)


def _digits(operand: Operand, at: int) -> str:
    """With the decimals that were printed, and any that the number needs beyond them."""
    decimals = max(0, round(-math.log10(2 * operand.tolerances[at])))
    value = round(float(operand.values[at]), decimals + 1)
    return f"{value:.{decimals + (round(value, decimals) != value)}f}"
