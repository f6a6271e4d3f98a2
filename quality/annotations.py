"""Looks up what a person has typed about a cell, for the checks that otherwise infer it."""

from dataclasses import dataclass, field

from warehouse.reader import Reader


@dataclass
class TableAnnotations:
    """The rows of `internal.annotations` for one table."""

    by_line: dict[tuple[str | None, str | None], dict[str, str]] = field(default_factory=dict)
    """Keys and values, by row label and column label. One label is None, or both are."""

    def of_cell(self, row: str, column: str | None) -> dict[str, str]:
        """A row's entry wins over a column's, and that over the table's."""
        return self.by_line.get((None, None), {}) | self.of_lines(row, column)

    def of_lines(self, row: str, column: str | None) -> dict[str, str]:
        """The same, without what is said of the whole table."""
        return self.by_line.get((None, column), {}) | self.by_line.get((row, None), {})


class Annotations:
    """The annotations of every table."""

    def __init__(self, reader: Reader) -> None:
        self._tables: dict[tuple[str, str], TableAnnotations] = {}
        for it in reader.rows("from internal.annotations"):
            table = self._tables.setdefault((it["paper_id"], it["table_id"]), TableAnnotations())
            line = table.by_line.setdefault((it["row_label"], it["column_label"]), {})
            line[it["key"]] = it["value"]

    def of_table(self, paper_id: str, table_id: str) -> TableAnnotations:
        return self._tables.get((paper_id, table_id)) or TableAnnotations()
