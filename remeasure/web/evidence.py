"""Gathers what is needed to judge an unaided finding, for its page and for `audit --report`.

It reads only the warehouse, so no paper is opened for it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from quality.checks.base import DiscrepancyKind
from remeasure.web.grids import MOST_TABLES, Grid, grids_around, nearest
from remeasure.web.pdf_pages import PdfPage, pages_of
from remeasure.web.quotations import Quotation, quotations
from warehouse.reader import Reader, Row

_MOST_LINES, _LINES_KEPT = 10, 8


class Wording(NamedTuple):
    """What a page calls the numbers of one kind of finding."""

    printed: str
    expected: str
    used: str = "also compared"
    """The cells that hold neither."""


_WORDINGS: dict[DiscrepancyKind, Wording] = {
    "summary": Wording("Printed", "Its cells give", "what it is computed from"),
    "slipped_operand": Wording("Printed", "Would fit", "the result and its other cells"),
    "mean_of_other_table": Wording("Printed", "Its cells give", "what it is computed from"),
    "shares": Wording("Printed", "Should give"),
    "difference": Wording("Printed", "Its cells give", "what it is computed from"),
    "impossible": Wording("Printed", "Would fit"),
    "emphasis": Wording("Emphasized", "Better"),
    "conflict": Wording("Here", "Elsewhere"),
    "quotation": Wording("This paper", "Its source"),
    "version": Wording("This version", "The other version"),
    "value": Wording("The text says", "The table has"),
    "gain": Wording("The text says", "Its cells give", "the two sides of the gap"),
    "ranking": Wording("The text's subject", "Compared with"),
    "credit": Wording("With the change", "Without it"),
    "note_number": Wording("The note says", "The paper has"),
    "claim": Wording("Claimed", "Compared with"),
}
_NAMES = """
    select source_id, table_id, name from internal.table_settings where source_id in ?
"""
_CHANGES = "from internal.credit_changes where subject = ? order by position"


class Number(NamedTuple):
    """A number at issue, and the cell that prints it, if one does."""

    text: str
    cell: Row | None


@dataclass(frozen=True)
class MarkedTable:
    """A table that holds some of a finding's cells. Each cell has a `mark`, which may be None."""

    name: str
    grid: Grid


@dataclass(frozen=True)
class Evidence:
    """All that is shown of an unaided finding, beside its title and its message."""

    kind: DiscrepancyKind
    pairs: list[tuple[Number, Number | None]]
    """Each printed number, with the one that follows or that stands elsewhere."""
    quotations: list[Quotation]
    tables: list[MarkedTable]
    remarks: dict[str, str]
    """The words under a marked cell, by its id."""
    has_other_cells: bool
    changes: list[Row]
    """For a sentence that credits a change, all that differs between its two rows."""
    ruled_out: list[str]
    pages: list[PdfPage]

    @property
    def wording(self) -> Wording:
        return _WORDINGS[self.kind]

    def explanation(self, message: str) -> str:
        """A finding's message, without the paragraphs that only repeat what is shown beside it."""
        quoted = "|".join(re.escape(it.sentence) for it in self.quotations)
        repeats = re.compile(rf'Ruled out: .*|[\w ]+: "(?:{quoted})"')
        return "\n\n".join(it for it in message.split("\n\n") if not repeats.fullmatch(it))


def gather_evidence(reader: Reader, finding: Row) -> Evidence | None:
    """`finding` has the columns of `read_finding`. None if it rests on what a person typed."""
    if not (discrepancy := finding["discrepancy"]):
        return None
    printed, expected = discrepancy["printed_cells"], discrepancy["expected_cells"]
    marks = dict.fromkeys(finding["cells"] or _claimed_cells(reader, finding), "used")
    marks |= dict.fromkeys(expected, "expected") | dict.fromkeys(printed, "printed")
    tables = _tables(reader, discrepancy["kind"], marks, [*printed, *marks])
    cells = {cell["cell_id"]: cell for it in tables for cell in _cells(it.grid)}
    kind, pairs = discrepancy["kind"], list(_pairs(discrepancy, cells))
    quoted = quotations(reader, finding)
    return Evidence(
        kind=kind,
        pairs=pairs,
        quotations=quoted,
        tables=tables,
        remarks=dict(_remarks(kind, pairs)),
        has_other_cells="used" in marks.values(),
        changes=reader.rows(_CHANGES, finding["claim"]) if kind == "credit" else [],
        ruled_out=discrepancy["ruled_out"],
        pages=pages_of(quoted, [it.grid for it in tables]),
    )


def _claimed_cells(reader: Reader, finding: Row) -> list[str]:
    query = "select unnest([treatment_cell, baseline_cell]) from internal.claim_cells"
    return list(filter(None, reader.values(f"{query} where subject = ?", finding["claim"])))


def _cells(grid: Grid) -> Iterator[Row]:
    return (cell for row in grid.rows.values() for cell in row.values())


def _tables(
    reader: Reader, kind: DiscrepancyKind, marks: dict[str, str], order: Sequence[str]
) -> list[MarkedTable]:
    """The table of the first cell in `order` comes first."""
    if not (grids := grids_around(reader, marks)[:MOST_TABLES]):
        return []
    rows = reader.rows(_NAMES, [it.first["source_id"] for it in grids])
    names = {(it["source_id"], it["table_id"]): it["name"] for it in rows}
    tables = []
    for grid in grids:
        _keep_near_marks(grid, kind)
        table_id = grid.first["table_id"]
        name = names.get((grid.first["source_id"], table_id)) or table_id or "In the text"
        for cell in _cells(grid):
            cell["table_name"] = name
        tables.append(MarkedTable(name, grid))
    rank = {cell_id: at for at, cell_id in reversed(list(enumerate(order)))}
    return sorted(
        tables,
        key=lambda it: min(rank.get(cell["cell_id"], len(order)) for cell in _cells(it.grid)),
    )


def _keep_near_marks(grid: Grid, kind: DiscrepancyKind) -> None:
    """Cut a large table down to the lines around its marks, so that they are all in sight."""
    marked = [cell for cell in _cells(grid) if cell["mark"]]
    rows, columns = list(grid.rows), grid.columns
    # Bold is judged against its whole column.
    if len(rows) > _MOST_LINES and kind != "emphasis":
        rows = nearest(rows, {it["row_label"] for it in marked}, _LINES_KEPT)
    # A table that is printed in blocks, one under another, has more labels than its width.
    if min(grid.width - 1, len(columns)) > _MOST_LINES:
        columns = nearest(columns, {it["column_label"] or "" for it in marked}, _LINES_KEPT)
    grid.keep(rows, columns)


def _pairs(discrepancy: Row, cells: dict[str, Row]) -> Iterator[tuple[Number, Number | None]]:
    sides = []
    for side in ("printed", "expected"):
        texts, ids = (discrepancy[side] or "").split("; "), discrepancy[f"{side}_cells"]
        # Shares are one number each but miss together, and a credit's gain has no cell.
        if discrepancy["kind"] in ("shares", "note_number", "claim"):
            texts, ids = [discrepancy[side]], ids if len(ids) == 1 else []
        elif discrepancy["kind"] == "credit":
            texts = texts[:1]
        held = map(cells.get, ids if len(ids) == len(texts) else ())
        sides.append([Number(text, cell) for text, cell in zip_longest(texts, held) if text])
    return ((one, other) for one, other in zip_longest(*sides) if one)


def _remarks(
    kind: DiscrepancyKind, pairs: Sequence[tuple[Number, Number | None]]
) -> Iterator[tuple[str, str]]:
    """A marked cell names its counterpart, so that the eye need not go back to the top."""
    wording = _WORDINGS[kind]
    for printed, expected in pairs:
        if not expected:
            continue
        if kind in ("emphasis", "ranking", "credit"):
            words = wording.printed, wording.expected
        else:
            words = f"{wording.expected} {expected.text}", f"{wording.printed} {printed.text}"
        if kind == "conflict":
            words = words[0], f"{wording.expected} {printed.text}"
        for number, remark in zip((printed, expected), words, strict=True):
            if number.cell:
                yield number.cell["cell_id"], remark[0].lower() + remark[1:]
