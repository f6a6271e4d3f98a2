"""The second reader's stored answers as rows.

`proposals` keeps what `paper_text` finds in the paper. Those rows depend on no note, so editing
one repeats no check of the papers. `statements` gives what a note says now, to which the check
`second_reading` joins them.
"""

from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from tasks.load.file_rows import FileRows, Source
from tasks.load.notes.linked_papers import paper_links
from tasks.load.second_readings.paper_text import PaperText
from tasks.load.second_readings.proposals import Verifier
from tasks.load.second_readings.statements import read_statements
from tasks.load.sources import synchronize
from tasks.load.vocabulary import load_vocabulary
from tasks.project.answers import answer_files, answer_folder, read_answer
from tasks.project.fingerprints import digest
from tasks.project.layout import Project
from tasks.project.problems import InputError
from warehouse.reader import Row
from warehouse.rows.papers import ClaimCellRow, ClaimRow
from warehouse.rows.second_readings import NoteStatementsRow
from warehouse.writer import Writer

_KIND = "second_reading"
_PAPERS = """
    select paper_id, source_id, fingerprint
    from internal.papers join internal.sources using (source_id)
"""
_STALE = f"select source_id from internal.sources where kind = '{_KIND}' and state = 'stale'"
_NOTES_TO_READ = """
    select distinct file
    from internal.proposed_contradictions as proposed
    join internal.document_names on name = lower(proposed.document)
    join internal.documents on documents.source_id = file
    where standing = 'current' and file not in (select source_id from internal.note_statements)
"""


def load_second_readings(project: Project, writer: Writer, context: str) -> None:
    """Whether or not a reader is configured now. The papers and notes must be loaded first."""
    vocabulary = cache(lambda: load_vocabulary(project, writer)[0])

    def rows(paper: Row, paths: list[Path]) -> FileRows:
        answers = sorted((read_answer(project, it) for it in paths), key=lambda it: it.at)
        if not any(it.proposals for it in answers):
            return FileRows(paper["paper_id"])
        verifier = Verifier(PaperText.read(writer, paper["paper_id"]), vocabulary())
        # Where two answers speak of one thing, the later is kept.
        for answer in reversed(answers):
            verifier.add(answer)
        return verifier.rows()

    sources = []
    for paper in writer.rows(_PAPERS) if project.second_readings.is_dir() else ():
        if paths := answer_files(project, paper["paper_id"]):
            stamps = [(it.name, (stat := it.stat()).st_size, stat.st_mtime_ns) for it in paths]
            name = project.relative(answer_folder(project, paper["paper_id"]))
            sources.append(
                Source(name, partial(rows, paper, paths), digest(context, paper, stamps))
            )
    synchronize(project, writer, _KIND, sources, gated=False)
    if not sources:
        return
    # A folder that cannot be read keeps its rows, but the cells of its claims may be gone.
    stale = writer.values(_STALE)
    for table in (ClaimRow.TABLE, ClaimCellRow.TABLE):
        writer.forget_sources(stale, only_in=table)
    _add_note_statements(project, writer)


def _add_note_statements(project: Project, writer: Writer) -> None:
    if not (files := writer.values(_NOTES_TO_READ)):
        return
    links, rows = paper_links(writer), []
    for file in files:
        # The notes' own loader has reported it.
        with suppress(InputError):
            lines = {it.key: str(it.line) for it in reversed(read_statements(project, file))}
            paper_ids = [it.paper_id for it in links.get(file, ())]
            rows.append(NoteStatementsRow(source_id=file, paper_ids=paper_ids, lines=lines))
    writer.add_rows(NoteStatementsRow, rows)
