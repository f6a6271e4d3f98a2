"""The document that a paper file names as its `source`."""

import re
import unicodedata
from dataclasses import replace

from quality.causes import Cause
from tasks.load.document_cache import ReadSource, read_source
from tasks.load.file_rows import FileRows
from tasks.project.layout import Project
from tasks.project.papers import Paper, Table
from tasks.project.problems import FieldPath, InputError, suggest
from tasks.project.yaml_files import YamlFile
from tasks.read.document import Document
from tasks.read.named_grids import NamedGrid, grid_of, named_grids
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.names import name_key
from warehouse.rows.annotations import PdfSourceRow
from warehouse.rows.papers import PassageRow, SourceTextRow

# Formulas come out of a PDF as "2 . 182".
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|\.\d+")
_SPACED_DECIMAL = re.compile(r"(?<!\d)(\d+)(?: ?[.:] |\ \.|,|\{\.\})(\d+)")
_LONGEST_NUMBER = 20
_FEWEST_WORDS_IN_PAPER = 1000
_UNREAD = Cause(
    "Part of a paper could not be read, so no check has seen that part.",
    "Make another format of the paper its `source`, such as its LaTeX or its PDF. Or type a "
    "missing table as a `grid`.",
    priority="high",
)
_PROSE_TABLE = Cause(
    "A table was not read as cells, and seems to hold prose, such as a prompt or an example.",
    "If it does hold results, type it as a `grid`.",
    priority="low",
)
_SOURCE_MISSING = Cause(
    "A paper's `source` is not there, so only the tables that were typed are checked.",
    "Put the file back, or correct the path.",
    priority="high",
)


def numbers_and_words(document: Document) -> SourceTextRow:
    text = unicodedata.normalize("NFKC", document.text).lower()
    words = re.findall(r"[^\W\d_]+|\d+", text)
    numbers = {it.replace(",", "") for it in _NUMBER.findall(text)}
    numbers |= {".".join(it) for it in _SPACED_DECIMAL.findall(text)}
    # An excerpt cannot show that a number is nowhere in the paper.
    has_both_ends = "abstract" in text and ("references" in text or "bibliography" in text)
    has_every_number = set(document.gaps) <= set(document.prose_gaps)
    return SourceTextRow(
        whole=has_both_ends and len(words) >= _FEWEST_WORDS_IN_PAPER and has_every_number,
        numbers=sorted(it for it in numbers if it.isascii() and len(it) <= _LONGEST_NUMBER),
        words=sorted(set(words)),
    )


class PaperSource:
    """Hands out the tables of a paper's source."""

    def __init__(self, file: YamlFile, read: ReadSource | None) -> None:
        self.read = read
        self.name = read.name if read else ""
        self.summaries = read.statements.summaries if read else {}
        """The averages and totals of each table, as the reader laid it out."""
        self.tables = {it.name: it for it in named_grids(read.document.tables)} if read else {}
        self.unannotated = dict(self.tables)
        """The tables that no `from` has asked for."""
        self.loaded: dict[str, LoadedTable] = {}
        """By name, the tables whose cells have been loaded."""
        self._file = file

    def take(self, table: Table, path: FieldPath) -> NamedGrid:
        """The table that `from` names, by its number or by its LaTeX label or HTML id."""
        typed = table.from_source or ""
        if not self.name:
            raise self._file.error(path, "Give the paper a `source` to take this table from.")
        keys = (name_key(typed), name_key(f"Table {typed}"))
        matches = (
            each
            for each in self.tables.values()
            if name_key(each.name) in keys or each.printed.anchor == typed
        )
        if not (found := self.tables.get(typed) or next(matches, None)):
            fix = f"{suggest(typed, self.tables)} `remeasure tables` shows what it has."
            raise self._file.error(path, f'{self.name} has no table "{typed}". {fix}')
        self.unannotated.pop(found.name, None)
        if layout := table.model_dump(include={"header_rows", "label_columns"}, exclude_none=True):
            return replace(found, grid=grid_of(replace(found.printed, **layout)))
        return found

    def add_text(self, paper: Paper, file_rows: FileRows) -> None:
        """Add its passages, its words, and a notice for whatever could not be read."""
        if not self.read:
            return
        document = self.read.document
        file_rows.add(numbers_and_words(document))
        file_rows.extend(
            PassageRow(
                paper_id=paper.id,
                position=at,
                kind=it.kind,
                section=it.section,
                text=it.text,
                location=self.name + it.place,
            )
            for at, it in enumerate(document.passages)
        )
        if not self.tables and not paper.tables:
            file_rows.notice("load", paper.id, f"No table was found in {self.name}.", _UNREAD)
        for gap in document.gaps:
            cause = _PROSE_TABLE if gap in document.prose_gaps else _UNREAD
            file_rows.notice("load", paper.id, f"{self.name}: {gap}", cause)


def open_source(
    paper: Paper, file: YamlFile, project: Project, file_rows: FileRows
) -> ReadSource | None:
    """None if the paper file names no source, or can do without one that is not there."""
    if not (typed := paper.source):
        return None
    try:
        # The same path may come to mean another file, when that one appears.
        file_rows.inputs += map(project.relative, project.candidates(typed, file.name))
        path = project.locate(typed, file.name)
        if path.exists() or not paper.tables or any(it.from_source for it in paper.tables):
            read = read_source(project, path)
            if path.suffix.lower() == ".pdf":
                stat = path.stat()
                file_rows.add(
                    PdfSourceRow(name=read.name, size=stat.st_size, modified_ns=stat.st_mtime_ns)
                )
            return read
    except InputError as error:
        raise file.error(("source",), str(error)) from None
    # Papers are often kept out of git, and this file's grids are all typed.
    file_rows.notice("load", paper.id, f"Its source, {typed}, does not exist.", _SOURCE_MISSING)
    return None
