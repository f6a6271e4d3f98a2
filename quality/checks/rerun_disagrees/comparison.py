"""Sets each claim that `reruns` another beside it, in the metric and measure of the original."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches

from quality import changes, wording
from quality.claims import (
    LOCAL_TO,
    CellPair,
    ReportedClaim,
    cells_of,
    level_of,
    mixed_units,
)
from quality.statistics import arithmetic
from quality.statistics.arithmetic import Interval, printed
from quality.statistics.spreads import readings

_HUNDRED = Decimal(100)
_COMPLEMENTS = {"accuracy", "error"}


@dataclass(frozen=True)
class Rerun:
    """A claim that retests another, with its result put in the terms of that original."""

    claim: ReportedClaim
    original: str | None
    """None where `reruns` names no claim that this one can be a rerun of."""
    agrees: bool | None = None
    skip_reason: str = ""
    claimed: str = ""
    claimed_change: str = ""
    found: str = ""
    converted: str = ""
    evidence: str = ""
    cells: Sequence[str] = ()
    second_hand: bool = False


def compare_reruns(claims: Mapping[str, ReportedClaim]) -> Iterator[Rerun]:
    by_paper: dict[str, list[str]] = {}
    for claim in claims.values():
        by_paper.setdefault(claim.paper_id, []).append(claim.subject)
    for rerun in claims.values():
        if not rerun.reruns:
            continue
        original = claims.get(rerun.reruns)
        if not original or original is rerun:
            yield Rerun(rerun, None, skip_reason=_no_such_claim(rerun, by_paper))
        elif not (compared := compare(rerun, original)):
            reason = f"Its arms are other systems than those of {original.subject}. Check `reruns`."
            yield Rerun(rerun, None, skip_reason=reason)
        else:
            yield compared


def compare(rerun: ReportedClaim, original: ReportedClaim) -> Rerun | None:
    """None if it is known to be about another change."""
    if not (aligned := _aligned(rerun, original)):
        return None
    if skip_reason := _skip_reason(aligned, original):
        return Rerun(rerun, original.subject, skip_reason=skip_reason)
    return _compared(aligned, original)


def _no_such_claim(rerun: ReportedClaim, by_paper: Mapping[str, list[str]]) -> str:
    named = str(rerun.reruns)
    paper = named.partition("/")[0]
    if named == rerun.subject:
        return "Its `reruns` names the claim itself."
    if paper not in by_paper:
        return f"Its `reruns` names {named}, but no paper {paper} with claims is loaded."
    meant = "".join(f' Did you mean "{it}"?' for it in get_close_matches(named, by_paper[paper], 1))
    return f"Its `reruns` names {named}, a claim that {paper} does not have.{meant}"


def _aligned(rerun: ReportedClaim, original: ReportedClaim) -> ReportedClaim | None:
    """With its arms the same way round. None if it is known to be about another change."""
    turned: list[list[CellPair]] = [
        [(baseline, it) for it, baseline in pairs if baseline] for pairs in rerun.comparisons
    ]
    for comparisons in (rerun.comparisons, turned):
        if all(
            _may_be(level_of(treatment, factor), after)
            and _may_be(level_of(baseline, factor), before)
            for factor, (before, after) in (original.contrast() or {}).items()
            for pairs in comparisons
            for treatment, baseline in pairs
            if baseline
        ):
            return replace(rerun, comparisons=comparisons)
    return None


def _may_be(level: str | None, other: str) -> bool:
    """One paper's `ours` goes by a name in the next."""
    if level and LOCAL_TO in level and LOCAL_TO in other:
        return level.partition(LOCAL_TO)[0] == other.partition(LOCAL_TO)[0]
    return level is None or level == other or LOCAL_TO in other


def _skip_reason(rerun: ReportedClaim, original: ReportedClaim) -> str | None:
    kinds = {rerun.kind, original.kind}
    if not (kinds <= {"difference", "range"} or kinds == {"value"}):
        return f"A {rerun.kind} claim cannot be held against a {original.kind} claim."
    if not (rerun.metric and original.metric):
        return "One of the two has no `metric`."
    if not is_convertible(rerun, original):
        return f"A change in {rerun.metric} cannot be put in terms of {original.metric}."
    if _is_timing(original.metric) and not original.relative:
        return "Timings carry over to other hardware only as a `relative_percent`."
    for cell in rerun.treatments:
        if outside := original.excludes(cell | {"metric": original.metric}):
            return f"Its {original.scope[outside]['name']} is outside the original's `scope`."
    for name in ("dataset", "split", "scoring"):
        ours, theirs = ({level_of(it, name) for it in each.cells} for each in (rerun, original))
        # A range speaks of many settings. One figure is that of its own setting alone.
        if original.kind != "range" and None not in ours | theirs and ours != theirs:
            return f"Its {name} is not the original's."
    if not original.relative and mixed_units(rerun.cells + original.cells):
        return "The two are in different units."
    for pairs in (*rerun.comparisons, *original.comparisons):
        if skip_reason := changes.skip_reason(pairs, original.relative):
            return skip_reason
    if _reciprocal(rerun, original) and any(cell["value"] <= 0 for cell in rerun.cells):
        return "One of its timings is not above zero."
    return None


def is_convertible(rerun: ReportedClaim, original: ReportedClaim) -> bool:
    """Whether a change in the rerun's metric can be put in terms of the original's."""
    return (
        (rerun.metric == original.metric and rerun.metric is not None)
        or _reciprocal(rerun, original)
        or ({rerun.metric, original.metric} == _COMPLEMENTS and not original.relative)
    )


def _is_timing(metric: str) -> bool:
    return metric == "seconds" or metric.endswith("_per_second")


def _reciprocal(rerun: ReportedClaim, original: ReportedClaim) -> bool:
    metrics = {str(rerun.metric), str(original.metric)}
    return len(metrics) == 2 and "seconds" in metrics and all(map(_is_timing, metrics))


def _compared(rerun: ReportedClaim, original: ReportedClaim) -> Rerun:
    claimed = _claimed(original)
    found = [_found(pairs, rerun, original) for pairs in rerun.comparisons]
    noises = [_noise(pairs, rerun, original) for pairs in rerun.comparisons]
    gaps = [claimed.gap_to(each) for each in found]
    allowed = [_allowance(original, claimed, *each) for each in zip(found, noises, strict=True)]

    described = changes.described(rerun.pairs)
    unit = "%" * original.relative
    least, greatest = arithmetic.extremes(found)
    said = " to ".join(original.stated) + unit if original.stated else None
    result = Rerun(
        rerun,
        original.subject,
        claimed=said or _own_figure(original, claimed),
        claimed_change=_worded(claimed, original),
        found=f"{rerun.metric} {described['operands']}",
        converted=_worded(Interval(least.low, greatest.high), original),
        evidence=described["evidence"],
        cells=described["cells"],
        second_hand=any(cell["second_hand"] for cell in rerun.cells + original.cells),
    )
    if all(gap > most for gap, most in zip(gaps, allowed, strict=True)):
        return replace(result, agrees=False)
    if all(gap <= (noise or 0) for gap, noise in zip(gaps, noises, strict=True)):
        return replace(result, agrees=True)
    close = f"It gives {result.converted} against {result.claimed}: too close to call."
    return replace(result, skip_reason=close)


def _own_figure(claim: ReportedClaim, claimed: Interval) -> str:
    if claim.kind == "value":
        return changes.shown(claim.cells[0])
    return changes.as_printed(claimed.middle, claim.cells)


def _in_points(pairs: Sequence[CellPair], claim: ReportedClaim, relative: bool) -> Decimal:
    """What puts a change between fractions in percentage points."""
    fractions = claim.maximum == 100 and changes.in_fractions(cells_of(pairs))
    return _HUNDRED if fractions and not relative else Decimal(1)


def _claimed(claim: ReportedClaim) -> Interval:
    """As treatment minus baseline, however it is worded: "7–64% less" is −64.5 to −6.5."""
    own = [changes.change(pairs, claim.relative) for pairs in claim.comparisons]
    if claim.stated:
        factors = changes.fair_factors(claim.cells, claim.stated, claim.relative, claim.direction)
        factor = changes.nearest_factor(own, claim.stated, factors)
        own = [printed(digits).times(1 / factor) for digits in claim.stated]
    least, greatest = arithmetic.extremes(own)
    points = _in_points(claim.comparisons[0], claim, claim.relative)
    return Interval(least.low, greatest.high).times(points)


def _found(pairs: Sequence[CellPair], rerun: ReportedClaim, original: ReportedClaim) -> Interval:
    result = changes.change(pairs, original.relative)
    if _reciprocal(rerun, original):
        # 25% more steps a second is 20% less time.
        low, high = (_HUNDRED**2 / (_HUNDRED + it) - _HUNDRED for it in (result.high, result.low))
        return Interval(low, high)
    result = result.times(_in_points(pairs, rerun, original.relative))
    if rerun.metric == original.metric:
        return result
    whole = _HUNDRED if rerun.kind == "value" else Decimal(0)
    return Interval(whole, whole) - result


def _widest_noise(pairs: Sequence[CellPair]) -> float | None:
    """Two standard errors of the mean gap. An arm with no ± is taken to vary as the other does."""
    variance = 0.0
    for pair in pairs:
        errors = [
            readings(cell["uncertainty_kind"], cell["runs"])[1]
            * (cell["uncertainty"] + (cell["uncertainty_tolerance"] or 0))
            for cell in pair
            if cell and cell["uncertainty"] is not None
        ]
        if not errors:
            return None
        variance += errors[0] ** 2 + (errors[-1] ** 2 if pair[1] else 0)
    return 2 * math.sqrt(variance) / len(pairs)


def _noise(
    pairs: Sequence[CellPair], claim: ReportedClaim, original: ReportedClaim
) -> float | None:
    """In the original's measure."""
    if (noise := _widest_noise(pairs)) is None:
        return None
    if not original.relative:
        return noise * float(_in_points(pairs, claim, relative=False))
    # A ratio of two cells varies by no more than this, whichever of them divides.
    values = [abs(cell["value"]) for cell in cells_of(pairs)]
    return float(100 * noise * max(values) / min(values) ** 2) if min(values) else math.inf


def _allowance(
    original: ReportedClaim, claimed: Interval, found: Interval, noise: float | None
) -> float:
    """How far off a rerun may land. A range allows for variation itself; one figure does not."""
    if original.kind == "range":
        return noise or 0
    own = _noise(original.comparisons[0], original, original)
    half = 0 if original.kind == "value" else float(abs(claimed.middle)) / 2
    # The margin excuses an effect of another size, but not one that is gone.
    gone = half and min(found.low * claimed.middle, found.high * claimed.middle) <= 0
    margin = 0 if gone else original.margin or 0
    if original.relative:
        points = _in_points(original.comparisons[0], original, relative=False)
        margin *= float(100 / (original.baseline_size() * points))
    if own is not None and noise is not None:
        return max(math.hypot(own, noise), half or margin)
    # With one side's spread unknown, the other's stands in, and so does the metric's margin.
    return max(math.sqrt(2) * (own or noise or 0), half, margin) or math.inf


def _worded(interval: Interval, original: ReportedClaim) -> str:
    unit, rounding = ("%", None) if original.relative else ("", original.rounding)
    ends = (
        wording.show(float(end), sign=original.kind != "value", rounding=rounding) + unit
        for end in (interval.low, interval.high)
    )
    return " to ".join(dict.fromkeys(ends))
