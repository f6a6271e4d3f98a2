"""Tells a printed table's headers and labels from its values."""

from tasks.ingest.cells import read_cell
from tasks.ingest.grids import LABEL_JOINER, Grid, GridRow
from tasks.ingest.readers.printed import PrintedCell, PrintedTable


def shape(table: PrintedTable) -> Grid:
    """Never fails, and drops no cell: labels that are missing or repeated are numbered."""
    places = _spread(table)
    texts = [[cell.text if cell else "" for cell in row] for row in places]
    header_rows = table.header_rows
    if header_rows is None:
        header_rows = next(
            (at for at, row in enumerate(table.rows) if at and row.rule_above),
            min(1, len(texts) - 1),
        )
    label_columns = 1 if table.label_columns is None else table.label_columns
    width = len(texts[0]) if texts else 0
    columns = _distinct(
        [_joined([row[at] for row in texts[:header_rows]]) for at in range(label_columns, width)]
    )
    body = range(header_rows, len(texts))
    labels = _distinct([_joined(texts[at][:label_columns]) for at in body])
    rows = [
        GridRow(
            label,
            {
                column: read_cell(text)
                for column, text in zip(columns, texts[at][label_columns:], strict=True)
                if text
            },
            table.rows[at].place,
            [key for cell in table.rows[at].cells for key in cell.cites],
        )
        for label, at in zip(labels, body, strict=True)
    ]
    return Grid(columns, rows)


def _spread(table: PrintedTable) -> list[list[PrintedCell | None]]:
    taken: dict[tuple[int, int], PrintedCell] = {}
    for top, row in enumerate(table.rows):
        left = 0
        for cell in row.cells:
            while (top, left) in taken:
                left += 1
            for down in range(min(cell.rows, len(table.rows) - top)):
                for across in range(cell.columns):
                    taken[top + down, left + across] = cell
    width = max((column + 1 for _, column in taken), default=0)
    return [[taken.get((row, at)) for at in range(width)] for row in range(len(table.rows))]


def _joined(parts: list[str]) -> str:
    return LABEL_JOINER.join(dict.fromkeys(filter(None, parts)))


def _distinct(labels: list[str]) -> list[str]:
    seen: dict[str, int] = {}
    distinct = []
    for at, label in enumerate(labels, 1):
        seen[label] = seen.get(label, 0) + 1
        distinct.append(f"#{at}" if not label else label + f" #{seen[label]}" * (seen[label] > 1))
    return distinct
