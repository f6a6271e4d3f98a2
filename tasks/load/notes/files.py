"""Lists the files of the record."""

import json
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path
from typing import NamedTuple

from tasks.load.file_rows import Source
from tasks.load.sources import find_files
from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError, Problem
from tasks.project.settings import ProjectSettings
from warehouse.reader import Reader

# Under .obsidian/, the files that name a folder of templates, each with its key.
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
}
_DRAWINGS = "*.excalidraw.md"


class RecordFiles(NamedTuple):
    """The record's folder, its notes, and a failing source for each folder that is unreachable."""

    folder: Path
    paths: list[Path]
    unreachable: list[Source]


def record_files(
    project: Project, reader: Reader, settings: ProjectSettings, has_tickets: Callable[[str], bool]
) -> RecordFiles:
    """Raises InputError."""
    folder = project.resolve(settings.record or "record")
    # Taking a missing folder for an empty one would resolve all of its tickets.
    if settings.record and not folder.is_dir():
        message = f"There is no folder {folder}. Correct the path, or remove the setting."
        raise InputError(Problem(message, SETTINGS_FILE, field=("record",)))
    suffixes = (".md", ".markdown")
    paths, unreachable = find_files(project, reader, "document", folder, suffixes, has_tickets)
    patterns = [*settings.notes.exclude, *_template_folders(folder), _DRAWINGS]

    def is_read(path: Path) -> bool:
        return not any(_matches(it, path.parts[len(folder.parts) :]) for it in patterns)

    unreachable = [it for it in unreachable if is_read(project.resolve(it.source_id))]
    return RecordFiles(folder, list(filter(is_read, paths)), unreachable)


def _matches(pattern: str, parts: tuple[str, ...]) -> bool:
    """As in .gitignore, a name matches at any depth, and a path starts from the record's folder."""
    pattern = pattern.casefold().replace("\\", "/").rstrip("/")
    names = [it.casefold() for it in parts]
    if "/" in pattern.removeprefix("**/"):
        names = ["/".join(names[: at + 1]) for at in range(len(names))]
    pattern = pattern.removeprefix("./").removeprefix("/")
    spellings = (pattern, pattern.removeprefix("**/"))
    return any(name == pattern or fnmatchcase(name, it) for name in names for it in spellings)


def _template_folders(vault: Path) -> list[str]:
    folders = []
    for name, key in _TEMPLATE_SETTINGS.items():
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            folders.append(json.loads((vault / ".obsidian" / name).read_bytes())[key].strip("/"))
    return [f"/{escape(it)}" for it in folders if it]
