"""One sync: list the repository's issues, then make each of this project's match its ticket."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

from filelock import FileLock
from pydantic import ValidationError

from tasks.project.layout import SETTINGS_FILE, Project
from tasks.project.problems import InputError, Problem
from tasks.project.settings import load_settings
from tasks.tickets.github.client import Client, GitHubError, token_for
from tasks.tickets.github.issues import Issue
from tasks.tickets.github.label_lock import lease
from tasks.tickets.github.steps import Step, plan_steps
from tasks.tickets.snapshot import current_snapshot

# A comment in a clone that is behind must not make its ticket look the later one.
_TICKETS = """
    select tickets.*, changed_at, withdrawn
    from tickets
    join (select ticket_id, withdrawn from internal.tickets) using (ticket_id)
    join (
        select ticket_id, max(happened_at) as changed_at from ticket_events
        where event not in ('commented', 'applied', 'seen') group by ticket_id
    ) using (ticket_id)
    order by opened_at, finding_key
"""
_SETUP = (
    'Say where tickets go, under [github]: repository = "OWNER/NAME", and project = "a-name" to '
    "tell this project's issues from another's."
)


def sync(project: Project, dry_run: bool, on_wait: Callable[[float], None]) -> Iterator[Step]:
    """Yield each step once it is done. Raises GitHubError or InputError."""
    settings = load_settings(project).github
    if not (settings.repository and settings.project):
        raise InputError(Problem(_SETUP, SETTINGS_FILE))
    repository, name = settings.repository, settings.project
    client = Client(settings.api_url, token_for(settings.api_url), on_wait)
    project.home.mkdir(exist_ok=True)
    with closing(client), FileLock(project.home / "github.lock"), ExitStack() as leases:
        with current_snapshot(project) as reader:
            tickets = reader.rows(_TICKETS)
        login = _login(client)
        steps = list(plan_steps(tickets, _issues(client, repository), name, login))
        renew = None
        if not dry_run and any(step.action == "create" for step in steps):
            renew = leases.enter_context(lease(client, repository, name, project.root))
            steps = list(plan_steps(tickets, _issues(client, repository), name, login))
        for step in steps:
            if renew:
                renew()
            yield step if dry_run or not step.fields else _execute(client, repository, step)


def _login(client: Client) -> str | None:
    try:
        return client.call("GET", "/user").get("login")
    except GitHubError as error:
        # The token of an app, as in GitHub Actions, is no user's.
        if error.status not in (403, 404):
            raise
        return None


def _issues(client: Client, repository: str) -> list[Issue]:
    """All of them, since labels can be removed and search lags. Oldest first, so none moves."""
    path = f"/repos/{repository}/issues?state=all&sort=created&direction=asc&per_page=100"
    try:
        return [Issue.model_validate(listed) for listed in client.pages(path)]
    except ValidationError:
        raise GitHubError("The list of issues is not as GitHub's. Check `api_url`.") from None


def _execute(client: Client, repository: str, step: Step) -> Step:
    issues = f"/repos/{repository}/issues"
    try:
        if step.issue is None:
            return replace(step, issue=client.call("POST", issues, step.fields).get("number"))
        client.call("PATCH", f"{issues}/{step.issue}", step.fields)
        return step
    except GitHubError as error:
        # These concern one issue, and the others can still be mirrored.
        if error.status == 422 or (step.issue and error.status in (404, 410)):
            return replace(step, action="refused", detail=str(error))
        raise
