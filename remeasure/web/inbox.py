"""The inbox: tickets and the findings to confirm, grouped by paper or by cause."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Annotated, get_args

from fastapi import APIRouter, Depends, Response
from fastapi.responses import RedirectResponse

from remeasure.web.night_history import NightHistory
from remeasure.web.site import ROWS_A_PAGE, CurrentRequest, PageRequest
from remeasure.web.snapshot_cache import PageReader
from remeasure.web.ticket_lists import Entry, Filters, Tab
from tasks.report.queries import TICKETS
from warehouse.reader import Reader, Row

router = APIRouter()

ChosenFilters = Annotated[Filters, Depends()]

# A project's own check goes by its name.
_CAUSES = {
    "anachronistic_origin": "An earlier paper already has the technique",
    "arithmetic_mismatch": "A figure does not follow from its cells",
    "author_mismatch": "A paper is credited to the wrong author",
    "conflicting_values": "One result has two values",
    "confounded_comparison": "A comparison changes more than it credits",
    "duplicate_document": "Two notes are about one paper",
    "effect_reversed": "A measured effect goes the other way",
    "emphasis_mismatch": "Bold or underline breaks its table's rule",
    "fragile_effect": "An effect reverses elsewhere in its paper",
    "impossible_value": "A value is impossible for its metric",
    "incomparable_protocol": "Two arms were measured differently",
    "metadata_mismatch": "A note's title, id or date is not its paper's",
    "not_reproduced": "A rerun does not give the reported number",
    "prose_mismatch": "A sentence contradicts its table",
    "rerun_disagrees": "Another paper's rerun disagrees",
    "second_reading": "A language model doubts a statement",
    "source_mismatch": "A quoted row differs from its source",
    "stale_absence": "A note says that the record lacks what it now has",
    "stale_statement": "A note is out of date about the record",
    "uncorrected_copy": "A correction has not reached every copy",
    "unsupported_number": "A note's number is not in its paper",
    "unsupported_term": "A source never mentions what it is credited with",
    "within_noise": "A claimed gain is within noise",
}
_TICKET_ROWS = f"""
    select ticket_id as id, listed.* exclude (message, repair), coalesce(comments, []) as comments
    from ({TICKETS}) as listed
    left join (
        select ticket_id, list(reason order by event_number desc) as comments
        from internal.ticket_events where event = 'commented' group by ticket_id
    ) using (ticket_id)
    where ticket_id in ?
"""
_FINDING_ROWS = """
    select confirm_as as id, confirm_as as ticket_id, check_name, subject, document, method, title,
        message
    from internal.findings where confirm_as in ?
"""
_PAPERS_AND_NOTES = """
    select paper_id as key, title, true as is_paper from internal.papers where paper_id in $1
    union all
    select document, title, false from internal.documents where document in $1
    order by is_paper desc, title
"""


@dataclass(frozen=True)
class Group:
    """The rows of one paper or one cause that are on this page."""

    key: str
    title: str | None
    is_paper: bool
    rows: list[Row]
    total: int
    ids: list[str]
    """All of the group that can be decided, on this page or another."""


@router.get("/")
def inbox(request: CurrentRequest, filters: ChosenFilters, at: str = "") -> Response:
    matching = filters.tickets(request.reader)
    listed = [it for it in matching if it.is_in(filters.status)]
    if at:
        return _page_with(request, at, matching, listed)
    return _render(request, "inbox.html", filters, listed, _TICKET_ROWS)


@router.get("/findings")
def findings(request: CurrentRequest, filters: ChosenFilters, at: str = "") -> Response:
    matching = filters.findings(request.reader)
    listed = [it for it in matching if not it.done]
    if at:
        return _page_with(request, at, matching, listed)
    return _render(request, "findings.html", filters, listed, _FINDING_ROWS)


def _page_with(
    request: PageRequest, wanted: str, matching: list[Entry], listed: list[Entry]
) -> Response:
    """Redirect to a ticket's row or, if a decision has taken that away, to the next one's."""
    address = request.request.url.remove_query_params("at")
    places = {it.id: place for place, it in enumerate(matching)}
    if listed and wanted in places:
        at = min(sum(places[it.id] < places[wanted] for it in listed), len(listed) - 1)
        address = address.include_query_params(page=at // ROWS_A_PAGE + 1)
        address = address.replace(fragment=f"open-{listed[at].id}")
    return RedirectResponse(address, 303)


def _render(
    request: PageRequest, template: str, filters: Filters, listed: list[Entry], details: str
) -> Response:
    reader, page = request.reader, request.page_of(len(listed))
    shown = listed[page.offset : page.offset + ROWS_A_PAGE]
    rows = {it["id"]: it for it in reader.rows(details, [it.id for it in shown])}
    return request.render(
        template,
        filters=filters,
        page=page,
        groups=_groups(reader, filters, listed, shown, rows),
        counts=_counts(reader, filters),
        checks=reader.values(
            "select check_name from internal.tickets"
            " union select check_name from internal.findings where confirm_as is not null"
            " order by 1"
        ),
        night=NightHistory(request).latest(),
    )


def _counts(reader: PageReader, filters: Filters) -> dict[str, int]:
    """What each tab lists. A tab's link drops the filter that only the other list has."""
    tickets = replace(filters, method="").tickets(reader)
    findings = replace(filters, severity="").findings(reader)
    counts = {tab: sum(it.is_in(tab) for it in tickets) for tab in get_args(Tab)}
    return counts | {"confirm": sum(not it.done for it in findings)}


def _groups(
    reader: Reader, filters: Filters, listed: list[Entry], shown: list[Entry], rows: dict[str, Row]
) -> list[Group]:
    members = {key: list(its) for key, its in groupby(listed, lambda it: it.group)}
    keys = list(dict.fromkeys(it.group for it in shown))
    named = reader.grouped("key", _PAPERS_AND_NOTES, keys) if filters.group == "paper" else {}
    groups = []
    for key in keys:
        name: Row = named[key][0] if key in named else {"title": None, "is_paper": False}
        groups.append(
            Group(
                key,
                _CAUSES.get(key) if filters.group == "cause" else name["title"],
                name["is_paper"],
                rows=[rows[it.id] for it in shown if it.group == key],
                total=len(members[key]),
                ids=[it.id for it in members[key] if it.status != "resolved"],
            )
        )
    return groups
