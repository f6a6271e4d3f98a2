"""The POST routes: decide, confirm, comment, repair and check. Each redirects back to its page."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Literal
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from remeasure.web.site import CurrentSite
from tasks import steps
from tasks.project.problems import InputError
from tasks.tickets import comments, repairs


async def _in_order_of_arrival(request: Request) -> AsyncIterator[None]:
    """Threads that wait for the writer's lock get it in any order. asyncio's lock is a queue."""
    state = request.app.state
    if not hasattr(state, "action_queue"):
        state.action_queue = asyncio.Lock()
    async with state.action_queue:
        yield


router = APIRouter(dependencies=[Depends(_in_order_of_arrival)])


@router.post("/decisions")
def decide(
    request: Request,
    site: CurrentSite,
    decision: Annotated[Literal["accepted", "dismissed"], Form()],
    ticket: Annotated[list[str] | None, Form()] = None,
    reason: Annotated[str, Form()] = "",
) -> Response:
    if not ticket:
        raise InputError("Select at least one ticket.")
    if decision == "dismissed" and not reason.strip():
        raise InputError("A dismissal needs a reason, for whoever reads it next.")
    # Rebuilds a deleted warehouse, which the decision would otherwise publish empty.
    with site.snapshot.reading():
        pass
    steps.decide_tickets(site.project, ticket, decision, reason)
    return _redirect_back(request, decision)


@router.post("/findings/decisions")
def judge_findings(
    request: Request,
    site: CurrentSite,
    decision: Annotated[Literal["confirmed", "dismissed"], Form()],
    finding: Annotated[list[str], Form()],
    reason: Annotated[str, Form()] = "",
) -> Response:
    if decision == "dismissed" and not reason.strip():
        raise InputError("A dismissal needs a reason, for whoever reads it next.")
    steps.judge_findings(site.project, finding, decision, reason)
    return _redirect_back(request, decision)


@router.post("/tickets/{ticket_id}/comments")
def comment(
    request: Request, site: CurrentSite, ticket_id: str, text: Annotated[str, Form()] = ""
) -> Response:
    comments.comment(site.project, ticket_id, text)
    return _redirect_back(request, "commented")


@router.post("/tickets/{ticket_id}/repair")
def repair(
    request: Request,
    site: CurrentSite,
    ticket_id: str,
    choice: Annotated[int, Form()],
    token: Annotated[str, Form()],
) -> Response:
    repairs.apply(site.project, ticket_id, choice, token)
    return _redirect_back(request, "applied")


@router.post("/check")
def check(request: Request, site: CurrentSite) -> Response:
    steps.check(site.project)
    return _redirect_back(request, "checked")


def _redirect_back(request: Request, done: str) -> Response:
    page = urlsplit(request.headers.get("referer", "/"))
    address = request.url.replace(path=page.path or "/", query=page.query)
    return RedirectResponse(address.include_query_params(done=done), 303)
