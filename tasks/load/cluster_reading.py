"""Reads documents on the project's Dask cluster, into the project's own cache."""

import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import wait

from tasks.load.document_cache import DocumentCache, DocumentFile, files_of
from tasks.project.cluster import connect

# A batch system may take hours to start a worker, and this machine reads a paper in a second.
_PATIENCE_SECONDS = 60
# A worker's tasks are threads, and PDFium is not thread-safe.
_ONE_AT_A_TIME = threading.Lock()


def read_on_cluster(
    address: str, cache: DocumentCache, files: Collection[DocumentFile]
) -> Iterator[DocumentFile]:
    """Yields those that are now in the cache. The caller reads the rest, and reports any fault."""
    with suppress(OSError), connect(address) as client:
        reading = {}
        for file in files:
            parts = files_of(file.path)
            contents = {str(it.relative_to(file.path.parent)): it.read_bytes() for it in parts}
            reading[client.submit(_read, file, contents, pure=False)] = file
        while reading:
            for future in wait(list(reading), _PATIENCE_SECONDS, "FIRST_COMPLETED").done:
                file = reading.pop(future)
                if future.status == "finished" and cache.add_entries(file.key, future.result()):
                    yield file


def _read(file: DocumentFile, contents: dict[str, bytes]) -> dict[str, bytes]:
    """Runs on a worker, and returns the document's cache entries by name."""
    with _ONE_AT_A_TIME, TemporaryDirectory() as sources, TemporaryDirectory() as entries:
        for name, content in contents.items():
            Path(sources, name).parent.mkdir(parents=True, exist_ok=True)
            Path(sources, name).write_bytes(content)
        DocumentCache(Path(entries)).source(file._replace(path=Path(sources, file.path.name)))
        return {it.name: it.read_bytes() for it in Path(entries).iterdir()}
