"""Opens the product's snapshot for a command that only reads. Quick to import."""

from collections.abc import Iterator
from contextlib import contextmanager

from tasks.project.layout import Project
from warehouse.reader import Reader


@contextmanager
def current_snapshot(project: Project) -> Iterator[Reader]:
    """Rebuilt first if it is gone, older than this release or behind the journal."""
    from warehouse.schema import fingerprint
    from warehouse.snapshots import reading

    files = project.warehouse
    if files.own_snapshot.exists() and files.analysts_snapshot.exists():
        with reading(files) as reader:
            stored = reader.state("journal"), reader.state("views")
            if stored == (project.journal_stamp(), fingerprint()):
                yield reader
                return
    from tasks.steps import check

    check(project, record_changes=False)
    with reading(files) as reader:
        yield reader
