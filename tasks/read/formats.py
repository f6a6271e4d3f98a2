"""One reader a format. Each has `read(path, name) -> Document`, and raises only InputError."""

from importlib import import_module
from pathlib import Path

from tasks.project.problems import InputError, Problem
from tasks.read.document import Document

_READERS = {
    "latex": (".tex", ".tar", ".tar.gz", ".tgz", ".gz"),
    "pdf": (".pdf",),
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown", ".mmd", ".txt"),
    "spreadsheets": (".csv", ".tsv", ".xlsx"),
    "leaderboards": (".json", ".json.gz", ".yaml", ".yml"),
}
_READER_BY_SUFFIX = {suffix: reader for reader, suffixes in _READERS.items() for suffix in suffixes}
SUFFIXES: tuple[str, ...] = tuple(_READER_BY_SUFFIX)
"""Every file ending that is read."""


def read_document(path: Path, name: str) -> Document:
    """`name` is what messages call the file."""
    if not path.exists():
        raise InputError(Problem("There is no such file or folder.", name))
    suffixes = [suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)]
    if not (suffixes or path.is_dir()):
        known = " ".join(SUFFIXES)
        raise InputError(
            Problem(f"Its format is unknown. These file endings are read: {known}", name)
        )
    reader = "latex" if path.is_dir() else _READER_BY_SUFFIX[max(suffixes, key=len)]
    # Some readers take a second to import, so only the one that is needed is.
    document: Document = import_module(f"tasks.read.{reader}").read(path, name)
    return document
