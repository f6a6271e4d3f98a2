"""Checksums that tell whether a file, or the code that worked on it, has changed."""

import hashlib
import json
from functools import cache
from pathlib import Path

from tasks.project.layout import files_under
from tasks.project.problems import InputError

_LATEX_SUFFIXES = (".tex", ".sty", ".cls", ".bbl", ".txt")
_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32)])


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_checksum(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def stamp(path: Path) -> list[tuple[str, int, int]]:
    """Changes when a file does, or any file of a folder. LaTeX may include its neighbours."""
    if path.suffix.lower() == ".tex":
        files = files_under(path.parent, *_LATEX_SUFFIXES)
    else:
        files = files_under(path) if path.is_dir() else [path]
    stats = [(file, file.stat()) for file in files if file.exists()]
    return [(str(file), stat.st_size, stat.st_ctime_ns) for file, stat in stats]


def checksums_by_line_ending(path: Path) -> tuple[str, str, str]:
    """The file's checksum with LF endings, with CRLF endings, and as it is.

    Only text has line endings: all three are equal for a file with control bytes in it.
    """
    lf, crlf, raw = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
    is_text, held = True, b""
    try:
        with path.open("rb") as stream:
            while chunk := stream.read(2**20):
                raw.update(chunk)
                if is_text := is_text and len(chunk.translate(None, _CONTROLS)) == len(chunk):
                    # A CRLF may be split between two chunks.
                    chunk, held = held + chunk, b"\r" if chunk.endswith(b"\r") else b""
                    lines = chunk.removesuffix(held).replace(b"\r\n", b"\n")
                    lf.update(lines)
                    crlf.update(lines.replace(b"\n", b"\r\n"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if not is_text:
        return (raw.hexdigest(),) * 3
    lf.update(held)
    crlf.update(held)
    return lf.hexdigest(), crlf.hexdigest(), raw.hexdigest()


_ROOT = Path(__file__).parents[2]
_SUFFIXES = (".py", ".sql", ".yaml", ".json")


@cache
def code_version(*folders: str) -> str:
    """Changes with any source file in these folders, which are given as `tasks/read`."""
    version = hashlib.sha256()
    for path in sorted(path for folder in folders for path in (_ROOT / folder).rglob("*")):
        if path.suffix in _SUFFIXES:
            version.update(path.read_bytes())
    return version.hexdigest()


def rules_digest() -> str:
    """The version of all that loads rows and judges them. Documents are not read again for it."""
    return code_version("tasks", "quality", "models/protocol")
