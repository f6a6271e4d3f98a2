"""What leaves the machine, and what each kind of reply becomes."""

import time
from contextlib import closing
from threading import Event

import pytest
from pydantic import ValidationError

from tasks.project.problems import FetchError, InputError
from tasks.project.second_reader import (
    ENDPOINT_VARIABLE,
    KEY_VARIABLE,
    SecondReaderSettings,
    key_for,
)
from tasks.second_reader.client import Client, Refused
from tasks.second_reader.prompts import Prompt
from tasks.second_reader.replies import parse_proposals
from tests.tasks.second_reader.support import completion, stand_in

KEY = "key-of-the-user"
HOSTED = "https://models.example/team/v1"


def ask(server, key=None, seconds=60):
    settings = SecondReaderSettings(endpoint=server.url, model="m")
    with closing(Client(settings, server.url, key)) as client:
        prompt = Prompt("rules", '{"table": "é"}', [])
        return client.ask(prompt, Event(), time.monotonic() + seconds)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"model": "m"}, "Neither has a default"),
        ({"endpoint": HOSTED}, "Neither has a default"),
        ({"model": "m", "endpoint": "http://models.example/v1"}, "Plain http"),
        ({"model": "m", "endpoint": "https://me:key@models.example"}, "address alone"),
        ({"model": "m", "endpoint": HOSTED, "key_variable": "HOME"}, "no such key"),
    ],
)
def test_unsafe_or_partial_settings_are_refused(given, complaint):
    with pytest.raises(ValidationError, match=complaint):
        SecondReaderSettings(**given)


def test_only_the_users_environment_allows_an_address_or_gives_it_the_key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with pytest.raises(InputError, match=ENDPOINT_VARIABLE):
        key_for(HOSTED)
    monkeypatch.setenv(ENDPOINT_VARIABLE, f"{HOSTED}/chat/completions/")
    assert key_for(HOSTED) == KEY
    assert key_for("http://127.0.0.1:8000/v1") is None
    with pytest.raises(InputError, match="To allow that"):
        key_for("https://models.example/another-team/v1")


def test_nothing_comes_from_the_clients_own_variables(server, monkeypatch):
    with stand_in() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Team: ambient")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        assert ask(server).tokens == ask(server, KEY).tokens == 700
        assert other.requests == []
    without, with_key = server.requests
    assert "ambient" not in f"{without.headers}{with_key.headers}"
    assert without.headers["Authorization"] is None
    assert with_key.headers["Authorization"] == f"Bearer {KEY}"
    assert without.path == "/v1/chat/completions"
    assert without.body.keys() == {"model", "messages", "max_completion_tokens"}


def test_a_redirect_is_not_followed(server):
    with stand_in() as other:
        server.answer = lambda _: (307, {}, {"Location": f"{other.url}/chat/completions"})
        with pytest.raises(FetchError, match="redirect"):
            ask(server, KEY)
        assert other.requests == []


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ((401, {"error": {"message": f"Wrong key {KEY[:9]}"}}, {}), KEY_VARIABLE),
        ((500, {"error": {"message": f"\x1b[2J{KEY} broke"}}, {}), r'said: "\[2J\[key\] broke"'),
        ((429, {}, {"Retry-After": "3600"}), "rate limit"),
        ((200, b"<html>Sign in</html>", {}), "no chat completion"),
        ((200, {"choices": []}, {}), "no chat completion"),
        ((200, b"{", {"Content-Length": 99}), "did not answer"),
        ((200, b" " * 2**21 + b"{}", {}), "over 2 MB"),
        (None, "did not answer"),
    ],
    ids=range(8),
)
def test_a_failure_is_one_request_and_a_plain_message(server, answer, complaint):
    server.answer = lambda _: answer
    with pytest.raises(FetchError, match=complaint) as raised:
        ask(server, KEY)
    assert KEY[:9] not in str(raised.value)
    assert not isinstance(raised.value, Refused)
    assert len(server.requests) == 1


def test_a_brief_rate_limit_is_waited_out(server):
    answers = iter([(429, {}, {"Retry-After": "0"}), completion(f"It is {KEY}.")])
    server.answer = lambda _: next(answers)
    assert ask(server, KEY).text == "It is [key]."


def test_a_server_that_hangs_is_left_at_the_deadline(server):
    released = Event()
    server.answer = lambda _: released.wait(60) and None
    assert ask(server, seconds=0.2) is None
    released.set()


@pytest.mark.parametrize(
    ("reply", "proposals"),
    [
        ('Here:\n```json\n{"proposals": [{"figure": 28.40}]}\n```', [{"figure": "28.40"}]),
        ('<think>{"proposals": [1]}</think>[{"row": "a\\u001b\\ud800\nb"}]', [{"row": "a b"}]),
        ('{"proposals": [{"row": null, "run": "rm"}, "text"]}', [{}, {}]),
        ('{"proposals": []}', []),
        ('{"proposals": [{"row": "a"', None),
        ('{"proposals": "none"}', None),
        ('<think>Perhaps {"proposals": []}', None),
        ("The note is right.", None),
        ('{"proposals": ' + "[" * 100_000, None),
    ],
    ids=range(9),
)
def test_a_reply_is_read_as_models_write_them(reply, proposals):
    assert parse_proposals(reply) == proposals
