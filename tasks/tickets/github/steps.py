"""Decides what a sync does to each issue. Nothing here sends a request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tasks.project.validation import FORMAT
from tasks.tickets.github.issues import (
    LABEL,
    Issue,
    Left,
    TicketIssue,
    as_of,
    as_ticket_issue,
    wording,
)
from warehouse.reader import Row

Action = Literal["create", "update", "close", "reopen", "leave", "refused"]

_CLOSING_REASONS = {"resolved": "completed", "dismissed": "not_planned"}


@dataclass(frozen=True)
class Step:
    """One action that a sync takes on one ticket's issue."""

    ticket_id: str
    action: Action
    issue: int | None
    detail: str
    fields: dict[str, Any] = field(default_factory=dict)
    """What to send, if anything."""


def plan_steps(
    tickets: Sequence[Row], issues: Sequence[Issue], project: str, login: str | None
) -> Iterator[Step]:
    mirrors: dict[str, list[TicketIssue]] = {}
    # A page can repeat an issue if the list moves while it is read.
    for _, issue in sorted({issue.number: issue for issue in issues}.items()):
        if issue.is_trusted(login) and (mirror := as_ticket_issue(issue, project)):
            mirrors.setdefault(mirror.ticket_id, []).append(mirror)

    for ticket in tickets:
        ticket_id = ticket["ticket_id"]
        if ticket_id in mirrors:
            first, *later = mirrors[ticket_id]
            yield from _change(ticket, first, project)
            yield from (_close_duplicate(it, first) for it in later if _is_our_duplicate(it, login))
        elif ticket["status"] not in _CLOSING_REASONS:
            fields = {**wording(ticket, project, "open"), "labels": [LABEL]}
            yield Step(ticket_id, "create", None, ticket["title"], fields)


def _change(ticket: Row, mirror: TicketIssue, project: str) -> Iterator[Step]:
    issue, is_open = mirror.issue, mirror.issue.state == "open"
    # A withdrawn confirmation resolves its ticket, but nothing was completed.
    closing_reason = _CLOSING_REASONS.get("dismissed" if ticket["withdrawn"] else ticket["status"])

    def leave(why: str) -> Step:
        return Step(mirror.ticket_id, "leave", issue.number, why)

    def write(action: Action, left: Left, **state: str) -> Iterator[Step]:
        words = wording(ticket, project, left)
        held = {"title": issue.title, "body": (issue.body or "").replace("\r\n", "\n").strip()}
        # The state goes in one request with the marker that says who changed it.
        if state or words != held:
            yield Step(mirror.ticket_id, action, issue.number, ticket["title"], {**words, **state})

    if mirror.format > FORMAT:
        yield leave("A newer remeasure wrote it. Upgrade to sync it.")
    elif not is_open and mirror.left != "closed":
        if not ticket["done"]:
            yield leave("A person closed it there. Dismiss the ticket if it needs no repair.")
    elif mirror.as_of > as_of(ticket):
        yield leave("Another clone has synced a later state. Pull its tickets.jsonl.")
    elif is_open and closing_reason and mirror.left in ("closed", "alone"):
        yield from write("update", "alone")
        yield leave(f"A person reopened it there, though the ticket is {ticket['status']}.")
    elif is_open and closing_reason:
        yield from write("close", "closed", state="closed", state_reason=closing_reason)
    elif not is_open and not closing_reason:
        yield from write("reopen", "open", state="open", state_reason="reopened")
    else:
        yield from write("update", "open" if is_open else "closed")


def _is_our_duplicate(mirror: TicketIssue, login: str | None) -> bool:
    """Whether a sync created it, which happens if GitHub lists the first issue late."""
    return mirror.issue.state == "open" and mirror.left is not None and mirror.issue.is_by(login)


def _close_duplicate(duplicate: TicketIssue, first: TicketIssue) -> Step:
    detail = f"Duplicate of #{first.issue.number}."
    fields = {"body": detail, "state": "closed", "state_reason": "not_planned"}
    return Step(duplicate.ticket_id, "close", duplicate.issue.number, detail, fields)
