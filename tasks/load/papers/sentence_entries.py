"""Applies a paper file's `sentences`, which say what a sentence is about and what it credits."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from quality.causes import Cause
from tasks.extract.sentences import Sentence
from tasks.project.papers import CellReference, SentenceEntry
from tasks.project.problems import FieldPath
from tasks.resolve.loaded_tables import LoadedTable

if TYPE_CHECKING:
    from tasks.load.papers.tables import PaperTables

_UNUSED_ENTRY = Cause(
    "An entry under `sentences` fits no sentence of the paper, so it has no effect.",
    "Copy the entry's words from the paper, or delete the entry.",
)


@dataclass(frozen=True)
class SentenceEntries:
    """The entries of one paper file. Their tables have the source's names, and exact labels."""

    entries: Sequence[SentenceEntry] = ()

    def of(
        self, sentence: str, number: str | None = None, note: Collection[str] = ()
    ) -> list[SentenceEntry]:
        """Those for a sentence, and for one `number` in it. `note` has the ids of its note."""
        return [
            it
            for it in self.entries
            if (it.doc in note if note else it.doc is None)
            and it.number in (None, number)
            and _holds(sentence, it.quote or "")
        ]

    def allows(self, sentence: str, table: str, number: str | None = None) -> bool:
        """Whether a sentence of the paper, or a number in it, may be tied to this table."""
        about = [it.about for it in self.of(sentence, number) if it.about]
        return all(isinstance(it, CellReference) and it.table == table for it in about)


def read_sentence_entries(
    tables: "PaperTables", loaded: Mapping[str, LoadedTable], sentences: Sequence[Sentence]
) -> SentenceEntries:
    """Raises InputError for a cell that is not there. A quote that is not found gets a notice."""
    entries = []
    for at, entry in enumerate(tables.paper.sentences):
        path = ("sentences", at)
        if not entry.doc and (missing := _missing(entry, sentences)):
            detail = f"{tables.file.location(path)}: {missing} The entry has no effect."
            tables.file_rows.notice(
                "load", f"{tables.paper.id}/sentences/{at + 1}", detail, _UNUSED_ENTRY
            )
        if isinstance(entry.about, CellReference):
            about = _as_printed(entry.about, tables, loaded.values(), (*path, "about"))
            entries.append(entry.model_copy(update={"about": about}))
        else:
            entries.append(entry)
    return SentenceEntries(entries)


def _holds(sentence: str, quote: str) -> bool:
    return " ".join(quote.casefold().split()) in " ".join(sentence.casefold().split())


def _missing(entry: SentenceEntry, sentences: Sequence[Sentence]) -> str | None:
    found = [it.text for it in sentences if _holds(it.text, entry.quote or "")]
    if not found:
        return "No sentence of the paper has this `quote`."
    if entry.number and not any(entry.number in it for it in found):
        return f"The quoted sentence does not have the number {entry.number}."
    return None


def _as_printed(
    typed: CellReference, tables: "PaperTables", loaded: Iterable[LoadedTable], path: FieldPath
) -> CellReference:
    by_id = {it.id: it for it in loaded}
    table = by_id[tables.find(typed.table, list(by_id), "table", (*path, "table"))]
    if not (typed.row and typed.column):
        return typed.model_copy(update={"table": table.name})
    row = tables.find(typed.row, list(table.cells), "row", (*path, "row"))
    column = tables.find(typed.column, table.grid.columns, "column", (*path, "column"))
    cell = table.cells[row].get(column)
    if not (cell and (cell.digits or cell.parts)):
        raise tables.file.error(path, f'The cell at "{row}" and "{column}" holds no number.')
    return typed.model_copy(update={"table": table.name, "row": row, "column": column})
