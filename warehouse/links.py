"""Removes the symbolic links that a clone may have brought to where remeasure writes.

DuckDB, Prefect, file locks and trainers all open paths there themselves, and would follow a link
to a file elsewhere. So links are removed before any of them starts, and never what they lead to.
"""

import logging
import os
import re
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.files import WarehouseFiles

HASH_NAME = re.compile(r"[0-9a-f]{16}")
"""The name of a run's folder, and of a corpus's."""

# These may lead to any folder, since only subfolders with a HASH_NAME are written in them.
_BULK_FOLDERS = ("runs", "corpora", "environments", "repositories", "tries")
# These may lead to a folder that is empty, or that has one of these, as only ours would.
_MARKERS = {
    "prefect": ("prefect.db", "schedule/listening.lock"),
    "schedule": ("prefect.db", "listening.lock"),
}
# What may be in a new .remeasure/ before the writer first runs.
_BEFORE_THE_WRITER = {*_BULK_FOLDERS, "documents", "arxiv", "lost+found"}
# What remeasure and its own trainers write in a run's folder. Other links are the trainer's.
_RUN_FILE = re.compile(r".*\.(txt|json|tmp)|lock|(unfinished-)?checkpoint\.pt")


def remove_stray_links(files: WarehouseFiles, in_runs: bool = False) -> None:
    """Raises WarehouseError if .remeasure is itself a link to a folder with other uses.

    `in_runs` is for a command that trains, since a project may have 100,000 runs' folders.
    """
    home, root = files.home, files.home.parent.resolve()
    if home.is_symlink() and home.is_dir() and not files.lock.exists():
        if not {it.name for it in home.iterdir()} <= _BEFORE_THE_WRITER:
            raise WarehouseError(
                f"{home} is a link to {home.resolve()}, which holds files that are not "
                "remeasure's. Remove the link, or point it at an empty folder."
            )
        files.lock.touch()
    if (reports := root / "reports").is_symlink():
        _remove(reports)
    _sweep(home, root, in_runs)


def _sweep(folder: Path, root: Path, in_runs: bool) -> None:
    for entry in _entries(folder, root):
        if entry.is_symlink() and not _may_be_a_link(Path(entry), root):
            _remove(Path(entry))
        elif entry.name in _BULK_FOLDERS:
            if in_runs:
                _sweep_bulk(Path(entry), root)
        elif entry.is_dir():
            _sweep(Path(entry), root, in_runs)


def _sweep_bulk(folder: Path, root: Path) -> None:
    for entry in _entries(folder, root):
        if not HASH_NAME.fullmatch(entry.name):
            continue
        if entry.is_symlink():
            _remove(Path(entry))
        elif folder.name == "corpora":
            _sweep(Path(entry), root, in_runs=True)
        else:
            for file in _entries(Path(entry), root):
                if file.is_symlink() and _RUN_FILE.fullmatch(file.name):
                    _remove(Path(file))


def _entries(folder: Path, root: Path) -> list[os.DirEntry[str]]:
    """None outside the project, where a clone cannot have put a link."""
    if not Path(os.path.realpath(folder)).is_relative_to(root):
        return []
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _may_be_a_link(link: Path, root: Path) -> bool:
    """Whether it may be a user's own link to a scratch disk, which need not be mounted."""
    if link.name in _BULK_FOLDERS:
        return True
    if link.name not in _MARKERS or not link.is_dir() or link.resolve().is_relative_to(root):
        return False
    return not any(link.iterdir()) or any((link / it).exists() for it in _MARKERS[link.name])


def _remove(link: Path) -> None:
    link.unlink(missing_ok=True)
    logging.getLogger(__name__).warning("Removed the link %s, as remeasure writes there.", link)
