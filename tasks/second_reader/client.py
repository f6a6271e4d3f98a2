"""Sends one prompt to an OpenAI-compatible endpoint, and nothing else from the environment."""

import json
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

import openai

from tasks.project.addresses import is_loopback
from tasks.project.problems import FetchError
from tasks.project.second_reader import ENDPOINT_VARIABLE, KEY_VARIABLE, SecondReaderSettings
from tasks.second_reader.prompts import Prompt
from tasks.second_reader.replies import printable_line

TIMEOUT_SECONDS = 300
_CONNECT_SECONDS = 10
_LONGEST_PAUSE = 60
_MAX_REPLY_BYTES = 2**21
_LONGEST_COMPLAINT = 200
# The client reads this from its own request, to know that the response is not to be parsed.
_RAW_RESPONSE = "x-stainless-raw-response"


class Refused(FetchError):
    """The endpoint will not take this prompt, as when it is too long. It may take another."""


@dataclass(frozen=True)
class Reply:
    """What a model wrote."""

    text: str
    cut_off: bool
    tokens: int | None
    """Of the prompt and the reply together, if the endpoint says."""


class Client:
    """One endpoint and model. `ask` raises FetchError, whose message never has the key."""

    def __init__(self, settings: SecondReaderSettings, endpoint: str, key: str | None) -> None:
        self._settings, self._endpoint, self._key = settings, endpoint, key
        http = openai.DefaultHttpxClient(
            # A redirect would take the documents to an address that the user never allowed.
            follow_redirects=False,
            # A proxy would see what is sent over plain http.
            trust_env=not is_loopback(endpoint),
            event_hooks={"request": [self._set_headers]},
        )
        self._openai = openai.OpenAI(
            base_url=endpoint,
            api_key="set-by-the-hook",
            http_client=http,
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=_CONNECT_SECONDS),
            # A request that timed out may still be charged for.
            max_retries=0,
        )

    def close(self) -> None:
        self._openai.close()

    def _set_headers(self, request: Any) -> None:
        """The client adds headers from OPENAI_* variables, which are meant for its maker."""
        headers = {
            "host": request.url.netloc.decode(),
            "content-type": "application/json",
            "content-length": str(len(request.content)),
            "accept": "application/json",
            "accept-encoding": "identity",
            "user-agent": "remeasure",
            _RAW_RESPONSE: request.headers[_RAW_RESPONSE],
        }
        request.headers.clear()
        request.headers.update(headers)
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def ask(self, prompt: Prompt, stop: Event, deadline: float) -> Reply | None:
        """None if `stop` is set or the deadline, on the monotonic clock, passes first."""
        future: Future[Reply] = Future()

        def request() -> None:
            try:
                future.set_result(self._request(prompt, stop))
            except Exception as error:
                future.set_exception(error)

        # In a thread of its own, so that a server that hangs cannot hold up the night.
        Thread(target=request, daemon=True).start()
        while not wait([future], timeout=0.1).done:
            if stop.is_set() or time.monotonic() > deadline:
                return None
        return future.result()

    def _request(self, prompt: Prompt, stop: Event, may_wait: bool = True) -> Reply:
        try:
            return self._reply(self._post(prompt))
        except openai.APIStatusError as error:
            status, pause = error.status_code, error.response.headers.get("retry-after", "")
            is_brief = pause.isdecimal() and len(pause) < 4 and int(pause) <= _LONGEST_PAUSE
            if status == 429 and may_wait and is_brief and not stop.wait(int(pause)):
                return self._request(prompt, stop, may_wait=False)
            kind = Refused if status in (400, 413, 422) else FetchError
            raise kind(f"{self._endpoint} answered {status}. {self._advice(error)}") from None
        except FetchError:
            raise
        # The client lets its HTTP library's own errors through while a body is being read.
        except Exception as error:
            name = type(error.__cause__ or error).__name__
            raise FetchError(f"{self._endpoint} did not answer ({name}).") from None

    def _post(self, prompt: Prompt) -> bytes:
        settings, body = self._settings, bytearray()
        with self._openai.chat.completions.with_streaming_response.create(
            model=settings.model or "",
            messages=[
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": prompt.data},
            ],
            max_completion_tokens=settings.reply_tokens,
            temperature=openai.omit if settings.temperature is None else settings.temperature,
        ) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MAX_REPLY_BYTES:
                    raise FetchError(f"{self._endpoint} sent over {_MAX_REPLY_BYTES >> 20} MB.")
        return bytes(body)

    def _reply(self, body: bytes) -> Reply:
        try:
            completion = json.loads(body)
            choice, usage = completion["choices"][0], completion.get("usage") or {}
            text, tokens = choice["message"].get("content"), usage.get("total_tokens")
            cut_off = choice.get("finish_reason") == "length"
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise FetchError(
                f"{self._endpoint} sent no chat completion. Most endpoints' addresses end in /v1."
            ) from None
        text = self._without_key(text) if isinstance(text, str) else ""
        return Reply(text, cut_off, tokens if type(tokens) is int and tokens > 0 else None)

    def _advice(self, error: openai.APIStatusError) -> str:
        # A complaint about a key may repeat a part of it.
        if error.status_code in (401, 403):
            return f"Set {KEY_VARIABLE} to its key, and {ENDPOINT_VARIABLE} to its address."
        if error.status_code == 429:
            return "Its rate limit or your quota is reached."
        if error.status_code < 400:
            return "A redirect is not followed. Give the final address as `endpoint`."
        body = error.body
        said = body.get("message") or body.get("detail") if isinstance(body, dict) else body
        said = printable_line(self._without_key(str(said or ""))[:_LONGEST_COMPLAINT])
        return f'It said: "{said}"' if said else "It gave no reason."

    def _without_key(self, text: str) -> str:
        # A local server's key is often a short word, which a quotation may hold too.
        return text.replace(self._key, "[key]") if self._key and len(self._key) >= 8 else text
