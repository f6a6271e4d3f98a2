"""Folders that the first run to need them makes, while other runs wait."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.runs import processes


class SetupStopped(Exception):
    """The run was told to stop before its code and environment were ready."""


@dataclass(frozen=True)
class SharedSetup:
    """Runs git and uv for one run. What they print goes to that run's log."""

    project: Project
    variables: Mapping[str, str]
    log: Path
    keep_going: Callable[[], bool]

    def once(self, name: str, make: Callable[[Path], None]) -> Path:
        """A folder in .remeasure/`name`. `make` fills it, unless an earlier call did so."""
        folder = self.project.home / name / "files"
        # A virtual environment cannot be moved, so a marker says that the folder is complete.
        ready = folder.with_name("ready.txt")
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name("lock"))
        while not lock.is_locked:
            try:
                lock.acquire(timeout=processes.POLL_SECONDS)
            except Timeout:
                if not self.keep_going():
                    raise SetupStopped from None
        try:
            if not (ready.exists() and folder.is_dir()):
                ready.unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                ready.touch()
        finally:
            lock.release()
        return folder

    def succeeds(self, words: Sequence[str | Path], cwd: Path) -> bool:
        exit_status, stopped = processes.supervise(
            [str(word) for word in words],
            cwd=cwd,
            environment=self.variables,
            log=self.log,
            marker=self.log.with_name(processes.MARKER),
            keep_going=self.keep_going,
        )
        if stopped or (exit_status and not self.keep_going()):
            raise SetupStopped
        return exit_status == 0

    def run(self, words: Sequence[str | Path], cwd: Path, otherwise: str) -> None:
        if not self.succeeds(words, cwd):
            raise InputError(f"{otherwise} Its log is {self.project.relative(self.log)}.")
