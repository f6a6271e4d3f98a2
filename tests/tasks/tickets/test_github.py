import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

import pytest
from markdown_it import MarkdownIt

from tasks.project.problems import InputError
from tasks.tickets.github import client, label_lock
from tasks.tickets.github.client import GitHubError, token_for
from tasks.tickets.github.sync import sync
from tasks.tickets.journal import Event, append_events

TOKEN = "ghp_secret"
ISSUES = "/repos/lab/record/issues"
LABELS = "/repos/lab/record/labels"


class StandIn:
    """One repository, with pages of two issues."""

    def __init__(self, serve):
        self.issues, self.labels, self.faults = [], {}, []
        self.login, self.lock = "ann", threading.Lock()
        self.server = serve(self.answer)

    def add(self, **fields):
        author = {"login": self.login or "app[bot]", "type": "User" if self.login else "Bot"}
        issue = {"number": len(self.issues) + 1, "state": "open", "user": author, **fields}
        self.issues.append(issue | {"labels": [{"name": it} for it in fields.get("labels", ())]})
        return self.issues[-1]

    def fail(self, method, path, answer, after_doing_it=False):
        self.faults.append((method, path, answer, after_doing_it))

    def answer(self, request):
        with self.lock:
            for fault in self.faults:
                method, path, answer, after_doing_it = fault
                if request.method == method and request.path.startswith(path):
                    self.faults.remove(fault)
                    if after_doing_it:
                        self.carry_out(request)
                    return answer
            return self.carry_out(request)

    def carry_out(self, request):
        url, method, body = urlsplit(request.path), request.method, request.body
        path = url.path.replace("/repositories/7", "/repos/lab/record")
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": f"Bad credentials {request.headers['Authorization']}"}, {}
        if path == "/user":
            return (200, {"login": self.login}, {}) if self.login else (403, {}, {})
        if path.startswith(LABELS):
            return self.on_label(method, path.removeprefix(f"{LABELS}/"), body)
        if method == "GET":
            query = dict(parse_qsl(url.query))
            listed = [
                it for it in self.issues if query.get("state", "open") in ("all", it["state"])
            ]
            page = int(query.get("page", 1))
            link = f'<{self.server.url}{ISSUES}?state=all&page={page + 1}>; rel="next"'
            return (
                200,
                listed[2 * page - 2 : 2 * page],
                {"Link": link} if listed[2 * page :] else {},
            )
        if len(body.get("title", "")) > 256 or len(body["body"]) > 65536:
            return 422, {"message": "Validation Failed"}, {}
        if method == "POST":
            return 201, self.add(**body), {}
        issue = self.issues[int(path.rpartition("/")[2]) - 1]
        issue |= body
        return 200, issue, {}

    def on_label(self, method, name, body):
        if method == "POST":
            return (201 if self.labels.setdefault(body["name"], body) is body else 422), {}, {}
        if name not in self.labels:
            return 404, {}, {}
        if method == "DELETE":
            del self.labels[name]
            return 204, None, {}
        self.labels[name] |= body or {}
        return 200, self.labels[name], {}

    def link(self, lab, project="norms"):
        settings = (
            f'repository = "lab/record"\nproject = "{project}"\napi_url = "{self.server.url}"'
        )
        lab.write("remeasure.toml", f"[github]\n{settings}\n")
        return lab

    @property
    def states(self):
        return [(it["title"].partition("]")[0][1:], it["state"]) for it in self.issues]

    @property
    def writes(self):
        return [it for it in self.server.requests if it.method != "GET"]


class Clock:
    def __init__(self):
        self.now, self.waits = 1_000_000.0, []

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.waits += [seconds] * bool(seconds)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in (client, label_lock):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
def github(serve, clock, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\n")
    return StandIn(serve)


@pytest.fixture(scope="module")
def clones(new_lab, happen):
    first, second = new_lab(), new_lab()
    happen(first, "opened", 1, 2, 3)
    shutil.copy(first.project.journal, second.project.journal)
    happen(second, "opened")
    return first, second


@pytest.fixture
def three(clones, github):
    return github.link(clones[0])


def actions(lab):
    return [(step.action, step.issue) for step in sync(lab.project, False, lambda _: None)]


ALL_OPEN = [(f"norms T-00000{number}", "open") for number in (1, 2, 3)]


def test_issues_follow_their_tickets_and_people_have_the_last_word(lab, github, happen, clones):
    happen(github.link(lab), "opened", 1, 2, 3, 4, 5)
    happen(lab, "dismissed", 5)
    assert actions(lab) == [("create", number) for number in (1, 2, 3, 4)]
    github.issues[2]["state"] = "closed"
    happen(lab, "updated", 3, 4, text="It differs more.")
    happen(lab, "resolved", 1)
    happen(lab, "dismissed", 2)
    assert actions(lab) == [("close", 1), ("close", 2), ("leave", 3), ("update", 4)]
    assert [it["state_reason"] for it in github.issues[:2]] == ["completed", "not_planned"]
    assert [it["title"].endswith("more.") for it in github.issues[2:]] == [False, True]

    # A clone that has not pulled still has them open.
    assert actions(github.link(clones[1])) == [("leave", 1), ("leave", 2), ("leave", 3)]

    github.issues[1]["state"] = "open"
    happen(lab, "reopened", 1)
    assert actions(lab) == [("reopen", 1), ("update", 2), ("leave", 2), ("leave", 3)]
    github.issues[1]["state"] = "closed"
    happen(lab, "reopened", 2)
    shutil.rmtree(lab.project.home)
    assert actions(lab) == [("leave", 2), ("leave", 3)]
    assert [state for _, state in github.states] == ["open", "closed", "closed", "open"]


def test_an_issue_follows_a_decision_that_is_taken_back(lab, github, happen):
    happen(github.link(lab), "opened", 1, 2, 3)
    actions(lab)
    happen(lab, "dismissed", 1)
    happen(lab, "accepted", 3)
    github.issues[2]["state"] = "closed"
    assert actions(lab) == [("close", 1)]
    withdrawal = Event(ticket_id="T-000002", event="resolved", of_info=False)
    append_events(lab.project, [withdrawal], "")
    happen(lab, "reopened", 1)
    assert actions(lab) == [("reopen", 1), ("close", 2)]
    assert [it["state_reason"] for it in github.issues[:2]] == ["reopened", "not_planned"]


def test_a_dry_run_and_a_second_sync_write_nothing(three, github, clock):
    planned = three.command("tickets", "sync", "--dry-run", "--format", "json").json
    assert ([it["action"] for it in planned], github.writes) == (["create"] * 3, [])
    assert "T-000003  create #3" in three.command("tickets", "sync").out
    assert clock.waits == [1.0] * (len(github.writes) - 1)
    github.server.requests.clear()
    github.issues[0]["body"] = github.issues[0]["body"].replace("\n", "\r\n")
    assert three.command("tickets", "sync").out == "The issues are up to date.\n"
    assert (github.states, github.writes, github.labels) == (ALL_OPEN, [], {})
    stored = [path for path in three.root.rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in path.read_bytes() for path in stored)


@pytest.mark.parametrize("answer", [None, (502, None, {})])
def test_a_creation_whose_answer_is_lost_is_not_repeated(three, github, answer):
    github.fail("POST", ISSUES, answer, after_doing_it=True)
    # As after a kill, the lease is left behind.
    github.fail("DELETE", LABELS, (403, None, {}))
    assert three.command("tickets", "sync").status == 1
    assert actions(three) == [("create", 2), ("create", 3)]
    assert (github.states, github.labels) == (ALL_OPEN, {})


@pytest.mark.parametrize("which", [(0, 0), (0, 1)])
def test_two_syncs_at_once_create_each_issue_once(clones, github, which):
    with ThreadPoolExecutor() as pool:
        labs = [github.link(clones[at]) for at in which]
        syncs = [pool.submit(actions, lab) for lab in labs]
    assert all("Another clone" in str(it.exception()) for it in syncs if it.exception())
    assert github.states == ALL_OPEN


def test_another_clones_lease_holds_until_it_runs_out(three, github, clock):
    github.labels["remeasure-sync-norms"] = {"description": f"other until {clock.now + 60:.0f}"}
    with pytest.raises(GitHubError, match="Another clone is syncing"):
        actions(three)
    clock.now += 61
    github.fail("POST", ISSUES, (429, None, {"Retry-After": 200}))
    assert len(actions(three)) == 3
    assert [it.path for it in github.writes if it.method == "PATCH"] == [
        f"{LABELS}/remeasure-sync-norms"
    ]


def test_a_second_clone_with_another_token_and_a_second_project(three, github, clones):
    actions(three)
    github.login = "bo"
    assert actions(github.link(clones[1])) == []
    assert len(actions(github.link(clones[1], "vision"))) == 3
    assert github.states[:4] == [*ALL_OPEN, ("vision T-000001", "open")]


@pytest.mark.parametrize("login", ["ann", None])
def test_only_our_own_issues_count(three, github, login):
    github.login = login
    actions(three)
    ours = {key: github.issues[0][key] for key in ("title", "body")}
    github.issues.clear()
    github.add(**ours, user={"login": "eve"}, author_association="NONE", state="closed")
    github.add(**ours, pull_request={})
    github.add(title="Look at this", body=f"It says:\n{ours['body']}")
    github.add(title="Empty", body=None, user=None)
    others = [dict(issue) for issue in github.issues]
    github.fail("POST", LABELS, (403, None, {}))
    assert actions(three) == [("create", 5), ("create", 6), ("create", 7)]

    github.issues[5] |= {"body": "Somebody rewrote this.", "labels": []}
    github.add(**ours)
    assert actions(three) == [("close", 8), ("update", 6)]
    assert github.issues[:4] == others


@pytest.mark.parametrize(
    ("answers", "waits"),
    [
        ([(403, {}, {"Retry-After": 7})], [7]),
        ([(403, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1_000_090})], [90]),
        ([(403, {"message": "You have exceeded a secondary rate limit."}, {})] * 2, [60, 120]),
        (
            [(200, {"login": "a"}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1_000_009})],
            [9],
        ),
        ([(503, None, {}), None], [1, 2]),
    ],
)
def test_limits_and_outages_are_waited_out(three, github, clock, answers, waits):
    for answer in answers:
        github.fail("GET", "/user", answer)
    assert len(list(sync(three.project, True, lambda _: None))) == 3
    assert clock.waits == waits


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ((403, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1_003_000}), "50 minutes"),
        ((404, {"message": "Not Found"}, {}), "404: Not Found. Check `repository`"),
        ((200, "<html>", {}), "Check `api_url`"),
        ((200, [{"number": "x"}], {}), "Check `api_url`"),
        ((301, None, {"Location": "http://127.0.0.1:port"}), "did not answer"),
    ],
)
def test_a_list_that_fails_creates_nothing(three, github, answer, expected):
    for _ in range(client.ATTEMPTS):
        github.fail("GET", ISSUES, answer)
    failed = three.command("tickets", "sync")
    assert (failed.status, github.writes) == (1, [])
    assert expected in failed.err


def test_a_renamed_repository_is_followed_and_one_refusal_stops_no_other(three, github):
    github.fail("POST", ISSUES, (307, None, {"Location": "/repositories/7/issues"}))
    github.fail("POST", ISSUES, (422, {"message": "Validation Failed"}, {}))
    assert actions(three) == [("create", 1), ("refused", None), ("create", 2)]


def test_the_token_goes_to_no_other_host_and_is_not_shown(three, github, serve, monkeypatch):
    other = serve(lambda _: (200, [], {}))
    github.fail("GET", ISSUES, (301, None, {"Location": other.url}))
    github.fail("GET", ISSUES, (200, [], {"Link": f'<{other.url}>; rel="next"'}))
    monkeypatch.setenv("http_proxy", other.url)
    for _ in range(2):
        with pytest.raises(GitHubError, match="another host"):
            actions(three)
    assert other.requests == []

    with pytest.raises(InputError, match="Set REMEASURE_GITHUB_TOKEN"):
        token_for("https://git.example.com/api/v3")
    for token, status in (("ghp_wrong", 1), ("ghp_wrong\nline", 2)):
        monkeypatch.setenv("GITHUB_TOKEN", token)
        failed = three.command("tickets", "sync")
        assert failed.status == status
        assert "ghp_wrong" not in failed.out + failed.err


def test_papers_text_stays_text_within_the_limits(lab, github, happen, hostile):
    happen(github.link(lab), "opened", 1, text=hostile * 1000)
    assert actions(lab) == [("create", 1)]
    (issue,) = github.issues
    assert not re.search(r"[@#]\w|GH-\d|://|\n", issue["title"])
    marker, *blocks = MarkdownIt().parse(issue["body"])
    assert marker.content.count("<") == 1
    tokens = [inner for block in blocks for inner in block.children or [block]]
    assert {it.type for it in tokens if re.search("[@#<]", it.content)} == {"fence"}
