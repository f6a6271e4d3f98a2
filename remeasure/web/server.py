"""Runs the review pages on loopback."""

import errno
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from remeasure.web.app import create_app
from remeasure.web.query_runner import QueryRunner
from tasks.project.layout import Project
from tasks.snapshot import current_snapshot

LOOPBACK = "127.0.0.1"


class ReviewServer(uvicorn.Server):
    def __init__(self, project: Project) -> None:
        self._queries = QueryRunner(project)
        app = create_app(project, self._queries)
        super().__init__(uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A decision that is being written is waited for. A query is not worth that.
        self._queries.close()
        await super().shutdown(sockets)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = "is not open to you"
        if error.errno == errno.EADDRINUSE:
            why = "is in use, perhaps by another `remeasure review`"
        raise OSError(f"Port {port} {why}. Choose another with --port N.") from error
    # Or else a page's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def serve(project: Project, port: int, announce: Callable[[str], None]) -> None:
    with listen(port) as listener, suppress(KeyboardInterrupt):
        with current_snapshot(project, wait=False) as reader:
            # DuckDB imports pandas for its first parameter, which the first page should not await.
            reader.values("select ?", 1)
        server = ReviewServer(project)
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        server.run([listener])
