"""Opens the product's snapshot for a command that only reads. Quick to import."""

from collections.abc import Iterator
from contextlib import contextmanager

from tasks.project.layout import Project
from warehouse.reader import Reader


@contextmanager
def current_snapshot(project: Project) -> Iterator[Reader]:
    """Rebuilt from the project's files first, if it is gone or the journal has moved on."""
    from warehouse.snapshots import reading

    files = project.warehouse
    if files.own_snapshot.exists() and files.analysts_snapshot.exists():
        with reading(files) as reader:
            if reader.state("journal") == project.journal_stamp():
                yield reader
                return
    from tasks.steps import check

    check(project, record_changes=False)
    with reading(files) as reader:
        yield reader
