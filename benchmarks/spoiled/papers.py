"""Reads a folder of real papers, and loads each as `audit` does."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tasks.extract.statements import extract_statements
from tasks.load.document_cache import ReadSource
from tasks.load.papers import source_rows
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.load.vocabulary import load_vocabulary
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.read.document import Document
from tasks.read.formats import SUFFIXES, read_document
from tasks.read.named_grids import named_grids
from tasks.resolve.figures.context import Context
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.papers import CellRow
from warehouse.writer import in_memory


def read_folder(folder: Path) -> Iterator[tuple[str, Document]]:
    for path in sorted(it for it in folder.iterdir() if it.name.lower().endswith(SUFFIXES)):
        try:
            document = read_document(path, path.name)
        except InputError as error:
            print(error, file=sys.stderr)
        else:
            yield path.name, document


def source_of(name: str, document: Document) -> ReadSource:
    return ReadSource(name, document, extract_statements(document))


def load(paper: ReadSource) -> LoadedPaper:
    rows = source_rows(paper.name, paper, _vocabulary())
    tables = {
        it.name: LoadedTable(it.name, it.name, it.printed, it.grid, {})
        for it in named_grids(paper.document.tables)
    }
    for cell in rows.of(CellRow):
        row = tables[cell.table_id or ""].cells.setdefault(cell.row_label, {})
        row[cell.column_label or ""] = cell
    return LoadedPaper(paper.name, *paper, tables, _vocabulary(), rows)


def context_of(paper: ReadSource) -> Context:
    return Context(paper.statements.sentences, paper.statements.figures, load(paper).mentions)


@cache
def _vocabulary() -> Vocabulary:
    with TemporaryDirectory() as empty:
        project = Project(Path(empty))
        with in_memory(project.warehouse) as writer:
            return load_vocabulary(project, writer)[0]
