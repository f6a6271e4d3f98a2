"""One real Prefect server on loopback, shared by every test that does not need its own."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import copy_context
from datetime import UTC, datetime
from unittest.mock import patch

import pytest

from flows.launch import _flush_logs_and_events, night_lock
from flows.server import ScheduleServerFiles, schedule_server
from tasks.nights.recorder import recorded_night
from tasks.runs.outcomes import RunListener
from tests.flows.support import PrefectApi
from tests.tasks.runs.stand_in_cards import forget_cards, use_driver


class SharedServer(PrefectApi):
    """Tests keep apart on it by the names of their pools, deployments and flow runs."""

    def __init__(self, folder):
        self.files = ScheduleServerFiles(folder / "server")
        self._folder, self._running = folder, ExitStack()
        self.start()
        super().__init__(self.server.port, self.server.password)
        with (
            closing(sqlite3.connect(self.files.folder / "prefect.db")) as live,
            closing(sqlite3.connect(folder / "prefect.db")) as template,
        ):
            live.backup(template)

    def start(self):
        self.server = self._running.enter_context(schedule_server(self.files, ui=False))
        self.server.wait_until_up()

    def stop(self):
        self._running.close()

    def copy_empty_database(self, folder):
        """Saves a server that starts in `folder` the migration of a new database."""
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(self._folder / "prefect.db", folder)

    def act_as_schedule_of(self, project):
        """Commands in the project then find this server as they would find `schedule`'s."""
        folder = ScheduleServerFiles.under(project.home / "prefect").folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.symlink_to(self.files.folder)

    @contextmanager
    def in_this_process(self, proxy=None):
        """Points the test process's own Prefect client at this server, or at a proxy for it."""
        home = {"PREFECT_HOME": str(self._folder / "client")}
        with patch.dict(os.environ, self.environment | home):
            # Prefect reads the environment only on its first import, which may have been earlier.
            from prefect import settings

            address = {
                settings.PREFECT_API_URL: proxy or self.url,
                settings.PREFECT_API_AUTH_STRING: self.password,
            }
            with settings.temporary_settings(address):
                try:
                    yield
                finally:
                    _flush_logs_and_events()

    @contextmanager
    def night(self, project, proxy=None):
        """Runs the nightly flow in a thread, which saves a new process's imports. Yields a Future.

        Leaving the block stops the night if it has not ended.
        """
        with (
            self.in_this_process(proxy),
            night_lock(project),
            recorded_night(project, started_at := datetime.now(UTC), RunListener()) as recorder,
            ThreadPoolExecutor(1) as thread,
        ):
            from flows.nightly import nightly
            from flows.reproduce import RECORDER

            context = copy_context()
            context.run(RECORDER.set, recorder)
            night = thread.submit(context.run, nightly, project.root, None, started_at)
            try:
                yield night
            finally:
                if not night.done():
                    recorder.stop_requested.set()


@pytest.fixture(scope="module", autouse=True)
def no_driver(tmp_path_factory):
    """The tests make up their cards, which a real driver would say are not there."""
    folder = tmp_path_factory.mktemp("no-driver")
    (folder / "libcuda.so.1").touch()
    with pytest.MonkeyPatch.context() as monkeypatch:
        use_driver(folder, monkeypatch)
        yield
    forget_cards()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = SharedServer(tmp_path_factory.mktemp("prefect"))
    yield server
    server.stop()
