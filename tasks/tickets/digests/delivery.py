"""Posts a digest. The address is a secret, so no message or log line holds it."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

import httpx

from tasks.project.addresses import is_loopback, private_address
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.settings import load_settings
from tasks.runs.outcomes import RunOutcome
from tasks.tickets.digests.changes import read_changes
from tasks.tickets.digests.messages import markdown, night_markdown, slack_payload, webhook_payload
from tasks.tickets.escaping import code_span
from tasks.tickets.snapshot import current_snapshot

URL_VARIABLE = "REMEASURE_DIGEST_URL"
TIMEOUT_SECONDS = 15
LONGEST_WAIT_SECONDS = 30

_SLACK_HOSTS = ("hooks.slack.com", "hooks.slack-gov.com")


class _Undelivered(Exception):
    pass


def deliver(project: Project, started_at: datetime) -> str | None:
    """Send any ticket changes, if an address is set. Return what went wrong, or None."""
    try:
        _deliver(project, started_at)
    except (_Undelivered, InputError, OSError) as error:
        cause = str(error)
    except Exception as error:
        # Nothing here may fail a night, and an unforeseen message may hold the address.
        cause = f"It ended in {type(error).__name__}."
    else:
        return None
    return f"The digest failed, so the next night sends its news. {cause}"


def _deliver(project: Project, started_at: datetime) -> None:
    settings = load_settings(project).digest
    from_environment = os.environ.get(URL_VARIABLE, "").strip()
    if not (url := from_environment or settings.url):
        if settings.style:
            raise _Undelivered(f"It has a `style` and no address. Set {URL_VARIABLE}.")
        return
    try:
        private_address(url)
    except ValueError as error:
        raise _Undelivered(
            f"{URL_VARIABLE if from_environment else 'digest.url'}: {error}"
        ) from None

    # Outside .remeasure/, so that deleting that sends nothing twice.
    state_file = project.report.with_name("digest.json")
    with current_snapshot(project) as reader:
        changes = read_changes(project, reader, state_file, started_at)
    if changes.new or changes.resolved:
        style = settings.style or ("slack" if urlsplit(url).hostname in _SLACK_HOSTS else "webhook")
        payload = slack_payload if style == "slack" else webhook_payload
        _post(url, payload(project.root.name, changes))
    changes.add_to_sent(project, state_file)


def _post(url: str, payload: dict[str, Any]) -> None:
    def unlogged(_: logging.LogRecord) -> bool:
        return False

    # httpx logs the address of each request.
    logging.getLogger("httpx").addFilter(unlogged)
    try:
        with httpx.Client(timeout=TIMEOUT_SECONDS, trust_env=not is_loopback(url)) as client:
            response = client.post(url, json=payload)
            wait = response.headers.get("retry-after", "")
            limited = response.status_code == 429 and wait.isdecimal()
            if limited and int(wait) <= LONGEST_WAIT_SECONDS:
                time.sleep(int(wait))
                response = client.post(url, json=payload)
    except httpx.HTTPError as error:
        raise _Undelivered(f"Its address did not answer ({type(error).__name__}).") from None
    finally:
        logging.getLogger("httpx").removeFilter(unlogged)
    if not response.is_success:
        phrase = httpx.codes.get_reason_phrase(response.status_code)
        raise _Undelivered(f"Its address answered {response.status_code} {phrase}.")


_MOST_IN_A_PROBLEM = 1000


def post_summary(
    project: Project,
    started_at: datetime,
    outcomes: Sequence[RunOutcome],
    problem: str | None,
    post: Callable[[str], object],
) -> None:
    """If `post` raises, the next summary includes this one's changes."""
    state_file = project.home / "summary.json"
    with current_snapshot(project) as reader:
        changes = read_changes(project, reader, state_file, started_at)
        verdicts = reader.rows("from claim_verdicts where study_id is not null")
    parts = [markdown(project.root.name, changes), night_markdown(outcomes, verdicts)]
    if problem:
        parts.append(f"## Digest\n\n{code_span(problem, _MOST_IN_A_PROBLEM)}")
    post("\n\n".join(parts) + "\n")
    changes.mark_sent(state_file)
