"""Writes a repair's files: all of them, or none. The caller holds the writer's lock.

The files stay exactly if the journal says that they were written. Until it does, a plan under
.remeasure/ holds their old text, so that even a killed command's work can be undone.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel

from tasks.project.layout import Project, replace_text
from tasks.project.problems import InputError
from tasks.project.validation import FORMAT, Format, parse_json
from tasks.tickets.journal import Journal
from tasks.tickets.repairs.drafts import Draft
from tasks.tickets.repairs.freshness import ChangedFile

_PLAN_FILE = "repair.json"


class _Plan(BaseModel):
    format: Format = FORMAT
    reason: str
    """Of the journal's event. It names the new changelog fragment, so no other event has it."""
    drafts: list[Draft]
    new_folders: list[str]


@contextmanager
def saving(project: Project, drafts: Sequence[Draft], reason: str) -> Iterator[None]:
    """The block adds an event with this reason to the journal. Raises InputError."""
    folders = {_path(project, draft).parent for draft in drafts}
    new_folders = [project.relative(folder) for folder in folders if not folder.exists()]
    plan = _Plan(reason=reason, drafts=list(drafts), new_folders=new_folders)
    replace_text(project.home / _PLAN_FILE, plan.model_dump_json())
    try:
        _write(project, drafts)
        yield
    except BaseException:
        roll_back_unrecorded(project)
        raise
    (project.home / _PLAN_FILE).unlink()


def roll_back_unrecorded(project: Project) -> None:
    """Undoes a repair that was cut short. A file that somebody has edited since is left alone."""
    stored = project.home / _PLAN_FILE
    if not stored.exists():
        return
    plan = parse_json(_Plan, stored.read_text(encoding="utf-8"), project.relative(stored))
    if all(event.reason != plan.reason for event in Journal.read(project).events):
        for draft in plan.drafts:
            _restore(_path(project, draft), draft)
        for folder in plan.new_folders:
            with suppress(OSError):
                project.resolve(folder).rmdir()
    stored.unlink()


def _write(project: Project, drafts: Sequence[Draft]) -> None:
    paths = [_path(project, draft) for draft in drafts]
    try:
        for draft, path in zip(drafts, paths, strict=True):
            path.parent.mkdir(exist_ok=True)
            _stage(path, draft.after)
        for draft, path in zip(drafts, paths, strict=True):
            if not _holds(path, draft.before):
                raise ChangedFile(draft.name)
            _copy_of(path).replace(path)
    except OSError as error:
        message = f"{draft.name} cannot be written: {error.strerror}. Nothing was changed."
        raise InputError(message) from None


def _restore(path: Path, draft: Draft) -> None:
    if _copy_of(path).exists():
        _copy_of(path).unlink()
    if not _holds(path, draft.after):
        return
    if draft.before is None:
        path.unlink()
    else:
        _stage(path, draft.before)
        _copy_of(path).replace(path)


def _stage(path: Path, text: str) -> None:
    if path.exists():
        # A rename would pass over a file that its owner has made read-only.
        path.open("r+b").close()
    copy = _copy_of(path)
    copy.unlink(missing_ok=True)
    with copy.open("xb") as stream:
        if path.exists():
            shutil.copymode(path, copy)
            with suppress(PermissionError):
                os.chown(copy, path.stat().st_uid, path.stat().st_gid)
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())


def _path(project: Project, draft: Draft) -> Path:
    """Through a link, the file that it points to is replaced, and the link stays."""
    return project.resolve(draft.name).resolve()


def _copy_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.tmp")


def _holds(path: Path, text: str | None) -> bool:
    """None stands for no file."""
    content = path.read_bytes() if path.exists() else None
    return content == (None if text is None else text.encode())
