"""Takes back a person's latest decision on a ticket, or on an `info` finding."""

from collections.abc import Sequence
from typing import Literal

from tasks.audit import audit
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.tickets import tables
from tasks.tickets.journal import Event, Journal
from tasks.tickets.lifecycle import typed_reason, update_tickets
from tasks.tickets.lookup import find_ticket_id
from warehouse.writer import Writer

Reopened = Literal["ticket", "finding", "nothing"]
"""What waits for a decision again: the ticket, its `info` finding, or nothing that did not."""

_INFO_FINDINGS = "select finding_key, confirm_as from internal.findings where severity = 'info'"
_WITHDRAWN = "A person put it back among the findings to confirm."


def reopen(
    project: Project, writer: Writer, typed: Sequence[str], reason: str | None
) -> dict[str, Reopened]:
    """Reopen all that these ids or finding keys name, or none, and publish. Raises InputError."""
    reason = typed_reason("reopened", reason)
    journal = Journal.read(project)
    info = {it["finding_key"]: it["confirm_as"] for it in writer.rows(_INFO_FINDINGS)}
    waiting = set(filter(None, info.values()))
    by_key = {it.finding.finding_key: it.ticket_id for it in journal.tickets.values()}
    known = waiting | journal.tickets.keys()
    outcomes: dict[str, Reopened] = {}
    events = []
    for ticket_id in dict.fromkeys(by_key.get(it) or find_ticket_id(it, known) for it in typed):
        ticket = journal.tickets.get(ticket_id)
        outcomes[ticket_id] = "nothing"
        if not ticket or (ticket.status == "resolved" and ticket_id in waiting):
            continue
        if ticket.status == "resolved":
            raise InputError(
                f"{ticket_id} is resolved, so it has no decision to take back. "
                "It opens again if a check finds it again."
            )
        rests_on_judgement = ticket.of_info and ticket.finding.finding_key in info
        # A confirmed ticket loses its acceptance or dismissal first, and its confirmation next.
        if rests_on_judgement and (ticket.status == "open" or not ticket.confirmed):
            outcomes[ticket_id] = "finding"
            why = f"{_WITHDRAWN} {reason}" if reason else _WITHDRAWN
            events.append(Event(ticket_id=ticket_id, event="resolved", reason=why, of_info=False))
        elif ticket.status != "open":
            outcomes[ticket_id] = "ticket"
            events.append(Event(ticket_id=ticket_id, event="reopened", reason=reason))
    journal.append(events)
    if "finding" in outcomes.values():
        audit(writer)
        update_tickets(project, writer, record_changes=False)
        writer.publish()
    else:
        with writer.transaction():
            tables.load(journal, writer)
        writer.publish_tickets()
    return outcomes
