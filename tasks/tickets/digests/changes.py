"""Which tickets are new or resolved since the last digest or summary was sent."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from tasks.project.fingerprints import digest
from tasks.project.layout import Project, files_under, read_text
from tasks.project.problems import InputError
from tasks.project.validation import FORMAT, Format, parse_json
from warehouse.files import replace_text
from warehouse.reader import Reader, Row, naive_utc

_ACTIVE_STATUSES = ("open", "accepted")
_TICKETS = """
    select ticket_id, check_name, subject, document, status, title, updated_at, done, withdrawn
    from internal.tickets order by opened_at, finding_key
"""


class _LastSent(BaseModel):
    """Each ticket's status when last sent. A time would miss older events from a git merge."""

    format: Format = FORMAT
    statuses: dict[str, str]


@dataclass(frozen=True)
class TicketChanges:
    """The new and resolved tickets to send, and the current status of every ticket."""

    new: list[Row]
    """Opened or reopened, and neither dismissed nor resolved since."""
    resolved: list[Row]
    statuses: dict[str, str]
    open_count: int
    """The tickets that are not done."""

    @property
    def headline(self) -> str:
        return f"{len(self.new):,} new, {len(self.resolved):,} resolved, {self.open_count:,} open"

    def mark_sent(self, state_file: Path) -> None:
        _write(state_file, self.statuses)

    def add_to_sent(self, project: Project, state_file: Path) -> None:
        """Write what has changed to a file of its own, so that two clones merge in git."""
        sent = _read_sent(project, state_file)
        changed = dict(self.statuses.items() - (sent or {}).items())
        if changed or sent is None:
            name = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{digest(changed)[:8]}.json"
            _write(state_file.with_suffix(".d") / name, changed)


def _write(path: Path, statuses: dict[str, str]) -> None:
    last_sent = _LastSent(statuses=dict(sorted(statuses.items())))
    replace_text(path, json.dumps(last_sent.model_dump(), indent=1) + "\n")


def _read_sent(project: Project, state_file: Path) -> dict[str, str] | None:
    """The state file, with the later files in NAME.d/ laid over it. None if there are none."""
    paths = [state_file] * state_file.exists() + files_under(state_file.with_suffix(".d"), ".json")
    sent: dict[str, str] = {}
    for path in paths:
        name = project.relative(path)
        try:
            sent |= parse_json(_LastSent, read_text(path, name), name).statuses
        except InputError as error:
            raise InputError(f"{error} Delete it to start afresh.") from None
    return sent if paths else None


def read_changes(
    project: Project, reader: Reader, state_file: Path, started_at: datetime
) -> TicketChanges:
    """If nothing was ever sent, report every open ticket and those that this night resolved."""
    tickets = reader.rows(_TICKETS)
    if (last_sent := _read_sent(project, state_file)) is None:
        started = naive_utc(started_at)
        last_sent = {it["ticket_id"]: "resolved" for it in tickets if it["updated_at"] < started}
    return TicketChanges(
        [
            ticket
            for ticket in tickets
            if ticket["status"] in _ACTIVE_STATUSES
            and last_sent.get(ticket["ticket_id"]) not in _ACTIVE_STATUSES
        ],
        [it for it in tickets if _is_newly_resolved(it, last_sent.get(it["ticket_id"]))],
        {ticket["ticket_id"]: ticket["status"] for ticket in tickets},
        sum(not ticket["done"] for ticket in tickets),
    )


def _is_newly_resolved(ticket: Row, last_sent: str | None) -> bool:
    # A withdrawn confirmation is news only to those who were told of the ticket.
    if ticket["withdrawn"]:
        return last_sent in _ACTIVE_STATUSES
    return bool(ticket["status"] == "resolved" != last_sent)
