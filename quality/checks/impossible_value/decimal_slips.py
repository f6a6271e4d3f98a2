"""Finds a score whose decimal point has slipped, such as 4.394 among 43.12, 45.07 and 41.88.

Its digits are intact, so it has more or fewer decimals than the others, and moving the point puts
it among them. A score that has truly collapsed keeps the decimals of the others.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median

from quality.causes import Cause
from quality.checks.arithmetic_mismatch.paper_tables import PaperTable, read_papers
from quality.checks.arithmetic_mismatch.summaries import check_summaries
from quality.checks.base import Discrepancy, Flagged, Skipped, Subject, chained
from quality.headings import COST, suggests
from quality.wording import SECOND_HAND
from warehouse.reader import Reader, Row

_FEWEST_PEERS = 3
# The other scores lie within this factor of each other, and the slipped one outside it.
_WIDEST_SPREAD = 3
# How far outside the other scores the mended one may lie, as a factor.
_NEAR = 1.2
_LONGEST_SLIP = 2
# Papers that print three significant digits write 9.52 beside 45.1.
_FEWEST_TELLING_DIGITS = 4

# These range over powers of ten, or are no score at all.
_NO_PERCENTAGE = re.compile(
    r"(?<![a-z])(?:ppl|perplexit\w+|loss(?:es)?|nll|fid|r?mse|mae|time|latency|speed\w*|throughput"
    r"|seconds?|length|tokens?|std|sd|variance|p-values?|ratio|count|number|norm|lr)(?![a-z])",
    re.IGNORECASE,
)
_PERCENTAGE = re.compile(
    r"%|(?<![a-z])(?:percent\w*|acc(?:urac(?:y|ies))?|f-?1|precision|recall|bleu|rouge|em"
    r"|exact match|(?:win|success|pass) rates?|pass@|m?ap|m?iou)(?![a-z])",
    re.IGNORECASE,
)
_NO_SLIP = Cause(
    "A paper's outlying numbers show no slipped decimal point, and have no `metric` with a "
    "`range` to hold them to.",
    "Give the columns of scores a `metric`.",
    priority="low",
)


@dataclass(frozen=True)
class Slip:
    """A cell that stands among the others of its row or column only if its point is moved."""

    cell: Row
    mended: Decimal
    axis: str
    """`column` or `row`: where those others are."""
    least: float
    most: float
    doubt: str | None


def check_decimal_points(reader: Reader) -> tuple[list[Skipped], list[Flagged]]:
    """A result for each paper that has outlying numbers, and the findings among those."""
    tables = reader.grouped("table_key", chained(__file__, "slip_suspects", "slip_cells"))
    slips: dict[str, list[Slip]] = {}
    for cells in tables.values():
        for slip in find_slips(cells):
            slips.setdefault(slip.cell["paper_id"], []).append(slip)
    papers = dict.fromkeys(cells[0]["paper_id"] for cells in tables.values())
    return [Skipped(Subject(it, it), _NO_SLIP) for it in papers], [
        _finding(slip)
        for paper_id, of_paper in (read_papers(reader, list(slips)) if slips else ())
        for table in of_paper
        for slip in _not_settled_by_averages(table, slips[paper_id])
    ]


def find_slips(cells: Sequence[Row]) -> Iterator[Slip]:
    """`cells` are the numbers of one table."""
    scores = [it for it in cells if _may_be_a_score(it)]
    lines: dict[tuple[str, str], list[Row]] = {}
    for it in scores:
        for axis in ("column", "row"):
            lines.setdefault((axis, it[f"{axis}_label"]), []).append(it)
    middles = {key: median(it["value"] for it in line) for key, line in lines.items()}
    # How many numbers have their first digit and their last in each pair of places.
    styles = Counter(map(_style, scores))
    found: dict[str, Slip] = {}
    for (axis, _), line in lines.items():
        if not (slip := _slip_in(line, axis)) or slip.cell["cell_id"] in found:
            continue
        cell, across = slip.cell, "row" if axis == "column" else "column"
        beside = [it for it in lines[across, cell[f"{across}_label"]] if it is not cell]
        # If its neighbours are far from their own lines too, that is another metric or a collapse.
        ratios = [it["value"] / middles[axis, it[f"{axis}_label"]] for it in beside]
        is_alone = all(1 / _WIDEST_SPREAD < it < _WIDEST_SPREAD for it in ratios)
        if is_alone and styles[_style(cell)] == 1:
            found[cell["cell_id"]] = replace(slip, doubt=_doubt(slip, beside, styles))
    yield from found.values()


def _may_be_a_score(cell: Row) -> bool:
    if cell["value"] <= 0 or cell["power"] or cell["digits"][0] == "+":
        return False
    if cell["unit"] not in (None, "%") or cell["role"] not in (None, "score"):
        return False
    labels = cell["row_label"], cell["column_label"], cell["typed_metric"] or ""
    return not any(suggests(COST, it) or _NO_PERCENTAGE.search(it) for it in labels)


def _decimals(cell: Row) -> int:
    return round(-math.log10(2 * cell["rounding_tolerance"]))


def _style(cell: Row) -> tuple[int, int]:
    return math.floor(math.log10(cell["value"])), _decimals(cell)


def _slip_in(line: Sequence[Row], axis: str) -> Slip | None:
    ordered = sorted(line, key=lambda it: it["value"])
    if len(ordered) <= _FEWEST_PEERS:
        return None
    for cell, peers in ((ordered[0], ordered[1:]), (ordered[-1], ordered[:-1])):
        least, most = peers[0]["value"], peers[-1]["value"]
        decimals, agreeing = Counter(map(_decimals, peers)).most_common(1)[0]
        if most > min(100, _WIDEST_SPREAD * least) or agreeing < max(
            _FEWEST_PEERS, 0.8 * len(peers)
        ):
            continue
        shift = _decimals(cell) - decimals
        # 85.0 written as a fraction loses its last zero, and 0.850 as a percentage may too.
        is_other_scale = abs(shift) == 1 and (cell["value"] < 1 < least or most < 1 < cell["value"])
        for places in [shift, 2 * shift] if is_other_scale else [shift]:
            mended = Decimal(cell["digits"]).scaleb(places)
            is_among = least / _NEAR <= mended <= min(100, most * _NEAR)
            if decimals and 0 < abs(places) <= _LONGEST_SLIP and is_among:
                return Slip(cell, mended, axis, least, most, None)
    return None


def _doubt(slip: Slip, beside: Sequence[Row], styles: Counter[tuple[int, int]]) -> str | None:
    """Why it may be right all the same. It is then listed, and opens no ticket."""
    cell = slip.cell
    labels, caption = f"{cell['row_label']} {cell['column_label']}", cell["caption"] or ""
    is_percentage = cell["maximum"] is not None or cell["unit"] or _PERCENTAGE.search(labels)
    is_score = cell["role"] == "score" or _PERCENTAGE.search(caption)
    if not is_percentage and (_NO_PERCENTAGE.search(caption) or not is_score):
        return "Its table does not say that it is a score with a fixed range."
    if cell["value"] > 100:
        return None
    if len(beside) < 2:
        return "Too few other scores of the same system show that it did not collapse."
    first_place, decimals = _style(cell)
    has_fixed_decimals = any(it[0] == first_place and it[1] < decimals for it in styles)
    is_tenfold = slip.mended == 10 * Decimal(cell["digits"])
    if (
        is_tenfold
        and first_place + 1 + decimals < _FEWEST_TELLING_DIGITS
        and not has_fixed_decimals
    ):
        return "It may be a low score, printed to as many significant digits as the others."
    return None


def _not_settled_by_averages(table: PaperTable, slips: Sequence[Slip]) -> list[Slip]:
    """Without those that an average confirms, and those that its finding already reports."""
    own = {it.cell["cell_id"]: it for it in slips if it.cell["table_id"] == table.id}
    if not own:
        return []
    mended = [
        replace(it, value=float(own[it.cell_id].mended)) if it.cell_id in own else it
        for it in table.cells
    ]
    settled = {
        cell
        for cells in (table.cells, mended)
        for it in check_summaries(table.paper_id, [table._replace(cells=cells)])
        if isinstance(it, Flagged) and (it.severity != "info" or cells is mended)
        for cell in it.cells or ()
    }
    return [slip for cell_id, slip in own.items() if cell_id not in settled]


def _finding(slip: Slip) -> Flagged:
    cell, mended = slip.cell, f"{slip.mended:f}"
    return Flagged(
        Subject(cell["cell_id"], cell["paper_id"], cell["location"]),
        title=f"{cell['digits']} looks like {mended} with a slipped decimal point",
        message=f'"{cell["row_label"]}" in "{cell["column_label"]}" is printed as {cell["text"]}. '
        f"The other scores of its {slip.axis} run from {slip.least:g} to {slip.most:g}, and have "
        f"another number of decimals. As {mended} it would stand among them."
        + (f"\n\n{slip.doubt}" if slip.doubt else "")
        + SECOND_HAND * cell["second_hand"],
        repair="Compare the table with the paper. If it was read rightly, accept this ticket as a "
        "fact about the paper, and do not rely on that number.",
        evidence=f"{cell['digits']}|{mended}",
        severity="info" if slip.doubt else None,
        cells=[cell["cell_id"]],
        discrepancy=Discrepancy(
            kind="impossible",
            printed_cells=[cell["cell_id"]],
            printed=cell["digits"],
            expected=mended,
            table=cell["table_id"],
            row_label=cell["row_label"],
            column_label=cell["column_label"],
            ruled_out=()
            if slip.doubt
            else ["a collapse of the whole system", "a time, a size or a perplexity"],
        ),
    )
