"""A value is outside its metric's range, or is a fraction among percentages, or the reverse,
or has a slipped decimal point.

A result is a cell at fault, a column that has none, or a number from prose.
"""

import math
import re
from collections.abc import Iterator, Sequence

from quality.causes import Cause
from quality.checks.base import (
    Check,
    Discrepancy,
    Flagged,
    Idle,
    Passed,
    Result,
    Skipped,
    Subject,
    chained,
)
from quality.checks.impossible_value.decimal_slips import check_decimal_points
from quality.wording import joined
from warehouse.reader import Reader, Row

# The label of an ablation, which may print only its loss against another row.
_CHANGE_LABEL = re.compile(r"[-+−–]|w/o |without |no ", re.IGNORECASE)
_NO_RANGE = Cause(
    "A column has no `metric` with a `range`, so an impossible value cannot be told.",
    "If it holds scores, give it a `metric`, and give that a `range` in vocabulary.yaml.",
    priority="low",
)
_NOT_A_SCORE = Cause(
    "A column looks like a size, a time or a gain, so it was not held to a score's range.",
    "If it is a score, give the column its own `metric`.",
    priority="low",
)
_DOUBTFUL_METRIC = Cause(
    "A number looks impossible for its metric, but that metric was only inferred.",
    "Give the column, or the row, its own `metric`.",
)


def run(reader: Reader) -> Iterator[Result]:
    suspects = reader.grouped("heading", chained(__file__, "scores", "suspects"))
    results = [
        result
        for column in reader.rows(chained(__file__, "scores", "headings", materialized=False))
        for result in judge(column, suspects.get(column["heading"], ()))
    ]
    # A cell that a paper file's metric already shows to be at fault gets no second finding.
    flagged = {it.subject.id for it in results if isinstance(it, Flagged)}
    examined, slips = check_decimal_points(reader)
    slips = [it for it in slips if it.subject.id not in flagged]
    columns = {
        f"{it.subject.paper_id}/{place.table}/{place.column_label}"
        for it in slips
        if (place := it.discrepancy)
    }
    results = [*(it for it in results if it.subject.id not in columns), *slips]
    yield from results or examined


def judge(column: Row, suspects: Sequence[Row]) -> Sequence[Result]:
    odd = [(cell, _doubt(cell)) for cell in suspects if cell["outside"] or is_misscaled(cell)]
    if findings := [_finding(cell) for cell, doubt in odd if not doubt]:
        return findings
    subject = Subject(column["heading"], column["paper_id"], column["location"])
    if not column["has_range"]:
        return [Skipped(subject, _NO_RANGE)]
    if column["not_a_score"]:
        return [Skipped(subject, _NOT_A_SCORE)]
    if odd:
        reason = min(f"{cell['text']} {_fault(cell)}. {doubt}" for cell, doubt in odd)
        return [Skipped(subject, _DOUBTFUL_METRIC, reason)]
    return [Passed(subject)]


def is_misscaled(cell: Row) -> bool:
    """Whether a score that is far from its column is on the other scale, and not a true outlier.

    A score that has truly collapsed is printed to as many decimals as its neighbours. Multiplied
    by 100 it may land near them by chance, most easily if it has one figure or is not the only one.
    """
    if cell["fraction"]:
        points, least, most = 100 * cell["value"], cell["least_percentage"], cell["most_percentage"]
        finer = cell["percentage_tolerance"] / cell["rounding_tolerance"]
    else:
        points, least, most = (
            cell["value"],
            100 * cell["least_fraction"],
            100 * cell["most_fraction"],
        )
        finer = cell["rounding_tolerance"] / cell["fraction_tolerance"]
    more_decimals = round(math.log10(finer))
    near = max(least - 10, least / 1.5) <= points <= min(most + 10, most * 1.5)
    if more_decimals > 1:
        return True
    if more_decimals == 1:
        return bool(near or least / 2 <= points <= most)
    lowest = cell["least_fraction"]
    two_figures = lowest > 0.5 or lowest > 19 * cell["fraction_tolerance"]
    return bool(near and lowest > cell["most_fraction"] / 2 and two_figures)


def _doubt(cell: Row) -> str | None:
    """An innocent explanation that is too likely for the cell to be flagged."""
    if not cell["annotated"]:
        return "No paper file describes its table, so its heading may mean something else."
    if cell["metric_origin"] == "heading":
        return "Only its heading gives its metric. If that is right, give the column its `metric`."
    in_change_row = cell["signed_in_row"] > 1 or _CHANGE_LABEL.match(cell["row_label"] or "")
    if cell["value"] < 0 and (cell["has_gains"] or in_change_row):
        return "It may be a change from another row. If so, give the row its own `metric`."
    mostly_outside = cell["outside_count"] > max(cell["score_count"] / 2, 1)
    if cell["outside"] and cell["metric_origin"] == "inherited" and mostly_outside:
        return "Most of its column is, so that may hold something else. Give it a `metric`."
    return None


def _fault(cell: Row) -> str:
    if cell["fraction"]:
        return "looks like a fraction among percentages"
    if not cell["outside"]:
        return "looks like a percentage among fractions"
    if cell["maximum"] is None:
        allowed = f"at least {cell['minimum']:g}"
    elif cell["minimum"] is None:
        allowed = f"at most {cell['maximum']:g}"
    else:
        allowed = f"{cell['minimum']:g} to {cell['maximum']:g}"
    return f"is outside the range of {cell['metric']}, {allowed}"


def _finding(cell: Row) -> Flagged:
    cell_id, fault = cell["cell_id"], _fault(cell)
    if cell["outside"]:
        peers = ""
        causes = "It may be in another metric or on another scale, or may have been copied wrongly."
    else:
        scale = "percentage" if cell["fraction"] else "fraction"
        least, most = cell[f"least_{scale}"], cell[f"most_{scale}"]
        peers = f" Its column's {scale}s run from {least:g} to {most:g}."
        causes = (
            "It may come from a source that uses the other scale, or the system may truly score so."
        )
    column = "" if cell["column_label"] is None else f' in "{cell["column_label"]}"'
    return Flagged(
        Subject(
            cell_id, cell["paper_id"], cell["location"], cell_id if cell["from_prose"] else None
        ),
        title=f"{cell['text']} {fault}",
        message=f'The {cell["metric"]} of "{cell["row_label"]}"{column} is printed as '
        f"{cell['text']}, which {fault}.{peers} It is stored as printed.\n\n{causes}"
        + " The figure is second-hand."
        * cell["second_hand"],
        repair="Compare it with the paper. Correct the figure, or give its row or column its true "
        "`metric`.",
        evidence=joined("|", cell["digits"], cell["metric"], fault),
        cells=[cell_id],
        discrepancy=Discrepancy(
            kind="impossible",
            printed_cells=[cell_id],
            printed=cell["text"],
            expected=None,
            table=cell["table_id"],
            row_label=cell["row_label"],
            column_label=cell["column_label"],
        ),
    )


CHECK = Check(
    name="impossible_value",
    idle=Idle(
        unless=chained(__file__, "slip_suspects", "subjects", materialized=False),
        reason="No cell is in a metric that has a `range`. Give a table a `metric`, such as "
        "accuracy, to have its values checked.",
    ),
    run=run,
    unaided=True,
)
