"""Finds the papers that a reference manager's export lists."""

from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from tasks.add.draft import Metadata
from tasks.add.drafter import Additions
from tasks.project.layout import printable
from tasks.read.identifiers import ArxivId
from tasks.read.reference_lists import Entry, is_reference_list, read_reference_list

_PAGES = (".html", ".htm")


class Listed(NamedTuple):
    """A paper of an export, or a document of a folder."""

    path: Path | None
    """None if it has to come from arXiv."""
    metadata: Metadata

    @property
    def arxiv(self) -> ArxivId:
        return ArxivId(self.metadata["arxiv"], self.metadata["arxiv_version"])

    @property
    def keys_unknown_to_arxiv(self) -> Metadata:
        return {key: self.metadata[key] for key in ("citekey", "doi") if self.metadata.get(key)}


def export_at(path: Path) -> Path | None:
    """The path itself, or the export in a folder that Zotero wrote with "Export Files"."""
    if is_reference_list(path):
        return path
    if not (path / "files").is_dir() or any(path.glob("*.tex")):
        return None
    return next(filter(is_reference_list, sorted(path.iterdir())), None)


def listed_papers(export: Path, name: str, result: Additions) -> list[Listed]:
    """Entries that cannot be read or had are noted in `result`. Raises InputError."""
    found, papers = read_reference_list(export, printable(name)), []
    result.failures += found.errors
    for entry in found.entries:
        path = _attachment(entry, export.parent)
        if path or entry.arxiv:
            papers.append(Listed(path, _metadata(entry)))
            continue
        lacks = "Its PDF is not where the export says" if entry.files else "It has no attachment"
        label = entry.citekey or entry.title or "An entry"
        result.passed_over.append(f"{entry.place}: {label}: {lacks}, and it has no arXiv id.")
    return papers


def _metadata(entry: Entry) -> Metadata:
    arxiv, version = entry.arxiv or (None, None)
    return {
        "title": entry.title,
        "first_author": entry.first_author,
        "arxiv": arxiv,
        "arxiv_version": version,
        "doi": entry.doi,
        "citekey": entry.citekey,
        "metadata_from": "bibliography",
    }


def _attachment(entry: Entry, folder: Path) -> Path | None:
    """A saved page of a paper on arXiv is mostly its abstract, so the paper itself is preferred."""
    files = sorted(entry.files, key=lambda it: "supp" in PureWindowsPath(it).name.lower())
    typed = [it for it in files if it.lower().endswith(".pdf")]
    typed += [it for it in files if it.lower().endswith(_PAGES) and not entry.arxiv]
    return next(filter(None, (_located(it, folder) for it in typed)), None)


def _located(typed: str, folder: Path) -> Path | None:
    """An export from another machine has its paths, so their ends are tried beside the export."""
    parts = PureWindowsPath(typed).parts
    # Mendeley leaves out the first slash.
    places = [folder / typed, Path("/", typed)]
    places += [folder.joinpath(*parts[at:]) for at in range(len(parts))]
    for place in places:
        try:
            if place.is_file():
                return place
        except OSError:
            continue
    return None
