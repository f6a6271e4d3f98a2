"""Adds the paper of each note: from local folders and exports first, and then from arXiv.

Each paper file is written as soon as its paper is there, and downloads are kept. So a run that is
stopped loses nothing, and the next one asks only for what is still missing.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from tasks.add.arxiv import Arxiv, Stopped
from tasks.add.downloads import Downloads
from tasks.add.drafter import Additions, Drafter
from tasks.add.note_papers import RecordPapers
from tasks.add.papers import papers_at
from tasks.load.parallel_reading import Progress
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.steps import ingest_files

_MOST_FAILURES_TOLD = 5


@dataclass(frozen=True)
class RecordAdditions:
    """What `add --record` added, and how the record's notes on papers stand afterwards."""

    additions: Additions
    notes: int
    without_paper: list[str]
    """The notes that still have no paper file."""


def add_record_papers(
    project: Project, typed: Sequence[str], folder: Path, progress: Progress
) -> RecordAdditions:
    """`typed` are folders, files or exports. With any, arXiv is asked only for an export's ids."""
    places = {name: folder / name for name in typed} or _papers_folder(project)
    progress("Reading the notes", 0, 1)
    ingest_files(project)
    additions = _add(project, places, progress, Event(), by_ids_of_notes=not typed)
    if additions.added or additions.without_source or additions.repeats:
        progress("Linking", 0, 1)
        ingest_files(project)
    record = RecordPapers(project)
    lacking = [it.document for it in record.notes if not it.papers]
    return RecordAdditions(additions, len(record.notes), lacking)


def fetch_missing_papers(project: Project, tell: Callable[[str], None], stop: Event) -> bool:
    """The step of a night, after its ingest. Returns whether anything new was stored."""
    settings = load_settings(project).notes
    if not (settings.fetch_papers or settings.papers_folder):
        return False

    def stop_if_asked(doing: str, done: int, total: int) -> None:
        if stop.is_set():
            raise Stopped

    places = _papers_folder(project)
    result = _add(project, places, stop_if_asked, stop, by_ids_of_notes=True, is_a_night=True)
    for failure in result.failures[:_MOST_FAILURES_TOLD]:
        tell(str(failure))
    if (untold := len(result.failures) - _MOST_FAILURES_TOLD) > 0:
        tell(f"{untold:,} more could not be added. `remeasure add --record` lists them.")
    return bool(result.added or result.without_source or result.repeats)


def _papers_folder(project: Project) -> dict[str, Path]:
    typed = load_settings(project).notes.papers_folder
    return {typed: project.resolve(typed)} if typed else {}


def _add(
    project: Project,
    places: dict[str, Path],
    progress: Progress,
    stop: Event,
    by_ids_of_notes: bool,
    is_a_night: bool = False,
) -> Additions:
    settings, record = load_settings(project), RecordPapers(project)
    drafter = Drafter(project, record.notes_by_arxiv_id)
    # A library holds much that no note is about, so only its faults are reported.
    found = Additions()
    listed = [it for name, path in places.items() for it in papers_at(path, name, found)]
    drafter.result.failures += found.failures
    with suppress(Stopped):
        local, requests = record.choose(listed, drafter.result, progress)
        drafter.add(local, None, progress)
        if by_ids_of_notes:
            requests += record.missing(drafter)
        if requests and (settings.notes.fetch_papers or not is_a_night):
            arxiv = Arxiv(project, settings.arxiv_url, stop)
            limit = settings.notes.papers_per_night if is_a_night else None
            Downloads(project, arxiv, drafter).run(requests, limit, progress)
    return drafter.result
