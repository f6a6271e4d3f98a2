"""Reads files into data frames, on every core where there are many."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from math import ceil
from typing import NamedTuple, Self

import polars as pl

from tasks.load.file_rows import Source
from tasks.load.workers import worker_count, worker_pool
from tasks.project.problems import InputError
from warehouse.rows.base import FileRow
from warehouse.writer import frame_of

_ROWS_PER_FRAME = 2000
# Workers take two seconds to start and to import the rules.
_SECONDS_OF_SAMPLE, _SECONDS_FOR_WORKERS = 1, 6
_PARTS_PER_WORKER = 16


class ReadFile(NamedTuple):
    """What is kept of a `FileRows` once its rows are in a batch."""

    identity: str
    exclusive: bool
    inputs: list[str]
    digest: str | None
    """Of its rows, if its source has no fingerprint."""


class Batch:
    """Collects files' rows, and makes data frames of them as they come, at a tenth of the size."""

    def __init__(self) -> None:
        self.count = 0
        """How many sources it has tried to read."""
        self.files: dict[str, ReadFile] = {}
        self.problems: dict[str, str] = {}
        """Why each of the other sources could not be read."""
        self._rows: defaultdict[type[FileRow], list[FileRow]] = defaultdict(list)
        self._frames: defaultdict[str, list[pl.DataFrame]] = defaultdict(list)

    def read(self, source: Source) -> None:
        self.count += 1
        try:
            file_rows = source.read()
        except InputError as error:
            self.problems[source.source_id] = str(error)
            return
        self.files[source.source_id] = ReadFile(
            file_rows.identity,
            file_rows.exclusive,
            file_rows.inputs,
            None if source.fingerprint else file_rows.digest(),
        )
        while file_rows.by_class:
            kind, rows = file_rows.by_class.popitem()
            for row in rows:
                row.source_id = source.source_id
            self._rows[kind] += rows
            if len(self._rows[kind]) >= _ROWS_PER_FRAME:
                self._pack(kind)

    def packed(self) -> Self:
        for kind in list(self._rows):
            self._pack(kind)
        return self

    def extend(self, other: "Batch") -> None:
        self.count += other.count
        self.files |= other.files
        self.problems |= other.problems
        self.packed()
        for table, parts in other.packed()._frames.items():
            self._frames[table] += map(_compacted, parts)

    def frames(self, source_ids: Collection[str]) -> dict[str, pl.DataFrame]:
        """The rows of these sources, by table."""
        if not source_ids:
            return {}
        frames = {table: pl.concat(parts) for table, parts in self.packed()._frames.items()}
        if len(source_ids) == len(self.files):
            return frames
        kept = pl.col("source_id").is_in(list(source_ids))
        return {table: it.filter(kept) for table, it in frames.items()}

    def _pack(self, kind: type[FileRow]) -> None:
        self._frames[kind.TABLE].append(_compacted(frame_of(kind, self._rows.pop(kind))))


def _compacted(frame: pl.DataFrame) -> pl.DataFrame:
    # A column that `clear` fills with nulls takes no memory, and a third of a cell's are null.
    return frame.with_columns(it.clear(len(it)) for it in frame if it.null_count() == len(it))


def read_batch(sources: Sequence[Source], parallel: bool, progress: Callable[[int], None]) -> Batch:
    """Starts in this process, and hands the rest to workers once it is seen to be worth it."""
    batch, started = Batch(), time.monotonic()
    while left := len(sources) - batch.count:
        spent = time.monotonic() - started
        expected = spent / max(batch.count, 1) * left
        is_long = spent > _SECONDS_OF_SAMPLE and expected > _SECONDS_FOR_WORKERS
        if parallel and is_long and worker_count(left) > 1:
            parallel = False
            # If a worker dies, the rest is read here.
            with suppress(BrokenProcessPool):
                for part in _read_in_workers(sources[batch.count :]):
                    batch.extend(part)
                    progress(batch.count)
        else:
            batch.read(sources[batch.count])
            progress(batch.count)
    return batch


def _read_in_workers(sources: Sequence[Source]) -> Iterator[Batch]:
    count = worker_count(len(sources))
    size = ceil(len(sources) / (count * _PARTS_PER_WORKER))
    parts = [slice(it, it + size) for it in range(0, len(sources), size)]
    # Sent once and not with each part, so that a worker keeps one vocabulary and its caches.
    with worker_pool(count, partial(_receive, sources)) as pool:
        yield from pool.map(_read_part, parts)


_received: list[Source] = []


def _receive(sources: Sequence[Source]) -> None:
    _received[:] = sources


def _read_part(part: slice) -> Batch:
    batch = Batch()
    for source in _received[part]:
        batch.read(source)
    return batch.packed()
