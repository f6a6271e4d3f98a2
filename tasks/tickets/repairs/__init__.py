"""Patches for the record: worked out from a ticket's finding, and written only when asked."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.tickets.lookup import find_ticket_id
from tasks.tickets.repairs import authors, caveats, metadata, numbers, origins, stale_text, terms
from tasks.tickets.repairs.cases import Case, Repair
from tasks.tickets.repairs.changelog import files_to_write
from tasks.tickets.repairs.freshness import ChangedFile
from tasks.tickets.repairs.saving import roll_back_unrecorded, saving
from tasks.tickets.snapshot import current_snapshot
from warehouse.reader import Reader

__all__ = ["Choice", "apply", "choices", "pick"]

Offered = TypeVar("Offered")

_REPAIRERS: dict[str, Callable[[Case], list[Repair]]] = {
    "anachronistic_origin": origins.other_origins,
    "arithmetic_mismatch": numbers.recomputed,
    "author_mismatch": authors.one_name,
    "confounded_comparison": caveats.confound,
    "duplicate_document": metadata.superseded,
    "effect_reversed": caveats.from_title,
    "fragile_effect": caveats.fragile,
    "incomparable_protocol": caveats.from_title,
    "metadata_mismatch": metadata.from_the_paper,
    "not_reproduced": caveats.not_reproduced,
    "rerun_disagrees": caveats.rerun,
    "source_mismatch": caveats.from_title,
    "stale_absence": stale_text.now_held,
    "stale_statement": stale_text.updated,
    "uncorrected_copy": stale_text.corrected,
    "unsupported_number": numbers.from_the_paper,
    "unsupported_term": terms.other_sources,
    "within_noise": caveats.from_title,
}


@dataclass(frozen=True)
class Choice:
    """One patch that a person may choose for a ticket."""

    number: int
    """From 1."""
    label: str
    diff: str
    """Unified, over all of its files."""
    token: str
    """A digest of what is shown, apart from today's date and the time."""


def choices(project: Project, reader: Reader, ticket_id: str) -> list[Choice]:
    """Empty where there is no patch. Raises InputError if a file has changed since the finding."""
    now = datetime.now(UTC)
    return [
        Choice(
            number,
            repair.label,
            "".join(file.diff() for file in files_to_write(project, repair, ticket_id, now)),
            _token(ticket_id, repair),
        )
        for number, repair in enumerate(_repairs(project, reader, ticket_id), 1)
    ]


def apply(project: Project, ticket_id: str, number: int, token: str) -> list[str]:
    """Write the choice that was shown with this token, and return its files. Raises InputError."""
    # These load polars, which showing a ticket need not wait for.
    from tasks.tickets import tables
    from tasks.tickets.refresh import refresh
    from warehouse.writer import writing

    with current_snapshot(project) as reader:
        ticket_id = find_ticket_id(ticket_id, reader.values("select ticket_id from tickets"))
    with writing(project.warehouse) as writer:
        roll_back_unrecorded(project)
        if not writer.is_complete():
            refresh(project, writer, record_changes=False)
        tables.catch_up(project, writer)
        repair = pick(writer, ticket_id, _repairs(project, writer, ticket_id), number)
        if token != _token(ticket_id, repair):
            raise InputError("The patch is no longer the one that was shown. Look at it again.")
        if not (repair.notes or repair.papers):
            raise InputError(f"Nothing can be written yet. {repair.label}.")
        files = files_to_write(project, repair, ticket_id, datetime.now(UTC))
        names = [file.name for file in files]
        reason = f"{repair.label}. Wrote {', '.join(names)}."
        with saving(project, files, reason):
            tables.record(project, writer, [ticket_id], "applied", reason)
        writer.publish_tickets()
    return names


def pick(reader: Reader, ticket_id: str, offered: list[Offered], number: int) -> Offered:
    """Raises InputError, with the reason that there is no such choice."""
    if 1 <= number <= len(offered):
        return offered[number - 1]
    if offered:
        raise InputError(f"{ticket_id} has no choice {number}. Choose from 1 to {len(offered)}.")
    statuses = reader.values("select status from internal.tickets where ticket_id = ?", ticket_id)
    if statuses == ["dismissed"]:
        raise InputError(f"{ticket_id} is dismissed. Accept it first, to repair it after all.")
    if statuses == ["resolved"]:
        raise InputError(f"{ticket_id} is resolved, so there is nothing left to repair.")
    raise InputError(f"{ticket_id} has no patch. `remeasure tickets show` says how to repair it.")


def _repairs(project: Project, reader: Reader, ticket_id: str) -> list[Repair]:
    findings = reader.rows(
        "select findings.* from internal.findings join internal.tickets using (finding_key)"
        " where ticket_id = ? and status in ('open', 'accepted') and not acknowledged"
        " and findings.document is not null"
        # A check that crashed has left findings that may be of files since changed.
        " and findings.check_name in"
        " (select check_name from internal.check_runs where error is null)",
        ticket_id,
    )
    if not findings or findings[0]["check_name"] not in _REPAIRERS:
        return []
    try:
        return _REPAIRERS[findings[0]["check_name"]](Case(project, reader, findings[0]))
    except ChangedFile:
        (last,) = reader.values(
            "select arg_max(event, event_number) from internal.ticket_events"
            " where ticket_id = ? and event not in ('commented', 'accepted')",
            ticket_id,
        )
        if last != "applied":
            raise
        message = f"The repair of {ticket_id} is already applied. Run `remeasure check` to see it."
        raise InputError(message) from None


def _token(ticket_id: str, repair: Repair) -> str:
    return hashlib.sha256(repr((ticket_id, repair)).encode()).hexdigest()
