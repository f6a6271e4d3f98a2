"""A run's private copy of a command's folder."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError

MOST_BYTES_COPIED = 5 * 2**30
_LEFT_OUT = (".git", ".remeasure", "__pycache__")
_WRITTEN_BY_NIGHTS = ("results", "nights", "reports", "warehouse.duckdb", "tickets.jsonl")

Stamp = tuple[int, int, int, int]


def stamp(path: Path) -> Stamp:
    """Changes when the file is written, even with the same content, or another takes its path."""
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


class WorkingCopy:
    """Copies `source` to `root`, in place of any earlier copy. Environments are only linked."""

    def __init__(self, project: Project, source: Path, root: Path) -> None:
        self.root = root
        self._source, self._home = source.resolve(), project.home.resolve()
        self._bytes = 0
        self._stamps: dict[Path, Stamp] = {}
        if root.exists():
            shutil.rmtree(root)
        self._copy(self._source, root)

    def relocated(self, word: str, cwd: Path) -> str:
        """A path such as `../data`, which leaves the folder, still leads where it did."""
        option, equals, path = ("", "", word) if word.startswith("../") else word.partition("=")
        if not path.startswith("../"):
            return word
        meant = Path(os.path.normpath(self._source / cwd.relative_to(self.root) / path))
        if meant.is_relative_to(self._source):
            inside = Path(os.path.normpath(cwd / path)).is_relative_to(self.root)
            return word if inside else f"{option}{equals}{self._in_copy(meant)}"
        return f"{option}{equals}{meant}" if os.path.exists(meant) else word  # noqa: PTH110

    def remove_unchanged(self) -> None:
        """Leaves what the run wrote, so that finished runs do not each hold the code and data."""
        for path, copied in self._stamps.items():
            with suppress(OSError):
                if stamp(path) == copied:
                    path.unlink()
        for folder, _, _ in os.walk(self.root, topdown=False):
            with suppress(OSError):
                Path(folder).rmdir()

    def _in_copy(self, path: Path) -> Path:
        return self.root / path.relative_to(self._source)

    def _copy(self, folder: Path, to: Path) -> None:
        to.mkdir()
        is_project = (folder / SETTINGS_FILE).exists()
        for path in folder.iterdir():
            is_own = path == self._home or (is_project and path.name in _WRITTEN_BY_NIGHTS)
            if is_own or path.name in _LEFT_OUT:
                continue
            copy = to / path.name
            if path.is_symlink():
                target = Path(os.path.realpath(path))
                inside = target.is_relative_to(self._source)
                copy.symlink_to(self._in_copy(target) if inside else target)
            elif path.is_file():
                self._copy_file(path, copy)
            elif (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists():
                copy.symlink_to(path)
            elif path.is_dir():
                self._copy(path, copy)

    def _copy_file(self, path: Path, copy: Path) -> None:
        status = path.stat()
        self._bytes += status.st_size
        if self._bytes > MOST_BYTES_COPIED:
            raise InputError(
                f"{self._source} holds more than {MOST_BYTES_COPIED >> 30} GB, and each run gets a "
                "copy of it. Move its data elsewhere, and leave a symbolic link in its place."
            )
        shutil.copy2(path, copy)
        copy.chmod(status.st_mode | stat.S_IWUSR)
        self._stamps[copy] = stamp(copy)
