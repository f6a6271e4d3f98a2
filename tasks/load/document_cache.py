"""Keeps what each stage made of a document, by the document's content and the stage's version.

So a document is read once, however often it is moved or its paper file is edited, and a change
to one stage repeats only that stage and those after it.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, Self, TypeVar
from uuid import uuid4

from pydantic import TypeAdapter

from quality.errors import RULE_ERRORS
from tasks.extract.statements import Statements, extract_statements
from tasks.project.fingerprints import code_version, digest, file_checksum, stamp
from tasks.project.layout import Project
from tasks.project.problems import InputError, Problem
from tasks.read.document import Document
from tasks.read.formats import read_document
from tasks.read.named_grids import named_grids

_READING_LIBRARIES = ("lxml", "markdown-it-py", "openpyxl", "pylatexenc", "pypdfium2")
_ENTRY_NAME = re.compile(r"[0-9a-f]{16,}\.json")

_DOCUMENT, _STATEMENTS = TypeAdapter(Document), TypeAdapter(Statements)

T = TypeVar("T")


@cache
def read_version() -> str:
    return digest(code_version("tasks/read"), [version(it) for it in _READING_LIBRARIES])


@cache
def extract_version() -> str:
    return digest(read_version(), code_version("tasks/extract"), version("sentencex"))


def files_of(path: Path) -> list[Path]:
    """All the files that the document at `path` may be made of."""
    return [Path(file) for file, *_ in stamp(path)]


def content_key(path: Path) -> str:
    """Equal for two copies of a document, wherever they are. Raises InputError."""
    if path.is_dir() or path.suffix.lower() == ".tex":
        # LaTeX includes its neighbours by name.
        folder = path if path.is_dir() else path.parent
        contents = [(str(it.relative_to(folder)), file_checksum(it)) for it in files_of(path)]
        return digest(path.is_file() and path.name, contents)
    # The ending chooses the reader.
    return digest(path.suffix.lower(), path.name.lower().endswith(".json.gz"), file_checksum(path))


class ReadSource(NamedTuple):
    """A document that has been read, with the name that locations give it."""

    name: str
    document: Document
    statements: Statements


class DocumentFile(NamedTuple):
    """A document on disk."""

    path: Path
    name: str
    """What locations and messages call it."""
    key: str
    """Its `content_key`."""


class DocumentCache:
    """A folder of documents and their statements. Any number of processes may use it at once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(project.home / "documents")

    def document(self, file: DocumentFile) -> Document:
        """Raises InputError."""
        entry = self._entries(file.key)[0]
        return _cached(entry, _DOCUMENT, lambda: read_document(file.path, file.name))

    def source(self, file: DocumentFile) -> ReadSource:
        """Raises InputError."""
        document, entry = self.document(file), self._entries(file.key)[1]
        with rule_errors_as_input_error(file.name):
            statements = _cached(entry, _STATEMENTS, lambda: extract_statements(document))
        return ReadSource(file.name, document, statements)

    def has(self, key: str) -> bool:
        return all(entry.exists() for entry in self._entries(key))

    def add_entries(self, key: str, entries: dict[str, bytes]) -> bool:
        """Take a document's entries from another cache. False if another release made them."""
        for entry in self._entries(key):
            if entry.name in entries:
                _write(entry, entries[entry.name])
        return self.has(key)

    def keep_only(self, keys: Collection[str]) -> None:
        wanted = {entry for key in keys for entry in self._entries(key)}
        # A cloned project may bring a link in the folder's place.
        for entry in () if self._folder.is_symlink() else list(self._folder.rglob("*.json")):
            if entry not in wanted and _ENTRY_NAME.fullmatch(entry.name):
                entry.unlink(missing_ok=True)

    def _entries(self, key: str) -> list[Path]:
        versions = (read_version(), extract_version())
        return [self._folder / f"{digest(key, it)[:32]}.json" for it in versions]


def read_source(project: Project, path: Path) -> ReadSource:
    """From the cache, if it has them. Raises InputError."""
    name = project.relative(path)
    if not path.exists():
        raise InputError(Problem("There is no such file or folder.", name))
    return DocumentCache.of(project).source(DocumentFile(path, name, content_key(path)))


def why_empty(document: Document) -> str | None:
    """Why nothing was read in it, or None if something was."""
    if document.text.strip() or named_grids(document.tables):
        return None
    return " ".join(document.gaps) or "It has no text and no table. Scanned pages cannot be read."


@contextmanager
def rule_errors_as_input_error(name: str) -> Iterator[None]:
    """A document that a rule did not foresee is skipped by name, and stops no other."""
    try:
        yield
    except RULE_ERRORS as error:
        message = f"A fault in remeasure kept it from being checked ({error!r}). Please report it."
        raise InputError(Problem(message, name)) from error


class FileMemo:
    """Remembers a value for each file, until the file's size or time changes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stored: dict[str, list[object]] = {}
        with suppress(OSError, ValueError):
            self._stored = dict(json.loads(path.read_bytes()))
        self._used: dict[str, list[object]] = {}

    def get(self, file: Path, compute: Callable[[Path], T]) -> T:
        """The value must come back from JSON as it went in."""
        now, known = digest(stamp(file)), self._stored.get(str(file))
        self._used[str(file)] = known if known and known[0] == now else [now, compute(file)]
        return self._used[str(file)][1]  # type: ignore[return-value]

    def save(self) -> None:
        """Forgets the files that were not asked for."""
        if self._used != self._stored:
            _write(self._path, json.dumps(self._used).encode())


def _cached(entry: Path, stored: TypeAdapter[T], compute: Callable[[], T]) -> T:
    # A power cut may have damaged the entry, since it is not synced.
    with suppress(FileNotFoundError, ValueError):
        return stored.validate_json(entry.read_bytes())
    value = compute()
    _write(entry, stored.dump_json(value, exclude_defaults=True))
    return value


def _write(path: Path, content: bytes) -> None:
    """Under a temporary name of its own, since another process may be writing the same file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid4().hex}.tmp")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
