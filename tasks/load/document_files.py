"""Tells which documents a path stands for: a file, or those that a folder holds."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tasks.project.problems import InputError, Problem
from tasks.read.formats import SUFFIXES

MOST_DOCUMENTS = 10_000

_MAIN_FILE = re.compile(rb"(?m)^[^%\n]*\\(?:document(?:class|style)|begin\{document\})")
_PART = re.compile(rb"\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?:standalone|subfiles)\}")
_FILE_ARGUMENT = re.compile(
    rb"\\(?:include|input|subfile|(?:sub)?import\{[^{}]*\})\w*\*?\s*(?:\[[^\]]*\])?\s*"
    rb"\{(?:[^{}]*/)?([^{}/]+?)(?:\.pdf|\.tex)?\}"
)
_BYTES_SEARCHED = 2**20
# In a folder, these are far more often settings than leaderboards. Named alone, they are read.
_ONLY_BY_NAME = (".json", ".json.gz", ".yaml", ".yml")
_PAPERS = (".pdf", ".html", ".htm", ".xhtml", ".md", ".markdown", ".mmd", ".tar", ".tar.gz", ".tgz")
_HOUSEKEEPING = re.compile(r"readme|licen[cs]e|changelog|todo", re.IGNORECASE)


class Contents(NamedTuple):
    """What a folder holds, at any depth."""

    documents: list[Path]
    """Files, and folders that are one paper's LaTeX."""
    others: list[Path]
    errors: list[InputError]
    """One for each subfolder that cannot be read."""


def documents_at(path: Path, typed: str) -> Contents:
    """`typed` is what messages call the path. Raises InputError if it gives no document."""
    if not path.exists():
        raise InputError(Problem("There is no such file or folder.", typed))
    if path.is_file():
        return Contents([path], [], [])
    if not path.is_dir():
        raise InputError(Problem("It is a pipe or a device. Save the document as a file.", typed))
    contents = Contents([], [], [])
    _sort_into(contents, path, list(_files(path, set(), contents.errors)))
    if not (contents.documents or contents.errors):
        raise InputError(Problem("It holds no PDF, HTML, LaTeX or other document.", typed))
    if len(contents.documents) > MOST_DOCUMENTS:
        raise InputError(Problem(f"It holds over {MOST_DOCUMENTS:,} documents.", typed))
    return contents


def _files(folder: Path, seen: set[Path], errors: list[InputError]) -> Iterator[Path]:
    # Links are followed, and may lead in a circle.
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    try:
        # Office keeps a ~$ file beside each one that is open.
        entries = sorted(it for it in folder.iterdir() if not it.name.startswith((".", "~$")))
        folders = {it for it in entries if it.is_dir()}
    except OSError as error:
        errors.append(InputError(Problem(f"It cannot be read: {error.strerror}.", error.filename)))
        return
    # A browser saves a page's images and scripts in a folder beside it.
    assets = {f"{it.stem}_files" for it in entries if it.suffix.lower() in (".html", ".htm")}
    for entry in entries:
        if entry not in folders:
            yield entry
        elif entry.name not in assets:
            yield from _files(entry, seen, errors)


def _sort_into(contents: Contents, folder: Path, files: list[Path]) -> None:
    if any(it.parent == folder and _is_main_file(it) for it in files):
        _sort_beside_latex(contents, folder, files)
        return
    by_entry: dict[Path, list[Path]] = {}
    for file in files:
        by_entry.setdefault(folder / file.relative_to(folder).parts[0], []).append(file)
    for entry, inside in by_entry.items():
        if inside != [entry]:
            _sort_into(contents, entry, inside)
        else:
            (contents.documents if _is_document(entry) else contents.others).append(entry)


def _sort_beside_latex(contents: Contents, folder: Path, files: list[Path]) -> None:
    """The folder is one paper with its figures, unless it also holds papers that it never names."""
    own = [it for it in files if it.parent == folder and _is_main_file(it)]
    named = {
        name.decode(errors="replace")
        for file in files
        for name in _FILE_ARGUMENT.findall(_latex(file))
    }
    # LaTeX names the PDF that it makes after the main file.
    compiled = {it.stem for it in files if _is_main_file(it)}
    papers = [
        it
        for it in files
        if it not in own and it.stem not in named and _may_be_a_paper(it, compiled)
    ]
    if not papers:
        contents.documents.append(folder)
        return
    papers += [it for it in own if _may_be_a_paper(it, compiled)]
    contents.documents.extend(sorted(papers))
    contents.others.extend(sorted(set(files) - set(papers)))


def _may_be_a_paper(path: Path, compiled: set[str]) -> bool:
    name = path.name.lower()
    if name.endswith(".tex"):
        return _is_main_file(path) and not _PART.search(_latex(path))
    if not (name.endswith(_PAPERS) and path.is_file()) or _HOUSEKEEPING.match(name):
        return False
    if not name.endswith(".pdf"):
        return True
    # PDFium is imported only for a folder that needs it.
    from tasks.read.pdf import page_count

    # A figure has one page.
    return path.stem not in compiled and page_count(path) > 1


def _is_document(path: Path) -> bool:
    name = path.name.lower()
    # Opening a pipe would wait for ever. A broken link is kept, so that it is reported.
    is_special = path.exists() and not path.is_file()
    return name.endswith(SUFFIXES) and not name.endswith(_ONLY_BY_NAME) and not is_special


def _is_main_file(path: Path) -> bool:
    return bool(_MAIN_FILE.search(_latex(path)))


def _latex(path: Path) -> bytes:
    """Empty for a file of another kind. One that cannot be read is reported by its reader."""
    if path.suffix.lower() != ".tex" or not path.is_file():
        return b""
    try:
        with path.open("rb") as stream:
            return stream.read(_BYTES_SEARCHED)
    except OSError:
        return b""
