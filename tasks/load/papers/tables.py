"""Loads the tables that a paper file lists, with the meanings and factors that it gives them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar, get_args

from quality.causes import UNKNOWN_FACTORS, Cause
from tasks.extract.deltas import deltas_in
from tasks.extract.summaries import Summary, find_summaries
from tasks.load.cell_rows import (
    MeaningLoader,
    TableLoader,
    cell_id,
    label_reading,
    printed_columns,
    summary_rows,
)
from tasks.load.file_rows import FileRows
from tasks.load.papers.annotations import add_annotations
from tasks.load.papers.inferred.deltas import delta_rows
from tasks.load.papers.source import PaperSource
from tasks.load.table_layouts import layout_rows
from tasks.project.claims import Annotations, Claim, Quotation
from tasks.project.papers import ColumnEntry, Derivation, Paper, RowEntry, Table
from tasks.project.problems import FieldPath, suggest
from tasks.project.yaml_files import YamlFile
from tasks.read.cell_context import settle_cells, settle_nans
from tasks.read.cells import read_cell
from tasks.read.document import PrintedCell, PrintedRow, PrintedTable
from tasks.read.grids import Grid, GridError, GridRow, read_grid
from tasks.read.named_grids import NamedGrid
from tasks.resolve.factors import factor_keys, known_factors
from tasks.resolve.labels import (
    LabelReading,
    metric_origin,
    names_no_system,
)
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.meanings import Aspect, Meaning, PaperText
from tasks.resolve.metrics import metric_named
from tasks.resolve.names import name_key
from tasks.resolve.vocabulary import Spellings, Vocabulary
from warehouse.reader import Row
from warehouse.rows.note_claims import QuotedFactorsRow
from warehouse.rows.papers import CellRow, DerivationRow, QuoteRow, TableEntryRow

_SUMMARY_LABEL = re.compile(r"((avg|average|mean|diff|difference|delta|Δ|∆)\.? ?)+", re.IGNORECASE)
_ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
_OTHER_ANNOTATIONS = ("runs", "uncertainty_kind", "second_hand")

_NO_ENTRY = RowEntry()

Entry = TypeVar("Entry")
_UNSTATED_FORMULA = Cause(
    "A column's heading calls it an average or a difference, but its formula is not known.",
    "Give the column its formula under `derived`, or say `derived: false` if it is a measurement.",
)


@dataclass
class ReadTable:
    """A loaded table, with its cells by row and column label."""

    id: str
    columns: list[str]
    measured_columns: list[str]
    """Those that hold neither ticks nor derived numbers."""
    rows: dict[str, dict[str, CellRow]] = field(default_factory=dict)


class PaperTables:
    """Adds the cells of the tables that a paper file lists, and keeps them for its claims."""

    def __init__(
        self,
        paper: Paper,
        file: YamlFile,
        source: PaperSource,
        vocabulary: Vocabulary,
        file_rows: FileRows,
    ) -> None:
        self.paper = paper
        self.file = file
        self.source = source
        self.vocabulary = vocabulary
        self.file_rows = file_rows
        self.names = Spellings(vocabulary.names)
        sentences = source.read.statements.sentences if source.read else []
        self.text = PaperText(sentences, source.read and source.read.document.title, vocabulary)
        self.tables: dict[str, ReadTable] = {}
        self.typed: dict[str, LoadedTable] = {}
        """Those with a `grid`, by their ids."""
        self._defaults: Row = {
            "paper_id": paper.id,
            "annotated": True,
            "second_hand": paper.second_hand,
        }
        self._row_factors: list[tuple[Iterable[CellRow], Mapping[str, str | None], bool]] = []
        """Each row's cells, its factors, and whether it lacks the techniques it does not name."""
        self._quoting: list[CellRow] = []
        """The cells of the quoted rows that have no factors of their own."""
        for at, table in enumerate(paper.tables):
            if table.id in self.tables:
                raise file.error(("tables", at, "id"), "Another table has this id. Rename one.")
            self.tables[table.id] = self._read(table, ("tables", at))
            entry = file.location(("tables", at))
            file_rows.add(TableEntryRow(paper_id=paper.id, table_id=table.id, location=entry))
        self._settle_factors()

    def find(self, typed: str, labels: Sequence[str], what: str, path: FieldPath) -> str:
        """The label that `typed` refers to, whatever its case, spaces and hyphens."""
        if typed in labels:
            return typed
        alike = [label for label in labels if name_key(label) == name_key(typed)]
        if len(alike) != 1:
            raise self.file.error(path, f'There is no {what} "{typed}". {suggest(typed, labels)}')
        return alike[0]

    def add_prose_cell(self, claim: Claim, location: str) -> CellRow:
        """Add the number that a `value` claim gives, as a cell with no table."""
        loader = MeaningLoader(self.file_rows, None, self.vocabulary)
        factors = known_factors(self.names.system(claim.factors))
        cell = CellRow(
            cell_id=f"{self.paper.id}/{claim.id}",
            caption=claim.caption,
            row_label=claim.id,
            row_label_key=self.vocabulary.label_key(claim.id),
            position=len(self.file_rows.of(CellRow)),
            location=location,
            described=True,
            derived=False,
            factors=factors,
            factor_keys=factor_keys(factors, self.paper.id, self.vocabulary),
            metric_origin="named",
            **self._defaults | _add_meanings(loader, claim, row=claim.id),
            **printed_columns(read_cell(claim.value or "")),
        )
        self._settle_role(cell)
        self.file_rows.add(cell)
        self._add_quotes([cell], claim.quotes)
        return cell

    def _read(self, table: Table, path: FieldPath) -> ReadTable:
        if table.from_source:
            taken = self.source.take(table, (*path, "from"))
            grid, file = taken.grid, self.source.name
            if table.caption:
                # A person's caption may say what NaN means. The source's grid is shared.
                settle_nans(
                    grid := deepcopy(grid),
                    [table.caption, taken.printed.caption or "", *taken.printed.footnotes],
                )
            # A person's caption is often only "Table 2", and says less than the printed one.
            printed = replace(taken.printed, caption=taken.printed.caption or table.caption)
            printed.name = printed.name or taken.name
        else:
            grid, file = self._typed_grid(table, path), self.file.name
            printed = PrintedTable([], caption=table.caption)
        named = NamedGrid(table.id, grid, printed, taken.position if table.from_source else None)
        loader = TableLoader(self.file_rows, named, self.text, self.vocabulary)
        of_table = self._defaults | {"caption": table.caption or printed.caption}
        of_table |= _add_meanings(loader, table)
        labels = [row.label for row in grid.rows]
        row_entries = self._entries(table.rows, labels, "row", (*path, "rows"))
        entries = self._entries(table.columns, grid.columns, "column", (*path, "columns"))
        is_as_read = table.from_source and (table.header_rows, table.label_columns) == (None, None)
        summaries = self.source.summaries[taken.name] if is_as_read else find_summaries(grid)
        self._add_summaries(table, summaries, {"row": row_entries, "column": entries})
        checked = {it.label for it in summaries if it.axis == "column"}
        deltas = [
            it
            for it in deltas_in(table.id, grid, of_table["caption"])
            if "derived" not in row_entries.get(it.row, _NO_ENTRY).model_fields_set
            and "derived" not in entries.get(it.column, _NO_ENTRY).model_fields_set
        ]
        checked |= {it.column for it in deltas}
        columns = {
            it: entries.get(it) or self._unstated(table, it, grid, it in checked)
            for it in grid.columns
        }
        ticks = {it for row in grid.rows for it, cell in row.cells.items() if cell.status == "tick"}
        measured = [it for it, entry in columns.items() if not entry.derived and it not in ticks]
        read = ReadTable(table.id, grid.columns, measured)

        of_columns = {
            label: of_table
            | _add_meanings(loader, entry, column=label)
            | {
                "factors": self.names.system(table.factors)
                | self._whole_label(label)
                | self.names.system(entry.factors),
                "metric_origin": metric_origin(
                    label, entry, table, len(measured) == 1, self.vocabulary
                ),
                "derived": entry.derived is not None,
            }
            for label, entry in columns.items()
        }

        for row in grid.rows:
            entry = row_entries.get(row.label, _NO_ENTRY)
            reading = label_reading(row.label, self.vocabulary)
            described = reading.complete or "factors" in entry.model_fields_set
            of_row = _add_meanings(loader, entry, row=row.label) | {"described": described}
            if entry.derived:
                of_row["derived"] = True
            # Where the systems are the columns, a row's label names a dataset or a metric.
            if entry.metric:
                of_row["metric_origin"] = "named"
            elif not (described or entry.dataset):
                # Without a claim, no check would use the factors of a source's rows.
                if self.paper.claims or not table.from_source:
                    self._list_as_unresolved(table, row, reading)
                if names_no_system(row.label):
                    of_row["metric_origin"] = "doubtful"
            cells = read.rows[row.label] = loader.add_cells(
                self.paper.id, file, row, of_columns, of_row
            )
            for label, cell in cells.items():
                self._settle_role(cell, columns[label].derived)
            row_factors = reading.factors | self.names.system(entry.factors)
            self._row_factors.append(
                (cells.values(), row_factors, described and not reading.relative)
            )
            self._add_quotes(cells.values(), entry.quotes)
            if entry.quotes and not (described or row_factors):
                self._quoting += cells.values()
        self.file_rows.extend(layout_rows(named, read.rows))
        add_annotations(self.paper.id, table, row_entries, entries, read.rows, self.file_rows)
        self.file_rows.extend(delta_rows(self.paper.id, table.id, deltas, read.rows))
        for label, column in columns.items():
            if column.derived:
                self._derive(read, label, column.derived, (*path, "columns", label, "derived"))
        if table.from_source:
            loaded = LoadedTable(taken.name, table.id, taken.printed, grid, read.rows)
            self.source.loaded.setdefault(taken.name, loaded)
        else:
            # The rules for sentences read a table's first printed row.
            headings = PrintedRow([PrintedCell(it) for it in ("", *grid.columns)], "")
            printed = replace(printed, rows=[headings])
            self.typed[table.id] = LoadedTable(table.id, table.id, printed, grid, read.rows)
        return read

    def _settle_role(self, cell: CellRow, formula: Derivation | None = None) -> None:
        """A person's `metric` makes a cell a score, and `derived` with a baseline a difference."""
        if formula and (formula.baseline_row or formula.baseline_column):
            cell.role, cell.better = "difference", None
        elif cell.metric and cell.method == "person" and cell.role != "difference":
            origin = cell.metric_origin
            if origin == "named" or (origin == "inherited" and cell.role in (None, "score")):
                entry, common = self.vocabulary.metrics.get(cell.metric), metric_named(cell.metric)
                cell.role = "size" if common and common.is_cost else "score"
                cell.better = (entry and entry.direction) or (common and common.better)

    def _add_summaries(
        self,
        table: Table,
        summaries: Iterable[Summary],
        entries: Mapping[str, Mapping[str, RowEntry | ColumnEntry]],
    ) -> None:
        """What a person says under `derived` takes the place of what its label suggests."""
        inferred = [
            it
            for it in summaries
            if "derived" not in entries[it.axis].get(it.label, _NO_ENTRY).model_fields_set
        ]
        self.file_rows.extend(summary_rows(self.paper.id, table.id, inferred))

    def _add_quotes(self, cells: Iterable[CellRow], quotes: Quotation | None) -> None:
        if not quotes:
            return
        self.file_rows.extend(
            QuoteRow(
                cell_id=cell.cell_id,
                quoted_paper=quotes.paper or self.paper.id,
                quoted_table=quotes.table,
                quoted_row=quotes.row,
                quoted_row_key=self.vocabulary.label_key(quotes.row),
                quoted_column=quotes.column,
                quoted_column_key=quotes.column and self.vocabulary.label_key(quotes.column),
            )
            for cell in cells
            if not cell.derived
        )

    def _typed_grid(self, table: Table, path: FieldPath) -> Grid:
        path = (*path, "grid")
        first_line = self.file.text_starts.get(path) or self.file.line(path)
        try:
            grid = read_grid(table.grid or "", table.label_columns or 1, first_line)
        except GridError as error:
            raise self.file.error(path, str(error), error.line) from None
        settle_cells(grid, [table.caption or ""])
        return grid

    def _entries(
        self, typed: Mapping[str, Entry], labels: Sequence[str], what: str, path: FieldPath
    ) -> dict[str, Entry]:
        return {self.find(key, labels, what, (*path, key)): entry for key, entry in typed.items()}

    def _unstated(self, table: Table, label: str, grid: Grid, checked: bool) -> ColumnEntry:
        """A column with no entry. One headed `Avg.` or `Δ` must stay out of means over columns."""
        if not (_SUMMARY_LABEL.fullmatch(label) and len(grid.columns) > 2):
            return ColumnEntry()
        if not checked:
            detail = (
                "It is taken to be derived, and is not checked. Say what it is under `derived`."
            )
            self.file_rows.notice(
                "cells", f"{self.paper.id}/{table.id}/{label}", detail, _UNSTATED_FORMULA
            )
        return ColumnEntry(derived=Derivation(of=[]))

    def _whole_label(self, label: str) -> dict[str, str]:
        reading = label_reading(label, self.vocabulary)
        return reading.factors if reading.complete else {}

    def _list_as_unresolved(self, table: Table, row: GridRow, reading: LabelReading) -> None:
        parts = " or ".join(f'"{part}"' for part in reading.unresolved)
        why = f"The vocabulary does not resolve {parts}." if parts else "It builds on another row."
        subject = f"{self.paper.id}/{table.id}/{row.label}"
        self.file_rows.notice(
            "vocabulary", subject, f"{why} Give the row's `factors`.", UNKNOWN_FACTORS
        )

    def _derive(self, table: ReadTable, label: str, formula: Derivation, path: FieldPath) -> None:
        operands = [
            column for column in table.measured_columns if column != formula.baseline_column
        ]
        if formula.of is not None:
            operands = [self.find(typed, table.columns, "column", path) for typed in formula.of]
        base_row = base_column = None
        if formula.baseline_row:
            base_row = self.find(formula.baseline_row, list(table.rows), "row", path)
        if formula.baseline_column:
            base_column = self.find(formula.baseline_column, table.columns, "column", path)

        id_at = partial(cell_id, self.paper.id, table.id)
        self.file_rows.extend(
            DerivationRow(
                cell_id=id_at(row, label),
                measure=formula.measure if base_row or base_column else "average",
                operand_cell=id_at(row, column),
                baseline_cell=(base_row or base_column)
                and id_at(base_row or row, base_column or column),
            )
            for row, cells in table.rows.items()
            if label in cells and cells[label].status == "number"
            for column in operands
        )

    def _settle_factors(self) -> None:
        """Merge each row's factors into its cells, with the levels that omissions imply.

        Leaving a technique out of a label means something only in a paper that uses it.
        """
        named: dict[str | None, set[str]] = {}
        for cells, row_factors, _ in self._row_factors:
            for cell in cells:
                named.setdefault(cell.table_id, set()).update(cell.factors, row_factors)
        used = set().union(*named.values())
        omitted = {name: level for name, level in self.vocabulary.omitted.items() if name in used}
        # Many cells have the same factors, and share one copy of them.
        settled: dict[object, tuple[dict[str, str], dict[str, str]]] = {}
        for cells, row_factors, omits in self._row_factors:
            for cell in cells:
                merged = {**(omitted if omits else {}), **cell.factors, **row_factors}
                if (key := tuple(merged.items())) not in settled:
                    factors = known_factors(merged)
                    settled[key] = factors, factor_keys(factors, self.paper.id, self.vocabulary)
                cell.factors, cell.factor_keys = settled[key]
        self.file_rows.extend(
            QuotedFactorsRow(
                cell_id=it.cell_id, left_out=sorted(omitted.keys() - named[it.table_id])
            )
            for it in self._quoting
        )


def _add_meanings(
    loader: MeaningLoader, given: Annotations, row: str | None = None, column: str | None = None
) -> Row:
    """Store what a person says of a table, row or column. Returns the CellRow fields for it."""
    typed = {it: str(value) for it in _ASPECTS if (value := getattr(given, it)) is not None}
    meanings = {aspect: Meaning(value, "person", value) for aspect, value in typed.items()}
    others = {it: value for it in _OTHER_ANNOTATIONS if (value := getattr(given, it)) is not None}
    return loader.add_meanings(meanings, row, column) | others
