"""Findings, and the tickets that the journal holds."""

from datetime import datetime

from warehouse.rows.base import FileRow, Json, TableRow, table


@table("findings")
class FindingRow(TableRow):
    """A flagged check result, addressed to the document or paper that has to be repaired."""

    finding_key: str
    check_name: str
    subject: str
    document: str | None
    severity: str
    acknowledged: bool
    title: str
    message: str
    repair: str | None
    evidence: str
    location: str | None
    claim: str | None
    quote: str | None
    cells: list[str] | None
    facts: Json | None
    method: str
    """`model` if it rests on the second reader, and else `rule`."""
    confirmed: bool
    confirm_as: str | None
    """For an `info` finding that a person can confirm, the id that its ticket will have."""


@table("tickets")
class TicketRow(TableRow):
    """A ticket in its current state, after all of its events in the journal."""

    ticket_id: str
    finding_key: str
    check_name: str
    subject: str
    document: str | None
    status: str
    title: str
    message: str
    reason: str | None
    evidence: str
    opened_at: datetime
    updated_at: datetime
    done: bool
    withdrawn: bool
    """Whether it is resolved only because a person withdrew their judgement of an info finding."""
    raised_at: datetime
    """When a check last opened or reopened it."""
    news: str | None
    """Its new runs or new evidence, until a person acts on it."""
    news_at: datetime | None


@table("ticket_events")
class TicketEventRow(TableRow):
    """One line of the journal."""

    event_number: int
    ticket_id: str
    event: str
    happened_at: datetime
    reason: str | None


@table("checked_files")
class CheckedFileRow(FileRow):
    """A note's or paper file's checksum at the last check. A repair refuses a changed file."""

    checksum: str
