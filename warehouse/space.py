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
        evidence = _complaint_of_no_room(error)
        if not evidence and isinstance(error, unexplained) and _has_no_room(folder):
            evidence = f"Less than {_NEXT_TO_NOTHING_BYTES >> 20} MB is free."
        if not evidence:
            raise
        raise DiskFull(
            f"The disk is full, or your quota on it is spent. In {folder}: {evidence}\n"
            "Make room, and run this again. No stored result or decision is lost."
        ) from error


def _has_no_room(folder: Path) -> bool:
    return folder.exists() and shutil.disk_usage(folder).free < _NEXT_TO_NOTHING_BYTES


def _complaint_of_no_room(error: BaseException | None) -> str | None:
    """DuckDB and SQLite give no error number, and cleaning up may have raised a second error."""
    if error is None:
        return None
    lines = (line for line in str(error).splitlines() if any(it in line for it in _NO_ROOM))
    # The first complaint, since a later error may only quote it.
    return _complaint_of_no_room(error.__context__) or next(lines, None)
