"""Tells a full disk from other failures, whichever library met it."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse.errors import DiskFull

_NO_ROOM = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "database or disk is full")
# By the time that we look, the failed writer's temporary files are gone.
_NEXT_TO_NOTHING_BYTES = 16 * 2**20


@contextmanager
def naming_a_full_disk(folder: Path, *unexplained: type[Exception]) -> Iterator[None]:
    """Raises DiskFull for an error that says so, and for an `unexplained` kind if it is so."""
    try:
        yield
    except DiskFull:
        raise
    except Exception as error:
        if _says_no_room(error):
            evidence = str(error).partition("\n")[0]
        elif isinstance(error, unexplained) and _has_no_room(folder):
            evidence = f"Less than {_NEXT_TO_NOTHING_BYTES >> 20} MB is free."
        else:
            raise
        raise DiskFull(
            f"The disk is full, or your quota on it is spent. In {folder}: {evidence}\n"
            "Make room, and run this again. No stored result or decision is lost."
        ) from error


def _has_no_room(folder: Path) -> bool:
    return folder.exists() and shutil.disk_usage(folder).free < _NEXT_TO_NOTHING_BYTES


def _says_no_room(error: BaseException | None) -> bool:
    """DuckDB and SQLite give no error number, and cleaning up may have raised a second error."""
    return error is not None and (
        any(words in str(error) for words in _NO_ROOM) or _says_no_room(error.__context__)
    )
