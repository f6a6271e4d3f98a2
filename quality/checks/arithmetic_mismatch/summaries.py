"""Checks the averages and totals of a paper's tables, with nothing annotated.

The table is its own witness: a result is suspect only where the other lines show which formula it
should follow. docs/checks.md gives the rules, and how often they were right on real papers.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from quality.causes import Cause
from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, PrintedCell, Summary
from quality.checks.arithmetic_mismatch.summary_exceptions import (
    FOOTNOTE_MARK,
    doubt_from_label,
    doubt_from_numbers,
    has_a_second_number,
    is_a_typing_slip,
    is_computed_from_other_lines,
    is_labelled_as_derived,
    seems_quoted,
)
from quality.checks.arithmetic_mismatch.summary_findings import Miss, finding, without_formula
from quality.checks.arithmetic_mismatch.summary_formulas import (
    ENOUGH_EVIDENCE,
    Candidate,
    candidates,
    label_words,
)
from quality.checks.arithmetic_mismatch.summary_tables import SummaryTable, with_pairs_apart
from quality.checks.base import Passed, Result, Skipped, Subject
from quality.statistics.formulas import Fit, Flags, Formula, Function, fit

# Each summary is fitted against its whole table, so their number bounds the work.
MOST_SUMMARIES_IN_A_TABLE = 200
# In units of the last printed digit, beyond all that rounding allows.
_LARGEST_SLIP = 1.5
# The same, where this many lines follow a plain average for each that misses it. Cutting off the
# last digit, instead of rounding it, can move a number by half of one.
_LARGEST_LONE_SLIP, _WITNESSES_OF_A_LONE_SLIP = 0.6, 3
# A gap of less than this share of the number changes no conclusion.
_SLIGHT_SHARE = 0.001
_OPERANDS_OF_AN_EVIDENT_SUM = 4
# Where a label says only `Avg.` or `Total`, the plain formula is likely before any line shows it.
_EVIDENCE_FOR_THE_PLAIN_FORMULA = math.log(10)
# This many misses in one summary are taken to have one cause.
_MISSES_WITH_ONE_CAUSE = 3
# A result this far from its cells, as a share of what they give, may be something else.
_FARTHEST_AVERAGE = 0.1
_FARTHEST_TOTAL, _FARTHEST_PRESUMED_TOTAL = 0.3, 0.05

_WEIGHTED = re.compile(r"(?<!un)weighted|micro", re.IGNORECASE)

Pattern = tuple[str, tuple[frozenset[str], ...]]
"""A formula's function, and what each operand's label says that its result's label does not."""
_TOO_MANY = Cause(
    "A table has too many averages and totals for their formulas to be inferred.",
    "Give the columns that matter their formula under `derived`.",
    priority="low",
)
_NO_FORMULA = Cause(
    "An average or a total fits no plain formula, so it was not recomputed.",
    "If it is a column, and the mean of some others, list those in `derived: {of: [a, b]}`. If "
    "it is weighted, say `derived: weighted`.",
)


def check_summaries(paper_id: str, tables: Sequence[PaperTable]) -> Iterator[Result]:
    judges: list[_SummaryJudge] = []
    for whole in tables:
        if len(whole.summaries) > MOST_SUMMARIES_IN_A_TABLE:
            reason = f"It has over {MOST_SUMMARIES_IN_A_TABLE} averages and totals."
            yield Skipped(Subject(whole.key, paper_id, whole.cells[0].location), _TOO_MANY, reason)
            continue
        for axis in dict.fromkeys(it.axis for it in whole.summaries):
            table = SummaryTable(whole.cells, axis)
            pairs = SummaryTable(with_pairs_apart(whole.cells, axis), axis)
            single = {getattr(it, f"{axis}_label") for it in whole.cells if it.digits}
            for it in (it for it in whole.summaries if it.axis == axis):
                if it.label in (chosen := table if it.label in single else pairs).label_at:
                    judges.append(_SummaryJudge(whole, chosen, it))
    shown: Counter[Pattern] = Counter()
    for judge in judges:
        if judge.formula:
            shown[judge.pattern(judge.formula)] += judge.formula.fit.witnesses

    misses: list[Miss] = []
    fitting: set[str] = set()
    for judge in judges:
        subject = Subject(judge.subject_id, paper_id, judge.location)
        judge.presume_formula(shown)
        found = list(judge.misses(judge.formula)) if judge.formula else []
        # A doubtful miss of a formula that is only presumed speaks against that formula.
        if not judge.formula or any(it.is_presumed and it.doubt for it in found):
            if judge.summary.explicit:
                yield Skipped(subject, _NO_FORMULA, without_formula(judge.summary, judge.table))
            continue
        fitting |= judge.fitting_cells() - {it.cell.cell_id for it in found}
        misses += found
        if not found:
            yield Passed(subject)
    # Where a Total row meets a Total column, either of them may explain the corner.
    unexplained = [it for it in misses if it.cell.cell_id not in fitting]
    yield from (finding(paper_id, *cause) for cause in _all_causes(unexplained))


class _SummaryJudge:
    """Finds one summary's formula, and the lines that miss it for no innocent reason."""

    def __init__(self, whole: PaperTable, table: SummaryTable, summary: Summary) -> None:
        self._key, self._caption = whole.key, whole.caption
        self.table, self.summary = table, summary
        self._crossing = {
            it.label for it in whole.summaries if it.axis != summary.axis and it.explicit
        }
        beside = {it.label for it in whole.summaries if it.axis == summary.axis and it != summary}
        self._at = table.label_at[summary.label]
        self._lines = table.lines(self._at)
        self._results = {
            line: cell
            for line in range(len(table.line_labels))
            if (cell := table.cell(line, self._at))
        }
        self.subject_id = f"{whole.key}/{summary.label}"
        self.location = next(iter(self._results.values())).location
        self._witnesses_elsewhere, self._is_presumed = 0, False
        self._candidates = candidates(table, summary, beside & table.label_at.keys())
        self.formula = next(filter(self._is_accepted, self._candidates[:1]), None)

    def pattern(self, candidate: Candidate) -> Pattern:
        """It is the same for `Avg. / BLEU` and `Avg. / chrF`, and for tables headed alike."""
        formula, own = candidate.fit.formula, label_words(self.summary.label)
        labels = (frozenset(label_words(self.table.labels[it]) - own) for it in formula.operands)
        return formula.function + " with weights" * bool(formula.weights), tuple(labels)

    def presume_formula(self, shown: Mapping[Pattern, int]) -> None:
        """A table too short to prove a formula may have that of its paper, or the plain one."""
        if self.formula or not self._candidates:
            return
        self._is_presumed = True
        most = self._candidates[0].fit.close.sum()
        for it in self._candidates:
            lines = shown.get(self.pattern(it), 0)
            is_best = it.obvious and it.fit.close.sum() == most
            if is_best and lines > 1 and self._comparable(it.fit).sum() == 1:
                self.formula, self._witnesses_elsewhere = it, lines
                return
        self.formula = next(filter(self._is_plain_but_for_one_line, self._candidates[:1]), None)

    def _is_plain_but_for_one_line(self, candidate: Candidate) -> bool:
        best = candidate.fit
        function: Function = "mean" if self.summary.kind == "average" else "sum"
        return bool(
            self.summary.explicit
            and candidate.obvious
            and best.formula == Formula(function, best.formula.operands)
            and best.surprise[best.close & best.complete].sum() >= _EVIDENCE_FOR_THE_PLAIN_FORMULA
            and self._comparable(best).sum() == 1
        )

    def fitting_cells(self) -> set[str]:
        close = self.formula.fit.close if self.formula else ()
        return {self._results[int(line)].cell_id for line in np.flatnonzero(close)}

    def misses(self, best: Candidate) -> Iterator[Miss]:
        missed = self._unexplained(best.fit)
        lines = [int(it) for it in np.flatnonzero(missed)]
        witnesses = best.fit.witnesses + self._witnesses_elsewhere
        for line in lines:
            operands = [self.table.cell(line, at) for at in best.fit.formula.operands]
            miss = Miss(
                table_key=self._key,
                summary=self.summary,
                summary_id=self.subject_id,
                line_label=self.table.line_labels[line],
                cell=self._results[line],
                operands=[it for it in operands if it],
                formula=best.fit.formula,
                computed=float(best.fit.computed[line]),
                witnesses=witnesses,
                has_witnesses_elsewhere=bool(self._witnesses_elsewhere),
                is_presumed=self._is_presumed,
                slipped=self._slipped_operand(best.fit, line),
            )
            yield replace(
                miss,
                doubt=self._doubt(best, line, lines, miss, closely=True),
                is_grouped_as_alarm=not self._doubt(best, line, lines, miss, closely=False),
            )

    def _is_accepted(self, candidate: Candidate) -> bool:
        missed = self._comparable(candidate.fit)
        if not missed.any():
            return bool(candidate.fit.close.any()) and (candidate.obvious or candidate.is_proven())
        if candidate.fit.witnesses > missed.sum():
            return candidate.is_proven()
        return candidate.obvious and self._is_evident_total(candidate.fit, missed)

    def _is_evident_total(self, best: Fit, missed: Flags) -> bool:
        """One exact sum of many numbers shows the formula, if the other totals are near theirs."""
        if (
            best.formula.function != "sum"
            or len(best.formula.operands) < _OPERANDS_OF_AN_EVIDENT_SUM
        ):
            return False
        if best.surprise[best.close & best.complete].sum() < ENOUGH_EVIDENCE:
            return False
        gaps = np.abs(self._lines.results - best.computed)[missed]
        return bool((gaps <= _FARTHEST_TOTAL * np.abs(best.computed[missed])).all())

    def _comparable(self, best: Fit) -> Flags:
        """The lines that miss the formula, without those to which it need not apply."""
        missed, formula = best.missed, best.formula
        for line in map(int, np.flatnonzero(missed)):
            label = self.table.line_labels[line]
            cells = [self.table.cell(line, at) for at in (self._at, *formula.operands)]
            missed[line] = not (
                is_labelled_as_derived(label)
                or len({it.unit for it in cells if it} - {None, "%"}) > 1
                or formula.weights == tuple(self._lines.values[line, formula.operands])
                # Where an Avg. row meets an Avg. column, the cell may be the mean of either.
                or (label in self._crossing and formula.function != "sum")
                or is_computed_from_other_lines(self._lines, line, formula.operands)
            )
        return missed

    def _unexplained(self, best: Fit) -> Flags:
        missed = self._comparable(best)
        # Beside means, a line of counts has its sum; and beside sums, a line of rates its mean.
        swapped: Function = "mean" if best.formula.function == "sum" else "sum"
        missed &= ~fit(Formula(swapped, best.formula.operands), self._lines).close
        for other in self._candidates:
            # A formula that does as well as the best may be the true one. And a group of lines,
            # such as those quoted from another paper, may follow one of their own.
            as_good = other.fit.close.sum() >= best.close.sum() + self._witnesses_elsewhere
            if as_good or ((other.fit.close & missed).sum() > 1 and other.is_likely(missed)):
                missed &= ~other.fit.close
        return missed

    def _doubt(
        self, best: Candidate, line: int, lines: list[int], miss: Miss, closely: bool
    ) -> str | None:
        """Why the miss may be innocent after all. It is then listed, and opens no ticket.

        The answer without `closely` groups misses into findings. Changing it would change their
        subjects and evidence, and reopen dismissed tickets. So a new rule belongs under `closely`.
        """
        formula, result = best.fit.formula, self._lines.results[line]
        values = self._lines.values[line, formula.operands]
        tolerances = self._lines.tolerances[line, formula.operands]
        digit = 2 * max(self._lines.result_tolerances[line], float(np.median(tolerances)))
        is_plain = self.summary.kind == "average" and not formula.weights
        if closely and is_plain and miss.witnesses >= _WITNESSES_OF_A_LONE_SLIP * len(lines):
            slip = _LARGEST_LONE_SLIP * digit
        else:
            slip = _LARGEST_SLIP * digit
            slip = np.inf if abs(result - miss.computed) < _SLIGHT_SHARE * abs(result) else slip
        if best.fit.excess[line] <= slip:
            return "Still, it is so small that it may be only a slip in rounding."
        if closely and all(
            is_labelled_as_derived(self.table.labels[it]) for it in formula.operands
        ):
            return "Its cells are statistics too, such as a minimum and a maximum."
        if FOOTNOTE_MARK.search(miss.cell.text):
            return "It carries a mark, whose footnote may explain it."
        if not formula.weights and _WEIGHTED.search(f"{self._caption} {self.summary.label}"):
            return "The table speaks of weights, which it may use here."
        if not best.obvious and miss.witnesses < 4 * len(lines) + 1:
            return "Its labels do not say which cells count, and few lines show it."
        if has_a_second_number(self.table, best.fit, line, self._at):
            return "One of its cells has two numbers, and either may be the one that counts."
        is_distant = abs(result - miss.computed) > _FARTHEST_PRESUMED_TOTAL * abs(miss.computed)
        if miss.is_presumed and formula.function == "sum" and is_distant:
            return "It may count things that the table does not list."
        if miss.slipped:
            return None
        following = [self.table.line_labels[it] for it in np.flatnonzero(best.fit.close)]
        if closely and seems_quoted(miss, following, self._caption):
            return "It seems to come from elsewhere, where its average may cover other results."
        if doubt := doubt_from_label(miss, following, self._caption):
            return doubt
        if doubt := doubt_from_numbers(miss, best.fit, self._lines, line, self._caption):
            return doubt
        if formula.function != "sum":
            outside = max(values.min() - result, result - values.max())
            is_far = outside > _FARTHEST_AVERAGE * abs(miss.computed)
            if is_far and not (closely and is_a_typing_slip(miss)):
                return "It lies far outside all of its cells, so the table may be misread."
            return None
        if abs(result - miss.computed) > _FARTHEST_TOTAL * abs(miss.computed):
            return "It is so far from the sum that it may not be a total at all."
        all_below = (self._lines.results[lines] < best.fit.computed[lines]).all()
        if self.summary.axis == "row" and all_below:
            return "The rows may overlap, so that the total counts each thing once."
        return None

    def _slipped_operand(self, best: Fit, line: int) -> tuple[PrintedCell, float] | None:
        """An outlying operand whose decimal point, once moved, would give the result."""
        operands = best.formula.operands
        values = self._lines.values[line, operands]
        typical = np.median(np.abs(values))
        for at in dict.fromkeys(operands[int(it)] for it in (values.argmin(), values.argmax())):
            printed = self._lines.values[line, at]
            for factor in (10, 0.1, 100, 0.01):
                if not typical / 2 < abs(printed * factor) < typical * 2:
                    continue
                mended = self._lines.with_value(line, at, printed * factor)
                if fit(best.formula, mended).close[0] and (cell := self.table.cell(line, at)):
                    return cell, float(printed * factor)
        return None


def _all_causes(misses: list[Miss]) -> Iterator[tuple[str, list[Miss]]]:
    """A miss of a presumed formula never joins, and so never changes, a finding of a proven one."""
    proven = [it for it in misses if not it.is_presumed]
    yield from _by_cause(proven)
    known = {key for it in proven for key in (it.cell.cell_id, it.numbers, it.line_key)}
    known |= {cell.cell_id for it in proven for cell in it.operands}
    yield from _by_cause(
        [
            it
            for it in misses
            if known.isdisjoint(
                (it.numbers, it.line_key, *(cell.cell_id for cell in (it.cell, *it.operands)))
            )
        ]
    )


def _by_cause(misses: list[Miss]) -> Iterator[tuple[str, list[Miss]]]:
    """The subject of each finding, with its misses. One cause is one finding."""
    first_seen: dict[object, Miss] = {}
    for miss in sorted(misses, key=lambda it: not it.is_grouped_as_alarm):
        # A row that several tables repeat is reported where it first stands.
        if first_seen.setdefault(miss.cell.cell_id, miss) is miss:
            first_seen.setdefault(miss.numbers, miss)
    distinct = [miss for key, miss in first_seen.items() if isinstance(key, tuple)]

    by_summary: dict[tuple[str, bool], list[Miss]] = {}
    for miss in distinct:
        by_summary.setdefault((miss.summary_id, miss.is_grouped_as_alarm), []).append(miss)
    causes: list[list[Miss]] = []
    for (summary_id, is_alarm), group in by_summary.items():
        if len(group) >= _MISSES_WITH_ONE_CAUSE and (
            is_alarm or (summary_id, True) not in by_summary
        ):
            yield summary_id, group
            continue
        for miss in group:
            if shared := next((it for it in causes if miss.has_the_cause_of(it[0])), None):
                shared.append(miss)
            else:
                causes.append([miss])
    yield from ((cause[0].cell.cell_id, cause) for cause in causes)
