"""A proxy on loopback that notes each request to a Prefect server, and can answer with 429."""

import re
import socket
import socketserver
import threading
import time
from contextlib import suppress

_REQUEST = re.compile(rb"(GET|POST|PATCH|PUT|DELETE) (/api/\S*) HTTP/1.1\r\n")
_REFUSAL = (
    b"HTTP/1.1 429 Too Many Requests\r\nRetry-After: 2\r\nContent-Length: 0\r\n"
    b"Connection: close\r\n\r\n"
)


class CountingProxy(socketserver.ThreadingTCPServer):
    """Passes bytes on, so that Prefect's websockets work too. Use it in a `with` block."""

    daemon_threads = True

    def __init__(self, server_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.server_port, self.port = server_port, self.socket.getsockname()[1]
        self.requests: list[tuple[float, str]] = []
        """When each came, by `time.monotonic`, and its method and path."""
        self.refusing = False
        self.refused: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    server: CountingProxy

    def handle(self) -> None:
        proxy = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", proxy.server_port)) as api:
            threading.Thread(target=self._pass_answers, args=[api], daemon=True).start()
            refused = False
            while content := self.request.recv(2**16):
                if request := _REQUEST.match(content):
                    line = b" ".join(request.groups()).decode()
                    proxy.requests.append((time.monotonic(), line))
                    if refused := proxy.refusing:
                        proxy.refused.append(line)
                        self.request.sendall(_REFUSAL)
                if not refused:
                    api.sendall(content)
            api.shutdown(socket.SHUT_RDWR)

    def _pass_answers(self, api: socket.socket) -> None:
        with suppress(OSError):
            while content := api.recv(2**16):
                self.request.sendall(content)
            self.request.shutdown(socket.SHUT_RDWR)
