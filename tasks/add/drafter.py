"""Writes a paper file for each document that is wanted, and keeps account of what came of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from tasks.add.draft import Metadata, draft, draft_without_source
from tasks.load.document_cache import DocumentCache, DocumentFile, content_key, why_empty
from tasks.load.parallel_reading import PaperFile, Progress, cluster_of, paper_files, read_all
from tasks.load.vocabulary import read_vocabulary
from tasks.project.layout import Project, read_text
from tasks.project.papers import ARXIV_ID
from tasks.project.problems import FetchError, InputError, Problem
from tasks.project.yaml_files import parse_yaml
from tasks.read.document import Document
from tasks.read.identifiers import arxiv_in_file_name
from tasks.read.named_grids import NamedGrid, named_grids
from tasks.resolve.names import author_keys
from tasks.resolve.row_factors import slug
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.yaml_edits import with_value
from tasks.tickets.snapshot import current_snapshot
from warehouse.files import replace_text
from warehouse.reader import Row

NOTES_WITH_IDS = """
    select document, arxiv_id, title, surname_key, published from internal.documents
    where arxiv_id is not null and standing = 'current' order by document
"""

_LONGEST_ID = 80
_USUAL_MAIN_FILES = ("main.tex", "ms.tex")
_DULL_TITLE_WORDS = {"a", "an", "the", "on", "of", "how", "why", "what", "when", "do", "is", "can"}


@dataclass(frozen=True)
class Added:
    """A document that now has a paper file."""

    document: Path
    paper_file: Path
    tables: int
    cells: int
    remarks: list[str]


@dataclass(frozen=True)
class AlreadyThere:
    """A document with the same bytes as the source of a paper file."""

    document: Path
    paper_file: Path


@dataclass
class Additions:
    """What came of each thing that `add` was given."""

    added: list[Added] = field(default_factory=list)
    without_source: list[Path] = field(default_factory=list)
    """New paper files that have only arXiv's metadata."""
    repeats: list[AlreadyThere] = field(default_factory=list)
    failures: list[InputError | FetchError] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """A sentence for each note or entry whose paper is not to be had, through nobody's fault."""
    left_out: list[Path] = field(default_factory=list)
    """The files in folders that are of no kind that is read."""


@dataclass(frozen=True)
class Wanted:
    """A document that is to get a paper file."""

    path: Path
    key: str
    listed: Metadata
    """What arXiv or a bibliography says of it."""
    completes: str | None = None
    """A paper file with no source yet, which is to get this one."""

    @classmethod
    def at(cls, path: Path, listed: Metadata, completes: str | None = None) -> "Wanted":
        """Raises InputError."""
        try:
            str(path).encode()
        except UnicodeEncodeError:
            message = "Its name is not UTF-8, so a paper file cannot name it. Rename it."
            raise InputError(Problem(message, ascii(str(path)))) from None
        return cls(path.resolve(), content_key(path), listed, completes)


def metadata_of(document: Document, path: Path | None, listed: Metadata) -> Metadata:
    """arXiv's metadata is surer than a first page, and a stamp surer than a file's name."""
    stamped = found[1] if (found := ARXIV_ID.fullmatch(document.arxiv or "")) else None
    metadata: Metadata = {
        "title": document.title,
        "first_author": document.first_author,
        "arxiv": stamped,
        "arxiv_version": document.arxiv_version or (found[2] if found else None),
        "published": document.version_date if document.arxiv_version == "v1" else None,
        "version_date": document.version_date,
        "doi": document.doi,
    }
    listed = {key: value for key, value in listed.items() if value}
    if stamped and listed.get("metadata_from") == "bibliography":
        listed = {key: value for key, value in listed.items() if not key.startswith("arxiv")}
    metadata |= listed
    is_main_file = path and path.name.lower() in _USUAL_MAIN_FILES
    named = path and arxiv_in_file_name((path.parent if is_main_file else path).name)
    if named and metadata["arxiv"] in (None, named.id):
        metadata |= {"arxiv": named.id, "arxiv_version": metadata["arxiv_version"] or named.version}
    return metadata | {"metadata_from": listed.get("metadata_from", "document")}


class Drafter:
    """Writes paper files, and knows those that the project has, loaded or not."""

    def __init__(self, project: Project, notes: dict[str, list[Row]] | None = None) -> None:
        """`notes` are the rows of NOTES_WITH_IDS by their id. Omitted: the snapshot's."""
        self._project = project
        self._vocabulary, _ = read_vocabulary(project)
        self._given_notes = notes
        self.papers = paper_files(project)
        self.result = Additions()
        self._by_content = {it.content_key: it.name for it in reversed(self.papers)}
        # Some file systems ignore case.
        self._taken = {
            name.casefold()
            for it in self.papers
            for name in (Path(it.name).stem, it.header.get("id", ""))
        }

    @cached_property
    def notes(self) -> dict[str, list[Row]]:
        if self._given_notes is not None:
            return self._given_notes
        with current_snapshot(self._project) as reader:
            return reader.grouped("arxiv_id", NOTES_WITH_IDS)

    def add(self, wanted: Sequence[Wanted], paper_id: str | None, progress: Progress) -> None:
        """One that fails stops no other."""
        project, result = self._project, self.result
        paths = {
            it.key: DocumentFile(it.path, project.relative(it.path), it.key) for it in wanted[::-1]
        }
        unreadable = {}
        reading = read_all(DocumentCache.of(project), paths.values(), cluster_of(project))
        for done, (key, problem) in enumerate(reading, 1):
            progress("Reading", done, len(paths))
            unreadable[key] = problem
        result.failures += [InputError(problem) for key in paths if (problem := unreadable[key])]

        # A paper file may have named this source before it was there, as in a new clone.
        by_source = {it.source: it.name for it in self.papers}
        for done, each in enumerate(wanted, 1):
            progress("Drafting", done, len(wanted))
            earlier = self._by_content.get(each.key) or by_source.get(each.path)
            # With --id, a second paper file for one document is meant.
            if earlier and not paper_id:
                result.repeats.append(AlreadyThere(each.path, project.root / earlier))
            elif not unreadable[each.key]:
                try:
                    result.added.append(self._write(each, paper_id))
                except InputError as error:
                    result.failures.append(error)

    def add_without_source(self, listed: Metadata) -> None:
        metadata = self._with_note(metadata_of(Document([]), None, listed))
        paper_id = self._free_id(metadata, Path(f"{metadata['arxiv']}.pdf"))
        path = self._project.root / "papers" / f"{paper_id}.yaml"
        replace_text(path, draft_without_source(paper_id, metadata))
        self._remember(path, paper_id, metadata)
        self.result.without_source.append(path)

    def _write(self, wanted: Wanted, paper_id: str | None) -> Added:
        file = DocumentFile(wanted.path, self._project.relative(wanted.path), wanted.key)
        document = DocumentCache.of(self._project).document(file)
        tables = named_grids(document.tables)
        if why := why_empty(document):
            message = f"Nothing was read in it, so it was not added. {why}"
            raise InputError(Problem(message, file.name))
        if paper_id and paper_id.casefold() in self._taken:
            raise InputError(f'There is already a paper "{paper_id}". Choose another --id.')

        metadata = self._with_note(metadata_of(document, wanted.path, wanted.listed))
        remarks = list(document.gaps)
        if not tables:
            remarks.append("No table was found in it, so there is none to check.")
        if wanted.completes:
            path = self._complete(wanted.completes, wanted.path, metadata, tables)
        else:
            # A file that is named by its arXiv id gives its name to the paper.
            unnamed = metadata_of(document, None, wanted.listed)
            paper_id = paper_id or self._free_id(unnamed, wanted.path)
            path = self._project.root / "papers" / f"{paper_id}.yaml"
            replace_text(path, self._draft(paper_id, metadata, wanted.path, path, tables))
            twins = (it.header for it in self.papers if it.header.get("arxiv") == metadata["arxiv"])
            if metadata["arxiv"] and (twin := next((it for it in twins if "id" in it), None)):
                remarks.append(f"{twin['id']} is arXiv {twin['arxiv']} too, from another file.")
            self._remember(path, paper_id, metadata)
        self._by_content.setdefault(wanted.key, self._project.relative(path))
        cells = sum(len(row.cells) for it in tables for row in it.grid.rows)
        return Added(wanted.path, path, len(tables), cells, remarks)

    def _complete(self, name: str, source: Path, found: Metadata, tables: list[NamedGrid]) -> Path:
        """A file that nobody has edited is drafted anew. Any other only gains its source."""
        path = self._project.resolve(name)
        text = read_text(path, name)
        metadata = dict(parse_yaml(text, name).content)
        paper_id = metadata.pop("id")
        metadata.pop("format", None)
        # A local copy may be of another version than the one that arXiv listed.
        is_listed = metadata.get("arxiv_version") == found["arxiv_version"]
        keys = () if is_listed else ("arxiv_version", "version_date")
        changes = {key: found[key] for key in keys}
        if text == draft_without_source(paper_id, metadata):
            text = self._draft(paper_id, metadata | changes, source, path, tables)
        else:
            file = EditedFile.of(name, path.read_bytes())
            changes["source"] = _as_written(self._project, source, path)
            for key, value in changes.items():
                file = with_value(file, (key,), value)
            text = file.after
        replace_text(path, text)
        return path

    def _draft(
        self, paper_id: str, metadata: Metadata, source: Path, path: Path, tables: list[NamedGrid]
    ) -> str:
        others = [it.header for it in self.papers if it.header.get("id", paper_id) != paper_id]
        written = _as_written(self._project, source, path)
        return draft(paper_id, metadata, written, tables, self._vocabulary, others)

    def _free_id(self, metadata: Metadata, file: Path) -> str:
        return next(it for it in _possible_ids(metadata, file) if it.casefold() not in self._taken)

    def _remember(self, path: Path, paper_id: str, metadata: Metadata) -> None:
        header = {key: it for key, it in metadata.items() if it and isinstance(it, str)}
        name = self._project.relative(path)
        self.papers.append(PaperFile(name, header | {"id": paper_id}, None, None))
        self._taken.add(paper_id.casefold())

    def _with_note(self, metadata: Metadata) -> Metadata:
        """`record` overrules the checks on a link, so a note by another author is not named."""
        keys = author_keys(metadata["first_author"] or "")
        notes = self.notes.get(metadata["arxiv"], []) if metadata["arxiv"] else []
        own = (it for it in notes if not (keys and it["surname_key"]) or it["surname_key"] in keys)
        return metadata | {"record": next((it["document"] for it in own), None)}


def _possible_ids(metadata: Metadata, file: Path) -> Iterator[str]:
    """kim2024, then kim2024-fables after the title, then kim2024-fables-2, and so on."""
    arxiv, year = metadata["arxiv"] or "", (metadata["published"] or "")[:4]
    if not year and re.match(r"\d{4}\.", arxiv):
        year = f"20{arxiv[:2]}"
    if year and (author := slug(metadata["first_author"] or "", "")):
        name = author[:_LONGEST_ID] + year
    else:
        stem = re.sub(r"(\.tar|\.json)?\.[a-z]+$", "", file.name, flags=re.IGNORECASE)
        if file.name.lower() in _USUAL_MAIN_FILES:
            stem = file.parent.name
        name = slug(stem, "-")[:_LONGEST_ID] or "paper"
    yield name
    words = slug(metadata["title"] or "", " ").split()
    if word := next((it for it in words if it not in _DULL_TITLE_WORDS), None):
        yield (name := f"{name}-{word[:12]}")
    yield from (f"{name}-{number}" for number in count(2))


def _as_written(project: Project, source: Path, paper_file: Path) -> str:
    """Relative to the project, unless the two only meet at the root or that could be misread."""
    relative = project.relative(source)
    beside, *_ = candidates = project.candidates(relative, project.relative(paper_file))
    far = source.parts[:2] != project.root.parts[:2]
    return str(source) if far or (len(candidates) > 1 and beside.exists()) else relative
