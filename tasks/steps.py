"""The steps that change the warehouse. Each takes the writer's lock and releases it after."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from tasks.audit import audit
from tasks.load.parallel_reading import read_ahead
from tasks.nights.history import store_night
from tasks.nights.night import Night, NightRun
from tasks.plan.queue import PlannedRun, plan
from tasks.project.layout import Project
from tasks.runs.outcomes import RunOutcome
from tasks.tickets.lifecycle import decide, judge_info, mark_seen, update_tickets
from tasks.tickets.refresh import ensure_ingested, ingest, refresh
from tasks.tickets.reopening import Reopened, reopen
from warehouse.reader import Row
from warehouse.writer import writing


def ingest_files(project: Project) -> None:
    read_ahead(project)
    with writing(project.warehouse) as writer:
        ingest(project, writer)


def audit_warehouse(project: Project) -> bool:
    with writing(project.warehouse) as writer:
        ensure_ingested(project, writer)
        return audit(writer)


def plan_runs(project: Project) -> list[PlannedRun]:
    """Choose runs by the current verdicts and findings, without changing any ticket."""
    with writing(project.warehouse) as writer:
        ensure_ingested(project, writer)
        if audit(writer):
            update_tickets(project, writer, record_changes=False)
        return plan(project, writer)


def settle_tickets(project: Project) -> None:
    with writing(project.warehouse) as writer:
        ensure_ingested(project, writer)
        # A no-op unless another command has ingested since this night's audit.
        audit(writer)
        update_tickets(project, writer)
        writer.publish()


def check(project: Project, record_changes: bool = True) -> None:
    """Ingest, audit, tickets and a new snapshot. Without `record_changes`, no ticket changes."""
    read_ahead(project)
    with writing(project.warehouse) as writer:
        refresh(project, writer, record_changes)


def decide_tickets(
    project: Project,
    typed_ids: Sequence[str],
    decision: Literal["accepted", "dismissed"],
    reason: str | None,
) -> list[str]:
    with writing(project.warehouse) as writer:
        ids = decide(project, writer, typed_ids, decision, reason)
        writer.publish_tickets()
    return ids


def reopen_tickets(
    project: Project, typed: Sequence[str], reason: str | None
) -> dict[str, Reopened]:
    with writing(project.warehouse) as writer:
        if not writer.is_complete():
            refresh(project, writer, record_changes=False)
        return reopen(project, writer, typed, reason)


def mark_tickets_seen(project: Project, typed_ids: Sequence[str]) -> None:
    with writing(project.warehouse) as writer:
        mark_seen(project, writer, typed_ids)
        writer.publish_tickets()


def judge_findings(
    project: Project,
    typed: Sequence[str],
    decision: Literal["confirmed", "dismissed"],
    reason: str | None,
) -> list[Row]:
    with writing(project.warehouse) as writer:
        ensure_ingested(project, writer)
        audit(writer)
        judged = judge_info(project, writer, typed, decision, reason)
        writer.publish()
    return judged


def record_night(
    project: Project,
    night_id: str,
    started_at: datetime,
    outcomes: Sequence[RunOutcome],
    stop_requested: bool = False,
) -> None:
    """Record a night that ran to its end, or that stopped cleanly when asked to."""
    runs = [NightRun.of(it.run, it.state, it.detail) for it in outcomes]
    night = Night(night_id, started_at, datetime.now(UTC), "finished", runs=runs)
    if stop_requested:
        night.state, night.reason = "stopped", "It was asked to stop, as by Ctrl-C or SIGTERM."
    store_night(project, night)
