"""Lists the cells that break a fitted rule, and tries the innocent explanations of each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from quality.checks.emphasis_mismatch.fitting import Comparison, Fit, known_sign
from quality.checks.emphasis_mismatch.layout import Score
from quality.headings import COST, LOWER_IS_BETTER, suggests
from quality.labels import parts
from warehouse.reader import Row

# In bits, as `Fit.bits` is.
_LEAST_EVIDENCE = 4.0
_CLOSE_FIT = 2.0
# How many cases must keep a rule for each one that breaks it.
_CASES_FOR_A_RULE = 2
_CASES_FOR_A_GUESS = 7

_MOST_RATIO = 3
_MOST_SIZE_RATIO = 1.5

_NOTE_MARK = re.compile(r"[*†‡§¶⋆♠♣♦◇♢♡⋄♯]")
_CHANGE = re.compile(r"\d[% ]{0,2}[(_^]? ?[-+−↑↓] ?(\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class Breach:
    """A marked cell, and the unmarked one that beats it."""

    fit: Fit
    marked: Score
    rival: Score
    sign: int
    doubt: str | None
    """An innocent explanation that is unlikely, but could not be ruled out."""


def is_followed(fit: Fit, rule: Row | None) -> bool:
    """Whether enough of the table keeps the rule for the exceptions to be worth listing."""
    holding, failing = len(fit.holding), len(fit.exceptions)
    if rule:
        return holding >= _CASES_FOR_A_RULE * failing or failing == 1
    return holding >= _CASES_FOR_A_RULE * failing


def find_breaches(fits: Sequence[Fit], rule: Row | None) -> list[Breach]:
    """The exceptions to the first of the candidate rules, which is the best."""
    witness = _Witness(fits, rule)
    breaches = []
    for comparison in fits[0].exceptions:
        marked = comparison.marked[-1 if comparison.outcome == "stray" else 0]
        rival = comparison.plain[0]
        if witness.applies_to(comparison, marked, rival) and _are_alike(comparison, marked, rival):
            doubt = (
                witness.doubt_of_rule(comparison, marked)
                or witness.doubt_of_line(comparison, marked)
                or witness.doubt_of_rival(marked, rival)
            )
            breaches.append(Breach(fits[0], marked, rival, comparison.sign, doubt))
    return breaches


class _Witness:
    """What the rest of a table shows about an exception to its rule."""

    def __init__(self, fits: Sequence[Fit], rule: Row | None) -> None:
        self.fit = fit = fits[0]
        self.rule = rule
        self.is_stated = bool(rule and not rule["loose"])
        self.scope = rule["scope"] if rule else None
        self.evidence = sum(it.bits for it in fit.holding)
        self.marks_several = (rule and rule["marks"] == "several") or any(
            it.marked[0].value != it.marked[-1].value for it in fit.holding
        )
        self.has_other_rule = any(
            it.bits >= max(fit.bits - _CLOSE_FIT, _CLOSE_FIT) and not it.exceptions
            for it in fits[1:]
        )
        backwards = [it for it in fit.exceptions if it.outcome == "reversed"]
        self.reversed_names = Counter(part for it in backwards for part in set(parts(it.line)))
        self.reversed_groups = Counter(map(self._group, backwards))
        self.directions = Counter((parts(it.line)[-1], it.sign) for it in fit.holding)
        self.signs = {it.sign for it in fit.holding}
        self.unmarked_in = Counter(score.entrant for it in fit.comparisons for score in it.plain)
        # The entrants that are marked in some lines and not in others.
        self.selected = fit.marked_in.keys() & self.unmarked_in.keys()
        self.marked_blocks = {fit.layout.block_of[it] for it in fit.marked_in}
        self.passed_over = {fit.layout.block_of[it] for it in fit.outsiders}
        self.block_sizes = Counter(fit.layout.block_of.values()).most_common(2)
        self.notes_of_marked = set(_NOTE_MARK.findall("".join(fit.marked_in)))

    def applies_to(self, comparison: Comparison, marked: Score, rival: Score) -> bool:
        """Whether the rule is about these two cells at all."""
        fit = self.fit
        if fit.target.style == "underline" and not (self.rule or fit.target.after):
            return False
        if comparison.outcome == "stray" and (self.marks_several or self.scope != "all"):
            return False
        if comparison.outcome == "reversed" and self._may_run_the_other_way(comparison):
            return False
        if self.scope == "some" and fit.layout.block_of[rival.entrant] not in self.marked_blocks:
            return False
        # Where rows and columns have the same labels, the diagonal is often singled out.
        return parts(marked.entrant)[-1] != parts(marked.line)[-1]

    def doubt_of_rule(self, comparison: Comparison, marked: Score) -> str | None:
        fit = self.fit
        is_selective = marked.entrant in self.selected or (self.selected and not self.marks_several)
        if not (self.is_stated or is_selective):
            return f"The emphasis may single out this {fit.layout.across}, whatever its numbers."
        if self.has_other_rule:
            return "Another way to group the table fits nearly as well, with no exception."
        is_shown = self.is_stated or self.evidence >= _LEAST_EVIDENCE
        if not (is_shown and self._holds(_CASES_FOR_A_RULE)):
            return "Too little of the table follows the rule to be sure of it."
        if not (fit.grouping.is_printed or self._holds(_CASES_FOR_A_GUESS)):
            return "The table does not show which of its numbers are compared."
        if comparison.outcome == "stray":
            return "The best is marked too, so this may be the best of a group."
        if fit.target.after and not (self.rule or self._holds(_CASES_FOR_A_GUESS)):
            return "The paper does not say that the second best is marked."
        return None

    def doubt_of_line(self, comparison: Comparison, marked: Score) -> str | None:
        is_cost = any(suggests(COST, parts(it)[-1]) for it in (marked.line, marked.entrant))
        if marked.is_change or (is_cost and marked.cell["role"] != "score"):
            return "These numbers may not be scores."
        ahead = len({it.value for it in comparison.plain if comparison.beats(it, marked)})
        if ahead > max(2, len(comparison.plain) / 3):
            return "So many numbers beat it that it may be marked for another reason."
        lead = len(comparison.plain) - 2 * ahead
        is_midway = lead < 0 or (lead == 0 and self.signs != {comparison.sign})
        if (is_midway or comparison.outcome == "reversed") and not self._has_direction(comparison):
            return "The paper does not say whether higher or lower is better here."
        return None

    def doubt_of_rival(self, marked: Score, rival: Score) -> str | None:
        layout = self.fit.layout
        if _NOTE_MARK.search(rival.cell["text"]) and not _NOTE_MARK.search(marked.cell["text"]):
            return "The better number has a footnote, so it may not be comparable."
        if rival.entrant in self.fit.marked_in:
            return None
        ours, theirs = layout.size_of(marked.entrant), layout.size_of(rival.entrant)
        is_larger = ours and theirs and theirs > _MOST_SIZE_RATIO * ours
        has_note = set(_NOTE_MARK.findall(rival.entrant)) - self.notes_of_marked
        is_restricted = self.scope == "some" or (
            self.scope == "groups" and not self.fit.grouping.name
        )
        # If a neighbour often wins unmarked, the emphasis may be for only some of the entrants.
        is_restricted |= not self.is_stated and layout.block_of[rival.entrant] in self.passed_over
        # It must lose often enough to show that it is not simply in another class.
        is_rare = self.unmarked_in[rival.entrant] <= _CASES_FOR_A_RULE
        if not (is_larger or has_note or is_restricted or is_rare) and self._competes(
            rival.entrant
        ):
            return None
        return f'"{rival.entrant}" may be printed only for reference.'

    def _competes(self, entrant: str) -> bool:
        """The largest block holds the baselines. A smaller, unmarked one may hold references."""
        block = self.fit.layout.block_of[entrant]
        if block in self.marked_blocks:
            return True
        (largest, size), (_, next_size) = self.block_sizes
        return block == largest and size > next_size and self.is_stated

    def _holds(self, cases: int) -> bool:
        return len(self.fit.holding) >= cases * len(self.fit.exceptions)

    def _group(self, comparison: Comparison) -> int:
        return self.fit.grouping.group_of[comparison.marked[0].entrant]

    def _may_run_the_other_way(self, comparison: Comparison) -> bool:
        """Whether a line whose worst number is marked is more likely read the wrong way round."""
        line = comparison.line
        if any(self.reversed_names[it] > 1 for it in parts(line)):
            return True
        if self.fit.grouping.name and self.reversed_groups[self._group(comparison)] > 1:
            return True
        if ("↑" if comparison.sign > 0 else "↓") in line:
            return False
        if comparison.sign not in self.signs:
            return True
        labels = f"{line} {comparison.marked[0].entrant}"
        if comparison.sign > 0 and any(suggests(it, labels) for it in (COST, LOWER_IS_BETTER)):
            return True
        is_known = self._has_direction(comparison) or self.signs == {comparison.sign}
        return len(comparison.plain) > 1 or not is_known

    def _has_direction(self, comparison: Comparison) -> bool:
        """Whether the paper says which way the line runs, or lines of the same name show it."""
        name = parts(comparison.line)[-1]
        alike, unlike = (self.directions[name, it * comparison.sign] for it in (1, -1))
        return bool(known_sign(comparison, self.fit.target) or (alike and not unlike))


def _are_alike(comparison: Comparison, marked: Score, rival: Score) -> bool:
    """Whether the two cells hold the same kind of number, and nothing else in them is ranked."""
    low, high = sorted((abs(marked.value), abs(rival.value)))
    units = {it.cell["unit"] or "%" for it in (marked, rival)}
    if high > _MOST_RATIO * low or len(units) > 1 or marked.cell["status"] != rival.cell["status"]:
        return False
    pairs = zip(marked.cell["parts"] or (), rival.cell["parts"] or (), strict=False)
    if any(comparison.sign * (theirs - ours) < 0 for ours, theirs in pairs):
        return False
    if min(it.value for it in (marked, *comparison.plain)) < 0:
        # The mark may be for the number nearest to zero, or farthest from it.
        sizes = [abs(it.value) for it in comparison.plain]
        return min(sizes) < abs(marked.value) < max(sizes)
    # In `71.2 (+3.1)` it may be for the largest change.
    own, others = _change(marked), [it for it in map(_change, comparison.plain) if it]
    return not (others and own > max(others))


def _change(score: Score) -> float:
    found = _CHANGE.search(score.cell["text"])
    return float(found[1]) if found else 0
