"""Runs one night from a command, in a way that Ctrl-C and SIGTERM can end in good order."""

import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import chdir, contextmanager
from datetime import datetime

from filelock import FileLock, Timeout

from flows.environment import configure_prefect
from flows.errors import NightError
from tasks.project.layout import Project
from tasks.runs.execute import RunOutcome
from tasks.runs.shift import Watcher

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def the_only_night(project: Project) -> Iterator[None]:
    project.home.mkdir(exist_ok=True)
    try:
        lock = FileLock(project.home / "night.lock").acquire(blocking=False)
    except Timeout:
        raise NightError("Another night is running in this project. Let it finish.") from None
    with lock:
        yield


def run_night(
    project: Project, budget: float | None, started_at: datetime, watcher: Watcher
) -> list[RunOutcome]:
    """A first signal calls off the training, and the rest of the night still runs."""
    home = project.home / "prefect"
    home.mkdir(exist_ok=True)
    configure_prefect(home)
    outcomes: Future[list[RunOutcome]] = Future()

    # Off the main thread, Prefect leaves the signal handlers alone.
    def night() -> None:
        # The server inherits this, and so outlives a Ctrl-C that the terminal sends to us all.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            from flows.nightly import nightly
            from flows.reproduce import WATCHER
            from flows.server import prefect_server

            WATCHER.set(watcher)
            with prefect_server(home):
                finished = nightly(project.root, budget, started_at)
            outcomes.set_result(finished)
        except BaseException as error:
            outcomes.set_exception(error)

    def call_off(*_: object) -> None:
        if watcher.called_off.is_set():
            raise KeyboardInterrupt
        watcher.called_off.set()

    earlier = [signal.signal(number, call_off) for number in _STOP_SIGNALS]
    try:
        # Prefect and its server import from the working directory, which may hold a `tasks.py`.
        with chdir(project.home):
            threading.Thread(target=night, daemon=True).start()
            return outcomes.result()
    finally:
        for number, handler in zip(_STOP_SIGNALS, earlier, strict=True):
            signal.signal(number, handler)
