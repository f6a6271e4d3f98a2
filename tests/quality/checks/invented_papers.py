"""Papers of a few tables, written as text and loaded into one in-memory database."""

from contextlib import contextmanager
from functools import partial

from tasks.extract.statements import extract_statements
from tasks.load.document_cache import ReadSource
from tasks.load.file_rows import Source
from tasks.load.papers import source_rows
from tasks.load.sources import synchronize
from tasks.load.vocabulary import load_vocabulary
from tasks.project.layout import Project
from tasks.read.document import Document, Passage, PrintedCell, PrintedRow, PrintedTable
from tasks.read.references import parse_printed_references
from warehouse.writer import in_memory


def paper(*tables, text="", references=(), **front_matter):
    """A table is lines of cells between bars. A first line with no bar is its caption."""
    printed = []
    for number, table in enumerate(tables, 1):
        lines = table.splitlines()
        caption = None if "|" in lines[0] else lines.pop(0)
        rows = [
            PrintedRow([PrintedCell(it.strip()) for it in line.split("|")], f":{at}")
            for at, line in enumerate(lines, 100 * number)
        ]
        printed.append(
            PrintedTable(rows, f"Table {number}", caption=caption, header_rows=1, label_columns=1)
        )
    return Document(
        printed,
        passages=[Passage("paragraph", text, ":1")] if text else [],
        references=parse_printed_references([(it, ":900") for it in references]),
        **front_matter,
    )


def transposed(table):
    rows = [line.split("|") for line in table.splitlines()]
    return "\n".join("|".join(column) for column in zip(*rows, strict=True))


@contextmanager
def loaded(folder, papers):
    project = Project(folder)
    with in_memory(project.warehouse) as writer:
        vocabulary, _ = load_vocabulary(project, writer)

        def rows(name):
            read = ReadSource(name, papers[name], extract_statements(papers[name]))
            return source_rows(name, read, vocabulary)

        sources = [Source(name, partial(rows, name), "1") for name in papers]
        synchronize(project, writer, "paper", sources, gated=False)
        assert len(writer.rows("from internal.papers")) == len(papers)
        yield writer


def by_paper(results):
    found = {}
    for result in results:
        found.setdefault(result.subject.paper_id, []).append(result)
    return found
