"""Copies the journal into the warehouse's ticket tables. The caller holds the writer's lock."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.tickets.journal import (
    STATUS_AFTER,
    Event,
    EventName,
    Journal,
    Ticket,
    append_events,
    is_done,
    time_after,
)
from warehouse.reader import naive_utc
from warehouse.rows.tickets import TicketEventRow, TicketRow
from warehouse.writer import Writer

MAX_TYPED_CHARACTERS = 20_000
WHY_UNANSWERED = "why_unanswered"
"""The state that gives, as JSON by ticket id, why a ticket stays although its finding is gone."""

_SET_DONE = """
    update internal.tickets set done = ticket_id in (select unnest(?::varchar[]))
    where ticket_id in (select unnest(?::varchar[]))
"""


def typed_text(text: str) -> str:
    """Validate a person's reason or comment, and normalize its line endings."""
    if len(text) > MAX_TYPED_CHARACTERS:
        raise InputError(f"The text is over the limit of {MAX_TYPED_CHARACTERS:,} characters.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError("The text is not UTF-8. Retype it.") from None
    return "\n".join(text.strip().splitlines())


def load(journal: Journal, writer: Writer) -> None:
    why = json.loads(writer.state(WHY_UNANSWERED) or "{}")

    def message(ticket: Ticket) -> str:
        if ticket.ticket_id in why and ticket.status != "resolved":
            return f"{why[ticket.ticket_id]}\n\n{ticket.finding.message}"
        return ticket.finding.message

    tickets = [
        TicketRow(
            ticket_id=ticket.ticket_id,
            finding_key=ticket.finding.finding_key,
            check_name=ticket.finding.check_name,
            subject=ticket.finding.subject,
            document=ticket.finding.document,
            status=ticket.status,
            title=ticket.finding.title,
            message=message(ticket),
            reason=ticket.reason,
            evidence=ticket.finding.evidence,
            opened_at=naive_utc(ticket.opened_at),
            updated_at=naive_utc(ticket.updated_at),
            done=ticket.done,
            withdrawn=ticket.withdrawn,
            raised_at=naive_utc(ticket.raised_at),
            news=ticket.news,
            news_at=naive_utc(ticket.news_at) if ticket.news_at else None,
        )
        for ticket in journal.tickets.values()
    ]
    writer.replace_rows(TicketRow, tickets)
    writer.replace_rows(TicketEventRow, _event_rows(journal.events, 1))
    writer.set_state("journal", journal.stamp)


def catch_up(project: Project, writer: Writer) -> None:
    """Reads the journal only if something else has changed it, such as a `git pull`."""
    if writer.state("journal") != project.journal_stamp():
        journal = Journal.read(project)
        with writer.transaction():
            load(journal, writer)


def record(
    project: Project, writer: Writer, ids: Sequence[str], name: EventName, reason: str | None
) -> None:
    """Add a person's event to each of these tickets, after `catch_up`."""
    now = datetime.now(UTC)
    tickets = writer.grouped(
        "ticket_id", "select ticket_id, document, evidence, updated_at from internal.tickets"
    )
    events = [
        Event(
            at=time_after(now, ticket["updated_at"].replace(tzinfo=UTC)),
            ticket_id=each,
            event=name,
            reason=reason,
            evidence=ticket["evidence"] if name in STATUS_AFTER else None,
        )
        for each in ids
        for ticket in tickets[each]
    ]
    stamp = append_events(project, events, writer.state("journal") or "")
    (count,) = writer.values("select count(*) from internal.ticket_events")
    with writer.transaction():
        writer.add_rows(TicketEventRow, _event_rows(events, count + 1))
        writer.connection.execute(
            f"""
            update internal.tickets set updated_at = happened_at, news = null
                {", status = event, reason = added.reason" if name in STATUS_AFTER else ""}
            from internal.ticket_events as added
            where event_number > {count} and added.ticket_id = tickets.ticket_id
            """
        )
        if name in STATUS_AFTER:
            done = [it for it in ids if is_done(STATUS_AFTER[name], tickets[it][0]["document"])]
            writer.connection.execute(_SET_DONE, [done, list(ids)])
        writer.set_state("journal", stamp)


def _event_rows(events: Sequence[Event], first_number: int) -> list[TicketEventRow]:
    return [
        TicketEventRow(
            event_number=number,
            ticket_id=event.ticket_id,
            event=event.event,
            happened_at=naive_utc(event.at),
            reason=event.reason,
        )
        for number, event in enumerate(events, first_number)
    ]
