"""A pool of processes that ends with the command that started it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait

import psutil

# A worker takes a second to start, and some 200 MB.
_MOST_WORKERS = 8


def worker_count(jobs: int) -> int:
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    return min(jobs, cores, _MOST_WORKERS)


@contextmanager
def worker_pool(
    count: int, prepare: Callable[[], None] | None = None
) -> Iterator[ProcessPoolExecutor]:
    """Each worker first calls `prepare`."""
    # A night has threads, which make a fork unsafe.
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with theirs, ours, ProcessPoolExecutor(count, context, _start, (theirs, prepare)) as pool:
        try:
            yield pool
        except BaseException:
            # Otherwise Ctrl-C would wait for the jobs in hand.
            ours.close()
            raise


def _start(from_parent: Connection, prepare: Callable[[], None] | None) -> None:
    """Ctrl-C is for the parent to handle. A worker ends once the parent closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        wait([from_parent])
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    # As in the command itself: by default, the collector spends seconds rescanning loaded rows.
    gc.set_threshold(100_000)
    if prepare:
        prepare()
