"""GitHub's REST API: one request at a time, within its rate limits, and to one host alone."""

import os
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

import httpx

from tasks.project.addresses import is_loopback
from tasks.project.problems import InputError
from tasks.project.settings import GITHUB_API
from tasks.tickets.escaping import shortened

API_VERSION = "2022-11-28"
ATTEMPTS = 4
TIMEOUT_SECONDS = 30
# GitHub asks for these two: between writes, and after a rate limit that names no time.
SECONDS_BETWEEN_WRITES = 1.0
SECONDS_AFTER_A_LIMIT = 60.0
LONGEST_WAIT_SECONDS = 300
MOST_REDIRECTS = 5

_OWN_VARIABLE = "REMEASURE_GITHUB_TOKEN"
_ADVICE = {
    401: "Check that the token is whole and has not expired.",
    403: "The token needs read and write access to the repository's issues.",
    404: "Check `repository` in remeasure.toml, and that the token may see it.",
    410: "The issue was deleted, or the repository has its issues switched off.",
}


class GitHubError(Exception):
    """A request to GitHub failed. The message is fit to show to the user."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status, if GitHub refused the request and a retry would not help."""


def token_for(api_url: str) -> str:
    """A cloned project names the host, so only a token meant for remeasure goes to any host."""
    shared = api_url == GITHUB_API or is_loopback(api_url)
    names = ("GITHUB_TOKEN", "GH_TOKEN") if shared else ()
    for name in (_OWN_VARIABLE, *names):
        if token := os.environ.get(name, "").strip():
            if not (token.isascii() and token.isprintable()) or " " in token:
                raise InputError(f"{name} holds a character that no token has. Set it again.")
            return token
    name = names[0] if names else _OWN_VARIABLE
    raise InputError(f"Set {name} to a token for {api_url} that may read and write issues.")


class Client:
    """Sends authenticated requests, retries failures and waits out rate limits."""

    def __init__(self, api_url: str, token: str, on_wait: Callable[[float], None]) -> None:
        self._url = api_url
        self._token = token
        self._on_wait = on_wait
        self._limited_until = self._next_write = 0.0
        self._http = httpx.Client(
            headers={
                "Accept": "application/vnd.github+json",
                "Authorization": f"Bearer {token}",
                "User-Agent": f"remeasure/{version('remeasure')}",
                "X-GitHub-Api-Version": API_VERSION,
            },
            timeout=TIMEOUT_SECONDS,
            # A proxy would see a token that is sent over plain http.
            trust_env=not is_loopback(api_url),
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        response = self._request(method, self._url + path, body)
        return self._parsed(response, dict) if response.content else {}

    def pages(self, path: str) -> Iterator[Any]:
        url, seen = self._url + path, set()
        while url not in seen:
            seen.add(url)
            response = self._request("GET", url, None)
            yield from self._parsed(response, list)
            if "next" not in response.links:
                return
            url = response.links["next"]["url"]
        raise GitHubError("GitHub's list of issues runs in a circle.")

    def _request(self, method: str, url: str, body: Any) -> httpx.Response:
        for attempt in range(ATTEMPTS):
            try:
                response = self._followed(method, url, body)
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                trouble = f"{self._url} did not answer ({type(error).__name__})."
                untouched = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            else:
                if response.is_success:
                    return response
                trouble = f"GitHub answered {response.status_code}: {self._error_message(response)}"
                if self._note_limit(response, attempt):
                    continue
                if not response.is_server_error:
                    advice = _ADVICE.get(response.status_code, "")
                    raise GitHubError(f"{trouble} {advice}".strip(), response.status_code)
                untouched = False
            # It may have been carried out. Only the next listing can tell.
            if method == "POST" and not untouched:
                break
            time.sleep(SECONDS_BETWEEN_WRITES * 2**attempt * (attempt + 1 < ATTEMPTS))
        raise GitHubError(f"{trouble} Sync again later: it goes on from here.")

    def _followed(self, method: str, url: str, body: Any) -> httpx.Response:
        """httpx would turn a redirected POST into a GET, and follow it to any host."""
        for _ in range(MOST_REDIRECTS):
            if _origin(url) != _origin(self._url):
                raise GitHubError(f"{self._url} pointed to another host, which was not followed.")
            self._wait(writes=method != "GET")
            try:
                response = self._http.request(method, url, json=body)
            finally:
                if method != "GET":
                    self._next_write = time.time() + SECONDS_BETWEEN_WRITES
            if response.headers.get("x-ratelimit-remaining") == "0":
                self._limited_until = _number(response, "x-ratelimit-reset") or 0.0
            if not response.has_redirect_location:
                return response
            url = str(response.url.join(response.headers["location"]))
        raise GitHubError(f"{self._url} redirected more than {MOST_REDIRECTS} times.")

    def _note_limit(self, response: httpx.Response, attempt: int) -> bool:
        """Whether it is a rate limit, which the next request then waits out."""
        if response.status_code not in (403, 429):
            return False
        now, seconds = time.time(), _number(response, "retry-after")
        if seconds is not None:
            self._limited_until = max(self._limited_until, now + seconds)
        elif self._limited_until <= now:
            spent = response.headers.get("x-ratelimit-remaining") == "0"
            if not (spent or response.status_code == 429 or "rate limit" in response.text.lower()):
                return False
            self._limited_until = now + SECONDS_AFTER_A_LIMIT * 2**attempt
        return True

    def _wait(self, writes: bool) -> None:
        limited = self._limited_until - time.time()
        if limited > LONGEST_WAIT_SECONDS:
            raise GitHubError(
                f"GitHub's rate limit lasts for another {limited / 60:.0f} minutes. "
                "Sync again then: it goes on from here."
            )
        if limited > 0:
            self._on_wait(limited)
        time.sleep(max(0, limited, (self._next_write - time.time()) * writes))

    def _parsed(self, response: httpx.Response, kind: type[Any]) -> Any:
        if not isinstance(content := _json(response), kind):
            raise GitHubError(f"{self._url} does not answer as GitHub's API does. Check `api_url`.")
        return content

    def _error_message(self, response: httpx.Response) -> str:
        content = _json(response)
        said = content if isinstance(content, dict) else {}
        words = f"{said.get('message') or response.reason_phrase} {said.get('errors') or ''}"
        return shortened(words.replace(self._token, "[token]").strip().rstrip("."), 300) + "."


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _origin(url: str) -> tuple[str, str, int | None]:
    parts = httpx.URL(url)
    return parts.scheme, parts.host, parts.port


def _number(response: httpx.Response, header: str) -> float | None:
    text = response.headers.get(header, "")
    return float(text) if text.isdecimal() else None
