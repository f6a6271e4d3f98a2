"""The `schedule` command's process: a Prefect server, a served deployment, and a clean stop."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import ExitStack, chdir, suppress

import psutil

from flows import server as servers
from flows.errors import NightError
from flows.signals import in_background, run_stoppably
from tasks.nights.schedule import Schedule, next_night, schedule_lock
from tasks.project.layout import Project
from tasks.project.locks import holding
from tasks.runs.processes import GRACE_SECONDS
from warehouse.errors import detect_full_disk
from warehouse.links import remove_stray_links

# For the trainers to checkpoint, and then for the night to load and report what has finished.
_NIGHT_STOP_SECONDS = GRACE_SECONDS + 60


class ScheduleService:
    """Serves a project's nights until Ctrl-C or SIGTERM, and tells its news through `say`."""

    def __init__(self, project: Project, schedule: Schedule, say: Callable[[str], None]) -> None:
        self._project, self._schedule, self._say = project, schedule, say
        self._files = servers.ScheduleServerFiles.under(project.home / "prefect")
        self._stopping = threading.Event()

    def run(self, entrypoint: str) -> None:
        """`entrypoint` is the dotted path of the flow."""
        remove_stray_links(self._project.warehouse)
        refusal = NightError("This project's schedule is served already. Stop that one first.")
        # Prefect imports from the working directory, which may hold a `tasks.py`.
        with holding(schedule_lock(self._project), refusal), chdir(self._project.home):
            run_stoppably(lambda: self._serve(entrypoint), self._stopping)

    def _serve(self, entrypoint: str) -> None:
        servers.configure_prefect(self._project.home / "prefect")
        with detect_full_disk(self._project.root, Exception), ExitStack() as stack:
            server = self._start_server(stack) if servers.uses_embedded_server() else None
            if self._stopping.is_set():
                return
            # Prefect reads its settings on import, so that waits for the server's address.
            from flows.connection import connected, project_key
            from flows.deployment import NightDeployment

            client = stack.enter_context(connected())
            name = "nights" if server else project_key(self._project)
            nights = NightDeployment(self._project, self._schedule, entrypoint, name)
            if coming := next_night(self._project):
                self._say(f"Next night: {self._schedule.show(coming.due_at)}.")
            try:
                self._supervise(server, nights.serve, nights.add_missed_night)
            finally:
                # Unpaused, the deployment would gather late runs for as long as its server lives.
                in_background(lambda: client.pause_deployment(nights.id))
                self._stop_nights()
                # Once more, since a server that is busy with a night may refuse the first request.
                wait([in_background(lambda: client.pause_deployment(nights.id))], timeout=15)

    def _start_server(self, stack: ExitStack) -> servers.Server:
        self._say("Starting Prefect's server.")
        server = stack.enter_context(servers.schedule_server(self._files))
        servers.point_at(server.port, server.password, embedded=False)
        server.wait_until_up(unless=self._stopping)
        self._say(f"Prefect's UI: {server.address}")
        self._say(f"Sign in with the line in {self._files.password_file}")
        return server

    def _supervise(
        self, server: servers.Server | None, serve: Callable[[], None], catch_up: Callable[[], None]
    ) -> None:
        """Keep the server and `serve` running. `serve` gives up when its server stays away."""
        serving = in_background(serve)
        while not self._stopping.wait(5):
            if server and (server.has_ended() or not server.answers(120)):
                self._say(f"Prefect's server is down, and is started again. See {server.log}")
                server.restart()
                server.wait_until_up(unless=self._stopping)
            try:
                catch_up()
                if serving.done():
                    ended, serving = serving, in_background(serve)
                    ended.result()
            except NightError:
                raise
            except Exception as error:
                self._say(f"Nights are held up by {error!r}. They are tried again.")
                self._stopping.wait(60)

    def _stop_nights(self) -> None:
        """Stop the nights that use the server. The runner would kill one before it reports."""
        deadline, asked = time.monotonic() + _NIGHT_STOP_SECONDS, set[int]()
        while (nights := self._night_pids()) and time.monotonic() < deadline:
            for pid in nights - asked:
                self._say(f"Stopping the night. Its trainers have {GRACE_SECONDS} s to checkpoint.")
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGTERM)
            asked |= nights
            time.sleep(0.1)

    def _night_pids(self) -> set[int]:
        pids = {manual} if (manual := self._files.manual_night_pid()) else set()
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if "prefect.engine" in child.cmdline():
                    pids.add(child.pid)
        return pids
