"""A paper file as rows of the warehouse.

`source` opens the document that it names, `tables` gives the cells their meaning, and `claims`
ties each typed claim to its cells. `inferred` does that for what the source itself states.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from quality.causes import Cause
from tasks.load.cell_rows import add_unannotated, label_reading, summary_rows
from tasks.load.document_cache import ReadSource, rule_errors_as_input_error
from tasks.load.file_rows import FileRows
from tasks.load.paper_metadata import metadata_rows
from tasks.load.papers.claims import add_claims
from tasks.load.papers.inferred import add_inferred
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.load.papers.related_cells import add_ablations
from tasks.load.papers.sentence_entries import SentenceEntries, read_sentence_entries
from tasks.load.papers.source import PaperSource, open_source
from tasks.load.papers.tables import PaperTables
from tasks.project.layout import Project
from tasks.project.papers import Paper
from tasks.project.problems import suggest
from tasks.project.validation import validate
from tasks.project.yaml_files import YamlFile
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.mentions import MentionIndex
from tasks.resolve.names import prose_key
from tasks.resolve.techniques import techniques_of
from tasks.resolve.vocabulary import Spellings, Vocabulary
from warehouse.rows.papers import CellRow, PaperRow
from warehouse.rows.techniques import TechniqueRow

_UNKNOWN_METRIC = Cause(
    "A metric is not in the vocabulary, so its values cannot be ranked or held to a range.",
    "Correct its spelling, or list it under `metrics` in vocabulary.yaml with its `direction`, "
    "`range` and `margin`.",
)


@dataclass(frozen=True, eq=False)
class PaperCells:
    """A paper's cells and its text, to which a note's statements are tied."""

    id: str
    read: ReadSource | None
    """None if the paper file has no source."""
    tables: dict[str, LoadedTable]
    """The source's by their names in it, and then the typed ones by their ids."""
    file_rows: FileRows
    """Its cells and typed claims, without what is inferred from its own sentences."""
    sentence_entries: SentenceEntries

    @cached_property
    def mentions(self) -> MentionIndex:
        sentences = self.read.statements.sentences if self.read else []
        (paper,) = self.file_rows.of(PaperRow)
        return MentionIndex(self.tables.values(), sentences, paper.title)


def paper_cells(file: YamlFile, project: Project, vocabulary: Vocabulary) -> PaperCells:
    paper = validate(Paper, file)
    file_rows = FileRows(paper.id)
    read = open_source(paper, file, project, file_rows)
    source, tables = _add_cells(paper, file, read, vocabulary, file_rows)
    loaded = {name: source.loaded[name] for name in source.tables}
    typed = {f"{at} (typed)" if at in loaded else at: it for at, it in tables.typed.items()}
    loaded |= {name: replace(it, name=name) for name, it in typed.items()}
    return PaperCells(paper.id, read, loaded, file_rows, SentenceEntries(paper.sentences))


def paper_rows(file: YamlFile, project: Project, vocabulary: Vocabulary) -> FileRows:
    paper = validate(Paper, file)
    file_rows = FileRows(paper.id)
    read = open_source(paper, file, project, file_rows)
    _add_paper(paper, file, read, vocabulary, file_rows)
    return file_rows


def source_rows(paper_id: str, read: ReadSource, vocabulary: Vocabulary) -> FileRows:
    """The rows of a document that has no paper file."""
    document, file_rows = read.document, FileRows(paper_id)
    paper = Paper.model_construct(
        id=paper_id,
        title=document.title,
        first_author=document.first_author,
        arxiv=document.arxiv,
        arxiv_version=document.arxiv_version,
        version_date=date.fromisoformat(document.version_date) if document.version_date else None,
    )
    _add_paper(paper, YamlFile(read.name), read, vocabulary, file_rows)
    return file_rows


def _add_cells(
    paper: Paper,
    file: YamlFile,
    read: ReadSource | None,
    vocabulary: Vocabulary,
    file_rows: FileRows,
) -> tuple[PaperSource, PaperTables]:
    file_rows.extend(metadata_rows(paper, read.document if read else None))
    source = PaperSource(file, read)
    tables = PaperTables(paper, file, source, vocabulary, file_rows)
    add_claims(tables)
    add_ablations(file_rows)
    for table in source.unannotated.values():
        name = f"{table.name} of the source" if table.name in tables.tables else table.name
        cells_by_row = add_unannotated(
            file_rows,
            replace(table, name=name),
            source.name,
            vocabulary,
            paper_id=paper.id,
            second_hand=paper.second_hand,
            text=tables.text,
        )
        file_rows.extend(summary_rows(paper.id, name, source.summaries[table.name]))
        source.loaded[table.name] = LoadedTable(
            table.name, name, table.printed, table.grid, cells_by_row
        )
    return source, tables


def _add_paper(
    paper: Paper,
    file: YamlFile,
    read: ReadSource | None,
    vocabulary: Vocabulary,
    file_rows: FileRows,
) -> None:
    source, tables = _add_cells(paper, file, read, vocabulary, file_rows)
    source.add_text(paper, file_rows)
    if read:
        loaded = {name: source.loaded[name] for name in source.tables}
        entries = read_sentence_entries(tables, loaded, read.statements.sentences)
        with rule_errors_as_input_error(read.name):
            add_inferred(LoadedPaper(paper.id, *read, loaded, vocabulary, file_rows, entries))

    cells = file_rows.of(CellRow)
    file_rows.extend(_techniques_used(paper, cells, vocabulary))

    metrics = {cell.metric for cell in cells if cell.metric}
    for metric in sorted(metrics - vocabulary.metrics.keys()):
        file_rows.notice(
            "vocabulary",
            f"{paper.id}/{metric}",
            "The vocabulary has no such metric, so it has no direction, range or margin. "
            + suggest(metric, vocabulary.metrics),
            _UNKNOWN_METRIC,
        )


def _techniques_used(
    paper: Paper, cells: list[CellRow], vocabulary: Vocabulary
) -> list[TechniqueRow]:
    techniques = techniques_of(vocabulary)
    labels = {cell.row_label for cell in cells}
    names = Spellings(vocabulary.names)
    settings: list[Mapping[str, str | None]] = [
        label_reading(it, vocabulary).factors for it in labels
    ]
    settings += [names.system(row.factors) for table in paper.tables for row in table.rows.values()]
    used = {("table rows", name) for each in settings for name in techniques.of_factors(each)}
    used |= {("title", name) for name, _ in techniques.named_in(paper.title or "")}
    return [
        TechniqueRow(role=role, name=name, name_key=prose_key(name)) for role, name in sorted(used)
    ]
