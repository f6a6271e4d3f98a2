"""Gives a quoted row that has no factors of its own those of its source row."""

from collections.abc import Iterable, Mapping

from tasks.load.cell_rows import label_reading
from tasks.load.file_rows import FileRows
from tasks.load.papers.tables import PaperTables
from tasks.resolve.factors import known_factors, shared_factors
from warehouse.rows.note_claims import QuotedFactorsRow
from warehouse.rows.papers import CellRow, ClaimCellRow, QuoteRow


def add_quoted_factors(tables: PaperTables) -> None:
    """Of a row in another paper, a paper file shows only the label. What that paper's own file
    adds is looked up where a claim is judged.

    The tables that typed claims use stay as typed, since the ids of their studies' runs depend
    on their factors.
    """
    file_rows = tables.file_rows
    if not (quoting := quoting_cells(file_rows)):
        return
    cells = {it.cell_id: it for it in file_rows.of(CellRow)}
    pairs = ((it.treatment_cell, it.baseline_cell) for it in file_rows.of(ClaimCellRow))
    claimed = {cells[it].table_id for pair in pairs for it in pair if it}
    for quote, left_out in quoting:
        if (cell := cells[quote.cell_id]).table_id in claimed:
            continue
        if quote.quoted_paper == tables.paper.id:
            source = source_factors(quote, cells.values())
        else:
            source = label_reading(quote.quoted_row, tables.vocabulary).factors
        cell.factors = inherited(source, cell.factors, left_out)


def quoting_cells(file_rows: FileRows) -> list[tuple[QuoteRow, list[str]]]:
    """Those that take their source's factors, each with the factors that it must not take."""
    left_out = {it.cell_id: it.left_out for it in file_rows.of(QuotedFactorsRow)}
    return [(it, left_out[it.cell_id]) for it in file_rows.of(QuoteRow) if it.cell_id in left_out]


def source_factors(quote: QuoteRow, cells: Iterable[CellRow]) -> dict[str, str]:
    """What holds in every column of the quoted row. `cells` are those of the quoted paper."""
    row = [
        it
        for it in cells
        if (it.table_id, it.row_label_key) == (quote.quoted_table, quote.quoted_row_key)
        if not it.derived
    ]
    # "Base" and "Base†" have one key.
    exact = [it for it in row if it.row_label == quote.quoted_row]
    return shared_factors(it.factors for it in exact or row)


def inherited(
    source: Mapping[str, str | None], own: Mapping[str, str], left_out: list[str]
) -> dict[str, str]:
    """What the quoting table or column says of the row wins."""
    return known_factors({it: source[it] for it in source if it not in left_out} | dict(own))
