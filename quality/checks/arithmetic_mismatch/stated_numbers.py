"""Recomputes every stated difference, percentage, range and derived cell from its operands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from quality import changes
from quality.causes import UNUSABLE_CELLS, Cause
from quality.checks.arithmetic_mismatch.messages import wrong_figure
from quality.checks.arithmetic_mismatch.other_rows import Mismatch, find_origins
from quality.checks.base import Flagged, Passed, Result, Skipped, Subject, read_sql
from quality.claims import CellPair, ReportedClaim, cells_of
from quality.statistics import arithmetic
from quality.statistics.arithmetic import Interval, printed, rounding_tolerance
from warehouse.reader import Reader, Row

_SCREENED = read_sql(__file__, "screened")
_UNCLEAR_CELLS = read_sql(__file__, "unclear_cells")
_COLUMNS = """
    select heading, any_value(paper_id) as paper_id, min(location) as location, count(*) as size
    from screened
    group by heading
"""
_EMPTY: Row = {"text": "an empty cell", "digits": None, "second_hand": False}
_WRONG_FORMULA = Cause(
    "Most rows do not fit the formula that a column has under `derived`.",
    "Correct the formula, or say `derived: true` to leave the column unchecked.",
)


@dataclass(frozen=True)
class Recomputed:
    """Whether cells can give a stated figure, and what they give if they cannot."""

    operands: Row
    possible: bool = False
    skip_reason: str | None = None
    computed: str = ""
    unexplained: Sequence[str] = ()
    """Those of the stated figures that the cells do not give."""
    factor: Decimal = Decimal(1)
    """What the statement seems to multiply a change by."""
    facts: Mapping[str, object] | None = None

    def result(self, subject: Subject, what: str, stated: str, origin: str | None = None) -> Result:
        if self.possible:
            return Passed(subject)
        if self.skip_reason:
            return Skipped(subject, UNUSABLE_CELLS, self.skip_reason, blocked=True)
        facts = self.facts or {}
        return wrong_figure(subject, what, stated, self.computed, self.operands, facts, origin)


def check_figures(reader: Reader, claims: Sequence[ReportedClaim]) -> Iterator[Result]:
    """A result for each claim that states a figure."""
    recomputed = [
        (claim, recompute(claim.comparisons, claim.stated, _measure(claim), claim.direction))
        for claim in claims
        if claim.stated
    ]
    mismatches = [
        Mismatch(claim, it.unexplained, it.factor) for claim, it in recomputed if it.facts
    ]
    origins = find_origins(reader, mismatches)
    for claim, found in recomputed:
        yield found.result(
            Subject(claim.subject, claim.paper_id, claim.location, claim.subject),
            what="range" if claim.kind == "range" else _measure(claim),
            stated=" to ".join(claim.stated) + "%" * claim.relative,
            origin=origins.get(claim.subject),
        )


def _measure(claim: ReportedClaim) -> str:
    return "percentage" if claim.relative else "difference"


def check_derived_cells(reader: Reader) -> Iterator[Result]:
    """A result for each cell that may be at fault, and a pass for each column that has none."""
    reader.connection.execute(f"create or replace temporary table screened as\n{_SCREENED}")
    unclear, columns = reader.grouped("cell_id", _UNCLEAR_CELLS), reader.rows(_COLUMNS)
    reader.connection.execute("drop table screened")

    doubted: dict[str, list[Result]] = {}
    for cell_id, rows in unclear.items():
        cell = rows[0]
        what = "percentage" if cell["measure"] == "relative_percent" else cell["measure"]
        pairs: list[CellPair] = [
            (row["operand"] or _EMPTY, row["baseline_cell"] and (row["baseline"] or _EMPTY))
            for row in rows
        ]
        found = recompute([pairs], [cell["digits"]], what, cell["direction"])
        if not found.possible:
            subject = Subject(cell_id, cell["paper_id"], cell["location"])
            result = found.result(subject, what, cell["digits"] + "%" * (what == "percentage"))
            doubted.setdefault(cell["heading"], []).append(result)
    for column in columns:
        subject = Subject(column["heading"], column["paper_id"], column["location"])
        yield from _of_column(subject, column["size"], doubted.get(column["heading"], []))


def _of_column(column: Subject, size: int, doubted: Sequence[Result]) -> Sequence[Result]:
    """If most rows miss a formula, it is the formula that is suspect, and not the rows."""
    missed = sum(isinstance(it, Flagged) for it in doubted)
    fitting = size - len(doubted)
    if missed < 2 or missed <= fitting:
        return doubted or [Passed(column)]
    reason = (
        f"{missed} of its {missed + fitting} rows miss the formula under `derived`, so the paper "
        "seems to use another, such as a weighted mean."
    )
    return [Skipped(column, _WRONG_FORMULA, reason)]


def recompute(
    comparisons: Sequence[Sequence[CellPair]],
    stated: Sequence[str],
    what: str,
    direction: str | None,
) -> Recomputed:
    """A heading such as `Time` may name a task, so a mean passes with that column or without."""
    whole = _from_cells(comparisons, stated, what, direction)
    scores = [changes.scores_only(comparison) for comparison in comparisons]
    if whole.possible or scores == comparisons:
        return whole
    part = _from_cells(scores, stated, what, direction)
    # The paper may have counted a word such as `OOM` as some score.
    if whole.skip_reason and not part.possible:
        return whole
    return replace(part, operands=part.operands | {"evidence": whole.operands["evidence"]})


def _from_cells(
    comparisons: Sequence[Sequence[CellPair]],
    stated: Sequence[str],
    what: str,
    direction: str | None,
) -> Recomputed:
    pairs = [pair for comparison in comparisons for pair in comparison]
    relative = what == "percentage"
    operands = changes.described(pairs)
    for group in (pairs, *comparisons):
        if skip_reason := changes.skip_reason(group, relative and group is not pairs):
            return Recomputed(operands, skip_reason=skip_reason)

    results = [changes.change(comparison, relative) for comparison in comparisons]
    factors = changes.fair_factors(cells_of(pairs), stated, relative, direction)
    if what == "average":
        factors = [factor for factor in factors if factor > 0]
    if arithmetic.allows(results, stated, factors):
        return Recomputed(operands, possible=True)

    # Word the result with the sign that the statement seems to use.
    drop = min(factors) < 0 and all(result.high < 0 for result in results)
    ends = arithmetic.extremes([result.times(-1 if drop else 1) for result in results])
    least, greatest = (_worded(end, stated[0], "%" * relative) for end in ends)
    computed = least if len(stated) == 1 else f"{least} at the least, and {greatest} at the most"

    factor = changes.nearest_factor(results, stated, factors)
    ascending = sorted(stated, key=Decimal)
    given = dict(
        zip(ascending, arithmetic.extremes([it.times(factor) for it in results]), strict=False)
    )
    unexplained = [digits for digits in stated if not given[digits].meets(printed(digits))]
    repaired = [_rounded(given[it], it) if it in unexplained else it for it in stated]
    return Recomputed(
        operands,
        computed="a drop of " * drop + computed,
        unexplained=unexplained,
        factor=factor,
        facts={"stated": stated, "computed": repaired if unexplained and all(repaired) else None},
    )


def _rounded(result: Interval, like: str) -> str | None:
    """None where the statement has more digits than its cells can settle."""
    # The gap between two cells that are printed as finely as it is spans just this much.
    if result.high - result.low > 4 * rounding_tolerance(Decimal(like)):
        return None
    digits = result.middle.quantize(Decimal(like), ROUND_HALF_UP) + 0
    return f"{digits:+f}" if like[0] in "+-" else f"{digits:f}"


def _worded(interval: Interval, stated: str, unit: str) -> str:
    """To one more digit than the statement has."""
    decimals = max(0, 1 - int(Decimal(stated).as_tuple().exponent))
    return f"{interval.low:.{decimals}f}{unit} to {interval.high:.{decimals}f}{unit}"
