"""Finds the rule that best explains which cells of a table have one style.

Each candidate is an axis and a grouping. It is scored in bits: by how unlikely it is that the
marked cells would be the best of their comparisons by chance, less a cost for each exception.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from quality.checks.emphasis_mismatch.layout import Grouping, Layout, Score
from quality.labels import parts

Outcome = Literal["holds", "reversed", "stray", "broken"]

# In bits.
_COSTS: dict[Outcome, float] = {"reversed": 1.5, "stray": 1.0, "broken": 2.0}
_COST_OF_GROUPING = 1.0
_COST_OF_GUESSING = 1.5
_COST_OF_LEAVING_OUT = 1.5
_COST_OF_GAP = 1.5
_COST_OF_DIRECTION = 1.5

_SIGNS = {"higher": 1, "lower": -1}


@dataclass(frozen=True)
class Target:
    """What is being fitted: a style, and the style that outranks it if it marks the second best."""

    style: str
    after: str | None = None
    better: str | None = None
    """The direction that the stated rule gives to all lines."""
    has_second: bool = False
    """Whether the paper says that the other style marks the second best."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """The numbers of one line and group, of which some are marked and some are not."""

    marked: list[Score]
    plain: list[Score]
    sign: int
    """1 if higher is better, and -1 if lower is. Both lists start with their best."""

    @property
    def line(self) -> str:
        return self.marked[0].line

    def beats(self, one: Score, other: Score) -> bool:
        return self.sign * one.value > self.sign * other.value

    @property
    def outcome(self) -> Outcome:
        """`stray`: the best is marked, and so is a cell that an unmarked one beats.

        `reversed`: the marked cells are the worst. `broken`: they are neither best nor worst.
        """
        if not self.beats(self.plain[0], self.marked[-1]):
            return "holds"
        if not self.beats(self.plain[0], self.marked[0]):
            return "stray"
        return "broken" if self.beats(self.marked[0], self.plain[-1]) else "reversed"

    @property
    def bits(self) -> float:
        if (outcome := self.outcome) != "holds":
            return -_COSTS[outcome]
        others = sum(self.beats(self.marked[-1], it) for it in self.plain)
        marked = len({it.value for it in self.marked})
        # Several different marked values are weaker evidence: their number was free to choose.
        return math.log2(1 + others / marked)


@dataclass(frozen=True)
class Fit:
    """One candidate rule, and how each comparison fares under it."""

    layout: Layout
    grouping: Grouping
    target: Target
    comparisons: list[Comparison]
    marked_in: Counter[str]
    """In how many lines each entrant has the style, or the one that outranks it."""
    outsiders: set[str]
    """The unmarked entrants that win too often for a slip, and are left out."""
    bits: float

    @cached_property
    def holding(self) -> list[Comparison]:
        return [it for it in self.comparisons if it.outcome == "holds"]

    @cached_property
    def exceptions(self) -> list[Comparison]:
        return [it for it in self.comparisons if it.outcome != "holds"]


def candidates(
    layouts: Iterable[Layout], target: Target, signs: Mapping[str, int] | None = None
) -> list[Fit]:
    """All candidate rules, the best first. `signs` fixes the directions of lines."""
    fits = [fit for layout in layouts for fit in _fits(layout, target, signs or {})]
    return sorted(fits, key=lambda it: -it.bits)


def known_sign(comparison: Comparison, target: Target) -> int:
    """The direction that the marked cell's meaning or else the stated rule gives, or 0."""
    return _SIGNS.get(comparison.marked[0].cell["better"] or target.better or "", 0)


def _fits(layout: Layout, target: Target, signs: Mapping[str, int]) -> Iterator[Fit]:
    style, after = target.style, target.after
    is_ranked = after or target.has_second
    marked_in = Counter(
        it.entrant
        for scores in layout.lines.values()
        for it in scores
        if it.cell[style] or (is_ranked and (it.cell["bold"] or it.cell["underline"]))
    )
    named = layout.references - marked_in.keys()
    # Where a marked cell is not read as a number, it may be the best of its line.
    unread = {it[f"{layout.axis}_label"] for it in layout.unread if it[style]}
    lines = [
        sorted(
            (it for it in _without_best(scores, target) if it.entrant not in named),
            key=lambda it: -it.value,
        )
        for line, scores in layout.lines.items()
        if line not in unread and any(it.cell[style] for it in scores)
    ]
    for grouping in layout.groupings:
        found = _directed(list(_compare(lines, grouping, style)), target, signs)
        outsiders = _outsiders(found, layout, marked_in)
        if outsiders:
            found = [
                Comparison(it.marked, plain, it.sign)
                for it in found
                if (plain := [score for score in it.plain if score.entrant not in outsiders])
            ]
        bits = sum(it.bits for it in found) - _COST_OF_GROUPING * bool(grouping.name)
        bits -= _COST_OF_GAP * _gaps(lines, grouping, style)
        bits -= _COST_OF_DIRECTION * _guessed_directions(found, target, signs)
        if not grouping.is_printed:
            bits -= _COST_OF_GUESSING
            # Without marks in a second group, nothing shows that the table is divided so.
            if len({grouping.group_of[it] for it in marked_in}) < 2:
                bits -= 2 * _COST_OF_GUESSING
        bits -= _COST_OF_LEAVING_OUT * len({layout.block_of[it] for it in outsiders})
        if found:
            yield (fit := Fit(layout, grouping, target, found, marked_in, outsiders, bits))
            # With only the best of each whole line marked, no grouping can explain more.
            is_plain = all(it.marked[0].value == it.marked[-1].value for it in found)
            if is_plain and not (grouping.name or outsiders or fit.exceptions):
                return


def _without_best(scores: list[Score], target: Target) -> list[Score]:
    """For the second best, leave out the best and the unmarked numbers that tie with it."""
    if not (after := target.after):
        return scores
    best = {it.value for it in scores if it.cell[after]}
    return [
        it
        for it in scores
        if not it.cell[after] and (it.cell[target.style] or it.value not in best)
    ]


def _compare(lines: list[list[Score]], grouping: Grouping, style: str) -> Iterator[Comparison]:
    """Each comparison as if higher were better."""
    for scores in lines:
        groups: dict[tuple[int, bool], tuple[list[Score], list[Score]]] = {}
        for score in scores:
            key = grouping.group_of[score.entrant], score.is_change
            marked, plain = groups.setdefault(key, ([], []))
            (marked if score.cell[style] else plain).append(score)
        for marked, plain in groups.values():
            # Numbers for which opposite directions are better are not of one kind.
            if marked and (better := marked[0].cell["better"]):
                plain = [it for it in plain if it.cell["better"] in (None, better)]
            if marked and plain:
                yield Comparison(marked, plain, 1)


def _gaps(lines: list[list[Score]], grouping: Grouping, style: str) -> int:
    """How often a group departs from having a mark in each line, or in none."""
    cases: Counter[tuple[int, bool]] = Counter()
    for scores in lines:
        marked = {grouping.group_of[it.entrant] for it in scores if it.cell[style]}
        cases.update((it, it in marked) for it in {grouping.group_of[it.entrant] for it in scores})
    return sum(min(count, cases[group, False]) for (group, has), count in cases.items() if has)


def _directed(
    comparisons: list[Comparison], target: Target, signs: Mapping[str, int]
) -> list[Comparison]:
    """Turn each line the way that is known, or else towards the end that its marks are nearer."""
    leanings: Counter[str] = Counter()
    for it in comparisons:
        top, bottom = it.marked[0].value, it.marked[-1].value
        leanings[it.line] += sum((score.value < bottom) - (score.value > top) for score in it.plain)
    usual = 1 if sum((it > 0) - (it < 0) for it in leanings.values()) >= 0 else -1
    by_name: Counter[str] = Counter()
    for line, leaning in leanings.items():
        by_name[parts(line)[-1]] += (leaning > 0) - (leaning < 0)
    directed = []
    for it in comparisons:
        if not (sign := signs.get(it.line) or known_sign(it, target)):
            # One pair of numbers fits either direction, so it follows the rest of the table.
            votes = leanings[it.line], by_name[parts(it.line)[-1]]
            sign = next((1 if vote > 0 else -1 for vote in votes if abs(vote) > 1), usual)
        directed.append(it if sign > 0 else Comparison(it.marked[::-1], it.plain[::-1], -1))
    return directed


def _guessed_directions(
    comparisons: list[Comparison], target: Target, signs: Mapping[str, int]
) -> int:
    """How many names of lines are taken to run downwards, or against the rest, on no authority."""
    guesses = {
        (parts(it.line)[-1], it.sign)
        for it in comparisons
        if it.line not in signs and not known_sign(it, target)
    }
    lower = sum(sign < 0 for _, sign in guesses)
    return min(lower, len(guesses) - lower + 1)


def _outsiders(comparisons: list[Comparison], layout: Layout, marked_in: Counter[str]) -> set[str]:
    """Entrants that beat the marked cells too often for a slip, with their unmarked blocks."""
    wins: Counter[str] = Counter()
    entered: Counter[str] = Counter()
    for it in comparisons:
        for score in it.plain:
            if score.entrant not in marked_in:
                entered[score.entrant] += 1
                wins[score.entrant] += it.beats(score, it.marked[0])
    found = {it for it, count in wins.items() if count >= max(2, entered[it] / 3)}
    if not found:
        return found
    blocks = {layout.block_of[it] for it in found} - {layout.block_of[it] for it in marked_in}
    return found | {it for it in entered if layout.block_of[it] in blocks}
