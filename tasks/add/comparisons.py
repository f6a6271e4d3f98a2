"""Picks the rows of a table that a paper is likely to compare."""

import re
from dataclasses import dataclass

from tasks.resolve.row_factors import System
from tasks.resolve.row_factors.labels import BASELINE, OURS

_SUMMARY = re.compile(r"[Δ∆]|avg\.?|average|mean|gain|improvement", re.IGNORECASE)


@dataclass(frozen=True)
class Comparison:
    """Two rows that a paper is likely to compare."""

    treatment: System
    baseline: System

    @property
    def differing(self) -> list[str]:
        ours, theirs = self.treatment.factors, self.baseline.factors
        return [factor for factor in ours if theirs.get(factor) != ours[factor]]


def comparisons(systems: list[System]) -> list[Comparison]:
    """Steps, own and known rows against their baseline, and rows one factor apart."""
    found = {id(each): Comparison(each, each.step_from) for each in systems if each.step_from}
    groups: dict[tuple[str, ...], list[System]] = {}
    for each in systems:
        if not _SUMMARY.fullmatch(each.name):
            groups.setdefault(each.group, []).append(each)

    for group in groups.values():
        others = [each for each in group if not OURS.search(each.label)]
        baseline = next((each for each in others if BASELINE.search(each.name)), None)
        for each in group:
            is_ours = OURS.search(each.label)
            against = baseline or (others[-1] if is_ours and others else None)
            if against and each is not against and (is_ours or each.complete):
                found.setdefault(id(each), Comparison(each, against))

    # Each of two such rows has the key of the other, less that factor.
    earlier: dict[frozenset[tuple[str, str | None]], System] = {}
    for each in (each for each in systems if not each.step_from):
        keys = [frozenset((each.factors | {factor: None}).items()) for factor in each.factors]
        neighbours = [earlier.setdefault(key, each) for key in keys]
        if other := next((it for it in neighbours if it.factors != each.factors), None):
            found.setdefault(id(each), Comparison(each, other))
    # Those come first that a study could rerun as they stand.
    return sorted(found.values(), key=lambda pair: not pair.treatment.complete)
