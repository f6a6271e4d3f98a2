"""Ties the differences that a paper's tables print to their cells."""

from collections.abc import Iterable, Mapping

from tasks.extract.deltas import Delta
from tasks.load.papers.loaded_paper import LoadedPaper
from warehouse.rows.deltas import DeltaRow
from warehouse.rows.papers import CellRow


def add_deltas(paper: LoadedPaper) -> None:
    """Of the tables that no paper file lists. The others get theirs as they are loaded."""
    of_table: dict[str, list[Delta]] = {}
    for it in paper.statements.deltas:
        of_table.setdefault(it.table, []).append(it)
    for name, deltas in of_table.items():
        table = paper.tables[name]
        if not any(it.annotated for row in table.cells.values() for it in row.values()):
            paper.file_rows.extend(delta_rows(paper.id, table.id, deltas, table.cells))


def delta_rows(
    paper_id: str,
    table_id: str,
    deltas: Iterable[Delta],
    cells: Mapping[str, Mapping[str, CellRow]],
) -> list[DeltaRow]:
    return [
        DeltaRow(
            paper_id=paper_id,
            table_id=table_id,
            cell_id=cells[it.row][it.column].cell_id,
            layout=it.layout,
            text=it.text,
            digits=it.digits,
            unit=it.unit,
            score=it.score,
        )
        for it in deltas
    ]
