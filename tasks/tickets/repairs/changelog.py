"""Finishes a repair as the record's curators do: versions, history and a changelog fragment."""

from datetime import datetime, timedelta
from pathlib import Path

from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.tickets.repairs.cases import NoteChange, Repair
from tasks.tickets.repairs.drafts import Draft
from tasks.tickets.repairs.notes import as_markdown, read, with_history, wrapped


def finished(project: Project, repair: Repair, ticket_id: str, now: datetime) -> list[Draft]:
    """Every file that the repair writes."""
    notes = [
        with_history(change.draft, f"{_explained(change)} (remeasure {ticket_id})", now.date())
        for change in repair.notes
    ]
    return [*notes, *repair.papers, _fragment(project, repair, ticket_id, now)]


def _explained(change: NoteChange) -> str:
    is_a_practice = "source" in read(change.draft).fields
    return change.explanation + " The recommendation is unchanged." * is_a_practice


def _fragment(project: Project, repair: Repair, ticket_id: str, now: datetime) -> Draft:
    folder = project.resolve(load_settings(project).record or "record") / "changelog.d"
    while (path := folder / f"{now:%Y%m%d-%H%M%S}.md").exists():
        now += timedelta(seconds=1)
    entries = [
        f"{Path(change.draft.name).stem}: {change.explanation} (remeasure {ticket_id})"
        for change in repair.notes
    ]
    items = ("- " + "\n  ".join(wrapped(as_markdown(entry), margin=2)) + "\n" for entry in entries)
    return Draft(project.relative(path), None, "### Fixed\n\n" + "".join(items))
