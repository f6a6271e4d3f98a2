"""Recomputes every stated difference, percentage, range and derived cell from its operands."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from quality.statistics import arithmetic
from quality.statistics.arithmetic import Interval, printed
from quality.statistics.reported_claims import CellPair, ReportedClaim, mixed_units
from warehouse.reader import Reader, Row

_MOST_OPERANDS_SHOWN = 8

_DERIVED_CELLS = """
    with cells as (
        select cell_id, paper_id, row_label, column_label, metric, text, digits, value, power, unit,
            second_hand, location, position
        from internal.cells
    )
    select result.*, measure, direction, baseline_cell,
        if(operand.cell_id is null, null, operand) as operand,
        if(baseline.cell_id is null, null, baseline) as baseline
    from internal.derivations
    join cells as result on result.cell_id = derivations.cell_id
    left join cells as operand on operand.cell_id = operand_cell
    left join cells as baseline on baseline.cell_id = baseline_cell
    left join internal.metrics on metrics.metric = operand.metric
    order by operand.position
"""
_EMPTY: Row = {"text": "an empty cell", "digits": None, "second_hand": False}


def recompute(reader: Reader, claims: Mapping[str, ReportedClaim]) -> Iterator[Row]:
    for claim in claims.values():
        if claim.stated:
            what = "percentage" if claim.relative else "difference"
            yield _recomputed(claim.comparisons, claim.stated, what, claim.direction) | {
                "subject": claim.subject,
                "paper_id": claim.paper_id,
                "claim": claim.subject,
                "what": "range" if claim.kind == "range" else what,
                "stated": " to ".join(claim.stated) + "%" * claim.relative,
                "location": claim.location,
            }

    for cell_id, rows in reader.grouped("cell_id", _DERIVED_CELLS).items():
        cell = rows[0]
        what = "percentage" if cell["measure"] == "relative_percent" else cell["measure"]
        pairs: list[CellPair] = [
            (row["operand"] or _EMPTY, row["baseline_cell"] and (row["baseline"] or _EMPTY))
            for row in rows
        ]
        yield _recomputed([pairs], [cell["digits"]], what, cell["direction"]) | {
            "subject": cell_id,
            "paper_id": cell["paper_id"],
            "what": what,
            "stated": cell["digits"] + "%" * (what == "percentage"),
            "location": cell["location"],
        }


def _recomputed(
    comparisons: Sequence[Sequence[CellPair]],
    stated: Sequence[str],
    what: str,
    direction: str | None,
) -> Row:
    pairs = [pair for comparison in comparisons for pair in comparison]
    cells = [cell for pair in pairs for cell in pair if cell]
    shown = [" → ".join(_shown(cell) for cell in pair[::-1] if cell) for pair in pairs]
    row: Row = {
        "operands": ", ".join(shown[:_MOST_OPERANDS_SHOWN])
        + ", …" * (len(shown) > _MOST_OPERANDS_SHOWN),
        "evidence": ", ".join(shown),
        "second_hand": any(cell["second_hand"] for cell in cells),
    }
    if unreadable := [cell["text"] for cell in cells if cell["digits"] is None]:
        return row | {"obstacle": f'One of its cells is no number: "{unreadable[0]}".'}
    if mixed_units(cells):
        return row | {"obstacle": "Its cells are in different units."}
    try:
        results = [_result(comparison, what) for comparison in comparisons]
    except ZeroDivisionError:
        return row | {"obstacle": "It is a percentage of a baseline that may be zero."}

    signs = (1,) if what == "average" else arithmetic.fair_signs(stated, direction)
    scales = [Decimal(1)]
    if what != "percentage":
        # 4.1G to 4.5G is "+0.4", and 0.761 to 0.784 is "+2.3 points".
        scales += [Decimal(1).scaleb(-cell["power"]) for cell in cells if cell["power"]]
        scales += [Decimal(100)] * all(abs(cell["value"]) <= 1 for cell in cells)
    factors = [sign * scale for sign in signs for scale in set(scales)]
    # Word the result with the sign that the statement seems to use.
    if -1 in signs and all(result.high < 0 for result in results):
        worded = [result.times(-1) for result in results]
        prefix = "a drop of "
    else:
        worded, prefix = results, ""
    ends = arithmetic.extremes(worded)
    unit = "%" * (what == "percentage")
    if len(stated) == 1:
        computed = f"{prefix}{_worded(ends[0], stated[0], unit)}"
    else:
        least, greatest = (_worded(end, stated[0], unit) for end in ends)
        computed = f"{prefix}{least} at the least, and {greatest} at the most"
    return row | {"computed": computed, "possible": arithmetic.allows(results, stated, factors)}


def _shown(cell: Row) -> str:
    """Without its bold and daggers, unless a multiplier or a unit would go with them."""
    plain = cell["digits"] and not cell["power"] and cell["unit"] in (None, "%")
    return str(cell["digits"] if plain else cell["text"])


def _result(pairs: Sequence[CellPair], what: str) -> Interval:
    if what == "average":
        return arithmetic.mean([printed(operand["digits"]) for operand, _ in pairs])
    intervals = [(printed(it["digits"]), printed(base["digits"])) for it, base in pairs if base]
    return arithmetic.mean_change(intervals, relative=what == "percentage")


def _worded(interval: Interval, stated: str, unit: str) -> str:
    """To one more digit than the statement has."""
    decimals = max(0, 1 - int(Decimal(stated).as_tuple().exponent))
    return f"{interval.low:.{decimals}f}{unit} to {interval.high:.{decimals}f}{unit}"
