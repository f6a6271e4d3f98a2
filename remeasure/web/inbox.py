"""The inbox: tickets, with the new and the reopened first."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response

from remeasure.web.site import ThisVisit
from tasks.audit import check_errors
from tasks.ingest.project import problems
from tasks.report.queries import ARRIVAL_ORDER, TICKET_ORDER, TICKETS
from warehouse.reader import Reader, Row

router = APIRouter()

STATUSES = {
    "active": ["open", "accepted"],
    **{status: [status] for status in ("open", "accepted", "dismissed", "resolved")},
    "all": ["open", "accepted", "dismissed", "resolved"],
}
_MOST_WORDS = 12


@dataclass(frozen=True)
class Filters:
    status: Literal["active", "open", "accepted", "dismissed", "resolved", "all"] = "active"
    check: str = ""
    severity: str = ""
    q: str = ""

    def matching(self) -> tuple[str, list[str]]:
        """The tickets that match, whatever their status, as a query and its parameters."""
        text = "lower(concat_ws(' ', ticket_id, finding_key, title, message, reason))"
        tests = [("check_name = ?", self.check), ("severity = ?", self.severity)]
        tests += [(f"contains({text}, lower(?))", it) for it in self.q.split(None, _MOST_WORDS)]
        given = [(test, value) for test, value in tests if value]
        where = " and ".join(test for test, _ in given) or "true"
        return f"from ({TICKETS}) where {where}", [value for _, value in given]

    def neighbours(self, reader: Reader, ticket_id: str) -> Row:
        """The tickets before and after this one, among those that the reviewer is going through."""
        matching, parameters = self.matching()
        statuses = ["open"] if self.status == "active" else STATUSES[self.status]
        rows = reader.rows(
            "select lag(ticket_id) over turn as previous, lead(ticket_id) over turn as next"
            f" from ({matching}) where list_contains(?, status) or ticket_id = ?"
            f" window turn as (order by {ARRIVAL_ORDER}) qualify ticket_id = ?",
            *(*parameters, statuses, ticket_id, ticket_id),
        )
        return rows[0] if rows else {"previous": None, "next": None}


ChosenFilters = Annotated[Filters, Depends()]


@router.get("/")
def inbox(visit: ThisVisit, filters: ChosenFilters) -> Response:
    reader, (matching, parameters) = visit.reader, filters.matching()
    by_status = Counter(reader.values(f"select status {matching}", *parameters))
    listed = f"select * exclude (message, repair) from ({matching}) where list_contains(?, status)"
    nights = reader.rows("from nights order by started_at desc limit 1")
    return visit.render(
        "inbox.html",
        filters=filters,
        tickets=visit.paged(
            f"{listed} order by {TICKET_ORDER}", *parameters, STATUSES[filters.status]
        ),
        counts={name: sum(by_status[it] for it in members) for name, members in STATUSES.items()},
        checks=reader.values("select distinct check_name from internal.tickets order by 1"),
        night=next(iter(nights), None),
        troubles=problems(reader) + check_errors(reader),
    )
