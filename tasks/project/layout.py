"""Where things are in a user's project."""

import mimetypes
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from tasks.project.problems import InputError, Problem
from warehouse.files import WarehouseFiles

SETTINGS_FILE = "remeasure.toml"
VOCABULARY_FILE = "vocabulary.yaml"

# About thirty times the size of a paper file with a thousand tables.
MAX_FILE_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Project:
    """A project's root folder, and the paths of the files in it."""

    root: Path

    @classmethod
    def containing(cls, folder: Path) -> Self:
        """The project that `folder` is, or lies in."""
        folder = folder.resolve()
        require_utf8_name(folder)
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}.")
        for candidate in (folder, *folder.parents):
            if (candidate / SETTINGS_FILE).is_file():
                return cls(candidate)
        raise InputError(
            f"{folder} is not a project: it has no {SETTINGS_FILE}. "
            "Make one with `remeasure init DIR`, or name one with `remeasure -C DIR`."
        )

    @property
    def home(self) -> Path:
        return self.root / ".remeasure"

    @property
    def warehouse(self) -> WarehouseFiles:
        return WarehouseFiles(self.home, self.root / "warehouse.duckdb", self.nights)

    @property
    def nights(self) -> Path:
        return self.root / "nights"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def second_readings(self) -> Path:
        return self.root / "second-readings"

    @property
    def journal(self) -> Path:
        return self.root / "tickets.jsonl"

    @property
    def report(self) -> Path:
        return self.root / "reports" / "latest.html"

    @property
    def data_docs(self) -> Path:
        return self.home / "data-docs"

    def journal_stamp(self) -> str:
        """Changes when the journal does, as after a `git pull`."""
        stat = self.journal.stat() if self.journal.exists() else None
        return f"{stat.st_size}@{stat.st_mtime_ns}" if stat else ""

    def workdir(self, run_id: str) -> Path:
        return self.home / "runs" / run_id

    def resolve(self, typed_path: str) -> Path:
        """The absolute form of a path that the user typed relative to the project."""
        return Path(os.path.normpath(self.root / _with_home(typed_path)))

    def candidates(self, typed_path: str, file: str) -> list[Path]:
        """A path in a paper or study file may start from that file's folder, or the project's."""
        beside = Path(file).parent / _with_home(typed_path)
        return list(dict.fromkeys([self.resolve(str(beside)), self.resolve(typed_path)]))

    def locate(self, typed_path: str, file: str) -> Path:
        candidates = self.candidates(typed_path, file)
        present = [path for path in candidates if path.exists()]
        if len(present) > 1:
            raise InputError(
                f"{typed_path} could be {present[0]} or {present[1]}. Rename one, or give the "
                "whole path."
            )
        return present[0] if present else candidates[-1]

    def relative(self, path: Path) -> str:
        return printable(os.path.relpath(path, self.root).replace(os.sep, "/"))


def _with_home(typed_path: str) -> str:
    """As in a shell, `~name` is an ordinary name unless there is such a user."""
    return os.path.expanduser(typed_path)  # noqa: PTH111


def printable(name: str) -> str:
    """A file's name, with each byte that is not UTF-8 written as an escape such as `\\xe9`."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def require_utf8_name(path: Path, name: str | None = None) -> None:
    """Neither the warehouse nor the journal can hold any other. Raises InputError."""
    if (shown := printable(str(path))) != str(path):
        raise InputError(Problem("Its name is not UTF-8. Rename it.", printable(name or shown)))


@dataclass
class Listing:
    """The files under a folder, and the folders there whose files may be out of reach."""

    files: list[Path] = field(default_factory=list)
    unreachable: dict[Path, str] = field(default_factory=dict)
    """Each with a sentence that says why."""
    empty_links: list[Path] = field(default_factory=list)
    has_entries: bool = False
    """Whether the folder holds anything at all, even a hidden file."""


def list_folder(folder: Path, *suffixes: str) -> Listing:
    """Like `files_under`, but through links to folders too. No folder is read twice."""
    listing, seen = Listing(), set()
    above = _real(folder).parents
    # Links wait until last, so that a folder that can be reached both ways keeps its real name.
    folders, links = [folder], list[Path]()
    while folders or links:
        here = folders.pop() if folders else links.pop(0)
        real = _real(here)
        # A link to a folder above it would bring in everything beside the files that are meant.
        if real in seen or (here != folder and real in (*above, *_real(here.parent).parents)):
            continue
        seen.add(real)
        try:
            with os.scandir(here) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            if here.is_symlink() and isinstance(error, FileNotFoundError):
                target = printable(str(here.readlink()))
                listing.unreachable[here] = (
                    f"It links to {target}, which is not there. Mount that, or remove the link."
                )
            elif not isinstance(error, FileNotFoundError | NotADirectoryError):
                listing.unreachable[here] = f"It cannot be read: {error.strerror}."
            continue
        listing.has_entries |= bool(entries)
        if not entries and here.is_symlink():
            listing.empty_links.append(here)
        for entry in (it for it in entries if not it.name.startswith(".")):
            path = here / entry.name
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif entry.is_symlink() and _may_be_folder(path, suffixes):
                links.append(path)
            elif path.suffix.lower() in suffixes:
                listing.files.append(path)
    listing.files.sort(key=lambda path: path.parts)
    return listing


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on links that form a loop."""
    return Path(os.path.realpath(path))


def _may_be_folder(link: Path, suffixes: tuple[str, ...]) -> bool:
    """Of a dangling link only the name is known: `notes.d` may be a folder, `plot.png` is not."""
    if os.path.exists(link):  # noqa: PTH110 (Path.exists raises where permission is denied)
        return link.is_dir()
    # Python's own list, since the machine's may call `.d` a kind of file.
    return link.suffix.lower() not in (*suffixes, *mimetypes.MimeTypes().types_map[True])


def files_under(folder: Path, *suffixes: str) -> list[Path]:
    """Files at any depth, of any kind if none is named. Hidden ones are left out."""
    found = []
    # results/ may hold 100,000 files, and rglob would have each of them looked up again.
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        here = Path(parent)
        found += [here / name for name in names if not name.startswith(".")]
    wanted = (path for path in found if not suffixes or path.suffix.lower() in suffixes)
    return sorted(wanted, key=lambda path: path.parts)


def read_text(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> str:
    """A user's file as text. `name` is what messages call it."""
    require_utf8_name(path, name)
    try:
        if path.stat().st_size > limit:
            raise InputError(Problem(f"It is over the limit of {limit >> 20} MB. Split it.", name))
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(Problem("It is not UTF-8 text. Save it as UTF-8.", name, line)) from None
    except OSError as error:
        raise InputError(Problem(f"It cannot be read: {error.strerror}.", name)) from None
