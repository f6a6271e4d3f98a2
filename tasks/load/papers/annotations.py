"""Applies the keys by which a paper file overrules what is inferred about a table."""

from collections.abc import Iterator, Mapping

from tasks.load.file_rows import FileRows
from tasks.project.papers import ColumnEntry, RowEntry, Table
from warehouse.rows.annotations import AnnotationRow
from warehouse.rows.emphasis import EmphasisRuleRow
from warehouse.rows.papers import CellRow

_STORED_KEYS = ("system", "dataset", "metric", "origin", "shares", "reference", "derived")
# For each value of `bold` and `underline`: what it marks, among which rows, and how it is worded.
_RULES = {
    "best": ("best", "all", "the best"),
    "best_in_group": ("best", "groups", "the best of each group"),
    "second": ("second", "all", "the second best"),
    "several": ("several", "all", "the best and those near it"),
    "other": ("other", "all", "no rank"),
}


def add_annotations(
    paper_id: str,
    table: Table,
    rows: Mapping[str, RowEntry],
    columns: Mapping[str, ColumnEntry],
    cells: Mapping[str, Mapping[str, CellRow]],
    file_rows: FileRows,
) -> None:
    """`rows` and `columns` are the table's entries, by their labels as printed."""
    entries: dict[tuple[str | None, str | None], Table | RowEntry | ColumnEntry] = {
        (None, None): table,
        **{(None, label): it for label, it in columns.items()},
        **{(label, None): it for label, it in rows.items()},
    }
    # Later entries win, so a row's does over a column's.
    for (row, column), entry in entries.items():
        file_rows.extend(
            AnnotationRow(
                paper_id=paper_id,
                table_id=table.id,
                row_label=row,
                column_label=column,
                key=key,
                value=_as_text(getattr(entry, key)),
            )
            for key in _STORED_KEYS
            if key in entry.model_fields_set
        )
        for cell in _cells_of(cells, row, column) if entry.better or entry.origin else ():
            cell.better = entry.better or cell.better
            if cell.status not in ("text", "tick", "missing"):
                cell.origin = entry.origin or cell.origin
    for style, typed in (("bold", table.bold), ("underline", table.underline)):
        if typed:
            marks, scope, words = _RULES[typed]
            file_rows.add(
                EmphasisRuleRow(
                    table_id=table.id,
                    style=style,
                    marks=marks,
                    words=f"{style.capitalize()} marks {words}.",
                    better=None,
                    scope=scope,
                    loose=False,
                    method="person",
                )
            )


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else "true" if value else "false"


def _cells_of(
    cells: Mapping[str, Mapping[str, CellRow]], row: str | None, column: str | None
) -> Iterator[CellRow]:
    for of_row in cells.values() if row is None else [cells[row]]:
        yield from (it for label, it in of_row.items() if column in (None, label))
