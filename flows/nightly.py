"""The nightly flow: ingest → audit → plan → reproduce → load → audit → tickets → report."""

from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.task_runners import ThreadPoolTaskRunner

from flows.announce import announce
from tasks import steps
from tasks.plan.queue import PlannedRun
from tasks.project.layout import Project
from tasks.project.settings import load_settings
from tasks.report.page import write_report
from tasks.runs.devices import Slots, usable_cards
from tasks.runs.execute import RunOutcome
from tasks.runs.shift import Shift, Watcher

# Not a parameter of the flow, because Prefect sends those to its server.
WATCHER: ContextVar[Watcher] = ContextVar("watcher")

# Files and the warehouse already say what is done; Prefect's cache would only go stale.
ingest = task(name="ingest", cache_policy=NO_CACHE)(steps.ingest_files)
load = task(name="load", cache_policy=NO_CACHE)(steps.ingest_files)
audit = task(name="audit", cache_policy=NO_CACHE)(steps.audit_warehouse)
plan = task(name="plan", cache_policy=NO_CACHE)(steps.plan_runs)
tickets = task(name="tickets", cache_policy=NO_CACHE)(steps.settle_tickets)
record_night = task(name="record-night", cache_policy=NO_CACHE)(steps.record_night)
report = task(name="report", cache_policy=NO_CACHE)(write_report)


class RunCrashed(Exception):
    """Shows the run's task as failed in Prefect."""


@task(name="run", task_run_name="{run.label}", cache_policy=NO_CACHE)
def attempt(shift: Shift, run: PlannedRun) -> RunOutcome:
    outcome = shift.attempt(run)
    if outcome.state == "crashed":
        raise RunCrashed(outcome.detail)
    return outcome


@flow(name="review")
def review(root: Path) -> None:
    """Verdicts, checks and tickets for what is loaded."""
    audit(Project(root))
    tickets(Project(root))


@flow(name="reproduce")
def reproduce(root: Path, budget: float) -> list[RunOutcome]:
    """Run what is planned, look, and plan again, until done or `budget` seconds are up."""
    project, watcher = Project(root), WATCHER.get(None) or Watcher()
    queue = plan(project)
    watcher.planned(queue)
    if not queue:
        return []
    slots = Slots(load_settings(project).devices, usable_cards())
    shift = Shift(project, slots, budget, watcher)
    outcomes: list[RunOutcome] = []
    while True:
        outcomes += _attempt_all(shift, queue)
        load(project)
        attempted = {outcome.run.run_id for outcome in outcomes}
        queue = (
            [] if shift.why_over() else [it for it in plan(project) if it.run_id not in attempted]
        )
        if not queue:
            return outcomes
        watcher.planned(queue)


def _attempt_all(shift: Shift, queue: list[PlannedRun]) -> list[RunOutcome]:
    workers = sum(shift.slots.capacity.values())
    with ThreadPoolTaskRunner[RunOutcome](max_workers=workers) as runner:
        futures = [runner.submit(attempt, {"shift": shift, "run": run}) for run in queue]
        results = [future.result(raise_on_failure=False) for future in futures]
    # One crashed run must not sink the others.
    return [
        result if isinstance(result, RunOutcome) else RunOutcome(run, "crashed", str(result))
        for run, result in zip(queue, results, strict=True)
    ]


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
