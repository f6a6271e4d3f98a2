"""The inbox: tickets, with the new and the reopened first, and the findings to confirm."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response

from remeasure.web.site import ROWS_A_PAGE, CurrentRequest
from remeasure.web.snapshot_cache import PageReader
from tasks.audit import check_errors, problems
from tasks.report.queries import ARRIVAL_ORDER, TICKETS
from tasks.tickets.confirmation import UNCONFIRMED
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
    """The inbox's query parameters. A ticket's page takes them too, for its "next" link."""

    status: Literal["active", "open", "accepted", "dismissed", "resolved", "all"] = "active"
    check: str = ""
    severity: str = ""
    q: str = ""

    def matching(self, reader: Reader) -> list[tuple[str, str]]:
        """The id and status of each ticket that matches, whatever its status, by arrival."""
        words = self.q.split(None, _MOST_WORDS)
        has_words = "list_bool_and([contains(text, lower(word)) for word in $words])"
        return reader.connection.execute(
            f"""
            select ticket_id, status
            from (
                select *,
                    lower(concat_ws(' ', ticket_id, finding_key, title, message, reason)) as text
                from ({TICKETS})
            )
            where $check in ('', check_name) and $severity in ('', severity)
                and {has_words if words else "true"}
            order by {ARRIVAL_ORDER}
            """,
            {"check": self.check, "severity": self.severity} | ({"words": words} if words else {}),
        ).fetchall()

    def neighbours(self, reader: PageReader, ticket_id: str) -> Row:
        """The tickets before and after this one, among those that the reviewer is going through."""
        statuses = ["open"] if self.status == "active" else STATUSES[self.status]
        matching = reader.cached(self.matching, key=self)
        listed = [it for it, status in matching if status in statuses or it == ticket_id]
        if ticket_id not in listed:
            return {"previous": None, "next": next(iter(listed), None)}
        at = listed.index(ticket_id)
        return {"previous": listed[at - 1] if at else None, "next": [*listed, None][at + 1]}


ChosenFilters = Annotated[Filters, Depends()]


@router.get("/")
def inbox(request: CurrentRequest, filters: ChosenFilters) -> Response:
    reader = request.reader
    matching = reader.cached(filters.matching, key=filters)
    by_status = Counter(status for _, status in matching)
    ids = [it for wanted in STATUSES[filters.status] for it, status in matching if status == wanted]
    page = request.page_of(len(ids))
    shown = ids[page.offset : page.offset + ROWS_A_PAGE]
    rows = reader.grouped(
        "ticket_id",
        f"select * exclude (message, repair) from ({TICKETS}) where ticket_id in ?",
        shown,
    )
    nights = reader.rows("from nights where state <> 'skipped' order by started_at desc limit 1")
    return request.render(
        "inbox.html",
        filters=filters,
        tickets=replace(page, rows=[rows[it][0] for it in shown]),
        counts={name: sum(by_status[it] for it in members) for name, members in STATUSES.items()},
        checks=reader.values("select distinct check_name from internal.tickets order by 1"),
        night=next(iter(nights), None),
        problems=problems(reader) + check_errors(reader),
        unconfirmed=reader.values("select count(confirm_as) from internal.findings")[0],
    )


@router.get("/findings")
def findings(request: CurrentRequest, method: Literal["", "model", "rule"] = "") -> Response:
    listed = request.paged(f"from ({UNCONFIRMED}) where ? in ('', method)", method)
    return request.render("findings.html", findings=listed, method=method)
