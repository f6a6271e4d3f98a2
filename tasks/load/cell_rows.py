"""Turns a table's cells into rows: what is printed, and what it is known to mean."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from quality.labels import LABEL_JOINER
from quality.statistics.arithmetic import rounding_tolerance
from tasks.extract.summaries import Summary
from tasks.load.file_rows import FileRows
from tasks.load.table_layouts import layout_rows
from tasks.read.cells import Cell
from tasks.read.grids import GridRow
from tasks.read.named_grids import NamedGrid
from tasks.resolve.labels import LabelReading, read_label
from tasks.resolve.meanings import Aspect, Meaning, Meanings, PaperText, TableMeanings
from tasks.resolve.names import Name, protocol_name_key, resolve_split
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Row
from warehouse.rows.papers import CellRow, MeaningRow, RowCitationRow, SummaryRow, TableFootnoteRow


def cell_id(owner: str, table: str, row: str, column: str) -> str:
    # A bare slash in a row's label would let two cells have one id.
    if "/" in row:
        row = LABEL_JOINER.join(part.replace("/", "∕") for part in row.split(LABEL_JOINER))
    return f"{owner}/{table}/{row}/{column}"


@lru_cache(maxsize=2**14)
def printed_columns(cell: Cell) -> Row:
    """The fields of a CellRow that follow from the cell's text alone."""
    row: Row = {"text": cell.text, "status": cell.status, "unit": cell.unit, "digits": cell.digits}
    if cell.value is not None:
        row["value"], row["power"] = float(cell.value), cell.power
        row["rounding_tolerance"] = float(rounding_tolerance(cell.value))
    if cell.uncertainty is not None:
        row["uncertainty"] = float(cell.uncertainty)
        row["uncertainty_tolerance"] = float(rounding_tolerance(cell.uncertainty))
    if cell.parts:
        row["parts"] = [float(part) for part in cell.parts]
    return row


@lru_cache(maxsize=2**10)
def label_reading(label: str, vocabulary: Vocabulary) -> LabelReading:
    """`read_label`, cached. The result is shared, and must not be changed."""
    return read_label(label, vocabulary)


def dataset_columns(dataset: str | None, vocabulary: Vocabulary) -> Row:
    """The fields by which `internal.same_dataset` compares two rows."""
    name = vocabulary.dataset(dataset) if dataset else None
    return {
        "dataset_id": name and name.key,
        "dataset_resolved": bool(name and name.resolved),
        "dataset_languages": name and name.languages,
    }


class MeaningLoader:
    """Adds the meanings of one table, or of a number from prose, to a file's rows.

    A meaning is stored once, for the cell, row, column or table that it is about.
    """

    def __init__(self, file_rows: FileRows, table_id: str | None, vocabulary: Vocabulary) -> None:
        self._file_rows = file_rows
        self._table_id = table_id
        self._vocabulary = vocabulary

    def add_meanings(
        self, meanings: Meanings, row: str | None = None, column: str | None = None
    ) -> Row:
        """Store what is stated, and return the CellRow fields that it sets."""
        fields: Row = {}
        for aspect, meaning in meanings.items():
            fields |= self._fields(aspect, *self._store(aspect, meaning, row, column))
            if meaning.method == "person":
                fields["method"] = "person"
        return fields

    def _store(
        self, aspect: Aspect, meaning: Meaning, row: str | None, column: str | None
    ) -> tuple[str, Name]:
        name = self._resolve(aspect, meaning.value)
        value = meaning.value
        if aspect in ("system", "metric"):
            value = name.canonical or value
        self._file_rows.add(
            MeaningRow(
                table_id=self._table_id,
                row_label=row,
                column_label=column,
                aspect=aspect,
                value=value,
                name_id=name.key,
                resolved=name.resolved,
                method=meaning.method,
                words=meaning.words,
            )
        )
        return value, name

    def _resolve(self, aspect: Aspect, value: str) -> Name:
        match aspect:
            case "system":
                return self._vocabulary.system(value)
            case "dataset":
                return self._vocabulary.dataset(value)
            case "metric":
                return self._vocabulary.metric(value)
            case "split":
                return resolve_split(value)
            case "scoring":
                return Name(protocol_name_key(value) or "")
            case "shots":
                return Name(value, resolved=True)

    def _fields(self, aspect: Aspect, value: str, name: Name) -> Row:
        match aspect:
            case "dataset":
                keys = dataset_columns(value, self._vocabulary)
                return {
                    "dataset": value,
                    "dataset_name": name.canonical or value,
                    "dataset_key": protocol_name_key(value),
                    **keys,
                }
            case "split":
                return {"split": value, "split_key": name.key, "split_resolved": name.resolved}
            case "scoring":
                return {"scoring": value, "scoring_key": name.key}
            case "shots":
                return {"shots": int(value)}
        return {aspect: value}


class TableLoader(MeaningLoader):
    """Adds a table's footnotes, citations, inferred meanings and cells to a file's rows."""

    def __init__(
        self, file_rows: FileRows, table: NamedGrid, text: PaperText, vocabulary: Vocabulary
    ) -> None:
        super().__init__(file_rows, table.name, vocabulary)
        file_rows.extend(
            TableFootnoteRow(table_id=table.name, position=at, text=footnote)
            for at, footnote in enumerate(table.printed.footnotes)
        )
        file_rows.extend(
            RowCitationRow(table_id=table.name, row_label=row.label, position=at, target=target)
            for row in table.grid.rows
            for at, target in enumerate(row.cites)
        )
        self._inferred = inferred = TableMeanings(table, text, vocabulary)
        of_table = self.add_meanings(inferred.stated)
        for label, line in inferred.rows.items():
            self._add_inferred(line.meanings, label, None)
        self._of_columns: dict[str, Row] = {}
        for label, line in inferred.columns.items():
            headed = inferred.headed[label]
            others = {aspect: it for aspect, it in line.meanings.items() if aspect not in headed}
            self._add_inferred(others, None, label)
            key = {"column_label_key": vocabulary.label_key(label)}
            self._of_columns[label] = key | self.add_meanings(headed, column=label) | of_table

    def add_cells(
        self, owner: str, file: str, row: GridRow, of_columns: Mapping[str, Row], of_row: Row
    ) -> dict[str, CellRow]:
        """Add a row's cells, and return them by column.

        The fields given for the row override those for a column, and both what is inferred.
        """
        cells, location = self._file_rows.of(CellRow), file + row.place
        label_key = self._vocabulary.label_key(row.label)
        added = {}
        for column, cell in row.cells.items():
            meaning = self._inferred.of_cell(row.label, column)
            if meaning.joint:
                self._add_inferred(meaning.joint, row.label, column)
            added[column] = CellRow(
                cell_id=cell_id(owner, self._table_id or "", row.label, column),
                table_id=self._table_id,
                row_label=row.label,
                row_label_key=label_key,
                column_label=column,
                position=len(cells),
                location=location,
                bold=column in row.bold or cell.text.startswith("**"),
                underline=column in row.underlined,
                role=meaning.role,
                better=meaning.better,
                inferred_dataset=meaning.dataset,
                inferred_metric=meaning.metric,
                inferred_split=meaning.split,
                **{
                    "system": meaning.system,
                    "shots": meaning.shots,
                    **self._of_columns[column],
                    **of_columns.get(column, {}),
                    **of_row,
                    **printed_columns(cell),
                },
            )
            cells.append(added[column])
        return added

    def _add_inferred(self, meanings: Meanings, row: str | None, column: str | None) -> None:
        for aspect, meaning in meanings.items():
            self._store(aspect, meaning, row, column)


def summary_rows(paper_id: str, table_id: str, summaries: Iterable[Summary]) -> list[SummaryRow]:
    return [SummaryRow(paper_id=paper_id, table_id=table_id, **vars(it)) for it in summaries]


def add_unannotated(
    file_rows: FileRows,
    table: NamedGrid,
    file: str,
    vocabulary: Vocabulary,
    *,
    second_hand: bool,
    paper_id: str | None = None,
    document: str | None = None,
    text: PaperText | None = None,
) -> dict[str, dict[str, CellRow]]:
    """Add a table that no paper file describes, and return its cells by row and column."""
    loader = TableLoader(file_rows, table, text or PaperText([], None, vocabulary), vocabulary)
    shared = {
        "paper_id": paper_id,
        "document": document,
        "caption": table.printed.caption,
        "annotated": False,
        "described": False,
        "derived": False,
        "second_hand": second_hand,
    }
    cells = {}
    for row in table.grid.rows:
        factors = label_reading(row.label, vocabulary).factors
        stated = shared | {"factors": factors}
        cells[row.label] = loader.add_cells(paper_id or file, file, row, {}, stated)
    file_rows.extend(layout_rows(table, cells))
    return cells
