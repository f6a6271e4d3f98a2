"""Sets each cell's origin, and stores what finds one result in two tables or two papers."""

from collections.abc import Iterator, Mapping

from quality.labels import LABEL_JOINER
from tasks.extract.provenance import caption_settings, marks_in
from tasks.load.file_rows import FileRows
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.read.document import Document
from tasks.read.references import arxiv_id
from tasks.resolve.line_names import line_name, shortened_title_keys, system_in_title
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.names import prose_key, surname_key, tokens_of
from tasks.resolve.origins import Axis, LineOrigin, Origins
from warehouse.rows.papers import CellRow, PaperRow, QuoteRow
from warehouse.rows.provenance import (
    PaperIdentityRow,
    PaperReferenceRow,
    TableLineRow,
    TableSettingsRow,
)

_LONGEST_REFERENCE = 1000


def add_provenance(paper: LoadedPaper) -> None:
    rows, document = paper.file_rows, paper.document
    origins = Origins(
        document, paper.statements.provenance, paper.tables.values(), paper.vocabulary
    )
    for table in paper.tables.values():
        lines = origins.of_lines(table)
        _set_origins(table, lines, origins)
        rows.extend(_line_rows(paper, table, lines))
        settings = caption_settings(table.printed.caption or "")
        rows.add(TableSettingsRow(table_id=table.id, name=table.name, settings=settings))
    typed = {it.cell_id for it in rows.of(QuoteRow)}
    for cell in rows.of(CellRow) if typed else ():
        if cell.cell_id in typed:
            cell.origin = "quoted"
    rows.add(_identity(rows.of(PaperRow)[0], document))
    rows.extend(_references(document, rows))


def _set_origins(
    table: LoadedTable, lines: Mapping[tuple[Axis, str], LineOrigin], origins: Origins
) -> None:
    for row, cells in table.cells.items():
        for column, cell in cells.items():
            if cell.status in ("text", "tick", "missing"):
                continue
            line = lines.get(("row", row)) or lines["column", column]
            source = origins.of_marks(table.name, cell.text) or line.source
            cell.origin = cell.origin or source.origin


def _line_rows(
    paper: LoadedPaper, table: LoadedTable, lines: Mapping[tuple[Axis, str], LineOrigin]
) -> Iterator[TableLineRow]:
    own_system = system_in_title(paper.document.title)
    labels: list[tuple[Axis, str]] = [("row", it) for it in table.cells]
    labels += [("column", it) for it in table.grid.columns]
    for axis, label in labels:
        # A label may repeat one of its row's cells, such as a size, which is compared as a cell.
        texts = {it.text for it in table.cells[label].values()} if axis == "row" else set()
        named = LABEL_JOINER.join(it for it in label.split(LABEL_JOINER) if it not in texts)
        name = line_name(named or label, paper.vocabulary, own_system)
        line = lines.get((axis, label))
        yield TableLineRow(
            table_id=table.id,
            axis=axis,
            label=label,
            name_key=name.key,
            last_key=name.last_key,
            words=name.words,
            marks=marks_in(label),
            cites=line.cites if line else [],
            taken_from=list(line.source.references) if line else [],
        )


def _identity(paper: PaperRow, document: Document) -> PaperIdentityRow:
    title, day = paper.title or document.title or "", paper.published or paper.version_date
    return PaperIdentityRow(
        paper_id=paper.paper_id,
        arxiv=paper.arxiv or document.arxiv,
        title_key=prose_key(title) or None,
        shortened_title_keys=shortened_title_keys(title),
        author_key=surname_key(paper.first_author or document.first_author or ""),
        year=day.year if day else None,
        system_words=list(tokens_of(system_in_title(title) or "")),
    )


def _references(document: Document, rows: FileRows) -> Iterator[PaperReferenceRow]:
    for it in document.references:
        yield PaperReferenceRow(
            key=it.key,
            arxiv=it.arxiv,
            title_key=prose_key(it.title or "") or None,
            author_key=surname_key(it.first_author or ""),
            year=it.year,
            text_key=prose_key(it.text[:_LONGEST_REFERENCE]),
        )
    for link in sorted({link for it in rows.of(TableLineRow) for link in it.cites + it.taken_from}):
        if link.startswith("http") and (arxiv := arxiv_id(link)):
            yield PaperReferenceRow(key=link, arxiv=arxiv)
