"""The nightly flow: ingest → audit → plan → reproduce → load → audit → tickets → report."""

from datetime import UTC, datetime
from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from flows.announce import announce
from flows.reproduce import reproduce
from tasks import steps
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.report.page import write_report
from tasks.runs.execute import RunOutcome

# Files and the warehouse already say what is done; Prefect's cache would only go stale.
ingest = task(name="ingest", cache_policy=NO_CACHE)(steps.ingest_files)
audit = task(name="audit", cache_policy=NO_CACHE)(steps.audit_warehouse)
tickets = task(name="tickets", cache_policy=NO_CACHE)(steps.settle_tickets)
record_night = task(name="record-night", cache_policy=NO_CACHE)(steps.record_night)
report = task(name="report", cache_policy=NO_CACHE)(write_report)


@flow(name="review")
def review(root: Path) -> None:
    """Verdicts, checks and tickets for what is loaded."""
    audit(Project(root))
    tickets(Project(root))


@flow(name="nightly")
def nightly(
    root: Path, budget: float | None = None, started_at: datetime | None = None
) -> list[RunOutcome]:
    """One night for the project at `root`. The caller holds the night's lock."""
    project, started_at = Project(root), started_at or datetime.now(UTC)
    ingest(project)
    review(root)
    outcomes = reproduce(root, load_settings(project).budget if budget is None else budget)
    review(root)
    record_night(project, str(flow_run.id), started_at, outcomes)
    report(project, outcomes)
    announce(project, started_at, outcomes)
    return outcomes
