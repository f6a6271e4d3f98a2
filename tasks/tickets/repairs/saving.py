"""Writes a repair's files: all of them, or none. The caller holds the writer's lock.

The new files are kept only if the journal records the repair. Until it does, a plan under
.remeasure/ holds their old text, so that even a killed command's work can be undone.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel

from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.validation import FORMAT, Format, parse_json
from tasks.tickets.journal import Journal
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.freshness import ChangedFile
from warehouse.files import replace_text

_PLAN_FILE = "repair.json"


class _Plan(BaseModel):
    format: Format = FORMAT
    reason: str
    """The reason in the journal's event. It names the new changelog fragment, so it is unique."""
    drafts: list[EditedFile]
    new_folders: list[str]
    home_inode: int | None = None
    """Tells a plan that was made here from one that came with a clone."""


@contextmanager
def saving(project: Project, files: Sequence[EditedFile], reason: str) -> Iterator[None]:
    """The block adds an event with this reason to the journal. Raises InputError."""
    folders = {_path(project, file).parent for file in files}
    new_folders = [project.relative(folder) for folder in folders if not folder.exists()]
    plan = _Plan(reason=reason, drafts=list(files), new_folders=new_folders)
    plan.home_inode = project.home.stat().st_ino
    replace_text(project.home / _PLAN_FILE, plan.model_dump_json())
    try:
        _write(project, files)
        yield
    except BaseException:
        roll_back_unrecorded(project)
        raise
    (project.home / _PLAN_FILE).unlink()


def save_file(project: Project, file: EditedFile) -> None:
    """One file is replaced in one step, so it needs no plan. Raises InputError."""
    try:
        _write(project, [file])
    finally:
        with suppress(OSError):
            _copy_of(_path(project, file)).unlink()


def roll_back_unrecorded(project: Project) -> None:
    """Undoes a repair that was cut short. A file that somebody has edited since is left alone."""
    stored = project.home / _PLAN_FILE
    if not stored.exists():
        return
    plan = parse_json(_Plan, stored.read_text(encoding="utf-8"), project.relative(stored))
    recorded = any(event.reason == plan.reason for event in Journal.read(project).events)
    if not recorded and _is_safe_to_undo(project, plan):
        for file in plan.drafts:
            _restore(_path(project, file), file)
        for folder in plan.new_folders:
            with suppress(OSError):
                project.resolve(folder).rmdir()
    stored.unlink()


def _is_safe_to_undo(project: Project, plan: _Plan) -> bool:
    """A plan from elsewhere, or from an earlier release, may touch only the project's own text."""
    if plan.home_inode == project.home.stat().st_ino:
        return True
    files = [_path(project, file) for file in plan.drafts]
    folders = [project.resolve(folder).resolve() for folder in plan.new_folders]
    return all(it.suffix.lower() in (".md", ".yaml", ".yml") for it in files) and all(
        it.is_relative_to(project.root.resolve()) for it in (*files, *folders)
    )


def _write(project: Project, files: Sequence[EditedFile]) -> None:
    paths = [_path(project, file) for file in files]
    try:
        for file, path in zip(files, paths, strict=True):
            path.parent.mkdir(exist_ok=True)
            _stage(path, file.after)
        for file, path in zip(files, paths, strict=True):
            if not _holds(path, file.before):
                raise ChangedFile(file.name)
            _copy_of(path).replace(path)
    except OSError as error:
        message = f"{file.name} cannot be written: {error.strerror}. Nothing was changed."
        raise InputError(message) from None


def _restore(path: Path, file: EditedFile) -> None:
    if _copy_of(path).exists():
        _copy_of(path).unlink()
    if not _holds(path, file.after):
        return
    if file.before is None:
        path.unlink()
    else:
        _stage(path, file.before)
        _copy_of(path).replace(path)


def _stage(path: Path, text: str) -> None:
    if path.exists():
        # Fail on a read-only file, which a rename would replace regardless.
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


def _path(project: Project, file: EditedFile) -> Path:
    """Through a link, the file that it points to is replaced, and the link stays."""
    return project.resolve(file.name).resolve()


def _copy_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.tmp")


def _holds(path: Path, text: str | None) -> bool:
    """None stands for no file."""
    content = path.read_bytes() if path.exists() else None
    return content == (None if text is None else text.encode())
