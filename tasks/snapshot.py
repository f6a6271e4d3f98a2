"""Opens the product's snapshot for a command that only reads. Quick to import."""

from collections.abc import Iterator
from contextlib import contextmanager

from tasks.project.layout import Project
from warehouse.reader import Reader


@contextmanager
def current_snapshot(project: Project, wait: bool = True) -> Iterator[Reader]:
    """Rebuilt first if it is gone, older than this release or behind the journal.

    Without `wait`, one that is behind will do while a writer is at work on the next.
    """
    from warehouse.schema import fingerprint
    from warehouse.snapshots import reading, stamp

    files = project.warehouse
    if files.own_snapshot.exists() and files.analysts_snapshot.exists():
        opened = stamp(files)
        with reading(files) as reader:
            will_do = reader.state("journal") == project.journal_stamp() or (
                not wait and (_is_being_written(project) or stamp(files) != opened)
            )
            if will_do and reader.state("views") == fingerprint():
                yield reader
                return
    from tasks.steps import check

    check(project, record_changes=False)
    with reading(files) as reader:
        yield reader


def _is_being_written(project: Project) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(project.warehouse.lock, blocking=False):
            return False
    except Timeout:
        return True
