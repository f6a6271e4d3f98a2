"""Keeps other sites out. Any page that the reviewer has open can send requests to loopback."""

import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

MOST_FORM_BYTES = 2**20

# Any port, since an SSH tunnel may change it.
_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _refusal(request) or await answer(request)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _refusal(request: Request) -> Response | None:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    # Another site's name can be pointed at 127.0.0.1, which makes its page our origin.
    if not _OUR_HOST.fullmatch(host):
        return PlainTextResponse("These pages answer only to 127.0.0.1 and localhost.", 403)
    reads = request.method in ("GET", "HEAD")
    from_here = origin == f"http://{host}" or (reads and origin is None)
    if not from_here or request.headers.get("sec-fetch-site") not in (None, "none", "same-origin"):
        return PlainTextResponse(
            "These pages answer no other site. If you followed a link, paste its address "
            "into a new tab.",
            403,
        )
    length = request.headers.get("content-length", "")
    if not reads and not (length.isdecimal() and int(length) <= MOST_FORM_BYTES):
        return PlainTextResponse("A form must state its length, and be 1 MB at most.", 413)
    return None
