"""Starts the nightly flow from a command, with its lock, Prefect server and signal handlers.

Prefect reads its settings on import, so it is imported only once the server's address is known.
"""

from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from datetime import datetime
from importlib import import_module

from flows.errors import AnotherNightError, NightError
from flows.signals import run_stoppably
from tasks.nights.recorder import NightRecorder
from tasks.project.layout import Project
from tasks.project.locks import holding
from tasks.runs.outcomes import RunOutcome
from warehouse.errors import detect_full_disk
from warehouse.links import remove_stray_links

_DRAIN_SECONDS = 20
# The server takes longer to start than these take to import. Otherwise Prefect would import FastAPI
# for the first flow's parameters, and the report would import matplotlib for its first plot.
_IMPORTED_MEANWHILE = ("flows.nightly", "fastapi.encoders", "tasks.report.drawing")


@contextmanager
def night_lock(project: Project) -> Iterator[None]:
    refusal = AnotherNightError("Another night is running in this project. Let it finish.")
    remove_stray_links(project.warehouse, in_runs=True)
    with holding(project.home / "night.lock", otherwise=refusal):
        yield


def run_night(
    project: Project, budget: float | None, started_at: datetime, recorder: NightRecorder
) -> list[RunOutcome]:
    """Run the nightly flow. A first signal stops the training, and the other steps still run."""
    # Prefect imports from the working directory, which may hold a `tasks.py`.
    # Its server has many ways to fail on a full disk, and few of them name the cause.
    with chdir(project.home), detect_full_disk(project.root, Exception):
        return run_stoppably(
            lambda: _night(project, budget, started_at, recorder), recorder.stop_requested
        )


def _night(
    project: Project, budget: float | None, started_at: datetime, recorder: NightRecorder
) -> list[RunOutcome]:
    with _prefect_server(project):
        import httpx

        from flows.connection import close_abandoned, connected, project_key
        from flows.nightly import nightly
        from flows.reproduce import RECORDER

        # Found by name and not by tag, because Prefect looks up each tag before every task.
        name = project_key(project)
        with connected() as client:
            close_abandoned(client, name={"any_": [name]})
        RECORDER.set(recorder)
        try:
            return nightly.with_options(flow_run_name=name)(project.root, budget, started_at)
        except httpx.HTTPError as error:
            raise NightError(
                f"Prefect's server failed during the night ({error}). "
                "Finished runs are kept, and the next night goes on from there."
            ) from error


@contextmanager
def _prefect_server(project: Project) -> Iterator[None]:
    """Use the server at PREFECT_API_URL, else that of a running `schedule`, else start one."""
    from flows.server import (
        ScheduleServerFiles,
        configure_prefect,
        embedded_server,
        uses_embedded_server,
    )

    home = project.home / "prefect"
    needs_one = uses_embedded_server()
    configure_prefect(home)
    with ExitStack() as stack:
        if uses_embedded_server():
            server = stack.enter_context(embedded_server(home))
            # The address is now set, so Prefect can be imported while the server starts.
            for module in _IMPORTED_MEANWHILE:
                import_module(module)
            server.wait_until_up()
        elif needs_one:
            stack.enter_context(ScheduleServerFiles.under(home).manual_night())
        if needs_one:
            stack.callback(_flush_logs_and_events)
        yield


def _flush_logs_and_events() -> None:
    """Flush while the server is up. At exit, Prefect would retry a stopped server for a minute."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=_DRAIN_SECONDS)
    EventsWorker.drain_all(timeout=_DRAIN_SECONDS)
