"""The POST routes: decide, confirm, comment, repair and check. Each redirects back to its page."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from remeasure.web import action_queue
from remeasure.web.site import CurrentSite
from tasks import steps
from tasks.project.problems import InputError
from tasks.tickets import comments, repairs

_AFTER_REOPENING = {"ticket": "reopened", "finding": "withdrawn", "nothing": "undecided"}


async def in_order_of_arrival(request: Request) -> AsyncIterator[None]:
    """Threads that wait for the writer's lock get it in any order. asyncio's lock is a queue."""
    state = request.app.state
    if not hasattr(state, "action_queue"):
        state.action_queue = asyncio.Lock()
    async with state.action_queue:
        yield


_forms = APIRouter(dependencies=[Depends(in_order_of_arrival)])


@_forms.post("/decisions")
def decide(
    request: Request,
    site: CurrentSite,
    decision: Annotated[Literal["accepted", "dismissed", "reopened", "seen"], Form()],
    ticket: Annotated[list[str] | None, Form()] = None,
    ids: Annotated[list[str] | None, Form()] = None,
    reason: Annotated[str, Form()] = "",
) -> Response:
    chosen = _chosen("ticket", ticket, ids)
    _require_reason(decision, reason)
    # Rebuilds a deleted warehouse, which the decision would otherwise publish empty.
    with site.snapshot.reading():
        pass
    if decision == "reopened":
        outcomes = set(steps.reopen_tickets(site.project, chosen, reason).values())
        done = next(name for outcome, name in _AFTER_REOPENING.items() if outcome in outcomes)
        return _redirect_back(request, done)
    if decision == "seen":
        steps.mark_tickets_seen(site.project, chosen)
    else:
        steps.decide_tickets(site.project, chosen, decision, reason)
    return _redirect_back(request, decision)


@_forms.post("/findings/decisions")
def judge_findings(
    request: Request,
    site: CurrentSite,
    decision: Annotated[Literal["confirmed", "dismissed"], Form()],
    finding: Annotated[list[str] | None, Form()] = None,
    ids: Annotated[list[str] | None, Form()] = None,
    reason: Annotated[str, Form()] = "",
) -> Response:
    chosen = _chosen("finding", finding, ids)
    _require_reason(decision, reason)
    steps.judge_findings(site.project, chosen, decision, reason)
    return _redirect_back(request, decision)


@_forms.post("/tickets/{ticket_id}/comments")
def comment(
    request: Request, site: CurrentSite, ticket_id: str, text: Annotated[str, Form()] = ""
) -> Response:
    comments.comment(site.project, ticket_id, text)
    return _redirect_back(request, "commented")


@_forms.post("/tickets/{ticket_id}/repair")
def repair(
    request: Request,
    site: CurrentSite,
    ticket_id: str,
    choice: Annotated[int, Form()],
    token: Annotated[str, Form()],
) -> Response:
    repairs.apply(site.project, ticket_id, choice, token)
    return _redirect_back(request, "applied")


@_forms.post("/check")
def check(request: Request, site: CurrentSite) -> Response:
    steps.check(site.project)
    return _redirect_back(request, "checked")


router = APIRouter()
router.include_router(_forms)
router.include_router(action_queue.router)


def _chosen(noun: str, single: list[str] | None, several: list[str] | None) -> list[str]:
    """A form may have only 1,000 fields, so a large group's ids share one."""
    if not (chosen := [*(single or ()), *" ".join(several or ()).split()]):
        raise InputError(f"Select at least one {noun}.")
    return chosen


def _require_reason(decision: str, reason: str) -> None:
    if decision == "dismissed" and not reason.strip():
        raise InputError("A dismissal needs a reason, for whoever reads it next.")


def _redirect_back(request: Request, done: str) -> Response:
    page = urlsplit(request.headers.get("referer", "/"))
    address = request.url.replace(path=page.path or "/", query=page.query)
    return RedirectResponse(address.include_query_params(done=done), 303)
