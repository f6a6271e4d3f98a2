"""tickets.jsonl: every ticket event and decision, one a line, only ever added to.

A git merge puts one clone's lines after the other's, so events are replayed in the order of their
times. Only a person, or a check that knew of their decision, can take a decision back.
"""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from tasks.project.layout import SETTINGS_FILE, Project, read_text
from tasks.project.problems import InputError, Problem
from tasks.project.validation import FORMAT, Format, parse_json

MAX_JOURNAL_BYTES = 2**30

Status = Literal["open", "accepted", "dismissed", "resolved"]
EventName = Literal[
    "opened",
    "confirmed",
    "updated",
    "accepted",
    "dismissed",
    "resolved",
    "reopened",
    "commented",
    "applied",
    "seen",
]

STATUS_AFTER: dict[EventName, Status] = {
    "reopened": "open",
    "accepted": "accepted",
    "dismissed": "dismissed",
    "resolved": "resolved",
}


class Finding(BaseModel):
    """A finding as the journal stores it, so that the journal can be read by itself."""

    finding_key: str
    check_name: str
    subject: str
    document: str | None = None
    quote: str | None = None
    """The words with which that document states the claim."""
    title: str
    message: str
    evidence: str
    """A digest of the reported facts. Measurements are no part of it."""
    rests_on: list[str] | None = None
    """Other files that it needs. While one of them is skipped, its ticket is not resolved."""
    runs: list[str] | None = None
    """The ids of the runs that it rests on. If they only stop applying, its ticket stays."""
    run_counts: dict[str, int] | None = None
    """The same for a user's own check that reads runs: how many each study had."""


class Event(BaseModel):
    """One line of the journal: a change to a ticket, or a comment on it."""

    format: Format = FORMAT
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    ticket_id: str
    event: EventName
    reason: str | None = None
    finding: Finding | None = None
    """A check's events have it, apart from `resolved`. A person's decisions never do."""
    evidence: str | None = None
    """For a person's decision, the evidence that they saw. Earlier releases left it out."""
    of_info: bool | None = None
    """True where a person confirmed or dismissed an `info` finding, which then keeps its ticket.
    False on the `resolved` event with which a person withdraws that judgement."""
    undoes: list[AwareDatetime] | None = None
    """For `resolved` and `reopened`, the times of the decisions that it takes back, if any.
    Earlier releases left it out."""
    is_news: bool | None = None
    """For `updated`: whether there are new runs or new evidence, and not only new wording."""

    @property
    def by_person(self) -> bool:
        return self.of_info is False if self.event == "resolved" else not self.finding

    @property
    def takes_back(self) -> bool:
        """Whether a person takes back whatever was decided before, in any clone."""
        return self.by_person and self.event in ("reopened", "resolved")


@dataclass(frozen=True)
class Decision:
    """A person's acceptance or dismissal, which outlasts its ticket's being resolved."""

    status: Literal["accepted", "dismissed"]
    reason: str | None
    evidence: str
    at: datetime


@dataclass
class Ticket:
    """A ticket's current state, computed from its events."""

    ticket_id: str
    finding: Finding
    opened_at: datetime
    updated_at: datetime
    found_at: datetime
    """When a check last recorded `finding`."""
    raised_at: datetime
    """When a check last opened or reopened it."""
    status: Status = "open"
    reason: str | None = None
    decision: Decision | None = None
    of_info: bool = False
    """Whether a person has judged its finding while that was only `info`."""
    confirmed: bool = False
    withdrawn: bool = False
    """Whether it is resolved only because a person withdrew their judgement of an info finding."""
    taken_back: bool = False
    """Whether a person has taken its decision back, and nobody has decided since."""
    news: str | None = None
    """What a check has learned about it since a person last acted on it."""
    news_at: datetime | None = None

    @property
    def done(self) -> bool:
        return is_done(self.status, self.finding.document)

    def apply(self, event: Event) -> None:
        self.updated_at = event.at
        if event.finding:
            self.finding, self.found_at = event.finding, event.at
        self._follow_news(event)
        self._follow_confirmation(event)
        if event.takes_back:
            self.decision, self.taken_back = None, True
        elif event.event == "accepted" or event.event == "dismissed":
            if self.taken_back and not event.by_person:
                # A check repeats the decision in a clone that has not seen it taken back.
                self.status, self.reason = "open", None
                return
            evidence = event.evidence or self.finding.evidence
            self._decide(Decision(event.event, event.reason, evidence, event.at), event)
            self.taken_back = False
        elif self._is_undone_by(event):
            self.decision = None

        # Two clones may both have opened it. The second opening changes no status.
        if event.event not in STATUS_AFTER:
            return
        if self.decision and event.event != "resolved":
            self.status, self.reason = self.decision.status, self.decision.reason
        else:
            self.status, self.reason = STATUS_AFTER[event.event], event.reason

    def _follow_news(self, event: Event) -> None:
        if event.is_news:
            self.news, self.news_at = event.reason, event.at
        elif event.by_person or event.event == "resolved":
            self.news = None
        elif event.event in ("opened", "reopened"):
            self.news, self.raised_at = None, event.at

    def _follow_confirmation(self, event: Event) -> None:
        if event.of_info is False:
            self.of_info, self.confirmed, self.withdrawn = False, False, True
        elif self.withdrawn and event.event in ("confirmed", "accepted", "dismissed", "reopened"):
            # A person's later decision stands, even from a clone that had not seen the withdrawal.
            self.of_info, self.withdrawn = event.by_person, False
            self.status, self.reason = "open", None
        self.of_info |= bool(event.of_info)
        self.confirmed |= event.event == "confirmed"

    def _decide(self, new: Decision, event: Event) -> None:
        if not (old := self.decision):
            self.decision = new
        # A check only repeats the decision that its clone knew, which may not be the latest.
        elif not event.finding:
            self.decision = max(new, old, key=lambda it: (it.at, it.status, it.reason or ""))

    def _is_undone_by(self, event: Event) -> bool:
        if not self.decision:
            return False
        if event.undoes is not None:
            return self.decision.at in event.undoes
        if event.event != "reopened":
            return False
        # An earlier release reopened only in these two cases, unless it did not know the decision.
        if self.decision.status == "accepted":
            return self.status == "resolved"
        return self.decision.evidence != self.finding.evidence


def is_done(status: str, document: str | None) -> bool:
    """Whether nothing is left to do. With no note to repair, accepting a ticket finishes it."""
    return status != "open" and not (status == "accepted" and document)


def time_after(moment: datetime, latest: datetime) -> datetime:
    """A time for a new event that sorts after the ticket's latest, even if a clock is wrong."""
    return max(moment, latest + timedelta(microseconds=1))


def _refuse_stray_link(project: Project) -> None:
    """The journal may be kept elsewhere, but a clone may have brought a link to any file."""
    if not project.journal.is_symlink():
        return
    target, name = Path(os.path.realpath(project.journal)), project.journal.name
    if not target.is_file():
        # Starting afresh would lose its decisions, and write wherever the link points.
        fault = "It links to a file that is not there. Mount that, or remove the link."
    elif target.parent != project.root and target.with_name(SETTINGS_FILE).exists():
        # This project's checks would resolve every ticket of the other.
        fault = "It links to another project's journal. Remove the link, or copy that file here."
    elif target.suffix != ".jsonl" and not read_text(target, name, MAX_JOURNAL_BYTES).strip():
        # A file with anything in it but events is refused when it is parsed.
        fault = "It links to an empty file whose name does not end in .jsonl. Remove the link."
    else:
        return
    raise InputError(Problem(fault, name))


def append_events(project: Project, events: Sequence[Event], known_stamp: str) -> str:
    """Append, and return the new stamp, or `known_stamp` if the file has lines not yet read.

    The lines go onto a copy, so that a crash or a full disk never leaves half of one.
    """
    if not events:
        return known_stamp
    _refuse_stray_link(project)
    path, stamp = project.journal.resolve(), project.journal_stamp()
    copy = path.with_name(f".{path.name}.tmp")
    copy.unlink(missing_ok=True)
    try:
        if stamp:
            shutil.copy(path, copy)
        with copy.open("a+b") as stream:
            stream.seek(max(stream.tell() - 1, 0))
            ending = "" if stream.read(1) in (b"", b"\n") else "\n"
            lines = "".join(f"{event.model_dump_json(exclude_none=True)}\n" for event in events)
            stream.write((ending + lines).encode())
            stream.flush()
            os.fsync(stream.fileno())
        copy.replace(path)
    except OSError:
        copy.unlink(missing_ok=True)
        raise
    return project.journal_stamp() if stamp == known_stamp else known_stamp


@dataclass
class Journal:
    """The parsed journal: its events in order, and the tickets that result from them."""

    project: Project
    stamp: str
    """The file's size and modification time when `events` were read."""
    events: list[Event] = field(default_factory=list)
    tickets: dict[str, Ticket] = field(default_factory=dict)

    @classmethod
    def read(cls, project: Project) -> "Journal":
        journal, name = cls(project, project.journal_stamp()), project.journal.name
        _refuse_stray_link(project)
        text = read_text(project.journal, name, MAX_JOURNAL_BYTES) if journal.stamp else ""
        # A cherry-pick or a rebase can bring a line in twice.
        lines: dict[str, tuple[int, Event]] = {}
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
                fix = "A merge left this marker. Delete the markers and keep both sides' lines."
                raise InputError(Problem(fix, name, number))
            if line.strip() and line not in lines:
                lines[line] = number, parse_json(Event, line, f"{name}:{number}")
        events = sorted(lines.values(), key=lambda it: (it[1].at, it[1].takes_back))
        # A clock that was behind may have dated a decision before its ticket's opening.
        for _, event in events:
            journal._open(event)
        for number, event in events:
            if event.ticket_id not in journal.tickets:
                lost = f"No earlier line opens {event.ticket_id}. Restore it from git."
                raise InputError(Problem(lost, name, number))
            journal.tickets[event.ticket_id].apply(event)
            journal.events.append(event)
        return journal

    def append(self, events: Sequence[Event]) -> None:
        """The caller holds the writer's lock, and discards the journal if this raises."""
        for event in events:
            if ticket := self.tickets.get(event.ticket_id):
                event.at = time_after(event.at, ticket.updated_at)
            self._open(event)
            self.tickets[event.ticket_id].apply(event)
        self.events += events
        self.stamp = append_events(self.project, events, self.stamp)

    def _open(self, event: Event) -> None:
        if event.finding and event.ticket_id not in self.tickets:
            at = event.at
            self.tickets[event.ticket_id] = Ticket(event.ticket_id, event.finding, at, at, at, at)
