"""The Prefect server that a night reports to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prefect.client.orchestration import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.server.api.server import SubprocessASGIServer

from flows.environment import uses_embedded_server
from flows.errors import NightError
from tasks.runs import processes

_DRAIN_SECONDS = 20


@contextmanager
def prefect_server(home: Path) -> Iterator[None]:
    """The one at PREFECT_API_URL, or else an embedded one for as long as the block lasts."""
    if not uses_embedded_server():
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise NightError(
                    f"No Prefect server answers at {os.environ['PREFECT_API_URL']} ({error}). "
                    "Start it, or unset PREFECT_API_URL to use an embedded one."
                )
        yield
        return

    marker = home / "server.json"
    processes.end_orphan(marker)
    # Prefect keeps one instance, so its clients find this one.
    server = SubprocessASGIServer()
    try:
        try:
            server.start()
        except RuntimeError as error:
            raise NightError(
                f"Prefect's embedded server did not start: {error}\n"
                f"If {home} is damaged, delete it. No result or decision is lost."
            ) from error
        if server.server_process:
            processes.remember(server.server_process.pid, marker)
        yield
    finally:
        # Left to the interpreter's exit, they would spend a minute calling a server that is gone.
        APILogWorker.drain_all(timeout=_DRAIN_SECONDS)
        EventsWorker.drain_all(timeout=_DRAIN_SECONDS)
        server.stop()
        marker.unlink(missing_ok=True)
