"""Works out which formula a table's average or total follows, from the table's own numbers."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from quality.checks.arithmetic_mismatch.paper_tables import Summary
from quality.checks.arithmetic_mismatch.summary_tables import SummaryTable
from quality.headings import COST, suggests
from quality.labels import LABEL_JOINER
from quality.statistics.formulas import Fit, Flags, Floats, Formula, Function, fit, promising

# Past this many operands, only the obvious choices of them are tried.
_MOST_OPERANDS_SEARCHED = 30
_MOST_SEARCHED_FORMULAS_FITTED = 20
_LONGEST_STRIDE = 6
# Odds of 100 to 1 against a coincidence.
ENOUGH_EVIDENCE = math.log(100)

_WORD = re.compile(r"[^\s/()\[\].,:↑↓%-]+")

Operands = tuple[int, ...]


@dataclass(frozen=True)
class Candidate:
    """A formula's fit, with the number of formulas of its sort that were tried."""

    fit: Fit
    rivals: int
    obvious: bool
    """The labels and the layout suggest its operands. Otherwise, a search found them."""

    def is_likely(self, among: Flags) -> bool:
        """Whether it fits these lines better than the best of its rivals would by chance."""
        return self.fit.evidence(among) > math.log(self.rivals)

    def is_proven(self) -> bool:
        """Whether the lines that fit are too many, and too close, for a coincidence."""
        needed = ENOUGH_EVIDENCE * (1 if self.obvious else 2)
        return self.fit.evidence() - math.log(self.rivals) >= needed


def candidates(table: SummaryTable, summary: Summary, others: Collection[str]) -> list[Candidate]:
    """The best first: by the lines that fit, and then by how obvious the formula is.

    `others` are the labels of the table's other summaries on the same axis.
    """
    at = table.label_at[summary.label]
    lines = table.lines(at)
    has_result = ~np.isnan(lines.results)
    filled = (~np.isnan(table.values[has_result])).sum(axis=0)
    usable = [int(it) for it in np.flatnonzero(filled) if it != at]
    mostly_filled = [it for it in usable if 2 * filled[it] >= has_result.sum()]
    scores = [it for it in mostly_filled if not _is_a_setting(table, it, at)]
    summaries = {table.label_at[label] for label in others}
    obvious = _distinct(
        operands
        for choice in _distinct(iter([usable, mostly_filled, scores]))
        for operands in _obvious_operands(table.labels, at, summary.words, list(choice), summaries)
    )
    functions: list[Function] = ["mean"] if summary.kind == "average" else ["sum", "mean"]

    found: list[Candidate] = []
    for formulas in _obvious_formulas(table, obvious, functions):
        found += [Candidate(fit(it, lines), len(formulas), obvious=True) for it in formulas]
        # An obvious formula that fits every line leaves nothing to explain.
        if any((it.fit.close | ~has_result).all() for it in found):
            break
    else:
        formulas = _searched_formulas(obvious, usable, functions)
        kept = promising(formulas, lines, _MOST_SEARCHED_FORMULAS_FITTED)
        found += [Candidate(fit(it, lines), len(formulas), obvious=False) for it in kept]
    return sorted(found, key=lambda it: -int(it.fit.close.sum()))


def _is_a_setting(table: SummaryTable, at: int, summary_at: int) -> bool:
    """It is headed like a size, or holds only whole numbers where the summary has decimals."""
    whole = [np.nansum(table.values[:, it] % 1) == 0 for it in (at, summary_at)]
    return (whole[0] and not whole[1]) or suggests(COST, table.labels[at])


def _obvious_formulas(
    table: SummaryTable, obvious: list[Operands], functions: list[Function]
) -> Iterator[list[Formula]]:
    """The usual ones, and then the rarer."""
    yield [Formula(function, it) for it in obvious for function in functions]
    rarer: list[Function] = ["geometric mean", "harmonic mean", "median"]
    yield [Formula(function, it) for it in obvious for function in rarer] + [
        Formula("mean", it, weights) for it in obvious for weights in _weightings(table, it)
    ]


def _searched_formulas(
    obvious: list[Operands], usable: list[int], functions: list[Function]
) -> list[Formula]:
    wholes = [it for it in (*obvious, tuple(usable)) if len(it) <= _MOST_OPERANDS_SEARCHED]
    parts = _distinct(part for whole in dict.fromkeys(wholes) for part in _parts(whole))
    return [Formula(function, it) for it in parts if it not in obvious for function in functions]


def _distinct(choices: Iterator[Sequence[int]]) -> list[Operands]:
    return [it for it in dict.fromkeys(map(tuple, choices)) if len(it) > 1]


def _obvious_operands(
    labels: Sequence[str], at: int, words: str, usable: list[int], summaries: set[int]
) -> Iterator[Sequence[int]]:
    plain = [it for it in usable if it not in summaries]
    before, after = [it for it in plain if it < at], [it for it in plain if it > at]
    # Summaries side by side, such as `Avg. / BLEU` and `Avg. / chrF`, share a block of operands.
    start = max((it for it in summaries if before and it < before[-1]), default=-1)
    stop = min((it for it in summaries if after and it > after[0]), default=len(labels))
    blocks = [[it for it in before if it > start], [it for it in after if it < stop]]

    group = labels[at].rpartition(LABEL_JOINER)[0]
    if group and words not in group:
        yield [it for it in plain if labels[it].startswith(group + LABEL_JOINER)]
    own_words = label_words(labels[at])
    for side in (*blocks, before, after, plain):
        # `Average F1` is over the labels that have F1.
        shared = own_words & {word for it in side for word in label_words(labels[it])}
        if shared:
            yield [it for it in side if shared <= label_words(labels[it])]
        leaf = labels[at].rpartition(LABEL_JOINER)[2]
        yield [it for it in side if labels[it].rpartition(LABEL_JOINER)[2] == leaf]
        yield side
    # An average of averages, alone or with what stands in no group.
    inner = [it for it in usable if it in summaries]
    yield from (inner, [it for it in inner if it < at], [it for it in inner if it > at], usable)
    averaged = {labels[it].rpartition(LABEL_JOINER)[0] for it in inner} - {""}
    yield [
        it
        for it in usable
        if it in summaries or labels[it].rpartition(LABEL_JOINER)[0] not in averaged
    ]


def label_words(label: str) -> set[str]:
    return set(_WORD.findall(label.casefold()))


def _weightings(table: SummaryTable, operands: Operands) -> Iterator[tuple[float, ...]]:
    """By a line of counts, such as `# of problems`, by numbers in a cell, or equally by group."""
    if max(counts := [table.numbers_per_cell[it] for it in operands]) > 1:
        yield tuple(counts)
    yield from lines_of_counts(table.values[:, operands])
    groups = [table.labels[it].rpartition(LABEL_JOINER)[0] or table.labels[it] for it in operands]
    sizes = Counter(groups)
    if len(set(sizes.values())) > 1:
        yield tuple(1 / sizes[group] for group in groups)


def lines_of_counts(values: Floats) -> list[tuple[float, ...]]:
    """The first few lines that hold only positive whole numbers, and so may be weights."""
    are_counts = ((values > 0) & (values == np.round(values))).all(axis=1)
    return [tuple(it) for it in values[are_counts][:3]]


def _parts(whole: Operands) -> Iterator[Sequence[int]]:
    """Every unbroken stretch, every k-th operand, and all but one or two."""
    for start, stop in combinations(range(len(whole) + 1), 2):
        yield whole[start:stop]
    for stride in range(2, _LONGEST_STRIDE + 1):
        for start in range(stride + 2):
            yield whole[start::stride]
    yield from combinations(whole, len(whole) - 1) if whole else ()
    if 3 < len(whole) <= 12:
        yield from combinations(whole, len(whole) - 2)
