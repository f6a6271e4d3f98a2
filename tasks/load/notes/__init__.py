"""The record's documents as rows of the warehouse.

`files` lists them, and `document` reads one. `linked_papers` finds the papers that it is about,
against which `numbers`, `claims` and `terms` hold what it says.
"""

from functools import partial
from pathlib import Path

from tasks.load.file_rows import Source
from tasks.load.notes.document import document_rows
from tasks.load.notes.files import RecordFiles
from tasks.load.notes.linked_papers import PaperLink, paper_links
from tasks.load.sources import checksum, synchronize
from tasks.project.conventions import Conventions
from tasks.project.fingerprints import digest
from tasks.project.layout import Project, printable
from tasks.resolve.vocabulary import Vocabulary
from warehouse.writer import Writer


def load_notes(
    project: Project,
    writer: Writer,
    record: RecordFiles,
    conventions: Conventions,
    vocabulary: Vocabulary,
    context: str,
) -> None:
    """`context` changes with the rules and the vocabulary. The papers must be loaded first."""
    context = digest(context, conventions.model_dump())
    files = {project.relative(path): (path, checksum(path)) for path in record.paths}

    def source(name: str, path: Path, content: str | None, links: list[PaperLink]) -> Source:
        in_record = path.relative_to(record.folder)
        read = partial(document_rows, project, path, in_record, conventions, links, vocabulary)
        fingerprint = content and digest(context, content, str(in_record), links)
        return Source(name, read, fingerprint, printable(path.stem))

    def load(links: dict[str, list[PaperLink]]) -> None:
        by_paper = sorted(files, key=lambda name: [it.file for it in links.get(name, ())])
        documents = [source(it, *files[it], links.get(it, [])) for it in by_paper]
        documents += record.unreachable
        # A note has no keys or references to get wrong, and loading the gates takes five seconds.
        synchronize(project, writer, "document", documents, gated=False, parallel=True)

    # Only reading the notes shows which papers they link to.
    load(links := paper_links(writer))
    if (now := paper_links(writer)) != links:
        load(now)
