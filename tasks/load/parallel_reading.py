"""Reads documents into the cache on every core or a cluster, before the writer's lock."""

import re
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tasks.load.document_cache import DocumentCache, DocumentFile, FileMemo, content_key
from tasks.load.workers import worker_count, worker_pool
from tasks.project.layout import Project, files_under, list_folder, read_text
from tasks.project.problems import InputError, Problem
from tasks.project.settings import load_settings
from tasks.project.yaml_files import parse_yaml

_FEWEST_BYTES_FOR_WORKERS = 2**20

_HEADER_KEYS = ("id", "source", "first_author", "published", "arxiv")
_TABLES_AND_CLAIMS = re.compile(r"^(?:tables|claims):.*(?:\n(?:[- \t#].*)?$)*", re.MULTILINE)

Progress = Callable[[str, int, int], None]
"""Hears what is being done, and how many of how many are done."""


@dataclass(frozen=True)
class PaperFile:
    """What a paper file says of itself, whether or not the rest of it is valid."""

    name: str
    header: dict[str, str]
    source: Path | None
    content_key: str | None


def paper_files(project: Project) -> list[PaperFile]:
    """Opens only the files that have changed. What is wrong with one is left to the loader."""

    def read_header(path: Path) -> dict[str, str]:
        with suppress(InputError):
            text = read_text(path, path.name)
            # Typed tables are most of a file, and loading will parse them anyway.
            content = parse_yaml(_TABLES_AND_CLAIMS.sub("", text), path.name).content
            if isinstance(content, dict):
                return {it: content[it] for it in _HEADER_KEYS if isinstance(content.get(it), str)}
        return {}

    memo, found = FileMemo(project.home / "documents" / "index.json"), []
    for path in list_folder(project.root / "papers", ".yaml", ".yml").files:
        name, header = project.relative(path), memo.get(path, read_header)
        source = key = None
        with suppress(InputError, OSError, RuntimeError, ValueError):
            source = project.locate(header["source"], name) if "source" in header else None
            key = memo.get(source, content_key) if source and source != path else None
        found.append(PaperFile(name, header, source, key))
    memo.save()
    return found


def read_ahead(project: Project) -> None:
    """Makes sure that loading finds the source of each paper file in the cache."""
    cache = DocumentCache.of(project)
    wanted = {
        it.content_key: DocumentFile(it.source, project.relative(it.source), it.content_key)
        for it in paper_files(project)
        if it.content_key and it.source
    }
    if unread := [file for key, file in wanted.items() if not cache.has(key)]:
        cache.keep_only(wanted)
        # Loading tries a document that fails here again, and reports why.
        for _ in read_all(cache, unread, cluster_of(project)):
            pass


def cluster_of(project: Project) -> str | None:
    """The Dask cluster to read on. A fault in the settings is left for others to report."""
    with suppress(InputError):
        return load_settings(project).devices.cluster if find_spec("distributed") else None
    return None


def read_all(
    cache: DocumentCache, files: Collection[DocumentFile], cluster: str | None = None
) -> Iterator[tuple[str, str | None]]:
    """Yields each file's content key when it is done, with why it failed if it did."""
    sizes = {it: _size(it.path) for it in files if not cache.has(it.key)}
    yield from ((it.key, None) for it in files if it not in sizes)
    if len(sizes) < 2 or sum(sizes.values()) < _FEWEST_BYTES_FOR_WORKERS:
        yield from ((it.key, _read(cache, it)) for it in sizes)
        return

    # The largest go first, so that the workers end together.
    left = dict.fromkeys(sorted(sizes, key=sizes.__getitem__, reverse=True))
    if cluster:
        from tasks.load.cluster_reading import read_on_cluster

        for file in read_on_cluster(cluster, cache, list(left)):
            del left[file]
            yield file.key, None
        yield from read_all(cache, left)
        return
    with suppress(BrokenProcessPool), worker_pool(worker_count(len(left))) as pool:
        started = {pool.submit(_read, cache, it): it for it in left}
        for future in as_completed(started):
            yield started[future].key, future.result()
            del left[started[future]]
    # A worker died. Reading the rest one at a time shows which document did that.
    while left:
        file = next(iter(left))
        try:
            with worker_pool(1) as pool:
                for file in list(left):
                    del left[file]
                    yield file.key, pool.submit(_read, cache, file).result()
        except BrokenProcessPool:
            message = "Its reader crashed, or ran out of memory. Try the paper in another format."
            yield file.key, str(Problem(message, file.name))


def _read(cache: DocumentCache, file: DocumentFile) -> str | None:
    try:
        cache.source(file)
    except InputError as error:
        return str(error)
    return None


def _size(path: Path) -> int:
    files = files_under(path, ".tex") if path.is_dir() else [path]
    return sum(it.stat().st_size for it in files if it.exists())
