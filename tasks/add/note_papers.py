"""Which notes lack their paper, and which local documents are theirs.

A document is tried on the warehouse's own rules for linking, in a transaction that is rolled back.
So what is added for a note is also linked to it afterwards.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tasks.add.downloads import Request
from tasks.add.drafter import NOTES_WITH_IDS, Additions, Drafter, Wanted, metadata_of
from tasks.add.exports import Listed
from tasks.load.document_cache import DocumentCache, DocumentFile, FileMemo, content_key
from tasks.load.paper_metadata import metadata_rows
from tasks.load.parallel_reading import Progress
from tasks.project.layout import Project
from tasks.project.papers import Paper
from tasks.project.problems import InputError
from tasks.read.document import Document
from tasks.read.identifiers import ArxivId, arxiv_in_file_name
from tasks.tickets.refresh import ensure_ingested
from warehouse.reader import Row
from warehouse.rows.base import FileRow
from warehouse.writer import writing

_FRONT_MATTER = ("title", "first_author", "arxiv", "arxiv_version", "version_date", "doi", "byline")
_SPREADSHEETS = (".csv", ".tsv", ".xlsx")
# Tables are read best from LaTeX, which has any other ending, and then from HTML.
_LESS_EXACT = (".html", ".htm", ".xhtml", ".pdf", ".mmd", ".md", ".markdown", ".txt")

_NOTES = """
    select source_id, document, arxiv_id, arxiv_version,
        coalesce(arxiv_id, identities.doi, citekey, first_author) is not null as cites_a_paper
    from internal.documents join internal.note_identities as identities using (source_id)
    where standing = 'current' and kind = 'note' order by source_id
"""
_UNLOADED = "select source_id from internal.sources where kind = 'paper' and state <> 'loaded'"
_MATCHES = """
    with pairs as (
        select file, paper_file, true as is_linked from internal.paper_notes
        union
        select file, paper_file, not is_another_paper
        from internal.paper_matches where rank in (2, 3)
    )
    select file, paper_file, is_linked, identities.arxiv, arxiv_version,
        origin = 'arxiv' and paper_file not in (
            select source_id from internal.source_texts union select source_id from internal.cells
        ) as lacks_source
    from pairs
    join internal.papers on papers.source_id = paper_file
    join internal.paper_metadata as identities using (source_id)
    order by paper_file
"""


@dataclass(frozen=True)
class PaperNote:
    """A current note on a paper, with the paper files that it has."""

    file: str
    document: str
    arxiv: ArxivId | None
    papers: list[Row]
    """With any that has its arXiv id, but is another paper."""

    def has(self, paper: Row) -> bool:
        """Whether this is the paper in a version that the note does not rule out."""
        pinned = self.arxiv and self.arxiv.version
        return not paper["lacks_source"] and (
            not pinned or paper["arxiv_version"] in (None, pinned)
        )

    @property
    def awaiting(self) -> Row | None:
        """Its paper file that has only arXiv's metadata."""
        pinned = self.arxiv and self.arxiv.version
        own = (it for it in self.papers if pinned in (None, it["arxiv_version"]))
        return next((it for it in own if it["lacks_source"]), None)


class RecordPapers:
    """The record's notes on papers, as they were last loaded."""

    def __init__(self, project: Project) -> None:
        self._project = project
        with writing(project.warehouse) as writer:
            ensure_ingested(project, writer)
            rows, papers = writer.rows(_NOTES), writer.grouped("file", _MATCHES)
            self.notes_by_arxiv_id = writer.grouped("arxiv_id", NOTES_WITH_IDS)
            files = writer.values("select source_id from internal.sources where kind = 'document'")
            self._unloaded = set(writer.values(_UNLOADED))
        self._record_files = {project.resolve(it).resolve() for it in files}
        self._notes = {
            it["source_id"]: PaperNote(
                it["source_id"],
                it["document"],
                ArxivId(it["arxiv_id"], it["arxiv_version"]) if it["arxiv_id"] else None,
                papers.get(it["source_id"], []),
            )
            for it in rows
        }
        citing = {it["source_id"] for it in rows if it["cites_a_paper"]}
        self.notes = [it for it in self._notes.values() if it.file in citing or it.papers]
        self._chosen: dict[str, tuple[Path | None, Row]] = {}

    def choose(
        self, listed: Sequence[Listed], result: Additions, progress: Progress
    ) -> tuple[list[Wanted], list[Request]]:
        """The best of these for each note that lacks its paper: those on disk, and the others."""
        papers = [it for it in listed if not it.path or self._may_be_a_paper(it.path)]
        if not papers:
            return [], []
        rows = list(self._rows_of(papers, progress))
        local, requests = [], []
        for file, matches in self._matches(rows, len(papers)).items():
            if not (note := self._notes.get(file)):
                continue
            held = [it for it in note.papers if not it["lacks_source"]]
            # A second paper is added only as the version that is pinned, or the one that is meant.
            matches = [it for it in matches if _adds_to(note, held, it)]
            if not matches:
                continue
            match = min(
                matches, key=lambda it: _preference(note, it, papers[int(it["paper_file"])])
            )
            paper, awaiting = papers[int(match["paper_file"])], note.awaiting
            is_same = awaiting and awaiting["is_linked"] == match["is_linked"]
            completes = awaiting["paper_file"] if awaiting and is_same else None
            self._chosen[file] = paper.path and paper.path.resolve(), match
            if not paper.path:
                wanted = (
                    note.arxiv if note.arxiv and note.arxiv.id == paper.arxiv.id else paper.arxiv
                )
                requests.append(_request(note, wanted, paper.keys_unknown_to_arxiv))
                continue
            try:
                local.append(Wanted.at(paper.path, paper.metadata, completes))
            except InputError as error:
                result.failures.append(error)
        return local, requests

    def missing(self, drafter: Drafter) -> list[Request]:
        """For the notes with an arXiv id that are still without their paper."""
        added = {it.document for it in drafter.result.added}
        # A paper file with a fault in it is to be corrected, and not drafted a second time.
        unloaded = {it.header.get("arxiv") for it in drafter.papers if it.name in self._unloaded}
        requests = []
        # Downloads are often kept out of git, so a clone has the paper file and not its source.
        for source in (it.source for it in drafter.papers if it.source):
            wanted = arxiv_in_file_name(source.name)
            is_a_download = source.parent == self._project.root / "sources"
            if wanted and wanted.version and is_a_download and not source.exists():
                requests.append(Request(wanted, source.name, {}, None, is_known=True))
        for note in self.notes:
            path, match = self._chosen.get(note.file, (None, None))
            if match and (not path or (path in added and note.has(match))):
                continue
            if note.arxiv and note.arxiv.id not in unloaded and not any(map(note.has, note.papers)):
                requests.append(_request(note, note.arxiv, {}))
        return requests

    def _may_be_a_paper(self, path: Path) -> bool:
        """A vault may keep its PDFs among its notes, and a note is not its own paper."""
        return path.suffix.lower() not in _SPREADSHEETS and path.resolve() not in self._record_files

    def _rows_of(self, papers: Sequence[Listed], progress: Progress) -> Iterator[FileRow]:
        memo = FileMemo(self._project.home / "documents" / "front-matter.json")
        try:
            for at, (path, listed) in enumerate(papers):
                progress("Identifying", at, len(papers))
                document = Document([], **(memo.get(path, self._front_matter) if path else {}))
                metadata = metadata_of(document, path, listed)
                known = {key: it for key, it in metadata.items() if it and it.strip()}
                paper = Paper.model_validate(known | {"id": str(at)})
                for row in metadata_rows(paper, document):
                    row.source_id = str(at)
                    yield row
        finally:
            memo.save()

    def _front_matter(self, path: Path) -> dict[str, Any]:
        """Empty for a document that cannot be read, which may still be known by its name."""
        if path.suffix.lower() == ".pdf":
            from tasks.read.pdf import read_front_matter

            document = read_front_matter(path)
        else:
            try:
                file = DocumentFile(path, self._project.relative(path), content_key(path))
                document = DocumentCache.of(self._project).document(file)
            except InputError:
                return {}
        return {it: getattr(document, it) for it in _FRONT_MATTER}

    def _matches(self, rows: Sequence[FileRow], count: int) -> dict[str, list[Row]]:
        """By the note's file. Each paper is called by its position."""
        with writing(self._project.warehouse) as writer:
            writer.connection.begin()
            try:
                for kind in {type(it) for it in rows}:
                    writer.add_rows(kind, [it for it in rows if type(it) is kind])
                query = f"from ({_MATCHES}) where paper_file in (select unnest(?::varchar[]))"
                return writer.grouped("file", query, [str(at) for at in range(count)])
            finally:
                writer.connection.rollback()


def _adds_to(note: PaperNote, held: Sequence[Row], match: Row) -> bool:
    linked = [it for it in held if it["is_linked"]]
    if not (linked if match["is_linked"] else held):
        return True
    is_pinned = note.arxiv and note.arxiv.version and note.arxiv.version == match["arxiv_version"]
    return bool(is_pinned) and not any(map(note.has, held))


def _preference(note: PaperNote, match: Row, paper: Listed) -> tuple[object, ...]:
    version, ending = match["arxiv_version"], paper.path.suffix.lower() if paper.path else ""
    return (
        not match["is_linked"],
        not note.has(match),
        not paper.path,
        not (version and note.arxiv and version == note.arxiv.version),
        _LESS_EXACT.index(ending) if ending in _LESS_EXACT else -1,
        -int((version or "v0")[1:]),
    )


def _request(note: PaperNote, wanted: ArxivId, keys: dict[str, Any]) -> Request:
    if awaiting := note.awaiting:
        listed = ArxivId(awaiting["arxiv"], awaiting["arxiv_version"])
        return Request(listed, note.document, keys, awaiting["paper_file"], is_known=True)
    return Request(wanted, note.document, keys, None, is_known=False)
