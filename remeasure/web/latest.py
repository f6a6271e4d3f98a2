"""Keeps the latest snapshot open between pages, since opening it is much of a page's time."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tasks.project.layout import Project
from tasks.snapshot import current_snapshot
from warehouse.reader import Reader
from warehouse.snapshots import sharing, stamp


class _Opened:
    """Closes when it has been replaced, and the last page that reads it is done."""

    def __init__(self, project: Project, version: object) -> None:
        stack = ExitStack()
        self.version = version
        self.reader = stack.enter_context(current_snapshot(project, wait=False))
        weakref.finalize(self, stack.close)


class LatestSnapshot:
    """The writer replaces the file and never writes to it, so holding it open blocks nobody."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._opening = threading.Lock()
        self._opened: _Opened | None = None

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        with ExitStack() as stack:
            with self._opening:
                version = stamp(self._project.warehouse), self._project.journal_stamp()
                if not self._opened or self._opened.version != version:
                    self._opened = _Opened(self._project, version)
                opened = self._opened
                reader = stack.enter_context(sharing(opened.reader))
            yield reader
