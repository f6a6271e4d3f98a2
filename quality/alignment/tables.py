"""Papers' tables as lines that cross, so that either axis of one can match either of another."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import polars as pl

from quality.alignment.numbers import Printed, printed_parts
from quality.annotations import Annotations
from quality.headings import COST, suggests
from warehouse.reader import Reader, Row

TableKey = tuple[str, str]
"""A paper's id and a table's id."""

_TABLES_KEPT = 1024
_NUMBER = re.compile(r"[-−]?(?:\d[\d,]*\.?\d*|\.\d+)(?: ?[kKMBGT]\b)?(?![\w.]| ?[·⋅×x] ?10)")


@dataclass(eq=False)
class Line:
    """A row or a column. Each part of cells such as `84.2/83.4` is in a column of its own."""

    axis: Literal["row", "column"]
    label: str
    name_key: str
    last_key: str
    words: frozenset[str]
    marks: frozenset[str]
    cites: frozenset[str]
    taken_from: frozenset[str]
    is_summary: bool
    entries: dict["Line", "Entry"] = field(default_factory=dict)
    """By the line that crosses it there."""
    texts: dict[str, str] = field(default_factory=dict)
    """Its cells that hold words or ticks, by the crossing line's label."""

    @cached_property
    def is_cost(self) -> bool:
        return suggests(COST, self.label)


@dataclass(eq=False, slots=True)
class Entry:
    """One number of a table."""

    number: Printed
    cell: Row
    row: Line
    column: Line
    weight: float = 1
    """How much it shows that another table has this number. Less if its own table repeats it."""

    @property
    def is_score(self) -> bool:
        if (self.cell["power"] or 0) > 0:
            return False
        if role := self.cell["role"]:
            return bool(role == "score")
        return not (self.row.is_cost or self.column.is_cost)

    @property
    def is_derived(self) -> bool:
        """An average or a difference depends on what else its table holds."""
        is_summary = self.row.is_summary or self.column.is_summary
        return bool(is_summary or self.cell["derived"] or self.cell["role"] == "difference")

    @property
    def place(self) -> str:
        return f'"{self.row.label}" / "{self.column.label}"'


@dataclass(eq=False)
class Table:
    """The numbers of one table of a loaded paper."""

    paper_id: str
    id: str
    name: str
    file: str
    """The project's file that it was loaded from."""
    settings: dict[str, str]
    """What its caption says of shots, split and runs."""
    system_words: frozenset[str]
    """Of the system that its paper's title names."""
    rows: list[Line]
    columns: list[Line]
    entries: list[Entry]

    @property
    def order(self) -> list[int | str]:
        """Sorts tables as their paper numbers them."""
        return [
            int(it) if at % 2 else it for at, it in enumerate(re.split(r"([0-9]{1,9})", self.name))
        ]

    @cached_property
    def by_number(self) -> dict[str, list[Entry]]:
        index: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if entry.number.value:
                index.setdefault(entry.number.key, []).append(entry)
        return index


def with_named_numbers(query: str) -> str:
    """Lets a query select from `named_numbers`, to find the tables that are worth comparing."""
    return f"with named_numbers as materialized (\n{_read_sql('named_numbers')})\nfrom (\n{query})"


def _read_sql(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")


class Tables:
    """Reads the given tables in one query, and builds each when it is asked for."""

    def __init__(self, reader: Reader, wanted: Collection[TableKey]) -> None:
        schema = {"paper_id": pl.String, "table_id": pl.String}
        reader.connection.register("wanted", pl.DataFrame(list(wanted), schema, orient="row"))
        self._cells = reader.polars(_read_sql("cells"))
        self._lines = reader.polars(_read_sql("lines"))
        self._about = {
            (it["paper_id"], it["table_id"]): it for it in reader.rows(_read_sql("tables"))
        }
        reader.connection.unregister("wanted")
        self._annotations = Annotations(reader)
        self._cell_spans, self._line_spans = _spans(self._cells), _spans(self._lines)
        self.get = lru_cache(_TABLES_KEPT)(self._build)

    def _build(self, key: TableKey) -> Table:
        stored = self._lines.slice(*self._line_spans.get(key, (0, 0))).iter_rows(named=True)
        known = {(it["axis"], it["label"]): it for it in stored}
        rows: dict[str, Line] = {}
        columns: dict[tuple[str, int | None], Line] = {}
        entries, texts = [], []
        cells = self._cells.slice(*self._cell_spans[key]).to_dicts()
        annotations = self._annotations.of_table(*key)
        for cell in cells:
            row_label, label = cell["row_label"], cell["column_label"]
            cell["typed"] = annotations.of_cell(row_label, label)
            cell["typed_on_lines"] = annotations.of_lines(row_label, label)
            if row_label not in rows:
                rows[row_label] = _line("row", cell, known.get(("row", row_label), {}))
            numbers = _numbers(cell)
            if cell["status"] in ("text", "tick"):
                texts.append(cell)
            for part, number in numbers:
                if (label, part) not in columns:
                    columns[label, part] = _line("column", cell, known.get(("column", label), {}))
                entry = Entry(number, cell, rows[row_label], columns[label, part])
                entry.row.entries[entry.column] = entry.column.entries[entry.row] = entry
                entries.append(entry)
        counts = Counter(it.number.value for it in entries)
        for entry in entries:
            rarity, count = entry.number.rarity, counts[entry.number.value]
            entry.weight = rarity / (count**0.5 if rarity >= 1 else count)
        for cell in texts:
            rows[cell["row_label"]].texts[cell["column_label"]] = cell["text"]
            if column := columns.get((cell["column_label"], None)):
                column.texts[cell["row_label"]] = cell["text"]
        about = self._about.get(key, {})
        return Table(
            *key,
            name=about.get("name", key[1]),
            file=cells[0]["source_id"],
            settings=about.get("settings", {}),
            system_words=frozenset(about.get("system_words", ())),
            rows=[it for it in rows.values() if it.entries],
            columns=list(columns.values()),
            entries=entries,
        )


def _spans(frame: pl.DataFrame) -> dict[TableKey, tuple[int, int]]:
    """The offset and length of each table's rows, which stand together."""
    grouped = frame.with_row_index().group_by("paper_id", "table_id")
    spans = grouped.agg(pl.col("index").min(), pl.len())
    return {(paper, table): (start, length) for paper, table, start, length in spans.iter_rows()}


def _line(axis: Literal["row", "column"], cell: Row, stored: Row) -> Line:
    """A table that is typed in a paper file has no stored lines, and is known by its labels."""
    key: str = cell[f"{axis}_label_key"]
    return Line(
        axis,
        cell[f"{axis}_label"],
        name_key=stored.get("name_key", key),
        last_key=stored.get("last_key", key),
        words=frozenset(stored.get("words", ())),
        marks=frozenset(stored.get("marks", ())),
        cites=frozenset(stored.get("cites", ())),
        taken_from=frozenset(stored.get("taken_from", ())),
        is_summary=stored.get("is_summary", False),
    )


def _numbers(cell: Row) -> list[tuple[int | None, Printed]]:
    if cell["status"] == "multiple":
        return list(enumerate(printed_parts(cell["text"], cell["parts"])))
    if cell["status"] != "number":
        return []
    found = _NUMBER.match(cell["text"].lstrip("*_+"))
    return [
        (None, Printed(found[0] if found else cell["digits"], cell["value"], cell["tolerance"]))
    ]
