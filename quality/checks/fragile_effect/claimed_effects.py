"""Each claim's effect, and the places where its scope says that the effect holds."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from quality import changes
from quality.causes import UNUSABLE_CELLS, Cause
from quality.checks.base import read_sql
from quality.claims import CellPair, ReportedClaim, level_of
from warehouse.reader import Reader, Row

_MOST_SCOPE_POINTS = 10_000

_IN_USE = read_sql(__file__, "levels_in_use")
WRONG_SCOPE = Cause(
    "A claim's `scope` does not fit the loaded tables.",
    "Correct the `scope`, or remove it.",
)
_NO_METRIC = Cause(
    "A claim's cells have no one `metric`, so the same comparison cannot be looked for elsewhere.",
    "Give the table or its columns a `metric`.",
)
_MIXED_MEAN = Cause(
    "A claim's mean takes in a column of sizes or words.",
    "Mark that column as `derived: true`, or give the claim a `column`.",
)
_MISPRINTED = Cause(
    "One of a claim's cells is out of range, or may be on another scale than the rest.",
    "Compare the cells with the paper. If they are right, correct the metric's `range` in "
    "vocabulary.yaml.",
)
_NO_DIRECTION = Cause(
    "A claim's own cells give it no direction, so no other table can reverse it.",
    remedy=None,
)
_SCOPE_TOO_LARGE = Cause(
    "A claim's `scope` has too many combinations to search.",
    "List fewer values in it.",
)


@dataclass(frozen=True)
class ClaimedEffect:
    """The size of a claim's effect, or why it cannot be looked for elsewhere."""

    claim: ReportedClaim
    skip_cause: Cause | None
    skip_reason: str | None
    size: float = 0
    share: float = 0
    """The size as a share of the baseline, for comparing across metrics and units."""
    worded: str = ""
    operands: str = ""
    evidence: str = ""
    cells: Sequence[str] = ()
    in_fractions: bool = False
    unit: str | None = None
    split_key: str | None = None
    """The split that the search keeps to, unless the scope lists splits itself."""


def locate_effects(
    reader: Reader, claims: Iterable[ReportedClaim]
) -> tuple[list[ClaimedEffect], list[Row]]:
    """The effects, and a row for each point of a scope with the sign that is claimed there."""
    in_use = {
        dimension: {row["key"] for row in rows}
        for dimension, rows in reader.grouped("name", _IN_USE).items()
    }
    directions = {it["metric"]: it["direction"] for it in reader.rows("from internal.metrics")}
    effects: list[ClaimedEffect] = []
    points: list[Row] = []
    for claim in claims:
        mistake = _scope_mistake(claim, in_use)
        if claim.kind not in ("difference", "range"):
            if mistake:
                effects.append(ClaimedEffect(claim, WRONG_SCOPE, mistake))
        elif skipped := _why_skipped(claim):
            cause, detail = (WRONG_SCOPE, mistake) if mistake else skipped
            effects.append(ClaimedEffect(claim, cause, detail))
        else:
            effects.append(_effect(claim, mistake))
            points += _points(claim, directions)
    return effects, points


def _scope_mistake(claim: ReportedClaim, in_use: Mapping[str, set[str]]) -> str | None:
    """A misspelt scope would match nothing, and so pass."""
    for dimension, listed in claim.scope.items():
        name = listed["name"]
        if dimension not in in_use:
            return (
                f'Its `scope` has "{name}", which is not dataset, metric, split, scoring or a '
                "factor of any loaded table. Correct it, or remove it."
            )
        absent = [typed for key, typed in listed["values"].items() if key not in in_use[dimension]]
        # A trend may rest on a figure, and so on no table at all.
        if absent and claim.cells:
            return (
                f'Its `scope` has the {name} "{absent[0]}", which no loaded table has. '
                "Correct it, or remove it."
            )
    outside = [claim.excludes(cell) for cell in claim.treatments]
    if outside and outside[0] and all(outside):
        name = claim.scope[outside[0]]["name"]
        return f"Its `scope` leaves out the {name} of its own cells. Add that."
    return None


def _why_skipped(claim: ReportedClaim) -> tuple[Cause, str | None] | None:
    if not claim.metric:
        return _NO_METRIC, None
    for pairs in claim.comparisons:
        if changes.scores_only(pairs) != pairs:
            return _MIXED_MEAN, None
        if skip_reason := changes.skip_reason(pairs, relative=False):
            return UNUSABLE_CELLS, skip_reason
    if _looks_misprinted(claim):
        return _MISPRINTED, None
    if not _sign(claim):
        return _NO_DIRECTION, None
    if math.prod(len(listed["values"]) for listed in claim.scope.values()) > _MOST_SCOPE_POINTS:
        return _SCOPE_TOO_LARGE, f"Its `scope` has over {_MOST_SCOPE_POINTS:,} combinations."
    return None


def _looks_misprinted(claim: ReportedClaim) -> bool:
    """A misprint can turn an effect round, and then every other table would seem to reverse it."""
    least, most = (pick(cell["value"] for cell in claim.cells) for pick in (min, max))
    if claim.maximum == 100:
        return bool(most > 100 or (0 < least <= 1 and most > max(1, 50 * least)))
    return bool(claim.maximum is not None and most > claim.maximum and not claim.cells[0]["unit"])


def _sign(claim: ReportedClaim) -> int:
    gaps = [changes.change(pairs, relative=False) for pairs in claim.comparisons]
    return all(gap.low > 0 for gap in gaps) - all(gap.high < 0 for gap in gaps)


def _effect(claim: ReportedClaim, scope_mistake: str | None) -> ClaimedEffect:
    """Of a range, the smallest effect that it claims."""
    sizes = [
        (gap := changes.change(pairs, relative=False).middle, _share(float(gap), pairs))
        for pairs in claim.comparisons
    ]
    size, share = min(sizes, key=lambda it: it[1] if claim.relative else abs(it[0]))
    described = changes.described(claim.pairs)
    splits = {level_of(cell, "split") for cell in claim.cells}
    return ClaimedEffect(
        claim,
        skip_cause=WRONG_SCOPE if scope_mistake else None,
        skip_reason=scope_mistake,
        size=float(abs(size)),
        share=share,
        worded=f"{changes.as_printed(size, claim.cells)} {claim.metric}",
        operands=described["operands"],
        evidence=described["evidence"],
        cells=described["cells"],
        in_fractions=claim.maximum == 100 and changes.in_fractions(claim.cells),
        unit=claim.treatments[0]["unit"],
        split_key=splits.pop() if len(splits) == 1 else None,
    )


def _share(gap: float, pairs: list[CellPair]) -> float:
    base = abs(sum(baseline["value"] for _, baseline in pairs if baseline)) / len(pairs)
    return abs(gap) / base if base else math.inf


def _points(claim: ReportedClaim, directions: Mapping[str, str | None]) -> Iterator[Row]:
    """A gain in one metric is no claim about another, unless the scope lists that."""
    scope = {dimension: list(claim.scope[dimension]["values"]) for dimension in sorted(claim.scope)}
    own_sign, contrast = _sign(claim), claim.contrast() or {}
    change = {
        "factors": list(contrast),
        "from_levels": [before for before, _ in contrast.values()],
        "to_levels": [after for _, after in contrast.values()],
    }
    for metric in scope.pop("metric", [claim.metric]):
        direction = directions.get(metric)
        if metric != claim.metric and not (direction and claim.direction):
            continue
        sign = own_sign if direction == claim.direction else -own_sign
        row = {"subject": claim.subject, "metric": metric, "sign": sign, "dimensions": list(scope)}
        yield from (row | change | {"point": list(point)} for point in product(*scope.values()))
