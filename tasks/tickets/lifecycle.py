"""Opens, resolves and reopens tickets as findings come and go, and records people's decisions."""

import hashlib
import json
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Literal

from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.tickets import tables
from tasks.tickets.confirmation import find_unconfirmed, mark_models_findings
from tasks.tickets.documents import Record
from tasks.tickets.journal import Event, Finding, Journal, Ticket
from tasks.tickets.lookup import find_ticket_id
from tasks.tickets.measurements import Measurements
from tasks.tickets.repairs.freshness import store_checksums
from tasks.tickets.routing import finding_key, is_acknowledged, route_findings
from tasks.tickets.updates import Updates
from warehouse.carry_over import FILES_WITH_LOST_ROWS
from warehouse.reader import Reader, Row
from warehouse.rows.tickets import FindingRow
from warehouse.writer import Writer

_SHORTEST_ID = 6
_UNFINISHED = ("open", "accepted")
_NEWS = "select ticket_id, news from internal.tickets"


class _AuditCoverage:
    """Tells which findings the last audit could fully check. Only their tickets may change."""

    def __init__(self, reader: Reader, record: Record) -> None:
        skipped = reader.rows("from internal.sources where state <> 'loaded'")
        self._record = record
        self._rules_skipped = any(it["kind"] in ("vocabulary", "settings") for it in skipped)
        self._rows_lost = bool(_files_with_lost_rows(reader))
        self._skipped_papers = {it["identity"] for it in skipped if it["kind"] == "paper"}
        self._skipped_files = {it["source_id"] for it in skipped}
        self._papers = set(reader.values("select paper_id from internal.papers"))
        self._files = set(reader.values("select source_id from internal.sources"))
        self._checks = reader.values(
            "select check_name from internal.check_runs"
            " where error is null and outcome is distinct from 'off'"
        )
        blocked = reader.rows("from internal.check_results where outcome = 'blocked'")
        self._blocked = {(result["check_name"], result["subject"]) for result in blocked}

    def covers(self, finding: Finding, gone: bool = False) -> bool:
        """Whether all that the finding needs was loaded. `gone`: the audit did not find it."""
        parts, files = finding.subject.split("/"), finding.rests_on or ()
        paper = None if parts[0] == finding.document else parts[0]
        # A file that has never loaded has no known id, so it may be any paper that is missing.
        unread = gone and None in self._skipped_papers and paper not in self._papers
        # A paper file that was renamed and edited at once may fail to load under its new name.
        is_renamed = gone and None in self._skipped_papers and not self._files.issuperset(files)
        return not (
            self._rules_skipped
            or is_renamed
            or self._rows_lost
            or (paper and (unread or paper in self._skipped_papers))
            or any(map(self._is_skipped, files))
            or finding.check_name not in self._checks
            or any((finding.check_name, it) in self._blocked for it in accumulate(parts, _under))
            or (finding.document and self._record.is_unsure(finding.document))
        )

    def _is_skipped(self, file: str) -> bool:
        """Whether the file failed to load, or lies in a folder that cannot be reached."""
        return any(it in self._skipped_files for it in accumulate(file.split("/"), _under))


def _under(parent: str, part: str) -> str:
    return f"{parent}/{part}"


def update_tickets(project: Project, writer: Writer, record_changes: bool = True) -> None:
    """Bring findings, the journal and the warehouse's tickets in step with the last audit."""
    journal, record = Journal.read(project), Record(writer)
    keyed, by_key = _tickets_by_key(journal, record)
    rows = _findings(writer, record, by_key)
    changes = _Changes(writer, record, rows, by_key)
    events = list(changes.of_missing_findings())
    if record_changes:
        events = [*changes.of_findings(set(journal.tickets)), *events]
        events += [
            Event(ticket_id=ticket.ticket_id, event="resolved", reason=f"Now {kept.ticket_id}.")
            for key, ticket in keyed
            if (kept := by_key[key]) is not ticket and ticket.status != "resolved"
        ]
        journal.append(events)
    _name_unconfirmed(rows, by_key, set(journal.tickets))
    with writer.transaction():
        writer.replace_rows(FindingRow, [_finding_row(row) for row in rows])
        store_checksums(project, writer)
        writer.set_state(tables.WHY_UNANSWERED, json.dumps(changes.why_unanswered))
        tables.load(journal, writer)
        if writer.state(FILES_WITH_LOST_ROWS):
            writer.set_state(FILES_WITH_LOST_ROWS, json.dumps(_files_with_lost_rows(writer)))
        writer.mark_complete()


def _tickets_by_key(
    journal: Journal, record: Record
) -> tuple[list[tuple[str, Ticket]], dict[str, Ticket]]:
    """Every ticket with the key that it has today, and the one ticket that each key keeps."""
    keyed = [(_current_key(ticket.finding, record), ticket) for ticket in journal.tickets.values()]
    # Where two notes have become one, the ticket of the one that kept its id sorts last and stays.
    return keyed, dict(sorted(keyed, key=lambda it: it[0] == it[1].finding.finding_key))


def _findings(reader: Reader, record: Record, by_key: dict[str, Ticket]) -> list[Row]:
    rows = route_findings(reader, record, by_key)
    mark_models_findings(reader, rows)
    for row in rows:
        ticket = by_key.get(row["finding_key"])
        # Unfinished work outlasts a change of evidence. A closed ticket needs confirming again.
        row["judged"] = bool(
            row["severity"] == "info"
            and ticket
            and ticket.of_info
            and (ticket.status in _UNFINISHED or ticket.finding.evidence == row["evidence"])
        )
        row["confirmed"] = bool(row["judged"] and ticket and ticket.confirmed)
    return rows


def _name_unconfirmed(rows: list[Row], by_key: dict[str, Ticket], taken_ids: set[str]) -> None:
    for row in rows:
        row["confirm_as"] = None
        if row["severity"] == "info" and not (row["judged"] or row["acknowledged"]):
            ticket = by_key.get(row["finding_key"])
            row["confirm_as"] = (
                ticket.ticket_id if ticket else _new_id(row["finding_key"], taken_ids)
            )
            taken_ids.add(row["confirm_as"])


def _finding_row(routed: Row) -> FindingRow:
    """A routed finding also has fields that only its ticket needs. A missing one is an error."""
    return FindingRow(**{column.name: routed[column.name] for column in FindingRow.COLUMNS})


def _files_with_lost_rows(reader: Reader) -> list[str]:
    """The studies and results that fail to load, and whose last good rows a rebuild dropped.

    Verdicts reached without them may differ from those that the tickets rest on.
    """
    failed = reader.values(
        "select source_id from internal.sources"
        " where state = 'failed' and kind in ('study', 'result', 'import')"
    )
    return sorted(set(failed).intersection(json.loads(reader.state(FILES_WITH_LOST_ROWS) or "[]")))


def decide(
    project: Project,
    writer: Writer,
    typed_ids: Sequence[str],
    decision: Literal["accepted", "dismissed"],
    reason: str | None,
) -> list[str]:
    """Record one decision on each ticket, or on none. Return their full ids."""
    reason = typed_reason(decision, reason)
    tables.catch_up(project, writer)
    known = writer.rows("select ticket_id, status, reason from internal.tickets")
    states = {ticket["ticket_id"]: (ticket["status"], ticket["reason"]) for ticket in known}
    ids = list(dict.fromkeys(find_ticket_id(typed, states) for typed in typed_ids))
    if resolved := [ticket_id for ticket_id in ids if states[ticket_id][0] == "resolved"]:
        raise InputError(f"{resolved[0]} is resolved, so there is nothing left to decide.")
    changed = [ticket_id for ticket_id in ids if states[ticket_id] != (decision, reason)]
    tables.record(project, writer, changed, decision, reason)
    return ids


def mark_seen(project: Project, writer: Writer, typed_ids: Sequence[str]) -> None:
    """Take these tickets' news off the inbox, and leave their status as it is."""
    tables.catch_up(project, writer)
    news = {it["ticket_id"]: it["news"] for it in writer.rows(_NEWS)}
    ids = dict.fromkeys(find_ticket_id(typed, news) for typed in typed_ids)
    tables.record(project, writer, [it for it in ids if news[it]], "seen", None)


def judge_info(
    project: Project,
    writer: Writer,
    typed: Sequence[str],
    decision: Literal["confirmed", "dismissed"],
    reason: str | None,
) -> list[Row]:
    """Open a ticket for each of these `info` findings, or for none. Return the findings.

    A dismissed one is closed at once, and keeps its finding off the list of those to confirm.
    """
    reason = typed_reason(decision, reason)
    update_tickets(project, writer, record_changes=False)
    chosen = find_unconfirmed(writer, typed)
    journal, record = Journal.read(project), Record(writer)
    rows = _findings(writer, record, _tickets_by_key(journal, record)[1])
    by_key = {row["finding_key"]: row for row in rows}
    coverage, measurements = _AuditCoverage(writer, record), Measurements(writer)
    events = []
    for each in chosen:
        ticket_id, row = each["confirm_as"], by_key[each["finding_key"]]
        finding = Finding.model_validate(row)
        if row["unsure"] or not coverage.covers(finding):
            raise InputError(
                f"{ticket_id} rests on something that the last check skipped. "
                "`remeasure check` says what."
            )
        finding.runs = measurements.runs_of(finding)
        finding.run_counts = measurements.run_counts_of(finding)
        event = partial(Event, ticket_id=ticket_id)
        if not (ticket := journal.tickets.get(ticket_id)):
            events.append(event(event="opened", finding=finding))
        elif ticket.status not in _UNFINISHED:
            undoes = [ticket.decision.at] if ticket.decision else []
            events.append(event(event="reopened", finding=finding, undoes=undoes))
        events.append(event(event=decision, reason=reason, evidence=finding.evidence, of_info=True))
    journal.append(events)
    update_tickets(project, writer, record_changes=False)
    return chosen


def typed_reason(decision: str, typed: str | None) -> str | None:
    reason = " ".join(tables.typed_text(typed or "").split()) or None
    if decision == "dismissed" and not reason:
        raise InputError("A dismissal needs a reason, for whoever reads it next: --reason TEXT.")
    return reason


def _current_key(finding: Finding, record: Record) -> str:
    if not finding.document:
        return finding.finding_key
    subject = record.current_subject(finding.subject, finding.document)
    return finding_key(finding.check_name, subject, record.current_id(finding.document))


class _Changes:
    """Compares an audit's findings with the tickets, and gives the events that follow."""

    def __init__(
        self, reader: Reader, record: Record, rows: list[Row], by_key: dict[str, Ticket]
    ) -> None:
        self._reader, self._record = reader, record
        self._coverage, self._measurements = _AuditCoverage(reader, record), Measurements(reader)
        self._rows = {row["finding_key"]: row for row in rows}
        wanted = (row for row in self._rows.values() if _needs_ticket(row) and not row["unsure"])
        self._findings = list(filter(self._coverage.covers, map(Finding.model_validate, wanted)))
        self._tickets = dict(by_key)
        self._follow_relabelling()
        self.why_unanswered: dict[str, str] = {}
        """For each ticket that `of_missing_findings` leaves as it is for lack of runs, why."""

    def _follow_relabelling(self) -> None:
        """A cell or claim with a new name keeps its ticket, where the match is unambiguous."""
        new = [it for it in self._findings if it.finding_key not in self._tickets]
        pairs = [
            (key, finding.finding_key)
            for key, ticket in self._tickets.items()
            if key not in self._rows
            for finding in new
            if self._measurements.is_relabelled(ticket.finding, finding)
        ]
        uses = Counter(key for pair in pairs for key in pair)
        for old_key, new_key in pairs:
            if uses[old_key] == uses[new_key] == 1:
                self._tickets[new_key] = self._tickets.pop(old_key)

    def of_findings(self, taken_ids: set[str]) -> Iterator[Event]:
        updates = Updates(self._reader)
        for finding in self._findings:
            finding.runs = self._measurements.runs_of(finding)
            finding.run_counts = self._measurements.run_counts_of(finding)
            if ticket := self._tickets.get(finding.finding_key):
                yield from _found_again(ticket, finding, updates)
                continue
            ticket_id = _new_id(finding.finding_key, taken_ids)
            taken_ids.add(ticket_id)
            yield Event(ticket_id=ticket_id, event="opened", finding=finding)
            # A claim that was dismissed while no note stated it is still the same claim.
            own = self._tickets.get(finding_key(finding.check_name, finding.subject, None))
            made = own.decision if own else None
            if made and made.status == "dismissed" and made.evidence == finding.evidence:
                yield Event(
                    ticket_id=ticket_id, event="dismissed", reason=made.reason, finding=finding
                )

    def of_missing_findings(self) -> Iterator[Event]:
        for key, ticket in self._tickets.items():
            found = self._rows.get(key)
            if ticket.status == "resolved" or (found and _needs_ticket(found)):
                continue
            if not self._coverage.covers(ticket.finding, gone=not found):
                continue
            if found and found["acknowledged"]:
                yield _repaired(ticket, found["document"])
            elif not (why := self._measurements.why_unanswered(ticket)):
                reason = "The check no longer finds it."
                if found and ticket.of_info:
                    reason = "The reported evidence has changed, and nobody has confirmed the new."
                elif found:
                    reason = "Its severity is now info, which has no ticket."
                yield Event(ticket_id=ticket.ticket_id, event="resolved", reason=reason)
            elif is_acknowledged(self._reader, self._record, ticket.finding):
                yield _repaired(ticket, ticket.finding.document)
            else:
                self.why_unanswered[ticket.ticket_id] = why


def _needs_ticket(finding: Row) -> bool:
    return not finding["acknowledged"] and (finding["severity"] != "info" or finding["judged"])


def _repaired(ticket: Ticket, document: str | None) -> Event:
    """A repair carries out an acceptance. If the claim comes back, that is new work."""
    made = ticket.decision
    return Event(
        ticket_id=ticket.ticket_id,
        event="resolved",
        reason=f"{document} no longer states the claim without its caveat.",
        undoes=[made.at] if made and made.status == "accepted" else None,
    )


def _found_again(ticket: Ticket, finding: Finding, updates: Updates) -> Iterator[Event]:
    event, made = partial(Event, ticket_id=ticket.ticket_id, finding=finding), ticket.decision
    undoes = [made.at] if made else []
    holds = made and (made.status == "accepted" or made.evidence == finding.evidence)
    if ticket.status == "resolved" and made and holds:
        yield event(event=made.status, reason=made.reason)
    elif ticket.status == "resolved":
        yield event(event="reopened", reason="The check finds it again.", undoes=undoes)
    elif ticket.status == "dismissed" and not holds:
        yield event(event="reopened", reason="The reported evidence has changed.", undoes=undoes)
    elif update := updates.event_for(ticket, finding):
        yield update


def _new_id(key: str, taken: Container[str]) -> str:
    """Derived from the key, so that two clones give a finding one id and their journals merge."""
    digest = hashlib.sha256(key.encode()).hexdigest()
    ids = (f"T-{digest[:length]}" for length in range(_SHORTEST_ID, len(digest)))
    return next(each for each in ids if each not in taken)
