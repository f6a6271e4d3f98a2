"""Finishes a repair as the record's curators do: versions, history and a changelog fragment."""

from datetime import datetime, timedelta
from pathlib import Path

from tasks.project.conventions import Conventions
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.tickets.repairs.cases import NoteChange, Repair
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.markdown import wrapped
from tasks.tickets.repairs.notes import read, with_history


def files_to_write(
    project: Project, repair: Repair, ticket_id: str, now: datetime
) -> list[EditedFile]:
    """Every file that the repair writes."""
    if not (repair.notes or repair.papers):
        return []
    settings = load_settings(project)
    conventions = settings.conventions
    notes = [
        with_history(it.file, f"{_explained(it, conventions)} (remeasure {ticket_id})", now.date())
        for it in repair.notes
    ]
    folder = project.resolve(settings.record or "record") / conventions.changelog_folder
    return [*notes, *repair.papers, _fragment(project, folder, repair, ticket_id, now)]


def _explained(change: NoteChange, conventions: Conventions) -> str:
    role = conventions.role_of(Path(change.file.name).stem, read(change.file).fields)
    return change.explanation + " The recommendation is unchanged." * (role == "practice")


def _fragment(
    project: Project, folder: Path, repair: Repair, ticket_id: str, now: datetime
) -> EditedFile:
    while (path := folder / f"{now:%Y%m%d-%H%M%S}.md").exists():
        now += timedelta(seconds=1)
    changed = [(Path(it.file.name).stem, it.explanation) for it in repair.notes]
    entries = [f"`{name}`: {explanation}" for name, explanation in changed] or [f"{repair.label}."]
    items = (wrapped(f"{entry} (remeasure {ticket_id})", "  ").lstrip() for entry in entries)
    text = "### Fixed\n\n" + "".join(f"- {item}\n" for item in items)
    return EditedFile(project.relative(path), None, text)
