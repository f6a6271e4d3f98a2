"""Checks the claims that state no figure: failures, trends, tallies and directions."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from quality import changes
from quality.causes import Cause
from quality.checks.arithmetic_mismatch.messages import wrong_outcome
from quality.checks.base import Passed, Result, Skipped, Subject, read_sql
from quality.claims import CellPair, ReportedClaim, cells_of
from quality.statistics.arithmetic import printed
from warehouse.reader import Reader, Row

# As shares of a good score. Papers also call a run that ends far behind the rest a failure.
_TRAINED, _COLLAPSED = 0.9, 0.5

_TREND_CELLS = read_sql(__file__, "trend_cells")
_COLUMN_EXTREMES = read_sql(__file__, "column_extremes")
_NO_FIGURE = Cause(
    "A claim states no number, and its treatment is not known to be better, so there is nothing "
    "to recompute.",
    "If the paper states the gain, give it as the claim's `difference`. Check that its metric "
    "has a `direction` in vocabulary.yaml.",
)
_UNCLEAR_FAILURE = Cause(
    "A claim says that a system fails, and its cells are neither failures nor clearly good scores.",
    remedy=None,
)
_NO_TREND_CELLS = Cause(
    "The paper has no cells that show a claimed trend.",
    "If a table or the text gives the numbers, give them the trend's factor under `factors`. "
    "Otherwise a study can test the trend.",
    priority="low",
)
_NO_CLEAR_TREND = Cause(
    "The cells of a claimed trend are level, or run both ways.",
    "If the claim is about only some of them, narrow it with `table` or `scope`.",
    priority="low",
)
_UNCOUNTABLE = Cause(
    "A claim counts wins, but some of its cells are no numbers, or it is not known whether "
    "higher is better.",
    "Give the cells a `metric`, and give that a `direction` in vocabulary.yaml.",
)


def check_outcomes(reader: Reader, claims: Sequence[ReportedClaim]) -> Iterator[Result]:
    trends = reader.grouped("subject", _TREND_CELLS)
    best = {row["cell_id"]: row for row in reader.rows(_COLUMN_EXTREMES)}
    for claim in claims:
        subject = Subject(claim.subject, claim.paper_id, claim.location, claim.subject)
        if claim.kind == "failure":
            yield _failure(subject, claim, best)
        elif claim.kind == "trend":
            yield _trend(subject, claim, trends.get(claim.subject, ()))
        elif claim.kind == "tally":
            yield _tally(subject, claim)
        elif claim.kind == "difference" and not claim.stated:
            yield _direction(subject, claim)


def _direction(subject: Subject, claim: ReportedClaim) -> Result:
    if claim.treatment_better():
        return Passed(subject)
    # The claim may well be that its treatment does harm.
    return Skipped(subject, _NO_FIGURE)


def _failure(subject: Subject, claim: ReportedClaim, best: Mapping[str, Row]) -> Result:
    stated = f'"{claim.treatments[0]["row_label"]}" fails to train'
    operands = changes.described(claim.pairs)
    if claim.baselines and all(cell["status"] == "fail" for cell in claim.baselines):
        stated += f' where "{claim.baselines[0]["row_label"]}" does not'
        return wrong_outcome(subject, stated, "the baseline fails", operands)
    shares = []
    for cell, baseline in claim.pairs:
        good = (
            baseline["value"]
            if baseline
            else best.get(cell["cell_id"], {}).get(claim.direction or "")
        )
        shares.append(_share_of(cell, good, claim.direction))
    if all(share is not None and share <= _COLLAPSED for share in shares):
        return Passed(subject)
    if all(share is not None and share >= _TRAINED for share in shares):
        rival = "its baseline" if claim.baselines else "the best of the other rows"
        computed = f"it scores about as well as {rival}, or better"
        return wrong_outcome(subject, stated, computed, operands)
    return Skipped(subject, _UNCLEAR_FAILURE)


def _share_of(cell: Row, good: float | None, direction: str | None) -> float | None:
    if cell["status"] == "fail":
        return 0
    if cell["value"] is None or good is None or not direction or min(cell["value"], good) < 0:
        return None
    part, whole = (cell["value"], good) if direction == "higher" else (good, cell["value"])
    return float(part / whole) if whole else None


def _trend(subject: Subject, claim: ReportedClaim, cells: Sequence[Row]) -> Result:
    stated = f"{claim.metric} {claim.trend}"
    series: dict[int, list[Row]] = {}
    for cell in cells:
        if not claim.excludes(cell):
            series.setdefault(cell["series"], []).append(cell)
    lines = [line for line in series.values() if len(line) > 1]
    if not lines:
        return Skipped(subject, _NO_TREND_CELLS, f"The paper has no cells that show how {stated}.")

    sign = 1 if str(claim.trend).startswith("rises") else -1
    overall = {sign * _step(line[0], line[-1]) for line in lines}
    steps = {sign * _step(*pair) for line in lines for pair in pairwise(line)}
    operands = changes.described([(line[-1], line[0]) for line in lines])
    if 1 in overall and -1 not in overall:
        return Passed(subject)
    if overall == {-1} and 1 not in steps:
        computed = f"it {'falls' if sign == 1 else 'rises'} from the lowest level to the highest"
        return wrong_outcome(subject, stated, computed, operands)
    return Skipped(subject, _NO_CLEAR_TREND)


def _step(first: Row, second: Row) -> int:
    """The sign of a step that neither rounding nor the printed ± covers, or else zero."""
    gap = printed(second["digits"]) - printed(first["digits"])
    spread = Decimal((first["uncertainty"] or 0) + (second["uncertainty"] or 0))
    return (gap.low > spread) - (gap.high < -spread)


def _tally(subject: Subject, claim: ReportedClaim) -> Result:
    total = len(claim.comparisons)
    wanted = claim.holds_in or total
    test = f"is within {claim.within}{'%' * claim.relative}" if claim.within else "is better"
    stated = f"the treatment {test} in {wanted} of {total} comparisons"
    answers = [_may_hold(claim, pairs) for pairs in claim.comparisons]
    if answers.count(True) >= wanted:
        return Passed(subject)
    if (most := total - answers.count(False)) < wanted:
        computed = f"that holds in {most} at the most"
        return wrong_outcome(subject, stated, computed, changes.described(claim.pairs))
    return Skipped(subject, _UNCOUNTABLE)


def _may_hold(claim: ReportedClaim, pairs: Sequence[CellPair]) -> bool | None:
    failed = [
        any(cell and cell["status"] == "fail" for cell in arm) for arm in zip(*pairs, strict=True)
    ]
    if failed[0] != failed[1]:
        return failed[1]
    if changes.skip_reason(pairs, claim.relative):
        return None
    gap, direction = changes.change(pairs, claim.relative), pairs[0][0]["direction"]
    gain = gap.times(-1 if direction == "lower" else 1)
    if not claim.within:
        return gain.high > 0 if direction else None
    # A bound in the cells' own unit is the loosest reading of all but a dropped multiplier.
    scale = min(changes.scales(cells_of(pairs), claim.relative))
    bound = printed(claim.within.lstrip("+-")).high / scale
    return gain.high >= -bound and (bool(direction) or gain.low <= bound)
