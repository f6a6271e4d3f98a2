"""A ticket's page and an `info` finding's page, with the evidence needed to decide them."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from remeasure.web import corrections, pdf_sources
from remeasure.web.finding_context import finding_context
from remeasure.web.inbox import ChosenFilters
from remeasure.web.site import CurrentRequest, PageRequest
from tasks.project.problems import InputError
from tasks.report.queries import TICKETS
from tasks.tickets.discrepancies import read_finding
from tasks.tickets.repairs import Choice, choices

router = APIRouter()
router.include_router(corrections.router)
router.include_router(pdf_sources.router)

_MOST_EVENTS = 200


@router.get("/tickets/{ticket_id}")
def ticket(request: CurrentRequest, filters: ChosenFilters, ticket_id: str) -> Response:
    reader = request.reader
    shown = request.one("ticket", f"from ({TICKETS}) where ticket_id = ?", ticket_id)
    history = reader.rows(
        "from ticket_events where ticket_id = ? order by event_number desc limit ?",
        *(ticket_id, _MOST_EVENTS),
    )
    patches, refusal = _patches(request, ticket_id)
    return request.render(
        "ticket.html",
        ticket=shown,
        history=history[::-1],
        neighbours=filters.neighbours(reader, ticket_id),
        choices=patches,
        refusal=refusal,
        **finding_context(request, ticket_id, shown, read_finding(reader, ticket_id)),
    )


@router.get("/findings/{key}")
def finding(request: CurrentRequest, filters: ChosenFilters, key: str) -> Response:
    """`key` is the `confirm_as` of an `info` finding, which is the id that its ticket will have."""
    reader, url = request.reader, request.request.url
    found = read_finding(reader, key)
    neighbours = filters.finding_neighbours(reader, key)
    if found and found["confirm_as"] == key:
        context = finding_context(request, key, found, found)
        return request.render("finding.html", finding=found, neighbours=neighbours, **context)
    tickets = reader.rows("from internal.tickets where ticket_id = ?", key)
    done = request.request.query_params.get("done")
    # Straight after a decision the reviewer stays among the findings, to go on to the next.
    if done == "corrected" or (done and tickets):
        decided = next(iter(tickets), None)
        return request.render(
            "finding.html", key=key, finding=None, ticket=decided, neighbours=neighbours
        )
    if tickets:
        return RedirectResponse(url.replace(path=f"/tickets/{tickets[0]['ticket_id']}"), 303)
    raise HTTPException(404, f'There is no finding "{key}". It may have been corrected.')


def _patches(request: PageRequest, ticket_id: str) -> tuple[list[Choice], str | None]:
    """The repairs on offer, or the reason why the ticket cannot be repaired."""
    try:
        return choices(request.site.project, request.reader, ticket_id), None
    except InputError as error:
        return [], str(error)
