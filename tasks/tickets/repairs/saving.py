"""Writes a repair's files: all of them, or none."""

import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.tickets.repairs.drafts import Draft
from tasks.tickets.repairs.freshness import ChangedFile


def save(project: Project, drafts: Sequence[Draft]) -> ExitStack:
    """Gives a stack that puts everything back when it is closed. Raises InputError."""
    # Through a link, the file that it points to is replaced, and the link stays.
    paths = [project.resolve(draft.name).resolve() for draft in drafts]
    try:
        with ExitStack() as undo, ExitStack() as leftovers:
            staged = []
            for draft, path in zip(drafts, paths, strict=True):
                if not path.parent.exists():
                    path.parent.mkdir()
                    undo.callback(path.parent.rmdir)
                staged.append(_stage(path, draft.after, leftovers))
            for draft, path, copy in zip(drafts, paths, staged, strict=True):
                if draft.before != (path.read_bytes().decode() if path.exists() else None):
                    raise ChangedFile(draft.name)
                copy.replace(path)
                undo.callback(_restore, path, draft.before)
            return undo.pop_all()
    except OSError as error:
        message = f"{draft.name} cannot be written: {error.strerror}. Nothing was changed."
        raise InputError(message) from None


def _stage(path: Path, text: str, leftovers: ExitStack) -> Path:
    if path.exists():
        # A rename would pass over a file that its owner has made read-only.
        path.open("r+b").close()
    copy = path.with_name(f".{path.name}.tmp")
    copy.unlink(missing_ok=True)
    with copy.open("xb") as stream:
        leftovers.callback(copy.unlink, missing_ok=True)
        if path.exists():
            shutil.copymode(path, copy)
            with suppress(PermissionError):
                os.chown(copy, path.stat().st_uid, path.stat().st_gid)
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())
    return copy


def _restore(path: Path, text: str | None) -> None:
    if text is None:
        path.unlink()
        return
    with ExitStack() as leftovers:
        _stage(path, text, leftovers).replace(path)
