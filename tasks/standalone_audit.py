"""Audits documents with no project: they are loaded and checked in a database in memory."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from quality.checks import run_unaided_checks
from quality.checks.runner import SEVERITIES
from quality.wording import counted
from tasks.audit import problems
from tasks.load.document_cache import (
    DocumentCache,
    DocumentFile,
    ReadSource,
    content_key,
    why_empty,
)
from tasks.load.document_files import documents_at
from tasks.load.file_rows import FileRows, Source
from tasks.load.papers import source_rows
from tasks.load.parallel_reading import Progress, read_all
from tasks.load.sources import synchronize
from tasks.load.vocabulary import load_vocabulary
from tasks.project.layout import Project, printable
from tasks.project.problems import InputError, Problem
from tasks.resolve.vocabulary import Vocabulary
from warehouse.reader import Reader, Row
from warehouse.rows.verdicts import CheckResultRow
from warehouse.writer import in_memory

_REPORT_TITLE = "<title>Audit · remeasure</title>".encode()
_REPORT_HEAD_BYTES = 1000
_DISCREPANCY_FIELDS = (
    "table", "row_label", "column_label", "sentence", "printed", "expected", "ruled_out",
)  # fmt: skip
_NUMBER = re.compile(r"\d[\d,]*\.?\d*|\.\d+")
_LOADED = """
    select (select count(*) from internal.papers) as document,
        (select count(distinct (paper_id, table_id)) from internal.cells) as table,
        (select count(*) from internal.cells) as cell,
        (select count(*) from internal.claims) as claim
"""
_GAPS = """
    select subject || ': ' || detail from internal.notices where topic = 'unread' order by rowid
"""
_CELLS = """
    select cell_id, table_id as table, row_label, column_label, text as printed
    from internal.cells where cell_id in (select unnest(?::varchar[]))
"""


Inspect = Callable[[Reader, Sequence[CheckResultRow]], None]
"""Is given the database before it closes, and the result behind each finding, in their order."""


@dataclass(frozen=True, kw_only=True)
class AuditFinding:
    """A finding, with the fields of `audit --format json` in their order."""

    check_name: str
    severity: str
    file: str
    location: str | None
    table: str | None = None
    row_label: str | None = None
    column_label: str | None = None
    sentence: str | None = None
    printed: str | None = None
    expected: str | None = None
    message: str
    title: str
    ruled_out: Sequence[str] = ()

    @property
    def is_alarm(self) -> bool:
        return self.severity != "info"


@dataclass
class Audit:
    """What was found, what was checked, and what could not be read."""

    findings: list[AuditFinding] = field(default_factory=list)
    """The most important first."""
    loaded: Mapping[str, int] = field(default_factory=dict)
    """How many there are of each: document, table, cell and claim."""
    outcomes: Counter[str] = field(default_factory=Counter)
    """How many of the checks' subjects were passed, flagged, not_checkable or blocked."""
    failures: list[str] = field(default_factory=list)
    """Each names a file or a check that was left out, and says why."""
    gaps: list[str] = field(default_factory=list)
    """What could not be read of the documents that were audited."""
    left_out: list[Path] = field(default_factory=list)
    """The files in folders that are of no kind that is read."""
    paths: Mapping[str, Path] = field(default_factory=dict)
    """Each document's, by the name that locations give it."""

    @property
    def summary(self) -> str:
        alarms = sum(it.is_alarm for it in self.findings)
        documents, tables, cells, claims = (
            counted(self.loaded[it], it) for it in ("document", "table", "cell", "claim")
        )
        return (
            f"Audited {documents} with {tables}, {cells} and {claims}: {counted(alarms, 'alarm')}, "
            f"{counted(len(self.findings) - alarms, 'info finding')}, and "
            f"{counted(self.outcomes['passed'], 'check')} passed."
        )


def is_audit_report(path: Path) -> bool:
    """Whether `audit --report` wrote the file."""
    if path.suffix.lower() in (".html", ".htm") and path.is_file():
        with suppress(OSError), path.open("rb") as stream:
            return _REPORT_TITLE in stream.read(_REPORT_HEAD_BYTES)
    return False


def audit_paths(
    typed: Sequence[str], folder: Path, progress: Progress, inspect: Inspect | None = None
) -> Audit:
    """Each of `typed` is a path from `folder`. One that cannot be read stops no other."""
    found = Audit()
    files = list({it.path: it for name in typed for it in _files(name, folder, found)}.values())
    with TemporaryDirectory(prefix="remeasure-") as scratch:
        cache = DocumentCache(Path(scratch))
        distinct = {it.key: it for it in reversed(files)}
        unreadable = {}
        for done, (key, problem) in enumerate(read_all(cache, distinct.values()), 1):
            progress("Reading", done, len(distinct))
            unreadable[key] = problem
        found.failures += [problem for key in distinct if (problem := unreadable[key])]
        sources = {it.name: partial(cache.source, it) for it in files if not unreadable[it.key]}
        audit = audit_sources(sources, progress, inspect)
    audit.paths = {it.name: it.path for it in files}
    audit.failures[:0], audit.left_out = found.failures, found.left_out
    return audit


def audit_sources(
    sources: Mapping[str, Callable[[], ReadSource]],
    progress: Progress = lambda *_: None,
    inspect: Inspect | None = None,
) -> Audit:
    """Takes a function for each document by its name, so that few are in memory at a time."""
    audit, names = Audit(), _names_by_paper_id(list(sources))
    with TemporaryDirectory(prefix="remeasure-") as empty:
        project = Project(Path(empty))
        with in_memory(project.warehouse) as writer:
            vocabulary, _ = load_vocabulary(project, writer)
            papers = [
                Source(name, partial(_rows, it, sources[name], vocabulary), "unchanged")
                for it, name in names.items()
            ]
            # The gates are for typed files, and take five seconds to import.
            synchronize(
                project,
                writer,
                "paper",
                papers,
                gated=False,
                parallel=True,
                progress=lambda done: progress("Checking", done, len(names)),
            )
            audit.gaps = writer.values(_GAPS)
            results, errors = run_unaided_checks(writer)
            audit.failures = [*problems(writer), *errors]
            flagged = [it for it in results if it.outcome == "flagged"]
            found = zip(_findings(writer, flagged, names), flagged, strict=True)
            ordered = sorted(found, key=lambda it: _importance(it[0]))
            audit.findings = [finding for finding, _ in ordered]
            if inspect:
                inspect(writer, [result for _, result in ordered])
            audit.outcomes = Counter(it.outcome for it in results)
            (audit.loaded,) = writer.rows(_LOADED)
    return audit


def _rows(paper_id: str, source: Callable[[], ReadSource], vocabulary: Vocabulary) -> FileRows:
    read = source()
    if why := why_empty(read.document):
        raise InputError(Problem(f"Nothing was read in it. {why}", read.name))
    file_rows = source_rows(paper_id, read, vocabulary)
    for gap in read.document.gaps:
        if gap not in read.document.prose_gaps:
            file_rows.notice("unread", read.name, gap)
    return file_rows


def _files(typed: str, folder: Path, audit: Audit) -> Iterator[DocumentFile]:
    try:
        documents, others, errors = documents_at(folder / typed, printable(typed))
    except InputError as error:
        documents, others, errors = [], [], [error]
    audit.left_out += others
    for path in documents:
        # A report prints tables of several papers, which would seem to contradict each other.
        if is_audit_report(path) and path != folder / typed:
            continue
        name = printable(str(typed / path.relative_to(folder / typed)))
        try:
            yield DocumentFile(path.resolve(), name, content_key(path))
        except InputError as error:
            errors.append(error)
    audit.failures += map(str, errors)


def _names_by_paper_id(names: Sequence[str]) -> dict[str, str]:
    """An id is the file's own name, or its whole path if two share that. It has no slash."""
    uses = Counter(Path(it).name for it in names)
    return {
        own if (own := Path(it).name) and uses[own] == 1 else it.replace("/", "∕"): it
        for it in names
    }


def _findings(
    reader: Reader, flagged: Sequence[CheckResultRow], names: Mapping[str, str]
) -> Iterator[AuditFinding]:
    first_cells = [it.cells[0] for it in flagged if it.cells and not it.discrepancy]
    cells = {row.pop("cell_id"): row for row in reader.rows(_CELLS, first_cells)}
    for result in flagged:
        about: Row = cells.get(result.cells[0], {}) if result.cells else {}
        if isinstance(result.discrepancy, dict):
            about = {it: result.discrepancy[it] for it in _DISCREPANCY_FIELDS}
        yield AuditFinding(
            check_name=result.check_name,
            severity=result.severity,
            file=names[result.paper_id or ""],
            location=result.location,
            message=result.message or "",
            title=result.title or "",
            **about,
        )


def _importance(finding: AuditFinding) -> tuple[int, float, str, str]:
    """By severity, and then by how far the first printed number is from the expected one."""
    found = [_NUMBER.search(it or "") for it in (finding.printed, finding.expected)]
    numbers = [float(it[0].replace(",", "")) for it in found if it]
    gap = 1 - min(numbers) / max(numbers) if any(numbers) else 0
    return -SEVERITIES.index(finding.severity), -gap, finding.file, finding.title
