"""A file to load, and the rows that it gives."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from quality.causes import Cause
from tasks.project.fingerprints import digest
from warehouse.rows.base import FileRow
from warehouse.rows.sources import NoticeRow

R = TypeVar("R", bound=FileRow)


@dataclass
class FileRows:
    """The rows that one file gives, grouped by their class."""

    identity: str
    """The id of the paper, study or run that the file describes."""
    exclusive: bool = True
    """Whether no other file of its kind may have that identity."""
    inputs: list[str] = field(default_factory=list)
    """The other files that the rows depend on, relative to the project."""
    by_class: defaultdict[type[FileRow], list[Any]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, row: FileRow) -> None:
        self.by_class[type(row)].append(row)

    def extend(self, rows: Iterable[FileRow]) -> None:
        for row in rows:
            self.by_class[type(row)].append(row)

    def of(self, kind: type[R]) -> list[R]:
        """The rows of one class, in the order in which they were added."""
        return self.by_class[kind]

    def notice(self, topic: str, subject: str, detail: str, cause: Cause | None = None) -> None:
        """Report, in the `coverage` view, something that was skipped or assumed."""
        columns = (cause or Cause(detail, remedy=None)).columns()
        self.add(NoticeRow(topic=topic, subject=subject, detail=detail, **columns))

    def digest(self) -> str:
        return digest({kind.TABLE: rows for kind, rows in self.by_class.items()})


@dataclass(frozen=True)
class Source:
    """A file to load, and the function that reads it into rows."""

    source_id: str
    read: Callable[[], FileRows]
    fingerprint: str | None = None
    """Changes whenever the rows might. None: read the file every time, and compare its rows."""
    identity: str | None = None
    """Set where the file's name gives it, so that it is known even if the file is unreadable."""
