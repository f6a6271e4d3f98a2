"""Finds the papers that each document of the record is about, and opens them when needed."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tasks.extract.notes.passages import Paragraph
from tasks.load.file_rows import FileRows
from tasks.load.papers import PaperCells, paper_cells
from tasks.project.conventions import Conventions
from tasks.project.layout import Project, read_text
from tasks.project.yaml_files import parse_yaml
from tasks.read.notes import Note
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Reader

_LINKS = """
    with links as (
        select file as note_file, 'own' as relation, 1 as position, document, paper_file
        from internal.paper_notes
        union all
        select links.source_id, relation, position, paper_notes.document, paper_file
        from internal.document_links as links
        join internal.document_names on name = lower(target)
        join internal.paper_notes using (file)
        where relation in ('paper', 'source', 'introduced_by')
    )
    select note_file, relation, position, document as note, identity as paper_id,
        paper_file as file, fingerprint
    from links join internal.sources on source_id = paper_file
    where state = 'loaded'
    order by note_file, list_position(['own', 'paper', 'source'], relation), position, paper_file
"""


class PaperLink(NamedTuple):
    """A paper file that a document is about, or rests on."""

    relation: str
    """`own` for the paper's note. Else the field that names it: `paper`, `source` or
    `introduced_by`."""
    position: int
    """In that field's list, from 1."""
    note: str
    """The id of the paper's own note."""
    paper_id: str
    file: str
    fingerprint: str


def paper_links(reader: Reader) -> dict[str, list[PaperLink]]:
    """By the document's file. Its own paper comes first."""
    links: dict[str, list[PaperLink]] = {}
    for row in reader.rows(_LINKS):
        links.setdefault(row.pop("note_file"), []).append(PaperLink(**row))
    return links


@dataclass(frozen=True)
class LinkedNote:
    """A document of the record that has been read, beside the papers that it links to."""

    note: Note
    paragraphs: list[Paragraph]
    """Empty for a retired document or a journal entry."""
    links: list[PaperLink]
    project: Project
    conventions: Conventions
    vocabulary: Vocabulary
    file_rows: FileRows
    """The document's own rows so far, to which more are added."""

    def paper(self, link: PaperLink) -> PaperCells:
        """Shared with the paper's other documents, so it must not be changed."""
        return _opened(self.project, link.file, link.fingerprint, self.vocabulary)


# Documents are loaded in the order of their papers.
@lru_cache(maxsize=8)
def _opened(project: Project, file: str, _fingerprint: str, vocabulary: Vocabulary) -> PaperCells:
    return paper_cells(
        parse_yaml(read_text(project.resolve(file), file), file), project, vocabulary
    )
