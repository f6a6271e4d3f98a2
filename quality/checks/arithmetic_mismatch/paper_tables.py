"""Reads the tables of each paper that prints averages, totals or differences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from quality.annotations import Annotations, TableAnnotations
from quality.checks.base import read_sql
from warehouse.reader import Reader

Axis = Literal["row", "column"]

_CELLS_PER_FETCH = 10_000


@dataclass(frozen=True, slots=True)
class PrintedCell:
    """A cell as the warehouse holds it."""

    cell_id: str
    row_label: str
    column_label: str
    text: str
    digits: str | None
    value: float | None
    rounding_tolerance: float | None
    parts: list[float] | None
    unit: str | None
    status: str
    location: str
    second_hand: bool


@dataclass(frozen=True)
class Summary:
    """A row or column whose label calls it an average or a total."""

    axis: Axis
    label: str
    kind: str
    words: str
    explicit: bool


@dataclass(frozen=True, slots=True)
class PrintedDelta:
    """A difference, percentage of change or speed-up, as `internal.deltas` holds it."""

    cell_id: str
    layout: str
    text: str
    digits: str
    unit: str | None
    score: str | None


class PaperTable(NamedTuple):
    """A table's cells in the order printed, with those that seem to be computed from others."""

    paper_id: str
    id: str
    caption: str
    """With the table's footnotes after it."""
    cells: Sequence[PrintedCell]
    summaries: Sequence[Summary] = ()
    deltas: Sequence[PrintedDelta] = ()
    annotations: TableAnnotations = TableAnnotations()

    @property
    def key(self) -> str:
        return f"{self.paper_id}/{self.id}"

    def typed(self, cell: PrintedCell) -> dict[str, str]:
        """What the paper file says about a cell."""
        return self.annotations.of_cell(cell.row_label, cell.column_label)


def read_papers(reader: Reader, paper_ids: Sequence[str]) -> Iterator[tuple[str, list[PaperTable]]]:
    """One paper's cells at a time are held in memory, so run no other query between papers."""
    summaries = reader.grouped("table_key", read_sql(__file__, "summaries"))
    deltas = reader.grouped("table_key", read_sql(__file__, "deltas"))
    annotations = Annotations(reader)
    cursor = reader.connection.execute(read_sql(__file__, "paper_cells"), [paper_ids])
    rows = chain.from_iterable(iter(partial(cursor.fetchmany, _CELLS_PER_FETCH), []))
    for paper_id, of_paper in groupby(rows, key=itemgetter(0)):
        tables = [
            PaperTable(
                paper_id,
                table_id,
                caption,
                [PrintedCell(*it[3:]) for it in cells],
                [Summary(**it["summary"]) for it in summaries.get(f"{paper_id}/{table_id}", ())],
                [PrintedDelta(**it["delta"]) for it in deltas.get(f"{paper_id}/{table_id}", ())],
                annotations.of_table(paper_id, table_id),
            )
            for (table_id, caption), cells in groupby(of_paper, key=itemgetter(1, 2))
        ]
        yield paper_id, tables
